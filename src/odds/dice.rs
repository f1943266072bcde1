//! The distribution of dice that touch no state. Their terms are independent, so it is found from the leaves up,
//! by convolution: `max(1, 10d6 + 10d8)` costs the totals of each term, and not their product.

use super::answer::{Answer, Tally, without_records};
use super::budget::{Budget, over_budget};
use super::question::{Play, Question, Step, slots};
use super::weight::{Merged, Shares, Weight, merge};
use crate::base::dice::Paths;
use crate::base::limits;
use crate::base::source::Span;
use crate::base::value::{Addend, DiceSum, Number, Operation, Pending, Trouble, Value};
use crate::compile::command::unrolled;
use crate::engine::{Engine, Fault, FaultKind, Machine, Outcome, Roller, Run};
use crate::ir::ExprKind;
use dashu_int::UBig;

/// What the budget is charged for one way in which an operation's operands can fall.
const COMBINATION: usize = 24;

/// The answer to a question that is only one roll and its total, with nothing to learn or keep. `None` for any other,
/// and where only following each path can tell.
pub(super) fn plain_roll(engine: &Engine, machine: &mut Machine, question: &Question) -> Outcome<Option<Answer>> {
    let ([Step { play: Play::Roll(rolled), condition: None, until: None, .. }], [probe]) =
        (&question.steps[..], &question.probes[..])
    else {
        return Ok(None);
    };
    let is_plain = question.is_one_play() && matches!(probe.kind, ExprKind::Supplied(slots::TOTAL));
    let Some(dice) = is_plain.then(|| unrolled(rolled)).flatten() else { return Ok(None) };
    let mut budget = Budget::new(machine.interrupt.clone());
    budget.left = limits::ODDS_WORK;
    machine.dice.paths = Some(Paths::default());
    let mut run = Run::new(engine, machine);
    run.reserve_locals(question.locals);
    let totals = run
        .evaluate(&dice)
        .and_then(|value| Convolver { engine, machine, budget: &mut budget, span: dice.span }.of(&value));
    machine.dice.paths = None;
    match totals {
        Ok(Shares { parts, over }) => {
            let mut tally = Tally::default();
            let run = Run::new(engine, machine);
            parts.into_iter().for_each(|(total, weight)| tally.add(without_records(&run, total), &weight));
            Ok(Some(Answer { probes: vec![tally], all: over, ..Answer::default() }))
        }
        Err(halt) if halt.kind == FaultKind::Halted => Err(halt),
        Err(_) => Ok(None),
    }
}

pub(super) struct Convolver<'a> {
    pub engine: &'a Engine,
    /// Its dice take every path.
    pub machine: &'a mut Machine,
    pub budget: &'a mut Budget,
    pub span: Span,
}

impl Convolver<'_> {
    fn spend(&mut self, work: usize) -> Outcome<()> {
        self.budget.spend(work)
    }

    pub fn of(&mut self, value: &Value) -> Outcome<Shares<Value>> {
        let Some(dice) = value.dice() else {
            return Ok(Shares::certain(value.clone()));
        };
        match dice.lone() {
            Some(Addend::Term(term)) if term.has_several_counts() => self.path_by_path(value),
            Some(Addend::Pending(pending)) if matches!(pending.operation, Operation::Faces(_)) => {
                self.path_by_path(value)
            }
            Some(Addend::Pending(pending)) => self.of_pending(pending),
            _ => self.of_sum(dice),
        }
    }

    /// For a roll that gives a list.
    fn path_by_path(&mut self, dice: &Value) -> Outcome<Shares<Value>> {
        let mut found = Merged::default();
        loop {
            let rolled = Roller::new(&mut Run::new(self.engine, self.machine), self.span).roll(dice.clone());
            let paths = self.machine.dice.paths.get_or_insert_default();
            let rolled = rolled.inspect_err(|_| paths.start_over())?;
            let work = COMBINATION * rolled.size();
            merge(&mut found, rolled, Weight::of_path(paths));
            self.budget.spend(work).inspect_err(|_| paths.start_over())?;
            if !paths.advance() {
                return Ok(Shares::new(found.into_iter().collect()));
            }
        }
    }

    fn of_addend(&mut self, addend: &Addend) -> Outcome<Shares<Number>> {
        match addend {
            Addend::Term(term) => {
                let distribution = self
                    .machine
                    .dice
                    .paths
                    .as_mut()
                    .and_then(|paths| paths.distribution(term))
                    .ok_or_else(over_budget)?;
                let parts = distribution.totals.iter().map(|(total, weight)| (Number::whole(*total), weight.clone()));
                Ok(Shares { parts: parts.collect(), over: distribution.all.clone() })
            }
            Addend::Pending(pending) => {
                let results = self.of_pending(pending)?;
                let as_number = |(result, weight): (Value, UBig)| match result.amount() {
                    Some(number) => Ok((number, weight)),
                    None => Err(Fault::trouble(self.span, Trouble::NotANumber(result))),
                };
                Ok(Shares {
                    parts: results.parts.into_iter().map(as_number).collect::<Outcome<_>>()?,
                    over: results.over,
                })
            }
        }
    }

    fn of_sum(&mut self, dice: &DiceSum) -> Outcome<Shares<Value>> {
        let mut sums = vec![(dice.plus, UBig::ONE)];
        let mut over = UBig::ONE;
        for (addend, factor) in &dice.addends {
            let totals = self.of_addend(addend)?;
            self.spend(sums.len().saturating_mul(totals.parts.len()).saturating_mul(2))?;
            let mut next = Vec::with_capacity(sums.len() * totals.parts.len());
            for (sum, weight) in &sums {
                for (total, share) in &totals.parts {
                    let sum = factor.times(*total).and_then(|rolled| rolled.plus(*sum));
                    next.push((sum.ok_or_else(|| Fault::overflow(self.span))?, weight * share));
                }
            }
            next.sort_unstable_by_key(|(sum, _)| *sum);
            next.dedup_by(|later, earlier| {
                let is_same = later.0 == earlier.0;
                if is_same {
                    earlier.1 += &later.1;
                }
                is_same
            });
            sums = next;
            over *= totals.over;
        }
        let parts = sums.into_iter().map(|(sum, weight)| (Value::Amount(sum, dice.measure), weight));
        Ok(Shares { parts: parts.collect(), over })
    }

    /// Applies the operation to each way in which its operands can fall, counting through them like an odometer.
    fn of_pending(&mut self, pending: &Pending) -> Outcome<Shares<Value>> {
        let rolled = &pending.operands[..pending.operation.rolled_first(pending.operands.len())];
        let rolled: Vec<Shares<Value>> = rolled.iter().map(|operand| self.of(operand)).collect::<Outcome<_>>()?;
        let ways = rolled.iter().map(|operand| operand.parts.len()).fold(1, usize::saturating_mul);
        self.spend(ways.saturating_mul(COMBINATION))?;
        let over: UBig = rolled.iter().map(|operand| &operand.over).product();

        let mut results = Merged::default();
        let mut operands = pending.operands.clone();
        for mut way in 0..ways {
            let mut weight = UBig::ONE;
            for (operand, shares) in operands.iter_mut().zip(&rolled) {
                let (value, share) = &shares.parts[way % shares.parts.len()];
                way /= shares.parts.len();
                operand.clone_from(value);
                weight *= share;
            }
            let mut run = Run::new(self.engine, self.machine);
            let result = run.operate(&pending.operation, &operands, pending.measure, self.span)?;
            merge(&mut results, result, Weight { of: weight, over: over.clone() });
        }

        // A result may be dice in its turn, as the `3d6` that `(1d4)d6` can come to.
        let mut totals = Merged::default();
        for (result, weight) in results {
            let onward = self.of(&result)?;
            let over = &weight.over * &onward.over;
            for (total, share) in onward.parts {
                merge(&mut totals, total, Weight { of: share * &weight.of, over: over.clone() });
            }
        }
        Ok(Shares::new(totals.into_iter().collect()))
    }
}
