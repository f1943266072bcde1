//! Writing a field. Rules, hooks and the GM all pass the same checks.

use super::place::clamped;
use super::temporary::{self, Checked};
use super::{Eval, Fault, Outcome, Refusal, Run, Stored};
use crate::base::problem::Problem;
use crate::base::source::Span;
use crate::base::value::{Arithmetic, AssignMode, RecordId, Value};
use crate::ir::{Program, RuleId, Shape};

/// `record.field = value`, or `+=` or `-=`.
pub(crate) struct Write<V = Value> {
    pub record: RecordId,
    pub field: RuleId,
    pub operator: Option<Arithmetic>,
    pub value: V,
    pub mode: AssignMode,
    pub span: Span,
}

impl Write<i64> {
    /// The usual write, of a whole number that plainly fits. Anything else takes every check.
    #[inline(always)]
    pub(super) fn apply_whole(self, run: &mut Run) -> Outcome<()> {
        let Self { record, field, operator, value, mode, span } = self;
        let rule = &run.program()[field];
        let before = run.state().get(record, rule.slot).and_then(Value::as_whole);
        let after =
            before.and_then(|before| operator.map_or(Some(value), |operator| operator.on_wholes(before, value)));
        let is_plain = mode != AssignMode::UntilItEnds && !rule.moves_limits && !is_away(run, record);
        match after.filter(|&after| is_plain && rule.domain.plainly_allows(after)) {
            Some(after) => {
                run.set(record, rule.slot, Value::whole(after));
                Ok(())
            }
            None => Write { record, field, operator, value: Value::whole(value), mode, span }.apply(run),
        }
    }
}

impl Write {
    pub(super) fn apply(&self, run: &mut Run) -> Outcome<()> {
        if is_away(run, self.record) {
            return Ok(());
        }
        let rule = &run.program()[self.field];
        let checked = self.check(run)?;
        let stored = self.result(run, checked)?;
        let since = run.state().journal.len();
        run.store(self.record, rule.slot, stored);
        if rule.moves_limits { run.settle_since(self.record, since) } else { Ok(()) }
    }

    /// Whether, having gone through, it would have whatever the field held, and with nothing else to follow from it.
    pub(super) fn is_sure(&self, program: &Program) -> bool {
        let rule = &program[self.field];
        let domain = &rule.domain;
        if rule.moves_limits || rule.is_watched {
            return false;
        }
        let Some(operator) = self.operator else { return self.mode != AssignMode::FromItself };
        let is_a_count = (domain.ty.outline() - Shape::NUMBER).is_empty() && domain.only.is_empty();
        let Some(step) = self.value.as_whole().filter(|_| is_a_count) else { return false };
        let limit_ahead = match operator {
            Arithmetic::Add | Arithmetic::Subtract if step == 0 => return true,
            Arithmetic::Add | Arithmetic::Subtract if (step > 0) == (operator == Arithmetic::Add) => &domain.high,
            Arithmetic::Add | Arithmetic::Subtract => &domain.low,
            _ => return false,
        };
        // No question has plays enough for steps this small to overflow.
        step.unsigned_abs() < 1 << 32 && (limit_ahead.is_none() || self.mode == AssignMode::Clamped)
    }

    /// Whether it is a step from what the field shows.
    pub(super) fn is_relative(&self) -> bool {
        self.operator.is_some() || self.mode == AssignMode::FromItself
    }

    #[inline]
    fn check(&self, eval: &mut Eval) -> Outcome<Checked> {
        let Self { record, field, operator, span, .. } = *self;
        let rule = &eval.program()[field];
        let before = match eval.state().get(record, rule.slot) {
            Some(stored) => stored.clone(),
            None => eval.get(&Value::Record(record), field)?,
        };
        let wanted = match operator {
            Some(operator) => eval.apply(operator, &before, &self.value, span)?,
            None => self.value.clone(),
        };
        let wanted = rule.domain.ty.arranged(wanted);
        let limits @ [low, high] = eval.field_limits(record, field)?;
        let after = match self.mode {
            AssignMode::Exact | AssignMode::FromItself => wanted.clone(),
            AssignMode::Clamped | AssignMode::UntilItEnds => clamped(wanted.clone(), limits),
        };
        if let Some(allowed) = rule.domain.objection(&after, low, high, eval.program()) {
            let place = eval.place_name(record, field);
            let could_clamp = operator.is_some() && span != Span::NOWHERE;
            let error = Refusal::WriteOutOfRange { place, value: eval.written(&after), allowed, could_clamp };
            return Err(Fault::refused(Problem::of(error).at(span)));
        }
        Ok(Checked { before, wanted, after, limits })
    }

    /// What the field is to hold.
    #[inline]
    fn result(&self, eval: &mut Eval, checked: Checked) -> Outcome<Stored> {
        if self.mode == AssignMode::UntilItEnds {
            return temporary::for_now(eval, self, &checked);
        }
        let held = match eval.state().stored(self.record, eval.program()[self.field].slot) {
            Stored::Own(_) => return Ok(Stored::Own(checked.after)),
            held if held.own().is_none() && self.is_relative() && eval.state().may_have_changes() => {
                temporary::detached(eval, self.record, self.field)?
            }
            held => held.clone(),
        };
        match held {
            Stored::Changed(_) => temporary::for_good(eval, self, &held, &checked),
            Stored::Default | Stored::Own(_) => Ok(Stored::Own(checked.after)),
        }
    }
}

/// Nothing reaches someone who has left the table, but for the endings of their own spells as they go.
#[inline(always)]
fn is_away(eval: &Eval, record: RecordId) -> bool {
    let caster = eval.machine.frame.caster;
    if record == caster {
        return false;
    }
    let head = eval.state().head_of(record);
    head != caster && !eval.state().is_present(head)
}
