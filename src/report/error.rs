//! Why a command did not happen.

use crate::base::code::Code;
use crate::base::diagnostic::Diagnostic;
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
    pub(crate) fn of(fault: &Fault) -> Self {
        match fault.kind {
            FaultKind::Halted if fault.problem.code() == Code::Interrupted => Self::Interrupted,
            FaultKind::Broken if fault.problem.code() == Code::Expect => Self::Unmet,
            FaultKind::Refused | FaultKind::Failed | FaultKind::Halted => Self::Refused,
            FaultKind::Missing(option) => Self::Missing(option.to_string()),
            FaultKind::Unknown | FaultKind::WasRefused | FaultKind::Broken | FaultKind::MetNone => Self::Mistake,
        }
    }

    /// Whether `expect refused` would hold.
    pub fn is_refusal(&self) -> bool {
        matches!(self, Self::Refused | Self::Missing(_))
    }
}

impl Error {
    #[cold]
    pub(crate) fn of(fault: Fault, sources: Sources) -> Self {
        Self { kind: ErrorKind::of(&fault), diagnostic: Box::new(fault.problem.locate(sources)) }
    }
}
