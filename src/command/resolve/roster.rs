//! `add`, `remove`, `give` and `take`, as operations.

use super::{Scope, people, value};
use crate::base::problem::{Problem, closest};
use crate::base::value::{RecordId, Value, Word};
use crate::command::error::{Advice, CommandError};
use crate::command::tree::{AddLine, Given, Name, PartLine, RemoveLine, Setting};
use crate::compile::command::People;
use crate::engine::{Newcomers, Outcome, Pattern};
use crate::game::Operation;
use crate::ir::{KindId, Role, RuleId, Sort, SystemId};

/// The fields of a new character or part. `owner` is whose parts a value may name.
pub(super) fn fields(
    scope: Scope,
    kind: KindId,
    settings: &[Setting],
    owner: RecordId,
) -> Outcome<Vec<(RuleId, Value)>> {
    let program = scope.game.program();
    let writable = || program.visible(&program[kind].scope).filter(|&field| program[field].is_writable());
    let unknown = |name: &Name| -> Problem {
        let problem = CommandError::UnknownField { kind: program[kind].name, field: name.text.clone() }.at(name.span);
        problem.suggest(&name.text, writable().map(|field| program[field].name))
    };
    let mut fields = Vec::new();
    for setting in settings {
        let field = writable().find(|&field| program[field].name == setting.name.word());
        let field = field.ok_or_else(|| unknown(&setting.name))?;
        let ty = &program[field].domain.ty;
        fields.push((field, ty.arranged(value::read(scope, setting, ty, owner)?)));
    }
    Ok(fields)
}

pub(crate) fn add(scope: Scope, line: &AddLine) -> Outcome<Operation> {
    let program = scope.game.program();
    let pattern = pattern(scope, line)?;
    let kind = match pattern {
        Pattern::Sheet(sheet) => program[sheet].kind,
        Pattern::Blank(kind, _) => kind,
    };
    if line.count == 0 {
        return Err(CommandError::NoneToAdd.refused());
    }
    let start = scope.game.start();
    if let Pattern::Sheet(sheet) = pattern
        && line.count == 1
        && line.name.is_none()
        && line.fields.is_empty()
        && let Some(character) = start.present().find(|&character| start[character].key == program[sheet].key)
        && !scope.game.state().is_present(character)
    {
        return Ok(Operation::BringBack(character));
    }
    if let Some(name) = &line.name {
        let key = name.word();
        if key.as_str().is_empty() || scope.game.named(key).is_some() || program.people.contains_key(&key) {
            return Err(CommandError::NameTaken { name: name.text.clone() }.at(name.span).into());
        }
    }
    let fields = fields(scope, kind, &line.fields, program[kind].system.scene())?;
    let name = line.name.as_ref().map(|name| name.text.clone());
    Ok(Operation::Add(Newcomers { pattern, count: line.count, name, fields }))
}

/// A name that the library lacks is someone new only if it comes with fields and is no slip, or is in quotes.
fn pattern(scope: Scope, line: &AddLine) -> Outcome<Pattern> {
    let program = scope.game.program();
    let name = &line.creature;
    if let Some(sheet) = people::sheet(scope, &name.text) {
        return Ok(Pattern::Sheet(sheet));
    }
    let sheets = || program.people.values().copied().filter(|&sheet| !program[sheet].at_table);
    let keyed = sheets().map(|sheet| (sheet, program[sheet].key, &program[sheet].name));
    if line.fields.is_empty()
        && let Some(sheet) = people::only_one_starting(name, keyed)?
    {
        return Ok(Pattern::Sheet(sheet));
    }
    let known: Vec<String> = program.people.values().map(|&sheet| program[sheet].name.to_string()).collect();
    let is_new = name.is_quoted || !line.fields.is_empty() && closest(&name.text, &known).is_none();
    if !is_new || name.text.trim().is_empty() {
        let problem = CommandError::UnknownCreature { name: name.text.clone() }.at(name.span);
        let problem = problem.suggest_closest(&name.text, &known);
        return Err(problem.postscript(Advice::QuoteANewName { name: name.text.clone() }).into());
    }
    let has_fields = |system: &SystemId| {
        line.fields.iter().all(|own| program.field(program[*system].character, own.name.word()).is_some())
    };
    let fitting: Vec<SystemId> = scope.game.systems_in_play().filter(has_fields).collect();
    let system = match fitting[..] {
        [] => scope.game.system()?,
        [only] => only,
        _ => {
            let systems = fitting.iter().map(|&system| program[system].name).collect();
            return Err(CommandError::WhichSystem { name: name.text.clone(), systems }.at(name.span).into());
        }
    };
    let is_plural = line.count > 1 && !name.is_quoted && !name.text.ends_with("ss");
    let stem = name.text.strip_suffix('s').filter(|_| is_plural).unwrap_or(&name.text);
    Ok(Pattern::Blank(program[system].character, stem.trim().into()))
}

pub(crate) fn remove(scope: Scope, line: &RemoveLine) -> Outcome<Operation> {
    Ok(Operation::Remove { leaving: people::all(scope, &line.leaving)?, with_hooks: line.with_hooks })
}

/// A list of parts on a character.
struct Holder {
    owner: RecordId,
    kind: KindId,
    list: RuleId,
}

fn holder(scope: Scope, line: &PartLine) -> Outcome<Holder> {
    let program = scope.game.program();
    let owner = scope.character(&line.owner)?;
    let lists =
        program.visible(&program[scope.game.state()[owner].kind].scope).filter_map(|list| match program[list].sort {
            Sort::Holds(kind) if matches!(program[kind].role, Role::Part { .. }) => Some(Holder { owner, kind, list }),
            _ => None,
        });
    let (found, others): (Vec<_>, Vec<_>) = lists.partition(|holder| program[holder.list].name == line.kind.word());
    found.into_iter().next().ok_or_else(|| {
        let kinds: Vec<Word> = others.iter().map(|holder| program[holder.list].name).collect();
        let names: Vec<String> = kinds.iter().map(Word::to_string).collect();
        let problem = CommandError::UnknownKindOfPart { name: line.kind.text.clone(), kinds }.at(line.kind.span);
        problem.suggest_closest(&line.kind.text, &names).into()
    })
}

pub(crate) fn give(scope: Scope, line: &PartLine) -> Outcome<Operation> {
    let program = scope.game.program();
    let Holder { owner, kind, .. } = holder(scope, line)?;
    let mut settings = line.fields.clone();
    if let Some(figure) = &line.first {
        let first = program[kind].slots.iter().map(|&field| &program[field]).find(|field| field.is_writable());
        let first = first.filter(|first| settings.iter().all(|own| own.name.word() != first.name));
        let first = first.ok_or_else(|| CommandError::LeftOver.at(figure.span))?;
        let name = Name { text: first.name.as_str().into(), ..figure.clone() };
        settings.push(Setting { name, value: Given::Typed(figure.clone()) });
    }
    let name = match program[kind].role {
        Role::Part { of_spell: true } => program[scope.spell(&line.name, program[kind].system)?].name.clone(),
        _ => line.name.text.clone(),
    };
    Ok(Operation::Give { owner, kind, name, fields: fields(scope, kind, &settings, owner)? })
}

pub(crate) fn take(scope: Scope, line: &PartLine) -> Outcome<Operation> {
    if let Some(extra) = line.first.as_ref().or(line.fields.first().map(|setting| &setting.name)) {
        return Err(CommandError::TakesAll.at(extra.span).into());
    }
    let Holder { owner, kind, list } = holder(scope, line)?;
    let parts = scope.game.state().value(owner, scope.game.program()[list].slot);
    value::part(scope, owner, kind, parts, &line.name).map(Operation::Take)
}
