//! What an edit of the library has done to a saved game.

use super::facts::{self, Facts};
use super::format::Fact;
use crate::base::value::{RecordId, SheetId, Value};
use crate::engine::{Run, if_known};
use crate::ir::{Sort, slot};
use crate::library::{Library, Rules};
use crate::tabletop::Datum;
use crate::tabletop::phrases::entry_title;
use indexmap::{IndexMap, IndexSet};
use serde::Serialize;
use std::collections::{BTreeMap, BTreeSet};

/// The key of the notices that stand, and were told already.
const TOLD: &str = "told";

/// One thing that the user should hear on opening a game.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "notice", rename_all = "snake_case")]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's own line names its fields")]
pub enum Notice {
    /// The library no longer has something that play changed. It is kept, and comes back when that does.
    Missing { what: String },
    /// Something that was missing is in the library again.
    Back { what: String },
    /// A running spell waits, with its changes to these fields, for its missing caster.
    Suspended { spell: String, caster: String, fields: Vec<String> },
    /// A running spell goes on under the new name of its definition.
    Renamed { spell: String, to: String },
    /// A running spell has lost its effects, and holds up the clock.
    Stalled { spell: String },
    /// A creature that play added has another number, since the library now has a character of its name.
    Renumbered { from: String, to: String },
    /// A `system`, `house rule`, `group`, `script` or running `spell` was edited.
    Edited { sort: String, name: String },
    /// The library has a new character, who is now at the table.
    Joined { name: String },
    /// A field of a sheet was edited. `None` is a field that the sheet does not write.
    SheetEdited { name: String, field: String, from: Option<String>, to: Option<String> },
    /// A field was edited where play has changed it, and play's value stays.
    Hidden { name: String, field: String, stays: Datum },
    /// The files now ask for other house rules than the game's, which stay.
    RulesKept { system: String, playing: Vec<String>, asked: Vec<String>, files: Vec<String> },
    /// The game's house rules no longer work, so others are on.
    RulesChanged { why: String, playing: Vec<String> },
}

/// Compares the library with what the campaign knew of it, and brings that up to date.
pub(super) struct Comparer<'a> {
    pub run: Run<'a>,
    pub library: &'a Library,
    pub facts: &'a mut Facts,
    /// The house rules in force.
    pub rules: &'a Rules,
}

impl Comparer<'_> {
    pub fn edits(&mut self) -> Vec<Notice> {
        let mut notices = self.rules_asked();
        notices.extend(self.rule_texts());
        notices.extend(self.running_spells());
        notices.extend(self.sheets());
        notices
    }

    fn rules_asked(&mut self) -> Vec<Notice> {
        let program = self.run.program();
        let asked = self.library.default_rules();
        let before = self.facts.rules("rules asked for", program, asked);
        self.facts.set_rules("rules asked for", program, asked);
        let names = |rules: &Rules, index: usize| rules[index].iter().map(ToString::to_string).collect();
        let differs = |&index: &usize| asked[index] != before[index] && asked[index] != self.rules[index];
        let notice = |index: usize| Notice::RulesKept {
            system: program.systems[index].name.to_string(),
            playing: names(self.rules, index),
            asked: names(asked, index),
            files: self.library.files_asking(index, &before[index]),
        };
        (0..asked.len()).filter(differs).map(notice).collect()
    }

    fn rule_texts(&mut self) -> Vec<Notice> {
        let is_on = |name: &str| self.rules.iter().flatten().any(|on| *on == name);
        let mut notices = Vec::new();
        for (sort, name, print) in facts::of_rules(self.library) {
            let before = self.facts.set(format!("{sort} {name}"), print.clone());
            if before.is_some_and(|before| before != print) && (sort != "house rule" || is_on(&name)) {
                notices.push(Notice::Edited { sort: sort.into(), name });
            }
        }
        notices
    }

    fn running_spells(&mut self) -> Vec<Notice> {
        let program = self.run.program();
        let entries = self.run.running_spells().into_iter();
        let spells: IndexSet<_> =
            entries.filter_map(|entry| self.run.state().value(entry, slot::SPELL).sheet()).collect();
        let mut notices = Vec::new();
        for spell in spells {
            let (key, print) = facts::of_spell(program, self.library.sources(), spell);
            if self.facts.set(key, print.clone()).is_some_and(|before| before != print) {
                notices.push(Notice::Edited { sort: "spell".into(), name: program[spell].name.to_string() });
            }
        }
        notices
    }

    fn sheets(&mut self) -> Vec<Notice> {
        let (program, state) = (self.run.program(), self.run.state());
        let characters = program.people.values().filter(|&&sheet| program[sheet].at_table);
        let mut copies: IndexMap<SheetId, Vec<RecordId>> = characters.map(|&sheet| (sheet, Vec::new())).collect();
        for (record, held) in (0..).map(RecordId).zip(&state.records) {
            let Some(sheet) = held.sheet.filter(|_| state.is_character(record)) else { continue };
            if state.is_present(record) || program[sheet].name == held.name {
                copies.entry(sheet).or_default().push(record);
            }
        }
        let mut notices = Vec::new();
        for (sheet, copies) in copies {
            let name = program[sheet].name.to_string();
            let now = facts::of_sheet(program, sheet);
            let before = match self.facts.set(facts::sheet_key(program, sheet), Fact::Sheet(now.clone())) {
                Some(Fact::Sheet(before)) => before,
                _ if program[sheet].at_table => {
                    notices.push(Notice::Joined { name });
                    continue;
                }
                _ => continue,
            };
            let edited: BTreeSet<&String> =
                before.keys().chain(now.keys()).filter(|key| before.get(*key) != now.get(*key)).collect();
            notices.extend(edited.iter().map(|&field| Notice::SheetEdited {
                name: name.clone(),
                field: field.clone(),
                from: before.get(field).cloned(),
                to: now.get(field).cloned(),
            }));
            for copy in copies.into_iter().filter(|_| !edited.is_empty()) {
                notices.extend(self.hidden(copy, &edited, &now));
            }
        }
        notices
    }

    /// The edited fields of a character whose own value is not what the sheet now gives.
    fn hidden(
        &mut self,
        character: RecordId,
        edited: &BTreeSet<&String>,
        sheet: &BTreeMap<String, String>,
    ) -> Vec<Notice> {
        let program = self.run.program();
        let mut notices = Vec::new();
        for record in self.run.family(character) {
            let held = self.run.state()[record].clone();
            for &field in program[held.kind].slots.iter().filter(|&&field| program[field].is_writable()) {
                let rule = &program[field];
                let key = match record == character {
                    true => rule.name.to_string(),
                    false => facts::part_key(program[held.kind].name, &held.name, Some(rule.name)),
                };
                let own = held.fields[rule.slot].own().map(|own| self.run.written(own));
                // A field that starts somewhere has a value of its own even where play has left it alone.
                let can_tell = sheet.contains_key(&key) || rule.sort == Sort::Field;
                if edited.contains(&key) && can_tell && own.as_ref() != sheet.get(&key) {
                    let stays =
                        if_known(self.run.get(&Value::Record(record), field)).ok().flatten().unwrap_or_default();
                    let name = self.run.state()[character].name.to_string();
                    notices.push(Notice::Hidden { name, field: key, stays: Datum::of(&self.run, &stays) });
                }
            }
        }
        notices
    }

    /// How running spells stand whose definitions are gone.
    pub fn orphans(&self) -> Vec<Notice> {
        let (program, state) = (self.run.program(), self.run.state());
        let notice = |entry: RecordId| {
            let spell = entry_title(state, entry);
            match state.value(entry, slot::SPELL).sheet().map(|sheet| &program[sheet]) {
                Some(sheet) if sheet.key != state[entry].key => {
                    Some(Notice::Renamed { spell, to: sheet.name.to_string() })
                }
                _ => state.value(entry, slot::STALLED).is_yes().then_some(Notice::Stalled { spell }),
            }
        };
        self.run.running_spells().into_iter().filter_map(notice).collect()
    }

    /// Of the notices that hold at every opening, those not told before; and what has come back since.
    pub fn untold(&mut self, standing: Vec<Notice>) -> Vec<Notice> {
        let key = |notice: &Notice| match notice {
            Notice::Missing { what } => format!("missing {what}"),
            Notice::Suspended { spell, caster, .. } => format!("suspended {spell} of {caster}"),
            Notice::Renamed { spell, to } => format!("renamed {spell} to {to}"),
            Notice::Stalled { spell } => format!("stalled {spell}"),
            Notice::Renumbered { from, to } => format!("renumbered {from} to {to}"),
            other => serde_json::to_string(other).unwrap_or_default(),
        };
        let told: IndexSet<String> = self.facts.names(TOLD).unwrap_or_default().iter().cloned().collect();
        let keys: IndexSet<String> = standing.iter().map(key).collect();
        let back = told.difference(&keys).filter_map(|key| key.strip_prefix("missing "));
        let mut notices: Vec<Notice> = back.map(|what| Notice::Back { what: what.into() }).collect();
        notices.extend(standing.into_iter().filter(|notice| !told.contains(&key(notice))));
        match keys.is_empty() {
            true => self.facts.remove(TOLD),
            false => _ = self.facts.set(TOLD.into(), Fact::Names(keys.into_iter().collect())),
        }
        notices
    }
}
