//! A term of dice, such as `4d6kh3`: what it can show, what its faces add up to, and how likely each total is.

mod die;
mod distribution;
mod error;
mod generator;
mod hands;
mod paths;
mod term;
mod throw;
pub(crate) mod typed;
pub(crate) mod words;

pub(crate) use die::{Die, Faces};
pub(crate) use distribution::Distribution;
pub(crate) use error::{DiceError, Mismatch, TypedRollError};
pub(crate) use generator::Generator;
pub(crate) use paths::Paths;
pub(crate) use term::{Chain, End, FaceUse, Keep, Parameter, Sorting, Term, USUAL_EXPLOSIONS};
pub(crate) use throw::{Reading, kept_faces, total};
pub use typed::Shown;
