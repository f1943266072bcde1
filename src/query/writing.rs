//! `write NAME`: the last action's values as a `spell`.

use super::QueryError;
use crate::base::value::{Value, quoted};
use crate::command::tree::WriteLine;
use crate::engine::{Outcome, Run, if_known};
use crate::game::{Game, Last};
use crate::ir::{ActionId, Rule, RuleId, Sort};
use crate::report::Request;

pub(crate) fn spell(game: &mut Game, last: &Last, line: &WriteLine) -> Outcome<Request> {
    let frame = game.frame();
    let (Last::Action, Some(action)) = (last, frame.action) else { return Err(QueryError::NoImprovisation.refused()) };
    let program = game.program();
    let system = &program[program[action].system];
    if system.spells.contains_key(&line.name.word()) || line.name.text.trim().is_empty() {
        return Err(QueryError::SpellExists { name: line.name.text.clone() }.refused());
    }
    let fields: Vec<RuleId> =
        program.visible(&program[system.spell].scope).filter(|&field| program[field].is_writable()).collect();
    let describes_a_spell = fields.iter().any(|&field| option_for(program, action, &program[field]).is_some());
    // Casting a written spell is an improvisation only where it runs by an improvisation's rules.
    let is_plain_cast = frame.spell.is_some() && program[action].model.is_none();
    if !describes_a_spell || is_plain_cast {
        return Err(QueryError::NoImprovisation.refused());
    }

    let library = game.library();
    let source = game.state()[frame.caster].sheet.map(|sheet| program[sheet].span.source);
    let home = source.filter(|&source| library.is_users(source)).and_then(|source| library.sources().get(source));
    let home = home.map(|source| source.name().to_owned());
    let system = system.name.to_string();
    let run = &mut game.run();
    let mut text = format!("spell {} {{\n", quoted(&line.name.text));
    for field in fields {
        text += &entry(run, action, &run.program()[field])?.unwrap_or_default();
    }
    text += "}\n";
    let file = line.file.as_ref().map(|file| file.text.to_string());
    Ok(Request::WriteSpell { name: line.name.text.to_string(), system, text, file, home })
}

fn option_for(program: &crate::ir::Program, action: ActionId, field: &Rule) -> Option<RuleId> {
    program.value(action, field.name).filter(|&option| matches!(program[option].sort, Sort::Option(_)))
}

/// A field is written if the action, or the record that it is about, has another value than its default by that name.
fn entry(run: &mut Run, action: ActionId, field: &Rule) -> Outcome<Option<String>> {
    let program = run.program();
    let record = run.machine.frame.subject;
    let kept = record.and_then(|record| Some((record, program.field(run.state()[record].kind, field.name)?)));
    let value = match (option_for(program, action, field), kept) {
        (Some(option), _) => if_known(run.cell(option))?,
        (None, Some((record, kept))) => if_known(run.get(&Value::Record(record), kept))?,
        (None, None) => None,
    };
    let default = field.body.as_ref().and_then(|default| default.expr.constant());
    let Some(value) = value.filter(|value| Some(value) != default && field.domain.ty.admits(value)) else {
        return Ok(None);
    };
    let written = run.written(&value);
    let bare = written.strip_prefix('[').and_then(|list| list.strip_suffix(']')).filter(|items| !items.is_empty());
    Ok(Some(format!("  {}: {}\n", field.name, bare.unwrap_or(&written))))
}
