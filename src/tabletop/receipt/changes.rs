//! A receipt's changes, read from the journal.

use crate::engine::{Mark, Outcome, Run, WORLD};
use crate::ir::{ReasonId, Role, RuleId, slot};
use crate::tabletop::{Changed, Datum};
use crate::value::{RecordId, Value};
use indexmap::IndexMap;

/// Why a field changed, and what it held before.
type Step = (ReasonId, Option<Value>);

/// One line for each field and reason. Changes for one reason are summed, however they interleave with others.
pub(super) fn changes(run: &mut Run, mark: Mark) -> Outcome<Vec<Changed>> {
    let (program, state) = (run.program(), run.state());
    let mut places: IndexMap<(RecordId, RuleId), Vec<Step>> = IndexMap::new();
    for change in state.journal[mark.changes..].iter().filter(|change| change.record != WORLD) {
        let kind = &program[state[change.record].kind];
        let field = kind.slots[change.slot as usize];
        let is_at_table =
            state.is_present(Some(state[change.record].owner).filter(|&owner| owner != WORLD).unwrap_or(change.record));
        if is_at_table
            && program[field].is_writable()
            && !(kind.role == Role::Entry && change.slot as usize == slot::DUE)
        {
            places.entry((change.record, field)).or_default().push((change.reason, change.other.clone()));
        }
    }
    let mut changed = Vec::new();
    for ((record, field), mut steps) in places {
        steps.dedup_by_key(|step| step.0);
        let mut reasons: Vec<String> = Vec::new();
        if steps.len() > 3 {
            reasons = steps
                .iter()
                .map(|step| program[step.0].label.clone())
                .collect::<indexmap::IndexSet<_>>()
                .into_iter()
                .collect();
            steps.truncate(1);
        }
        let now = run.get(&Value::Record(record), field)?;
        let default = steps
            .iter()
            .any(|step| step.1.is_none())
            .then(|| run.default_value(record, field))
            .transpose()?
            .unwrap_or_default();
        let befores: Vec<Value> = steps.iter().map(|step| step.1.clone().unwrap_or(default.clone())).collect();
        for ((reason, _), (from, to)) in steps
            .iter()
            .zip(befores.iter().zip(befores.iter().skip(1).chain([&now])))
            .filter(|(_, (from, to))| from != to)
        {
            let (held, state) = (&run.state()[record], run.state());
            let head = if held.owner == WORLD { record } else { held.owner };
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
