//! What can be wrong with a text, as data. `render::errors::syntax` has the words.

use crate::base::value::Trouble;

#[derive(Debug)]
pub(crate) enum SyntaxError {
    Empty,
    Unreadable,
    TooDeep,
    TooManyTerms,
    UnclosedBrace,
    UnclosedText,
    Unexpected {
        /// `None` at the end of a line.
        found: Option<String>,
        expected: Vec<Expected>,
    },
    UnknownUnit {
        word: String,
    },
    /// `1,500` or `0,5 s`.
    NumberOrList {
        written: String,
        as_number: String,
    },
    /// `a otherwise 0 + 2`
    OperatorAfterOtherwise {
        sign: String,
    },
    BadNumber(Trouble),
    MixedUnits(Trouble),
    TableHeading,
    MissingOperator,
    FollowsOnlyDice {
        written: String,
    },
    ListAsCount,
    ItemsAmongEntries,
    FormulaInGroupKeep,
}

/// What could have stood where the parser stopped.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Expected {
    Value,
    Name,
    Text,
    /// A keyword or a mark, as it is written.
    Token(&'static str),
    LineEnd,
    Operator,
    Type,
    Condition,
    Row,
    Entry,
    Member,
    Statement,
    Roll,
}

/// A usual mistake that the text around a parse error looks like.
#[derive(Debug)]
pub(crate) enum Advice {
    DashedRange,
    Possessive,
    SlashedYesNo,
    Percentile,
    CommaBetweenFields,
    ChangeWithDuration,
    RollForRolled,
    RegainAmount,
    AskOutsideStep,
    AskWithoutDefault,
    DrawInFormula,
    SingleQuotes,
    LongDash,
    HashComment,
    Ampersand,
    Bar,
    Bang,
    Percentage,
    EqualsInField,
    EqualsInComparison,
    ExtraBrace,
    UnquotedName,
    FieldOrPart,
    NoDeclaration,
    NoMember,
    UnquotedText,
    MissingElse,
}

#[derive(Debug)]
pub(crate) enum DiceError {
    /// With those readings that would be accepted in its place.
    Ambiguous {
        written: String,
        why: Ambiguity,
        readings: Vec<Reading>,
    },
    /// A correction on trial cannot be rolled.
    Impossible,
    SecondKeep,
    SecondBound,
    MixedRerolls,
    SecondExplosion,
    CountWithoutFaces,
    FailuresWithoutCount,
    LimitWithoutExplosion,
}

#[derive(Debug)]
pub(crate) enum Ambiguity {
    SecondsOrSorted,
    TouchingLetters,
    UnknownLetters,
    DigitDice,
    SidesOrDivisor,
    Order,
    AvraeDrop,
    RerollBelowTwo,
    RerollOnceOrAlways,
    StrictExplosion,
    MultiplyOrExplode,
    CountOrCritical,
    Roll20Count,
    CountOrComparison,
    ExplodeOrComparison,
    Percent,
    Versus,
    DivisionOrComment,
    Slip { meant: &'static str },
    BareWord,
    SpacedBound,
    Advantage,
    DetachedModifier,
}

/// The user's text, rewritten to have one meaning.
#[derive(Clone, Debug)]
pub(crate) struct Reading {
    pub text: String,
    pub meaning: Meaning,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Meaning {
    /// The rewritten text speaks for itself.
    Evident,
    Seconds,
    Sort,
    Label,
    DiePerDigit,
    OneLargeDie,
    Sides,
    Divisor,
    ApplyFirst,
    LeaveOut,
    Include,
    DropLowest,
    CountShowing,
    RerollOneAndTwo,
    RerollOnlyOne,
    RerollOnce,
    RerollAlways,
    Multiply,
    Explode,
    ExplodeOnFace,
    Count,
    PlainRoll,
    CountLessFailures,
    Successes,
    CompareTheirTotal,
    CompareTotal,
    Remainder,
    RollUnder,
    RollOver,
    Divide,
    Comment,
    EachDie,
    Total,
    KeepOne,
    Modifier,
    AddDie,
}

impl Meaning {
    pub fn written(self, text: impl Into<String>) -> Reading {
        Reading { text: text.into(), meaning: self }
    }
}
