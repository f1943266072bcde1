//! Decisions: those that were made, and one that is being asked.

use super::{Datum, Input, Receipt};
use serde::Serialize;

/// A decision that was made.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Decided {
    /// Such as `reroll`.
    pub name: String,
    /// Whose it was, unless it was the table's.
    pub character: Option<String>,
    /// What was decided.
    pub answer: Datum,
    /// Nobody answered it.
    pub is_default: bool,
    #[serde(skip)]
    pub(crate) order: u64,
}

/// A decision that a command has come to. Nothing is changed or kept: the command is sent again, with the answer in it.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Decision {
    /// What has happened so far, on the dice that the command will have again.
    pub receipt: Receipt,
    /// Whose it is, unless it is the table's.
    pub character: Option<String>,
    /// What the rules ask, if they have words for it.
    pub question: Option<String>,
    /// What may be answered. Its name is as a command has it, such as `Rival.counter`.
    pub input: Input,
    /// The default, as it would be typed.
    pub default_answer: String,
    /// The command to send is `before`, the answer, and `after`.
    pub before: String,
    /// See `before`.
    pub after: String,
    /// What stands between that and any further real dice.
    pub before_rolls: String,
}

impl Decision {
    /// The command to send next. An empty answer is the default. One may end with `rolled ...`, for the dice that follow it.
    pub fn answered(&self, typed: &str) -> String {
        let padded = format!(" {}", typed.trim());
        let (answer, rolls) = padded.split_once(" rolled ").unwrap_or((&padded, ""));
        let answer = match answer.trim() {
            "" => self.default_answer.clone(),
            list if self.input.is_list && !list.starts_with(['[', '(']) => format!("[{list}]"),
            answer => answer.into(),
        };
        let before_rolls = if rolls.is_empty() { "" } else { &self.before_rolls };
        format!("{}{answer}{}{before_rolls}{rolls}", self.before, self.after)
    }
}
