//! Writing a field. Rules, hooks and the GM all pass the same checks.

use super::{Fault, Outcome, Run, WORLD};
use crate::diagnostic::Problem;
use crate::ir::{Domain, Role, RuleId, Sort};
use crate::source::Span;
use crate::value::{Arithmetic, AssignMode, Measure, Number, RecordId, Value};

impl Run<'_> {
    #[inline]
    pub fn limits(&mut self, domain: &Domain) -> Outcome<[Option<Number>; 2]> {
        let mut limit = |limit: &Option<crate::ir::Formula>| match limit {
            Some(limit) => self.value(limit).map(|value| value.amount()),
            None => Ok(None),
        };
        Ok([limit(&domain.low)?, limit(&domain.high)?])
    }

    /// What `domain` allows, in words, if it does not allow `value`.
    #[inline]
    pub fn objection(&mut self, domain: &Domain, value: &Value) -> Outcome<Option<String>> {
        let [low, high] = self.limits(domain)?;
        Ok(domain.objection(value, low, high, self.program()))
    }

    /// The values of a domain that can be listed. Whole numbers go at most `reach` from `near`, or else from a limit.
    pub fn listed_values(&mut self, domain: &Domain, near: &Value, reach: i64) -> Outcome<Vec<Value>> {
        let (ty, [low, high]) = (&domain.ty, self.limits(domain)?);
        let mut values = domain.only.clone();
        if let (true, Some(middle)) = (values.is_empty(), near.amount().or(low).or(high)) {
            let (from, to) = (middle.floor().saturating_sub(reach), middle.floor().saturating_add(reach));
            let wholes = low.map_or(from, |low| low.ceil().max(from))..=high.map_or(to, |high| high.floor().min(to));
            match ty.shape.measure() {
                Some(Measure::Plain) => values.extend(wholes.map(Value::whole)),
                measure => {
                    values.extend(low.into_iter().chain(high).filter_map(|limit| Some(Value::Amount(limit, measure?))))
                }
            }
        }
        values.extend(ty.words.iter().copied().map(Value::Word));
        values
            .extend([true, false].map(Value::YesNo).into_iter().chain([Value::None]).filter(|value| ty.admits(value)));
        Ok(values)
    }

    pub fn field_limits(&mut self, record: RecordId, field: RuleId) -> Outcome<[Option<Number>; 2]> {
        let domain = &self.program()[field].domain;
        self.with_this(Value::Record(record), |run| run.limits(domain))
    }

    #[inline]
    pub(super) fn set(&mut self, record: RecordId, slot: usize, value: Value) {
        self.machine.state.set(record, slot, Some(value), self.machine.reason);
    }

    /// The usual write, of a whole number that plainly fits. Anything else takes the whole road.
    #[inline(always)]
    pub(super) fn assign_whole(
        &mut self,
        record: RecordId,
        field: RuleId,
        operator: Option<Arithmetic>,
        value: i64,
        mode: AssignMode,
        span: Span,
    ) -> Outcome<()> {
        let rule = &self.program()[field];
        let after = operator.map_or(Some(value), |operator| {
            operator.on_wholes(self.state().get(record, rule.slot)?.as_whole()?, value)
        });
        match after
            .filter(|&after| mode != AssignMode::UntilItEnds && !rule.moves_limits && rule.domain.plainly_allows(after))
        {
            Some(after) => {
                self.machine.state.set(record, rule.slot, Some(Value::whole(after)), self.machine.reason);
                Ok(())
            }
            None => self.assign(record, field, operator, Value::whole(value), mode, span),
        }
    }

    pub fn assign(
        &mut self,
        record: RecordId,
        field: RuleId,
        operator: Option<Arithmetic>,
        value: Value,
        mode: AssignMode,
        span: Span,
    ) -> Outcome<()> {
        let rule = &self.program()[field];
        let before = match self.state().get(record, rule.slot) {
            Some(stored) => stored.clone(),
            None => self.get(&Value::Record(record), field)?,
        };
        let mut after = match operator {
            Some(operator) => self.apply(operator, &before, &value, span)?,
            None => value,
        };
        let [low, high] = self.field_limits(record, field)?;
        if mode != AssignMode::Exact {
            after = clamped(after, low, high);
        }
        if let Some(allowed) = rule.domain.objection(&after, low, high, self.program()) {
            let message =
                format!("{} cannot be {}: it must be {allowed}", self.place_name(record, field), self.written(&after));
            let help = operator
                .filter(|_| span != Span::NOWHERE)
                .map(|_| "to stop at the limit, write `raise ... by` or `lower ... by`".into());
            return Err(Fault::refused(Problem { help, ..Problem::new("out_of_range", message).at(span) }));
        }
        if mode == AssignMode::UntilItEnds {
            self.lend(record, field, operator.is_some(), &before, after, span)?;
        } else {
            self.set(record, rule.slot, after);
        }
        if rule.moves_limits { self.keep_within_limits(record) } else { Ok(()) }
    }

    /// "Aldric's hits", "Aldric's stone Opal: charge".
    pub fn place_name(&self, record: RecordId, field: RuleId) -> String {
        let (held, name) = (&self.state()[record], self.program()[field].name);
        match self.program()[held.kind].role {
            Role::Scene | Role::Spell => name.to_string(),
            Role::Character => format!("{}'s {name}", held.name),
            Role::Part { .. } | Role::Entry => format!("the {name} of {}", held.name),
        }
    }

    /// A character or scene, with its parts and entries.
    pub fn family(&self, record: RecordId) -> Vec<RecordId> {
        let head = if self.state()[record].owner == WORLD { record } else { self.state()[record].owner };
        let slots = self.program()[self.state()[head].kind].slots.iter().map(|&field| &self.program()[field]);
        let lists = slots
            .filter(|field| matches!(field.sort, Sort::Holds(_)))
            .map(|field| self.state().value(head, field.slot));
        std::iter::once(head).chain(lists.flat_map(Value::records)).collect()
    }

    /// When a maximum falls, what it limits falls with it.
    pub fn keep_within_limits(&mut self, changed: RecordId) -> Outcome<()> {
        let program = self.program();
        let mut records = self.family(changed);
        if program[self.state()[changed].kind].role == Role::Scene {
            records.extend(self.state().present().flat_map(|character| self.family(character)));
        }
        for record in records {
            self.spend(8)?;
            for &field in &program[self.state()[record].kind].slots {
                let domain = &program[field].domain;
                if domain.low.iter().chain(&domain.high).any(|limit| limit.expr.constant().is_none()) {
                    self.clamp(record, field)?;
                }
            }
        }
        Ok(())
    }

    pub fn clamp(&mut self, record: RecordId, field: RuleId) -> Outcome<()> {
        let slot = self.program()[field].slot;
        if let Some(value) = self.state().get(record, slot).cloned() {
            let [low, high] = self.field_limits(record, field)?;
            let within = clamped(value.clone(), low, high);
            if within != value {
                self.set(record, slot, within);
            }
        }
        Ok(())
    }
}

#[inline]
pub(super) fn clamped(value: Value, low: Option<Number>, high: Option<Number>) -> Value {
    match value {
        Value::Amount(amount, measure) => {
            let amount = high.map_or(amount, |high| amount.min(high));
            Value::Amount(low.map_or(amount, |low| amount.max(low)), measure)
        }
        other => other,
    }
}
