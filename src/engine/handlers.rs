//! Running hooks and effects.

use super::error::RunningSpell;
use super::steps::run_nested;
use super::{Eval, Fault, FaultKind, Focus, Frame, HandlerFailed, Note, Outcome, Run, reactions};
use crate::base::code::Code;
use crate::base::value::{Number, RecordId, Value, Word};
use crate::ir::{Audience, Contextual, Handler, HandlerBody, Program, Routine, Trigger, slot};

/// Whom an event reaches, and its values.
#[derive(Clone, Debug, Default)]
pub(crate) struct Occasion {
    /// `None` for all the targets.
    pub reached: Option<Value>,
    pub values: Vec<(Word, Value)>,
}

impl Occasion {
    #[inline]
    pub fn of(eval: &mut Eval, audience: &Audience) -> Outcome<Self> {
        let values =
            audience.values.iter().map(|(name, value)| Ok((*name, eval.value(value)?))).collect::<Outcome<_>>()?;
        Ok(Self { reached: audience.on.as_ref().map(|on| eval.value(on)).transpose()?, values })
    }
}

/// One event, going to the spell's handlers, then the action's, and then to those whom it reaches.
#[derive(Clone, Copy)]
pub(crate) struct Firing<'a> {
    event: &'static str,
    of_spell: &'a [Handler],
    of_action: &'a [Handler],
    pub is_heard: bool,
    hides_spell: bool,
}

impl<'a> Firing<'a> {
    /// `None` if nothing handles the event.
    #[inline]
    pub fn of(program: &'a Program, frame: &Frame, event: &'static str) -> Option<Self> {
        let of_spell = frame.spell.map_or(&[][..], |spell| &program[spell].handlers);
        // Once its cast is over, a spell still has the handlers of the action that cast it.
        let action = frame.action.or_else(|| program[frame.spell?].action);
        let of_action = action.map_or(&[][..], |action| &program[action].handlers);
        let is_heard = program.listening.events.iter().any(|heard| *heard == event);
        let is_handled = is_heard || of_spell.iter().chain(of_action).any(|handler| handler.handles(event));
        is_handled.then_some(Self { event, of_spell, of_action, is_heard, hides_spell: false })
    }

    /// The event that follows an action's last step.
    #[inline]
    pub fn always(program: &'a Program, frame: &Frame) -> Option<Self> {
        let mut firing = Self::of(program, frame, "always")?;
        // A spell's own `always` belongs to its cast, not to each later action on it.
        firing.hides_spell = frame.spell.is_some_and(|spell| program[spell].action != frame.action);
        Some(firing)
    }

    pub fn handlers(self) -> impl Iterator<Item = &'a Handler> {
        let of_spell = if self.hides_spell { &[] } else { self.of_spell };
        of_spell.iter().chain(self.of_action).filter(move |handler| handler.handles(self.event))
    }

    pub fn run(self, run: &mut Run, occasion: &Occasion) -> Outcome<()> {
        for handler in self.handlers() {
            self.within(run, occasion.clone(), |run| Handling(handler).run(run))?;
        }
        if self.is_heard {
            let reached = occasion.reached.as_ref().unwrap_or(&run.machine.frame.targets).clone();
            reached.records().try_for_each(|character| self.tell(run, character, occasion))?;
        }
        run.notice()
    }

    /// Runs some of a handler. An effect may trigger another event, so what the frame said of the outer one is put back.
    pub fn within<T>(self, run: &mut Run, occasion: Occasion, work: impl FnOnce(&mut Run) -> T) -> T {
        let frame = &mut run.machine.frame;
        let spell = frame.spell;
        let hidden_spell = frame.spell.take_if(|_| self.hides_spell).or(frame.focus.hidden_spell);
        let Occasion { reached, values: event_values } = occasion;
        let focus = Focus { is_in_handler: true, reached, event_values, aim: None, hidden_spell };
        let outer = std::mem::replace(&mut frame.focus, focus);
        let outcome = work(run);
        run.machine.frame.spell = spell;
        run.machine.frame.focus = outer;
        outcome
    }

    /// Sets off the reactions of one whom it reaches.
    pub fn tell(self, run: &mut Run, character: RecordId, occasion: &Occasion) -> Outcome<()> {
        reactions::tell(run, character, self.event, &occasion.values)
    }
}

/// One handler, in the open frame.
#[derive(Clone, Copy)]
pub(crate) struct Handling<'a>(pub &'a Handler);

impl Handling<'_> {
    pub fn run(self, run: &mut Run) -> Outcome<()> {
        run.machine.reason = self.0.reason;
        let outcome = match &self.0.body {
            HandlerBody::Script(hook) => match run.engine.itself.upgrade() {
                Some(engine) => run.deeper(|run| engine.scripts.run(*hook, engine.clone(), run.machine)),
                None => Ok(()),
            },
            HandlerBody::Once(routine) => run_nested(run, routine),
            HandlerBody::ForEachTarget(routine) => self.for_each_target(run, routine),
        };
        outcome.map_err(|fault| self.blame(run, fault))
    }

    fn for_each_target(self, run: &mut Run, routine: &Routine) -> Outcome<()> {
        let reached = run.contextual(Contextual::Reached)?;
        if reached.items().is_empty() {
            run.machine.note(|| Note::NoTarget(self.0.reason));
        }
        for aim in reached.items() {
            let outer = run.machine.frame.focus.aim.replace(aim.clone());
            let outcome = run_nested(run, routine);
            run.machine.frame.focus.aim = outer;
            outcome?;
            run.notice()?;
        }
        Ok(())
    }

    /// The time between its ticks, if it ticks.
    pub fn interval(self, eval: &mut Eval) -> Outcome<Option<Number>> {
        let Trigger::Every(every) = &self.0.trigger else { return Ok(None) };
        super::schedule::interval(eval, every).map(Some).map_err(|fault| self.blame(eval, fault))
    }

    /// Names this handler in a fault, unless one further in is named already.
    #[cold]
    pub fn blame(self, eval: &Eval, fault: Box<Fault>) -> Box<Fault> {
        let code = fault.problem.code();
        let is_halt = fault.kind == FaultKind::Halted;
        if is_halt && code != Code::Limit || code == Code::HookFailed {
            return fault;
        }
        let program = eval.program();
        let frame = &eval.machine.frame;
        let reason = &program[self.0.reason];
        let owner = program.house_rule(reason.origin).or(frame.spell.map(|spell| program[spell].name.to_string()));
        let running = frame.running.filter(|_| frame.action.is_none() && !eval.machine.is_reacting).map(|entry| {
            RunningSpell { number: eval.state().value(entry, slot::NUMBER).clone(), clock: eval.state().clock() }
        });
        let has_own_help = running.is_some();
        let label = reason.label.clone();
        let Fault { kind, problem } = *fault;
        let mut problem = problem.within(|cause| HandlerFailed { label, owner, running, is_halt, cause });
        if has_own_help {
            problem.fix = None;
        }
        if problem.marks.is_empty() {
            problem.lead_with(self.0.span, None);
        }
        let kind = match kind {
            FaultKind::Halted => FaultKind::Halted,
            FaultKind::Refused if code == Code::Refused => FaultKind::Refused,
            _ => FaultKind::Failed,
        };
        Fault::new(kind, problem)
    }
}
