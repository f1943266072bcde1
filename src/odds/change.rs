//! A state, told as its net difference from an earlier one. Equal differences are the same state.

use crate::base::value::RecordId;
use crate::engine::{Mark, Record, State, Stored};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Difference {
    /// Sorted.
    pub fields: Vec<(RecordId, u32, Stored)>,
    records: Vec<Record>,
}

impl Difference {
    /// Becomes the difference since `mark`, reusing its own memory.
    #[inline]
    pub fn capture(&mut self, state: &State, mark: Mark) {
        self.fields.clear();
        let changes = &state.journal[mark.changes..];
        // Backwards, so that the last word on each place is its first change, which knows what it held at the mark.
        for change in changes.iter().rev().filter(|change| (change.record.0 as usize) < mark.records) {
            let now = state.stored(change.record, change.slot as usize);
            match (
                self.fields.binary_search_by_key(&(change.record, change.slot), |field| (field.0, field.1)),
                *now == change.other,
            ) {
                (Ok(at), true) => _ = self.fields.remove(at),
                (Err(at), false) => self.fields.insert(at, (change.record, change.slot, now.clone())),
                _ => {}
            }
        }
        if !self.records.is_empty() || state.records.len() > mark.records {
            self.records = state.records[mark.records..].into();
        }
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
        self.fields.iter().map(|field| 1 + field.2.size()).sum::<usize>()
            + self.records.iter().map(|record| 4 + record.fields.len()).sum::<usize>()
    }
}
