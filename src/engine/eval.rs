//! The reader: a machine and a program, with a budget. It can fill the frame's cells, and has no way to write a field.

use super::budget::with_stack;
use super::explain::{Derivation, Share};
use super::place::Limits;
use super::{Engine, Fault, Frame, Linked, Machine, Outcome, State, explain};
use crate::base::value::{Measure, Number, Trouble, Value};
use crate::ir::{Domain, Expr, Formula, Program, RuleId};

pub(crate) struct Eval<'a> {
    pub engine: &'a Engine,
    pub machine: &'a mut Machine,
}

impl<'a> Eval<'a> {
    /// Starts a command, with a fresh budget.
    #[inline]
    pub fn new(engine: &'a Engine, machine: &'a mut Machine) -> Self {
        machine.reset();
        let mut eval = Self { engine, machine };
        eval.reserve_locals(engine.program.local_count as usize);
        eval
    }

    #[inline]
    pub fn reserve_locals(&mut self, count: usize) {
        if self.machine.locals.len() < count {
            self.machine.locals.resize(count, Value::None);
        }
    }

    #[inline]
    pub fn program(&self) -> &'a Program {
        &self.engine.program
    }

    #[inline]
    pub fn state(&self) -> &State {
        &self.machine.state
    }

    #[inline]
    pub fn spend(&mut self, work: usize) -> Outcome<()> {
        self.machine.budget.spend(work, &self.machine.interrupt)
    }

    pub(super) fn deeper<T>(&mut self, work: impl FnOnce(&mut Self) -> Outcome<T>) -> Outcome<T> {
        self.machine.budget.descend()?;
        let outcome = with_stack(|| work(self));
        self.machine.budget.ascend();
        outcome
    }

    /// Reads in another frame.
    pub(super) fn in_frame<T>(&mut self, frame: Frame, work: impl FnOnce(&mut Self) -> Outcome<T>) -> Outcome<T> {
        self.spend(50)?;
        let outer = std::mem::replace(&mut self.machine.frame, frame);
        let outcome = self.deeper(work);
        self.machine.frame = outer;
        outcome
    }

    #[inline]
    pub fn with_this<T>(&mut self, this: Value, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.machine.this, this);
        let result = work(self);
        self.machine.this = outer;
        result
    }

    /// Reads the state as the action found it.
    #[inline]
    pub fn as_opened<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        self.as_of(self.machine.frame.opened, work)
    }

    /// Reads the state as it was when the journal was `length` long.
    #[inline]
    pub fn as_of<T>(&mut self, length: usize, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.machine.as_of, length);
        let result = work(self);
        self.machine.as_of = outer;
        result
    }

    pub(super) fn aimed<T>(&mut self, target: Value, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.machine.frame.focus.aim.replace(target);
        let result = work(self);
        self.machine.frame.focus.aim = outer;
        result
    }

    #[inline]
    pub fn value(&mut self, formula: &Formula) -> Outcome<Value> {
        self.engine.linked(formula).value(self)
    }

    #[inline(always)]
    pub fn holds(&mut self, formula: &Formula) -> Outcome<bool> {
        self.engine.linked(formula).holds(self, formula.expr.span)
    }

    /// Whether a condition holds, if there is one.
    pub fn allows(&mut self, condition: Option<&Formula>) -> Outcome<bool> {
        condition.map_or(Ok(true), |condition| self.holds(condition))
    }

    pub fn text(&mut self, formula: &Formula) -> Outcome<String> {
        self.value(formula).map(|value| self.spoken(&value))
    }

    #[inline]
    pub(super) fn amount(&mut self, formula: &Formula) -> Outcome<Number> {
        let value = self.value(formula)?;
        value.amount().ok_or_else(|| Fault::trouble(formula.expr.span, Trouble::NotANumber(value)))
    }

    /// For an expression that is run once, such as a command's.
    pub fn evaluate(&mut self, expr: &Expr) -> Outcome<Value> {
        Linked::new(self.engine, expr).value(self)
    }

    #[inline]
    pub fn limits(&mut self, domain: &Domain) -> Outcome<Limits> {
        let mut limit = |limit: &Option<Formula>| match limit {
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
        let ty = &domain.ty;
        let [low, high] = self.limits(domain)?;
        let mut values = domain.only.clone();
        if let (true, Some(middle)) = (values.is_empty(), near.amount().or(low).or(high)) {
            let from = middle.floor().saturating_sub(reach);
            let to = middle.floor().saturating_add(reach);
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

    /// The shares that add up to a rule's value. `this` is `None` for a value of the action.
    pub fn shares(&mut self, this: Option<Value>, rule: RuleId) -> Outcome<Vec<Share>> {
        explain::shares(self, this, rule)
    }

    /// The tree behind `why`. Only with `is_full` are conditions taken apart.
    pub fn derive(&mut self, this: Option<Value>, rule: RuleId, is_full: bool) -> Outcome<Derivation> {
        explain::derive(self, this, rule, is_full)
    }
}
