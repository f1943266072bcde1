//! Changes that last until a spell ends, and are then taken back in whatever order spells end.

use super::write::clamped;
use super::{Fault, Outcome, Run};
use crate::diagnostic::Problem;
use crate::ir::{RuleId, slot};
use crate::source::Span;
use crate::value::{Arithmetic, RecordId, Value, Word};

/// Kept in the state as a list, and by the field's name, so that it is undone and saved like any value.
#[derive(Clone)]
pub(crate) struct Loan {
    pub record: RecordId,
    pub field: Word,
    /// Counts up among the loans on one field.
    pub order: i64,
    /// `None` if the field followed its default.
    stored: Option<Value>,
    /// What was added, for a bonus; a field that was simply set has none.
    pub bonus: Value,
    pub after: Value,
}

impl Loan {
    pub fn read(value: &Value) -> Option<Self> {
        let [record, Value::Word(field), order, stored, bonus, after] = value.items() else { return None };
        let (stored, bonus, after) = (stored.items().first().cloned(), bonus.clone(), after.clone());
        Some(Self { record: record.record()?, field: *field, order: order.as_whole()?, stored, bonus, after })
    }

    fn value(self) -> Value {
        Value::list([
            Value::Record(self.record),
            Value::Word(self.field),
            Value::whole(self.order),
            Value::list(self.stored),
            self.bonus,
            self.after,
        ])
    }
}

impl Run<'_> {
    fn loans(&self, entry: RecordId) -> Vec<Loan> {
        self.state().value(entry, slot::LOANS).items().iter().filter_map(Loan::read).collect()
    }

    /// Every loan on one field, earliest first, with its entry and its place there.
    fn loans_on(&mut self, record: RecordId, field: Word) -> Outcome<Vec<(RecordId, usize, Loan)>> {
        let entries = self.running_spells();
        let loans = entries.iter().flat_map(|&entry| {
            self.loans(entry).into_iter().enumerate().map(move |(index, loan)| (entry, index, loan))
        });
        let mut loans: Vec<_> = loans.collect();
        self.spend(self.state().headcount() + 8 * loans.len())?;
        loans.retain(|(_, _, loan)| (loan.record, loan.field) == (record, field));
        loans.sort_by_key(|(_, _, loan)| loan.order);
        Ok(loans)
    }

    pub(super) fn lend(
        &mut self,
        record: RecordId,
        field: RuleId,
        is_bonus: bool,
        before: &Value,
        after: Value,
        span: Span,
    ) -> Outcome<()> {
        let Some(entry) = self.machine.frame.running.filter(|&entry| self.state().is_present(entry)) else {
            let problem =
                Problem::new("not_running", "this change lasts until the spell ends, but the spell is not running");
            return Err(Fault::refused(problem.at(span).help(
                "the spell needs a `duration`, and its action must `start caster.running` before it fires `success`",
            )));
        };
        let rule = &self.program()[field];
        let loan = Loan {
            record,
            field: rule.name,
            order: self.loans_on(record, rule.name)?.last().map_or(0, |(_, _, last)| last.order + 1),
            stored: self.state().get(record, rule.slot).cloned(),
            bonus: if is_bonus && after.amount().is_some() {
                self.apply(Arithmetic::Subtract, &after, before, span)?
            } else {
                Value::None
            },
            after: after.clone(),
        };
        self.append(entry, slot::LOANS, loan.value());
        self.machine.state.set_on_loan(record, rule.slot, Some(after), self.machine.reason);
        Ok(())
    }

    /// Takes back the later loans on each field too, then makes those again.
    pub fn repay(&mut self, entry: RecordId) -> Outcome<()> {
        for own in self.loans(entry).into_iter().rev() {
            let Some(field) = self.program().field(self.state()[own.record].kind, own.field) else { continue };
            let (record, slot) = (own.record, self.program()[field].slot);
            let mut later = self.loans_on(record, own.field)?;
            later.retain(|(_, _, loan)| loan.order > own.order);
            for loan in later.iter().map(|later| &later.2).rev().chain([&own]) {
                let now = self.get(&Value::Record(record), field)?;
                let restored = match &loan.bonus {
                    Value::Amount(..) if now != loan.after && now.amount().is_some() => {
                        Some(self.apply(Arithmetic::Subtract, &now, &loan.bonus, Span::NOWHERE)?)
                    }
                    _ => loan.stored.clone(),
                };
                self.machine.state.set_on_loan(record, slot, restored, self.machine.reason);
            }
            for (holder, index, mut loan) in later {
                loan.stored = self.state().get(record, slot).cloned();
                let now = self.get(&Value::Record(record), field)?;
                if loan.bonus != Value::None && now.amount().is_some() {
                    loan.after = self.apply(Arithmetic::Add, &now, &loan.bonus, Span::NOWHERE)?;
                }
                self.machine.state.set_on_loan(record, slot, Some(loan.after.clone()), self.machine.reason);
                let mut loans = self.state().value(holder, slot::LOANS).items().to_vec();
                loans[index] = loan.value();
                self.set(holder, slot::LOANS, Value::list(loans));
            }
            if let Some(value) = self.state().get(record, slot).cloned() {
                let [low, high] = self.field_limits(record, field)?;
                self.machine.state.set_on_loan(record, slot, Some(clamped(value, low, high)), self.machine.reason);
            }
            self.keep_within_limits(record)?;
        }
        Ok(())
    }
}
