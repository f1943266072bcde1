//! Writing fields that have changes in force. `stored` has the model.

use super::place::{Limits, Place, clamped};
use super::stored::{Changes, Stored, Temporary, applied};
use super::{Eval, Fault, Outcome, Refusal, Run, Write};
use crate::base::problem::Problem;
use crate::base::value::{Arithmetic, RecordId, Trouble, Value};
use crate::ir::{Role, RuleId, Shape, slot};

/// Lets a read see the changes of some spells only, and finds out which others it would have seen.
#[derive(Default)]
pub(super) struct Filter {
    admitted: Vec<RecordId>,
    /// The earliest spell whose change was left out.
    next: Option<RecordId>,
}

impl Filter {
    pub fn select(&mut self, changes: &[Temporary]) -> Vec<Temporary> {
        let mut selected = Vec::new();
        for change in changes {
            if self.admitted.contains(&change.spell) {
                selected.push(change.clone());
            } else if self.next.is_none_or(|next| change.spell < next) {
                self.next = Some(change.spell);
            }
        }
        selected
    }
}

/// What a field holds once it stops following its default, such that it shows the same.
///
/// The default is read with no spell's changes, which gives the own value, and then with one more spell's at a time.
/// Each spell is charged with the difference that it makes. If `b` defaults to `a`, and `a` is 10 with +4 in force,
/// `b` becomes 10 with +4 in force.
pub(super) fn detached(eval: &mut Eval, record: RecordId, field: RuleId) -> Outcome<Stored> {
    let rule = &eval.program()[field];
    let trouble = |trouble| Fault::trouble(rule.span, trouble);
    let mut filter = Box::<Filter>::default();
    let own = filtered_default(eval, record, field, &mut filter)?;
    let mut changes = Changes(Vec::new());
    let mut before = own.clone();
    while let Some(spell) = filter.next.take() {
        filter.admitted.push(spell);
        eval.spend(16 + filter.admitted.len().pow(2))?;
        let after = filtered_default(eval, record, field, &mut filter)?;
        changes.push_difference(spell, &before, &after, rule.domain.ty.has(Shape::POINT)).map_err(trouble)?;
        before = after;
    }
    changes.0.extend_from_slice(eval.state().stored(record, rule.slot).temporaries());
    Ok(Stored::new(Some(own), changes))
}

fn filtered_default(eval: &mut Eval, record: RecordId, field: RuleId, filter: &mut Box<Filter>) -> Outcome<Value> {
    eval.machine.filter = Some(std::mem::take(filter));
    let value = eval.default_value(record, field);
    *filter = eval.machine.filter.take().unwrap_or_default();
    value
}

/// A write that has passed the field's checks.
pub(super) struct Checked {
    pub before: Value,
    /// What was asked for, and what the limits leave of it.
    pub wanted: Value,
    pub after: Value,
    pub limits: Limits,
}

/// What the field holds after a write that lasts until the running spell ends.
pub(super) fn for_now(eval: &mut Eval, write: &Write, checked: &Checked) -> Outcome<Stored> {
    let Write { record, field, span, .. } = *write;
    let Some(spell) = eval.machine.frame.running.filter(|&entry| eval.state().is_present(entry)) else {
        return Err(Fault::refused(Problem::of(Refusal::SpellNotRunning).at(span)));
    };
    let slot = eval.program()[field].slot;
    if slot == slot::DUE && eval.program()[eval.state()[record].kind].role == Role::Entry {
        return Err(Fault::refused(Problem::of(Refusal::TemporaryDue).at(span)));
    }
    if matches!(checked.after, Value::Map(_)) {
        return Err(Fault::refused(Problem::of(Refusal::TemporaryMap).at(span)));
    }
    let stored = eval.state().stored(record, slot).clone();
    let own = Place { record, field }.own_value(eval, &stored)?;
    eval.spend(16 + stored.temporaries().len().pow(2))?;
    let change = || {
        let (operator, value) = match (write.operator, checked.after.amount()) {
            (None, _) => (None, checked.after.clone()),
            (Some(operator), None) => (Some(operator), write.value.clone()),
            // A bonus is only as large as the limits let it be.
            (Some(_), Some(_)) => (Some(Arithmetic::Add), Arithmetic::Subtract.apply(&checked.after, &checked.before)?),
        };
        let mut changes = stored.changes();
        changes.push(Temporary { spell, operator, value })?;
        make_show(&own, &mut changes, checked).map(|()| changes)
    };
    let changes = change().map_err(|trouble| Fault::trouble(span, trouble))?;
    Ok(Stored::new(stored.own().cloned(), changes))
}

/// What the field holds after a lasting write, while changes are in force on it.
pub(super) fn for_good(eval: &mut Eval, write: &Write, stored: &Stored, checked: &Checked) -> Outcome<Stored> {
    let rule = &eval.program()[write.field];
    let own = Place { record: write.record, field: write.field }.own_value(eval, stored)?;
    eval.spend(16 + stored.size() + checked.before.size() * checked.after.size())?;
    let is_relative = write.is_relative();
    let are = |is_it: fn(&Value) -> bool| [&own, &checked.before, &checked.after].into_iter().all(is_it);
    let written = if are(|value| value.amount().is_some()) {
        move_amount(own, stored.changes(), checked, is_relative)
    } else if is_relative && are(|value| matches!(value, Value::List(_))) && !rule.domain.ty.has(Shape::POINT) {
        move_items(own, stored.changes(), checked)
    } else if let Some(operator) = write.operator.filter(|_| are(|value| *value != Value::None)) {
        let mut changes = stored.changes();
        let own = changes.shift_replacements(operator, &write.value).and_then(|()| operator.apply(&own, &write.value));
        own.map(|own| Stored::new(Some(own), changes))
    } else {
        Ok(Stored::Own(checked.after.clone()))
    };
    written.map_err(|trouble| Fault::trouble(write.span, trouble))
}

fn move_amount(own: Value, mut changes: Changes, checked: &Checked, is_relative: bool) -> Result<Stored, Trouble> {
    let mut before = checked.before.clone();
    if !is_relative {
        changes.drop_replacements();
        before = clamped(applied(own.clone(), &changes.0)?, checked.limits);
    }
    let step = Arithmetic::Subtract.apply(&checked.wanted, &before)?;
    let own = clamped(Arithmetic::Add.apply(&own, &step)?, checked.limits);
    changes.shift_replacements(Arithmetic::Add, &step)?;
    make_show(&own, &mut changes, checked)?;
    Ok(Stored::new(Some(own), changes))
}

fn move_items(own: Value, mut changes: Changes, checked: &Checked) -> Result<Stored, Trouble> {
    let lost = Arithmetic::Subtract.apply(&checked.before, &checked.after)?;
    let gained = Arithmetic::Subtract.apply(&checked.after, &checked.before)?;
    changes.take_items(&Arithmetic::Subtract.apply(&lost, &own)?)?;
    changes.shift_replacements(Arithmetic::Subtract, &lost)?;
    changes.shift_replacements(Arithmetic::Add, &gained)?;
    let own = Arithmetic::Add.apply(&Arithmetic::Subtract.apply(&own, &lost)?, &gained)?;
    Ok(Stored::new(Some(own), changes))
}

/// Lets the changes give way until the field shows what was written.
fn make_show(own: &Value, changes: &mut Changes, checked: &Checked) -> Result<(), Trouble> {
    let comes_to = applied(own.clone(), &changes.0)?;
    match comes_to.amount().zip(checked.after.amount()) {
        Some((amount, after)) if clamped(comes_to, checked.limits) != checked.after => {
            amount.minus(after).and_then(|excess| changes.give_way(excess)).ok_or(Trouble::Overflow)
        }
        _ => Ok(()),
    }
}

/// Removes a spell's changes. Gives the records whose limits may have moved.
pub(crate) fn remove_changes(run: &mut Run, spell: RecordId) -> Vec<RecordId> {
    let mut moved = Vec::new();
    for (record, slot) in run.state().changed_by(spell).collect::<Vec<_>>() {
        let stored = run.state().stored(record, slot);
        let mut changes = stored.changes();
        changes.0.retain(|change| change.spell != spell);
        let stored = Stored::new(stored.own().cloned(), changes);
        run.store(record, slot, stored);
        let program = run.program();
        if program[program[run.state()[record].kind].slots[slot]].moves_limits {
            moved.push(record);
        }
    }
    moved.dedup();
    moved
}
