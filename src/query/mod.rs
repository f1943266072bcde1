//! Reports from a game. A query may work things out, but leaves the table and the dice as they were.

pub(crate) mod advise;
pub(crate) mod book;
pub(crate) mod compare;
pub(crate) mod decision;
mod distribution;
mod error;
pub(crate) mod form;
pub(crate) mod help;
pub(crate) mod learn;
pub(crate) mod odds;
mod offers;
mod outline;
mod recall;
pub(crate) mod receipt;
mod reckoning;
pub(crate) mod record;
pub(crate) mod sheet;
pub(crate) mod spells;
pub(crate) mod state;
mod supposing;
pub(crate) mod value;
pub(crate) mod writing;

pub(crate) use error::{HowOften, QueryError, Side};
