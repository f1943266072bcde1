//! Runs instructions: the only code that rolls and writes.

use super::{Fault, Linked, Note, Outcome, Run, Write};
use crate::base::problem::Problem;
use crate::base::value::{RecordId, Value};
use crate::ir::{Contextual, ExprKind, Formula, Instruction, Op, Routine, RuleId};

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

impl Run<'_> {
    #[inline]
    pub(super) fn run(&mut self, routine: &Routine) -> Outcome<()> {
        let mut at = 0;
        while let Some(instruction) = routine.code.get(at) {
            at = self.execute(instruction)?.after(at);
        }
        Ok(())
    }

    /// Runs a routine that may already be running further up: one ending can set off another.
    pub(super) fn run_nested(&mut self, routine: &Routine) -> Outcome<()> {
        self.spend(routine.code.len())?;
        let saved = self.machine.locals[routine.locals.clone()].to_vec();
        let outcome = self.run(routine);
        self.machine.locals[routine.locals.clone()].clone_from_slice(&saved);
        outcome
    }

    #[inline(always)]
    pub fn execute(&mut self, instruction: &Instruction) -> Outcome<Next> {
        self.machine.reason = instruction.reason;
        match &instruction.op {
            Op::Let(names, formula) if names.len() == 1 && self.machine.notes.is_none() => {
                self.engine.linked(formula).store(self, self.engine.program[names[0]].slot)?;
            }
            Op::Let(names, formula) => self.let_values(names, formula)?,
            Op::JumpUnless(condition, to) => {
                return Ok(if self.holds(condition)? { Next::Onward } else { Next::To(*to) });
            }
            Op::Write { record, field, operator, value, mode } => {
                let record = self.record(record)?;
                match &**self.engine.linked(value) {
                    Linked::Whole(value) => value.get(self).and_then(|value| {
                        self.assign_whole(record, *field, *operator, value, *mode, instruction.span)
                    })?,
                    value => {
                        let value = value.value(self)?;
                        let span = instruction.span;
                        self.assign(Write { record, field: *field, operator: *operator, value, mode: *mode, span })?
                    }
                }
            }
            Op::Jump(to) => return self.spend(10).map(|()| Next::To(*to)),
            _ => return self.execute_rare(instruction),
        }
        Ok(Next::Onward)
    }

    #[inline(never)]
    fn execute_rare(&mut self, instruction: &Instruction) -> Outcome<Next> {
        let (span, reason) = (instruction.span, instruction.reason);
        match &instruction.op {
            Op::Let(..) | Op::Jump(_) | Op::JumpUnless(..) | Op::Write { .. } => {}
            Op::Blank(names) => {
                for &name in names {
                    self.machine.frame.cells[self.engine.program[name].slot].get_or_insert(Value::None);
                }
            }
            Op::Assign(local, formula) => self.machine.locals[local.0 as usize] = self.value(formula)?,
            Op::Next { list, index, item, done } => {
                let locals = &mut self.machine.locals;
                let at = locals[index.0 as usize].as_whole().unwrap_or(0);
                let next = locals[list.0 as usize].items().get(at as usize).cloned();
                self.machine.about = next.clone().filter(|next| next.record().is_some()).unwrap_or_default();
                let Some(next) = next else { return Ok(Next::To(*done)) };
                (locals[item.0 as usize], locals[index.0 as usize]) = (next, Value::whole(at + 1));
            }
            Op::Start { owner, kind, on, lasting, fields } => {
                let length = self.optional(lasting.as_ref())?.unwrap_or_default();
                if !length.is_word("instant") {
                    let subjects = self.optional(on.as_ref())?.unwrap_or_else(|| self.machine.frame.targets.clone());
                    self.machine.about = if let Value::Dice(dice) = &length {
                        Value::Text(format!("lasts {dice}").into())
                    } else {
                        Value::None
                    };
                    let length = self.roll(length, span)?;
                    self.machine.about = Value::None;
                    let (owner, fields) = (self.record(owner)?, self.fields(fields)?);
                    self.start(owner, *kind, subjects, length, fields, span)?;
                }
            }
            Op::AddPart { owner, kind, name, fields } => {
                let (owner, name, fields) = (self.record(owner)?, self.value(name)?, self.fields(fields)?);
                self.add_part(owner, *kind, &name, fields)?;
            }
            Op::End(entries) => self.value(entries)?.records().try_for_each(|entry| self.end(entry, true, None))?,
            Op::Fire(event, on) => {
                let program = self.program();
                let handlers = [
                    self.machine.frame.spell.map(|spell| &program[spell].handlers),
                    self.machine.frame.action.map(|action| &program[action].handlers),
                ];
                if handlers.into_iter().flatten().any(|handlers| Self::has_event(handlers, *event)) {
                    let reached = self.optional(on.as_ref())?;
                    self.fire(event.as_str(), reached)?;
                }
            }
            Op::Say(text) if self.machine.notes.is_some() => {
                let text = self.text(text)?;
                self.note(|| Note::Said(text, reason));
            }
            // Worked out even when nobody listens, so that a cast fails alike with and without a receipt.
            Op::Say(text) => _ = self.value(text)?,
            Op::Refuse { code, message, help } => {
                let check = &self.program()[reason];
                let of = self.program().house_rule(check.origin).map(|name| format!(" of {name}")).unwrap_or_default();
                let problem =
                    Problem::new(*code, self.text(message)?).mark(span, format!("rule `{}`{of}", check.label));
                return Err(Fault::refused(problem.maybe_help(help.as_ref().map(|help| self.text(help)).transpose()?)));
            }
            Op::Offer { action, goal } => self.note(|| Note::Offered(*action, *goal)),
            Op::Stop => return Ok(Next::To(usize::MAX)),
        }
        Ok(Next::Onward)
    }

    #[inline(never)]
    fn let_values(&mut self, names: &[RuleId], formula: &Formula) -> Outcome<()> {
        let earlier = self.machine.notes.as_ref().map_or(0, Vec::len);
        let value = self.value(formula)?;
        for note in self.machine.notes.iter_mut().flat_map(|notes| &mut notes[earlier..]) {
            if let Note::Rolled(roll) = note {
                roll.value = names.first().copied();
            }
        }
        let (program, cells) = (self.program(), &mut self.machine.frame.cells);
        match names {
            [only] => cells[program[*only].slot] = Some(value),
            _ if names.len() != value.items().len() => {
                return Err(Fault::broken(
                    formula.expr.span,
                    format!("this gives {} values, for {} names", value.items().len(), names.len()),
                ));
            }
            _ => {
                names.iter().zip(value.items()).for_each(|(name, item)| cells[program[*name].slot] = Some(item.clone()))
            }
        }
        Ok(())
    }

    #[inline]
    fn record(&mut self, formula: &Formula) -> Outcome<RecordId> {
        if let ExprKind::Contextual(Contextual::Caster) = formula.expr.kind {
            return Ok(self.machine.frame.caster);
        }
        self.value(formula)?.record().ok_or_else(|| {
            Fault::unfit(formula.expr.span, &Value::None, "this is `none`, so there is nothing to change")
        })
    }

    fn optional(&mut self, formula: Option<&Formula>) -> Outcome<Option<Value>> {
        formula.map(|formula| self.value(formula)).transpose()
    }

    fn fields(&mut self, fields: &[(RuleId, Formula)]) -> Outcome<Vec<(RuleId, Value)>> {
        fields.iter().map(|(field, formula)| Ok((*field, self.value(formula)?))).collect()
    }
}
