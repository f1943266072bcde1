//! Commands as text. One goes from words to a [`Command`] in `parse`, and to what the game understands in `resolve`.

mod action;
mod catalog;
mod complete;
mod error;
mod hints;
mod line;
mod names;
mod parse;
pub(crate) mod print;
pub(crate) mod resolve;
pub(crate) mod tree;

pub use action::Action;
pub(crate) use catalog::{Command, Verb};
pub use complete::Completions;
pub(crate) use complete::complete;
pub(crate) use error::{Advice, CommandError, Sought, Wanted};
pub(crate) use hints::hinted;
pub(crate) use names::help_topics;
#[cfg(feature = "terminal")]
pub(crate) use names::verbs;
pub(crate) use parse::{parse, parse_action, place_of_rolls};
