//! The commands that change the table, as operations.

use super::{Scope, running};
use crate::base::value::{Number, RecordId, SheetId, Word};
use crate::command::error::CommandError;
use crate::command::tree::{AddLine, EndLine, Leaving, Name, RemoveLine, RollLine, SetLine, WaitLine};
use crate::compile::command::{Context, Place};
use crate::engine::Outcome;
use crate::game::{Assignment, GameError, Operation};
use crate::ir::Shape;
use crate::syntax::ast::Expr;

pub(crate) fn wait(scope: Scope, line: &WaitLine) -> Outcome<Operation> {
    let time = line.time.as_ref().map(|time| duration(scope, time)).transpose()?;
    Ok(Operation::Wait { time, is_rest: line.is_rest })
}

pub(super) fn duration(scope: Scope, written: &Expr) -> Outcome<Number> {
    let mut context = Context::new(scope.game.system()?, Place::Constant);
    context.about = Some((Word::new("length"), "the wait".into()));
    let time = scope.checker(context).constant(written, &Shape::DURATION.into())?;
    time.amount().filter(|&time| time >= Number::ZERO).ok_or_else(|| GameError::ClockBackwards { time }.refused())
}

pub(crate) fn end(scope: Scope, line: &EndLine) -> Outcome<Operation> {
    let wanted = running::Wanted { kind: None, owner: None, name: line.subject.as_ref(), subjects: &line.targets };
    Ok(Operation::End { entry: running::find(scope, wanted)?, with_hooks: line.with_hooks })
}

pub(crate) fn roll(scope: Scope, line: &RollLine) -> Outcome<Operation> {
    let dice = scope.checker(scope.context()?).roll(&line.dice)?;
    Ok(Operation::Roll { dice, written: scope.sources.text(line.span).into() })
}

pub(crate) fn set(scope: Scope, line: &SetLine) -> Outcome<Operation> {
    let field = scope.field(&line.place)?;
    let ty = &scope.game.program()[field.rule].domain.ty;
    let value = scope.checker(scope.context_for(&field)?).assigned(line.operator, &line.value, ty)?;
    Ok(Operation::Set(Assignment { field, operator: line.operator, value }))
}

/// A character or creature of the library, whose name may be in the plural.
fn sheet(scope: Scope, name: &Name) -> Option<SheetId> {
    let find = |name: &str| scope.game.program().people.get(&Word::known(name)?).copied();
    find(&name.text).or_else(|| find(name.text.strip_suffix('s')?))
}

pub(crate) fn add(scope: Scope, &AddLine { count, ref creature, .. }: &AddLine) -> Outcome<Operation> {
    let program = scope.game.program();
    let Some(sheet) = sheet(scope, creature) else {
        let creatures = program.people.values().map(|&sheet| &program[sheet]).filter(|sheet| !sheet.at_table);
        let problem = CommandError::UnknownCreature { name: creature.text.clone() }.at(creature.span);
        return Err(problem.suggest(&creature.text, creatures.map(|sheet| &sheet.name)).into());
    };
    let start = scope.game.start();
    let original = start.present().find(|&character| start[character].key == program[sheet].key);
    match (original, count) {
        (_, 0) => Err(CommandError::NoneToAdd.refused()),
        (Some(character), 1) if !scope.game.state().is_present(character) => Ok(Operation::BringBack(character)),
        _ => Ok(Operation::Add { sheet, count }),
    }
}

pub(crate) fn remove(scope: Scope, line: &RemoveLine) -> Outcome<Operation> {
    let leaving = match &line.leaving {
        Leaving::Named(names) => scope.characters(names)?,
        Leaving::AllOf(creature) => {
            let state = scope.game.state();
            let sheet = sheet(scope, creature);
            let copies: Vec<RecordId> =
                state.present().filter(|&one| sheet.is_some() && state[one].sheet == sheet).collect();
            if copies.is_empty() {
                return Err(scope.nobody(creature).into());
            }
            copies
        }
    };
    Ok(Operation::Remove { leaving, with_hooks: line.with_hooks })
}
