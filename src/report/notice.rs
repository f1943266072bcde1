//! What opening a saved game finds.

use super::{Datum, RecordName, Report};
use serde::{Deserialize, Serialize};

/// Why a text cannot be opened as a game.
#[derive(Clone, Debug, PartialEq)]
pub enum OpenError {
    /// It is something else.
    Unrelated,
    /// It is empty, or stops inside its first line: no game was ever saved in it.
    Unfinished,
    /// A later release wrote it.
    Newer(u32),
    /// A line in it, other than the last, makes no sense.
    Damaged {
        /// Counted from 1.
        line: usize,
        /// What is wrong with it.
        why: String,
    },
}

/// What was found on opening a game.
#[derive(Clone, Debug, PartialEq)]
pub struct Recap {
    /// The length of the log.
    pub turns: usize,
    /// The last few turns.
    pub recent: Report,
    /// What play changed that the library no longer has. It is kept, and comes back when they do.
    pub missing: Vec<String>,
    /// What edits of the library have done to the game since it was saved. Saving it again records that they were told.
    pub notices: Vec<Notice>,
    /// How many bytes of the text were whole. Anything after them is a last line that is damaged or cut short.
    pub whole_bytes: usize,
}

/// One thing that the user should hear on opening a game.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "notice", rename_all = "snake_case")]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's own line names its fields")]
pub enum Notice {
    /// The library no longer has something that play changed. It is kept, and comes back when that does.
    Missing { what: Lost },
    /// Something that was missing is in the library again.
    Back { what: Lost },
    /// A running spell waits, with its changes to these fields, for its missing caster.
    Suspended { spell: String, caster: Option<String>, fields: Vec<String> },
    /// A running spell goes on under the new name of its definition.
    Renamed { spell: RecordName, to: String },
    /// A running spell has lost its effects, and holds up the clock.
    Stalled { spell: RecordName },
    /// A creature that play added has another number, since the library now has a character of its name.
    Renumbered { from: String, to: String },
    /// Something that the game plays by was edited.
    Edited { sort: RuleText, name: String },
    /// The library has a new character, who is now at the table.
    Joined { name: String },
    /// The library no longer has a character, whom play had not changed.
    Gone { name: String },
    /// A value that play gave is outside the limits that the library now sets, and is held within them.
    Limited { place: String, from: Datum, to: Datum },
    /// The limits allow such a value again.
    Unlimited { place: String, value: Datum },
    /// A field of a sheet was edited. `None` is a field that the sheet does not write.
    SheetEdited { name: String, field: String, from: Option<String>, to: Option<String> },
    /// A field was edited where play has changed it, and play's value stays.
    Hidden { name: String, field: String, stays: Datum },
    /// The files now ask for other house rules than the game's, which stay.
    RulesKept { system: String, playing: Vec<String>, asked: Vec<String>, files: Vec<String> },
    /// The game's house rules no longer work, so others are on.
    RulesChanged { why: String, playing: Vec<String> },
}

/// What a game plays by.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
#[allow(missing_docs, reason = "the names say it all")]
pub enum RuleText {
    System,
    HouseRule,
    Group,
    Script,
    RunningSpell,
}

/// Something that a saved game has, and its library has not.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(tag = "lost", rename_all = "snake_case")]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's own line names its fields")]
pub enum Lost {
    /// A character, creature, spell or scene; or with an owner, one of their parts.
    Thing { owner: Option<String>, kind: String, name: String },
    /// A kind of part.
    Kind { name: String },
    /// A field of something at the table.
    Field { owner: String, field: String },
    /// A value that such a field no longer takes.
    Value { owner: String, field: String, value: String },
    /// A house rule that was on.
    HouseRule { name: String },
    /// A limit that cannot be worked out, and why not.
    Limit { why: String },
}
