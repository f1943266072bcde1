//! Arithmetic on figures, in fractions of any length.

use super::distribution;
use crate::base::value::{Arithmetic, unit};
use crate::command::resolve::figures::{Formula, Reckoning};
use crate::engine::{Outcome, Run};
use crate::odds::Answer;
use crate::report::Figure;
use dashu_ratio::RBig;

/// A figure, and the ends of its interval. For exact odds they are the figure itself.
struct Estimate {
    value: RBig,
    ends: [f64; 2],
}

/// `None` where it divides by nothing, or needs a mean that there is not.
pub(super) fn figure(run: &mut Run, formula: &Formula, answer: &Answer) -> Outcome<Option<Figure>> {
    Ok(estimate(run, &formula.reckoning, answer)?.map(|Estimate { value, ends: [low, high] }| {
        let middle = value.to_f64().value();
        let (top, bottom) = value.into_parts();
        let error = answer.is_sampled.then(|| f64::max(high - middle, middle - low));
        Figure { top, bottom, error, unit: unit::base(formula.measure) }
    }))
}

fn estimate(run: &mut Run, reckoning: &Reckoning, answer: &Answer) -> Outcome<Option<Estimate>> {
    let within = |value: RBig, error: f64| {
        let middle = value.to_f64().value();
        Estimate { value, ends: [middle - error, middle + error] }
    };
    Ok(match reckoning {
        &Reckoning::Statistic(sort, probe) => distribution::statistic(run, sort, answer, &answer.probes[probe])
            .map(|figure| within(figure.exact(), figure.error.unwrap_or(0.0))),
        Reckoning::Plain(expr) => run.evaluate(expr)?.amount().map(|amount| {
            let (top, bottom) = amount.parts();
            within(RBig::from_parts(top.into(), bottom.unsigned_abs().into()), 0.0)
        }),
        Reckoning::Of(operator, operands) => {
            let mut operand =
                |at: usize| stacker::maybe_grow(64 << 10, 4 << 20, || estimate(run, &operands[at], answer));
            operand(0)?.zip(operand(1)?).and_then(|(left, right)| combined(*operator, left, right, answer.is_sampled))
        }
    })
}

/// The interval is the widest that the operands' own allow.
fn combined(operator: Arithmetic, left: Estimate, right: Estimate, is_sampled: bool) -> Option<Estimate> {
    let may_be_zero = right.value.is_zero() || is_sampled && right.ends[0] <= 0.0 && right.ends[1] >= 0.0;
    let (value, on_ends): (RBig, fn(f64, f64) -> f64) = match operator {
        Arithmetic::Add => (left.value + right.value, |a, b| a + b),
        Arithmetic::Subtract => (left.value - right.value, |a, b| a - b),
        Arithmetic::Multiply => (left.value * right.value, |a, b| a * b),
        Arithmetic::Divide if !may_be_zero => (left.value / right.value, |a, b| a / b),
        Arithmetic::Min => (left.value.min(right.value), f64::min),
        Arithmetic::Max => (left.value.max(right.value), f64::max),
        Arithmetic::Divide | Arithmetic::Remainder | Arithmetic::Power => return None,
    };
    let corners = left.ends.into_iter().flat_map(|a| right.ends.map(|b| on_ends(a, b)));
    let ends = corners.fold([f64::INFINITY, f64::NEG_INFINITY], |[low, high], own| [low.min(own), high.max(own)]);
    Some(Estimate { value, ends })
}
