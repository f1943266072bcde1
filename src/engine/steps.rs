//! The instruction interpreter.

use super::decisions::Asking;
use super::entry::NewEntry;
use super::handlers::{Firing, Occasion};
use super::options::Admission;
use super::{Eval, Fault, Linked, Note, Outcome, Refusal, Roller, RuleError, Run, Write, unless_unknown};
use crate::base::code::Code;
use crate::base::problem::Problem;
use crate::base::source::Span;
use crate::base::value::{RecordId, Value};
use crate::ir::{Contextual, ExprKind, Formula, Instruction, Op, ReasonId, Routine, RuleId};

/// Where to go after an instruction.
#[derive(Clone, Copy)]
pub(crate) enum Next {
    Onward,
    To(usize),
}

impl Next {
    #[inline]
    pub fn after(self, at: usize) -> usize {
        match self {
            Self::Onward => at + 1,
            Self::To(to) => to,
        }
    }
}

#[inline]
pub(super) fn run_routine(run: &mut Run, routine: &Routine) -> Outcome<()> {
    let mut at = 0;
    while let Some(instruction) = routine.code.get(at) {
        at = execute(run, instruction)?.after(at);
    }
    Ok(())
}

/// Runs a routine that may already be running further up: one ending can set off another.
pub(super) fn run_nested(run: &mut Run, routine: &Routine) -> Outcome<()> {
    run.spend(routine.code.len())?;
    let saved = run.machine.locals[routine.locals.clone()].to_vec();
    let outcome = run_routine(run, routine);
    run.machine.locals[routine.locals.clone()].clone_from_slice(&saved);
    outcome
}

#[cfg(feature = "hooks")]
pub(super) fn run_procedure(run: &mut Run, procedure: &crate::ir::Procedure, arguments: Vec<Value>) -> Outcome<Value> {
    let routine = &procedure.routine;
    run.spend(routine.code.len())?;
    let saved = run.machine.locals[routine.locals.clone()].to_vec();
    let reason = run.machine.reason;
    for ((local, _), argument) in procedure.parameters.iter().zip(arguments) {
        run.machine.locals[local.0 as usize] = argument;
    }
    let outcome = run_routine(run, routine);
    let result = procedure.result.map(|result| run.machine.locals[result.0 as usize].clone());
    run.machine.locals[routine.locals.clone()].clone_from_slice(&saved);
    run.machine.reason = reason;
    outcome.map(|()| result.unwrap_or_default())
}

/// The common instructions are inlined into each caller's loop, and the rest are left to [`Step`].
#[inline(always)]
pub(crate) fn execute(run: &mut Run, instruction: &Instruction) -> Outcome<Next> {
    let engine = run.engine;
    let span = instruction.span;
    run.machine.reason = instruction.reason;
    match &instruction.op {
        Op::Let(names, formula) if names.len() == 1 && run.machine.notes.is_none() => {
            engine.linked(formula).store(run, engine.program[names[0]].slot)?;
        }
        Op::JumpUnless(condition, to) => return Ok(if run.holds(condition)? { Next::Onward } else { Next::To(*to) }),
        &Op::Write { ref record, field, operator, ref value, mode } => {
            let record = record_of(run, record)?;
            match &**engine.linked(value) {
                Linked::Whole(value) => {
                    Write { record, field, operator, value: value.get(run)?, mode, span }.apply_whole(run)?
                }
                value => Write { record, field, operator, value: value.value(run)?, mode, span }.apply(run)?,
            }
        }
        Op::Jump(to) => return run.spend(10).map(|()| Next::To(*to)),
        op => return Step { run, span, reason: instruction.reason }.execute(op),
    }
    Ok(Next::Onward)
}

#[inline]
fn record_of(eval: &mut Eval, formula: &Formula) -> Outcome<RecordId> {
    if let ExprKind::Contextual(Contextual::Caster) = formula.expr.kind {
        return Ok(eval.machine.frame.caster);
    }
    as_record(&eval.value(formula)?, formula)
}

#[inline]
fn as_record(value: &Value, formula: &Formula) -> Outcome<RecordId> {
    value.record().ok_or_else(|| Fault::unfit(formula.expr.span, &Value::None, RuleError::NoRecord))
}

/// An [`Op::Write`] whose two formulas have been worked out. Says whether it would go through whatever the field held.
pub(crate) fn write_to(run: &mut Run, instruction: &Instruction, holder: &Value, value: Value) -> Outcome<bool> {
    let &Op::Write { ref record, field, operator, mode, .. } = &instruction.op else { return Ok(false) };
    let write = Write { record: as_record(holder, record)?, field, operator, value, mode, span: instruction.span };
    write.apply(run).map(|()| write.is_sure(run.program()))
}

/// An [`Op::Start`] whose subjects have been worked out.
pub(crate) fn start_on(run: &mut Run, instruction: &Instruction, subjects: Value) -> Outcome<()> {
    Step { run, span: instruction.span, reason: instruction.reason }.start(&instruction.op, Some(subjects))
}

/// One of the rarer instructions, being run.
struct Step<'r, 'a> {
    run: &'r mut Run<'a>,
    span: Span,
    reason: ReasonId,
}

impl Step<'_, '_> {
    #[inline(never)]
    fn execute(&mut self, op: &Op) -> Outcome<Next> {
        let program = self.run.program();
        match op {
            Op::Jump(_) | Op::JumpUnless(..) | Op::Write { .. } => {}
            Op::Let(names, formula) => self.let_values(names, formula)?,
            &Op::Change(variable, ref formula) => {
                self.let_values(&[variable], formula)?;
                for &stale in &program[variable].dependents {
                    self.run.machine.frame.cells[program[stale].slot] = None;
                }
            }
            &Op::RollDefault(option, ref dice) => self.roll_default(option, dice)?,
            Op::Ask(ask) => self.run.machine.locals[ask.answer.0 as usize] = Asking::new(self.run, ask)?.answer()?,
            Op::LeaveLoop => self.run.machine.about = Value::None,
            Op::Notice => self.run.notice()?,
            Op::Blank(names) => {
                for &name in names {
                    self.run.machine.frame.cells[program[name].slot].get_or_insert(Value::None);
                }
            }
            Op::Assign(local, formula) => self.run.machine.locals[local.0 as usize] = self.run.value(formula)?,
            Op::Next { list, index, item, done } => {
                let machine = &mut *self.run.machine;
                let at = machine.locals[index.0 as usize].as_whole().unwrap_or(0);
                let next = machine.locals[list.0 as usize].items().get(at as usize).cloned();
                machine.about = next.clone().filter(|next| next.record().is_some()).unwrap_or_default();
                let Some(next) = next else { return Ok(Next::To(*done)) };
                machine.locals[item.0 as usize] = next;
                machine.locals[index.0 as usize] = Value::whole(at + 1);
            }
            Op::Start { .. } => self.start(op, None)?,
            Op::AddPart { owner, kind, name, fields } => {
                let owner = record_of(self.run, owner)?;
                let name = self.run.value(name)?;
                let fields = self.fields(fields)?;
                self.run.add_part(owner, *kind, &name, fields)?;
            }
            Op::End(entries) => {
                for entry in self.run.value(entries)?.records() {
                    self.run.end(entry, true, None)?;
                }
            }
            Op::Fire(event, audience) => {
                if let Some(firing) = Firing::of(program, &self.run.machine.frame, event.as_str()) {
                    let occasion = Occasion::of(self.run, audience)?;
                    self.run.deeper(|run| firing.run(run, &occasion))?;
                }
            }
            Op::Say(text) if self.run.machine.notes.is_some() => {
                let text = self.run.text(text)?;
                let about = self.run.machine.about.record();
                self.run.machine.note(|| Note::Said(text, self.reason, about));
            }
            // Worked out even when nobody listens, so that a cast fails alike with and without a receipt.
            Op::Say(text) => _ = self.run.value(text)?,
            Op::Refuse { code, message, help } => return Err(self.refusal(*code, message, help.as_ref())?),
            Op::Offer { action, goal } => self.run.machine.note(|| Note::Offered(*action, *goal)),
            Op::Stop => return Ok(Next::To(usize::MAX)),
        }
        Ok(Next::Onward)
    }

    fn start(&mut self, op: &Op, subjects: Option<Value>) -> Outcome<()> {
        let Op::Start { owner, kind, on, lasting, fields } = op else { return Ok(()) };
        let length = self.optional(lasting.as_ref())?.unwrap_or_default();
        if length.is_word("instant") {
            return Ok(());
        }
        let subjects = match subjects {
            Some(given) => given,
            None => self.optional(on.as_ref())?.unwrap_or_else(|| self.run.machine.frame.targets.clone()),
        };
        let length = self.roll_length(length)?;
        let owner = record_of(self.run, owner)?;
        let fields = self.fields(fields)?;
        NewEntry { owner, kind: *kind, subjects, length, fields, span: self.span }.start(self.run)
    }

    fn let_values(&mut self, names: &[RuleId], formula: &Formula) -> Outcome<()> {
        let earlier = self.run.machine.note_count();
        let value = self.run.value(formula)?;
        if let Some(&first) = names.first() {
            self.run.machine.credit_rolls(earlier, first);
        }
        let values = if names.len() == 1 { std::slice::from_ref(&value) } else { value.items() };
        if values.len() != names.len() {
            return Err(Fault::broken(
                formula.expr.span,
                RuleError::Unpacking { values: values.len(), names: names.len() },
            ));
        }
        let program = self.run.program();
        for (name, value) in names.iter().zip(values) {
            self.run.machine.frame.cells[program[*name].slot] = Some(value.clone());
        }
        Ok(())
    }

    fn roll_default(&mut self, option: RuleId, dice: &Formula) -> Outcome<()> {
        if unless_unknown(self.run.cell(option))?.is_some() {
            return Ok(());
        }
        self.let_values(&[option], dice)?;
        let value = self.run.cell(option)?;
        let option = &self.run.program()[option];
        Admission::new(self.run).admit(option.name, &option.domain, &value)
    }

    fn roll_length(&mut self, length: Value) -> Outcome<Value> {
        self.run.machine.about = match &length {
            Value::Dice(dice) => Value::Text(format!("lasts {dice}").into()),
            _ => Value::None,
        };
        let length = Roller::new(self.run, self.span).roll(length)?;
        self.run.machine.about = Value::None;
        Ok(length)
    }

    fn refusal(&mut self, code: Code, message: &Formula, help: Option<&Formula>) -> Outcome<Box<Fault>> {
        let program = self.run.program();
        let check = &program[self.reason];
        let message = self.run.text(message)?;
        let help = help.map(|help| self.run.text(help)).transpose()?;
        let house_rule = program.house_rule(check.origin);
        let refusal = Refusal::ByRule { code, message, help, rule: check.label.clone(), house_rule };
        Ok(Fault::refused(Problem::of(refusal).at(self.span)))
    }

    fn optional(&mut self, formula: Option<&Formula>) -> Outcome<Option<Value>> {
        formula.map(|formula| self.run.value(formula)).transpose()
    }

    fn fields(&mut self, fields: &[(RuleId, Formula)]) -> Outcome<Vec<(RuleId, Value)>> {
        fields.iter().map(|(field, formula)| Ok((*field, self.run.value(formula)?))).collect()
    }
}
