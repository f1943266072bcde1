//! The commands that change the table, as operations.

use super::{Scope, people, running};
use crate::base::value::{Number, RecordId, Word};
use crate::command::tree::{EndLine, ResetLine, RollLine, SetLine, WaitLine};
use crate::compile::command::{Context, Place};
use crate::engine::Outcome;
use crate::game::{Assignment, GameError, Operation};
use crate::ir::{Shape, slot};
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
    // A permanent spell is ended only by name.
    let is_wanted = |&entry: &RecordId| {
        line.subject.is_some() || !scope.game.state().value(entry, slot::LENGTH).is_word("permanent")
    };
    let entries = match line.is_all {
        true => running::all(scope, wanted)?.into_iter().filter(is_wanted).collect(),
        false => vec![running::find(scope, wanted)?],
    };
    Ok(Operation::End { entries, with_hooks: line.with_hooks })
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

pub(crate) fn reset(scope: Scope, line: &ResetLine) -> Outcome<Operation> {
    match scope.field(&line.place) {
        Ok(field) => Ok(Operation::Reset(field)),
        Err(fault) if line.name.text.contains(['.', '[']) && !line.name.is_quoted => Err(fault),
        Err(_) => people::all(scope, std::slice::from_ref(&line.name)).map(Operation::ResetAll),
    }
}
