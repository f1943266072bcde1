//! A game as text: one line of JSON for each turn, holding what it changed by name. `docs/campaigns.md` has the format.

mod restore;

pub use restore::{OpenError, Recap};

use super::Table;
use super::portable::{Address, Naming, Portable};
use crate::engine::{Change, Loan, State, WORLD};
use crate::ir::{Program, Role, Sort, Written, slot};
use crate::value::{RecordId, SheetId, Value};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

const FORMAT: u32 = 1;
const MAGIC: &str = "campaign";
/// The names of the slots in `engine::world`.
const TABLE_FIELDS: [&str; crate::engine::world::SLOTS] = ["clock", "actor", "rules", "last spell number"];

#[derive(Serialize, Deserialize)]
struct Header {
    spellwright: String,
    format: u32,
    /// As text, because many readers of JSON lose the low bits of a large number.
    #[serde(default)]
    seed: String,
}

#[derive(Serialize)]
#[serde(untagged)]
pub(super) enum Entry {
    Turn(SavedTurn),
    Undo { undo: usize },
    Redo { redo: usize },
}

#[derive(Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct SavedTurn {
    turn: usize,
    /// For the log only. It is never run again.
    command: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    told: Option<String>,
    /// The generator's position afterwards.
    dice: u64,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    made: Vec<Made>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    set: Vec<Set>,
}

/// A creature, part or running spell that play made.
#[derive(Serialize, Deserialize)]
struct Made {
    id: String,
    /// `creature`, or the kind of part or entry.
    kind: String,
    name: String,
    /// What a creature is a copy of.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    from: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    owner: Option<Address>,
}

/// With no value, the field went back to following its default. A change that lasts until a spell ends is saved as
/// that, with the spell first, and not as the figure that it came to: an edit of the sheet must still show through it.
#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum Set {
    To(Address, String, Portable),
    Default(Address, String),
    Lent(Address, Address, String, Lent),
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Lent {
    Add(Portable),
    Set(Portable),
}

/// The game's text so far, and what has not been written into it yet.
pub(super) struct Ledger {
    text: String,
    handed_over: usize,
    turns: usize,
    /// Records from this one on were made in play.
    first_made: usize,
    /// The `id` of each of those that has its own; the parts that a creature came with are named through it.
    ids: FxHashMap<RecordId, String>,
}

impl Ledger {
    pub fn new(seed: u64, start: &State) -> Self {
        let mut ledger = Self {
            text: String::new(),
            handed_over: 0,
            turns: 0,
            first_made: start.records.len(),
            ids: FxHashMap::default(),
        };
        ledger.push(&Header { spellwright: MAGIC.into(), format: FORMAT, seed: seed.to_string() });
        ledger
    }

    fn push(&mut self, line: &impl Serialize) {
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
    let is_loans = program[state[record].kind].role == Role::Entry && slot == slot::LOANS;
    (!matches!(field.sort, Sort::Holds(_)) && !is_loans).then(|| field.name.as_str())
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
        self.ledger.turns = match entry {
            Entry::Undo { undo } => self.ledger.turns - undo,
            Entry::Redo { redo } => self.ledger.turns + redo,
            Entry::Turn(_) => self.ledger.turns + 1,
        };
        self.ledger.push(&entry);
    }

    /// Writes the turns that are not in the text yet. Their values are found by walking the journal backwards.
    pub(super) fn write_ledger(&mut self) {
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
        let mut later: FxHashMap<(RecordId, usize), Option<&Value>> = FxHashMap::default();
        let mut saved = Vec::new();
        for (index, turn) in self.history.turns[first..].iter().enumerate().rev() {
            let changes = &state.journal[marks[index].changes..marks[index + 1].changes];
            let after = |place: (RecordId, usize)| later.get(&place).copied().unwrap_or(state.get(place.0, place.1));
            let set = self.sets(made(index), changes, after);
            saved.push(SavedTurn {
                turn: first + index + 1,
                command: turn.command.to_string(),
                told: turn.told.as_deref().map(String::from),
                dice: turn.dice[1],
                made: made(index).filter_map(|record| self.made(record)).collect(),
                set,
            });
            later.extend(
                changes.iter().rev().map(|change| ((change.record, change.slot as usize), change.other.as_ref())),
            );
        }
        saved.into_iter().rev().for_each(|turn| self.note_in_ledger(Entry::Turn(turn)));
    }

    /// What a turn set, in the order in which it can be set again: new records' fields, loans, who left, and the rest.
    fn sets<'v>(
        &'v self,
        made: impl Iterator<Item = RecordId>,
        changes: &'v [Change],
        after: impl Fn((RecordId, usize)) -> Option<&'v Value>,
    ) -> Vec<Set> {
        let (program, state) = (self.program(), &self.machine.state);
        // For each place that changed: what it held at first, and whether only loans touched it.
        let mut changed = indexmap::IndexMap::<_, (Option<&Value>, bool)>::new();
        for change in changes {
            changed.entry((change.record, change.slot as usize)).or_insert((change.other.as_ref(), true)).1 &=
                change.is_loan;
        }
        let set = |(place, value): ((RecordId, usize), Option<&Value>)| {
            let (address, field) = (self.address(place.0), field_name(program, state, place.0, place.1)?.into());
            Some(match value {
                Some(value) => Set::To(address, field, Portable::of(value, self)),
                None => Set::Default(address, field),
            })
        };
        let fresh = made.flat_map(|record| (0..state[record].fields.len()).map(move |slot| (record, slot)));
        let fresh = fresh.map(|place| (place, changed.get(&place).map_or_else(|| after(place), |first| first.0)));
        let fresh = fresh
            .filter(|(place, value)| value.is_some_and(|value| !self.comes_with_it(*place, value)))
            .filter_map(set);

        let lists = changed.iter().filter(|((record, slot), _)| {
            *record != WORLD && *slot == slot::LOANS && program[state[*record].kind].role == Role::Entry
        });
        let loans = lists.flat_map(|(&place, (before, _))| {
            let new =
                after(place).map_or(&[][..], Value::items).iter().skip(before.map_or(0, |before| before.items().len()));
            new.filter_map(Loan::read).map(move |loan| (place.0, loan))
        });
        let mut loans: Vec<_> = loans.collect();
        loans.sort_by_key(|(_, loan)| loan.order);
        let loans = loans.into_iter().map(|(entry, loan)| {
            let lent = if loan.bonus == Value::None {
                Lent::Set(Portable::of(&loan.after, self))
            } else {
                Lent::Add(Portable::of(&loan.bonus, self))
            };
            Set::Lent(self.address(entry), self.address(loan.record), loan.field.to_string(), lent)
        });

        let mut rest: Vec<_> =
            changed.iter().filter(|(_, (_, is_loan))| !is_loan).map(|(&place, _)| (place, after(place))).collect();
        // A first arrival is told by `made`.
        rest.retain(|(place @ (record, slot), value)| {
            *record == WORLD
                || *slot != slot::PRESENT
                || !value.is_some_and(Value::is_yes)
                || changed[place].0.is_some()
        });
        rest.sort_by_key(|((record, slot), _)| *record == WORLD || *slot != slot::PRESENT);
        fresh.chain(loans).chain(rest.into_iter().filter_map(set)).collect()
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
