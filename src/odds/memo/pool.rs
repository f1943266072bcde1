//! The records that play makes. Each is kept for the whole question, and is shared by all the paths that make its like,
//! so that its fields are constants like any others.
//!
//! Records are alike if they differ only in fields that nothing has read. If such a field is read after all, what has
//! been learned is stale, and the question starts again knowing that.

use super::places::Place;
use super::registers::{Name, Register, Registers};
use crate::base::value::{RecordId, SheetId, Word};
use crate::engine::{Record, State, Stored};
use crate::ir::KindId;
use crate::odds::diagram::{Leaves, Node};
use rustc_hash::{FxHashMap, FxHashSet};

pub(in crate::odds) type Slots = FxHashSet<(KindId, usize)>;

/// What the records made by one instruction are, but for their fields.
type Outline = Vec<(KindId, Word, Option<SheetId>)>;

#[derive(Default)]
pub(in crate::odds) struct Pool {
    /// How many records the table has of its own.
    pub first: usize,
    /// The first record of each batch, rising.
    batches: FxHashMap<Outline, Vec<u32>>,
    /// For each record, the others of the pool that it names.
    named: Vec<Vec<RecordId>>,
    /// `None` if every field is to count as read.
    pub read: Option<Slots>,
    /// Those in which records that are taken as one differ.
    blurred: Slots,
    pub is_stale: bool,
}

/// Moves the numbers of the records from `from` on, so that they start at `to`.
pub(super) fn shift(from: usize, to: usize) -> impl Fn(RecordId) -> RecordId {
    move |id| if id.0 as usize >= from { RecordId((id.0 as usize - from + to) as u32) } else { id }
}

impl Pool {
    pub fn new(first: usize, read: Option<Slots>) -> Self {
        Self { first, read, ..Self::default() }
    }

    pub fn has(&self, record: RecordId) -> bool {
        record.0 as usize >= self.first
    }

    pub(super) fn note_read(&mut self, kind: KindId, slot: usize) {
        if let Some(read) = &mut self.read {
            read.insert((kind, slot));
            self.is_stale |= self.blurred.contains(&(kind, slot));
        }
    }

    /// Where a batch of new records, numbered from `from`, is kept. They come after `newest`, since the engine takes
    /// numbers for age.
    pub(super) fn keep(&mut self, state: &mut State, batch: &[Record], from: usize, newest: usize) -> usize {
        let outline: Outline = batch.iter().map(|record| (record.kind, record.key, record.sheet)).collect();
        let known = self.batches.get(&outline).map_or(&[][..], Vec::as_slice);
        let later = &known[known.partition_point(|&start| start as usize <= newest)..];
        for start in later.iter().map(|&start| start as usize) {
            if let Some(differences) = self.differences(&state.records[start..], batch, &shift(from, start)) {
                self.blurred.extend(differences);
                return start;
            }
        }
        let start = state.records.len();
        let renumber = shift(from, start);
        for record in batch {
            let fields: Box<[Stored]> = record.fields.iter().map(|field| field.renumbered(&renumber)).collect();
            let owner = renumber(record.owner);
            let mut named = vec![owner];
            fields.iter().for_each(|field| field.visit_records(&mut |other| named.push(other)));
            named.retain(|&other| self.has(other));
            self.named.push(named);
            state.push(Record { owner, fields, ..record.clone() });
        }
        self.batches.entry(outline).or_default().push(start as u32);
        start
    }

    /// The unread fields in which they differ, if they differ in nothing else.
    fn differences(
        &self,
        kept: &[Record],
        batch: &[Record],
        renumber: &impl Fn(RecordId) -> RecordId,
    ) -> Option<Vec<(KindId, usize)>> {
        let mut differences = Vec::new();
        for (kept, new) in kept.iter().zip(batch) {
            if kept.owner != renumber(new.owner) || kept.name != new.name {
                return None;
            }
            for (slot, (kept, own)) in kept.fields.iter().zip(&new.fields).enumerate() {
                let mut names_records = false;
                own.visit_records(&mut |_| names_records = true);
                if if names_records { *kept == own.renumbered(renumber) } else { kept == own } {
                    continue;
                }
                self.read.as_ref().filter(|read| !read.contains(&(new.kind, slot)))?;
                differences.push((new.kind, slot));
            }
        }
        Some(differences)
    }

    /// Garbage collection, for a state that is told as its registers: drops the fields of records that nothing names,
    /// and adds the newest record that something does.
    pub fn tidy(&self, entries: &mut Vec<(Register, Node)>, registers: &Registers, leaves: &Leaves, state: &State) {
        if self.named.is_empty() {
            return;
        }
        let holder = |register| match registers.name(register) {
            Name::Field(Place { record, .. }) if self.has(record) => Some(record),
            _ => None,
        };
        let visit = |leaf: Node, found: &mut Vec<RecordId>| {
            leaves.listed(leaf).into_iter().for_each(|held| held.visit_records(&mut |record| found.push(record)))
        };
        let mut waiting = Vec::new();
        let mut has_own_fields = false;
        for &(register, leaf) in entries.iter() {
            match holder(register) {
                None => visit(leaf, &mut waiting),
                // The table names whoever is at it.
                Some(record) if state.is_character(record) && leaf == Node::YES => waiting.push(record),
                Some(_) => {}
            }
            has_own_fields |= holder(register).is_some();
        }
        let mut newest = waiting.iter().copied().max();
        if has_own_fields {
            let mut reached = FxHashSet::default();
            while let Some(record) = waiting.pop() {
                if self.has(record) && reached.insert(record) {
                    waiting.extend(&self.named[record.0 as usize - self.first]);
                    for &(_, leaf) in entries.iter().filter(|(register, _)| holder(*register) == Some(record)) {
                        visit(leaf, &mut waiting);
                    }
                }
            }
            entries.retain(|&(register, _)| holder(register).is_none_or(|record| reached.contains(&record)));
            newest = reached.into_iter().max();
        }
        if let Some(newest) = newest.filter(|&newest| self.has(newest)) {
            entries.push((Register::NEWEST, Node::numbered(newest.0 as usize)));
        }
    }
}
