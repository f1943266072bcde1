//! Exact odds and sampling. The engine works out every value; this only keeps it from doing so twice.
//!
//! | Part | Job |
//! |---|---|
//! | `question`, `reading`, `course` | What is done and asked, and which of the question's own slots matter when. |
//! | `memo` | What the engine makes of each formula and write, by what that read. |
//! | `diagram` | A value as a function of the dice. |
//! | `script`, `runner`, `player` | One play, along all its paths at once. |
//! | `graph`, `chain`, `absorb` | The states between plays, and the weights that flow through them. |
//! | `exact`, `sample` | The answer. |

mod absorb;
mod answer;
mod budget;
mod chain;
mod course;
mod diagram;
mod dice;
mod endings;
mod exact;
mod explorer;
mod figures;
mod graph;
mod inputs;
mod memo;
mod player;
mod question;
mod reading;
mod runner;
mod sample;
mod script;
mod watching;
mod weight;

pub(crate) use answer::{Answer, Tally, without_records};
pub(crate) use budget::is_over_budget;
pub(crate) use explorer::Explorer;
pub(crate) use inputs::fixed_inputs;
pub(crate) use question::{Play, Question, Step};
pub(crate) use reading::{Site, outcome_locals, reads_action};
pub(crate) use sample::with_helpers;

/// Told how much of a long job is done, and how much there is.
pub(crate) type Progress<'a> = &'a (dyn Fn(usize, usize) + Sync);
