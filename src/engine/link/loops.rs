//! The closures that go through lists: `each` and its like, and sums.

use super::{Code, Linker, Operand, Output, code, link};
use crate::base::limits;
use crate::base::source::Span;
use crate::base::value::{Arithmetic, Quantifier, Trouble, Value};
use crate::engine::{Eval, Fault, FaultKind, Outcome};
use crate::ir::{self};
use std::ops::ControlFlow;

/// Lists inside lists count too, or a few rules could double one without end.
pub(super) fn bounded_list(
    eval: &mut Eval,
    make: impl FnOnce(&mut Eval) -> Outcome<Vec<Value>>,
    span: Span,
) -> Outcome<Value> {
    let list = Value::List(make(eval)?.into());
    let size = list.size();
    eval.spend(size)?;
    if size > limits::LIST_ITEMS { Err(Fault::trouble(span, Trouble::LongList)) } else { Ok(list) }
}

type Generator = (ir::Local, Operand<Value>);

/// Calls `visit` for each combination of the generators' items, until it breaks.
fn for_all(
    eval: &mut Eval,
    generators: &[Generator],
    visit: &mut dyn FnMut(&mut Eval) -> Outcome<ControlFlow<()>>,
) -> Outcome<ControlFlow<()>> {
    let Some(((local, source), rest)) = generators.split_first() else { return visit(eval) };
    for item in source.get(eval)?.items() {
        eval.spend(2)?;
        eval.machine.locals[local.0 as usize] = item.clone();
        if for_all(eval, rest, visit)?.is_break() {
            return Ok(ControlFlow::Break(()));
        }
    }
    Ok(ControlFlow::Continue(()))
}

pub(super) fn each(linker: Linker, each: &ir::Each, span: Span) -> Code<Value> {
    let generators: Vec<Generator> =
        each.generators.iter().map(|(local, source)| (*local, link(linker, source))).collect();
    // An explanation tells only what is gone through.
    let linker = linker.untraced();
    let filter = each.filter.as_ref().map_or(Operand::Constant(true), |filter| link(linker, filter));
    let body = link::<Value>(linker, &each.body);
    let quantifier = each.quantifier;
    code(move |eval| {
        let mut found = Vec::new();
        let stopped = for_all(eval, &generators, &mut |eval| {
            if !filter.get(eval)? {
                return Ok(ControlFlow::Continue(()));
            }
            let value = body.get(eval)?;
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
            Quantifier::Each => bounded_list(eval, |_| Ok(found), span),
        }
    })
}

pub(super) fn sum<T: Output>(
    linker: Linker,
    terms: &[ir::Term],
    zero: T,
    apply: impl Fn(Arithmetic, T, T, Span) -> Outcome<T> + Send + Sync + 'static,
) -> Code<T> {
    let linked = |term: &ir::Term| {
        let generator: Option<Generator> =
            term.generator.as_ref().map(|(local, source)| (*local, link(linker, source)));
        let condition = term.condition.as_ref().map_or(Operand::Constant(true), |condition| link(linker, condition));
        (term.operator, generator, condition, link::<T>(linker, &term.amount), term.amount.span)
    };
    let terms: Vec<_> = terms.iter().map(linked).collect();
    let traces = linker.traces;
    code(move |eval| {
        let mut total = zero.clone();
        // A trace goes on past a term that needs a roll, so that the others can still be shown.
        let mut unknown = None;
        for (operator, generator, condition, amount, span) in &terms {
            let mut add = |eval: &mut Eval| {
                if condition.get(eval)? {
                    match amount.get(eval) {
                        Ok(amount) => total = apply(*operator, total.clone(), amount, *span)?,
                        Err(fault) if traces && fault.kind == FaultKind::Unknown => unknown = Some(fault),
                        Err(fault) => return Err(fault),
                    }
                }
                Ok(ControlFlow::Continue(()))
            };
            _ = if generator.is_some() { for_all(eval, generator.as_slice(), &mut add)? } else { add(eval)? };
        }
        unknown.map_or(Ok(total), Err)
    })
}
