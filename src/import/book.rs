//! All that one file gives: spells under names that differ, and perhaps a character.

use super::draft::{Draft, tidy};
use super::{Imported, Summary};
use crate::base::source::{Source, SourceId, Span};
use crate::base::value::fold;
use crate::syntax::ast::{Declaration, SheetKind};
use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};

#[derive(Default)]
pub(super) struct Book {
    /// What follows `use`.
    rules: String,
    /// By folded name.
    spells: IndexMap<String, Draft>,
    /// The name given to each spell, by the name and body that it came with.
    seen: FxHashMap<(String, String), String>,
    /// How often each name has been met.
    uses: FxHashMap<String, usize>,
    pub character: Option<Draft>,
    pub summary: Summary,
}

pub(super) fn declarations(file: &Source) -> Vec<Declaration> {
    crate::syntax::parse_file(file.text(), Span::new(SourceId(0), 0, file.text().len())).declarations
}

impl Book {
    pub fn new(rules: &str) -> Self {
        Self { rules: rules.into(), ..Self::default() }
    }

    /// Adds a spell, unless it is an exact repeat. Gives the name that it goes by.
    pub fn add(&mut self, spell: Draft) -> String {
        let key = (fold(&spell.name), spell.body());
        if let Some(name) = self.seen.get(&key).filter(|_| !spell.name.is_empty()) {
            self.summary.leave_out("exact repeats of a spell that was taken", name);
            return name.clone();
        }
        let name = self.add_apart(spell);
        self.seen.insert(key, name.clone());
        name
    }

    /// Adds a spell, under a new name if its own is blank or taken.
    pub fn add_apart(&mut self, mut spell: Draft) -> String {
        let original = if spell.name.is_empty() { "Unnamed spell".into() } else { spell.name.clone() };
        if spell.name.is_empty() || self.spells.contains_key(&fold(&original)) {
            let qualifier = tidy(&spell.qualifier);
            let uses = self.uses.entry(fold(&original)).or_insert(usize::from(!spell.name.is_empty()));
            spell.name = format!("{original} ({qualifier})");
            let mut is_free = !qualifier.is_empty() && !self.spells.contains_key(&fold(&spell.name));
            while !is_free {
                *uses += 1;
                spell.name = format!("{original} ({uses})");
                is_free = !self.spells.contains_key(&fold(&spell.name));
            }
            self.summary.renamed.push(spell.name.clone());
        }
        let name = spell.name.clone();
        self.spells.insert(fold(&name), spell);
        name
    }

    pub fn leave_out_known(&mut self, files: &[Source]) {
        let system = self.rules.split(' ').next().unwrap_or_default();
        let mut known = FxHashSet::default();
        for file in files {
            let mut current = None;
            for declaration in declarations(file) {
                match declaration {
                    Declaration::Use(rules) => current = Some(rules.system.word),
                    Declaration::System(block) | Declaration::Amendment(block) => current = Some(block.name.word),
                    Declaration::Rules(rules) => current = current.or(Some(rules.system.word)),
                    Declaration::Sheet(sheet) if sheet.kind == SheetKind::Spell && !sheet.amends => {
                        let is_same_system = current.is_none_or(|current| current == system);
                        if is_same_system {
                            known.insert(fold(&sheet.name.text));
                        }
                    }
                    _ => {}
                }
            }
        }
        for (_, spell) in self.spells.iter().filter(|(name, _)| known.contains(*name)) {
            self.summary.leave_out("spells that the files beside it define", &spell.name);
        }
        self.spells.retain(|name, _| !known.contains(name));
    }

    pub fn finish(self, source: &str) -> Imported {
        let Self { rules, spells, character, mut summary, .. } = self;
        let file = tidy(source.rsplit(['/', '\\']).next().unwrap_or_default());
        let mut text = format!(
            "// Imported from {file}.\n// Importing again replaces this file, so keep your changes in another, as `amend`.\n\nuse {rules}\n"
        );
        if let Some(character) = character {
            text.extend(["\n", &character.written("character"), "\n"]);
            summary.character = Some(character.name);
        }
        for spell in spells.into_values() {
            text.extend(["\n", &spell.written("spell"), "\n"]);
            match spell.asked.is_empty() {
                true => summary.whole.push(spell.name),
                false => summary.asking.push((spell.name, spell.asked)),
            }
        }
        Imported { text, summary }
    }
}
