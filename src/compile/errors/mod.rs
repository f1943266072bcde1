//! The mistakes that the compiler finds, as data. A type is held as the text that `Type::describe` gives.

mod expressions;

pub(crate) use expressions::{ExpressionError, Fixed, Mismatch, Operand, TableError};

use crate::base::problem::Problem;
use crate::base::source::Span;
use crate::base::value::{Measure, Value, Word};
use crate::syntax::ast::{Name, SheetKind};
use std::sync::Arc;

/// Lets a kind stand for a problem, so that `Kind::X.at(span)` raises one.
macro_rules! raisable {
    ($($kind:ty),*) => {$(
        impl $kind {
            pub fn at(self, span: Span) -> Problem {
                Problem::of(self).at(span)
            }
        }

        impl From<$kind> for Problem {
            fn from(kind: $kind) -> Self {
                Self::of(kind)
            }
        }
    )*};
}

raisable!(DeclarationError, StatementError, SheetError, ExpressionError);

impl From<TableError> for Problem {
    fn from(kind: TableError) -> Self {
        Self::of(kind)
    }
}

/// `name` is none of `known`.
pub(super) fn unknown<S: AsRef<str>>(sought: Sought, name: Name, known: impl IntoIterator<Item = S>) -> Problem {
    DeclarationError::Unknown(sought, name.word).at(name.span).suggest(name.word.as_str(), known)
}

/// In the members of a system or house rule.
#[derive(Debug)]
pub(crate) enum DeclarationError {
    Unknown(Sought, Word),
    DeclaredTwice {
        name: Word,
        is_built_in: bool,
    },
    StepDeclaredTwice(Word),
    ReplacedTwice(Word),
    Clash {
        house_rules: [Word; 2],
        conflict: Conflict,
        names: Vec<Word>,
    },
    SharedFieldDiffers(Word),
    FunctionCalledD,
    CommandTaken(Word),
    BadPart(Word, PartFault),
    Misplaced(Home),
    NotEditable(Word),
    AdjustsNoRule,
    NoDefaultToAdjust(Word),
    RecursiveType,
    TypeAmongWords(Word),
    LimitInside,
    LimitOnAVariable,
    BuiltInUnit(Word),
    UnitWithoutSize(Word),
    MeasureTwice {
        measure: Word,
        unit: Word,
    },
    NotASum(Word),

    RegainsNoNumber,
    EmptyInterval,
    TimerReadsClock,
    ConditionReadsClock,
    EventDiffers(Word),
    /// Each needs the next, and the last needs the first.
    Cycle(Vec<Word>),
    TooDeep(Word),
}

/// What an unknown name should have been.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Sought {
    HouseRule,
    Group,
    /// After `in`.
    Extended,
    Rule,
    /// After `before` or `after`.
    Anchor,
    /// A step or check, after `replace`.
    Replaced,
    Shown,
    Goal,
    OfferedGoal,
    Option,
    Renewal,
    Event,
    Action,
    SpellField,
    Record,
    Type,
    Procedure,
    Function,
    Term,
    ValueOfAction,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Conflict {
    Declare,
    Replace,
}

#[derive(Debug)]
pub(crate) enum PartFault {
    NameTaken,
    HoldsNoRecords,
    HoldsNoParts,
}

/// Where a misplaced member belongs.
#[derive(Debug)]
pub(crate) enum Home {
    Top,
    Action,
    Character,
    Spell,
    Running,
    Lasting,
}

/// In a step, procedure or effect.
#[derive(Debug)]
pub(crate) enum StatementError {
    OutsideAction,
    NamesNeedList,
    EndsNoRecord,
    NoHolder(Making),
    NotASetting,
    MissingField {
        kind: Word,
        field: Word,
    },
    Recursive(Word),
    TooManyStatements,
    WrongCount {
        procedure: Word,
        needed: usize,
    },
    ReturnOutsideProcedure,
    BreakOutsideLoop,
    /// With whether the procedure says that it gives a value.
    WrongReturn {
        procedure: Word,
        gives: bool,
    },
    FollowsNoTable,
    DecisionIsAnOption(Word),
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Making {
    Entry,
    Part,
}

/// In a spell or character.
#[derive(Debug)]
pub(crate) enum SheetError {
    NoName(SheetKind),
    NothingToAmend(SheetKind, Arc<str>),
    /// With no dispute, the two are of different systems or sorts.
    DefinedTwice {
        kind: SheetKind,
        name: Arc<str>,
        dispute: Option<Dispute>,
    },
    WrittenTwice(Word),
    PartWrittenTwice {
        kind: Word,
        name: Arc<str>,
    },
    UnknownField {
        kind: Word,
        field: Word,
        system: Word,
    },
    UnknownPart {
        kind: Word,
        part: Word,
        is_field: bool,
    },
    PartAsField(Word),
    WorkedOut(Word),
    TakesNoValue(Word),
    MissingFields {
        sheet: Arc<str>,
        fields: Vec<Word>,
        may_ask: bool,
    },
    OutOfRange {
        field: Word,
        sheet: Arc<str>,
        value: Value,
        allowed: String,
    },
    FormulaInCharacter,
    OnlyInSpells(SpellEntry),
    /// In this system.
    NobodyLearns(Word),
}

/// How two definitions of one name differ.
#[derive(Debug)]
pub(crate) struct Dispute {
    /// With its quotes.
    pub written_name: String,
    pub entries: Vec<String>,
    /// The body of an `amend` that would choose each of them.
    pub settlements: Vec<String>,
}

#[derive(Debug)]
pub(crate) enum SpellEntry {
    Ask,
    Choose,
    Requires,
    Handler,
    Table,
}

/// Help that depends on more than the kind of mistake.
#[derive(Debug)]
pub(crate) enum Advice {
    RuleBelongsTo(Word),
    SayWhoseRule,
    DeclareEvent(Word),
    RollInStep,
    WriteFigure(String, Measure),
    GiveUnit(String, Measure),
    Quote(String),
    Unquote,
    YesOrNo,
    AddChoice(Word),
    DeclareWord(Word),
    IsType(Word),
    ReadWithDot { owner: String, field: String },
    WritePart { owner: Option<Arc<str>>, kind: Word, name: Arc<str> },
    SayWhoseField(Word),
    FieldOfCaster(Word),
    FieldOfSpell(Word),
    // These two are the refusal of an `options` block that gives none of its own.
    OptionBarred(Word),
    LeaveOut(Word),
}
