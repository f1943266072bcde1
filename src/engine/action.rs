//! An action from start to finish: its options, its checks, its steps, its conclusion.

use super::Answers;
use super::entry::Entry;
use super::handlers::{Firing, Occasion};
use super::options::Admission;
use super::steps::{execute, run_routine};
use super::{Fault, FaultKind, Outcome, Refusal, Run};
use crate::base::problem::Problem;
use crate::base::value::{RecordId, SheetId, Value, Word};
use crate::ir::{ActionId, Domain, Op, Program, RuleId, Sort};

/// An action with everything that was typed for it, resolved.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Call {
    pub action: ActionId,
    pub caster: RecordId,
    pub spell: Option<SheetId>,
    pub subject: Option<RecordId>,
    /// `none` or a list.
    pub targets: Value,
    /// What was named after `on` and is no character of the action's system.
    pub outsiders: Vec<std::sync::Arc<str>>,
    pub options: Vec<(RuleId, Value)>,
    pub choices: Vec<(Word, Value)>,
    pub answers: Answers,
    /// The clock set it off.
    pub unasked: bool,
}

/// What `name=value` sets: an option, a choice of the spell, or both where they share a name.
#[derive(Clone, Copy)]
pub(crate) struct Choosable {
    name: Word,
    pub option: Option<RuleId>,
    pub is_choice: bool,
}

impl Call {
    pub fn choosable<'p>(&self, program: &'p Program, name: Word) -> Option<(Choosable, &'p Domain)> {
        let spell = self.spell.map(|spell| &program[spell]).filter(|spell| spell.action == Some(self.action));
        let choice = spell.and_then(|spell| spell.choices.iter().find(|choice| choice.name == name));
        let option = program[self.action].options.iter().copied().find(|&option| program[option].name == name);
        let domain = choice.map(|choice| &choice.domain).or(option.map(|option| &program[option].domain))?;
        Some((Choosable { name, option, is_choice: choice.is_some() }, domain))
    }

    pub fn choose(&mut self, Choosable { name, option, is_choice }: Choosable, value: Value) {
        if is_choice {
            self.choices.retain(|earlier| earlier.0 != name);
            self.choices.push((name, value.clone()));
        }
        self.options.retain(|earlier| Some(earlier.0) != option);
        if let Some(option) = option {
            self.options.push((option, value));
        }
    }

    /// A check that refuses whatever is chosen comes before a question about a choice. And a limit that cannot be
    /// worked out usually rests on something that a check refuses in plain words.
    #[cold]
    fn likelier_cause(&self, run: &mut Run, fault: Box<Fault>) -> Outcome<Box<Fault>> {
        let program = run.program();
        // A check would read such an option's own default, and not what is still to be chosen.
        let stands_in = |name: Word| {
            let option = program.value(self.action, name).map(|option| &program[option]);
            let is_written = |field: RuleId| self.spell.is_some_and(|spell| run.is_written(spell, field));
            option.is_some_and(|option| {
                option.body.is_some() && !matches!(option.sort, Sort::Option(Some(field)) if is_written(field))
            })
        };
        match fault.kind {
            FaultKind::Broken | FaultKind::MetNone => {}
            FaultKind::Missing(name) if !stands_in(name) => {}
            _ => return Ok(fault),
        }
        let checks = &program[self.action].checks.code;
        let mut at = 0;
        while let Some(instruction) = checks.get(at) {
            at = match (execute(run, instruction), &instruction.op) {
                (Ok(next), _) => next.after(at),
                (Err(halt), _) if halt.kind == FaultKind::Halted => return Err(halt),
                (Err(_), Op::JumpUnless(_, past)) => *past,
                (Err(refusal), _) if refusal.kind == FaultKind::Refused => return Ok(refusal),
                (Err(_), _) => at + 1,
            };
        }
        Ok(fault)
    }
}

impl Run<'_> {
    #[inline]
    pub fn perform(&mut self, call: &Call) -> Outcome<()> {
        self.open(call);
        self.carry_out(call)
    }

    /// All of an action whose frame is open.
    #[inline]
    pub(super) fn carry_out(&mut self, call: &Call) -> Outcome<()> {
        self.check(call)?;
        run_routine(self, &self.program()[call.action].steps)?;
        if let Some(firing) = Firing::always(self.program(), &self.machine.frame) {
            firing.run(self, &Occasion::default())?;
        }
        self.close()
    }

    /// Sets the frame, with no checks. The action's rules can then be read.
    #[inline]
    pub fn open(&mut self, call: &Call) {
        let program = self.program();
        let machine = &mut *self.machine;
        machine.frame.open(call, program, &machine.state);
    }

    /// All that comes before the dice: the action is refused, or it may go ahead.
    #[inline]
    pub fn begin(&mut self, call: &Call) -> Outcome<()> {
        self.open(call);
        self.check(call)
    }

    #[inline]
    fn check(&mut self, call: &Call) -> Outcome<()> {
        // What the clock sets off is part of a command, whose answers go on.
        if !call.unasked {
            self.machine.decisions.start(&call.answers);
        }
        self.admit(call)?;
        run_routine(self, &self.program()[call.action].checks)
    }

    /// Completes the open frame's choices, and refuses what was typed if it is out of bounds.
    #[inline]
    pub fn admit(&mut self, call: &Call) -> Outcome<()> {
        let action = &self.program()[call.action];
        if action.has_one_target() && call.targets.items().len() != 1 {
            return Err(Fault::refused(Problem::of(Refusal::NeedsOneTarget { action: action.name })));
        }
        Admission::new(self).check(call).or_else(|fault| Err(call.likelier_cause(self, fault)?))
    }

    /// All that comes after the `always` handlers.
    #[inline]
    pub fn close(&mut self) -> Outcome<()> {
        let frame = &self.machine.frame;
        if let Some(started) = frame.running.filter(|&entry| Some(entry) != frame.subject) {
            Entry(started).complete(self)?;
        }
        self.notice()
    }
}
