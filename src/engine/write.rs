//! Writing a field. Rules, hooks and the GM all pass the same checks.

use super::temporary::{self, Checked};
use super::{Fault, Outcome, Run, Stored};
use crate::base::code::Code;
use crate::base::problem::Problem;
use crate::base::source::Span;
use crate::base::value::{Arithmetic, AssignMode, Measure, Number, RecordId, Value};
use crate::ir::{Domain, Role, RuleId, Sort};

/// The low and the high limit of a field, as they stand.
pub(crate) type Limits = [Option<Number>; 2];

/// `record.field = value`, or `+=` or `-=`.
pub(crate) struct Write {
    pub record: RecordId,
    pub field: RuleId,
    pub operator: Option<Arithmetic>,
    pub value: Value,
    pub mode: AssignMode,
    pub span: Span,
}

impl Write {
    /// Whether it is a step from what the field shows.
    pub(super) fn is_relative(&self) -> bool {
        self.operator.is_some() || self.mode == AssignMode::FromItself
    }
}

impl Run<'_> {
    #[inline]
    pub fn limits(&mut self, domain: &Domain) -> Outcome<Limits> {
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

    pub fn field_limits(&mut self, record: RecordId, field: RuleId) -> Outcome<Limits> {
        let domain = &self.program()[field].domain;
        self.with_this(Value::Record(record), |run| run.limits(domain))
    }

    #[inline]
    pub(super) fn set(&mut self, record: RecordId, slot: usize, value: Value) {
        self.machine.state.set(record, slot, Stored::Own(value), self.machine.reason);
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
        let before = self.state().get(record, rule.slot).and_then(Value::as_whole);
        let after =
            before.and_then(|before| operator.map_or(Some(value), |operator| operator.on_wholes(before, value)));
        let is_plain = mode != AssignMode::UntilItEnds && !rule.moves_limits && !self.is_away(record);
        match after.filter(|&after| is_plain && rule.domain.plainly_allows(after)) {
            Some(after) => {
                self.set(record, rule.slot, Value::whole(after));
                Ok(())
            }
            None => self.assign(Write { record, field, operator, value: Value::whole(value), mode, span }),
        }
    }

    /// Nothing reaches someone who has left the table, but for the endings of their own spells as they go.
    #[inline(always)]
    fn is_away(&self, record: RecordId) -> bool {
        let caster = self.machine.frame.caster;
        if record == caster {
            return false;
        }
        let head = self.state().head_of(record);
        head != caster && !self.state().is_present(head)
    }

    pub fn assign(&mut self, write: Write) -> Outcome<()> {
        let Write { record, field, operator, mode, span, .. } = write;
        if self.is_away(record) {
            return Ok(());
        }
        let rule = &self.program()[field];
        let before = match self.state().get(record, rule.slot) {
            Some(stored) => stored.clone(),
            None => self.get(&Value::Record(record), field)?,
        };
        let wanted = match operator {
            Some(operator) => self.apply(operator, &before, &write.value, span)?,
            None => write.value.clone(),
        };
        let limits @ [low, high] = self.field_limits(record, field)?;
        let after = match mode {
            AssignMode::Exact | AssignMode::FromItself => wanted.clone(),
            AssignMode::Clamped | AssignMode::UntilItEnds => clamped(wanted.clone(), limits),
        };
        if let Some(allowed) = rule.domain.objection(&after, low, high, self.program()) {
            let message =
                format!("{} cannot be {}: it must be {allowed}", self.place_name(record, field), self.written(&after));
            let help = operator
                .filter(|_| span != Span::NOWHERE)
                .map(|_| "to stop at the limit, write `raise ... by` or `lower ... by`".into());
            return Err(Fault::refused(Problem::new(Code::OutOfRange, message).at(span).maybe_help(help)));
        }
        let checked = Checked { before, wanted, after, limits };
        let held = self.state().stored(record, rule.slot);
        let stored = if mode == AssignMode::UntilItEnds {
            temporary::for_now(self, &write, &checked)?
        } else {
            let may_inherit = held.own().is_none() && write.is_relative() && self.state().may_have_changes();
            let held = if may_inherit { temporary::detached(self, record, field)? } else { held.clone() };
            match held {
                Stored::Changed(_) => temporary::for_good(self, &write, &held, &checked)?,
                Stored::Default | Stored::Own(_) => Stored::Own(checked.after),
            }
        };
        self.machine.state.set(record, rule.slot, stored, self.machine.reason);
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
        let head = self.state().head_of(record);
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
        let has_moving_limit = |field: &RuleId| {
            let domain = &program[*field].domain;
            domain.low.iter().chain(&domain.high).any(|limit| limit.expr.constant().is_none())
        };
        // A field that is pulled in may be another's limit.
        let mut is_settled = false;
        while !is_settled {
            is_settled = true;
            for &record in &records {
                self.spend(8)?;
                for field in program[self.state()[record].kind].slots.iter().copied().filter(has_moving_limit) {
                    is_settled &= !(self.clamp(record, field)? && program[field].moves_limits);
                }
            }
        }
        Ok(())
    }

    /// Pulls a field's own value within its limits, for good. Says whether it had to.
    pub fn clamp(&mut self, record: RecordId, field: RuleId) -> Outcome<bool> {
        let slot = self.program()[field].slot;
        let Some(own) = self.state().stored(record, slot).own().cloned() else { return Ok(false) };
        let within = clamped(own.clone(), self.field_limits(record, field)?);
        if within == own {
            return Ok(false);
        }
        self.spend(100)?;
        let stored = self.state().stored(record, slot).with_own(Some(within));
        self.machine.state.set(record, slot, stored, self.machine.reason);
        Ok(true)
    }

    /// For when a part or entry comes or goes, since a limit may count them.
    pub(super) fn list_changed(&mut self, record: RecordId) -> Outcome<()> {
        let holder = self.program()[self.state()[record].kind].holder;
        match holder.filter(|(_, list)| self.program()[*list].moves_limits) {
            Some(_) => self.keep_within_limits(record),
            None => Ok(()),
        }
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
