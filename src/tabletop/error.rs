//! Why a command did not happen.

use crate::base::code::Code;
use crate::base::diagnostic::Diagnostic;
use crate::base::problem::Problem;
use crate::base::source::Sources;
use crate::engine::{Fault, FaultKind};
use serde::Serialize;

/// A command that changed nothing.
#[derive(Clone, Debug, Serialize, thiserror::Error)]
#[error("{}", diagnostic.message)]
pub struct Error {
    /// What sort of failure it is.
    #[serde(flatten)]
    pub kind: ErrorKind,
    /// What went wrong, where, and what to do.
    #[serde(flatten)]
    pub diagnostic: Box<Diagnostic>,
}

/// What sort of failure an [`Error`] is.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "kind", content = "option", rename_all = "snake_case")]
pub enum ErrorKind {
    /// The command was not understood, or the rules broke on it.
    Mistake,
    /// It was understood, and turned down.
    Refused,
    /// It was turned down for want of this option.
    Missing(String),
    /// An `expect` did not hold.
    Unmet,
    /// It was stopped.
    Interrupted,
}

impl ErrorKind {
    /// Whether `expect refused` would hold.
    pub fn is_refusal(&self) -> bool {
        matches!(self, Self::Refused | Self::Missing(_))
    }
}

pub(super) type Attempt<T> = Result<T, Trouble>;

/// An [`Error`] whose spans are not yet resolved.
#[derive(Debug)]
pub(super) struct Trouble {
    pub kind: ErrorKind,
    pub problem: Box<Problem>,
}

impl Trouble {
    pub fn refused(problem: Problem) -> Self {
        Self { kind: ErrorKind::Refused, problem: Box::new(problem) }
    }

    pub fn is_refusal(&self) -> bool {
        self.kind.is_refusal()
    }

    pub fn helping(mut self, help: String) -> Self {
        self.problem.set_help(help);
        self
    }

    pub fn locate(self, sources: Sources) -> Error {
        Error { kind: self.kind, diagnostic: Box::new(self.problem.locate(sources)) }
    }
}

impl From<Problem> for Trouble {
    fn from(problem: Problem) -> Self {
        // Dice that cannot exist and figures past a limit are understood, even where the compiler is the one to find them.
        let is_refusal = matches!(problem.code(), Code::ImpossibleDice | Code::Limit);
        Self { kind: if is_refusal { ErrorKind::Refused } else { ErrorKind::Mistake }, problem: Box::new(problem) }
    }
}

impl From<Box<Fault>> for Trouble {
    fn from(fault: Box<Fault>) -> Self {
        let kind = match fault.kind {
            FaultKind::Halted if fault.problem.code() == Code::Interrupted => ErrorKind::Interrupted,
            FaultKind::Refused | FaultKind::Failed | FaultKind::Halted => ErrorKind::Refused,
            FaultKind::Missing(option) => ErrorKind::Missing(option.to_string()),
            FaultKind::Unknown | FaultKind::Broken | FaultKind::MetNone => ErrorKind::Mistake,
        };
        Self { kind, problem: Box::new(fault.problem) }
    }
}
