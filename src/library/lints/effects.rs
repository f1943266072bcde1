//! Hooks and effects that can never run.

use crate::base::problem::Problem;
use crate::base::value::{AssignMode, Word};
use crate::ir::{Handler, HandlerBody, Instruction, Op, Program, Rule, Shape, Sheet, SystemId, Trigger};
use crate::library::errors::Warning;
use rustc_hash::FxHashSet;

pub(super) fn triggered_events(program: &Program) -> impl Iterator<Item = (SystemId, Word)> {
    let steps = program.actions.iter().map(|action| (action.system, &action.steps.code[..]));
    let effects = program.handlers().map(|(system, handler)| (system, handler.code()));
    let timers = program.kinds.iter().flat_map(|kind| kind.routines().map(|routine| (kind.system, &routine.code[..])));
    let called = program.system_ids().flat_map(|system| {
        let procedures = program[system].procedures.iter().flat_map(|procedures| procedures.values().flatten());
        procedures.map(move |procedure| (system, &procedure.routine.code[..]))
    });
    let code = steps.chain(effects).chain(timers).chain(called);
    code.flat_map(|(system, code)| code.iter().filter_map(move |instruction| Some((system, instruction.op.event()?))))
}

/// Hooks and effects that wait for an event which is not among `fired`.
pub(super) fn never_triggered(program: &Program, fired: &FxHashSet<(SystemId, Word)>) -> Vec<Problem> {
    let warn = |(system, handler): (_, &Handler)| {
        let events = match &handler.trigger {
            Trigger::Events(events) => &events[..],
            Trigger::Hears(event) => std::slice::from_ref(event),
            Trigger::Every(_) | Trigger::Becomes(_) => return None,
        };
        let &event =
            events.iter().find(|&&event| event != "end" && event != "always" && !fired.contains(&(system, event)))?;
        let warning = Program::table_of(event).map_or(Warning::NeverTriggered(event), Warning::NeverFollowed);
        Some(Problem::of(warning).at(handler.span))
    };
    program.handlers().filter_map(warn).collect()
}

/// Effects and hooks that need their spell to run on, in a spell that is over at once.
pub(super) fn never_running(program: &Program) -> Vec<Problem> {
    let is_instant = |sheet: &Sheet, field: &Rule| sheet.constant(field).is_some_and(|value| value.is_word("instant"));
    let is_temporary = |step: &Instruction| matches!(step.op, Op::Write { mode: AssignMode::UntilItEnds, .. });
    let needs_time = |handler: &&Handler| match (&handler.trigger, &handler.body) {
        (Trigger::Every(_) | Trigger::Hears(_) | Trigger::Becomes(_), _) => true,
        (_, HandlerBody::Once(routine) | HandlerBody::ForEachTarget(routine)) => routine.code.iter().any(is_temporary),
        (_, HandlerBody::Script(_)) => false,
    };
    let warn = |sheet: &Sheet| {
        let starts_it = |step: &Instruction| matches!(step.op, Op::Start { .. });
        if sheet.handlers.iter().flat_map(Handler::code).any(starts_it) {
            return None;
        }
        let handler = sheet.handlers.iter().find(needs_time)?;
        let fields = program[sheet.kind].slots.iter().map(|&field| &program[field]);
        let lengths: Vec<_> = fields.filter(|field| field.domain.ty.has(Shape::UNTIL)).collect();
        let length = lengths.first().filter(|_| lengths.iter().all(|field| is_instant(sheet, field)))?;
        Some(Problem::of(Warning::NeverRunning { spell: sheet.name.clone(), field: length.name }).at(handler.span))
    };
    program.sheets.iter().filter_map(warn).collect()
}
