//! What an action takes.

use super::Datum;
use serde::Serialize;

/// All that is needed to draw a form for an action.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Form {
    /// The action.
    #[serde(flatten)]
    pub usage: Usage,
    /// Its spell's choices, then its own options.
    pub inputs: Vec<Input>,
}

/// An action, and what follows its name.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Usage {
    /// Such as `cast`.
    pub action: String,
    /// What its system says of it.
    pub doc: String,
    /// What it acts on.
    pub subject: Subject,
    /// Whom it takes after `on`.
    pub targets: Targets,
}

/// What an action acts on.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Subject {
    /// Only the one who acts.
    Nothing,
    /// A spell.
    Spell,
    /// A spell that leaves out this field.
    SpellWithout(String),
    /// A running spell or record.
    Record,
}

/// How many characters an action takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Targets {
    /// None.
    Nobody,
    /// Exactly one.
    One,
    /// Any number.
    Any,
}

/// An option, choice or field. In `help`, where nobody acts, a limit or default is its formula as written.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Input {
    /// What stands before the `=`.
    pub name: String,
    /// What its author says of it.
    pub doc: String,
    /// The sort of value that it takes.
    pub kind: InputKind,
    /// It takes several of them.
    pub is_list: bool,
    /// Its type, without its limits.
    pub takes: String,
    /// The least that it may be.
    pub low: Option<Datum>,
    /// The most that it may be.
    pub high: Option<Datum>,
    /// What it is if it is not given; `None` if it has no default, or that cannot be told yet.
    pub default: Option<Datum>,
    /// Its default is what the running spell or record had.
    pub is_inherited: bool,
    /// The values to offer, each as it would be typed. Other numbers within the limits may do too.
    pub candidates: Vec<String>,
    /// It must be given.
    pub is_required: bool,
    /// The house rule that declares it.
    pub house_rule: Option<String>,
    /// Why it cannot be given as things stand.
    pub barred: Option<String>,
}

/// The sort of value that an [`Input`] takes. Any of them may also take the words among its candidates.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
#[allow(missing_docs, reason = "most are named after their types")]
pub enum InputKind {
    YesNo,
    Whole,
    Number,
    Duration,
    Distance,
    /// An amount in a unit that the system declares.
    Measured,
    /// A map or structure, which is typed as it is written.
    Map,
    Dice,
    Point,
    Text,
    /// Only its candidates.
    Choice,
    Character,
    Spell,
    /// One of the parts of the one who acts.
    Part,
    /// The parts of a sheet, which are written as entries of their own.
    Parts,
}

/// A named piece of an action.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Member {
    /// What a house rule calls it.
    pub name: String,
    /// What sort of piece it is.
    pub kind: MemberKind,
    /// What its author says of it.
    pub doc: String,
    /// For a sum, the terms that have names.
    pub terms: Vec<String>,
    /// The house rule that declares it.
    pub house_rule: Option<String>,
}

/// The sort of a [`Member`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum MemberKind {
    /// A formula, sum, table or ladder.
    Rule,
    /// What a step names.
    Value,
    /// A reason to refuse.
    Check,
    /// Statements.
    Step,
}
