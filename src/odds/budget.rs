//! How much work an answer may take. A unit is about what it takes to visit one branch of a diagram.

use crate::base::code::Code;
use crate::base::problem::Problem;
use crate::engine::{ChanceError, Fault, FaultKind, Outcome};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

pub(super) struct Budget {
    pub left: usize,
    interrupt: Arc<AtomicBool>,
}

impl Budget {
    pub fn new(interrupt: Arc<AtomicBool>) -> Self {
        Self { left: 0, interrupt }
    }

    #[inline]
    pub fn spend(&mut self, work: usize) -> Outcome<()> {
        self.left = self.left.checked_sub(work).ok_or_else(over_budget)?;
        if self.interrupt.load(Ordering::Relaxed) { Err(Fault::interrupted()) } else { Ok(()) }
    }

    /// Gives up now on work that is sure not to fit.
    pub fn expect(&self, work: usize) -> Outcome<()> {
        if work > self.left { Err(over_budget()) } else { Ok(()) }
    }
}

#[cold]
pub(super) fn over_budget() -> Box<Fault> {
    Fault::new(FaultKind::Halted, Problem::of(ChanceError::TooManyPaths))
}

/// Whether one way of answering gave up, so that the next should take over.
pub(crate) fn is_over_budget<T>(outcome: &Outcome<T>) -> bool {
    outcome.as_ref().is_err_and(|fault| fault.problem.code() == Code::TooManyPaths)
}

/// For work that recurses as deep as a diagram or a chain of rules.
#[inline]
pub(super) fn with_stack<T>(work: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(128 << 10, 4 << 20, work)
}
