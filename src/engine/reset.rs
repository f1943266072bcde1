//! Giving a field back to its sheet.

use super::records::NewRecord;
use super::{Outcome, Run};
use crate::base::value::{RecordId, Value};
use crate::ir::{ReasonId, Role, RuleId, Sort, Written};

/// What the record's sheet writes for a field, if it does.
pub(crate) fn on_sheet(run: &Run, record: RecordId, slot: usize) -> Option<Value> {
    match &run.program()[run.state()[record].sheet?].setting(slot)?.written {
        Written::Constant(value) => Some(value.clone()),
        Written::Formula(_) => None,
    }
}

/// It takes the sheet's value, or else follows its default, or starts afresh. Temporary changes stay in force.
pub(crate) fn field(run: &mut Run, record: RecordId, field: RuleId) -> Outcome<()> {
    let rule = &run.program()[field];
    let own = match (on_sheet(run, record, rule.slot), &rule.body) {
        (Some(written), _) => Some(written),
        // There is nothing to go back to.
        (None, None) => return Ok(()),
        (None, Some(_)) if rule.sort == Sort::Field => None,
        (None, Some(dice)) if rule.rolls_default => Some(NewRecord(record).roll(run, field, dice)?),
        (None, Some(start)) => Some(run.with_this(Value::Record(record), |run| run.value(start))?),
    };
    let stored = run.state().stored(record, rule.slot);
    if stored.own() != own.as_ref() {
        let stored = stored.with_own(own);
        let reason = std::mem::replace(&mut run.machine.reason, ReasonId::RESET);
        run.store(record, rule.slot, stored);
        run.machine.reason = reason;
    }
    run.clamp(record, field)?;
    run.keep_within_limits(record)
}

/// Every field of theirs, and of the parts on their sheet. Fields that start at others come last.
pub(crate) fn character(run: &mut Run, character: RecordId) -> Outcome<()> {
    let program = run.program();
    let is_kept = |run: &Run, record: RecordId| {
        program[run.state()[record].kind].role == Role::Entry || run.state()[record].sheet.is_none()
    };
    for sort in [Sort::Field, Sort::Starting] {
        for record in run.family(character) {
            for &rule in program[run.state()[record].kind].slots.iter().filter(|&&rule| program[rule].sort == sort) {
                // What play made has only the fields that it was given, so those stay.
                if sort == Sort::Starting && program[run.state()[record].kind].role != Role::Entry
                    || !is_kept(run, record)
                {
                    field(run, record, rule)?;
                }
            }
        }
    }
    Ok(())
}
