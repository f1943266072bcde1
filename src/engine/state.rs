//! Everything that play can change, and the journal that can take any change back.

use super::{Read, Stored, watch};
use crate::base::value::{Number, RecordId, SheetId, Value, Word};
use crate::ir::{KindId, ReasonId, slot};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeSet;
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
    pub is_character: bool,
    /// What it was made from.
    pub sheet: Option<SheetId>,
    pub fields: Box<[Stored]>,
}

#[derive(Clone, Debug)]
pub(crate) struct Change {
    pub record: RecordId,
    pub slot: u32,
    pub reason: ReasonId,
    /// In the journal, the value before the change; once undone, the value after it.
    pub other: Stored,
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
    /// Each spell with each place that it has ever changed until it ends. It is checked at each use, so undoing need
    /// not keep it right.
    changed: BTreeSet<(RecordId, RecordId, usize)>,
    /// Reads go to the thread's log.
    pub is_watched: bool,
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
        Self {
            records: self.records.clone(),
            characters: self.characters.clone(),
            journal: Vec::new(),
            changed: self.changed.clone(),
            is_watched: false,
        }
    }

    #[inline(always)]
    pub(super) fn log(&self, read: impl FnOnce() -> Read) {
        if self.is_watched {
            watch::log(read());
        }
    }

    #[inline(always)]
    pub fn stored(&self, record: RecordId, slot: usize) -> &Stored {
        self.log(|| Read::Field { record, slot, as_of: usize::MAX });
        &self[record].fields[slot]
    }

    /// The value, unless it follows its default or has changes in force.
    #[inline]
    pub fn get(&self, record: RecordId, slot: usize) -> Option<&Value> {
        self.stored(record, slot).plain()
    }

    /// What it held when the journal was `length` long.
    #[inline]
    pub fn stored_as_of(&self, record: RecordId, slot: usize, length: usize) -> &Stored {
        self.log(|| Read::Field { record, slot, as_of: length });
        let later = self.journal.get(length..).unwrap_or_default();
        match later.iter().find(|change| change.record == record && change.slot as usize == slot) {
            Some(change) => &change.other,
            None => &self[record].fields[slot],
        }
    }

    /// Adds an entry that changes nothing, so that a logged read tells the state as it is from the state as it was.
    pub fn advance_journal(&mut self) {
        let actor = self.stored(WORLD, world::ACTOR).clone();
        self.set(WORLD, world::ACTOR, actor, Default::default());
    }

    /// If not, no field has changes in force.
    pub fn may_have_changes(&self) -> bool {
        !self.changed.is_empty()
    }

    /// The places on which a spell has changes in force.
    pub fn changed_by(&self, spell: RecordId) -> impl Iterator<Item = (RecordId, usize)> {
        self.log(|| Read::Temporaries);
        let ever = self.changed.range((spell, WORLD, 0)..).take_while(move |(own, ..)| *own == spell);
        let is_in_force = move |&(record, slot): &(RecordId, usize)| {
            let exists = self.records.get(record.0 as usize).is_some_and(|record| slot < record.fields.len());
            exists && self.stored(record, slot).temporaries().iter().any(|change| change.spell == spell)
        };
        ever.map(|&(_, record, slot)| (record, slot)).filter(is_in_force)
    }

    /// Has [`Self::changed_by`] look at a place that may come to hold `stored`.
    #[inline(always)]
    pub fn index_changes(&mut self, record: RecordId, slot: usize, stored: &Stored) {
        for change in stored.temporaries() {
            self.changed.insert((change.spell, record, slot));
        }
    }

    /// For the slots that the engine keeps, which no spell changes until it ends.
    #[inline]
    pub fn value(&self, record: RecordId, slot: usize) -> &Value {
        self.get(record, slot).unwrap_or(&Value::None)
    }

    #[inline(always)]
    pub fn set(&mut self, record: RecordId, slot: usize, stored: Stored, reason: ReasonId) {
        self.index_changes(record, slot, &stored);
        let other = std::mem::replace(&mut self.records[record.0 as usize].fields[slot], stored);
        self.journal.push(Change { record, slot: slot as u32, reason, other });
        if slot == slot::PRESENT {
            self.index_presence(record);
        }
    }

    /// A new record's own fields need no journal: taking the change back drops the record.
    pub fn push(&mut self, record: Record) -> RecordId {
        let id = RecordId(self.records.len() as u32);
        self.records.push(record);
        self.index_presence(id);
        id
    }

    fn index_presence(&mut self, record: RecordId) {
        if self.is_character(record) {
            match (self.characters.binary_search(&record), self.is_present(record)) {
                (Err(at), true) => self.characters.insert(at, record),
                (Ok(at), false) => _ = self.characters.remove(at),
                _ => {}
            }
        }
    }

    pub fn is_character(&self, record: RecordId) -> bool {
        self.records.get(record.0 as usize).is_some_and(|record| record.is_character)
    }

    pub fn clock(&self) -> Number {
        self.value(WORLD, world::CLOCK).amount().unwrap_or(Number::ZERO)
    }

    #[inline]
    pub fn is_present(&self, record: RecordId) -> bool {
        self.value(record, slot::PRESENT).is_yes()
    }

    /// The character or scene that a record is, or belongs to.
    #[inline]
    pub fn head_of(&self, record: RecordId) -> RecordId {
        if self[record].owner == WORLD { record } else { self[record].owner }
    }

    pub fn headcount(&self) -> usize {
        self.characters.len()
    }

    pub fn present(&self) -> impl Iterator<Item = RecordId> + '_ {
        self.log(|| Read::Roster { as_of: usize::MAX });
        self.characters.iter().copied()
    }

    /// Who was present when the journal was `length` long.
    pub fn present_as_of(&self, length: usize) -> Vec<RecordId> {
        self.log(|| Read::Roster { as_of: length });
        let later = self.journal.get(length..).unwrap_or_default().iter().rev();
        let moves = later.filter(|change| change.slot as usize == slot::PRESENT && self.is_character(change.record));
        let was_present: FxHashMap<RecordId, bool> =
            moves.map(|change| (change.record, change.other.plain().is_some_and(Value::is_yes))).collect();
        let mut present = self.characters.clone();
        present.retain(|character| !was_present.contains_key(character));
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
            self.index_presence(change.record);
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
        let mut seen = FxHashSet::default();
        let later = self.journal.split_off(mark.changes);
        self.journal.extend(later.into_iter().filter(|change| seen.insert((change.record, change.slot))));
    }
}
