//! Everything that play can change, and the journal that can take any change back.

use crate::ir::{KindId, ReasonId, slot};
use crate::value::{Number, RecordId, SheetId, Value, Word};
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// The table's own record. It has no kind.
pub(crate) const WORLD: RecordId = RecordId(0);

/// The slots of [`WORLD`].
pub(crate) mod world {
    pub const CLOCK: usize = 0;
    pub const ACTOR: usize = 1;
    /// For each system, the names of its house rules that are on.
    pub const RULES: usize = 2;
    pub const LAST_NUMBER: usize = 3;
    pub const SLOTS: usize = 4;
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Record {
    pub kind: KindId,
    pub name: Arc<str>,
    pub key: Word,
    /// [`WORLD`] for a character or a scene.
    pub owner: RecordId,
    /// What it was made from.
    pub sheet: Option<SheetId>,
    /// `None` follows the field's default.
    pub fields: Box<[Option<Value>]>,
}

#[derive(Clone, Debug)]
pub(crate) struct Change {
    pub record: RecordId,
    pub slot: u32,
    pub reason: ReasonId,
    /// Made, or taken back, by a change that lasts until a spell ends.
    pub is_loan: bool,
    /// In the journal, the value before the change; once undone, the value after it.
    pub other: Option<Value>,
}

/// A point that the state can be taken back to.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Mark {
    pub changes: usize,
    pub records: usize,
}

/// What was taken back, in a form that can be put forward again.
pub(crate) struct Undone {
    changes: Vec<Change>,
    records: Vec<Record>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct State {
    pub records: Vec<Record>,
    /// The characters who are present, in order. Those who have left cost nothing, however many they are.
    characters: Vec<RecordId>,
    pub journal: Vec<Change>,
}

impl std::ops::Index<RecordId> for State {
    type Output = Record;
    #[inline]
    fn index(&self, id: RecordId) -> &Record {
        &self.records[id.0 as usize]
    }
}

impl State {
    pub fn without_history(&self) -> Self {
        Self { records: self.records.clone(), characters: self.characters.clone(), journal: Vec::new() }
    }

    #[inline]
    pub fn get(&self, record: RecordId, slot: usize) -> Option<&Value> {
        self[record].fields[slot].as_ref()
    }

    /// The value when the journal was `length` long.
    #[inline]
    pub fn get_as_of(&self, record: RecordId, slot: usize, length: usize) -> Option<&Value> {
        if length >= self.journal.len() {
            return self.get(record, slot);
        }
        let later = &self.journal[length..];
        match later.iter().find(|change| change.record == record && change.slot as usize == slot) {
            Some(change) => change.other.as_ref(),
            None => self.get(record, slot),
        }
    }

    #[inline]
    pub fn value(&self, record: RecordId, slot: usize) -> &Value {
        self.get(record, slot).unwrap_or(&Value::None)
    }

    #[inline(always)]
    pub fn set(&mut self, record: RecordId, slot: usize, value: Option<Value>, reason: ReasonId) {
        let other = std::mem::replace(&mut self.records[record.0 as usize].fields[slot], value);
        self.journal.push(Change { record, slot: slot as u32, reason, is_loan: false, other });
        if slot == slot::PRESENT {
            self.take_attendance(record);
        }
    }

    pub fn set_on_loan(&mut self, record: RecordId, slot: usize, value: Option<Value>, reason: ReasonId) {
        self.set(record, slot, value, reason);
        self.journal.last_mut().into_iter().for_each(|change| change.is_loan = true);
    }

    /// A new record's own fields need no journal: taking the change back drops the record.
    pub fn push(&mut self, record: Record) -> RecordId {
        let id = RecordId(self.records.len() as u32);
        self.records.push(record);
        self.take_attendance(id);
        id
    }

    fn take_attendance(&mut self, record: RecordId) {
        if self.is_character(record) {
            match (self.characters.binary_search(&record), self.is_present(record)) {
                (Err(at), true) => self.characters.insert(at, record),
                (Ok(at), false) => _ = self.characters.remove(at),
                _ => {}
            }
        }
    }

    pub fn is_character(&self, record: RecordId) -> bool {
        self.records.get(record.0 as usize).is_some_and(|record| record.owner == WORLD && record.sheet.is_some())
    }

    pub fn clock(&self) -> Number {
        self.value(WORLD, world::CLOCK).amount().unwrap_or(Number::ZERO)
    }

    #[inline]
    pub fn is_present(&self, record: RecordId) -> bool {
        self.value(record, slot::PRESENT).is_yes()
    }

    pub fn headcount(&self) -> usize {
        self.characters.len()
    }

    pub fn present(&self) -> impl Iterator<Item = RecordId> + '_ {
        self.characters.iter().copied()
    }

    /// Who was present when the journal was `length` long.
    pub fn present_as_of(&self, length: usize) -> Vec<RecordId> {
        let later = self.journal.get(length..).unwrap_or_default().iter().rev();
        let moves = later.filter(|change| change.slot as usize == slot::PRESENT && self.is_character(change.record));
        let was_present: FxHashMap<RecordId, bool> =
            moves.map(|change| (change.record, change.other.as_ref().is_some_and(Value::is_yes))).collect();
        let mut present: Vec<_> = self.present().filter(|character| !was_present.contains_key(character)).collect();
        present.extend(was_present.into_iter().filter_map(|(character, was)| was.then_some(character)));
        present.sort();
        present
    }

    #[inline]
    pub fn mark(&self) -> Mark {
        Mark { changes: self.journal.len(), records: self.records.len() }
    }

    fn swap(&mut self, change: &mut Change) {
        std::mem::swap(&mut self.records[change.record.0 as usize].fields[change.slot as usize], &mut change.other);
        if change.slot as usize == slot::PRESENT {
            self.take_attendance(change.record);
        }
    }

    fn drop_characters_from(&mut self, records: usize) {
        while self.characters.pop_if(|character| character.0 as usize >= records).is_some() {}
    }

    #[inline]
    pub fn roll_back(&mut self, mark: Mark) {
        while self.journal.len() > mark.changes
            && let Some(mut change) = self.journal.pop()
        {
            self.swap(&mut change);
        }
        self.drop_characters_from(mark.records);
        self.records.truncate(mark.records);
    }

    pub fn undo(&mut self, mark: Mark) -> Undone {
        let mut changes = self.journal.split_off(mark.changes);
        changes.iter_mut().rev().for_each(|change| self.swap(change));
        self.drop_characters_from(mark.records);
        Undone { changes, records: self.records.split_off(mark.records) }
    }

    pub fn redo(&mut self, mut undone: Undone) {
        for record in undone.records {
            self.push(record);
        }
        undone.changes.iter_mut().for_each(|change| self.swap(change));
        self.journal.append(&mut undone.changes);
    }

    /// Keeps only the first change to each place since `mark`, which is all that undoing needs.
    pub fn compact(&mut self, mark: Mark) {
        let mut first = FxHashMap::default();
        for change in self.journal.split_off(mark.changes) {
            match *first.entry((change.record, change.slot)).or_insert(self.journal.len()) {
                new if new == self.journal.len() => self.journal.push(change),
                earlier => self.journal[earlier].is_loan &= change.is_loan,
            }
        }
    }
}
