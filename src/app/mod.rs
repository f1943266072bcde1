//! The terminal program. Only this layer touches files, the terminal or the clock.

mod campaign;
pub mod cli;
mod files;
mod lsp;
mod obstacle;
mod party;
mod repl;
mod session;

pub(crate) use obstacle::{Obstacle, Unusable};
