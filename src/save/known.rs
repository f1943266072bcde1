//! What is learned of a campaign as its turns are read.

use super::facts::Facts;
use super::format::{Fact, Made, SavedTurn};
use super::losses::Losses;
use crate::base::value::{RecordId, Value, Word};
use crate::engine::{Run, State, Stored};
use crate::ir::{Program, RuleId};
use crate::report::{Datum, Notice, RecordName};
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::Arc;

#[derive(Default)]
pub(super) struct Known<'t> {
    text: &'t str,
    /// By `id`; `None` for what could not be made again.
    pub made: FxHashMap<String, Option<RecordId>>,
    /// The table's first records, by owner, kind and name.
    pub first: FxHashMap<(RecordId, Word, Word), RecordId>,
    /// The new names of creatures whose own the library has taken.
    new_names: indexmap::IndexMap<String, String>,
    /// Each running spell whose definition has a new name, with the name that it was cast under.
    pub renamed: FxHashMap<RecordId, Arc<str>>,
    /// The fields that the library's limits hold in, each with the value that play last gave it.
    pub limited: indexmap::IndexMap<(RecordId, RuleId), Value>,
    /// The running spells that have brought a creature.
    pub summoners: FxHashSet<RecordId>,
    pub losses: Losses,
    pub why_rules_failed: Option<String>,
}

impl<'t> Known<'t> {
    pub fn new(text: &'t str) -> Self {
        Self { text, ..Self::default() }
    }

    pub fn index(&mut self, program: &Program, start: &State) {
        let records = (0..).map(RecordId).zip(&start.records).skip(1);
        self.first = records.map(|(id, record)| ((record.owner, program[record.kind].name, record.key), id)).collect();
    }

    /// A creature's saved name, or if a character has come to have that, the first number that nobody has ever had.
    pub fn name_for(&mut self, program: &Program, facts: &mut Facts, made: &Made, pattern: &str) -> String {
        let key = format!("new name of creature {} {}", made.id, made.name);
        let is_a_character =
            |name: &str| program.people.get(&Word::new(name)).is_some_and(|&sheet| program[sheet].at_table);
        let name = facts.text(&key).unwrap_or(&made.name);
        if !is_a_character(name) {
            return name.into();
        }
        if !self.new_names.contains_key(&made.name) {
            let turns = self.text.lines().filter_map(|line| serde_json::from_str::<SavedTurn>(line).ok());
            let mut taken: FxHashSet<Word> =
                turns.flat_map(|turn| turn.made).map(|made| Word::new(&made.name)).collect();
            taken.extend(program.people.keys().copied().chain(self.new_names.values().map(|name| Word::new(name))));
            let free = (1..).map(|number| format!("{pattern} {number}")).find(|name| !taken.contains(&Word::new(name)));
            self.new_names.insert(made.name.clone(), free.unwrap_or_default());
        }
        facts.set(key, Fact::Text(self.new_names[&made.name].clone()));
        self.new_names[&made.name].clone()
    }

    /// What has another name or value than the text gives it, once all its turns are read.
    pub fn notices(&self, run: &Run) -> Vec<Notice> {
        let state = run.state();
        let exists = |record: RecordId| (record.0 as usize) < state.records.len();
        let mut notices = Vec::new();
        for (from, to) in self.new_names.iter().filter(|(_, to)| state.present().any(|one| *state[one].name == ***to)) {
            notices.push(Notice::Renumbered { from: from.clone(), to: to.clone() });
        }
        for entry in run.running_spells() {
            let Some(cast_as) = self.renamed.get(&entry) else { continue };
            let spell = RecordName { name: cast_as.to_string(), ..RecordName::of(state, entry) };
            notices.push(Notice::Renamed { spell, to: state[entry].name.to_string() });
        }
        for (&(record, field), played) in self.limited.iter().filter(|((record, _), _)| exists(*record)) {
            let slot = run.program()[field].slot;
            let own = state[record].fields.get(slot).and_then(Stored::own).filter(|own| *own != played);
            if let Some(own) = own.filter(|_| state.is_present(record)) {
                notices.push(Notice::Limited {
                    place: run.place_name(record, field),
                    from: Datum::of(run, played),
                    to: Datum::of(run, own),
                });
            }
        }
        notices
    }
}
