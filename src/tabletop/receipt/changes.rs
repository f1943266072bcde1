//! A receipt's changes, read from the journal.

use crate::base::value::{RecordId, Value};
use crate::engine::{Mark, Outcome, Run, Stored, WORLD};
use crate::ir::{ReasonId, Role, RuleId, slot};
use crate::tabletop::{Changed, Datum};
use indexmap::IndexMap;

/// One write to a field.
struct Step {
    reason: ReasonId,
    /// Its place in the journal.
    at: usize,
}

/// One line for each field and reason. Changes for one reason are summed, however they interleave with others.
pub(super) fn changes(run: &mut Run, mark: Mark) -> Outcome<Vec<Changed>> {
    let (program, state) = (run.program(), run.state());
    let mut places: IndexMap<(RecordId, RuleId), Vec<Step>> = IndexMap::new();
    for (at, change) in state.journal.iter().enumerate().skip(mark.changes).filter(|(_, change)| change.record != WORLD)
    {
        let kind = &program[state[change.record].kind];
        let field = kind.slots[change.slot as usize];
        let is_at_table = state.is_present(state.head_of(change.record));
        if is_at_table
            && program[field].is_writable()
            && !(kind.role == Role::Entry && change.slot as usize == slot::DUE)
        {
            places.entry((change.record, field)).or_default().push(Step { reason: change.reason, at });
        }
    }
    let mut changed = Vec::new();
    for ((record, field), mut steps) in places {
        steps.dedup_by_key(|step| step.reason);
        let mut reasons: Vec<String> = Vec::new();
        if steps.len() > 3 {
            reasons = steps
                .iter()
                .map(|step| program[step.reason].label.clone())
                .collect::<indexmap::IndexSet<_>>()
                .into_iter()
                .collect();
            steps.truncate(1);
        }
        let now = run.get(&Value::Record(record), field)?;
        let mut befores = Vec::new();
        for (index, step) in steps.iter().enumerate() {
            befores.push(match &run.state().journal[step.at].other {
                Stored::Own(value) => value.clone(),
                // Such a value rests on other fields, which the command may have changed before this one.
                _ => {
                    let moment = if index == 0 { mark.changes } else { step.at };
                    run.as_of(moment, |run| run.get(&Value::Record(record), field))?
                }
            });
        }
        for (Step { reason, .. }, (from, to)) in steps
            .iter()
            .zip(befores.iter().zip(befores.iter().skip(1).chain([&now])))
            .filter(|(_, (from, to))| from != to)
        {
            let (held, state) = (&run.state()[record], run.state());
            let head = state.head_of(record);
            changed.push(Changed {
                character: if program[state[head].kind].role == Role::Character {
                    state[head].name.to_string()
                } else {
                    String::new()
                },
                part: (head != record).then(|| held.name.to_string()),
                part_kind: (head != record).then(|| program[held.kind].name.to_string()),
                field: program[field].name.to_string(),
                from: Datum::of(run, from),
                to: Datum::of(run, to),
                reason: if reasons.is_empty() { program[*reason].label.clone() } else { reasons.join(", ") },
                house_rule: program.house_rule(program[*reason].origin),
            });
        }
    }
    Ok(changed)
}

impl Changed {
    /// "Corvin's Staff (stone) charge".
    pub fn title(&self) -> String {
        let owner = if self.character.is_empty() { String::new() } else { format!("{}'s ", self.character) };
        format!(
            "{owner}{}{}",
            self.part
                .as_ref()
                .zip(self.part_kind.as_ref())
                .map(|(part, kind)| format!("{part} ({kind}) "))
                .unwrap_or_default(),
            self.field.replace('_', " ")
        )
    }
}
