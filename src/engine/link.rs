//! Turns expressions into closures. Whole numbers and conditions get closures of their own, which never build a `Value`.

use super::{Fault, Outcome, Run};
use crate::diagnostic::Problem;
use crate::ir::{self, Builtin, Expr, ExprKind, Pattern, Program, RuleId, Shape};
use crate::limits;
use crate::source::Span;
use crate::value::{Arithmetic, Comparison, Handful, Number, Quantifier, Trouble, Value};
use num_integer::Integer;
use std::ops::ControlFlow;
use std::sync::Arc;

type Code<T> = Box<dyn Fn(&mut Run) -> Outcome<T> + Send + Sync>;

fn code<T>(run: impl Fn(&mut Run) -> Outcome<T> + Send + Sync + 'static) -> Code<T> {
    Box::new(run)
}

pub(super) enum Linked {
    Whole(Operand<i64>),
    Flag(Operand<bool>),
    Any(Operand<Value>),
}

impl Linked {
    pub fn new(program: &Program, expr: &Expr) -> Self {
        match expr.shape {
            Shape::WHOLE => Self::Whole(link(program, expr)),
            Shape::YES_NO => Self::Flag(link(program, expr)),
            _ => Self::Any(link(program, expr)),
        }
    }

    #[inline]
    pub fn value(&self, run: &mut Run) -> Outcome<Value> {
        match self {
            Self::Whole(operand) => operand.get(run).map(Value::whole),
            Self::Flag(operand) => operand.get(run).map(Value::YesNo),
            Self::Any(operand) => operand.get(run),
        }
    }

    #[inline]
    pub fn holds(&self, run: &mut Run, span: Span) -> Outcome<bool> {
        match self {
            Self::Flag(operand) => operand.get(run),
            _ => bool::from_value(&self.value(run)?, span),
        }
    }
}

/// Most operands are constants or values already worked out, which need no call.
pub(super) enum Operand<T> {
    Constant(T),
    Cell(usize, RuleId, Span),
    Code(Code<T>),
}

impl<T: Output> Operand<T> {
    #[inline(always)]
    fn get(&self, run: &mut Run) -> Outcome<T> {
        match self {
            Self::Constant(value) => Ok(value.clone()),
            Self::Cell(slot, rule, span) => {
                if run.machine.frame.cells[*slot].is_none() {
                    run.fill_cell(*rule)?;
                }
                T::from_value(run.machine.frame.cells[*slot].as_ref().unwrap_or(&Value::None), *span)
            }
            Self::Code(code) => code(run),
        }
    }
}

/// What a closure may give.
pub(super) trait Output: Clone + Send + Sync + 'static {
    fn from_value(value: &Value, span: Span) -> Outcome<Self>;
    /// The closure for a node that gives this directly.
    fn native(program: &Program, expr: &Expr) -> Option<Code<Self>>;
}

#[cold]
fn unexpected(value: &Value, span: Span, needed: &str) -> Box<Fault> {
    Fault::broken(span, format!("this is `{value}`, and {needed} is needed"))
}

fn link<T: Output>(program: &Program, expr: &Expr) -> Operand<T> {
    stacker::maybe_grow(128 << 10, 4 << 20, || link_node(program, expr))
}

fn link_node<T: Output>(program: &Program, expr: &Expr) -> Operand<T> {
    let span = expr.span;
    Operand::Code(match &expr.kind {
        ExprKind::Constant(value) => match T::from_value(value, span) {
            Ok(constant) => return Operand::Constant(constant),
            Err(fault) => code(move |_| Err(fault.clone())),
        },
        ExprKind::Cell(rule) => return Operand::Cell(program[*rule].slot, *rule, span),
        ExprKind::Labelled(inner, _) => return link(program, inner),
        &ExprKind::Local(local) | &ExprKind::Question(_, _, local) => {
            code(move |run| T::from_value(&run.machine.locals[local.0 as usize], span))
        }
        ExprKind::Get(base, rule) => get(program, base, *rule, span),
        ExprKind::Guards(arms, last) => {
            let arms: Vec<(Operand<bool>, Operand<T>)> =
                arms.iter().map(|(test, result)| (link(program, test), link(program, result))).collect();
            let last = last.as_ref().map(|last| link::<T>(program, last));
            code(move |run| {
                for (test, result) in &arms {
                    if test.get(run)? {
                        return result.get(run);
                    }
                }
                last.as_ref()
                    .ok_or_else(|| Fault::broken(span, "none of these cases fits, and there is no `else`"))?
                    .get(run)
            })
        }
        ExprKind::Table(rows) => table(program, rows, span),
        _ => T::native(program, expr).unwrap_or_else(|| {
            let any = any(program, expr);
            code(move |run| T::from_value(&any(run)?, span))
        }),
    })
}

fn get<T: Output>(program: &Program, base: &Expr, rule: RuleId, span: Span) -> Code<T> {
    let slot = program[rule].slot;
    match base.kind {
        // The commonest read of all skips building the record's value.
        ExprKind::Contextual(ir::Contextual::Caster) if program[rule].is_writable() => code(move |run| {
            let caster = run.machine.frame.caster;
            match run.stored(caster, slot) {
                Some(value) => T::from_value(value, span),
                None => T::from_value(&run.get(&Value::Record(caster), rule)?, span),
            }
        }),
        _ => {
            let base = link::<Value>(program, base);
            code(move |run| {
                let base = base.get(run)?;
                T::from_value(&run.get(&base, rule)?, span)
            })
        }
    }
}

fn table<T: Output>(program: &Program, table: &ir::Table, span: Span) -> Code<T> {
    let results: Vec<Operand<T>> =
        table.rows.iter().map(|row| &row.1).chain(&table.otherwise).map(|result| link(program, result)).collect();
    let patterns: Vec<Vec<Pattern>> = table.rows.iter().map(|row| row.0.clone()).collect();
    let row = move |key: &Value| {
        patterns.iter().position(|row| row.iter().any(|pattern| pattern.matches(key))).unwrap_or(patterns.len())
    };
    let no_row = move |key: &Value| Fault::broken(span, format!("this table has no row for `{key}`"));
    let figures = table.rows.iter().flat_map(|row| &row.0).flat_map(|pattern| match pattern {
        Pattern::Is(value) => [value.amount(), None],
        Pattern::Range(low, high) => [*low, *high],
    });
    let figures: Vec<i64> = figures.flatten().map(|figure| figure.floor().clamp(i64::MIN / 4, i64::MAX / 4)).collect();
    match figures.iter().min().zip(figures.iter().max()).map(|(low, high)| (low - 1, high + 1)) {
        // Past its first and last figure a table says the same thing, so a small one is a lookup.
        Some((low, high)) if table.key.shape == Shape::WHOLE && high - low <= 256 && high.abs() < i64::MAX / 8 => {
            let (key, rows) =
                (link::<i64>(program, &table.key), (low..=high).map(|key| row(&Value::whole(key))).collect::<Vec<_>>());
            code(move |run| {
                let key = key.get(run)?;
                results
                    .get(rows[(key.clamp(low, high) - low) as usize])
                    .ok_or_else(|| no_row(&Value::whole(key)))?
                    .get(run)
            })
        }
        _ => {
            let key = link::<Value>(program, &table.key);
            code(move |run| {
                let key = key.get(run)?;
                results.get(row(&key)).ok_or_else(|| no_row(&key))?.get(run)
            })
        }
    }
}

/// Whole, unless it is `none` and so an error in arithmetic anyway.
fn is_whole(expr: &Expr) -> bool {
    expr.shape - Shape::NONE == Shape::WHOLE
}

fn pair<A: Output, T>(
    program: &Program,
    left: &Expr,
    right: &Expr,
    apply: impl Fn(A, A) -> Outcome<T> + Send + Sync + 'static,
) -> Code<T> {
    match (link::<A>(program, left), link::<A>(program, right)) {
        (left, Operand::Constant(right)) => code(move |run| apply(left.get(run)?, right.clone())),
        (left, right) => code(move |run| apply(left.get(run)?, right.get(run)?)),
    }
}

impl Output for i64 {
    #[inline(always)]
    fn from_value(value: &Value, span: Span) -> Outcome<Self> {
        value.as_whole().ok_or_else(|| unexpected(value, span, "a whole number"))
    }

    fn native(program: &Program, expr: &Expr) -> Option<Code<Self>> {
        let span = expr.span;
        let fits = move |result: Option<i64>| result.ok_or_else(|| Fault::overflow(span));
        Some(match &expr.kind {
            ExprKind::Arithmetic(operator, left, right) if is_whole(left) && is_whole(right) => match operator {
                Arithmetic::Add => pair(program, left, right, move |a: i64, b| fits(a.checked_add(b))),
                Arithmetic::Subtract => pair(program, left, right, move |a: i64, b| fits(a.checked_sub(b))),
                Arithmetic::Multiply => pair(program, left, right, move |a: i64, b| fits(a.checked_mul(b))),
                Arithmetic::Min => pair(program, left, right, |a: i64, b| Ok(a.min(b))),
                Arithmetic::Max => pair(program, left, right, |a: i64, b| Ok(a.max(b))),
                Arithmetic::Divide | Arithmetic::Power => return None,
            },
            ExprKind::Builtin(Builtin::Floor, arguments) => match &arguments.first()?.kind {
                ExprKind::Arithmetic(Arithmetic::Divide, left, right)
                    if is_whole(left) && right.constant()?.as_whole()? > 0 =>
                {
                    pair(program, left, right, |a: i64, b| Ok(Integer::div_floor(&a, &b)))
                }
                _ => return None,
            },
            ExprKind::Roll(dice) => match dice.constant()? {
                Value::Dice(dice)
                    if expr.shape == Shape::WHOLE && **dice == Handful::of(dice.terms.first()?.0.clone()) =>
                {
                    let term = dice.terms[0].0.clone();
                    code(move |run| run.roll_term(&term))
                }
                _ => return None,
            },
            _ => return None,
        })
    }
}

impl Output for bool {
    #[inline(always)]
    fn from_value(value: &Value, span: Span) -> Outcome<Self> {
        match value {
            Value::YesNo(yes) => Ok(*yes),
            _ => Err(unexpected(value, span, "yes or no")),
        }
    }

    fn native(program: &Program, expr: &Expr) -> Option<Code<Self>> {
        let span = expr.span;
        let test = |expr| link::<bool>(program, expr);
        Some(match &expr.kind {
            ExprKind::Not(inner) => {
                let inner = test(inner);
                code(move |run| Ok(!inner.get(run)?))
            }
            ExprKind::And(left, right) => {
                let (left, right) = (test(left), test(right));
                code(move |run| Ok(left.get(run)? && right.get(run)?))
            }
            ExprKind::Or(left, right) => {
                let (left, right) = (test(left), test(right));
                code(move |run| Ok(left.get(run)? || right.get(run)?))
            }
            ExprKind::Compare(comparison, left, right) if left.shape == Shape::WHOLE && right.shape == Shape::WHOLE => {
                match comparison {
                    Comparison::Equal => pair(program, left, right, |a: i64, b| Ok(a == b)),
                    Comparison::NotEqual => pair(program, left, right, |a: i64, b| Ok(a != b)),
                    Comparison::Less => pair(program, left, right, |a: i64, b| Ok(a < b)),
                    Comparison::AtMost => pair(program, left, right, |a: i64, b| Ok(a <= b)),
                    Comparison::Greater => pair(program, left, right, |a: i64, b| Ok(a > b)),
                    Comparison::AtLeast => pair(program, left, right, |a: i64, b| Ok(a >= b)),
                }
            }
            &ExprKind::Compare(comparison, ref left, ref right) => pair(program, left, right, move |a: Value, b| {
                comparison.holds(&a, &b).map_err(|trouble| Fault::trouble(span, trouble))
            }),
            ExprKind::In(item, list) => {
                let (item, list) = (link::<Value>(program, item), link::<Value>(program, list));
                code(move |run| {
                    let (item, list) = (item.get(run)?, list.get(run)?);
                    run.spend(list.items().len())?;
                    Ok(list.items().iter().any(|each| each.same(&item)))
                })
            }
            &ExprKind::Typed(option) => code(move |run| Ok(run.machine.frame.typed.contains(&option))),
            &ExprKind::Written(ref sheet, field) => {
                let sheet = link::<Value>(program, sheet);
                code(move |run| Ok(sheet.get(run)?.sheet().is_some_and(|sheet| run.is_written(sheet, field))))
            }
            _ => return None,
        })
    }
}

impl Output for Value {
    #[inline(always)]
    fn from_value(value: &Value, _: Span) -> Outcome<Self> {
        Ok(value.clone())
    }

    fn native(program: &Program, expr: &Expr) -> Option<Code<Self>> {
        let whole = (expr.shape == Shape::WHOLE).then(|| i64::native(program, expr)).flatten();
        Some(match whole {
            Some(whole) => code(move |run| whole(run).map(Value::whole)),
            None => any(program, expr),
        })
    }
}

fn all(program: &Program, items: &[Expr]) -> Vec<Operand<Value>> {
    items.iter().map(|item| link(program, item)).collect()
}

fn values(run: &mut Run, items: &[Operand<Value>]) -> Outcome<Vec<Value>> {
    items.iter().map(|item| item.get(run)).collect()
}

/// The closure for a node that is no leaf, whatever it gives.
fn any(program: &Program, expr: &Expr) -> Code<Value> {
    let span = expr.span;
    let value = |expr| link::<Value>(program, expr);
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
            let (this, arguments) = (this.as_deref().map(value), all(program, arguments));
            code(move |run| {
                let this = this.as_ref().map(|this| this.get(run)).transpose()?;
                let arguments = values(run, &arguments)?;
                run.call(this, rule, arguments)
            })
        }
        &ExprKind::Builtin(builtin, ref arguments) => {
            let mut arguments = all(program, arguments).into_iter();
            let [first, second] = std::array::from_fn(|_| arguments.next().unwrap_or(Operand::Constant(Value::None)));
            code(move |run| {
                let (first, second) = (first.get(run)?, second.get(run)?);
                run.builtin(builtin, &first, &second, span)
            })
        }
        ExprKind::List(items) => {
            let items = all(program, items);
            code(move |run| bounded_list(run, |run| values(run, &items), span))
        }
        ExprKind::Template(pieces) => {
            let pieces = all(program, pieces);
            code(move |run| {
                let text: String = values(run, &pieces)?.iter().map(|piece| run.spoken(piece)).collect();
                run.spend(text.len())?;
                let too_long = || {
                    Problem::new("limit", format!("this text is over the limit of {} bytes", limits::TEXT_BYTES))
                        .at(span)
                };
                if text.len() > limits::TEXT_BYTES {
                    Err(Fault::refused(too_long()))
                } else {
                    Ok(Value::Text(text.into()))
                }
            })
        }
        ExprKind::Dice(count, term) => {
            let (count, term) = (link::<i64>(program, count), (**term).clone());
            code(move |run| {
                let term = crate::dice::Term { count: count.get(run)?, ..term.clone() };
                term.check().map_err(|fault| Fault::refused(Problem::new("impossible_dice", fault).at(span)))?;
                Ok(Value::Dice(Arc::new(Handful::of(term))))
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
        ExprKind::Each(comprehension) => each(program, comprehension, span),
        ExprKind::Sum(terms) => sum(program, terms, expr),
        ExprKind::Not(_)
        | ExprKind::And(..)
        | ExprKind::Or(..)
        | ExprKind::Compare(..)
        | ExprKind::In(..)
        | ExprKind::Typed(_)
        | ExprKind::Written(..) => {
            let test = link::<bool>(program, expr);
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

/// Lists inside lists count too, or a few rules could double one without end.
fn bounded_list(run: &mut Run, make: impl FnOnce(&mut Run) -> Outcome<Vec<Value>>, span: Span) -> Outcome<Value> {
    let list = Value::List(make(run)?.into());
    let size = list.size();
    run.spend(size)?;
    if size > limits::LIST_ITEMS { Err(Fault::trouble(span, Trouble::LongList)) } else { Ok(list) }
}

type Generator = (ir::Local, Operand<Value>);

/// Calls `visit` for each combination of the generators' items, until it breaks.
fn for_all(
    run: &mut Run,
    generators: &[Generator],
    visit: &mut dyn FnMut(&mut Run) -> Outcome<ControlFlow<()>>,
) -> Outcome<ControlFlow<()>> {
    let Some(((local, source), rest)) = generators.split_first() else { return visit(run) };
    for item in source.get(run)?.items() {
        run.spend(2)?;
        run.machine.locals[local.0 as usize] = item.clone();
        if for_all(run, rest, visit)?.is_break() {
            return Ok(ControlFlow::Break(()));
        }
    }
    Ok(ControlFlow::Continue(()))
}

fn each(program: &Program, each: &ir::Each, span: Span) -> Code<Value> {
    let generators: Vec<Generator> =
        each.generators.iter().map(|(local, source)| (*local, link(program, source))).collect();
    let filter = each.filter.as_ref().map_or(Operand::Constant(true), |filter| link(program, filter));
    let (body, quantifier) = (link::<Value>(program, &each.body), each.quantifier);
    code(move |run| {
        let mut found = Vec::new();
        let stopped = for_all(run, &generators, &mut |run| {
            if !filter.get(run)? {
                return Ok(ControlFlow::Continue(()));
            }
            let value = body.get(run)?;
            let is_settled = match quantifier {
                Quantifier::Any | Quantifier::All => bool::from_value(&value, span)? == (quantifier == Quantifier::Any),
                Quantifier::Each | Quantifier::First => {
                    found.push(value);
                    quantifier == Quantifier::First || found.len() > limits::LIST_ITEMS
                }
            };
            Ok(if is_settled { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
        })?;
        match quantifier {
            Quantifier::Any | Quantifier::All => {
                Ok(Value::YesNo(stopped.is_break() == (quantifier == Quantifier::Any)))
            }
            Quantifier::First => Ok(found.pop().unwrap_or_default()),
            Quantifier::Each => bounded_list(run, |_| Ok(found), span),
        }
    })
}

fn sum(program: &Program, terms: &[ir::Term], whole: &Expr) -> Code<Value> {
    let zero = Value::Amount(Number::ZERO, whole.shape.measure().unwrap_or(crate::value::Measure::Plain));
    let linked = |term: &ir::Term| {
        let generator: Option<Generator> =
            term.generator.as_ref().map(|(local, source)| (*local, link(program, source)));
        let condition = term.condition.as_ref().map_or(Operand::Constant(true), |condition| link(program, condition));
        (term.operator, generator, condition, link::<Value>(program, &term.amount), term.amount.span)
    };
    let terms: Vec<_> = terms.iter().map(linked).collect();
    code(move |run| {
        let mut total = zero.clone();
        for (operator, generator, condition, amount, span) in &terms {
            let mut add = |run: &mut Run| {
                if condition.get(run)? {
                    total =
                        operator.apply(&total, &amount.get(run)?).map_err(|trouble| Fault::trouble(*span, trouble))?;
                }
                Ok(ControlFlow::Continue(()))
            };
            _ = for_all(run, generator.as_slice(), &mut add)?;
        }
        Ok(total)
    })
}
