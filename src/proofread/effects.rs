//! Hooks and effects that can never run.

use crate::diagnostic::Problem;
use crate::ir::{Handler, HandlerBody, Instruction, Op, Program, Rule, Shape, Sheet, Trigger};
use crate::library::Library;
use crate::value::AssignMode;

/// Hooks and effects that wait for an event which no action triggers, under any house rule that was checked.
pub(super) fn never_triggered(library: &Library) -> Vec<Problem> {
    let (rulebooks, default) = (library.checked_rulebooks(), library.default_rulebook());
    let actions = rulebooks.iter().flat_map(|rulebook| &rulebook.engine.program.actions);
    let fired: Vec<_> =
        actions
            .flat_map(|action| {
                action.steps.code.iter().filter_map(|step| {
                    if let Op::Fire(event, _) = step.op { Some((action.system, event)) } else { None }
                })
            })
            .collect();
    let program = &default.engine.program;
    let handlers = program
        .sheets
        .iter()
        .flat_map(|sheet| sheet.handlers.iter().map(move |handler| (program[sheet.kind].system, handler)));
    let warn = |(system, handler): (_, &Handler)| {
        let Trigger::Events(events) = &handler.trigger else { return None };
        let event =
            events.iter().find(|&&event| event != "end" && event != "always" && !fired.contains(&(system, event)))?;
        Some(
            Problem::new("never_triggered", format!("this never runs: no action triggers `{event}`"))
                .at(handler.span)
                .help(format!("add `trigger {event}` to a step")),
        )
    };
    handlers.filter_map(warn).collect()
}

/// Effects and hooks that need their spell to run on, in a spell that is over at once.
pub(super) fn never_running(program: &Program) -> Vec<Problem> {
    let is_instant = |sheet: &Sheet, field: &Rule| sheet.constant(field).is_some_and(|value| value.is_word("instant"));
    let is_loan = |step: &Instruction| matches!(step.op, Op::Write { mode: AssignMode::UntilItEnds, .. });
    let needs_time = |handler: &&Handler| match (&handler.trigger, &handler.body) {
        (Trigger::Every(_), _) => true,
        (_, HandlerBody::Once(routine) | HandlerBody::ForEachTarget(routine)) => routine.code.iter().any(is_loan),
        (_, HandlerBody::Script(_)) => false,
    };
    let warn = |sheet: &Sheet| {
        let handler = sheet.handlers.iter().find(needs_time)?;
        let fields = program[sheet.kind].slots.iter().map(|&field| &program[field]);
        let lengths: Vec<_> = fields.filter(|field| field.domain.ty.has(Shape::UNTIL)).collect();
        let length = lengths.first().filter(|_| lengths.iter().all(|field| is_instant(sheet, field)))?;
        let problem = Problem::new("never_running", format!("this needs {} to run on, but it is instant", sheet.name));
        Some(problem.at(handler.span).help(format!("add something like `{}: 1 min`", length.name)))
    };
    program.sheets.iter().filter_map(warn).collect()
}
