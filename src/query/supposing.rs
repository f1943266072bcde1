//! The table as it would be if its sheets had other values.

use crate::base::source::Span;
use crate::base::value::{AssignMode, RecordId, Value};
use crate::engine::{Outcome, Run, State, Stored, Write};
use crate::game::Field;
use crate::ir::{Role, Sort};
use rustc_hash::FxHashSet;

/// The fields whose own values play has changed. An edit of a sheet leaves them as they are.
pub(super) struct Played(FxHashSet<(RecordId, usize)>);

impl Played {
    pub fn of(state: &State) -> Self {
        let places = state.journal.iter().map(|change| ((change.record, change.slot as usize), &change.other));
        let changed = places.filter(|((record, slot), before)| before.own() != state.stored(*record, *slot).own());
        Self(changed.map(|(place, _)| place).collect())
    }
}

/// Gives the fields these values, and works out afresh what starts from them: a higher level has its slots.
pub(super) fn write_on_sheets(run: &mut Run, fields: &[(&Field, &Value)], played: &Played) -> Outcome<()> {
    let program = run.program();
    let since = run.state().journal.len();
    let mut written = Vec::new();
    for &(field, value) in fields {
        let head = field.record(run)?.map(|record| run.state().head_of(record));
        if head.is_none_or(|head| program[run.state()[head].kind].role != Role::Character) {
            field.assign(run, None, value.clone(), AssignMode::Exact)?;
        }
        let Some(record) = field.record(run)? else { continue };
        if program[run.state()[run.state().head_of(record)].kind].role == Role::Character {
            set_own(run, record, program[field.rule].slot, value.clone());
            written.push((record, field.rule, value));
        }
    }

    let heads: indexmap::IndexSet<RecordId> = written.iter().map(|(record, ..)| run.state().head_of(*record)).collect();
    for record in heads.iter().flat_map(|&head| run.family(head)).collect::<Vec<_>>() {
        let Some(sheet) = run.state()[record].sheet.map(|sheet| &program[sheet]) else { continue };
        for &field in &program[sheet.kind].slots {
            let slot = program[field].slot;
            let is_given = sheet.setting(slot).is_some() || written.iter().any(|own| (own.0, own.1) == (record, field));
            let follows_others = program[field].sort == Sort::Starting && !program[field].rolls_default;
            if follows_others && !is_given && !played.0.contains(&(record, slot)) {
                run.machine.reads_own_values = true;
                let start = run.default_value(record, field);
                run.machine.reads_own_values = false;
                set_own(run, record, slot, start?);
            }
        }
    }

    // Only now do the limits stand as they would, so only now can the values be checked against them.
    for (record, field, value) in written {
        let slot = program[field].slot;
        let stored = run.state().stored(record, slot).clone();
        run.machine.state.set(record, slot, Stored::Own(value.clone()), Default::default());
        run.assign(Write {
            record,
            field,
            operator: None,
            value: value.clone(),
            mode: AssignMode::Exact,
            span: Span::NOWHERE,
        })?;
        run.machine.state.set(record, slot, stored, Default::default());
    }
    heads.into_iter().try_for_each(|head| run.settle_since(head, since))
}

fn set_own(run: &mut Run, record: RecordId, slot: usize, own: Value) {
    let stored = run.state().stored(record, slot).with_own(Some(own));
    run.machine.state.set(record, slot, stored, Default::default());
}
