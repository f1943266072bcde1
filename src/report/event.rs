//! What a command did, and what came of it.

#![allow(missing_docs, reason = "each variant's own line names its fields")]

use super::{Datum, Fact};
use crate::base::value::RecordId;
use crate::engine::State;
use crate::ir::slot;
use serde::Serialize;

/// What a command did.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "deed", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Deed {
    /// An action of the system, with the options that were typed. `says` is the system's own way to tell it.
    Action {
        caster: String,
        action: String,
        subject: Option<String>,
        targets: Vec<String>,
        options: Vec<Fact>,
        says: Option<String>,
    },
    /// A part as it would be, and how to write it on a sheet.
    Design { name: String, written: String },
    /// Dice, as they were typed.
    Roll { dice: String },
    /// Time passed, until the clock showed `until`.
    Wait { is_rest: bool, passed: Datum, until: String },
    /// This character acts from now on.
    Acts { character: String },
    /// A character who had left is back.
    Returns { character: String },
    /// House rules were chosen. Those in `needed` stay on whatever is chosen.
    Rules { rules: String, needed: Vec<String> },
    /// A line for the log.
    Note { text: String },
    /// A `set` from which something followed.
    Set { field: String },
    /// A `set` gave a field the value that it showed. With `was_temporary`, that would have ended with a spell.
    SetAsItWas { was_temporary: bool },
    /// The turns from `first` to `last` were taken back. `told` is the first one's line in the log.
    Undo { first: usize, last: usize, told: String },
    /// A turn was put back.
    Redo { turn: usize, told: String },
    /// There is nothing to learn.
    KnowsAlready { character: String, spell: String },
}

/// Something that came of a command, other than a change to a field.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "event", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Event {
    /// A rule or hook said something, so many times. `about` is the target whom it was dealing with, if it said it once.
    Said { text: String, about: Option<String>, house_rule: Option<String>, times: usize },
    /// An effect was for a target, and none was named.
    NoTarget { house_rule: Option<String> },
    /// A running spell or record started, or its time was changed.
    Runs { record: RecordName, lasting: Lasting, statuses: Vec<String> },
    /// A running spell renewed itself, so many times.
    KeptUp { record: RecordName, times: usize },
    /// A running spell ended. `at` is the moment, unless that is now; `why` is the refusal of its renewal.
    Ended { record: RecordName, at: Option<String>, why: Option<String> },
    /// A running spell will end as soon as the clock moves.
    Due { record: RecordName },
    /// The same, of one that nothing can renew.
    Ending { record: RecordName },
    /// Creatures came to the table.
    Joined { names: Vec<String>, house_rule: Option<String> },
    /// Characters left it.
    Left { names: Vec<String> },
    /// A character has a new part.
    Gained { character: String, kind: String, name: String },
    /// A character has lost a part.
    Lost { character: String, kind: String, name: String },
    /// A status has just come to hold.
    Status { character: String, status: String },
}

/// How long a running spell or record lasts.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Lasting {
    /// Until the clock shows this.
    Moment(String),
    /// As its spell says: `until awakened`.
    Open(String),
    /// For good.
    Permanent,
    /// Until it is ended.
    Indefinite,
}

/// What tells a running spell or record from others.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct RecordName {
    /// Only a running spell has one.
    pub number: Option<i64>,
    /// Its spell.
    pub name: String,
    /// Whom it is on.
    pub subjects: Vec<String>,
}

impl RecordName {
    pub(crate) fn of(state: &State, entry: RecordId) -> Self {
        let subjects = state.value(entry, slot::SUBJECTS).records();
        let outsiders = state.value(entry, slot::OUTSIDERS).items().iter().map(|name| name.spoken(&|_| String::new()));
        Self {
            number: state.value(entry, slot::NUMBER).as_whole(),
            name: state[entry].name.to_string(),
            subjects: subjects.map(|subject| state[subject].name.to_string()).chain(outsiders).collect(),
        }
    }
}
