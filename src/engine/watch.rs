//! A log of all that a run reads, by which `odds` learns what each piece of code depends on.
//!
//! Reading takes only `&State`, and states are shared among threads, so the log is the thread's.

use super::{Eval, Outcome};
use crate::base::value::{RecordId, Value};
use crate::ir::RuleId;
use std::cell::RefCell;

pub(crate) enum Read {
    /// As it was when the journal was `as_of` long.
    Field {
        record: RecordId,
        slot: usize,
        as_of: usize,
    },
    /// Who is at the table.
    Roster {
        as_of: usize,
    },
    /// Which places a spell has changed until it ends.
    Temporaries,
    /// Which changes `when` conditions have not been looked at for.
    Unnoticed,
    /// The clock, for more than to move it on.
    Moment,
    Aim,
    Reached,
    Choices,
    Supplied(u32),
    /// A value of the action that was supplied, or worked out earlier in the run.
    Cell(RuleId),
    /// What follows, up to the matching [`Self::Left`], was read to work out a value of the action.
    Entered(RuleId),
    Left(Outcome<Value>),
}

thread_local! {
    static LOG: RefCell<Vec<Read>> = const { RefCell::new(Vec::new()) };
}

#[cold]
pub(super) fn log(read: Read) {
    LOG.with_borrow_mut(|log| log.push(read));
}

/// Moves what has been logged to the end of `reads`.
pub(crate) fn take_reads(reads: &mut Vec<Read>) {
    LOG.with_borrow_mut(|log| reads.append(log));
}

/// A value of the action, in a frame whose values are watched. It never enters the frame's own cells, where a later
/// read of it would go unseen.
#[cold]
pub(super) fn cell(eval: &mut Eval, rule: RuleId) -> Outcome<Value> {
    let slot = eval.program()[rule].slot;
    if let Some(known) = eval.machine.frame.watched_cells[slot].clone() {
        eval.state().log(|| Read::Cell(rule));
        return known;
    }
    eval.state().log(|| Read::Entered(rule));
    let value = eval.work_out(rule);
    eval.state().log(|| Read::Left(value.clone()));
    eval.machine.frame.watched_cells[slot] = Some(value.clone());
    value
}
