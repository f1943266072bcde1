//! How much one command may do.

use super::{Fault, FaultKind, LimitError, Outcome};
use crate::base::limits;
use crate::base::problem::Problem;
use std::sync::atomic::{AtomicBool, Ordering};

/// The steps between two looks at the limit and the interrupt.
const CHECK_INTERVAL: u64 = 1024;

pub(super) struct Budget {
    pub spent: u64,
    next_check: u64,
    /// How many things have set one another off.
    depth: usize,
}

impl Default for Budget {
    #[inline]
    fn default() -> Self {
        Self { spent: 0, next_check: CHECK_INTERVAL, depth: 0 }
    }
}

impl Budget {
    #[inline]
    pub fn spend(&mut self, work: usize, interrupt: &AtomicBool) -> Outcome<()> {
        self.spent = self.spent.saturating_add(work as u64);
        if self.spent > self.next_check { self.check(interrupt) } else { Ok(()) }
    }

    #[cold]
    fn check(&mut self, interrupt: &AtomicBool) -> Outcome<()> {
        if self.spent > limits::WORK {
            return Err(Fault::new(FaultKind::Halted, Problem::of(LimitError::Work)));
        }
        if interrupt.load(Ordering::Relaxed) {
            return Err(Fault::interrupted());
        }
        self.next_check = self.spent + CHECK_INTERVAL;
        Ok(())
    }

    pub fn descend(&mut self) -> Outcome<()> {
        if self.depth >= limits::CHAIN {
            return Err(Fault::failed(Problem::of(LimitError::Chain)));
        }
        self.depth += 1;
        Ok(())
    }

    pub fn ascend(&mut self) {
        self.depth -= 1;
    }
}

/// For each level that [`Budget::descend`] allows.
pub(super) fn with_stack<T>(work: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(256 << 10, 8 << 20, work)
}
