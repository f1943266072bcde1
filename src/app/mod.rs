//! The terminal program. Only this layer touches files, the terminal or the clock.

mod campaign;
pub mod cli;
mod error;
mod files;
mod lsp;
mod party;
mod repl;
mod session;

pub(crate) use error::{AppError, Unusable};
