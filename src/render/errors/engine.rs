//! The words of the engine's errors, and of the reasons that it gives for a value.

use crate::base::value::Arithmetic;
use crate::engine::Provenance;
use std::fmt;

impl fmt::Display for Provenance {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(match self {
            Self::Rolled => "rolled",
            Self::Typed => "typed",
            Self::Default => "default",
            Self::Played => "as play left it",
            Self::Own => "own value",
            Self::Change(None) => "in its place until the spell ends",
            Self::Change(Some(Arithmetic::Subtract)) => "taken away until the spell ends",
            Self::Change(Some(_)) => "added until the spell ends",
        })
    }
}
