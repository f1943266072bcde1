//! What the last answer already says of an expression: it is one of its probes, or a function of one.

use crate::base::source::Span;
use crate::base::value::Value;
use crate::engine::{Linked, Run};
use crate::game::Asked;
use crate::ir::{Builtin, Expr, ExprKind, Shape};
use crate::odds::Tally;

/// The same for two expressions that say the same, wherever they were written.
fn outline(expr: &Expr) -> String {
    let mut bare = expr.clone();
    let mut waiting = vec![&mut bare];
    while let Some(part) = waiting.pop() {
        (part.span, part.shape) = (Span::NOWHERE, Shape::empty());
        waiting.extend(part.children_mut());
    }
    format!("{bare:?}")
}

pub(super) fn tally(run: &mut Run, last: &Asked, expr: &Expr) -> Option<Tally> {
    let known = || last.probes.iter().map(outline).zip(&last.answer.probes);
    let wanted = outline(expr);
    if let Some((_, tally)) = known().find(|(own, _)| *own == wanted) {
        return Some(tally.clone());
    }
    known().filter(|(_, tally)| is_plain(tally)).find_map(|(own, tally)| mapped(run, &as_function(expr, &own)?, tally))
}

/// It has a value on every path, and that is the very value that the rules gave.
fn is_plain(tally: &Tally) -> bool {
    let is_own = |value: &Value| matches!(value, Value::Amount(..) | Value::YesNo(_) | Value::Word(_));
    tally.refused.is_zero() && tally.open_end.is_none() && tally.weights.keys().all(is_own)
}

/// The expression with the probe supplied, if it then reads nothing else.
fn as_function(expr: &Expr, probe: &str) -> Option<Expr> {
    let mut function = expr.clone();
    let mut waiting = vec![&mut function];
    while let Some(part) = waiting.pop() {
        use ExprKind::{And, Arithmetic, Compare, Constant, In, List, Not, Or};
        match part.kind {
            Constant(_) => {}
            _ if outline(part) == probe => part.kind = ExprKind::Supplied(0),
            And(..)
            | Or(..)
            | Not(_)
            | Compare(..)
            | In(..)
            | Arithmetic(..)
            | List(_)
            | ExprKind::Builtin(Builtin::Range, _) => waiting.extend(part.children_mut()),
            _ => return None,
        }
    }
    Some(function)
}

fn mapped(run: &mut Run, function: &Expr, tally: &Tally) -> Option<Tally> {
    let function = Linked::new(run.engine, function);
    let mut mapped = Tally::default();
    for (value, weight) in &tally.weights {
        run.machine.supplied = vec![Ok(value.clone())];
        mapped.add(function.value(run).ok()?, weight);
    }
    Some(mapped)
}
