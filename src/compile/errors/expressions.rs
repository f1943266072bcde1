//! The mistakes in an expression.

use crate::base::source::Span;
use crate::base::value::{Arithmetic, Trouble, Word};
use std::sync::Arc;

#[derive(Debug)]
pub(crate) enum ExpressionError {
    Unreadable,
    UnknownName(String),
    UnknownMember {
        kind: Word,
        name: Word,
    },
    UnknownCharacter(String),
    UnknownSpell {
        system: Word,
        name: Arc<str>,
    },
    /// An unknown name as the value of a field or option. `about` is the field and its sheet.
    BadValue {
        about: Option<(Word, Arc<str>)>,
        written: String,
        needed: String,
    },

    Mismatch(Mismatch),
    NotConstant,
    NotANumber(Operand),
    NotAList(Operand),
    HasNoFields(Operand),
    NoSuchEntry(Word),
    LacksField(Word),
    NotOfSpell,
    /// No declared type has all these words, or several have them in different orders.
    NoOrder {
        words: Vec<Word>,
        has_several: bool,
    },
    ResultsDiffer {
        found: String,
        earlier: String,
        is_unit: bool,
    },
    NeverEqual {
        left: String,
        right: String,
        is_unit: bool,
    },
    UnitsClash {
        operator: Arithmetic,
        left: String,
        right: String,
    },
    Arithmetic(Trouble),
    AllWithoutCondition,

    MissingOperator,
    WrongCount {
        function: Word,
        needed: usize,
    },
    TakesNoArguments(Word),
    FunctionOfAction(Word),
    ProcedureInFormula(Word),
    /// An action that triggers the effect does not have it.
    NotInTrigger {
        name: Word,
        action: Word,
    },
    Misused {
        function: &'static str,
        examples: &'static [&'static str],
    },

    RolledOutsideStep,
    RolledInDecision,
    PickedOutsideStep,
    /// A place that is both read and written would be rolled for twice.
    RolledInPlace,
    NothingToDrawFrom(Operand),
    NotRolled(String),
    CountsNotRolled,
    /// `of_faces` is the same formula, with its function moved to the dice.
    FacesNeeded {
        written: String,
        of_faces: Option<String>,
    },
    ImpossibleFigures(Trouble),
    ImpossibleDice(String),

    NotWritable {
        written: String,
        why: Fixed,
    },
    /// To a place of this type.
    NothingAdds(String),
}

#[derive(Debug)]
pub(crate) struct Operand {
    pub written: String,
    pub ty: String,
}

#[derive(Debug)]
pub(crate) struct Mismatch {
    pub operand: Operand,
    pub needed: String,
    /// The field and sheet whose value this is.
    pub about: Option<(Word, Arc<str>)>,
    pub is_word: bool,
    /// Both are amounts, of different measures.
    pub is_unit: bool,
}

/// Why a place cannot be changed.
#[derive(Debug)]
pub(crate) enum Fixed {
    Local,
    OfSpell,
    /// By the rule that is written here.
    Derived(Span),
    ListOfParts,
    /// With its fields.
    WholePart(Vec<Word>),
    Kept,
    CountInBag,
    EntryOfMap,
    NoField,
}

/// In cases, a table or a ladder.
#[derive(Debug)]
pub(crate) enum TableError {
    AfterElse,
    UnrolledKey,
    FormulaAsHeading,
    Backwards { first: String, last: String },
    WrongWidth { found: usize, needed: usize },
    BadRung,
    BadWeight,
    NoWeight,
    RungsDescend,
}
