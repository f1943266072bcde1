//! A correction is offered only after it has been tried.

use super::Table;
use crate::game::{Game, Last};
use crate::report::{Error, ErrorKind};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

/// Withdraws the error's correction, if the command would fail at the same words with it.
pub(super) fn verified(game: &Game, last: &Last, mut error: Error) -> Error {
    let Some(correction) = error.diagnostic.correction() else { return error };
    let Some(typed) = error.diagnostic.locations.first().filter(|place| place.file == super::CommandText::NAME) else {
        return error;
    };
    let mut corrected = typed.source.text().to_owned();
    corrected.replace_range(correction.bytes.clone(), &correction.meant);
    let place = correction.bytes.start..correction.bytes.start + correction.meant.len();

    // The copy reads the command, and stops as soon as there is real work to do.
    let mut copy = Table::of(game.copy());
    copy.conversation.last = last.clone();
    copy.stop_on(Arc::new(AtomicBool::new(true)));
    if let Err(retried) = copy.run(&corrected)
        && retried.kind == ErrorKind::Mistake
        && retried.diagnostic.faults(&correction.file, &place)
    {
        error.diagnostic.withdraw_correction();
    }
    error
}
