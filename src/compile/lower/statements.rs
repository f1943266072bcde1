//! Lowers statements to flat instructions.

use crate::base::code::Code;
use crate::base::problem::Problem;
use crate::base::source::Span;
use crate::base::value::{Arithmetic, AssignMode, Value, Word};
use crate::compile::builder::Builder;
use crate::compile::check::places::{Target, assigning};
use crate::compile::check::{Checker, Scratch, Typed};
use crate::compile::context::{Context, Place};
use crate::compile::domains;
use crate::compile::errors::{Advice, Sought, StatementError, unknown};
use crate::compile::gather::Item;
use crate::compile::index::Definition;
use crate::ir::{
    self, Builtin, ExprKind as Ir, Formula, Instruction, Local, Op, Origin, ReasonId, Routine, Shape, Sort,
};
use crate::syntax::ast::{self, Name, Statement, StatementKind};

/// The members of the action or kind, whose procedures come before those of the system.
#[derive(Clone, Copy)]
pub(super) struct Procedures<'a>(pub &'a [Item<'a>]);

/// One routine in the making. Branches, loops and calls are in `flow`, and new records in `records`.
pub(super) struct Lowering<'b, 'a> {
    pub builder: &'b mut Builder<'a>,
    pub context: Context,
    pub scratch: Scratch,
    pub procedures: Procedures<'a>,
    /// The procedures that are being written out, outermost first.
    pub calls: Vec<Word>,
    /// Whether a `let` here names a value of the action.
    pub names_values: bool,
    reason: ReasonId,
    routine: Routine,
}

impl<'b, 'a> Lowering<'b, 'a> {
    pub fn new(builder: &'b mut Builder<'a>, context: Context, reason: ReasonId, procedures: Procedures<'a>) -> Self {
        let first = builder.program.local_count as usize;
        let routine = Routine { code: Vec::new(), locals: first..first };
        let scratch = Scratch::default();
        Self { builder, context, scratch, procedures, calls: Vec::new(), names_values: false, reason, routine }
    }

    pub fn finish(mut self) -> Routine {
        self.routine.locals.end = self.builder.program.local_count as usize;
        self.routine
    }

    /// Starts a step or check, which receipts will call `label`.
    pub fn begin(&mut self, label: String, origin: Origin) {
        self.context.origin = origin;
        self.reason = self.builder.reason(label, origin);
    }

    pub fn check<T>(&mut self, check: impl FnOnce(&mut Checker) -> T) -> T {
        self.builder.check(&self.context, &mut self.scratch, check)
    }

    pub fn lower(&mut self, check: impl FnOnce(&mut Checker) -> ir::Expr) -> Formula {
        let expr = self.check(check);
        self.builder.formula(expr)
    }

    /// Returns the instruction's position.
    pub fn emit(&mut self, span: Span, op: Op) -> usize {
        self.builder.statement_count += 1;
        let has_dice = op.formulas().iter().any(|formula| formula.expr.has_roll());
        let rolls = has_dice || matches!(op, Op::Start { lasting: Some(_), .. } | Op::End(_));
        self.routine.code.push(Instruction { op, span, reason: self.reason, rolls });
        self.routine.code.len() - 1
    }

    pub fn assign(&mut self, local: Local, value: ir::Expr) {
        let span = value.span;
        let value = self.builder.formula(value);
        self.emit(span, Op::Assign(local, value));
    }

    pub fn named_local(&mut self, name: Name, value: Typed) {
        let local = self.check(|checker| checker.bind(name, value.ty));
        self.assign(local, value.expr);
    }

    pub fn hidden_local(&mut self, value: ir::Expr) -> Local {
        let local = self.builder.local();
        self.assign(local, value);
        local
    }

    /// Emits a jump past what follows, for `land` to backpatch.
    pub fn skip_unless(&mut self, check: impl FnOnce(&mut Checker) -> ir::Expr) -> usize {
        let condition = self.lower(check);
        self.emit(condition.expr.span, Op::JumpUnless(condition, 0))
    }

    pub fn land(&mut self, jump: usize) {
        let here = self.routine.code.len();
        if let Op::Jump(to) | Op::JumpUnless(_, to) | Op::Next { done: to, .. } = &mut self.routine.code[jump].op {
            *to = here;
        }
    }

    pub fn refuse(&mut self, span: Span, refusal: &ast::Refusal) {
        let message = self.lower(|checker| checker.template(&refusal.message));
        let help = refusal.help.as_ref().map(|help| self.lower(|checker| checker.template(help)));
        self.emit(span, Op::Refuse { code: Code::Refused, message, help });
    }

    /// A step, whose values are `none` if it passes them by.
    pub fn step(&mut self, span: Span, condition: Option<&ast::Expr>, body: &'a [Statement]) {
        let first = self.routine.code.len();
        self.names_values = true;
        self.only_if(condition, |lowering| lowering.block(body));
        let ops = self.routine.code[first..].iter().map(|instruction| &instruction.op);
        let mut doubtful = Vec::new();
        for op in ops.skip_while(|op| !matches!(op, Op::JumpUnless(..))) {
            if let Op::Let(values, _) = op {
                doubtful.extend(values);
            }
        }
        if !doubtful.is_empty() {
            self.emit(span, Op::Blank(doubtful));
        }
    }

    pub fn block(&mut self, body: &'a [Statement]) {
        let outer = self.scratch.locals.len();
        for statement in body {
            stacker::maybe_grow(256 << 10, 4 << 20, || self.statement(statement));
        }
        self.scratch.locals.truncate(outer);
    }

    fn statement(&mut self, statement: &'a Statement) {
        let span = statement.span;
        let is_in_action = self.context.action.is_some() && self.context.place == Place::Step;
        match &statement.kind {
            StatementKind::Let(names, value) => self.let_value(span, names, value),
            StatementKind::Var(name, domain, value) => {
                let first = domains::variable(self.builder, &self.context, &mut self.scratch, domain.as_ref(), value);
                let local = self.check(|checker| checker.bind_variable(*name, first.ty));
                self.assign(local, first.expr);
            }
            StatementKind::If(condition, yes, no) => self.branch(span, condition, yes, no),
            StatementKind::For(generator, filter, body) => self.for_each(span, generator, filter.as_ref(), body),
            StatementKind::Repeat { times, condition, body } => self.repeat(span, times, condition.as_ref(), body),
            StatementKind::Assign { place, operator, value, mode } => self.write(span, place, *operator, value, *mode),
            StatementKind::Refuse(refusal) => self.refuse(span, refusal),
            StatementKind::Call(name, arguments) if name.word == "stop" && arguments.is_empty() => {
                self.emit(span, Op::Stop);
            }
            StatementKind::Call(name, arguments) => self.call(*name, arguments),
            StatementKind::Start { place, on, lasting, entries } => {
                self.start(span, place, on.as_ref(), lasting.as_ref(), entries);
            }
            StatementKind::AddPart(place, entries) => self.add_part(span, place, entries),
            StatementKind::End(entry) => self.end(span, entry),
            StatementKind::Fire(..) | StatementKind::Offer { .. } if !is_in_action => {
                self.builder.report(StatementError::OutsideAction.at(span));
            }
            StatementKind::Fire(event, on) => self.fire(span, *event, on.as_ref()),
            StatementKind::Say(text) => {
                let text = self.lower(|checker| checker.template(text));
                self.emit(span, Op::Say(text));
            }
            StatementKind::Offer { action, goal } => match self.offer(*action, *goal) {
                Ok(offer) => _ = self.emit(span, offer),
                Err(problem) => self.builder.report(problem),
            },
        }
    }

    /// The characters after `on`.
    pub fn people(&mut self, written: &ast::Expr) -> Formula {
        let people = ir::Type::from(self.builder.program[self.context.system].character).list();
        self.lower(|checker| checker.expect(written, &people))
    }

    fn fire(&mut self, span: Span, event: Name, on: Option<&ast::Expr>) {
        let events = &self.builder.program[self.context.system].events;
        if !events.contains(&event.word) {
            let problem = unknown(Sought::Event, event, events).postscript(Advice::DeclareEvent(event.word));
            self.builder.report(problem);
        }
        let on = on.map(|on| self.people(on));
        self.emit(span, Op::Fire(event.word, on));
    }

    fn offer(&mut self, name: Name, goal: Name) -> Result<Op, Problem> {
        let program = &self.builder.program;
        let actions = &program[self.context.system].actions;
        let Some(&action) = actions.get(&name.word).and_then(|found| found.first()) else {
            return Err(unknown(Sought::Action, name, actions.keys()));
        };
        match program.value(action, goal.word) {
            Some(rule) if program[rule].domain.ty.has(Shape::AMOUNT | Shape::UNKNOWN) => {
                self.builder.findings.index.refer(goal.span, || Definition::Rule(rule));
                Ok(Op::Offer { action, goal: rule })
            }
            _ => Err(unknown(Sought::OfferedGoal, goal, program[action].scope.keys())),
        }
    }

    fn let_value(&mut self, span: Span, names: &[Name], value: &ast::Expr) {
        let value = self.check(|checker| checker.check(value, None));
        if names.len() > 1 && value.ty.item.is_none() && !value.ty.is_unknown() {
            self.builder.report(StatementError::NamesNeedList.at(value.expr.span));
        }
        if let Some(action) = self.context.action.filter(|_| self.names_values) {
            let program = &self.builder.program;
            let found =
                names.iter().filter_map(|name| program.find(&program[action].scope, name.word, self.context.origin));
            let values = found.filter(|&rule| program[rule].sort == Sort::Rolled).collect();
            let value = self.builder.formula(value.expr);
            self.emit(span, Op::Let(values, value));
        } else if let [name] = names {
            self.named_local(*name, value);
        } else {
            let list = self.hidden_local(value.expr);
            for (position, name) in (1..).zip(names) {
                let whole = Typed::new(span, Ir::Local(list), value.ty.clone()).expr;
                let position = Typed::constant(span, Value::whole(position)).expr;
                let item = Ir::Builtin(Builtin::Nth, vec![whole, position]);
                self.named_local(*name, Typed::new(span, item, value.ty.items()));
            }
        }
    }

    fn write(
        &mut self,
        span: Span,
        place: &ast::Expr,
        operator: Option<Arithmetic>,
        value: &ast::Expr,
        mode: AssignMode,
    ) {
        let Some((target, ty)) = self.check(|checker| checker.target(place)) else { return };
        let value = self.check(|checker| checker.assigned(operator, value, &ty));
        match (target, operator) {
            (Target::Field(record, field), _) => {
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
            (Target::Variable(local), None) => self.assign(local, value),
            (Target::Variable(local), Some(operator)) => {
                let shape = ty.outline() | value.shape;
                let current = Typed::new(place.span, Ir::Local(local), ty).boxed();
                self.assign(local, ir::Expr { span, shape, kind: Ir::Arithmetic(operator, current, Box::new(value)) });
            }
        }
    }
}
