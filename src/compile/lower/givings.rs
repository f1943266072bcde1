//! Statements that name or assign a value, and the things after their `=` that are more than formulas.

use super::statements::Lowering;
use crate::base::source::Span;
use crate::base::value::{Arithmetic, AssignMode, Comparison, Value, Word};
use crate::compile::check::places::{Change, Target, assigning};
use crate::compile::check::{Typed, collections, tables};
use crate::compile::context::Place;
use crate::compile::errors::StatementError;
use crate::compile::{domains, foresee};
use crate::ir::{self, Audience, Builtin, Contextual, ExprKind as Ir, Op, Program, RuleId, Shape, Sort, Type};
use crate::syntax::ast::{self, Giving, Name};

/// No file can write this name, so a value can be passed to the checker under it.
const GIVEN: &str = "given value";

impl<'a> Lowering<'_, 'a> {
    pub fn let_value(&mut self, span: Span, names: &[Name], giving: &'a Giving) {
        let value = self.value_of(giving, None);
        if names.len() > 1 && value.ty.item.is_none() && !value.ty.is_unknown() {
            self.builder.report(StatementError::NamesNeedList.at(value.expr.span));
        }
        let kept = self.name(span, names, value);
        self.take_out(giving, kept);
    }

    /// Gives how the whole value is read afterwards.
    pub fn name(&mut self, span: Span, names: &[Name], value: Typed) -> Typed {
        let cells: Vec<RuleId> = names.iter().filter_map(|&name| self.value_of_action(name)).collect();
        if cells.len() == names.len() {
            let mut read: Vec<ir::Expr> =
                cells.iter().map(|&cell| Typed::new(span, Ir::Cell(cell), value.ty.clone()).expr).collect();
            let formula = self.builder.formula(value.expr);
            self.emit(span, Op::Let(cells, formula));
            let whole = if read.len() == 1 { read.remove(0).kind } else { Ir::List(read) };
            return Typed::new(span, whole, value.ty);
        }
        if let [name] = names {
            return self.named_local(*name, value, false);
        }
        let list = self.kept(value);
        for (position, name) in (1..).zip(names) {
            let position = Typed::constant(span, Value::whole(position)).expr;
            self.named_local(
                *name,
                Typed::builtin(span, Builtin::Nth, [list.expr.clone(), position], list.ty.items()),
                false,
            );
        }
        list
    }

    /// The value of the action that this very name declares.
    fn value_of_action(&self, name: Name) -> Option<RuleId> {
        let program = &self.builder.program;
        let action = self.context.action.filter(|_| self.names_values)?;
        let mut namesakes = program[action].scope.get(&name.word)?.iter().copied();
        namesakes.find(|&rule| program[rule].sort == Sort::Rolled && program[rule].span == name.span)
    }

    pub fn variable(&mut self, span: Span, name: Name, domain: Option<&'a ast::Domain>, giving: &'a Giving) {
        let system = self.context.system;
        let declared = domain.map(|domain| domains::without_limits(self.builder, system, domain));
        let first = self.value_of(giving, declared.as_ref());
        let ty = declared.unwrap_or_else(|| foresee::widened(&self.builder.program, system, first.ty));
        let first = Typed { expr: collections::arranged(first.expr, &ty), ty };
        let kept = match self.value_of_action(name) {
            Some(_) => self.name(span, &[name], first),
            None => self.named_local(name, first, true),
        };
        self.take_out(giving, kept);
    }

    pub fn write(
        &mut self,
        span: Span,
        place: &ast::Expr,
        operator: Option<Arithmetic>,
        giving: &'a Giving,
        mode: AssignMode,
    ) {
        match giving {
            Giving::Value(value) if self.procedures.call_in(self.builder, &self.context, value).is_none() => {
                self.change(span, place, operator, value, mode);
            }
            _ => {
                let value = self.settled(giving, None);
                self.change_to(span, place, operator, value, mode);
            }
        }
    }

    fn change_to(
        &mut self,
        span: Span,
        place: &ast::Expr,
        operator: Option<Arithmetic>,
        value: Typed,
        mode: AssignMode,
    ) {
        let name = Name { word: Word::new(GIVEN), span: value.expr.span };
        self.named_local(name, value, false);
        self.change(span, place, operator, &ast::Expr { span: name.span, kind: ast::ExprKind::Name(name.word) }, mode);
        self.scratch.locals.pop();
    }

    fn change(
        &mut self,
        span: Span,
        place: &ast::Expr,
        operator: Option<Arithmetic>,
        value: &ast::Expr,
        mode: AssignMode,
    ) {
        let Some(change) = self.check(|checker| checker.change(place, operator, value)) else { return };
        let Change { target, ty, operator, value } = change;
        let with_operator = |current: Ir, value: ir::Expr| match operator {
            None if value.constant().is_some() => collections::arranged(value, &ty),
            None => value,
            Some(operator) => {
                let current = Typed::new(place.span, current, ty.clone()).boxed();
                let shape = ty.outline() | value.shape;
                let kind = Ir::Arithmetic(operator, current, Box::new(value));
                collections::arranged(ir::Expr { span, shape, kind }, &ty)
            }
        };
        match target {
            Target::Variable(local) => self.assign(local, with_operator(Ir::Local(local), value)),
            Target::OfAction(variable) => {
                let value = self.builder.formula(with_operator(Ir::Cell(variable), value));
                self.emit(span, Op::Change(variable, value));
            }
            Target::Field(record, field) => {
                // A spell's harm or healing stops at the limit: a killing blow is no mistake.
                let mode = match (mode, operator) {
                    (AssignMode::Exact, Some(_)) if self.context.place == Place::Effect => AssignMode::Clamped,
                    (AssignMode::Exact, None) => assigning(field, &value),
                    _ => mode,
                };
                let record = self.builder.formula(record);
                let value = self.builder.formula(value);
                self.emit(span, Op::Write { record, field, operator, value, mode });
            }
        }
    }

    /// A table that stands alone says its row.
    pub fn for_its_own_sake(&mut self, span: Span, giving: &'a Giving) {
        match giving {
            Giving::Branching(branching) => self.rows(branching, |lowering, cell| {
                let value = lowering.check(|checker| checker.check(cell, None));
                lowering.say_unless_none(span, value);
            }),
            Giving::Follow(field) => _ = self.follow(field, true),
            _ => _ = self.settled(giving, None),
        }
    }

    fn say_unless_none(&mut self, span: Span, value: Typed) {
        if value.expr.constant() == Some(&Value::None) {
            return;
        }
        let value = self.kept(value);
        let is_something =
            Ir::Compare(Comparison::NotEqual, Box::new(value.expr.clone()), Typed::constant(span, Value::None).boxed());
        let skip = self.skip_unless(|_| Typed::new(span, is_something, Shape::YES_NO).expr);
        let text = self.builder.formula(value.expr);
        self.emit(span, Op::Say(text));
        self.land(skip);
    }

    /// Works a value out now, and gives how it is read.
    fn kept(&mut self, value: Typed) -> Typed {
        let span = value.expr.span;
        Typed::new(span, Ir::Local(self.hidden_local(value.expr)), value.ty)
    }

    /// A value with all that goes with it done.
    pub fn settled(&mut self, giving: &'a Giving, expected: Option<&Type>) -> Typed {
        let value = self.value_of(giving, expected);
        if !matches!(giving, Giving::Draw(_)) {
            return value;
        }
        let drawn = self.kept(value);
        self.take_out(giving, Typed { expr: drawn.expr.clone(), ty: drawn.ty.clone() });
        drawn
    }

    /// What is drawn is still in its bag, until [`Self::take_out`].
    fn value_of(&mut self, giving: &'a Giving, expected: Option<&Type>) -> Typed {
        let value = match giving {
            Giving::Value(value) => match self.procedures.call_in(self.builder, &self.context, value) {
                Some(call) => self.call(call.name, call.arguments).unwrap_or(Typed::unknown(value.span)),
                None => self.check(|checker| checker.check(value, expected)),
            },
            Giving::Draw(draw) => self.check(|checker| collections::draw(checker, draw)),
            Giving::Follow(field) => self.follow(field, false),
            Giving::Branching(branching) => {
                let ty = self.check(|checker| tables::Branches::new(checker, expected).any_of(branching));
                let result = self.builder.local();
                self.rows(branching, |lowering, cell| {
                    let value = lowering.check(|checker| checker.check(cell, expected));
                    lowering.assign(result, value.expr);
                });
                Typed::new(branching.span, Ir::Local(result), ty)
            }
        };
        match expected {
            Some(expected) => self.check(|checker| checker.operators().fit(value, expected)),
            None => value,
        }
    }

    fn take_out(&mut self, giving: &'a Giving, drawn: Typed) {
        if let Giving::Draw(draw) = giving
            && !drawn.ty.is_unknown()
        {
            self.change_to(draw.span, &draw.from, Some(Arithmetic::Subtract), drawn, AssignMode::Exact);
        }
    }

    /// Runs the row that fits. `with_value` comes before its statements, which may change what it reads.
    pub fn rows(&mut self, branching: &'a ast::Branching, with_value: impl Fn(&mut Self, &ast::Expr)) {
        let span = branching.span;
        let taken = self.check(|checker| tables::row_taken(checker, branching));
        let taken = self.kept(taken);
        let mut exits = Vec::new();
        for (number, branch) in (0..).zip(&branching.rows) {
            let number = Typed::constant(span, Value::whole(number)).boxed();
            let is_taken =
                Typed::new(span, Ir::Compare(Comparison::Equal, Box::new(taken.expr.clone()), number), Shape::YES_NO);
            // The last row needs no test, so that every path is seen to give a value.
            let is_last = exits.len() + 1 == branching.rows.len();
            let skip = (!is_last).then(|| self.skip_unless(|_| is_taken.expr));
            with_value(self, &branch.row.cells[0]);
            self.block(&branch.body);
            exits.push(self.emit(span, Op::Jump(0)));
            if let Some(skip) = skip {
                self.land(skip);
            }
        }
        for exit in exits {
            self.land(exit);
        }
    }

    /// A spell's table is a field, whose value is the row's, and an effect, which runs the row's statements.
    fn follow(&mut self, written: &ast::Expr, is_said: bool) -> Typed {
        let span = written.span;
        let value = self.check(|checker| checker.check(written, None));
        let field = match &value.expr.kind {
            Ir::Get(base, field) if matches!(base.kind, Ir::Contextual(Contextual::Spell)) => {
                self.builder.program[*field].name
            }
            _ if value.ty.is_unknown() => return value,
            _ => {
                self.builder.report(StatementError::FollowsNoTable.at(span));
                return Typed::unknown(span);
            }
        };
        let value = self.kept(value);
        if is_said {
            self.say_unless_none(span, Typed { expr: value.expr.clone(), ty: value.ty.clone() });
        }
        self.emit(span, Op::Fire(Program::table_event(field), Audience::default()));
        value
    }
}
