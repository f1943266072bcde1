//! The closures that give any value.

use super::loops::{bounded_list, each, sum};
use super::{Code, Linker, Operand, Output, code, link};
use crate::base::limits;
use crate::base::problem::Problem;
use crate::base::source::Span;
use crate::base::value::{Measure, Number, Value};
use crate::engine::{Bag, Eval, Fault, LimitError, Outcome, Refusal, Roller};
use crate::ir::{Expr, ExprKind, Ladder, Program, Shape};

impl Output for Value {
    fn to_value(&self) -> Value {
        self.clone()
    }

    #[inline(always)]
    fn from_value(value: &Value, _: Span) -> Outcome<Self> {
        Ok(value.clone())
    }

    fn native(linker: Linker, expr: &Expr) -> Option<Code<Self>> {
        let whole = (expr.shape == Shape::WHOLE).then(|| i64::native(linker, expr)).flatten();
        Some(match whole {
            Some(whole) => code(move |eval| whole(eval).map(Value::whole)),
            None => any(linker, expr),
        })
    }
}

fn all(linker: Linker, items: &[Expr]) -> Vec<Operand<Value>> {
    items.iter().map(|item| link(linker, item)).collect()
}

fn values(eval: &mut Eval, items: &[Operand<Value>]) -> Outcome<Vec<Value>> {
    items.iter().map(|item| item.get(eval)).collect()
}

/// The closure for a node that is no leaf, whatever it gives.
pub(super) fn any(linker: Linker, expr: &Expr) -> Code<Value> {
    let span = expr.span;
    let value = |expr| link::<Value>(linker, expr);
    match &expr.kind {
        &ExprKind::Contextual(contextual) => code(move |eval| eval.contextual(contextual)),
        &ExprKind::Supplied(index) => code(move |eval| eval.supplied(index)),
        &ExprKind::Recall(name) => code(move |eval| eval.recall(name)),
        ExprKind::Aimed(target, inner) => {
            let target = value(target);
            let inner = value(inner);
            code(move |eval| {
                let target = target.get(eval)?;
                eval.aimed(target, |eval| inner.get(eval))
            })
        }
        &ExprKind::Call(ref this, rule, ref arguments) => {
            let this = this.as_deref().map(value);
            let arguments = all(linker, arguments);
            code(move |eval| {
                let this = this.as_ref().map(|this| this.get(eval)).transpose()?;
                let arguments = values(eval, &arguments)?;
                eval.call(this, rule, arguments)
            })
        }
        &ExprKind::Builtin(builtin, ref arguments) => {
            let mut arguments = all(linker, arguments).into_iter();
            let [first, second] = std::array::from_fn(|_| arguments.next().unwrap_or(Operand::Constant(Value::None)));
            code(move |eval| {
                let first = first.get(eval)?;
                let second = second.get(eval)?;
                eval.builtin(builtin, &first, &second, span)
            })
        }
        ExprKind::List(items) => {
            let items = all(linker, items);
            code(move |eval| bounded_list(eval, |eval| values(eval, &items), span))
        }
        ExprKind::Template(pieces) => {
            let pieces = all(linker, pieces);
            code(move |eval| {
                let text: String = values(eval, &pieces)?.iter().map(|piece| eval.spoken(piece)).collect();
                eval.spend(text.len())?;
                if text.len() > limits::TEXT_BYTES {
                    return Err(Fault::failed(Problem::of(LimitError::Text).at(span)));
                }
                Ok(Value::Text(text.into()))
            })
        }
        ExprKind::Apply(operation, operands) => {
            let operation = operation.clone();
            let operands = all(linker, operands);
            let measure = expr.shape.measure().unwrap_or(Measure::Plain);
            code(move |eval| {
                let operands = values(eval, &operands)?;
                eval.operate(&operation, &operands, measure, span)
            })
        }
        ExprKind::Roll(dice) => {
            let dice = value(dice);
            code(move |eval| dice.get(eval).and_then(|dice| Roller::new(eval, span).roll(dice)))
        }
        ExprKind::Pick(things) => {
            let things = value(things);
            code(move |eval| {
                let things = things.get(eval)?;
                Bag::of(eval, &things, span)?.pick(eval)
            })
        }
        ExprKind::Draw(things, count) => {
            let things = value(things);
            let count = link::<i64>(linker, count);
            code(move |eval| {
                let count = count.get(eval)?;
                let things = things.get(eval)?;
                Bag::of(eval, &things, span)?.draw(eval, count)
            })
        }
        &ExprKind::Arithmetic(operator, ref left, ref right) => {
            let left = value(left);
            let right = value(right);
            code(move |eval| {
                let left = left.get(eval)?;
                let right = right.get(eval)?;
                eval.apply(operator, &left, &right, span)
            })
        }
        ExprKind::Otherwise(left, right) => {
            let left = value(left);
            let right = value(right);
            code(move |eval| match left.get(eval)? {
                Value::None => right.get(eval),
                found => Ok(found),
            })
        }
        ExprKind::Ladder(ladder) => {
            let key = value(&ladder.key);
            let ladder = ladder.clone();
            code(move |eval| {
                let key = key.get(eval)?;
                let rung = ladder.rung(&key).ok_or_else(|| off_the_ladder(eval.program(), &ladder, &key))?;
                Ok(Value::number(ladder.rungs[rung].price))
            })
        }
        ExprKind::Each(comprehension) => each(linker, comprehension, span),
        ExprKind::Sum(terms) => {
            let zero = Value::Amount(Number::ZERO, expr.shape.measure().unwrap_or(Measure::Plain));
            sum(linker, terms, zero, |operator, total, amount, span| {
                operator.apply(&total, &amount).map_err(|trouble| Fault::trouble(span, trouble))
            })
        }
        ExprKind::Not(_)
        | ExprKind::And(..)
        | ExprKind::Or(..)
        | ExprKind::Compare(..)
        | ExprKind::In(..)
        | ExprKind::Typed(_)
        | ExprKind::HasOwn(_)
        | ExprKind::Written(..) => {
            let test = link::<bool>(linker, expr);
            code(move |eval| test.get(eval).map(Value::YesNo))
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
            code(move |eval| shared.get(eval))
        }
    }
}

#[cold]
fn off_the_ladder(program: &Program, ladder: &Ladder, key: &Value) -> Box<Fault> {
    let name = ladder.key.rule().map(|rule| program[rule].name);
    let last = ladder.rungs.last().map(|rung| rung.key.clone()).unwrap_or_default();
    Fault::refused(Problem::of(Refusal::OffLadder { name, key: key.clone(), last }))
}
