//! Checks an expression, and gives its IR and type.
//!
//! The [`Checker`] walks the tree: here, in `access` for names and what follows them, and in `forms` for the rest.
//! It leaves each decision to a part that knows less:
//!
//! | Part | Decides |
//! |---|---|
//! | [`names`] | what a name means where it stands; [`unknown`] guesses what a wrong one meant |
//! | [`operators`] | whether typed operands go together, and whether a value fits where it stands |
//! | [`builtins`] | what each built-in function takes and gives |
//! | [`tables`] | the rows of cases, tables, ladders and sums |
//! | [`collections`] | maps, structures and bags; the field of each item of a list |
//! | [`order`] | which of two words comes first |
//! | [`dice`] | how dice and rolls are written in the IR |
//! | [`places`] | what can be assigned to |

mod access;
pub(super) mod builtins;
pub(super) mod collections;
pub(super) mod dice;
mod forms;
pub(super) mod names;
mod operators;
mod order;
pub(super) mod places;
pub(super) mod tables;
mod unknown;

use super::context::{Context, People};
use super::errors::ExpressionError;
use super::index::{Definition, Index};
use crate::base::problem::Problem;
use crate::base::source::{Sources, Span};
use crate::base::value::{Arithmetic, Value};
use crate::ir::{self, ExprKind as Ir, Local, Origin, Program, RuleId, Shape, Type};
use crate::syntax::ast::{self, ExprKind, Name};
use names::{Binding, Resolver};
use operators::Operators;

/// What outlasts one expression.
#[derive(Default)]
pub(super) struct Scratch {
    pub locals: Vec<Binding>,
    pub inference: Inference,
}

/// Empty once the program itself has every rule's type.
#[derive(Default)]
pub(super) struct Inference {
    /// For each rule, its type if that is known yet.
    pub types: Vec<Option<Type>>,
    /// Rules that were read before their types were known.
    pub pending: Vec<RuleId>,
}

#[derive(Default)]
pub(super) struct Faults {
    pub problems: Vec<Problem>,
    /// Dice were met where only their result can stand, and no formula around them has yet been made dice.
    needs_roll: bool,
}

impl Faults {
    /// Gives a value of unknown type, about which nothing more is reported.
    fn report(&mut self, span: Span, problem: impl Into<Problem>) -> Typed {
        let problem = problem.into();
        self.problems.push(if problem.marks.is_empty() { problem.at(span) } else { problem });
        Typed::unknown(span)
    }
}

pub(crate) struct Typed {
    pub expr: ir::Expr,
    pub ty: Type,
}

impl Typed {
    pub fn new(span: Span, kind: Ir, ty: impl Into<Type>) -> Self {
        let ty = ty.into();
        Self { expr: ir::Expr { span, shape: ty.outline(), kind }, ty }
    }

    pub fn constant(span: Span, value: Value) -> Self {
        let ty = Type::of(&value);
        Self::new(span, Ir::Constant(value), ty)
    }

    pub fn unknown(span: Span) -> Self {
        Self::stand_in(span, Type::unknown())
    }

    /// An operand of which only the type matters.
    pub fn stand_in(span: Span, ty: Type) -> Self {
        Self::new(span, Ir::List(Vec::new()), ty)
    }

    pub fn builtin<const N: usize>(
        span: Span,
        builtin: ir::Builtin,
        arguments: [ir::Expr; N],
        ty: impl Into<Type>,
    ) -> Self {
        Self::new(span, Ir::Builtin(builtin, arguments.into()), ty)
    }

    fn list(span: Span, items: Vec<Self>) -> Self {
        let ty = items.iter().fold(Type::default(), |all, item| all.union(&item.ty));
        let ty = if ty.is_unknown() { ty } else { ty.list() };
        match items.iter().map(|item| item.expr.constant().cloned()).collect() {
            Some(values) => Self::new(span, Ir::Constant(Value::List(values)), ty),
            None => Self::new(span, Ir::List(items.into_iter().map(|item| item.expr).collect()), ty),
        }
    }

    pub fn boxed(self) -> Box<ir::Expr> {
        Box::new(self.expr)
    }
}

pub(super) struct Checker<'a> {
    pub program: &'a Program,
    pub people: Option<&'a dyn People>,
    pub faults: Faults,
    pub next_local: u32,
    sources: Sources<'a>,
    context: &'a Context,
    scratch: &'a mut Scratch,
    index: &'a mut Index,
    /// Who wrote the code being checked; the terms of one sum may come from several house rules.
    origin: Origin,
    /// Under `rolled`, dice become numbers at once.
    rolling: bool,
}

impl<'a> Checker<'a> {
    pub fn new(
        program: &'a Program,
        sources: Sources<'a>,
        context: &'a Context,
        scratch: &'a mut Scratch,
        index: &'a mut Index,
    ) -> Self {
        Self {
            program,
            people: None,
            faults: Faults::default(),
            next_local: program.local_count,
            sources,
            context,
            scratch,
            index,
            origin: context.origin,
            rolling: false,
        }
    }

    fn resolver(&self) -> Resolver<'_> {
        let locals = &self.scratch.locals;
        Resolver { program: self.program, context: self.context, locals, reader: self.origin, people: self.people }
    }

    pub fn operators(&mut self) -> Operators<'_> {
        Operators { program: self.program, sources: self.sources, context: self.context, faults: &mut self.faults }
    }

    pub fn report(&mut self, span: Span, problem: impl Into<Problem>) -> Typed {
        self.faults.report(span, problem)
    }

    pub fn type_of(&mut self, rule: RuleId) -> Type {
        let inference = &mut self.scratch.inference;
        match inference.types.get(rule.0 as usize) {
            None => self.program[rule].domain.ty.clone(),
            Some(Some(ty)) => ty.clone(),
            Some(None) => {
                inference.pending.push(rule);
                Type::unknown()
            }
        }
    }

    pub fn bind(&mut self, name: Name, ty: Type) -> Local {
        self.push_binding(name, ty, false)
    }

    pub fn bind_variable(&mut self, name: Name, ty: Type) -> Local {
        self.push_binding(name, ty, true)
    }

    pub fn see(&mut self, binding: Binding) {
        self.scratch.locals.push(binding);
    }

    fn hidden_local(&mut self) -> Local {
        self.next_local += 1;
        Local(self.next_local - 1)
    }

    fn push_binding(&mut self, name: Name, ty: Type, is_variable: bool) -> Local {
        let local = self.hidden_local();
        self.index.refer(name.span, || Definition::Value { ty: ty.clone(), declared: name.span });
        self.scratch.locals.push(Binding { name, local, ty, is_variable });
        local
    }

    /// `hint` is the type by which bare words are read; it is not enforced.
    pub fn check(&mut self, expr: &ast::Expr, hint: Option<&Type>) -> Typed {
        let first_problem = self.faults.problems.len();
        let needed_before = std::mem::take(&mut self.faults.needs_roll);
        let mut typed = stacker::maybe_grow(128 << 10, 4 << 20, || self.check_kind(expr, hint));
        if self.faults.needs_roll
            && !self.rolling
            && let Some(dice) = self.as_dice(expr, hint, first_problem)
        {
            typed = dice;
            self.faults.needs_roll = false;
        }
        self.faults.needs_roll |= needed_before;
        if self.rolling && typed.ty.has(Shape::ANY_DICE) { dice::roll(typed) } else { typed }
    }

    pub fn fitted(&mut self, expr: &ast::Expr, expected: &Type) -> Typed {
        let typed = self.check(expr, Some(expected));
        self.operators().fit(typed, expected)
    }

    pub fn expect(&mut self, expr: &ast::Expr, expected: &Type) -> ir::Expr {
        self.fitted(expr, expected).expr
    }

    pub fn condition(&mut self, expr: &ast::Expr) -> ir::Expr {
        self.expect(expr, &Shape::YES_NO.into())
    }

    pub fn constant(&mut self, expr: &ast::Expr, expected: &Type) -> Option<Value> {
        let typed = self.fitted(expr, expected);
        let value = typed.expr.constant().cloned();
        if value.is_none() && !typed.ty.is_unknown() {
            self.report(expr.span, ExpressionError::NotConstant);
        }
        value
    }

    pub fn with_rolling<T>(&mut self, rolling: bool, check: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.rolling, rolling);
        let checked = check(self);
        self.rolling = outer;
        checked
    }

    /// Backtracks: checks `expr` again as if under `rolled`, and if that gives an amount, makes it dice that wait to
    /// be rolled, as `max(1d6, 2)` is. Its problems are those from `first_problem` on, and make way for the new ones.
    fn as_dice(&mut self, expr: &ast::Expr, hint: Option<&Type>, first_problem: usize) -> Option<Typed> {
        let unrolled_problems = self.faults.problems.split_off(first_problem);
        let rolled = self.with_rolling(true, |checker| checker.check(expr, hint));
        if rolled.ty.is_unknown() {
            return Some(rolled);
        }
        let dice = dice::deferred(expr.span, rolled);
        if dice.is_none() {
            self.faults.problems.truncate(first_problem);
            self.faults.problems.extend(unrolled_problems);
        }
        dice
    }

    fn check_kind(&mut self, expr: &ast::Expr, hint: Option<&Type>) -> Typed {
        let span = expr.span;
        match &expr.kind {
            ExprKind::Literal(value) => Typed::constant(span, value.clone()),
            ExprKind::Text(text) => self.text(text, hint),
            &ExprKind::Name(word) => self.name(Name { word, span }, hint),
            ExprKind::Dice(written) => {
                let whole = Shape::WHOLE.into();
                let figures = written.formulas.iter().map(|(_, formula)| self.expect(formula, &whole)).collect();
                dice::term(span, written, figures, self.rolling).unwrap_or_else(|error| self.report(span, error))
            }
            ExprKind::KeptTotals(keep, totals) => {
                let totals = totals.iter().map(|total| self.check(total, None)).collect();
                self.operators().kept_totals(span, *keep, totals)
            }
            ExprKind::List(items) => collections::list(self, span, items, hint),
            ExprKind::Entries(entries) => collections::entries(self, span, entries, hint),
            ExprKind::Measured(amount, unit) => self.measured(span, amount, unit),
            ExprKind::Field(base, name) => {
                let base = self.record(base);
                self.field(base, *name, None)
            }
            ExprKind::Index(base, key) => self.item(span, base, key),
            ExprKind::Call(callee, arguments) => self.call(span, callee, arguments),
            ExprKind::Negative(inner) => {
                let inner = self.check(inner, None);
                self.operators().arithmetic(span, Arithmetic::Multiply, Typed::constant(span, Value::whole(-1)), inner)
            }
            ExprKind::Not(inner) => Typed::new(span, Ir::Not(Box::new(self.condition(inner))), Shape::YES_NO),
            ExprKind::Rolled(inner) if self.context.place.may_roll() => {
                self.with_rolling(true, |checker| checker.check(inner, hint))
            }
            ExprKind::Pick(things) if self.context.place.may_roll() => collections::pick(self, span, things),
            ExprKind::Rolled(_) => self.report(span, ExpressionError::RolledOutsideStep),
            ExprKind::Pick(_) => self.report(span, ExpressionError::PickedOutsideStep),
            ExprKind::Binary(operator, left, right) => self.binary(span, *operator, left, right, hint),
            ExprKind::Guards(arms) => tables::Branches::new(self, hint).cases(span, arms),
            ExprKind::Table(table) if table.is_ladder => tables::ladder(self, span, table),
            ExprKind::Table(table) => tables::Branches::new(self, hint).table(span, table),
            ExprKind::Each(each) => self.each(span, each),
            ExprKind::Sum(terms) => {
                let terms: Vec<_> = terms.iter().map(|term| (self.origin, term)).collect();
                tables::Sum::check(self, &terms, span)
            }
            ExprKind::Labelled(inner, label) => {
                let inner = self.check(inner, hint);
                let label = self.template(label);
                Typed::new(span, Ir::Labelled(Box::new(inner.expr), Box::new(label)), inner.ty)
            }
            ExprKind::Broken => Typed::unknown(span),
        }
    }
}
