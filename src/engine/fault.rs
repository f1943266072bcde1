//! Why a run stopped.

use super::{LimitError, RuleError};
use crate::base::problem::{Problem, ProblemKind};
use crate::base::source::Span;
use crate::base::value::{Trouble, Value, Word};
use crate::ir::Rule;

/// Boxed, so that a result that holds a number travels in registers.
pub(crate) type Outcome<T> = Result<T, Box<Fault>>;

#[derive(Clone, Debug)]
pub(crate) struct Fault {
    pub kind: FaultKind,
    pub problem: Problem,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FaultKind {
    /// Understood and turned down: by a rule, a range, or a roll that the dice cannot show.
    Refused,
    /// Turned down, and not by the rules' own wish: by a failed hook, a limit, or dice that cannot exist.
    Failed,
    /// Refused for want of this option or choice.
    Missing(Word),
    /// It needs a roll that has not been made.
    Unknown,
    /// It needs a value of an action that was refused.
    WasRefused,
    /// A mistake in the rules that only running them could find.
    Broken,
    /// The same, where the mistake is to need a value that is `none`.
    MetNone,
    /// Out of work, interrupted, or waiting for a decision. Nothing may catch this.
    Halted,
}

impl Fault {
    #[cold]
    pub fn new(kind: FaultKind, problem: Problem) -> Box<Self> {
        Box::new(Self { kind, problem })
    }

    pub fn refused(problem: Problem) -> Box<Self> {
        Self::new(FaultKind::Refused, problem)
    }

    pub fn failed(problem: Problem) -> Box<Self> {
        Self::new(FaultKind::Failed, problem)
    }

    /// `found` is no value that can stand at `span`.
    #[cold]
    pub fn unfit(span: Span, found: &Value, error: impl ProblemKind) -> Box<Self> {
        let kind = if *found == Value::None { FaultKind::MetNone } else { FaultKind::Broken };
        Self::new(kind, Problem::of(error).at(span))
    }

    #[cold]
    pub(super) fn broken(span: Span, error: impl ProblemKind) -> Box<Self> {
        Self::new(FaultKind::Broken, Problem::of(error).at(span))
    }

    #[cold]
    pub fn trouble(span: Span, trouble: Trouble) -> Box<Self> {
        match &trouble {
            Trouble::Overflow | Trouble::LongList | Trouble::LongDice | Trouble::Dice(_) => {
                Self::failed(Problem::of(trouble).at(span))
            }
            Trouble::NotANumber(found) | Trouble::NotWhole(found) | Trouble::NotACount(found) => {
                Self::unfit(span, found, trouble.clone())
            }
            Trouble::DivisionByZero | Trouble::KeyTwice(_) | Trouble::Mismatch(..) => Self::broken(span, trouble),
        }
    }

    pub fn not_rolled(rule: &Rule) -> Box<Self> {
        Self::new(FaultKind::Unknown, Problem::of(RuleError::NotRolled { name: rule.name }).at(rule.span))
    }

    pub fn interrupted() -> Box<Self> {
        Self::new(FaultKind::Halted, Problem::of(LimitError::Interrupted))
    }

    pub fn overflow(span: Span) -> Box<Self> {
        Self::trouble(span, Trouble::Overflow)
    }

    pub fn is_refusal(&self) -> bool {
        matches!(self.kind, FaultKind::Refused | FaultKind::Failed | FaultKind::Missing(_))
    }

    /// Whether the rules meant it. Anything else is an error, and must never be counted into a figure.
    pub fn is_by_the_rules(&self) -> bool {
        matches!(self.kind, FaultKind::Refused | FaultKind::Missing(_))
    }
}

/// Leaves out whatever cannot be worked out: showing a figure must never be what refuses a cast.
pub(crate) fn if_known<T>(outcome: Outcome<T>) -> Outcome<Option<T>> {
    match outcome {
        Err(fault) if fault.kind != FaultKind::Halted => Ok(None),
        other => other.map(Some),
    }
}

/// Leaves out only what needs a roll that was not made.
pub(crate) fn unless_unknown<T>(outcome: Outcome<T>) -> Outcome<Option<T>> {
    match outcome {
        Err(fault) if fault.kind == FaultKind::Unknown => Ok(None),
        other => other.map(Some),
    }
}
