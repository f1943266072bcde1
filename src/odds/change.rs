//! A state, told as its net difference from an earlier one. Equal differences are the same state.

use crate::engine::{Mark, Record, State};
use crate::value::{RecordId, Value};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Difference {
    /// Sorted.
    pub fields: Vec<(RecordId, u32, Option<Value>)>,
    records: Vec<Record>,
}

impl Difference {
    /// Becomes the difference since `mark`, reusing its own memory.
    #[inline]
    pub fn capture(&mut self, state: &State, mark: Mark) {
        self.fields.clear();
        let changes = state.journal[mark.changes..].iter().filter(|change| (change.record.0 as usize) < mark.records);
        self.fields.extend(changes.map(|change| (change.record, change.slot, change.other.clone())));
        // The sort is stable, so the first of each place is what it held at the mark.
        self.fields.sort_by_key(|field| (field.0, field.1));
        self.fields.dedup_by_key(|field| (field.0, field.1));
        self.fields.retain_mut(|(record, slot, value)| {
            let now = state.get(*record, *slot as usize);
            let has_changed = now != value.as_ref();
            *value = now.cloned();
            has_changed
        });
        self.records.clear();
        self.records.extend_from_slice(&state.records[mark.records..]);
    }

    #[inline]
    pub fn apply(&self, state: &mut State) {
        for record in &self.records {
            state.push(record.clone());
        }
        for (record, slot, value) in &self.fields {
            state.set(*record, *slot as usize, value.clone(), Default::default());
        }
    }

    /// About how many values it holds.
    pub fn size(&self) -> usize {
        self.fields.iter().map(|field| 1 + field.2.as_ref().map_or(0, Value::size)).sum::<usize>()
            + self.records.iter().map(|record| 4 + record.fields.len()).sum::<usize>()
    }
}
