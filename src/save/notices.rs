//! What an edit of the library has done to a saved game.

use super::facts::{self, Facts};
use super::format::Fact;
use crate::base::value::{RecordId, SheetId, Value};
use crate::engine::{Run, WORLD, if_known};
use crate::game::Game;
use crate::ir::{Sort, slot};
use crate::library::{Library, RuleSort, Rules};
use crate::report::{Datum, Notice, RecordName, RuleText};
use indexmap::{IndexMap, IndexSet};
use std::collections::{BTreeMap, BTreeSet};

/// The key of the notices that stand, and were told already.
const TOLD: &str = "told";
/// The key of the names of the library's characters.
const CHARACTERS: &str = "characters";

pub(super) fn compare<T>(game: &mut Game, facts: &mut Facts, work: impl FnOnce(&mut Comparer) -> T) -> T {
    let library = game.library().clone();
    let rules = game.house_rules().on.clone();
    work(&mut Comparer { run: game.run(), library: &library, facts, rules: &rules })
}

/// Compares the library with what the campaign knew of it, and brings that up to date.
pub(super) struct Comparer<'a> {
    run: Run<'a>,
    library: &'a Library,
    facts: &'a mut Facts,
    /// The house rules in force.
    rules: &'a Rules,
}

impl Comparer<'_> {
    pub fn edits(&mut self) -> Vec<Notice> {
        let mut notices = self.rules_asked();
        notices.extend(self.rule_texts());
        notices.extend(self.running_spells());
        notices.extend(self.sheets());
        notices.extend(self.gone());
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
            let (key, sort) = match sort {
                RuleSort::System => ("system", RuleText::System),
                RuleSort::HouseRule => ("house rule", RuleText::HouseRule),
                RuleSort::Group => ("group", RuleText::Group),
                RuleSort::Script => ("script", RuleText::Script),
            };
            let before = self.facts.set(format!("{key} {name}"), print.clone());
            if before.is_some_and(|before| before != print) && (sort != RuleText::HouseRule || is_on(&name)) {
                notices.push(Notice::Edited { sort, name });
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
                notices.push(Notice::Edited { sort: RuleText::RunningSpell, name: program[spell].name.to_string() });
            }
        }
        notices
    }

    fn sheets(&mut self) -> Vec<Notice> {
        let program = self.run.program();
        let state = self.run.state();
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

    fn gone(&mut self) -> Vec<Notice> {
        let program = self.run.program();
        let characters = program.people.values().map(|&sheet| &program[sheet]).filter(|sheet| sheet.at_table);
        let names = Fact::Names(characters.map(|sheet| sheet.name.to_string()).collect());
        let Some(Fact::Names(before)) = self.facts.set(CHARACTERS.into(), names) else { return Vec::new() };
        let gone = before.into_iter().filter(|name| !program.people.contains_key(&crate::base::value::Word::new(name)));
        gone.map(|name| Notice::Gone { name }).collect()
    }

    /// The running spells that have lost their effects.
    pub fn stalled(&self) -> Vec<Notice> {
        let state = self.run.state();
        let stalled = self.run.running_spells().into_iter().filter(|&entry| state.value(entry, slot::STALLED).is_yes());
        stalled.map(|entry| Notice::Stalled { spell: RecordName::of(state, entry) }).collect()
    }

    /// Of the notices that hold at every opening, those not told before; and what has come back since.
    pub fn untold(&mut self, standing: Vec<Notice>) -> Vec<Notice> {
        let key = |notice: &Notice| {
            let mut notice = notice.clone();
            // Play goes on changing these, and that is no news.
            if let Notice::Suspended { fields, .. } = &mut notice {
                fields.clear();
            }
            serde_json::to_string(&notice).unwrap_or_default()
        };
        let told: IndexSet<String> = self.facts.names(TOLD).unwrap_or_default().iter().cloned().collect();
        let keys: IndexSet<String> = standing.iter().map(key).collect();
        let mut notices: Vec<Notice> = told.difference(&keys).filter_map(|key| self.ending_of(key)).collect();
        notices.extend(standing.into_iter().filter(|notice| !told.contains(&key(notice))));
        match keys.is_empty() {
            true => self.facts.remove(TOLD),
            false => _ = self.facts.set(TOLD.into(), Fact::Names(keys.into_iter().collect())),
        }
        notices
    }

    /// What to say now that a notice no longer stands.
    fn ending_of(&self, key: &str) -> Option<Notice> {
        let told: serde_json::Value = serde_json::from_str(key).ok()?;
        if let Ok(what) = serde_json::from_value(told["what"].clone()) {
            return Some(Notice::Back { what });
        }
        // A limit has let go only if the field has that value again. Otherwise play has moved on.
        let place = told["place"].as_str()?;
        let state = self.run.state();
        state.journal.iter().filter(|change| change.record != WORLD).find_map(|change| {
            let field = self.run.program()[state[change.record].kind].slots[change.slot as usize];
            let value = Datum::of(&self.run, state.stored(change.record, change.slot as usize).own()?);
            let is_it = serde_json::to_value(&value).is_ok_and(|own| own == told["from"]);
            (is_it && self.run.place_name(change.record, field) == place)
                .then(|| Notice::Unlimited { place: place.into(), value })
        })
    }
}
