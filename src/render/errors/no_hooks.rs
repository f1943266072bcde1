//! The words for a hook in a build that cannot run one.

use crate::base::code::Code;
use crate::base::problem::{ProblemKind, Words};
use crate::script::NoHooks;

impl ProblemKind for NoHooks {
    fn words(&self) -> Words {
        Words::new(Code::NotAllowed, "this build of Spellwright cannot run hooks or scripts")
            .help("write an `effect` instead, or build with the `hooks` feature")
    }
}
