//! The closures that give any value.

use super::loops::{bounded_list, each, sum};
use super::{Code, Operand, Output, code, link};
use crate::base::limits;
use crate::base::problem::Problem;
use crate::base::source::Span;
use crate::base::value::{Measure, Number, Value};
use crate::engine::{Engine, Fault, Outcome, Run};
use crate::ir::{Expr, ExprKind, Shape};

impl Output for Value {
    #[inline(always)]
    fn from_value(value: &Value, _: Span) -> Outcome<Self> {
        Ok(value.clone())
    }

    fn native(engine: &Engine, expr: &Expr) -> Option<Code<Self>> {
        let whole = (expr.shape == Shape::WHOLE).then(|| i64::native(engine, expr)).flatten();
        Some(match whole {
            Some(whole) => code(move |run| whole(run).map(Value::whole)),
            None => any(engine, expr),
        })
    }
}

fn all(engine: &Engine, items: &[Expr]) -> Vec<Operand<Value>> {
    items.iter().map(|item| link(engine, item)).collect()
}

fn values(run: &mut Run, items: &[Operand<Value>]) -> Outcome<Vec<Value>> {
    items.iter().map(|item| item.get(run)).collect()
}

/// The closure for a node that is no leaf, whatever it gives.
pub(super) fn any(engine: &Engine, expr: &Expr) -> Code<Value> {
    let span = expr.span;
    let value = |expr| link::<Value>(engine, expr);
    match &expr.kind {
        &ExprKind::Contextual(contextual) => code(move |run| run.contextual(contextual)),
        &ExprKind::Recall(name) => code(move |run| run.recall(name)),
        ExprKind::Aimed(target, inner) => {
            let (target, inner) = (value(target), value(inner));
            code(move |run| {
                let target = target.get(run)?;
                run.aimed(target, |run| inner.get(run))
            })
        }
        &ExprKind::Call(ref this, rule, ref arguments) => {
            let (this, arguments) = (this.as_deref().map(value), all(engine, arguments));
            code(move |run| {
                let this = this.as_ref().map(|this| this.get(run)).transpose()?;
                let arguments = values(run, &arguments)?;
                run.call(this, rule, arguments)
            })
        }
        &ExprKind::Builtin(builtin, ref arguments) => {
            let mut arguments = all(engine, arguments).into_iter();
            let [first, second] = std::array::from_fn(|_| arguments.next().unwrap_or(Operand::Constant(Value::None)));
            code(move |run| {
                let (first, second) = (first.get(run)?, second.get(run)?);
                run.builtin(builtin, &first, &second, span)
            })
        }
        ExprKind::List(items) => {
            let items = all(engine, items);
            code(move |run| bounded_list(run, |run| values(run, &items), span))
        }
        ExprKind::Template(pieces) => {
            let pieces = all(engine, pieces);
            code(move |run| {
                let text: String = values(run, &pieces)?.iter().map(|piece| run.spoken(piece)).collect();
                run.spend(text.len())?;
                let too_long = || {
                    Problem::new(
                        crate::base::code::Code::Limit,
                        format!("this text is over the limit of {} bytes", limits::TEXT_BYTES),
                    )
                    .at(span)
                };
                if text.len() > limits::TEXT_BYTES {
                    Err(Fault::failed(too_long()))
                } else {
                    Ok(Value::Text(text.into()))
                }
            })
        }
        ExprKind::Apply(operation, operands) => {
            let (operation, operands) = (operation.clone(), all(engine, operands));
            let measure = expr.shape.measure().unwrap_or(Measure::Plain);
            code(move |run| {
                let operands = values(run, &operands)?;
                run.operate(&operation, &operands, measure, span)
            })
        }
        ExprKind::Roll(dice) => {
            let dice = value(dice);
            code(move |run| dice.get(run).and_then(|dice| run.roll(dice, span)))
        }
        &ExprKind::Arithmetic(operator, ref left, ref right) => {
            let (left, right) = (value(left), value(right));
            code(move |run| {
                let (left, right) = (left.get(run)?, right.get(run)?);
                run.apply(operator, &left, &right, span)
            })
        }
        ExprKind::Otherwise(left, right) => {
            let (left, right) = (value(left), value(right));
            code(move |run| match left.get(run)? {
                Value::None => right.get(run),
                found => Ok(found),
            })
        }
        ExprKind::Ladder(ladder) => {
            let (key, ladder) = (value(&ladder.key), ladder.clone());
            code(move |run| {
                let key = key.get(run)?;
                let rung = ladder.rung(&key).ok_or_else(|| run.off_the_ladder(&ladder, &key))?;
                Ok(Value::number(ladder.rungs[rung].price))
            })
        }
        ExprKind::Each(comprehension) => each(engine, comprehension, span),
        ExprKind::Sum(terms) => {
            let zero = Value::Amount(Number::ZERO, expr.shape.measure().unwrap_or(Measure::Plain));
            sum(engine, terms, zero, |operator, total, amount, span| {
                operator.apply(&total, &amount).map_err(|trouble| Fault::trouble(span, trouble))
            })
        }
        ExprKind::Not(_)
        | ExprKind::And(..)
        | ExprKind::Or(..)
        | ExprKind::Compare(..)
        | ExprKind::In(..)
        | ExprKind::Typed(_)
        | ExprKind::Written(..) => {
            let test = link::<bool>(engine, expr);
            code(move |run| test.get(run).map(Value::YesNo))
        }
        ExprKind::Constant(_)
        | ExprKind::Cell(_)
        | ExprKind::Local(_)
        | ExprKind::Question(..)
        | ExprKind::Labelled(..)
        | ExprKind::Get(..)
        | ExprKind::Guards(..)
        | ExprKind::Table(_) => {
            let shared = value(expr);
            code(move |run| shared.get(run))
        }
    }
}
