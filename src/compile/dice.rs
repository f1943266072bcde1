//! Dice in expressions. Under `rolled` they become numbers; anywhere else, a formula with dice in it is dice.

use super::checker::{Checker, Typed};
use crate::base::code::Code;
use crate::base::dice::{Keep, Reading};
use crate::base::problem::Problem;
use crate::base::source::Span;
use crate::base::value::{Addend, Arithmetic, Measure, Operation, Value};
use crate::ir::{self, ExprKind as Ir, Shape, Type};
use crate::syntax::ast::{self, ExprKind};
use std::sync::Arc;

impl Checker<'_> {
    pub(super) fn dice(&mut self, span: Span, dice: &ast::Dice) -> Typed {
        let (parameters, formulas): (Vec<_>, Vec<_>) =
            dice.formulas.iter().map(|(parameter, formula)| (*parameter, formula)).unzip();
        let figures: Vec<ir::Expr> =
            formulas.iter().map(|formula| self.expect(formula, &Shape::WHOLE.into())).collect();
        let operation = Operation::Dice(Arc::new(dice.term.clone()), parameters);
        let made = match constants(&figures).map(|figures| operation.as_dice(&figures, Measure::Plain)) {
            Some(Ok(Some(made))) => Typed::constant(span, made),
            Some(Err(trouble)) => return self.report(span, Problem::new(Code::ImpossibleDice, trouble.to_string())),
            Some(Ok(None)) | None => Typed::new(span, Ir::Apply(operation, figures), Shape::DICE),
        };
        if let Some(Addend::Term(term)) = made.expr.constant().and_then(Value::dice).and_then(|dice| dice.lone())
            && let Err(fault) = term.check_as_written()
        {
            return self.report(span, Problem::new(Code::ImpossibleDice, fault));
        }
        match (dice.term.has_several_counts(), self.rolling) {
            (false, _) => made,
            (true, true) => Typed::new(span, Ir::Roll(made.boxed()), Type::from(Shape::WHOLE).list()),
            (true, false) => {
                let problem = Problem::new(Code::Misplaced, "dice that count several kinds of face are rolled at once");
                self.report(span, problem.help("write `let hits, ones = rolled 5d10 counting 8..10, 1`"))
            }
        }
    }

    /// `{1d8, 1d6}kh1`
    pub(super) fn kept_totals(&mut self, span: Span, keep: Keep, totals: &[ast::Expr]) -> Typed {
        let totals: Vec<Typed> = totals.iter().map(|total| self.check(total, None)).collect();
        let mut sum = Typed::new(span, Ir::List(Vec::new()), totals[0].ty.clone());
        for total in &totals {
            if total.ty.item.is_some() {
                return self.not_a_number(total);
            }
            sum.ty = self.arithmetic_type(span, Arithmetic::Add, &sum, total);
        }
        let totals = totals.into_iter().map(|total| total.expr).collect();
        Typed { expr: applied(span, Operation::Keep(keep), totals, sum.ty.outline()), ty: sum.ty }
    }

    /// Checks something that is gone through as a list. Dice there stand for their kept faces.
    pub(super) fn listed(&mut self, list: &ast::Expr, hint: Option<&Type>, reading: Reading, function: &str) -> Typed {
        let typed = self.check(list, hint);
        if typed.ty.item.is_some() || typed.ty.is_unknown() {
            return typed;
        }
        let span = typed.expr.span;
        match typed.expr.kind {
            Ir::Roll(dice) if could_be_one_term(&dice) => {
                let faces =
                    ir::Expr { span, shape: Shape::DICE, kind: Ir::Apply(Operation::Faces(reading), vec![*dice]) };
                Typed::new(span, Ir::Roll(Box::new(faces)), Type::from(Shape::WHOLE).list())
            }
            _ if typed.ty.has(Shape::AMOUNT) && typed.expr.has_roll() => {
                let problem = self.faces_or_total(list, function);
                self.report(span, problem)
            }
            _ if typed.ty.has(Shape::ANY_DICE) => self.not_rolled(&typed),
            _ => typed,
        }
    }

    fn faces_or_total(&self, total: &ast::Expr, function: &str) -> Problem {
        let written = self.sources.text(total.span);
        let problem = Problem::new(Code::AmbiguousDice, format!("`{written}` is one total, and faces are needed here"));
        let mut copy = total.clone();
        match &copy.dice_mut()[..] {
            [only] if matches!(function, "highest" | "lowest" | "count") && only.term.counting.is_empty() => {
                let dice = self.sources.text(only.head);
                let of_faces = written.replacen(dice, &format!("{function}({dice})"), 1);
                problem.help(format!("write `{of_faces}` to read the faces, or `{written}` for the total"))
            }
            _ => problem.help("give one term of dice, such as `3d6`, or a list in square brackets"),
        }
    }

    /// Dice stand where only their result can. That is a mistake, unless a formula around them turns out to be dice.
    pub(super) fn not_rolled(&mut self, dice: &Typed) -> Typed {
        self.needs_roll = true;
        let span = dice.expr.span;
        let problem = Problem::new(Code::WrongType, format!("`{}` is dice", self.sources.text(span)));
        self.report(
            span,
            problem.mark(span, "a number is needed here").help("dice are rolled in a step, with `rolled`"),
        )
    }

    /// `expr` as dice that wait to be rolled, if rolling it would give an amount. Its problems are those from
    /// `first_problem` on, and make way for those that remain once it is rolled.
    pub(super) fn as_dice(&mut self, expr: &ast::Expr, hint: Option<&Type>, first_problem: usize) -> Option<Typed> {
        let unrolled_problems = self.scratch.problems.split_off(first_problem);
        let rolled = self.with_rolling(true, |checker| checker.check(expr, hint));
        if rolled.ty.is_unknown() {
            return Some(rolled);
        }
        let measure = rolled.ty.shape.measure().filter(|_| rolled.ty.item.is_none());
        let Some((measure, dice)) = measure.zip(unrolled(&rolled.expr)) else {
            self.scratch.problems.truncate(first_problem);
            self.scratch.problems.extend(unrolled_problems);
            return None;
        };
        // A field of the type `dice` may hold a plain number, and then so does this.
        let ty =
            if dice.constant().is_some() { Shape::dice(measure).into() } else { rolled.ty.or(Shape::dice(measure)) };
        Some(Typed::new(expr.span, dice.kind, ty))
    }

    pub(super) fn with_rolling<T>(&mut self, rolling: bool, check: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.rolling, rolling);
        let checked = check(self);
        self.rolling = outer;
        checked
    }

    /// Of a list of dice, only those that are chosen are rolled.
    pub(super) fn unrolled_choices(&mut self, list: &ast::Expr) -> Typed {
        let rolling = self.rolling && !matches!(list.kind, ExprKind::List(_));
        self.with_rolling(rolling, |checker| checker.check(list, None))
    }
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

fn applied(span: Span, operation: Operation, operands: Vec<ir::Expr>, shape: Shape) -> ir::Expr {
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
