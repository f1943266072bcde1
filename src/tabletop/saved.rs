//! A game as text: one line of JSON for each turn, holding what it changed by name. `docs/campaigns.md` has the format.

mod facts;
mod format;
mod losses;
mod notices;
mod open;
mod restore;

#[cfg(feature = "terminal")]
pub(crate) use facts::{Facts, PARTY};
pub(super) use format::Entry;
pub use notices::Notice;
pub use open::{OpenError, Recap};

use super::Table;
use super::portable::{Address, Naming, Portable};
use crate::base::value::{Arithmetic, RecordId, SheetId, Value};
use crate::engine::{self, Run, State, Stored, WORLD};
use crate::ir::{Program, Role, Sort, Written, slot};
use format::{Change, FORMAT, Fact, Header, InForce, MAGIC, Made, SavedTurn, Set, TABLE_FIELDS};
use rustc_hash::FxHashMap;
use serde::Serialize;

/// The facts that say which house rules a game began with, and which of them stayed on whatever was chosen.
const STARTING_RULES: &str = "starting rules of";
const NEEDED_RULES: &str = "needed rules of";

/// A record and one of its slots.
type Place = (RecordId, usize);

/// The game's text so far, and what has not been written into it yet.
pub(super) struct Ledger {
    text: String,
    handed_over: usize,
    turns: usize,
    /// Records from this one on were made in play.
    first_made: usize,
    /// The `id` of each of those that has its own; the parts that a creature came with are named through it.
    ids: FxHashMap<RecordId, String>,
    facts: facts::Facts,
    /// Of the text's last line.
    format: u32,
}

impl Ledger {
    pub fn new(seed: u64, start: &State) -> Self {
        let mut ledger = Self {
            text: String::new(),
            handed_over: 0,
            turns: 0,
            first_made: start.records.len(),
            ids: FxHashMap::default(),
            facts: Default::default(),
            format: FORMAT,
        };
        ledger.push(&Header { spellwright: MAGIC.into(), format: FORMAT, seed: seed.to_string() });
        ledger
    }

    /// Goes on from a text that was saved.
    fn resume(&mut self, text: &str, turns: usize) {
        self.text = text.into();
        self.handed_over = text.len();
        if !text.ends_with('\n') {
            self.text.push('\n');
        }
        self.turns = turns;
    }

    fn push(&mut self, line: &impl Serialize) {
        if self.format < FORMAT {
            self.format = FORMAT;
            self.push(&Entry::Format(FORMAT));
        }
        self.text += &serde_json::to_string(line).unwrap_or_default();
        self.text.push('\n');
    }

    pub fn turns_written(&self) -> usize {
        self.turns
    }
}

impl Naming for Table {
    fn address(&self, record: RecordId) -> Address {
        let (program, held) = (self.program(), &self.machine.state[record]);
        match self.ledger.ids.get(&record).filter(|_| record.0 as usize >= self.ledger.first_made) {
            _ if record == WORLD => vec!["table".into()],
            Some(id) => vec!["made".into(), id.clone()],
            None if held.owner == WORLD => vec![program[held.kind].name.to_string(), held.name.to_string()],
            None => {
                [self.address(held.owner), vec![program[held.kind].name.to_string(), held.name.to_string()]].concat()
            }
        }
    }

    fn spell_name(&self, spell: SheetId) -> (String, String) {
        let (program, sheet) = (self.program(), &self.program()[spell]);
        (program[program[sheet.kind].system].name.to_string(), sheet.name.to_string())
    }
}

fn field_name(program: &Program, state: &State, record: RecordId, slot: usize) -> Option<&'static str> {
    if record == WORLD {
        return Some(TABLE_FIELDS[slot]);
    }
    // Lists of parts and entries follow from who owns what, so they are not saved.
    let field = &program[program[state[record].kind].slots[slot]];
    let is_derived = program[state[record].kind].role == Role::Entry && slot == slot::STALLED;
    (!matches!(field.sort, Sort::Holds(_)) && !is_derived).then(|| field.name.as_str())
}

/// Each place that changed, with what it held at first.
fn first_values(changes: &[engine::Change]) -> indexmap::IndexMap<Place, &Stored> {
    let mut first = indexmap::IndexMap::new();
    for change in changes {
        first.entry((change.record, change.slot as usize)).or_insert(&change.other);
    }
    first
}

impl Table {
    /// The whole game as text, for [`Table::open`].
    pub fn save(&mut self) -> &str {
        self.write_ledger();
        &self.ledger.text
    }

    /// What to add to the end of the text that was last handed over, to bring it up to date.
    pub fn take_unsaved(&mut self) -> &str {
        self.write_ledger();
        &self.ledger.text[std::mem::replace(&mut self.ledger.handed_over, self.ledger.text.len())..]
    }

    pub(super) fn note_in_ledger(&mut self, entry: Entry) {
        match entry {
            Entry::Undo(turns) => self.ledger.turns -= turns,
            Entry::Redo(turns) => self.ledger.turns += turns,
            Entry::Format(_) | Entry::Library(_) => {}
        }
        self.ledger.push(&entry);
    }

    /// Records the paths of the party's files, with the next turn.
    #[cfg(feature = "terminal")]
    pub(crate) fn set_party(&mut self, paths: Vec<String>) {
        self.ledger.facts.set(PARTY.into(), Fact::Names(paths));
    }

    #[cfg(feature = "terminal")]
    pub(crate) fn party(&self) -> Option<&[String]> {
        self.ledger.facts.names(PARTY)
    }

    fn record_starting_rules(&mut self) {
        let program = &self.rulebook.engine.program;
        self.ledger.facts.set_rules(STARTING_RULES, program, &self.history.first_rules);
        self.ledger.facts.set_rules(NEEDED_RULES, program, &self.history.needed_rules);
    }

    /// Writes the facts that are new. The first time, that is all that the game rests on.
    fn write_facts(&mut self) {
        let is_recorded =
            |system: &crate::ir::System| self.ledger.facts.get(&format!("{STARTING_RULES} {}", system.name)).is_some();
        if !self.program().systems.iter().all(is_recorded) {
            self.record_starting_rules();
            let run = Run::new(&self.rulebook.engine, &mut self.machine);
            notices::Comparer { run, library: &self.library, facts: &mut self.ledger.facts, rules: &self.rules }
                .edits();
        }
        if let Some(entry) = self.ledger.facts.take_unwritten() {
            self.ledger.push(&entry);
        }
    }

    /// Records the spells and creatures that turns since `first` have brought into play.
    fn record_newcomers(&mut self, first: usize) {
        let (program, state) = (&self.rulebook.engine.program, &self.machine.state);
        let mut sheets = rustc_hash::FxHashSet::default();
        for record in (first as u32..state.records.len() as u32).map(RecordId) {
            let is_entry = program[state[record].kind].role == Role::Entry;
            let sheet = if is_entry { state.value(record, slot::SPELL).sheet() } else { state[record].sheet };
            let Some(sheet) = sheet.filter(|&sheet| program[sheet].owner.is_none() && sheets.insert(sheet)) else {
                continue;
            };
            let (key, fact) = match is_entry {
                true => facts::of_spell(program, self.library.sources(), sheet),
                false => (facts::sheet_key(program, sheet), Fact::Sheet(facts::of_sheet(program, sheet))),
            };
            self.ledger.facts.set(key, fact);
        }
    }

    /// Writes the turns that are not in the text yet. Their values are found by walking the journal backwards.
    pub(super) fn write_ledger(&mut self) {
        let Some(first_unwritten) = self.history.turns.get(self.ledger.turns) else { return };
        self.record_newcomers(first_unwritten.mark.records);
        self.write_facts();

        let (state, first) = (&self.machine.state, self.ledger.turns);
        let marks: Vec<_> = self.history.turns[first..].iter().map(|turn| turn.mark).chain([state.mark()]).collect();
        let made = |index: usize| (marks[index].records as u32..marks[index + 1].records as u32).map(RecordId);
        for index in 0..marks.len() - 1 {
            for (place, record) in made(index).enumerate() {
                match state[record].owner == WORLD || state[record].sheet.is_none() {
                    true => self.ledger.ids.insert(record, format!("{}.{}", first + index + 1, place + 1)),
                    false => self.ledger.ids.remove(&record),
                };
            }
        }
        let mut later: FxHashMap<Place, &Stored> = FxHashMap::default();
        let mut saved = Vec::new();
        for (index, turn) in self.history.turns[first..].iter().enumerate().rev() {
            let changes = &state.journal[marks[index].changes..marks[index + 1].changes];
            let after = |place: Place| later.get(&place).copied().unwrap_or(state.stored(place.0, place.1));
            let before = first_values(changes);
            saved.push(SavedTurn {
                turn: first + index + 1,
                command: turn.command.to_string(),
                told: turn.told.as_deref().map(String::from),
                dice: turn.dice[1],
                made: made(index).filter_map(|record| self.made(record)).collect(),
                set: self.own_values(made(index), &before, after),
                temporary: before.iter().filter_map(|(&place, before)| self.in_force(place, before, after)).collect(),
            });
            later.extend(before);
        }
        self.ledger.turns += saved.len();
        for turn in saved.iter().rev() {
            self.ledger.push(turn);
        }
    }

    /// The own values that a turn set: those of new records, then who came or left, then the rest.
    fn own_values<'v>(
        &'v self,
        made: impl Iterator<Item = RecordId>,
        before: &indexmap::IndexMap<Place, &'v Stored>,
        after: impl Fn(Place) -> &'v Stored,
    ) -> Vec<Set> {
        let state = &self.machine.state;
        let slots = made.flat_map(|record| (0..state[record].fields.len()).map(move |slot| (record, slot)));
        let fresh = slots.map(|place| (place, before.get(&place).copied().unwrap_or_else(|| after(place)).own()));
        let fresh = fresh.filter(|(place, value)| value.is_some_and(|value| !self.comes_with_it(*place, value)));

        let is_presence = |(record, slot): Place| record != WORLD && slot == slot::PRESENT;
        let is_news = |(place, before): &(&Place, &&Stored)| {
            // A first arrival is told by `made`.
            let is_arrival =
                is_presence(**place) && before.own().is_none() && after(**place).own().is_some_and(Value::is_yes);
            !is_arrival && before.own() != after(**place).own()
        };
        let mut changed: Vec<_> =
            before.iter().filter(is_news).map(|(&place, _)| (place, after(place).own())).collect();
        changed.sort_by_key(|(place, _)| !is_presence(*place));

        let set = |((record, slot), value): (Place, Option<&Value>)| {
            let field = field_name(self.program(), state, record, slot)?.into();
            Some(match value {
                Some(value) => Set::To(self.address(record), field, Portable::of(value, self)),
                None => Set::Default(self.address(record), field),
            })
        };
        fresh.chain(changed).filter_map(set).collect()
    }

    /// The changes on a field after a turn, unless all that it did to them was to end spells.
    fn in_force<'v>(&self, place: Place, before: &Stored, after: impl Fn(Place) -> &'v Stored) -> Option<InForce> {
        let is_running = |spell: RecordId| after((spell, slot::PRESENT)).plain().is_some_and(Value::is_yes);
        let before = before.temporaries().iter().filter(|change| is_running(change.spell));
        let now = after(place).temporaries();
        if before.clone().eq(now) {
            return None;
        }
        let gone = before.filter(|change| now.iter().all(|own| own.spell != change.spell));
        let gone = gone.map(|change| (self.address(change.spell), None));
        let now = now.iter().map(|change| {
            let value = Portable::of(&change.value, self);
            let saved = match change.operator {
                None => Change::Set(value),
                Some(Arithmetic::Subtract) => Change::Take(value),
                Some(_) => Change::Add(value),
            };
            (self.address(change.spell), Some(saved))
        });
        let field = field_name(self.program(), &self.machine.state, place.0, place.1)?;
        Some(InForce(self.address(place.0), field.into(), gone.chain(now).collect()))
    }

    /// Whether a new record would have this value anyway, so that an edit of its sheet can still reach it.
    fn comes_with_it(&self, (record, slot): (RecordId, usize), value: &Value) -> bool {
        let setting = self.machine.state[record].sheet.and_then(|sheet| self.program()[sheet].setting(slot));
        (slot == slot::PRESENT && value.is_yes())
            || setting.is_some_and(|setting| matches!(&setting.written, Written::Constant(own) if own == value))
    }

    fn made(&self, record: RecordId) -> Option<Made> {
        let (program, held) = (self.program(), &self.machine.state[record]);
        let is_creature = program[held.kind].role == Role::Character;
        Some(Made {
            id: self.ledger.ids.get(&record)?.clone(),
            kind: if is_creature { "creature".into() } else { program[held.kind].name.to_string() },
            name: held.name.to_string(),
            from: held.sheet.map(|sheet| program[sheet].name.to_string()),
            owner: (!is_creature).then(|| self.address(held.owner)),
        })
    }
}
