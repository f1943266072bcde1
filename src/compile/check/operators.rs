//! The typing rules for operands that are already checked. Constants are folded as they are met.

use super::collections;
use super::order::Order;
use super::{Faults, Typed, dice};
use crate::base::dice::Keep;
use crate::base::problem::Problem;
use crate::base::source::{Sources, Span};
use crate::base::value::{Arithmetic, Comparison, Measure, Operation, Value};
use crate::compile::context::Context;
use crate::compile::errors::{Advice, ExpressionError, Mismatch, Operand};
use crate::ir::{Collection, ExprKind as Ir, Program, Shape, Type};

pub(in crate::compile) struct Operators<'a> {
    pub program: &'a Program,
    pub sources: Sources<'a>,
    pub context: &'a Context,
    pub faults: &'a mut Faults,
}

impl Operators<'_> {
    /// Coerces a value to the type of its place: one item becomes a list, and dice are rolled where they may be.
    pub fn fit(&mut self, typed: Typed, expected: &Type) -> Typed {
        let span = typed.expr.span;
        // A list of words is checked word by word: overlapping in one of them is not enough.
        let is_wrong =
            |value: &Value| matches!(value, Value::Word(_) | Value::List(_) | Value::Map(_)) && !expected.admits(value);
        if typed.ty.overlaps(expected) && !typed.expr.constant().is_some_and(is_wrong) {
            // A repeat in a set that is written out is kept, to be reported.
            if typed.expr.constant().is_some() { typed } else { collections::arranged_like(typed, expected) }
        } else if !expected.has(Shape::POINT) && expected.item.as_ref().is_some_and(|item| typed.ty.overlaps(item)) {
            Typed::list(span, vec![typed])
        } else if self.context.place.may_roll() && typed.ty.has(Shape::ANY_DICE) {
            self.fit(dice::roll(typed), expected)
        } else {
            self.faults.needs_roll |= typed.ty.has(Shape::ANY_DICE);
            let problem = self.mismatch(&typed, expected);
            self.faults.report(span, problem)
        }
    }

    fn mismatch(&self, typed: &Typed, expected: &Type) -> Problem {
        let found = &typed.ty;
        let written = self.sources.text(typed.expr.span);
        let measures = found.shape.measure().zip(expected.shape.measure());
        let problem = Problem::of(ExpressionError::Mismatch(Mismatch {
            operand: self.operand(typed),
            needed: expected.describe(self.program),
            about: self.context.about.clone(),
            is_word: !found.words.is_empty(),
            is_unit: measures.is_some_and(|(found, expected)| found != expected),
        }));
        let figure = written.trim_end_matches(|letter: char| letter.is_alphabetic() || letter == ' ');
        let is_figure =
            !figure.is_empty() && figure.chars().all(|letter| letter.is_ascii_digit() || "./".contains(letter));
        let advice = match measures {
            Some((Measure::Plain, Measure::Plain)) if found.has(Shape::DICE) => Advice::RollInStep,
            Some((_, needed)) if is_figure => Advice::WriteFigure(figure.into(), needed),
            Some((Measure::Plain, needed)) if needed != Measure::Plain => Advice::GiveUnit(written.into(), needed),
            _ if found.has(Shape::TEXT) && !expected.has(Shape::TEXT) && !expected.items().words.is_empty() => {
                return problem.suggest(written.trim_matches(['"', '“', '”']), expected.items().words);
            }
            _ if found.has(Shape::TEXT) && written.starts_with('"') => Advice::Unquote,
            _ if expected.items().has(Shape::TEXT) => Advice::Quote(written.into()),
            _ => return problem,
        };
        problem.help(advice)
    }

    /// For an error that speaks of `typed`.
    pub fn operand(&self, typed: &Typed) -> Operand {
        Operand { written: self.sources.text(typed.expr.span).into(), ty: typed.ty.describe(self.program) }
    }

    /// The type of a result that may be either of two.
    pub fn join(&mut self, earlier: Type, next: &Typed) -> Type {
        let measures = earlier.shape.measure().zip(next.ty.shape.measure());
        let kinds = earlier.items().kind.zip(next.ty.items().kind);
        if measures.is_some_and(|(a, b)| a != b) || kinds.is_some_and(|(a, b)| a != b) {
            let error = ExpressionError::ResultsDiffer {
                found: next.ty.describe(self.program),
                earlier: earlier.describe(self.program),
                is_unit: kinds.is_none(),
            };
            return self.faults.report(next.expr.span, error).ty;
        }
        earlier.union(&next.ty)
    }

    /// Reports two types whose values can never be equal.
    pub fn comparable(&mut self, span: Span, left: &Type, right: &Type) {
        let is_none = |ty: &Type| ty.outline() == Shape::NONE;
        let as_list = |one: &Type, list: &Type| list.item.as_ref().is_some_and(|item| one.overlaps(item));
        if left.overlaps(right) || is_none(left) || is_none(right) || as_list(left, right) || as_list(right, left) {
            return;
        }
        self.faults.needs_roll |= left.has(Shape::ANY_DICE) || right.has(Shape::ANY_DICE);
        let within = |ty: &Type, set: &Vec<_>| ty.words.iter().any(|word| set.contains(word));
        if !self.program[self.context.system].word_sets.iter().any(|set| within(left, set) && within(right, set)) {
            let error = ExpressionError::NeverEqual {
                left: left.describe(self.program),
                right: right.describe(self.program),
                is_unit: left.has(Shape::AMOUNT) && right.has(Shape::AMOUNT),
            };
            self.faults.report(span, error);
        }
    }

    pub fn comparison(&mut self, span: Span, comparison: Comparison, left: Typed, right: Typed) -> Typed {
        let is_order = !matches!(comparison, Comparison::Equal | Comparison::NotEqual);
        if is_order && left.ty.is_words() && right.ty.is_words() {
            let Some(order) = Order::of(self, span, &[&left.ty, &right.ty]) else { return Typed::unknown(span) };
            return self.comparison(span, comparison, order.rank(left), order.rank(right));
        }
        match [&left, &right].into_iter().find(|side| is_order && !side.ty.has(Shape::AMOUNT | Shape::UNKNOWN)) {
            Some(side) => _ = self.not_a_number(side),
            None => self.comparable(span, &left.ty, &right.ty),
        }
        // Beside a set or bag, the order of a list does not count.
        let as_a_bag = |other: &Typed| Type { collection: Collection::Bag, ..other.ty.clone() };
        let (left, right) = match (left.ty.collection, right.ty.collection) {
            (Collection::List, Collection::List) => (left, right),
            (Collection::List, _) => (collections::arranged_like(left, &as_a_bag(&right)), right),
            _ => {
                let right = collections::arranged_like(right, &as_a_bag(&left));
                (left, right)
            }
        };
        Typed::new(span, Ir::Compare(comparison, left.boxed(), right.boxed()), Shape::YES_NO)
    }

    pub fn not_a_number(&mut self, operand: &Typed) -> Typed {
        if operand.ty.has(Shape::ANY_DICE) {
            return self.not_rolled(operand);
        }
        let error = ExpressionError::NotANumber(self.operand(operand));
        self.faults.report(operand.expr.span, error)
    }

    /// Dice stand where only their result can. That is a mistake, unless a formula around them turns out to be dice.
    pub fn not_rolled(&mut self, dice: &Typed) -> Typed {
        self.faults.needs_roll = true;
        let span = dice.expr.span;
        self.faults.report(span, ExpressionError::NotRolled(self.sources.text(span).into()))
    }

    pub fn arithmetic(&mut self, span: Span, operator: Arithmetic, left: Typed, right: Typed) -> Typed {
        let ty = self.arithmetic_type(span, operator, &left, &right);
        if let (Some(a), Some(b), false) = (left.expr.constant(), right.expr.constant(), ty.is_unknown()) {
            return match operator.apply(a, b) {
                Ok(value @ Value::List(_)) => Typed::new(span, Ir::Constant(value), ty),
                Ok(value) => Typed::constant(span, value),
                Err(trouble) => self.faults.report(span, ExpressionError::Arithmetic(trouble)),
            };
        }
        let is_counts = |operand: &Typed| matches!(operand.expr.kind, Ir::Roll(_)) && operand.ty.item.is_some();
        if let Some(counts) = [&left, &right].into_iter().find(|operand| is_counts(operand)) {
            return self.not_a_number(counts);
        }
        dice::rolled_together(span, operator, left, right, ty)
    }

    pub fn arithmetic_type(&mut self, span: Span, operator: Arithmetic, left: &Typed, right: &Typed) -> Type {
        let a = &left.ty;
        let b = &right.ty;
        if a.is_unknown() || b.is_unknown() {
            return Type::unknown();
        }
        if (a.item.is_some() || b.item.is_some()) && matches!(operator, Arithmetic::Add | Arithmetic::Subtract) {
            // The parts of one list may be of several kinds only if nothing tells them apart.
            return self.join(a.items().list(), &Typed::stand_in(right.expr.span, b.items().list()));
        }
        let (Some(first), Some(second)) = (a.shape.measure(), b.shape.measure()) else {
            return self.not_a_number(if a.shape.measure().is_none() { left } else { right }).ty;
        };
        let Some(measure) = operator.measure(first, second) else {
            let [left, right] =
                [first, second].map(|measure| Type::from(Shape::amount(measure)).describe(self.program));
            return self.faults.report(span, ExpressionError::UnitsClash { operator, left, right }).ty;
        };
        let dice = if a.has(Shape::ANY_DICE) || b.has(Shape::ANY_DICE) { Shape::dice(measure) } else { Shape::empty() };
        if !a.has(Shape::AMOUNT) || !b.has(Shape::AMOUNT) {
            return dice.into();
        }
        let stays_whole = !(a.shape | b.shape).intersects(Shape::FRACTION)
            && !matches!(operator, Arithmetic::Divide | Arithmetic::Power);
        (dice | if stays_whole && measure == Measure::Plain { Shape::WHOLE } else { Shape::amount(measure) }).into()
    }

    /// `{1d8, 1d6}kh1`
    pub fn kept_totals(&mut self, span: Span, keep: Keep, totals: Vec<Typed>) -> Typed {
        let mut sum = Typed::stand_in(span, totals[0].ty.clone());
        for total in &totals {
            if total.ty.item.is_some() {
                return self.not_a_number(total);
            }
            sum.ty = self.arithmetic_type(span, Arithmetic::Add, &sum, total);
        }
        let totals = totals.into_iter().map(|total| total.expr).collect();
        Typed { expr: dice::applied(span, Operation::Keep(keep), totals, sum.ty.outline()), ty: sum.ty }
    }
}
