//! What a game rests on in its library. A campaign keeps these facts, so that an edit can be told, and told once.

use super::format::{Entry, Fact};
use crate::base::source::{Sources, Span};
use crate::base::value::{SheetId, Value, Word};
use crate::ir::{Program, Sort, SystemId, Written};
use crate::library::{Library, RuleSort, Rules};
use crate::syntax::lexer;
use std::collections::BTreeMap;
use std::hash::Hasher;

/// The key of the paths whose characters make up the party.
#[cfg(feature = "terminal")]
pub(crate) const PARTY: &str = "party";
/// Ends the fingerprint of a spell that does nothing once it is cast.
const INERT: &str = " inert";

#[derive(Default)]
pub(crate) struct Facts {
    known: BTreeMap<String, Fact>,
    /// What the campaign's text does not say yet.
    unwritten: BTreeMap<String, Option<Fact>>,
}

impl Facts {
    /// Those in a campaign's text. They are needed before its first turn is read, wherever they stand.
    pub fn of_campaign(text: &str) -> Self {
        let mut facts = Self::default();
        for line in text.lines().filter(|line| line.trim_start_matches(['{', ' ']).starts_with("\"library\"")) {
            let Ok(Entry::Library(news)) = serde_json::from_str(line) else { continue };
            for (key, fact) in news {
                match fact {
                    Some(fact) => facts.known.insert(key, fact),
                    None => facts.known.remove(&key),
                };
            }
        }
        facts
    }

    pub fn is_empty(&self) -> bool {
        self.known.is_empty()
    }

    pub(super) fn get(&self, key: &str) -> Option<&Fact> {
        self.known.get(key)
    }

    pub fn names(&self, key: &str) -> Option<&[String]> {
        if let Some(Fact::Names(names)) = self.known.get(key) { Some(names) } else { None }
    }

    pub(super) fn text(&self, key: &str) -> Option<&str> {
        if let Some(Fact::Text(text)) = self.known.get(key) { Some(text) } else { None }
    }

    /// Gives what was known before.
    pub(super) fn set(&mut self, key: String, fact: Fact) -> Option<Fact> {
        let before = self.known.insert(key.clone(), fact.clone());
        if before.as_ref() != Some(&fact) {
            self.unwritten.insert(key, Some(fact));
        }
        before
    }

    pub(super) fn remove(&mut self, key: &str) {
        if self.known.remove(key).is_some() {
            self.unwritten.insert(key.into(), None);
        }
    }

    pub(super) fn take_unwritten(&mut self) -> Option<Entry> {
        (!self.unwritten.is_empty()).then(|| Entry::Library(std::mem::take(&mut self.unwritten)))
    }

    /// For each system, the house rules under `sort`, or else those of `unknown`.
    pub(super) fn rules(&self, sort: &str, program: &Program, unknown: &Rules) -> Rules {
        let of = |(system, unknown): (&crate::ir::System, &Vec<Word>)| {
            let names = self.names(&format!("{sort} {}", system.name));
            names.map_or_else(|| unknown.clone(), |names| names.iter().map(|name| Word::new(name)).collect())
        };
        program.systems.iter().zip(unknown).map(of).collect()
    }

    pub(super) fn set_rules(&mut self, sort: &str, program: &Program, rules: &Rules) {
        for (system, on) in program.systems.iter().zip(rules) {
            self.set(format!("{sort} {}", system.name), Fact::Names(on.iter().map(Word::to_string).collect()));
        }
    }

    /// Whether a spell of this name had effects after its cast. One that was never recorded may have had.
    pub(super) fn acted_later(&self, system: &str, name: &str) -> bool {
        self.text(&spell_key(system, name)).is_none_or(|print| !print.ends_with(INERT))
    }

    /// The spell that one with effects has become: the only one new to the game that is written just as it was.
    pub(super) fn renamed(
        &mut self,
        program: &Program,
        sources: Sources,
        system: SystemId,
        name: &str,
    ) -> Option<SheetId> {
        let key = spell_key(program[system].name.as_str(), name);
        let spells = &program[system].spells;
        let alias = format!("new name of {key}");
        if let Some(&known) = self.text(&alias).and_then(|new| spells.get(&Word::new(new))) {
            return Some(known);
        }
        let print = self.get(&key)?;
        let has_effects = spells.values().copied().filter(|&spell| !program[spell].handlers.is_empty());
        let mut alike = has_effects.filter(|&spell| {
            let (own_key, own_print) = of_spell(program, sources, spell);
            own_print == *print && self.get(&own_key).is_none()
        });
        let only = alike.next().filter(|_| alike.next().is_none())?;
        self.set(alias, Fact::Text(program[only].name.to_string()));
        Some(only)
    }
}

/// Changes with the meaning of the texts, and not with their layout or comments.
fn fingerprint<'a>(texts: impl Iterator<Item = &'a str>) -> String {
    let mut hasher = fnv::FnvHasher::default();
    for piece in texts.flat_map(lexer::essence) {
        hasher.write(piece.as_bytes());
        hasher.write_u8(0);
    }
    format!("{:016x}", hasher.finish())
}

/// Each system, house rule, group and script: its sort, its name and its fingerprint.
pub(super) fn of_rules(library: &Library) -> impl Iterator<Item = (RuleSort, String, Fact)> {
    let sources = library.sources();
    let print = move |spans: Vec<Span>| Fact::Text(fingerprint(spans.into_iter().map(|span| sources.text(span))));
    library.rule_texts().map(move |(sort, name, spans)| (sort, name, print(spans)))
}

fn spell_key(system: &str, name: &str) -> String {
    format!("spell {system} {}", Word::new(name))
}

/// Its name and its words for the reader are left out.
pub(super) fn of_spell(program: &Program, sources: Sources, spell: SheetId) -> (String, Fact) {
    let sheet = &program[spell];
    let kind = &program[sheet.kind];
    let mut texts = Vec::new();
    for setting in &sheet.settings {
        let field = &program[kind.slots[setting.slot]];
        if field.is_writable() && field.span != Span::NOWHERE {
            texts.extend([field.name.as_str(), sources.text(setting.span)]);
        }
    }
    texts.extend(sheet.handlers.iter().map(|handler| sources.text(handler.whole)));
    let inert = if sheet.handlers.iter().any(|handler| handler.acts_later()) { "" } else { INERT };
    let print = format!("{}{inert}", fingerprint(texts.into_iter()));
    (spell_key(program[kind.system].name.as_str(), &sheet.name), Fact::Text(print))
}

/// How a field of a part is named on its owner's sheet. With no field, the part itself.
pub(super) fn part_key(kind: Word, name: &str, field: Option<Word>) -> String {
    format!("{kind}[\"{name}\"]{}", field.map(|field| format!(".{field}")).unwrap_or_default())
}

pub(super) fn sheet_key(program: &Program, sheet: SheetId) -> String {
    format!("sheet {}", program[sheet].key)
}

/// A character or creature, with its parts.
pub(super) fn of_sheet(program: &Program, id: SheetId) -> BTreeMap<String, String> {
    let settings = |sheet: SheetId| {
        program[sheet].settings.iter().filter_map(move |setting| match &setting.written {
            Written::Constant(value) => Some((&program[program[program[sheet].kind].slots[setting.slot]], value)),
            Written::Formula(_) => None,
        })
    };
    let name = |named: &Value| named.sheet().map(|sheet| program[sheet].name.to_string()).unwrap_or_default();
    let mut written = BTreeMap::new();
    for (field, value) in settings(id) {
        if !matches!(field.sort, Sort::Holds(_)) {
            written.insert(field.name.to_string(), value.written(&name));
            continue;
        }
        for part in value.items().iter().filter_map(Value::sheet) {
            let own = settings(part).filter(|(own, _)| own.is_writable());
            let before = written.len();
            let key = |own: Option<Word>| part_key(field.name, &program[part].name, own);
            written.extend(own.map(|(own, value)| (key(Some(own.name)), value.written(&name))));
            if written.len() == before {
                written.insert(key(None), "there".into());
            }
        }
    }
    written
}
