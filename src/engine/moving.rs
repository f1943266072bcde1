//! Fields that `move with` their default: a written value shifts by as much as the default does.

use super::place::{Family, Place};
use super::{Outcome, Run};
use crate::base::source::Span;
use crate::base::value::{Arithmetic, RecordId};

/// Shifts the fields in a record's family, for what has changed since the journal was `since` long.
pub(super) fn follow_defaults(run: &mut Run, changed: RecordId, since: usize) -> Outcome<()> {
    let program = run.program();
    for record in Family::around(run, changed).0 {
        for &field in &program[run.state()[record].kind].slots {
            if program[field].moves_with_default {
                shift(run, Place { record, field }, since)?;
            }
        }
    }
    Ok(())
}

fn shift(run: &mut Run, place: Place, since: usize) -> Outcome<()> {
    let Place { record, field } = place;
    let slot = run.program()[field].slot;
    let stored = run.state().stored(record, slot).clone();
    // One that was written meanwhile starts afresh, and so none is shifted twice.
    let earlier = run.state().stored_as_of(record, slot, since).own();
    let Some(own) = stored.own().filter(|&own| own.amount().is_some() && earlier == Some(own)) else { return Ok(()) };
    let before = run.as_of(since, |eval| eval.default_value(record, field))?;
    let after = run.default_value(record, field)?;
    if before == after || before.amount().is_none() || after.amount().is_none() {
        return Ok(());
    }
    let step = run.apply(Arithmetic::Subtract, &after, &before, Span::NOWHERE)?;
    let moved = run.apply(Arithmetic::Add, own, &step, Span::NOWHERE)?;
    run.store(record, slot, stored.with_own(Some(moved)));
    place.clamp(run).map(drop)
}
