//! A spell or creature as it is written, so that a formula needs no caster.

use super::spells::outlook;
use crate::base::source::{Sources, Span};
use crate::base::value::{RecordId, SheetId, Value};
use crate::game::Game;
use crate::ir::{Program, Sheet, Sort, Written};
use crate::report::{Outlook, SheetLine, SheetView};

/// How many characters an editor's summary of a spell tries, and how many it names.
const CASTERS_TRIED: usize = 200;
const CASTERS_NAMED: usize = 3;

pub(crate) fn view(game: &Game, id: SheetId) -> SheetView {
    let program = game.program();
    let sources = game.library().sources();
    let sheet = &program[id];
    let kind = &program[sheet.kind];
    let mut description = String::new();
    let mut lines = Vec::new();
    // A choice at the place of a field is that field's `ask`.
    for choice in sheet.choices.iter().filter(|choice| sheet.settings.iter().all(|setting| setting.span != choice.span))
    {
        let default = choice.default.as_ref().map(|default| format!(" = {}", sources.text(default.expr.span)));
        let written = format!("{}{}", choice.domain.written, default.unwrap_or_default());
        lines.push(SheetLine { head: format!("choose {}", choice.name), written });
    }
    for setting in &sheet.settings {
        let field = &program[kind.slots[setting.slot]];
        let line = |written: String| SheetLine { head: field.name.to_string(), written };
        let asked = sheet.choices.iter().find(|choice| choice.span == setting.span);
        match (&setting.written, &field.sort, asked) {
            (Written::Constant(Value::Text(text)), ..) if field.name == "description" => description = text.to_string(),
            (Written::Constant(parts), Sort::Holds(_), _) => {
                let parts = parts.items().iter().filter_map(Value::sheet);
                lines.extend(parts.map(|part| line(written_part(program, sources, &program[part]))));
            }
            (.., Some(ask)) => lines.push(line(format!("ask {}", ask.hint.as_deref().unwrap_or_default()))),
            // A table keeps its rows.
            (Written::Formula(_), ..) => {
                let mut rows = sources.text(setting.span).lines().map(str::trim).filter(|row| !row.is_empty());
                lines.extend(rows.next().map(|first| line(first.into())));
                lines.extend(rows.map(|row| SheetLine { head: String::new(), written: row.into() }));
            }
            _ => lines.push(line(sources.text(setting.span).into())),
        }
    }
    let is_in_a_table = |span: Span| {
        let holds = |whole: Span| whole.source == span.source && whole.range().contains(&span.range().start);
        sheet.settings.iter().any(|setting| holds(setting.span))
    };
    let handlers = sheet.handlers.iter().map(|handler| handler.span).filter(|&span| !is_in_a_table(span));
    SheetView {
        name: sheet.name.to_string(),
        system: program[kind.system].name.to_string(),
        description,
        lines,
        requires: sheet.requires.as_ref().map(|(span, _)| sources.text(*span).into()),
        handlers: handlers.map(|span| sources.text(span).into()).collect(),
        place: sources.place(sheet.span),
        casters: Vec::new(),
    }
}

fn written_part(program: &Program, sources: Sources, part: &Sheet) -> String {
    let mut fields = Vec::new();
    for setting in &part.settings {
        let field = &program[program[part.kind].slots[setting.slot]];
        if field.is_writable() {
            fields.push(format!("{} {}", field.name, sources.text(setting.span)));
        }
    }
    if fields.is_empty() { part.name.to_string() } else { format!("{}: {}", part.name, fields.join(", ")) }
}

/// The same, with what it would take of the first few who can cast it.
pub(crate) fn with_casters(game: &mut Game, spell: SheetId) -> SheetView {
    let mut view = view(game, spell);
    let program = game.program();
    let system = program[program[spell].kind].system;
    let characters = game.state().present().filter(|&character| game.system_of(character) == system);
    for caster in characters.take(CASTERS_TRIED).collect::<Vec<RecordId>>() {
        match game.read(|run| outlook(run, caster, spell)) {
            _ if view.casters.len() == CASTERS_NAMED => break,
            Ok(Outlook::Refused { .. }) | Err(_) => {}
            Ok(outlook) => view.casters.push((game.state()[caster].name.to_string(), outlook)),
        }
    }
    view
}
