//! A library as a book for players: each spell by its system's own fields, and what it takes of one character.

use super::error::Attempt;
use super::spell_list::smallest_call;
use super::{Datum, Error, Figure, Table, asking};
use crate::base::value::{SheetId, Value, fold};
use crate::engine::Run;
use crate::ir::{Need, Shape, Sort};
use crate::odds::{Explorer, Play, Question};
use indexmap::IndexMap;
use serde::Serialize;

/// What `export` writes.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Book {
    /// Always [`Book::MAKER`].
    pub made_by: &'static str,
    /// The rules that it was worked out under.
    pub rules: Vec<String>,
    /// Whose costs and odds it gives.
    pub character: Option<String>,
    /// The field that sorts spells into schools, if one does.
    pub grouped_by: Option<String>,
    /// In order of system and name.
    pub spells: Vec<Card>,
}

impl Book {
    /// Stands near the top of every form of a book, so that an export can be told from a file of the user's.
    pub const MAKER: &'static str = "spellwright export";
}

/// One spell.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Card {
    /// Its name.
    pub name: String,
    /// Its system.
    pub system: String,
    /// What it does.
    pub description: String,
    /// Its choices, fields and parts: each a value, or a formula as it is written.
    pub fields: IndexMap<String, Datum>,
    /// The fields that take words or names, defaults included, for filtering by.
    pub tags: IndexMap<String, Vec<String>>,
    /// Its `requires` as text, cut so that each spell in it stands alone, with that spell's place in the book.
    pub requires: Vec<(String, Option<usize>)>,
    /// The places in the book of the spells that it may call for.
    pub builds_on: Vec<usize>,
    /// For the chosen character.
    pub prospect: Option<Prospect>,
}

/// What a spell would take of one character, at its smallest choices.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Prospect {
    /// It is one of theirs.
    pub is_own: bool,
    /// The figures of its quote, or why it would be refused.
    pub quote: String,
    /// The chance or mean of each of its system's goals.
    pub odds: Vec<(String, Figure)>,
}

impl Table {
    /// Every spell; or with `character`, those of their system, with their costs and odds as the table stands.
    pub fn book(&mut self, character: Option<&str>) -> Result<Book, Error> {
        let name = character.map(crate::base::value::quoted).unwrap_or_default();
        self.typing(&name, |table, span| {
            let tokens = table.tokens(span)?;
            let character = character.map(|_| table.person(super::line::Line::new(&tokens, span))).transpose()?;
            let program = table.program();
            let systems: Vec<_> = program
                .system_ids()
                .filter(|&system| character.is_none_or(|character| table.system_of(character) == system))
                .collect();
            let spells: indexmap::IndexSet<SheetId> =
                systems.iter().flat_map(|&system| program[system].spells.values().copied()).collect();
            let mut cards: Vec<Card> = spells.iter().map(|&spell| table.card(spell, &spells)).collect();
            if let Some(character) = character {
                let own = table.own_spells(character).map(rustc_hash::FxHashSet::from_iter);
                for (card, &spell) in cards.iter_mut().zip(&spells) {
                    card.prospect = Some(table.prospect_of(
                        character,
                        spell,
                        own.as_ref().is_none_or(|own| own.contains(&spell)),
                    )?);
                }
            }
            let names = systems
                .iter()
                .flat_map(|&system| table.program()[table.program()[system].spell].slots.iter())
                .map(|&field| &table.program()[field]);
            let mut names =
                names.filter(|field| field.domain.ty.items().has(Shape::TEXT)).map(|field| field.name.to_string());
            let grouped_by = names.find(|name| cards.iter().any(|card| card.tags.contains_key(name)));
            let character = character.map(|character| table.machine.state[character].name.to_string());
            Ok(Book {
                made_by: Book::MAKER,
                rules: systems.iter().map(|&system| table.rules_title(system)).collect(),
                character,
                grouped_by,
                spells: cards,
            })
        })
    }

    fn card(&self, id: SheetId, book: &indexmap::IndexSet<SheetId>) -> Card {
        let (program, sheet) = (self.program(), &self.program()[id]);
        let kind = &program[sheet.kind];
        let section = self.sheet_section(id);
        let mut card = Card {
            name: sheet.name.to_string(),
            system: program[kind.system].name.to_string(),
            description: section.text,
            fields: IndexMap::new(),
            tags: IndexMap::new(),
            requires: Vec::new(),
            builds_on: Vec::new(),
            prospect: None,
        };
        for row in section.rows {
            if let [super::Cell::Text(name), super::Cell::Text(text)] = &row[..]
                && !["requires", "has", "written at"].contains(&name.as_str())
            {
                let earlier = card.fields.get(name).map(|earlier| format!("{earlier}; ")).unwrap_or_default();
                card.fields.insert(name.clone(), Datum::Text(format!("{earlier}{}", text.trim())));
            }
        }
        for field in kind
            .slots
            .iter()
            .map(|&field| &program[field])
            .filter(|field| field.sort == Sort::Field && field.name != "description")
        {
            let value = sheet.constant(field);
            if let Some(written) = value.filter(|_| sheet.setting(field.slot).is_some()) {
                let name =
                    |named: &Value| named.sheet().map(|sheet| program[sheet].name.to_string()).unwrap_or_default();
                card.fields.insert(field.name.to_string(), Datum::named(written, &name));
            }
            // Free text has a text for its default; a name to sort by has none, or a list.
            let is_prose =
                matches!(field.body.as_ref().and_then(|default| default.expr.constant()), Some(Value::Text(_)));
            let items = field.domain.ty.items();
            let is_tag =
                !items.has(Shape::AMOUNT | Shape::YES_NO | Shape::ANY_DICE) && !is_prose && items.kind.is_none();
            let tags: Vec<String> = value
                .filter(|_| is_tag)
                .into_iter()
                .flat_map(Value::items)
                .map(|item| item.spoken(&|_| String::new()))
                .collect();
            card.tags.extend((!tags.is_empty()).then(|| (field.name.to_string(), tags)));
        }
        if let Some((whole, need)) = &sheet.requires {
            let mut done = whole.start;
            for (spell, span) in need
                .leaves()
                .into_iter()
                .filter_map(|(leaf, _)| if let Need::Spell(spell, span) = leaf { Some((spell, *span)) } else { None })
            {
                let name = spell.map_or(self.text(span).trim_matches('"'), |spell| &program[spell].name);
                card.requires.extend([
                    (self.text(crate::base::source::Span { start: done, end: span.start, ..span }).into(), None),
                    (name.into(), spell.and_then(|spell| book.get_index_of(&spell))),
                ]);
                done = span.end;
            }
            card.requires.push((self.text(crate::base::source::Span { start: done, ..*whole }).into(), None));
            card.requires.retain(|piece| !piece.0.is_empty());
            card.builds_on = need.spells().filter_map(|spell| book.get_index_of(&spell)).collect();
        }
        card.tags.values_mut().for_each(|tags| tags.dedup_by_key(|tag| fold(tag)));
        card
    }

    fn prospect_of(&mut self, caster: crate::base::value::RecordId, spell: SheetId, is_own: bool) -> Attempt<Prospect> {
        let quote = self.aside(|run| super::spell_list::prospect(run, caster, spell))?;
        let odds = self.asking(|engine, machine, progress| {
            let call = smallest_call(&mut Run::new(engine, machine), caster, spell)?;
            let Some(call) = call.filter(|call| Run::new(engine, machine).begin(call).is_ok()) else {
                return Ok(Vec::new());
            };
            let goals = &engine.program[call.action].goals;
            let probes = goals.iter().map(|goal| asking::cell(&engine.program, goal.0)).collect();
            let question =
                Question { plays: vec![(Play::Act(call), 1)], rounds: 1, probes, locals: 0, with_fields: false };
            // A spell that cannot go without a target has no odds of its own.
            let found = crate::engine::if_known(asking::answer(
                &mut Explorer::new(engine, machine, question),
                machine,
                None,
                progress,
            ))?;
            let Some(found) = found.filter(|found| asking::refused(found).value() == 0.0) else {
                return Ok(Vec::new());
            };
            let figure = |(index, goal): (usize, &(crate::ir::RuleId, bool))| {
                let distribution = asking::distribution(
                    &Run::new(engine, machine),
                    engine.program[goal.0].name.spoken(),
                    &found,
                    index,
                    &[],
                );
                let is_telling = distribution.outcomes.len() > 1 || distribution.expected.as_ref()?.unit == "%";
                is_telling.then_some((distribution.name, distribution.expected?))
            };
            Ok(goals.iter().enumerate().filter_map(figure).collect())
        })?;
        Ok(Prospect { is_own, quote: quote.unwrap_or_else(|why| why), odds })
    }

    /// A spell as it is written, and what it would take of the first few who can cast it. For an editor.
    pub(crate) fn spell_summary(&mut self, spell: SheetId) -> super::Report {
        let mut section = self.sheet_section(spell);
        let character = self.program()[self.program()[self.program()[spell].kind].system].character;
        let people: Vec<_> = self
            .machine
            .state
            .present()
            .filter(|&person| self.machine.state[person].kind == character)
            .take(200)
            .collect();
        let casters: Vec<_> = people
            .into_iter()
            .filter_map(|person| {
                Some((person, self.aside(|run| super::spell_list::prospect(run, person, spell)).ok()?.ok()?))
            })
            .take(3)
            .collect();
        casters
            .into_iter()
            .for_each(|(person, figures)| section.row([format!("for {}", self.machine.state[person].name), figures]));
        vec![section].into()
    }
}
