//! The closures that give whole numbers and conditions directly.

use super::{Code, Linker, Operand, Output, code, link, unexpected};
use crate::base::dice::Term;
use crate::base::source::Span;
use crate::base::value::{Addend, Arithmetic, Comparison, Value};
use crate::engine::{Fault, Needed, Outcome, Roller};
use crate::ir::{Builtin, Expr, ExprKind, Shape};
use num_integer::Integer;

/// Whole, unless it is `none` and so an error in arithmetic anyway.
fn is_whole(expr: &Expr) -> bool {
    expr.shape - Shape::NONE == Shape::WHOLE
}

fn lone_term(dice: &Expr) -> Option<Term> {
    match dice.constant()?.dice()?.lone()? {
        Addend::Term(term) => Some(Term::clone(term)),
        Addend::Pending(_) => None,
    }
}

fn pair<A: Output, T>(
    linker: Linker,
    left: &Expr,
    right: &Expr,
    apply: impl Fn(A, A) -> Outcome<T> + Send + Sync + 'static,
) -> Code<T> {
    match (link::<A>(linker, left), link::<A>(linker, right)) {
        (Operand::Constant(left), right) => code(move |eval| apply(left.clone(), right.get(eval)?)),
        (left, Operand::Constant(right)) => code(move |eval| apply(left.get(eval)?, right.clone())),
        (left, right) => code(move |eval| apply(left.get(eval)?, right.get(eval)?)),
    }
}

impl Output for i64 {
    fn to_value(&self) -> Value {
        Value::whole(*self)
    }

    #[inline(always)]
    fn from_value(value: &Value, span: Span) -> Outcome<Self> {
        value.as_whole().ok_or_else(|| unexpected(value, span, Needed::Whole))
    }

    fn native(linker: Linker, expr: &Expr) -> Option<Code<Self>> {
        let span = expr.span;
        let fits = move |result: Option<i64>| result.ok_or_else(|| Fault::overflow(span));
        Some(match &expr.kind {
            ExprKind::Arithmetic(operator, left, right) if is_whole(left) && is_whole(right) => match operator {
                Arithmetic::Add => pair(linker, left, right, move |a, b| fits(Arithmetic::Add.on_wholes(a, b))),
                Arithmetic::Subtract => {
                    pair(linker, left, right, move |a, b| fits(Arithmetic::Subtract.on_wholes(a, b)))
                }
                Arithmetic::Multiply => {
                    pair(linker, left, right, move |a, b| fits(Arithmetic::Multiply.on_wholes(a, b)))
                }
                Arithmetic::Min => pair(linker, left, right, move |a, b| fits(Arithmetic::Min.on_wholes(a, b))),
                Arithmetic::Max => pair(linker, left, right, move |a, b| fits(Arithmetic::Max.on_wholes(a, b))),
                Arithmetic::Divide | Arithmetic::Remainder | Arithmetic::Power => return None,
            },
            ExprKind::Builtin(Builtin::Floor, arguments) => match &arguments.first()?.kind {
                ExprKind::Arithmetic(Arithmetic::Divide, left, right)
                    if is_whole(left) && right.constant()?.as_whole()? > 0 =>
                {
                    pair(linker, left, right, |a: i64, b| Ok(Integer::div_floor(&a, &b)))
                }
                _ => return None,
            },
            ExprKind::Sum(terms) if terms.iter().all(|term| is_whole(&term.amount)) => {
                super::loops::sum(linker, terms, 0, move |operator, total, amount, _| {
                    fits(operator.on_wholes(total, amount))
                })
            }
            ExprKind::Roll(dice) if expr.shape == Shape::WHOLE => match &dice.kind {
                ExprKind::Arithmetic(Arithmetic::Add, dice, bonus) if bonus.shape == Shape::WHOLE => {
                    let term = lone_term(dice)?;
                    let bonus = link::<i64>(linker, bonus);
                    code(move |eval| {
                        let bonus = bonus.get(eval)?;
                        let total = Roller::new(eval, span).roll_term(&term)?;
                        eval.machine
                            .amend_last_roll(|roll| roll.bonus = Some(Value::whole(bonus)).filter(|_| bonus != 0));
                        fits(total.checked_add(bonus))
                    })
                }
                _ => {
                    let term = lone_term(dice)?;
                    code(move |eval| Roller::new(eval, span).roll_term(&term))
                }
            },
            _ => return None,
        })
    }
}

/// The operands of `a and b and c`, or of the same with `or`.
fn chained(mut expr: &Expr) -> Vec<&Expr> {
    let operator = std::mem::discriminant(&expr.kind);
    let mut operands = Vec::new();
    while let ExprKind::And(left, right) | ExprKind::Or(left, right) = &expr.kind
        && std::mem::discriminant(&expr.kind) == operator
    {
        operands.push(&**right);
        expr = left;
    }
    operands.push(expr);
    operands.reverse();
    operands
}

impl Output for bool {
    fn to_value(&self) -> Value {
        Value::YesNo(*self)
    }

    #[inline(always)]
    fn from_value(value: &Value, span: Span) -> Outcome<Self> {
        match value {
            Value::YesNo(yes) => Ok(*yes),
            _ => Err(unexpected(value, span, Needed::YesNo)),
        }
    }

    fn native(linker: Linker, expr: &Expr) -> Option<Code<Self>> {
        let span = expr.span;
        let test = |expr| link::<bool>(linker, expr);
        Some(match &expr.kind {
            ExprKind::Not(inner) => {
                let inner = test(inner);
                code(move |eval| Ok(!inner.get(eval)?))
            }
            ExprKind::And(..) | ExprKind::Or(..) => {
                let settles = matches!(expr.kind, ExprKind::Or(..));
                let tests: Vec<_> = chained(expr).into_iter().map(test).collect();
                code(move |eval| {
                    for test in &tests {
                        if test.get(eval)? == settles {
                            return Ok(settles);
                        }
                    }
                    Ok(!settles)
                })
            }
            // Most conditions ask whether something is one word, or `none`.
            &ExprKind::Compare(comparison @ (Comparison::Equal | Comparison::NotEqual), ref left, ref right)
                if matches!(right.constant(), Some(Value::Word(_) | Value::None)) =>
            {
                let left = link::<Value>(linker, left);
                let wanted = right.constant()?.clone();
                code(move |eval| Ok(left.get(eval)?.same(&wanted) == (comparison == Comparison::Equal)))
            }
            ExprKind::Compare(comparison, left, right) if left.shape == Shape::WHOLE && right.shape == Shape::WHOLE => {
                match comparison {
                    Comparison::Equal => pair(linker, left, right, |a: i64, b| Ok(a == b)),
                    Comparison::NotEqual => pair(linker, left, right, |a: i64, b| Ok(a != b)),
                    Comparison::Less => pair(linker, left, right, |a: i64, b| Ok(a < b)),
                    Comparison::AtMost => pair(linker, left, right, |a: i64, b| Ok(a <= b)),
                    Comparison::Greater => pair(linker, left, right, |a: i64, b| Ok(a > b)),
                    Comparison::AtLeast => pair(linker, left, right, |a: i64, b| Ok(a >= b)),
                }
            }
            &ExprKind::Compare(comparison, ref left, ref right) => pair(linker, left, right, move |a: Value, b| {
                comparison.holds(&a, &b).map_err(|trouble| Fault::trouble(span, trouble))
            }),
            ExprKind::In(item, list) => {
                let item = link::<Value>(linker, item);
                let list = link::<Value>(linker, list);
                code(move |eval| {
                    let item = item.get(eval)?;
                    let list = list.get(eval)?;
                    eval.spend(list.items().len())?;
                    Ok(list.items().iter().any(|each| each.same(&item)))
                })
            }
            &ExprKind::Typed(option) => code(move |eval| Ok(eval.machine.frame.typed.contains(&option))),
            ExprKind::HasOwn(read) => {
                let &ExprKind::Get(ref record, field) = &read.kind else { return None };
                let record = link::<Value>(linker, record);
                code(move |eval| Ok(record.get(eval)?.record().is_some_and(|record| eval.has_own(record, field))))
            }
            &ExprKind::Written(ref sheet, field) => {
                let sheet = link::<Value>(linker, sheet);
                code(move |eval| Ok(sheet.get(eval)?.sheet().is_some_and(|sheet| eval.is_written(sheet, field))))
            }
            _ => return None,
        })
    }
}
