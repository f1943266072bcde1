//! Turns expressions into closures. Whole numbers and conditions get closures of their own, which never build a `Value`.

mod loops;
mod typed;
mod values;

use super::trace::Trace;
use super::{Engine, Eval, Fault, Needed, Outcome, RuleError, unless_unknown};
use crate::base::source::Span;
use crate::base::value::Value;
use crate::ir::{self, Expr, ExprKind, Pattern, RuleId, Shape};
use std::sync::Arc;
use values::any;

type Code<T> = Box<dyn Fn(&mut Eval) -> Outcome<T> + Send + Sync>;

fn code<T>(closure: impl Fn(&mut Eval) -> Outcome<T> + Send + Sync + 'static) -> Code<T> {
    Box::new(closure)
}

#[derive(Clone, Copy)]
pub(crate) struct Linker<'a> {
    engine: &'a Engine,
    traces: bool,
}

impl Linker<'_> {
    fn untraced(self) -> Self {
        Self { traces: false, ..self }
    }
}

pub(crate) enum Linked {
    Whole(Operand<i64>),
    Flag(Operand<bool>),
    Any(Operand<Value>),
}

impl Linked {
    pub fn new(engine: &Engine, expr: &Expr) -> Self {
        Self::by(Linker { engine, traces: false }, expr)
    }

    /// Closures that record a [`Trace`] as they run.
    pub(super) fn traced(engine: &Engine, expr: &Expr) -> Self {
        Self::by(Linker { engine, traces: true }, expr)
    }

    fn by(linker: Linker, expr: &Expr) -> Self {
        match expr.shape {
            Shape::WHOLE => Self::Whole(link(linker, expr)),
            Shape::YES_NO => Self::Flag(link(linker, expr)),
            _ => Self::Any(link(linker, expr)),
        }
    }

    #[inline(always)]
    pub fn value(&self, eval: &mut Eval) -> Outcome<Value> {
        match self {
            Self::Whole(operand) => operand.get(eval).map(Value::whole),
            Self::Flag(operand) => operand.get(eval).map(Value::YesNo),
            Self::Any(operand) => operand.get(eval),
        }
    }

    #[inline(always)]
    pub fn holds(&self, eval: &mut Eval, span: Span) -> Outcome<bool> {
        match self {
            Self::Flag(operand) => operand.get(eval),
            _ => bool::from_value(&self.value(eval)?, span),
        }
    }

    /// Builds the value where it is to stay: copying one that was only just written stalls the processor.
    #[inline(always)]
    pub(super) fn store(&self, eval: &mut Eval, slot: usize) -> Outcome<()> {
        match self {
            Self::Whole(operand) => {
                operand.get(eval).map(|whole| eval.machine.frame.cells[slot] = Some(Value::whole(whole)))
            }
            Self::Flag(operand) => {
                operand.get(eval).map(|yes| eval.machine.frame.cells[slot] = Some(Value::YesNo(yes)))
            }
            Self::Any(operand) => operand.get(eval).map(|value| eval.machine.frame.cells[slot] = Some(value)),
        }
    }
}

/// Most operands are constants or values already worked out, which need no call.
pub(crate) enum Operand<T> {
    Constant(T),
    Cell(Cell),
    Code(Code<T>),
}

pub(crate) struct Cell {
    slot: usize,
    rule: RuleId,
    span: Span,
    /// For a plain rule, so that a first read goes straight to its code.
    body: Option<Arc<Linked>>,
}

impl Cell {
    #[inline(never)]
    fn first_read<T: Output>(&self, eval: &mut Eval) -> Outcome<T> {
        let Some(body) = self.body.as_ref().filter(|_| eval.machine.frame.is_plain()) else {
            return T::from_value(&eval.cell(self.rule)?, self.span);
        };
        eval.as_opened(|eval| body.store(eval, self.slot))?;
        T::from_value(eval.machine.frame.cells[self.slot].as_ref().unwrap_or(&Value::None), self.span)
    }
}

impl<T: Output> Operand<T> {
    #[inline(always)]
    pub fn get(&self, eval: &mut Eval) -> Outcome<T> {
        match self {
            Self::Constant(value) => Ok(value.clone()),
            Self::Cell(cell) => match &eval.machine.frame.cells[cell.slot] {
                Some(known) => T::from_value(known, cell.span),
                None => cell.first_read(eval),
            },
            Self::Code(code) => code(eval),
        }
    }
}

/// What a closure may give.
pub(crate) trait Output: Clone + Send + Sync + 'static {
    fn from_value(value: &Value, span: Span) -> Outcome<Self>;
    fn to_value(&self) -> Value;
    /// The closure for a node that gives this directly.
    fn native(linker: Linker, expr: &Expr) -> Option<Code<Self>>;
}

#[cold]
fn unexpected(value: &Value, span: Span, needed: Needed) -> Box<Fault> {
    Fault::unfit(span, value, RuleError::Unexpected { found: value.clone(), needed })
}

fn link<T: Output>(linker: Linker, expr: &Expr) -> Operand<T> {
    let operand = stacker::maybe_grow(128 << 10, 4 << 20, || link_node(linker, expr));
    if linker.traces { Operand::Code(recording(linker, expr, operand)) } else { operand }
}

/// Wraps a node so that it leaves a trace, under which go those of its operands.
fn recording<T: Output>(linker: Linker, expr: &Expr, operand: Operand<T>) -> Code<T> {
    let node = Trace::id(expr);
    let label = match &expr.kind {
        ExprKind::Labelled(_, text) => Some(link::<Value>(linker.untraced(), text)),
        _ => None,
    };
    code(move |eval| {
        eval.spend(8)?;
        let siblings = std::mem::take(&mut eval.machine.traces);
        let outcome = stacker::maybe_grow(128 << 10, 4 << 20, || operand.get(eval));
        let children = std::mem::replace(&mut eval.machine.traces, siblings);
        let label = label.as_ref().map(|label| unless_unknown(label.get(eval))).transpose()?.flatten();
        eval.machine.traces.push(Trace::new(node, outcome.as_ref().ok().map(T::to_value), label, children));
        outcome
    })
}

fn link_node<T: Output>(linker: Linker, expr: &Expr) -> Operand<T> {
    let span = expr.span;
    Operand::Code(match &expr.kind {
        ExprKind::Constant(value) => match T::from_value(value, span) {
            Ok(constant) => return Operand::Constant(constant),
            Err(fault) => code(move |_| Err(fault.clone())),
        },
        &ExprKind::Cell(rule) => {
            let declared = &linker.engine.program[rule];
            let body = declared
                .body
                .as_ref()
                .filter(|_| declared.sort == ir::Sort::Derived)
                .map(|body| linker.engine.linked(body).clone());
            return Operand::Cell(Cell { slot: declared.slot, rule, span, body });
        }
        ExprKind::Labelled(inner, _) => return link(linker, inner),
        &ExprKind::Local(local) | &ExprKind::Question(_, _, local) => {
            code(move |eval| T::from_value(&eval.machine.locals[local.0 as usize], span))
        }
        ExprKind::Get(base, rule) => get(linker, base, *rule, span),
        ExprKind::Guards(arms, last) => {
            let arms: Vec<(Operand<bool>, Operand<T>)> =
                arms.iter().map(|(test, result)| (link(linker, test), link(linker, result))).collect();
            let last = last.as_ref().map(|last| link::<T>(linker, last));
            code(move |eval| {
                for (test, result) in &arms {
                    if test.get(eval)? {
                        return result.get(eval);
                    }
                }
                last.as_ref().ok_or_else(|| Fault::broken(span, RuleError::NoCase))?.get(eval)
            })
        }
        ExprKind::Table(rows) => table(linker, rows, span),
        _ => T::native(linker, expr).unwrap_or_else(|| {
            let any = any(linker, expr);
            code(move |eval| T::from_value(&any(eval)?, span))
        }),
    })
}

fn get<T: Output>(linker: Linker, base: &Expr, rule: RuleId, span: Span) -> Code<T> {
    let slot = linker.engine.program[rule].slot;
    let read = move |eval: &mut Eval, record| match eval.stored(record, slot) {
        Some(value) => T::from_value(value, span),
        None => T::from_value(&eval.get(&Value::Record(record), rule)?, span),
    };
    match (&base.kind, linker.engine.program[rule].is_writable() && !linker.traces) {
        // The commonest reads of all skip building the record's value.
        (ExprKind::Contextual(ir::Contextual::Caster), true) => code(move |eval| read(eval, eval.machine.frame.caster)),
        (&ExprKind::Constant(Value::Record(record)), true) => code(move |eval| read(eval, record)),
        _ => {
            let base = link::<Value>(linker, base);
            code(move |eval| {
                let base = base.get(eval)?;
                T::from_value(&eval.get(&base, rule)?, span)
            })
        }
    }
}

fn table<T: Output>(linker: Linker, table: &ir::Table, span: Span) -> Code<T> {
    let results: Vec<Operand<T>> =
        table.rows.iter().map(|row| &row.1).chain(&table.otherwise).map(|result| link(linker, result)).collect();
    let patterns: Vec<Vec<Pattern>> = table.rows.iter().map(|row| row.0.clone()).collect();
    let row = move |key: &Value| {
        patterns.iter().position(|row| row.iter().any(|pattern| pattern.matches(key))).unwrap_or(patterns.len())
    };
    let no_row = move |key: &Value| Fault::unfit(span, key, RuleError::NoRow { key: key.clone() });
    let figures = table.rows.iter().flat_map(|row| &row.0).flat_map(|pattern| match pattern {
        Pattern::Is(value) => [value.amount(), None],
        Pattern::Among(_) => [None, None],
        Pattern::Range(low, high) => [*low, *high],
    });
    let figures: Vec<i64> = figures.flatten().map(|figure| figure.floor().clamp(i64::MIN / 4, i64::MAX / 4)).collect();
    match figures.iter().min().zip(figures.iter().max()).map(|(low, high)| (low - 1, high + 1)) {
        // Past its first and last figure a table says the same thing, so a small one is a lookup.
        Some((low, high)) if table.key.shape == Shape::WHOLE && high - low <= 256 && high.abs() < i64::MAX / 8 => {
            let (key, rows) =
                (link::<i64>(linker, &table.key), (low..=high).map(|key| row(&Value::whole(key))).collect::<Vec<_>>());
            code(move |eval| {
                let key = key.get(eval)?;
                results
                    .get(rows[(key.clamp(low, high) - low) as usize])
                    .ok_or_else(|| no_row(&Value::whole(key)))?
                    .get(eval)
            })
        }
        _ => {
            let key = link::<Value>(linker, &table.key);
            code(move |eval| {
                let key = key.get(eval)?;
                results.get(row(&key)).ok_or_else(|| no_row(&key))?.get(eval)
            })
        }
    }
}
