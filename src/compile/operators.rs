//! The types of operators. Constants are folded as they are met.

use super::checker::{Checker, Typed};
use crate::base::code::Code;
use crate::base::dice::Reading;
use crate::base::problem::Problem;
use crate::base::source::Span;
use crate::base::value::{Arithmetic, Comparison, Measure};
use crate::ir::{ExprKind as Ir, Shape, Type};
use crate::syntax::ast::{self, ExprKind, Operator};

impl Checker<'_> {
    pub(super) fn binary(
        &mut self,
        span: Span,
        operator: Operator,
        left: &ast::Expr,
        right: &ast::Expr,
        hint: Option<&Type>,
    ) -> Typed {
        let kind = match operator {
            Operator::And => Ir::And(Box::new(self.condition(left)), Box::new(self.condition(right))),
            Operator::Or => Ir::Or(Box::new(self.condition(left)), Box::new(self.condition(right))),
            Operator::Comparison(comparison) => return self.comparison(span, comparison, left, right),
            Operator::Arithmetic(arithmetic) => {
                let hint = hint.filter(|hint| hint.item.is_some());
                let left = self.check(left, hint);
                let right = self.check(right, Some(&left.ty).filter(|ty| ty.item.is_some()));
                return self.arithmetic(span, arithmetic, left, right);
            }
            Operator::Otherwise => {
                let left = self.check(left, hint);
                let right = self.check(right, hint.or(Some(&left.ty)));
                let ty = self.join(left.ty.clone().without(Shape::NONE), &right);
                return Typed::new(span, Ir::Otherwise(left.boxed(), right.boxed()), ty);
            }
            Operator::In | Operator::NotIn => {
                // A bare word takes its meaning from the list; otherwise the list's words take theirs from the item.
                let (item, list) = if matches!(right.kind, ExprKind::List(_)) {
                    let item = self.check(left, None);
                    let list = self.check(right, Some(&item.ty));
                    (item, list)
                } else {
                    let list = self.listed(right, None, Reading::Sorted, "");
                    (self.check(left, Some(&list.ty)), list)
                };
                self.comparable(span, &item.ty, &list.ty.items());
                let test = Ir::In(item.boxed(), list.boxed());
                if operator == Operator::In { test } else { Ir::Not(Typed::new(span, test, Shape::YES_NO).boxed()) }
            }
        };
        Typed::new(span, kind, Shape::YES_NO)
    }

    /// The type of a result that may be either of two.
    pub(super) fn join(&mut self, earlier: Type, next: &Typed) -> Type {
        let measures = earlier.shape.measure().zip(next.ty.shape.measure());
        let kinds = earlier.items().kind.zip(next.ty.items().kind);
        if measures.is_some_and(|(a, b)| a != b) || kinds.is_some_and(|(a, b)| a != b) {
            let (found, earlier) = (next.ty.describe(self.program), earlier.describe(self.program));
            let code = if kinds.is_some() { Code::WrongType } else { Code::WrongUnit };
            return self
                .report(
                    next.expr.span,
                    Problem::new(code, format!("this is {found}, but the result before it is {earlier}")),
                )
                .ty;
        }
        earlier.union(&next.ty)
    }

    pub(super) fn comparable(&mut self, span: Span, left: &Type, right: &Type) {
        let sets = &self.program[self.context.system].word_sets;
        let within = |ty: &Type, set: &Vec<_>| ty.words.iter().any(|word| set.contains(word));
        let is_none = |ty: &Type| ty.outline() == Shape::NONE;
        let as_list = |one: &Type, list: &Type| list.item.as_ref().is_some_and(|item| one.overlaps(item));
        if left.overlaps(right) || is_none(left) || is_none(right) || as_list(left, right) || as_list(right, left) {
            return;
        }
        self.needs_roll |= left.has(Shape::ANY_DICE) || right.has(Shape::ANY_DICE);
        if !sets.iter().any(|set| within(left, set) && within(right, set)) {
            let code =
                if left.has(Shape::AMOUNT) && right.has(Shape::AMOUNT) { Code::WrongUnit } else { Code::WrongType };
            let message =
                format!("this compares {} with {}", left.describe(self.program), right.describe(self.program));
            self.report(span, Problem::new(code, message).mark(span, "these can never be the same"));
        }
    }

    fn comparison(&mut self, span: Span, comparison: Comparison, left: &ast::Expr, right: &ast::Expr) -> Typed {
        let left = self.check(left, None);
        let right = self.check(right, Some(&left.ty));
        let is_order = !matches!(comparison, Comparison::Equal | Comparison::NotEqual);
        match [&left, &right].into_iter().find(|side| is_order && !side.ty.has(Shape::AMOUNT | Shape::UNKNOWN)) {
            Some(side) => _ = self.not_a_number(side),
            None => self.comparable(span, &left.ty, &right.ty),
        }
        Typed::new(span, Ir::Compare(comparison, left.boxed(), right.boxed()), Shape::YES_NO)
    }

    pub(super) fn not_a_number(&mut self, operand: &Typed) -> Typed {
        if operand.ty.has(Shape::ANY_DICE) {
            return self.not_rolled(operand);
        }
        let (written, found) = (self.sources.text(operand.expr.span), operand.ty.describe(self.program));
        let problem = Problem::new(Code::WrongType, format!("`{written}` is {found}"))
            .mark(operand.expr.span, "a number is needed here");
        self.report(operand.expr.span, problem)
    }

    pub(super) fn arithmetic(&mut self, span: Span, operator: Arithmetic, left: Typed, right: Typed) -> Typed {
        let ty = self.arithmetic_type(span, operator, &left, &right);
        if let (Some(a), Some(b), false) = (left.expr.constant(), right.expr.constant(), ty.is_unknown()) {
            return match operator.apply(a, b) {
                Ok(value) => Typed::constant(span, value),
                Err(trouble) => self.report(span, Problem::new(Code::Arithmetic, trouble.to_string())),
            };
        }
        let is_counts = |operand: &Typed| matches!(operand.expr.kind, Ir::Roll(_)) && operand.ty.item.is_some();
        if let Some(counts) = [&left, &right].into_iter().find(|operand| is_counts(operand)) {
            return self.not_a_number(counts);
        }
        super::dice::rolled_together(span, operator, left, right, ty)
    }

    pub(super) fn arithmetic_type(&mut self, span: Span, operator: Arithmetic, left: &Typed, right: &Typed) -> Type {
        let (a, b) = (&left.ty, &right.ty);
        if a.is_unknown() || b.is_unknown() {
            return Type::unknown();
        } else if (a.item.is_some() || b.item.is_some()) && matches!(operator, Arithmetic::Add | Arithmetic::Subtract) {
            // The parts of one list may be of several kinds only if nothing tells them apart.
            return self.join(a.items().list(), &Typed::new(right.expr.span, Ir::List(Vec::new()), b.items().list()));
        }
        let (Some(first), Some(second)) = (a.shape.measure(), b.shape.measure()) else {
            return self.not_a_number(if a.shape.measure().is_none() { left } else { right }).ty;
        };
        let Some(measure) = operator.measure(first, second) else {
            let [a, b] = [first, second].map(|measure| Type::from(Shape::amount(measure)).describe(self.program));
            let message = match operator {
                Arithmetic::Add => format!("{b} cannot be added to {a}"),
                Arithmetic::Subtract => format!("{b} cannot be taken from {a}"),
                Arithmetic::Multiply => format!("{a} cannot be multiplied by {b}"),
                Arithmetic::Divide | Arithmetic::Remainder => format!("{a} cannot be divided by {b}"),
                Arithmetic::Power => format!("{a} cannot be raised to {b}"),
                Arithmetic::Min | Arithmetic::Max => format!("{a} cannot be compared with {b}"),
            };
            let problem = Problem::new(Code::WrongUnit, message).at(span);
            return self
                .report(
                    span,
                    problem.help("give both the same kind of unit, or divide one by its unit, as in `range / 1 yd`"),
                )
                .ty;
        };
        let only_dice = |ty: &Type| !ty.has(Shape::AMOUNT);
        let dice = if a.has(Shape::ANY_DICE) || b.has(Shape::ANY_DICE) { Shape::dice(measure) } else { Shape::empty() };
        if only_dice(a) || only_dice(b) {
            return dice.into();
        }
        let stays_whole = !(a.shape | b.shape).intersects(Shape::FRACTION)
            && !matches!(operator, Arithmetic::Divide | Arithmetic::Power);
        (dice | if stays_whole && measure == Measure::Plain { Shape::WHOLE } else { Shape::amount(measure) }).into()
    }
}
