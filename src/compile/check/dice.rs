//! Dice in expressions. Under `rolled` they become numbers; anywhere else, a formula with dice in it is dice.

use super::Typed;
use crate::base::dice::Reading;
use crate::base::source::{Sources, Span};
use crate::base::value::{Addend, Arithmetic, Measure, Operation, Value};
use crate::compile::errors::ExpressionError;
use crate::ir::{self, ExprKind as Ir, Shape, Type};
use crate::syntax::ast;
use std::sync::Arc;

/// One term of dice. `figures` are its formulas, checked.
pub(super) fn term(
    span: Span,
    dice: &ast::Dice,
    figures: Vec<ir::Expr>,
    rolling: bool,
) -> Result<Typed, ExpressionError> {
    let parameters = dice.formulas.iter().map(|&(parameter, _)| parameter).collect();
    let operation = Operation::Dice(Arc::new(dice.term.clone()), parameters);
    let made = match constants(&figures).map(|figures| operation.as_dice(&figures, Measure::Plain)) {
        Some(Ok(Some(made))) => Typed::constant(span, made),
        Some(Err(trouble)) => return Err(ExpressionError::ImpossibleFigures(trouble)),
        Some(Ok(None)) | None => Typed::new(span, Ir::Apply(operation, figures), Shape::DICE),
    };
    if let Some(Addend::Term(term)) = made.expr.constant().and_then(Value::dice).and_then(|dice| dice.lone()) {
        term.check_as_written().map_err(ExpressionError::ImpossibleDice)?;
    }
    match (dice.term.has_several_counts(), rolling) {
        (false, _) => Ok(made),
        (true, true) => Ok(Typed::new(span, Ir::Roll(made.boxed()), Type::from(Shape::WHOLE).list())),
        (true, false) => Err(ExpressionError::CountsNotRolled),
    }
}

/// A value that is gone through as a list.
pub(super) enum Listed {
    Items(Typed),
    /// A total of several rolls, which has no faces.
    Total(Span),
    Unrolled(Typed),
}

/// A roll of one term stands for its kept faces.
pub(super) fn listed(typed: Typed, reading: Reading) -> Listed {
    let span = typed.expr.span;
    match typed.expr.kind {
        _ if typed.ty.item.is_some() || typed.ty.is_unknown() => Listed::Items(typed),
        Ir::Roll(dice) if could_be_one_term(&dice) => {
            let faces = Typed::new(span, Ir::Apply(Operation::Faces(reading), vec![*dice]), Shape::DICE);
            Listed::Items(Typed::new(span, Ir::Roll(faces.boxed()), Type::from(Shape::WHOLE).list()))
        }
        _ if typed.ty.has(Shape::AMOUNT) && typed.expr.has_roll() => Listed::Total(span),
        _ if typed.ty.has(Shape::ANY_DICE) => Listed::Unrolled(typed),
        _ => Listed::Items(typed),
    }
}

/// For `highest(3d6 + 1)`, which may have meant `highest(3d6) + 1`.
pub(super) fn faces_needed(total: &ast::Expr, function: Option<&str>, sources: Sources) -> ExpressionError {
    let written = sources.text(total.span);
    let of_faces = match (&total.clone().dice_mut()[..], function) {
        ([only], Some(function)) if only.term.counting.is_empty() => {
            let dice = sources.text(only.head);
            Some(written.replacen(dice, &format!("{function}({dice})"), 1))
        }
        _ => None,
    };
    ExpressionError::FacesNeeded { written: written.into(), of_faces }
}

/// An amount that rolls, as dice that wait to be rolled.
pub(super) fn deferred(span: Span, rolled: Typed) -> Option<Typed> {
    let shape = Shape::dice(rolled.ty.shape.measure().filter(|_| rolled.ty.item.is_none())?);
    let dice = unrolled(&rolled.expr)?;
    // A field of the type `dice` may hold a plain number, and then so does this.
    let ty = if dice.constant().is_some() { shape.into() } else { rolled.ty.or(shape) };
    Some(Typed::new(span, dice.kind, ty))
}

fn constants(operands: &[ir::Expr]) -> Option<Vec<Value>> {
    operands.iter().map(|operand| operand.constant().cloned()).collect()
}

fn could_be_one_term(dice: &ir::Expr) -> bool {
    match &dice.kind {
        Ir::Constant(Value::Dice(dice)) => match dice.lone() {
            Some(Addend::Term(term)) => term.counting.is_empty(),
            Some(Addend::Pending(pending)) => matches!(pending.operation, Operation::Dice(..)),
            None => false,
        },
        Ir::Apply(Operation::Dice(term, _), _) => term.counting.is_empty(),
        Ir::Arithmetic(..) | Ir::Apply(..) => false,
        _ => true,
    }
}

/// What dice come to.
pub(super) fn roll(dice: Typed) -> Typed {
    let is_whole = match &dice.expr.kind {
        Ir::Constant(Value::Dice(dice)) => dice.is_whole(),
        // Dice from anywhere else may have been halved.
        kind => matches!(kind, Ir::Apply(Operation::Dice(..), _)),
    };
    let rolled = match dice.ty.shape.measure().unwrap_or(Measure::Plain) {
        Measure::Plain if is_whole => Shape::WHOLE,
        measure => Shape::amount(measure),
    };
    let ty = dice.ty.clone().without(Shape::ANY_DICE).or(rolled);
    Typed::new(dice.expr.span, Ir::Roll(dice.boxed()), ty)
}

/// Arithmetic on rolls as one roll of their arithmetic, so that a receipt can show `2d6 [3 4] + 5`. The dice fall
/// in the same order either way.
pub(super) fn rolled_together(span: Span, operator: Arithmetic, left: Typed, right: Typed, ty: Type) -> Typed {
    let [left, right] = match operator {
        Arithmetic::Add | Arithmetic::Subtract => [left, right].map(as_one_roll),
        _ => [left, right],
    };
    let is_roll = |operand: &Typed| matches!(operand.expr.kind, Ir::Roll(_)) && operand.ty.item.is_none();
    let is_linear = match (operator, is_roll(&left), is_roll(&right)) {
        (Arithmetic::Add | Arithmetic::Subtract, left, right) => left || right,
        (Arithmetic::Multiply, left, right) => left != right,
        (Arithmetic::Divide, left, right) => left && !right,
        _ => false,
    };
    let rolls_within = |operand: &Typed| match &operand.expr.kind {
        Ir::Roll(dice) => dice.has_roll(),
        _ => operand.expr.has_roll(),
    };
    if !is_linear
        || ty.item.is_some()
        || ty.is_unknown()
        || rolls_within(&right)
        || (!is_roll(&left) && rolls_within(&left))
    {
        return Typed::new(span, Ir::Arithmetic(operator, left.boxed(), right.boxed()), ty);
    }
    let bare = |operand: Typed| match operand.expr.kind {
        Ir::Roll(dice) => *dice,
        _ => operand.expr,
    };
    let shape = Shape::dice(ty.shape.measure().unwrap_or(Measure::Plain));
    Typed::new(span, Ir::Roll(Box::new(combined(span, operator, bare(left), bare(right), shape))), ty)
}

/// A formula of dice that are written out, such as `max(1d6, 1d4)`, as one roll.
fn as_one_roll(operand: Typed) -> Typed {
    let is_formula = !matches!(operand.expr.kind, Ir::Roll(_)) && operand.ty.item.is_none() && operand.expr.has_roll();
    match is_formula.then(|| unrolled(&operand.expr)).flatten().filter(|dice| dice.constant().is_some()) {
        Some(dice) => Typed::new(operand.expr.span, Ir::Roll(Box::new(dice)), operand.ty),
        None => operand,
    }
}

fn combined(span: Span, operator: Arithmetic, left: ir::Expr, right: ir::Expr, shape: Shape) -> ir::Expr {
    let folded = left.constant().zip(right.constant()).and_then(|(left, right)| operator.apply(left, right).ok());
    let kind = folded.map_or_else(|| Ir::Arithmetic(operator, Box::new(left), Box::new(right)), Ir::Constant);
    ir::Expr { span, shape, kind }
}

pub(super) fn applied(span: Span, operation: Operation, operands: Vec<ir::Expr>, shape: Shape) -> ir::Expr {
    let measure = shape.measure().unwrap_or(Measure::Plain);
    let folded = constants(&operands).and_then(|operands| operation.as_dice(&operands, measure).ok()?);
    ir::Expr { span, shape, kind: folded.map_or(Ir::Apply(operation, operands), Ir::Constant) }
}

/// The same expression with no roll in it: it gives dice which, when rolled, give what it did.
/// `None` if it rolls where no operation can wait, as in a loop.
pub(crate) fn unrolled(expr: &ir::Expr) -> Option<ir::Expr> {
    if !expr.has_roll() {
        return Some(expr.clone());
    }
    let span = expr.span;
    let shape = Shape::dice(expr.shape.measure().unwrap_or(Measure::Plain));
    let inner = |expr: &ir::Expr| stacker::maybe_grow(128 << 10, 4 << 20, || unrolled(expr));
    let apply = |operation: Operation, operands: Vec<&ir::Expr>| {
        Some(applied(span, operation, operands.into_iter().map(inner).collect::<Option<_>>()?, shape))
    };
    let [yes, no] = [true, false].map(|holds| Typed::constant(span, Value::YesNo(holds)).expr);
    match &expr.kind {
        Ir::Roll(dice) => inner(dice),
        Ir::Arithmetic(operator, left, right) if !expr.shape.contains(Shape::OTHER) => {
            Some(combined(span, *operator, inner(left)?, inner(right)?, shape))
        }
        Ir::Apply(operation, operands) => apply(operation.clone(), operands.iter().collect()),
        Ir::Builtin(function, operands) if function.name().is_some() => {
            apply(Operation::Function(*function), operands.iter().collect())
        }
        Ir::Compare(comparison, left, right) => apply(Operation::Compare(*comparison), vec![left, right]),
        Ir::In(item, list) => apply(Operation::In, vec![item, list]),
        Ir::List(items) => apply(Operation::List, items.iter().collect()),
        Ir::Not(test) => apply(Operation::Choose, vec![test, &no, &yes]),
        Ir::And(left, right) => apply(Operation::Choose, vec![left, right, &no]),
        Ir::Or(left, right) => apply(Operation::Choose, vec![left, &yes, right]),
        Ir::Guards(arms, Some(last)) => arms.iter().try_rfold(inner(last)?, |otherwise, (test, result)| {
            Some(match test.has_roll() {
                true => applied(span, Operation::Choose, vec![inner(test)?, inner(result)?, otherwise], shape),
                false => {
                    let kind = Ir::Guards(vec![(test.clone(), inner(result)?)], Some(Box::new(otherwise)));
                    ir::Expr { span, shape, kind }
                }
            })
        }),
        _ => None,
    }
}
