//! Why a game turns down what it is asked to do.

use crate::base::code::Code;
use crate::base::problem::Problem;
use crate::base::value::{Value, Word};
use crate::engine::{Fault, FaultKind};
use std::sync::Arc;

#[derive(Debug)]
pub(crate) enum GameError {
    NoSystem,
    /// `anyone` is someone who could act.
    NoActor {
        anyone: Option<Arc<str>>,
    },
    UnusableRules,
    NothingToChange,
    NoSuchPart {
        owner: Arc<str>,
        kind: Word,
        name: String,
    },
    ClockBackwards {
        time: Value,
    },
    NothingToUndo {
        played: usize,
        kept: usize,
    },
    NothingToRedo,
    NoActionToCorrect,
}

impl GameError {
    /// It was understood, and turned down.
    pub fn refused(self) -> Box<Fault> {
        Fault::refused(Problem::of(self))
    }

    pub fn mistake(self) -> Box<Fault> {
        Problem::of(self).into()
    }
}

/// A problem that stops a command is a mistake. But dice that cannot exist and figures past a limit are understood,
/// even where the compiler is the one to find them.
impl From<Problem> for Box<Fault> {
    fn from(problem: Problem) -> Self {
        let is_refusal = matches!(problem.code(), Code::ImpossibleDice | Code::Limit);
        Fault::new(if is_refusal { FaultKind::Failed } else { FaultKind::Broken }, problem)
    }
}
