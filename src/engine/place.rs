//! One field of one record: what it shows, and keeping it within its limits.

use super::stored::applied;
use super::{Eval, Fault, Outcome, Run, Stored};
use crate::base::source::Span;
use crate::base::value::{Number, RecordId, Value};
use crate::ir::{Role, RuleId};

/// The low and the high limit of a field, as they stand.
pub(crate) type Limits = [Option<Number>; 2];

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Place {
    pub record: RecordId,
    pub field: RuleId,
}

impl Place {
    /// Its value beneath the changes in force.
    pub fn own_value(self, eval: &mut Eval, stored: &Stored) -> Outcome<Value> {
        stored.own().cloned().map_or_else(|| eval.default_value(self.record, self.field), Ok)
    }

    /// Its value with those changes applied.
    pub fn shown(self, eval: &mut Eval, stored: &Stored) -> Outcome<Value> {
        let own = self.own_value(eval, stored)?;
        if eval.machine.reads_own_values {
            return Ok(own);
        }
        eval.spend(4 + stored.temporaries().len())?;
        let value = match &mut eval.machine.filter {
            None => applied(own, stored.temporaries()),
            Some(filter) => applied(own, &filter.select(stored.temporaries())),
        };
        let value = value.map_err(|trouble| Fault::trouble(Span::NOWHERE, trouble))?;
        let value = eval.program()[self.field].domain.ty.arranged(value);
        // Two fields may limit each other.
        if eval.machine.being_limited.contains(&self) {
            return Ok(value);
        }
        eval.machine.being_limited.push(self);
        let limits = eval.deeper(|eval| eval.field_limits(self.record, self.field));
        eval.machine.being_limited.pop();
        Ok(clamped(value, limits?))
    }

    pub fn clamp(self, run: &mut Run) -> Outcome<bool> {
        let slot = run.program()[self.field].slot;
        let Some(own) = run.state().stored(self.record, slot).own().cloned() else { return Ok(false) };
        let within = clamped(own.clone(), run.field_limits(self.record, self.field)?);
        if within == own {
            return Ok(false);
        }
        run.spend(100)?;
        let stored = run.state().stored(self.record, slot).with_own(Some(within));
        run.store(self.record, slot, stored);
        Ok(true)
    }
}

/// The records whose limits a change to one of them may move.
pub(super) struct Family(pub Vec<RecordId>);

impl Family {
    pub fn around(eval: &Eval, changed: RecordId) -> Self {
        let mut records = eval.family(changed);
        if eval.program()[eval.state()[changed].kind].role == Role::Scene {
            records.extend(eval.state().present().flat_map(|character| eval.family(character)));
        }
        Self(records)
    }

    /// Clamps to a fixed point, since a field that is pulled in may be another's limit.
    pub fn settle(&self, run: &mut Run) -> Outcome<()> {
        let program = run.program();
        let mut is_settled = false;
        while !is_settled {
            is_settled = true;
            for &record in &self.0 {
                run.spend(8)?;
                for &field in &program[run.state()[record].kind].slots {
                    if program[field].has_moving_limit() && (Place { record, field }).clamp(run)? {
                        is_settled &= !program[field].moves_limits;
                    }
                }
            }
        }
        Ok(())
    }
}

#[inline]
pub(super) fn clamped(value: Value, [low, high]: Limits) -> Value {
    match value {
        Value::Amount(amount, measure) => {
            let amount = high.map_or(amount, |high| amount.min(high));
            Value::Amount(low.map_or(amount, |low| amount.max(low)), measure)
        }
        other => other,
    }
}
