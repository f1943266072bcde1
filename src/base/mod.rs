//! What every layer shares: sources, limits, errors, values and dice.

pub(crate) mod code;
pub(crate) mod diagnostic;
pub(crate) mod dice;
pub mod limits;
pub(crate) mod problem;
pub(crate) mod source;
pub(crate) mod value;
