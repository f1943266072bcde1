//! Finding records and naming them. Nothing here runs a formula.

use super::{Call, Eval, Outcome};
use crate::base::value::{RecordId, Value, Word};
use crate::ir::{Handler, Role, RuleId, Sort, slot};

impl<'a> Eval<'a> {
    pub fn name_of(&self, value: &Value) -> String {
        match value {
            Value::Record(record) => self.state()[*record].name.to_string(),
            Value::Sheet(sheet) => self.program()[*sheet].name.to_string(),
            _ => self.spoken(value),
        }
    }

    pub fn spoken(&self, value: &Value) -> String {
        value.spoken(&|named| {
            let subjects = named
                .record()
                .filter(|&record| self.is_spell_entry(record))
                .map(|entry| self.state().value(entry, slot::SUBJECTS).items());
            match subjects {
                Some([only]) => format!("{} on {}", self.name_of(named), self.name_of(only)),
                _ => self.name_of(named),
            }
        })
    }

    pub fn written(&self, value: &Value) -> String {
        value.written(&|named| self.name_of(named))
    }

    /// "Aldric's hits", "Aldric's stone Opal: charge".
    pub fn place_name(&self, record: RecordId, field: RuleId) -> String {
        let held = &self.state()[record];
        let name = self.program()[field].name;
        match self.program()[held.kind].role {
            Role::Scene | Role::Spell => name.to_string(),
            Role::Character => format!("{}'s {name}", held.name),
            Role::Part { .. } | Role::Entry => format!("the {name} of {}", held.name),
        }
    }

    /// A character or scene, with its parts and entries.
    pub fn family(&self, record: RecordId) -> Vec<RecordId> {
        let head = self.state().head_of(record);
        let slots = self.program()[self.state()[head].kind].slots.iter().map(|&field| &self.program()[field]);
        let lists = slots
            .filter(|field| matches!(field.sort, Sort::Holds(_)))
            .map(|field| self.state().value(head, field.slot));
        std::iter::once(head).chain(lists.flat_map(Value::records)).collect()
    }

    /// Every running or remembered permanent spell at the table.
    pub fn running_spells(&self) -> Vec<RecordId> {
        let lists = self
            .state()
            .present()
            .flat_map(|character| [slot::RUNNING, slot::PERMANENT].map(|slot| self.state().value(character, slot)));
        lists.flat_map(Value::records).collect()
    }

    /// The spells that are running on a character, as of the moment being read, the oldest first.
    pub fn spells_on(&mut self, character: &Value) -> Outcome<Vec<RecordId>> {
        let held = |owner, slot| self.stored(owner, slot).map_or(&[][..], Value::items);
        let lists = self.present().flat_map(|owner| [held(owner, slot::RUNNING), held(owner, slot::PERMANENT)]);
        let mut spells: Vec<RecordId> = lists.flatten().filter_map(Value::record).collect();
        self.spend(self.state().headcount() + spells.len())?;
        spells.retain(|&spell| self.state().value(spell, slot::SUBJECTS).items().contains(character));
        spells.sort();
        Ok(spells)
    }

    /// A running spell has those of its spell and of the action that casts it, before those of its kind.
    pub(super) fn handlers_of(&self, record: RecordId) -> impl Iterator<Item = &'a Handler> + use<'a> {
        let program = self.program();
        let spell = self.is_spell_entry(record).then(|| self.state().value(record, slot::SPELL).sheet()).flatten();
        let of_spell = spell.map_or(&[][..], |spell| &program[spell].handlers);
        let of_action =
            spell.and_then(|spell| program[spell].action).map_or(&[][..], |action| &program[action].handlers);
        of_spell.iter().chain(of_action).chain(&program[self.state()[record].kind].handlers)
    }

    pub fn is_spell_entry(&self, entry: RecordId) -> bool {
        self.program().is_running_spell(self.state()[entry].kind)
    }

    /// Who is at the table, as of the moment being read.
    pub fn present(&self) -> impl Iterator<Item = RecordId> + use<> {
        self.state().present_as_of(self.machine.as_of).into_iter()
    }

    /// The creatures that a character or a running spell has brought.
    pub fn summons(&self, owner: RecordId) -> impl Iterator<Item = RecordId> {
        let owns = move |creature, slot| self.state().value(creature, slot).record() == Some(owner);
        self.present().filter(move |&creature| owns(creature, slot::SUMMONER) || owns(creature, slot::SUMMONED_BY))
    }

    pub fn key_of(&self, value: &Value) -> Option<Word> {
        match value {
            Value::Record(record) => Some(self.state()[*record].key),
            Value::Sheet(sheet) => Some(self.program()[*sheet].key),
            Value::Text(text) => Word::known(text),
            Value::Word(word) => Word::known(&word.spoken()),
            _ => None,
        }
    }

    pub fn part(&self, parts: &Value, name: &Value) -> Value {
        let key = self.key_of(name);
        let is_it = |part: &&Value| match part {
            // The usual case, kept in the loop since a character may hold hundreds.
            Value::Record(record) => Some(self.state()[*record].key) == key,
            other => self.key_of(other) == key,
        };
        parts.items().iter().find(is_it).cloned().unwrap_or_default()
    }

    /// The options and choices that were typed, for a receipt's first line.
    pub fn typed_options(&self, call: &Call) -> Vec<(Word, Value)> {
        let options = call.options.iter().map(|(option, value)| (&self.program()[*option], value));
        let options = options.filter(|(rule, _)| {
            matches!(rule.sort, Sort::Option(_)) && call.choices.iter().all(|choice| choice.0 != rule.name)
        });
        call.choices.iter().cloned().chain(options.map(|(rule, value)| (rule.name, value.clone()))).collect()
    }
}
