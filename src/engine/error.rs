//! What can go wrong in running a program. `render::errors::engine` has the words.
//!
//! Values that name records are held as they were written when the error arose, since the records may be taken back.

use crate::base::code::Code;
use crate::base::dice::{Term, TypedRollError};
use crate::base::problem::Problem;
use crate::base::value::{Number, Value, Word};
use std::sync::Arc;

/// A formula has no value.
#[derive(Debug)]
pub(crate) enum RuleError {
    FieldOutsideCast { field: Word, spell: Arc<str> },
    ValueOutsideCast { name: Word },
    NotRolled { name: Word },
    OfRefusedAction,
    NoCase,
    NoRow { key: Value },
    Unexpected { found: Value, needed: Needed },
    NoRecord,
    NobodyToAsk,
    DefaultOutOfRange { name: Word, value: String, allowed: String },
    Unpacking { values: usize, names: usize },
    FacesOfTotal { dice: Value },
}

#[derive(Debug)]
pub(crate) enum Needed {
    Whole,
    YesNo,
}

/// Something was understood and turned down. Each `allowed` is a domain's description of itself.
#[derive(Debug)]
pub(crate) enum Refusal {
    /// By a `refuse` or a check, in the system's own words.
    ByRule {
        code: Code,
        message: String,
        help: Option<String>,
        rule: String,
        house_rule: Option<String>,
    },
    FormulaOutOfRange {
        field: Word,
        spell: Arc<str>,
        value: Value,
        allowed: String,
    },
    WriteOutOfRange {
        place: String,
        value: String,
        allowed: String,
        could_clamp: bool,
    },
    SheetOutOfRange {
        place: String,
        value: String,
        allowed: String,
        upper_limit: Option<Word>,
    },
    /// `example` is missing where the limits cannot be worked out.
    OptionOutOfRange {
        name: Word,
        value: String,
        allowed: String,
        example: Option<Example>,
    },
    MissingOption {
        asker: Asker,
        name: Word,
        allowed: String,
        hint: Option<Arc<str>>,
        example: Option<Example>,
    },
    OffLadder {
        name: Option<Word>,
        key: Value,
        last: Value,
    },
    NeedsOneTarget {
        action: Word,
    },
    RolledForACharacter {
        character: Arc<str>,
        field: Word,
    },
    SpellNotRunning,
    TemporaryDue,
    TemporaryMap,
    NegativeLength {
        length: Value,
    },
    NothingDue,
    EmptyInterval,
    RenewalAddsNoTime,
    Stalled {
        spell: Arc<str>,
        number: Value,
    },
    DuplicatePart {
        owner: Arc<str>,
        kind: Word,
        name: String,
    },
    PartLacksField {
        kind: Word,
        field: Word,
    },
    PartOfUnknownSpell {
        name: String,
    },
}

/// Something that could be typed for an option.
#[derive(Debug)]
pub(crate) enum Example {
    Value(Value),
    Anything,
}

#[derive(Debug)]
pub(crate) enum Asker {
    Action(Word),
    Spell(Arc<str>),
}

#[derive(Debug)]
pub(crate) enum ChanceError {
    /// The typed numbers could be one term's faces, or the totals of several.
    Ambiguous {
        term: Term,
        faces: Vec<i64>,
    },
    Impossible(TypedRollError),
    Overdrawn {
        count: i64,
        size: u64,
    },
    WrongNumberDrawn {
        needed: u64,
        given: usize,
        example: String,
    },
    NotInTheBag {
        name: String,
        /// Each thing, with how many of it there are.
        left: Vec<(String, u64)>,
    },
    TooManyTotals(Term),
    TooManyPaths,
}

#[derive(Debug)]
pub(crate) enum LimitError {
    Work,
    Chain,
    Creatures,
    Text,
    Interrupted,
}

/// An error in a hook or effect.
#[derive(Debug)]
pub(crate) struct HandlerFailed {
    pub label: String,
    /// Its house rule or spell.
    pub owner: Option<String>,
    /// If no action set it off.
    pub running: Option<RunningSpell>,
    /// The command ran out of work there, which is not the handler's own error.
    pub is_halt: bool,
    pub cause: Problem,
}

#[derive(Debug)]
pub(crate) struct RunningSpell {
    pub number: Value,
    pub clock: Number,
}
