//! Running hooks and effects. An effect is instructions like any step, so it can be paused between two of them.

use super::error::RunningSpell;
use super::steps::execute;
use super::{Eval, Fault, FaultKind, HandlerFailed, Note, Outcome, Run, reactions};
use crate::base::code::Code;
use crate::base::value::{Number, Value, Word};
use crate::ir::{Audience, Contextual, Handler, HandlerBody, Routine, Trigger, slot};

/// A point in the handling of one event. Cursors are ordered as they are reached, but for loops.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Cursor {
    /// Among the spell's handlers and then the action's. One past the last is the reactions.
    pub handler: usize,
    /// Among those whom the event reaches.
    pub target: usize,
    pub at: usize,
}

/// Asked before each hook, each instruction of an effect, and, with no handler, each character's reactions.
pub(crate) trait Pause: FnMut(&Run, Option<&Handler>, Cursor) -> bool {}

impl<F: FnMut(&Run, Option<&Handler>, Cursor) -> bool> Pause for F {}

fn never(_: &Run, _: Option<&Handler>, _: Cursor) -> bool {
    false
}

/// Whom an event reaches, and its values.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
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
pub(crate) struct Firing<'a> {
    event: &'static str,
    of_spell: &'a [Handler],
    of_action: &'a [Handler],
    pub occasion: Occasion,
    is_heard: bool,
    hides_spell: bool,
}

impl<'a> Firing<'a> {
    /// `None` if nothing handles the event.
    #[inline]
    pub fn of(eval: &Eval<'a>, event: &'static str) -> Option<Self> {
        let program = eval.program();
        let frame = &eval.machine.frame;
        let of_spell = frame.spell.map_or(&[][..], |spell| &program[spell].handlers);
        // Once its cast is over, a spell still has the handlers of the action that cast it.
        let action = frame.action.or_else(|| program[frame.spell?].action);
        let of_action = action.map_or(&[][..], |action| &program[action].handlers);
        let is_heard = program.listening.events.iter().any(|heard| *heard == event);
        let is_handled = is_heard || of_spell.iter().chain(of_action).any(|handler| handler.handles(event));
        is_handled.then(|| Self {
            event,
            of_spell,
            of_action,
            occasion: Occasion::default(),
            is_heard,
            hides_spell: false,
        })
    }

    /// The event that follows an action's last step.
    #[inline]
    pub fn always(eval: &Eval<'a>) -> Option<Self> {
        let mut firing = Self::of(eval, "always")?;
        let frame = &eval.machine.frame;
        // A spell's own `always` belongs to its cast, not to each later action on it.
        firing.hides_spell = frame.spell.is_some_and(|spell| eval.program()[spell].action != frame.action);
        Some(firing)
    }

    pub fn run(&self, run: &mut Run) -> Outcome<()> {
        self.resume(run, Cursor::default(), &mut never).map(drop)
    }

    /// Runs from `from` until it is done, or until `pause` says to stop before the cursor that is returned.
    pub fn resume(&self, run: &mut Run, from: Cursor, pause: &mut impl Pause) -> Outcome<Option<Cursor>> {
        let start_of =
            |handler: usize| if handler == from.handler { from } else { Cursor { handler, ..Cursor::default() } };
        let first = from.handler.max(if self.hides_spell { self.of_spell.len() } else { 0 });
        for (index, handler) in self.of_spell.iter().chain(self.of_action).enumerate().skip(first) {
            if handler.handles(self.event)
                && let Some(paused) = self.handle(run, handler, start_of(index), pause)?
            {
                return Ok(Some(paused));
            }
        }
        if self.is_heard
            && let Some(paused) = self.announce(run, start_of(self.of_spell.len() + self.of_action.len()), pause)?
        {
            return Ok(Some(paused));
        }
        run.notice().map(|()| None)
    }

    /// An effect may trigger another event, so what the frame said of the outer one is put back.
    fn handle(
        &self,
        run: &mut Run,
        handler: &Handler,
        from: Cursor,
        pause: &mut impl Pause,
    ) -> Outcome<Option<Cursor>> {
        let frame = &mut run.machine.frame;
        let spell = frame.spell;
        frame.spell = spell.filter(|_| !self.hides_spell);
        let reached = std::mem::replace(&mut frame.reached, self.occasion.reached.clone());
        let values = std::mem::replace(&mut frame.event_values, self.occasion.values.clone());
        let aim = frame.aim.take();
        let outcome = Handling(handler).resume(run, from, pause);
        let frame = &mut run.machine.frame;
        frame.spell = spell;
        frame.reached = reached;
        frame.event_values = values;
        frame.aim = aim;
        outcome
    }

    fn announce(&self, run: &mut Run, from: Cursor, pause: &mut impl Pause) -> Outcome<Option<Cursor>> {
        let reached = self.occasion.reached.as_ref().unwrap_or(&run.machine.frame.targets).clone();
        for (target, character) in reached.records().enumerate().skip(from.target) {
            let cursor = Cursor { target, ..from };
            if pause(run, None, cursor) {
                return Ok(Some(cursor));
            }
            reactions::tell(run, character, self.event, &self.occasion.values)?;
        }
        Ok(None)
    }
}

/// One handler, in the open frame.
#[derive(Clone, Copy)]
pub(super) struct Handling<'a>(pub &'a Handler);

impl Handling<'_> {
    pub fn run(self, run: &mut Run) -> Outcome<()> {
        self.resume(run, Cursor::default(), &mut never).map(drop)
    }

    fn resume(self, run: &mut Run, from: Cursor, pause: &mut impl Pause) -> Outcome<Option<Cursor>> {
        run.machine.reason = self.0.reason;
        let outcome = match &self.0.body {
            HandlerBody::Script(_) if pause(run, Some(self.0), from) => Ok(Some(from)),
            HandlerBody::Script(hook) => match run.engine.itself.upgrade() {
                Some(engine) => run.deeper(|run| engine.scripts.run(*hook, engine.clone(), run.machine)).map(|()| None),
                None => Ok(None),
            },
            HandlerBody::Once(routine) => self.effect(run, routine, from, pause),
            HandlerBody::ForEachTarget(routine) => self.for_each_target(run, routine, from, pause),
        };
        outcome.map_err(|fault| self.blame(run, fault))
    }

    fn for_each_target(
        self,
        run: &mut Run,
        routine: &Routine,
        from: Cursor,
        pause: &mut impl Pause,
    ) -> Outcome<Option<Cursor>> {
        let reached = run.contextual(Contextual::Reached)?;
        if reached.items().is_empty() {
            run.machine.note(|| Note::NoTarget(self.0.reason));
        }
        for (target, aim) in reached.items().iter().enumerate().skip(from.target) {
            let cursor = if target == from.target { from } else { Cursor { target, at: 0, ..from } };
            let outer = run.machine.frame.aim.replace(aim.clone());
            let outcome = self.effect(run, routine, cursor, pause);
            run.machine.frame.aim = outer;
            if let Some(paused) = outcome? {
                return Ok(Some(paused));
            }
            run.notice()?;
        }
        Ok(None)
    }

    /// The effect may already be running further up, so its locals are put back, unless it pauses and still needs them.
    fn effect(
        self,
        run: &mut Run,
        routine: &Routine,
        mut cursor: Cursor,
        pause: &mut impl Pause,
    ) -> Outcome<Option<Cursor>> {
        run.spend(routine.code.len())?;
        let saved = run.machine.locals[routine.locals.clone()].to_vec();
        let outcome = loop {
            let Some(instruction) = routine.code.get(cursor.at) else { break Ok(None) };
            if pause(run, Some(self.0), cursor) {
                return Ok(Some(cursor));
            }
            match execute(run, instruction) {
                Ok(next) => cursor.at = next.after(cursor.at),
                Err(fault) => break Err(fault),
            }
        };
        run.machine.locals[routine.locals.clone()].clone_from_slice(&saved);
        outcome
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
