//! A correction is offered only after it has been tried.

use super::{Error, ErrorKind, Table};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

/// Withdraws the error's correction, if the command would fail at the same words with it.
pub(super) fn verified(table: &Table, mut error: Error) -> Error {
    let Some(correction) = error.diagnostic.correction() else { return error };
    if correction.file != table.typed.name() {
        return error;
    }
    let mut corrected = table.typed.text().to_owned();
    corrected.replace_range(correction.bytes.clone(), &correction.meant);
    let place = correction.bytes.start..correction.bytes.start + correction.meant.len();
    if let Err(retried) = scratch_copy(table).typing(&corrected, Table::dispatch)
        && retried.kind == ErrorKind::Mistake
        && retried.diagnostic.faults(&correction.file, &place)
    {
        error.diagnostic.withdraw_correction();
    }
    error
}

/// A copy that reads a command, and stops as soon as there is real work to do.
fn scratch_copy(table: &Table) -> Table {
    let state = table.machine.state.clone();
    let mut copy = Table::under(&table.library, table.rules.clone(), state, table.rulebook.clone(), table.seed());
    copy.last = table.last.clone();
    copy.machine.frame = table.machine.frame.clone();
    copy.stop_on(Arc::new(AtomicBool::new(true)));
    copy
}
