//! Why dice cannot be rolled, or cannot have shown what was typed.

use super::Term;

#[derive(Clone, Debug)]
pub(crate) enum DiceError {
    KeptAndCounted,
    TooManyCounts,
    FailuresFromSeveralCounts,
    MinimumAboveMaximum,
    RerollsForever,
    AlwaysExplodes,
    NegativeCount(i64),
    TooManyDice(i64),
    NoSides,
    BackwardRange,
    TooManySides(i64),
    FaceTooLarge,
    Explosions(i64),
    TooManyRerolls,
}

#[derive(Debug)]
pub(crate) struct TypedRollError {
    pub term: Box<Term>,
    pub mismatch: Mismatch,
}

#[derive(Debug)]
pub(crate) enum Mismatch {
    NotNumbers,
    FacesAreRead,
    FacesAreCounted,
    OutOfRange {
        total: i64,
        least: i64,
        most: i64,
    },
    /// Between the least and the most, and still never shown.
    InAGap {
        total: i64,
    },
    NoSuchFace(i64),
    FaceCount {
        needed: usize,
        given: usize,
    },
    /// Rerolls or explosions call for more.
    TooFewFaces,
}
