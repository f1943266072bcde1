//! Turns of the history as saved turns.

use super::format::{Change, InForce, Made, SavedTurn, Set, TABLE_FIELDS};
use super::portable::{Address, Naming, Portable};
use crate::base::value::{Arithmetic, RecordId, SheetId, Value};
use crate::engine::{self, Mark, State, Stored, WORLD};
use crate::game::{Game, Turn};
use crate::ir::{Program, ReasonId, Role, Sort, Written, slot};
use rustc_hash::FxHashMap;

/// A record and one of its slots.
type Place = (RecordId, usize);

struct Writer<'a> {
    program: &'a Program,
    state: &'a State,
    ids: &'a FxHashMap<RecordId, String>,
}

/// `turns` are the last of the history, after `earlier` others. The records that they made are given their `ids`.
///
/// The journal holds what each change replaced. So walking it backwards from the present gives each turn's values.
pub(super) fn saved_turns(
    game: &Game,
    ids: &mut FxHashMap<RecordId, String>,
    turns: &[Turn],
    earlier: usize,
) -> Vec<SavedTurn> {
    let state = game.state();
    let marks: Vec<Mark> = turns.iter().map(|turn| turn.extent.mark).chain([state.mark()]).collect();
    let made = |index: usize| (marks[index].records as u32..marks[index + 1].records as u32).map(RecordId);
    for index in 0..turns.len() {
        for (place, record) in made(index).enumerate() {
            match state[record].owner == WORLD || state[record].sheet.is_none() {
                true => ids.insert(record, format!("{}.{}", earlier + index + 1, place + 1)),
                false => ids.remove(&record),
            };
        }
    }
    let writer = Writer { program: game.program(), state, ids };
    let mut later: FxHashMap<Place, &Stored> = FxHashMap::default();
    let mut saved = Vec::new();
    for (index, turn) in turns.iter().enumerate().rev() {
        let changes = &state.journal[marks[index].changes..marks[index + 1].changes];
        let before = first_values(changes);
        let resets = changes.iter().filter(|change| change.reason == ReasonId::RESET);
        let resets: Vec<Place> = resets.map(|change| (change.record, change.slot as usize)).collect();
        let after = |place: Place| later.get(&place).copied().unwrap_or(state.stored(place.0, place.1));
        saved.push(SavedTurn {
            turn: earlier + index + 1,
            command: turn.command.to_string(),
            told: turn.told.as_deref().map(String::from),
            dice: turn.extent.dice_after,
            made: made(index).filter_map(|record| writer.made(record)).collect(),
            set: writer.own_values(made(index), &before, after, &resets),
            temporary: before.iter().filter_map(|(&place, before)| writer.in_force(place, before, after)).collect(),
        });
        later.extend(before);
    }
    saved.reverse();
    saved
}

impl Naming for Writer<'_> {
    fn address(&self, record: RecordId) -> Address {
        let program = self.program;
        let held = &self.state[record];
        match self.ids.get(&record) {
            _ if record == WORLD => vec!["table".into()],
            Some(id) => vec!["made".into(), id.clone()],
            None if held.owner == WORLD => vec![program[held.kind].name.to_string(), held.name.to_string()],
            None => {
                [self.address(held.owner), vec![program[held.kind].name.to_string(), held.name.to_string()]].concat()
            }
        }
    }

    fn spell_name(&self, spell: SheetId) -> (String, String) {
        let program = self.program;
        let sheet = &program[spell];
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

impl Writer<'_> {
    /// The own values that a turn set: those of new records, then who came or left, then the rest.
    fn own_values<'v>(
        &'v self,
        made: impl Iterator<Item = RecordId>,
        before: &indexmap::IndexMap<Place, &'v Stored>,
        after: impl Fn(Place) -> &'v Stored,
        resets: &[Place],
    ) -> Vec<Set> {
        let state = self.state;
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
            let field = field_name(self.program, state, record, slot)?.into();
            // A field that was given back to its sheet follows later edits of it.
            let follows_sheet =
                |value: &&Value| resets.contains(&(record, slot)) && self.comes_with_it((record, slot), value);
            Some(match value.filter(|value| !follows_sheet(value)) {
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
        let field = field_name(self.program, self.state, place.0, place.1)?;
        Some(InForce(self.address(place.0), field.into(), gone.chain(now).collect()))
    }

    /// Whether a new record would have this value anyway, so that an edit of its sheet can still reach it.
    fn comes_with_it(&self, (record, slot): (RecordId, usize), value: &Value) -> bool {
        let setting = self.state[record].sheet.and_then(|sheet| self.program[sheet].setting(slot));
        (slot == slot::PRESENT && value.is_yes())
            || setting.is_some_and(|setting| matches!(&setting.written, Written::Constant(own) if own == value))
    }

    fn made(&self, record: RecordId) -> Option<Made> {
        let program = self.program;
        let held = &self.state[record];
        let is_creature = program[held.kind].role == Role::Character;
        Some(Made {
            id: self.ids.get(&record)?.clone(),
            kind: if is_creature { "creature".into() } else { program[held.kind].name.to_string() },
            name: held.name.to_string(),
            from: held.sheet.map(|sheet| program[sheet].name.to_string()),
            system: (is_creature && held.sheet.is_none()).then(|| program[program[held.kind].system].name.to_string()),
            owner: (!is_creature).then(|| self.address(held.owner)),
        })
    }
}
