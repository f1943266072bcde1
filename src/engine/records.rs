//! Making records: blank, from a sheet, or as a new part.

use super::holding::Holding;
use super::{Fault, Note, Outcome, Record, Refusal, Run, Stored};
use crate::base::problem::Problem;
use crate::base::source::Span;
use crate::base::value::{RecordId, SheetId, Value, Word};
use crate::ir::{Formula, KindId, Program, Role, RuleId, Sort, Written, slot};
use std::sync::Arc;

/// A record made in this transaction. Its fields need no journal, since taking the transaction back drops it.
#[derive(Clone, Copy)]
pub(super) struct NewRecord(pub RecordId);

impl NewRecord {
    pub fn blank(run: &mut Run, kind: KindId, name: Arc<str>, owner: RecordId, sheet: Option<SheetId>) -> Self {
        let program = run.program();
        let mut fields: Box<[_]> = vec![Stored::Default; program[kind].slots.len()].into();
        fields[slot::PRESENT] = Stored::Own(Value::YesNo(true));
        let namesake = sheet.map(|sheet| &program[sheet]).filter(|sheet| sheet.name == name);
        let key = namesake.map_or_else(|| Word::new(&name), |sheet| sheet.key);
        let is_character = program[kind].role == Role::Character;
        Self(run.machine.state.push(Record { kind, key, name, owner, is_character, sheet, fields }))
    }

    /// A copy of a sheet. Copies of its parts follow it.
    pub fn from_sheet(run: &mut Run, sheet: SheetId, name: Arc<str>, owner: RecordId) -> Self {
        let program = run.program();
        let kind = program[sheet].kind;
        let record = Self::blank(run, kind, name, owner, Some(sheet));
        for setting in &program[sheet].settings {
            let Written::Constant(value) = &setting.written else { continue };
            let value = match program[program[kind].slots[setting.slot]].sort {
                Sort::Holds(_) => {
                    let copy = |part: SheetId| Self::from_sheet(run, part, program[part].name.clone(), record.0);
                    Value::list(
                        value.items().iter().filter_map(Value::sheet).map(copy).map(|part| Value::Record(part.0)),
                    )
                }
                _ => value.clone(),
            };
            run.preset(record.0, setting.slot, value);
        }
        record
    }

    pub fn fill(self, run: &mut Run, fields: Vec<(RuleId, Value)>) {
        for (field, value) in fields {
            run.preset(self.0, run.program()[field].slot, value);
        }
    }

    pub fn roll(self, run: &mut Run, field: RuleId, dice: &Formula) -> Outcome<Value> {
        let rolls = run.machine.dice.rolls;
        let notes = run.machine.note_count();
        let about = std::mem::replace(&mut run.machine.about, Value::Record(self.0));
        let value = run.with_this(Value::Record(self.0), |run| run.value(dice));
        run.machine.about = about;
        run.machine.credit_rolls(notes, field);
        // Those who are there from the start must be the same in every game.
        if run.machine.is_laying_table && run.machine.dice.rolls != rolls {
            let record = &run.state()[self.0];
            let span = record.sheet.map_or(dice.expr.span, |sheet| run.program()[sheet].span);
            let error =
                Refusal::RolledForACharacter { character: record.name.clone(), field: run.program()[field].name };
            return Err(Fault::refused(Problem::of(error).at(span)));
        }
        value
    }

    /// Fills the fields that start at something, and checks what was written against its limits.
    pub fn initialise(self, run: &mut Run) -> Outcome<()> {
        let program = run.program();
        let record = self.0;
        for &field in &program[run.state()[record].kind].slots {
            let rule = &program[field];
            if rule.sort == Sort::Starting && run.state().get(record, rule.slot).is_none() {
                let value = match rule.body.as_ref().filter(|_| rule.rolls_default) {
                    Some(dice) => self.roll(run, field, dice)?,
                    None => run.get(&Value::Record(record), field)?,
                };
                run.preset(record, rule.slot, value);
            }
            if rule.is_writable()
                && let Some(value) = run.state().get(record, rule.slot).cloned()
                && let Some(allowed) =
                    run.with_this(Value::Record(record), |run| run.objection(&rule.domain, &value))?
            {
                let sheet = run.state()[record].sheet.map(|sheet| &program[sheet]);
                let span = sheet
                    .map_or(Span::NOWHERE, |sheet| sheet.setting(rule.slot).map_or(sheet.span, |setting| setting.span));
                let upper_limit =
                    rule.domain.high.as_ref().and_then(|high| high.expr.rule()).map(|limit| program[limit].name);
                let place = run.place_name(record, field);
                let error = Refusal::SheetOutOfRange { place, value: run.written(&value), allowed, upper_limit };
                return Err(Fault::refused(Problem::of(error).at(span)));
            }
        }
        Ok(())
    }
}

/// A part that its owner's sheet does not have.
pub(super) struct NewPart<'v> {
    pub owner: RecordId,
    pub kind: KindId,
    pub name: &'v Value,
    pub fields: Vec<(RuleId, Value)>,
}

impl NewPart<'_> {
    pub fn add(self, run: &mut Run) -> Outcome<RecordId> {
        let spell = self.check(run).map_err(|refusal| Fault::refused(Problem::of(refusal)))?;
        let name = spell.map_or_else(|| run.name_of(self.name).into(), |spell| run.program()[spell].name.clone());
        let part = NewRecord::blank(run, self.kind, name, self.owner, None);
        if let Some(spell) = spell {
            run.preset(part.0, slot::SPELL, Value::Sheet(spell));
        }
        part.fill(run, self.fields);
        let holding = Holding::of(run, part.0);
        holding.add(run)?;
        part.initialise(run)?;
        holding.settle_limits(run)?;
        let reason = run.machine.reason;
        run.machine.note(|| Note::Joined(part.0, reason));
        Ok(part.0)
    }

    /// Gives the spell that it is named after, if parts of its kind are.
    fn check(&self, run: &Run) -> Result<Option<SheetId>, Refusal> {
        let program = run.program();
        let kind = &program[self.kind];
        let list = kind.holder.map_or(0, |(_, field)| program[field].slot);
        if run.part(run.state().value(self.owner, list), self.name) != Value::None {
            let owner = run.state()[self.owner].name.clone();
            return Err(Refusal::DuplicatePart { owner, kind: kind.name, name: run.name_of(self.name) });
        }
        check_complete(program, self.kind, &self.fields)?;
        if kind.role != (Role::Part { of_spell: true }) {
            return Ok(None);
        }
        let spell = run.key_of(self.name).and_then(|key| program[kind.system].spells.get(&key));
        spell.map(|&spell| Some(spell)).ok_or_else(|| Refusal::PartOfUnknownSpell { name: run.name_of(self.name) })
    }
}

pub(super) fn take_part(run: &mut Run, part: RecordId) -> Outcome<()> {
    if !run.state().is_present(part) {
        return Ok(());
    }
    let holding = Holding::of(run, part);
    holding.remove(run);
    run.machine.note(|| Note::Left(part));
    holding.settle_limits(run)
}

/// Each field that has no default must be given.
pub(super) fn check_complete(program: &Program, kind: KindId, fields: &[(RuleId, Value)]) -> Result<(), Refusal> {
    let is_missing = |field: &&RuleId| {
        let rule = &program[**field];
        rule.is_writable() && rule.body.is_none() && fields.iter().all(|own| own.0 != **field)
    };
    match program[kind].slots.iter().find(is_missing) {
        Some(&missing) => Err(Refusal::PartLacksField { kind: program[kind].name, field: program[missing].name }),
        None => Ok(()),
    }
}
