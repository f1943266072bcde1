//! What could be typed at a place.

use super::Offer;
use super::blocks::words;
use super::cursor::Cursor;
use super::keywords;
use super::reach::Reach;
use crate::base::value::Word;
use crate::compile::Compiled;
use crate::compile::index::Definition;
use crate::ir::{KindId, Program, Role, Rule, Sort};
use crate::library::shipped;
use rustc_hash::FxHashSet;

const DECLARATIONS: [&str; 12] = [
    "use",
    "rules",
    "include",
    "script",
    "system",
    "variant",
    "group",
    "spell",
    "character",
    "creature",
    "amend",
    "test",
];
const SPELL_KEYWORDS: [&str; 6] = ["requires", "choose", "hook", "effect", "when", "table"];

pub(super) fn offers(compiled: &Compiled, cursor: &Cursor) -> Vec<Offer> {
    let mut offers = candidates(compiled, cursor);
    let mut seen = FxHashSet::default();
    offers.retain(|offer| seen.insert(offer.text.clone()));
    offers
}

fn candidates(compiled: &Compiled, cursor: &Cursor) -> Vec<Offer> {
    let program = &compiled.program;
    let lead = cursor.lead();
    if lead.contains("//") {
        return Vec::new();
    }
    if lead.trim() == "include \"" {
        return shipped::book_names().map(word).collect();
    }
    if cursor.blocks.is_empty() && lead.trim() == "amend" {
        return ["spell", "character", "creature", "system"].map(word).into();
    }
    if cursor.blocks.is_empty()
        && (matches!(words(lead).next_back(), Some("use" | "rules" | "of")) || lead.trim() == "amend system")
    {
        let own = program.systems.iter().map(|system| system.name.as_str());
        return own.chain(shipped::system_names()).map(word).collect();
    }
    let Some(reach) = Reach::at(compiled, cursor) else { return DECLARATIONS.map(word).into() };
    let system = &program[reach.context.system];
    if cursor.token.is_quoted {
        let is_prose = lead.contains(':') && !lead.trim_start().starts_with("requires");
        return system.spells.values().filter(|_| !is_prose).map(|&spell| word(&program[spell].name)).collect();
    }
    if !cursor.blocks.is_empty() {
        return inside_block(program, &reach, cursor);
    }
    if !words(lead).any(|word| word == "with") {
        return DECLARATIONS.map(word).into();
    }
    let house_rules = system.variants.values().map(|&variant| &program[variant]);
    house_rules.map(|variant| Offer { doc: variant.doc.clone(), ..word(variant.name) }).collect()
}

fn inside_block(program: &Program, reach: &Reach, cursor: &Cursor) -> Vec<Offer> {
    if let Some(base) = cursor.base() {
        // What has no plain name, such as `stone["Opal"]`, may be any record.
        let system = reach.context.system;
        let kinds = match reach.kind_of(base) {
            Some(kind) => vec![&program[kind]],
            None => program.kinds.iter().filter(|kind| kind.system == system).collect(),
        };
        if let Some(entries) =
            reach.type_of(base).and_then(|ty| ty.items().entries).filter(|entries| !entries.fields.is_empty())
        {
            return entries.fields.iter().map(|(name, _)| Offer { is_field: true, ..word(name) }).collect();
        }
        let fields = kinds.iter().flat_map(|kind| program.visible(&kind.scope)).map(|rule| field(&program[rule]));
        let spells_on = kinds.iter().find(|kind| kind.role == Role::Character).map(|_| word("spells_on"));
        return fields.chain(spells_on).collect();
    }
    if let Some(kind) = reach.sheet {
        if cursor.lead().trim().is_empty() {
            return entries(program, kind);
        }
        let being_set =
            cursor.lead().split_once(':').and_then(|(name, _)| reach.member(kind, Word::known(name.trim())?));
        let words = being_set.map(|field| program[field].domain.ty.items().words).unwrap_or_default();
        if !words.is_empty() {
            return words.into_iter().map(word).collect();
        }
    }
    let offer = |name| match reach.value(name)? {
        Definition::Rule(rule) => Some(field(&program[rule])),
        _ => Some(word(name)),
    };
    let others = keywords::at(&program[reach.context.system], cursor).into_iter().map(word);
    reach.resolver().visible().into_iter().filter_map(offer).chain(others).collect()
}

/// What can start an entry of a sheet: its fields, then its parts, then keywords.
fn entries(program: &Program, kind: KindId) -> Vec<Offer> {
    let rules = || program.visible(&program[kind].scope).map(|rule| &program[rule]);
    let mut offers: Vec<Offer> = rules().filter(|rule| rule.is_writable()).map(field).collect();
    for rule in rules() {
        if let Sort::Holds(part) = rule.sort
            && program[part].role != Role::Entry
        {
            offers.push(Offer { doc: program[part].doc.clone(), ..word(program[part].name) });
        }
    }
    if program[kind].role == Role::Spell {
        offers.extend(SPELL_KEYWORDS.map(word));
    }
    offers
}

fn word(text: impl ToString) -> Offer {
    Offer { text: text.to_string(), doc: String::new(), is_field: false }
}

fn field(rule: &Rule) -> Offer {
    Offer { text: rule.name.to_string(), doc: rule.doc.clone(), is_field: true }
}
