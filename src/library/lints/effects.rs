//! Hooks and effects that can never run.

use crate::base::problem::Problem;
use crate::base::value::{AssignMode, Word};
use crate::ir::{Handler, HandlerBody, Instruction, Op, Program, Rule, Shape, Sheet, SystemId, Trigger};
use crate::library::errors::Warning;
use rustc_hash::FxHashSet;

pub(super) fn triggered_events(program: &Program) -> impl Iterator<Item = (SystemId, Word)> {
    let steps =
        program.actions.iter().flat_map(|action| action.steps.code.iter().map(|step| (action.system, &step.op)));
    steps.filter_map(|(system, op)| if let Op::Fire(event, _) = op { Some((system, *event)) } else { None })
}

/// Hooks and effects that wait for an event which is not among `fired`.
pub(super) fn never_triggered(program: &Program, fired: &FxHashSet<(SystemId, Word)>) -> Vec<Problem> {
    let handlers = program
        .sheets
        .iter()
        .flat_map(|sheet| sheet.handlers.iter().map(move |handler| (program[sheet.kind].system, handler)));
    let warn = |(system, handler): (_, &Handler)| {
        let Trigger::Events(events) = &handler.trigger else { return None };
        let event =
            events.iter().find(|&&event| event != "end" && event != "always" && !fired.contains(&(system, event)))?;
        Some(Problem::of(Warning::NeverTriggered(*event)).at(handler.span))
    };
    handlers.filter_map(warn).collect()
}

/// Effects and hooks that need their spell to run on, in a spell that is over at once.
pub(super) fn never_running(program: &Program) -> Vec<Problem> {
    let is_instant = |sheet: &Sheet, field: &Rule| sheet.constant(field).is_some_and(|value| value.is_word("instant"));
    let is_temporary = |step: &Instruction| matches!(step.op, Op::Write { mode: AssignMode::UntilItEnds, .. });
    let needs_time = |handler: &&Handler| match (&handler.trigger, &handler.body) {
        (Trigger::Every(_), _) => true,
        (_, HandlerBody::Once(routine) | HandlerBody::ForEachTarget(routine)) => routine.code.iter().any(is_temporary),
        (_, HandlerBody::Script(_)) => false,
    };
    let warn = |sheet: &Sheet| {
        let handler = sheet.handlers.iter().find(needs_time)?;
        let fields = program[sheet.kind].slots.iter().map(|&field| &program[field]);
        let lengths: Vec<_> = fields.filter(|field| field.domain.ty.has(Shape::UNTIL)).collect();
        let length = lengths.first().filter(|_| lengths.iter().all(|field| is_instant(sheet, field)))?;
        Some(Problem::of(Warning::NeverRunning { spell: sheet.name.clone(), field: length.name }).at(handler.span))
    };
    program.sheets.iter().filter_map(warn).collect()
}
