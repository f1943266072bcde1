//! A game as text: one line of JSON for each turn, holding what it changed by name. `docs/campaigns.md` has the format.

mod facts;
mod format;
mod known;
mod losses;
mod notices;
mod open;
mod portable;
mod restore;
mod writer;

#[cfg(feature = "terminal")]
pub(crate) use facts::{Facts, PARTY};
pub(crate) use format::FORMAT;
pub(crate) use open::{Damage, Opened, open};

use crate::base::value::RecordId;
use crate::game::{Game, History};
use crate::ir::{Role, slot};
use format::{Entry, Fact, Header, MAGIC};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

/// The facts that say which house rules a game began with, and which of them stayed on whatever was chosen.
const STARTING_RULES: &str = "starting rules of";
const NEEDED_RULES: &str = "needed rules of";

/// The game's text so far. What the library no longer has stays in it, untouched.
pub(crate) struct SaveLog {
    text: String,
    handed_over: usize,
    /// How many turns of the history it holds.
    turns: usize,
    /// The `id` of each record that play made. The parts that a creature came with are named through it.
    ids: FxHashMap<RecordId, String>,
    facts: facts::Facts,
    /// Of the text's last line.
    format: u32,
}

impl SaveLog {
    pub fn new(game: &Game) -> Self {
        let mut log = Self {
            text: String::new(),
            handed_over: 0,
            turns: 0,
            ids: FxHashMap::default(),
            facts: Default::default(),
            format: FORMAT,
        };
        log.push(&Header { spellwright: MAGIC.into(), format: FORMAT, seed: game.seed().to_string() });
        log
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

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn take_unsaved(&mut self) -> &str {
        let from = std::mem::replace(&mut self.handed_over, self.text.len());
        &self.text[from..]
    }

    pub fn turns_written(&self) -> usize {
        self.turns
    }

    fn push(&mut self, line: &impl Serialize) {
        if self.format < FORMAT {
            self.format = FORMAT;
            self.push(&Entry::Format(FORMAT));
        }
        self.text += &serde_json::to_string(line).unwrap_or_default();
        self.text.push('\n');
    }

    /// The text must have caught up before the turns were undone.
    pub fn note_undo(&mut self, turns: usize) {
        self.turns -= turns;
        self.push(&Entry::Undo(turns));
    }

    pub fn note_redo(&mut self, turns: usize) {
        self.turns += turns;
        self.push(&Entry::Redo(turns));
    }

    #[cfg(feature = "terminal")]
    pub fn set_party(&mut self, paths: Vec<String>) {
        self.facts.set(PARTY.into(), Fact::Names(paths));
    }

    #[cfg(feature = "terminal")]
    pub fn party(&self) -> Option<&[String]> {
        self.facts.names(PARTY)
    }

    /// Writes the turns that are not in the text yet.
    pub fn catch_up(&mut self, game: &mut Game, history: &History) {
        let unwritten = history.turns().get(self.turns..).unwrap_or_default();
        let Some(first) = unwritten.first() else { return };
        self.record_newcomers(game, first.extent.mark.records);
        self.write_facts(game);
        for turn in writer::saved_turns(game, &mut self.ids, unwritten, self.turns) {
            self.push(&turn);
            self.turns += 1;
        }
    }

    fn record_starting_rules(&mut self, game: &Game) {
        self.facts.set_rules(STARTING_RULES, game.program(), &game.house_rules().first);
        self.facts.set_rules(NEEDED_RULES, game.program(), &game.house_rules().needed);
    }

    /// Writes the facts that are new. The first time, that is all that the game rests on.
    fn write_facts(&mut self, game: &mut Game) {
        let is_recorded =
            |system: &crate::ir::System| self.facts.get(&format!("{STARTING_RULES} {}", system.name)).is_some();
        if !game.program().systems.iter().all(is_recorded) {
            self.record_starting_rules(game);
            notices::compare(game, &mut self.facts, |comparer| comparer.edits());
        }
        if let Some(entry) = self.facts.take_unwritten() {
            self.push(&entry);
        }
    }

    /// Records the spells and creatures that the records from `first` on have brought into play.
    fn record_newcomers(&mut self, game: &Game, first: usize) {
        let program = game.program();
        let state = game.state();
        let mut seen = FxHashSet::default();
        for record in (first as u32..state.records.len() as u32).map(RecordId) {
            let is_entry = program[state[record].kind].role == Role::Entry;
            let sheet = if is_entry { state.value(record, slot::SPELL).sheet() } else { state[record].sheet };
            let Some(sheet) = sheet.filter(|&sheet| program[sheet].owner.is_none() && seen.insert(sheet)) else {
                continue;
            };
            let (key, fact) = match is_entry {
                true => facts::of_spell(program, game.library().sources(), sheet),
                false => (facts::sheet_key(program, sheet), Fact::Sheet(facts::of_sheet(program, sheet))),
            };
            self.facts.set(key, fact);
        }
    }
}
