//! A receipt's changes, read from the journal.

use crate::base::value::{RecordId, Value};
use crate::engine::{Eval, Mark, Outcome, Run, Stored, WORLD};
use crate::ir::{ReasonId, Role, RuleId, slot};
use crate::report::{Changed, Datum};
use indexmap::{IndexMap, IndexSet};

/// A field with more steps than this gets one line for them all.
const MOST_STEPS: usize = 3;

/// The writes to one field that follow one another for one reason.
struct Step {
    reason: ReasonId,
    /// The first one's place in the journal.
    at: usize,
}

/// One line for each field and reason.
pub(super) fn changes(run: &mut Run, mark: Mark) -> Outcome<Vec<Changed>> {
    let program = run.program();
    let mut changed = Vec::new();
    for ((record, field), mut steps) in steps_by_field(run, mark) {
        let mut all_reasons = None;
        if steps.len() > MOST_STEPS {
            let labels: IndexSet<&str> = steps.iter().map(|step| program[step.reason].label.as_str()).collect();
            all_reasons = Some(Vec::from_iter(labels).join(", "));
            steps.truncate(1);
        }
        let values = values_around(run, record, field, &steps, mark)?;
        let state = run.state();
        let head = state.head_of(record);
        let is_character = program[state[head].kind].role == Role::Character;
        let part = (head != record).then(|| &state[record]);
        for (step, pair) in steps.iter().zip(values.windows(2)).filter(|(_, pair)| pair[0] != pair[1]) {
            let reason = &program[step.reason];
            changed.push(Changed {
                character: if is_character { state[head].name.to_string() } else { String::new() },
                part: part.map(|part| part.name.to_string()),
                part_kind: part.map(|part| program[part.kind].name.to_string()),
                field: program[field].name.to_string(),
                from: Datum::of(run, &pair[0]),
                to: Datum::of(run, &pair[1]),
                reason: all_reasons.clone().unwrap_or_else(|| reason.label.clone()),
                house_rule: program.house_rule(reason.origin),
            });
        }
    }
    Ok(changed)
}

fn steps_by_field(run: &Run, mark: Mark) -> IndexMap<(RecordId, RuleId), Vec<Step>> {
    let program = run.program();
    let state = run.state();
    let mut fields: IndexMap<_, Vec<Step>> = IndexMap::new();
    for (at, change) in state.journal.iter().enumerate().skip(mark.changes).filter(|(_, change)| change.record != WORLD)
    {
        let kind = &program[state[change.record].kind];
        let field = kind.slots[change.slot as usize];
        // A new due moment is told as an event.
        let is_due = kind.role == Role::Entry && change.slot as usize == slot::DUE;
        if is_due || !program[field].is_writable() || !state.is_present(state.head_of(change.record)) {
            continue;
        }
        let steps = fields.entry((change.record, field)).or_default();
        if steps.last().is_none_or(|last| last.reason != change.reason) {
            steps.push(Step { reason: change.reason, at });
        }
    }
    fields
}

/// What the field showed before each step, and then what it shows now.
fn values_around(run: &mut Run, record: RecordId, field: RuleId, steps: &[Step], mark: Mark) -> Outcome<Vec<Value>> {
    let shown = |eval: &mut Eval| eval.get(&Value::Record(record), field);
    let mut values = Vec::new();
    for (index, step) in steps.iter().enumerate() {
        values.push(match &run.state().journal[step.at].other {
            Stored::Own(value) => value.clone(),
            // Such a value rests on other fields, which the command may have changed before this one.
            _ => run.as_of(if index == 0 { mark.changes } else { step.at }, shown)?,
        });
    }
    values.push(shown(run)?);
    Ok(values)
}
