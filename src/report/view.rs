//! What `show`, `spells`, `learn`, `rules`, `log` and `help` find.

#![allow(missing_docs, reason = "each type's own line names its fields")]

use super::{Datum, Fact, Form, Input, Member, ReceiptLine, RecordName, Usage};
use serde::Serialize;

/// The data behind a [`Page`](super::Page).
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "of", rename_all = "snake_case")]
#[non_exhaustive]
pub enum View {
    Table(StateOfPlay),
    Record(RecordView),
    Sheet(SheetView),
    /// An expression as it was typed, and its value. With `trials`, that comes from a sample.
    Value {
        expression: String,
        value: Datum,
        trials: Option<usize>,
    },
    Spells(SpellList),
    Path(LearningPath),
    Rules {
        systems: Vec<RuleSet>,
    },
    Log(Log),
    Help {
        topics: Vec<Topic>,
    },
}

/// The table. `moment` is what the clock shows, and `left_out` counts the characters and spells that are not listed.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct StateOfPlay {
    pub clock: Datum,
    pub moment: String,
    pub systems: Vec<SystemState>,
    pub running: Vec<Running>,
    pub left_out: usize,
}

/// One system's scene and characters. Creatures with nothing to tell are only named, in `untouched`.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct SystemState {
    pub rules: String,
    pub settings: Vec<Fact>,
    pub statuses: Vec<String>,
    pub characters: Vec<CharacterState>,
    pub untouched: Vec<CharacterState>,
}

/// A character's own pools and statuses, then those of each part.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct CharacterState {
    pub name: String,
    pub is_acting: bool,
    pub summoner: Option<String>,
    pub pools: Vec<Pools>,
}

/// The pools and statuses of a character, or of the part that is named.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Pools {
    pub part: Option<String>,
    pub gauges: Vec<Gauge>,
    pub statuses: Vec<String>,
}

/// A field that starts somewhere and has an upper limit.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Gauge {
    pub field: String,
    pub value: i64,
    pub most: i64,
}

/// A running spell or record, with the creatures that came with it.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Running {
    pub record: RecordName,
    pub owner: String,
    pub left: TimeLeft,
    pub statuses: Vec<String>,
    pub summons: Vec<String>,
}

/// How long a record has to go. With no due moment, that is its length as it was cast.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum TimeLeft {
    Due,
    /// Its time is up, and nothing can renew it.
    Ending,
    Time(Datum),
    Length(Datum),
}

/// A character, scene, part or record as it stands. `owner` is `None` for the first two.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct RecordView {
    pub name: String,
    pub system: String,
    pub kind: String,
    pub owner: Option<String>,
    pub fields: Vec<Fact>,
    pub statuses: Vec<String>,
    pub lines: Vec<ReceiptLine>,
    pub held: Vec<Held>,
    /// The spells that others have running on it.
    pub under: Vec<Running>,
}

/// What a character or scene holds. A part lists its first field, and any that is not its default.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "held", rename_all = "snake_case")]
pub enum Held {
    Part { kind: String, name: String, fields: Vec<Fact>, statuses: Vec<String> },
    Record { kind: String, running: Running },
}

/// A spell or creature as it is written. `handlers` are the heads of its effects and hooks.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct SheetView {
    pub name: String,
    pub system: String,
    pub description: String,
    pub lines: Vec<SheetLine>,
    pub requires: Option<String>,
    pub handlers: Vec<String>,
    pub place: Option<String>,
    /// For an editor: some who can cast it, each with what it would take.
    pub casters: Vec<(String, Outlook)>,
}

/// A choice, field or part, in the words of the language: `choose bonus` and `1..5`.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct SheetLine {
    pub head: String,
    pub written: String,
}

/// How a cast would go for one character, at its smallest choices.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "outlook", rename_all = "snake_case")]
pub enum Outlook {
    Ready {
        choices: Vec<Fact>,
        figures: Vec<Fact>,
    },
    /// It lacks only a figure that the GM gives.
    Asks {
        why: String,
    },
    Refused {
        why: String,
    },
}

/// The spells that were found, or those of `owner`. `left_out` more were found.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct SpellList {
    pub owner: Option<String>,
    pub spells: Vec<SpellRow>,
    pub left_out: usize,
}

/// A spell, with its outlook for the one who acts.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct SpellRow {
    pub name: String,
    pub system: String,
    pub outlook: Option<Outlook>,
}

/// The spells to learn, in order, and the requirements other than spells that are not met yet.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct LearningPath {
    pub character: String,
    pub goal: String,
    pub lessons: Vec<Lesson>,
    pub unmet: Vec<String>,
}

/// A spell, and its `requires` as written.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Lesson {
    pub spell: String,
    pub requires: Option<String>,
}

/// A system. `rules` names it with the house rules that are on.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct RuleSet {
    pub rules: String,
    pub doc: String,
    pub house_rules: Vec<HouseRule>,
}

/// A house rule, and what its author says of it.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct HouseRule {
    pub name: String,
    pub is_on: bool,
    pub doc: String,
}

/// The log's last lines, after `skipped` earlier ones.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Log {
    pub skipped: usize,
    pub lines: Vec<String>,
}

/// A part of `help`.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "topic", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Topic {
    /// Every command. An action has taken the name of those in `shadowed`.
    Commands {
        shadowed: Vec<String>,
    },
    Command {
        name: String,
    },
    Dice,
    Actions {
        rules: String,
        actions: Vec<Usage>,
    },
    /// A system or house rule. What it declares follows.
    Rules {
        name: String,
        doc: String,
    },
    Action(Form),
    /// What an action may ask. Each `doc` is the question as it is written.
    Decisions {
        action: String,
        decisions: Vec<Input>,
    },
    /// What a house rule can edit in an action.
    Outline {
        action: String,
        members: Vec<Member>,
    },
    /// The scene, a character, a spell, or a part that a `holder` has.
    Kind {
        name: String,
        holder: Option<String>,
        doc: String,
        fields: Vec<Input>,
    },
}
