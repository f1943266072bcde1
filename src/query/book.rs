//! A library as a book for players: each spell by its system's own fields, and what it takes of one character.

use super::distribution::{self, answer, explore};
use super::{sheet, spells};
use crate::base::source::Span;
use crate::base::value::{RecordId, SheetId, Value, fold};
use crate::command::resolve::inquiry::{adopted, cell};
use crate::command::resolve::own_spells;
use crate::engine::{Outcome, Run, if_known};
use crate::game::{Game, form};
use crate::ir::{Need, Rule, Shape, Sort, SystemId};
use crate::odds::{Explorer, Progress, Question, Site};
use crate::report::{Book, Card, Datum, Figure, Prospect};
use indexmap::{IndexMap, IndexSet};

/// Every spell; or with `character`, those of their system, with their costs and odds as the table stands.
pub(crate) fn book(game: &mut Game, character: Option<RecordId>, progress: Progress) -> Outcome<Book> {
    let program = game.program();
    let is_wanted = |&system: &SystemId| character.is_none_or(|character| game.system_of(character) == system);
    let systems: Vec<SystemId> = program.system_ids().filter(is_wanted).collect();
    let spells: IndexSet<SheetId> =
        systems.iter().flat_map(|&system| program[system].spells.values().copied()).collect();
    let cards: Vec<Card> = spells.iter().map(|&spell| card(game, spell, &spells)).collect();

    let fields = systems.iter().flat_map(|&system| &program[program[system].spell].slots).map(|&field| &program[field]);
    let mut naming_fields =
        fields.filter(|field| field.domain.ty.items().has(Shape::TEXT)).map(|field| field.name.to_string());
    let mut book = Book {
        made_by: Book::MAKER,
        rules: systems.iter().map(|&system| game.rules_title(system)).collect(),
        character: character.map(|character| game.state()[character].name.to_string()),
        grouped_by: naming_fields.find(|name| cards.iter().any(|card| card.tags.contains_key(name))),
        spells: cards,
    };
    if let Some(caster) = character {
        let own = own_spells(game, caster);
        for (card, &spell) in book.spells.iter_mut().zip(&spells) {
            card.prospect = Some(Prospect {
                is_own: own.as_ref().is_none_or(|own| own.contains(&spell)),
                outlook: game.read(|run| spells::outlook(run, caster, spell))?,
                quote: String::new(),
                odds: goals(game, caster, spell, progress)?,
            });
        }
    }
    Ok(book)
}

fn card(game: &Game, id: SheetId, book: &IndexSet<SheetId>) -> Card {
    let program = game.program();
    let sheet = &program[id];
    let view = sheet::view(game, id);
    let mut written: IndexMap<String, Vec<&str>> = IndexMap::new();
    for line in &view.lines {
        written.entry(line.head.clone()).or_default().push(line.written.trim());
    }
    let mut fields: IndexMap<String, Datum> =
        written.into_iter().map(|(head, lines)| (head, Datum::Text(lines.join("; ")))).collect();

    let spell_name = |named: &Value| named.sheet().map(|sheet| program[sheet].name.to_string()).unwrap_or_default();
    let mut tags = IndexMap::new();
    for field in program[sheet.kind].slots.iter().map(|&field| &program[field]) {
        let Some(value) = sheet.constant(field).filter(|_| field.sort == Sort::Field && field.name != "description")
        else {
            continue;
        };
        if sheet.setting(field.slot).is_some() {
            fields.insert(field.name.to_string(), Datum::named(value, &spell_name));
        }
        if is_tag(field) && !value.items().is_empty() {
            let mut names: Vec<String> = value.items().iter().map(|item| item.spoken(&spell_name)).collect();
            names.dedup_by_key(|name| fold(name));
            tags.insert(field.name.to_string(), names);
        }
    }
    let needed = sheet.requires.iter().flat_map(|(_, need)| need.spells());
    Card {
        fields,
        tags,
        requires: sheet.requires.as_ref().map(|(whole, need)| requires(game, *whole, need, book)).unwrap_or_default(),
        builds_on: needed.filter_map(|spell| book.get_index_of(&spell)).collect(),
        prospect: None,
        name: view.name,
        system: view.system,
        description: view.description,
    }
}

/// Free text has a text for its default; a name to sort by has none, or a list.
fn is_tag(field: &Rule) -> bool {
    let is_prose = matches!(field.body.as_ref().and_then(|default| default.expr.constant()), Some(Value::Text(_)));
    let items = field.domain.ty.items();
    !is_prose && items.kind.is_none() && !items.has(Shape::AMOUNT | Shape::YES_NO | Shape::ANY_DICE)
}

/// A `requires` as text, cut so that each spell in it stands alone, with that spell's place in the book.
fn requires(game: &Game, whole: Span, need: &Need, book: &IndexSet<SheetId>) -> Vec<(String, Option<usize>)> {
    let text = |start: u32, end: u32| game.library().sources().text(Span { start, end, ..whole });
    let mut pieces = Vec::new();
    let mut done = whole.start;
    for (leaf, _) in need.leaves() {
        let &Need::Spell(spell, span) = leaf else { continue };
        let name = spell.map_or(text(span.start, span.end).trim_matches('"'), |spell| &game.program()[spell].name);
        pieces.push((text(done, span.start).to_owned(), None));
        pieces.push((name.into(), spell.and_then(|spell| book.get_index_of(&spell))));
        done = span.end;
    }
    pieces.push((text(done, whole.end).into(), None));
    pieces.retain(|(text, _)| !text.is_empty());
    pieces
}

/// The chance or mean of each of the system's goals. A spell that cannot go without a target has none of its own.
fn goals(game: &mut Game, caster: RecordId, spell: SheetId, progress: Progress) -> Outcome<Vec<(String, Figure)>> {
    explore(game, progress, |engine, machine| {
        let program = &engine.program;
        let call = form::smallest_cast(&mut Run::new(engine, machine), caster, spell)?;
        let Some(call) = call.filter(|call| Run::new(engine, machine).begin(call).is_ok()) else {
            return Ok(Vec::new());
        };
        let goals = &program[call.action].goals;
        let mut question = Question::of_one(call);
        for &(goal, _) in goals {
            let probe = adopted(&mut question, program, Site::End, cell(program, goal))?;
            question.probes.push(probe);
        }
        let found = if_known(answer(&mut Explorer::new(engine, machine, question), None, progress))?;
        let Some(found) = found.filter(|found| found.refused.is_zero()) else { return Ok(Vec::new()) };

        let run = Run::new(engine, machine);
        let mut figures = Vec::new();
        for (&(goal, _), tally) in goals.iter().zip(&found.probes) {
            let distribution = distribution::of(&run, program[goal].name.spoken(), &found, tally, &[]);
            let varies = distribution.outcomes.len() > 1;
            if let Some(figure) = distribution.expected.filter(|figure| varies || figure.is_chance()) {
                figures.push((distribution.name, figure));
            }
        }
        Ok(figures)
    })
}
