//! Lowers statements to flat instructions.

use super::decisions;
use super::flow::OpenCall;
use crate::base::code::Code;
use crate::base::problem::Problem;
use crate::base::source::Span;
use crate::compile::builder::Builder;
use crate::compile::check::{Checker, Scratch, Typed};
use crate::compile::context::{Context, Place};
use crate::compile::errors::{Advice, Sought, StatementError, unknown};
use crate::compile::index::Definition;
use crate::compile::procedures::Procedures;
use crate::ir::{self, Audience, ExprKind as Ir, Formula, Instruction, Local, Op, Origin, ReasonId, Routine, Shape};
use crate::syntax::ast::{self, Name, Statement, StatementKind};

/// One routine in the making. Branches, loops and calls are in `flow`, new records in `records`, and named values and
/// assignments in `givings`.
pub(super) struct Lowering<'b, 'a> {
    pub builder: &'b mut Builder<'a>,
    pub context: Context,
    pub scratch: Scratch,
    pub procedures: Procedures<'a>,
    /// The procedures that are being written out, outermost first.
    pub calls: Vec<OpenCall>,
    /// For each loop around this place, within its procedure, the jump of each `break`.
    pub loops: Vec<Vec<usize>>,
    /// Whether a `let` here names a value of the action.
    pub names_values: bool,
    pub reason: ReasonId,
    pub routine: Routine,
}

impl<'b, 'a> Lowering<'b, 'a> {
    pub fn new(builder: &'b mut Builder<'a>, context: Context, reason: ReasonId, procedures: Procedures<'a>) -> Self {
        let first = builder.program.local_count as usize;
        let routine = Routine { code: Vec::new(), locals: first..first };
        let scratch = Scratch::default();
        Self {
            builder,
            context,
            scratch,
            procedures,
            calls: Vec::new(),
            loops: Vec::new(),
            names_values: false,
            reason,
            routine,
        }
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
        // Whether a step's own event sets anything off is known only with the spell.
        let sets_off_others =
            matches!(op, Op::End(_) | Op::Notice) || matches!(op, Op::Fire(..)) && !self.is_in_action();
        let rolls = has_dice || sets_off_others || matches!(op, Op::Start { lasting: Some(_), .. });
        self.routine.code.push(Instruction { op, span, reason: self.reason, rolls });
        self.routine.code.len() - 1
    }

    pub fn assign(&mut self, local: Local, value: ir::Expr) {
        let span = value.span;
        let value = self.builder.formula(value);
        self.emit(span, Op::Assign(local, value));
    }

    /// A receipt calls its dice by its name. Gives how it is read.
    pub fn named_local(&mut self, name: Name, value: Typed, is_variable: bool) -> Typed {
        let ty = value.ty.clone();
        let local =
            self.check(|checker| if is_variable { checker.bind_variable(name, ty) } else { checker.bind(name, ty) });
        let outer = self.reason;
        if value.expr.has_roll() {
            self.reason = self.builder.reason(name.word.spoken(), self.context.origin);
        }
        self.assign(local, value.expr);
        self.reason = outer;
        Typed::new(name.span, Ir::Local(local), value.ty)
    }

    pub fn is_in_action(&self) -> bool {
        self.context.action.is_some() && self.context.place == Place::Step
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
        if self.builder.program.listening.has_conditions {
            self.emit(span, Op::Notice);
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
        match &statement.kind {
            StatementKind::Let(names, value) => self.let_value(span, names, value),
            StatementKind::Var(name, domain, value) => self.variable(span, *name, domain.as_ref(), value),
            StatementKind::Ask(ask) => decisions::lower(self, span, ask),
            StatementKind::Return(value) => self.leave(span, value.as_ref()),
            StatementKind::Do(giving) => self.for_its_own_sake(span, giving),
            StatementKind::If(condition, yes, no) => self.branch(span, condition, yes, no),
            StatementKind::For(generator, filter, body) => self.for_each(span, generator, filter.as_ref(), body),
            StatementKind::Repeat { times, condition, body } => self.repeat(span, times, condition.as_ref(), body),
            StatementKind::Assign { place, operator, value, mode } => self.write(span, place, *operator, value, *mode),
            StatementKind::Refuse(refusal) => self.refuse(span, refusal),
            StatementKind::Call(name, arguments) if name.word == "stop" && arguments.is_empty() => {
                self.emit(span, Op::Stop);
            }
            StatementKind::Call(name, _) if name.word == "break" && !self.loops.is_empty() => self.break_loop(span),
            StatementKind::Call(name, arguments) => _ = self.call(*name, arguments),
            StatementKind::Start { place, on, lasting, entries } => {
                self.start(span, place, on.as_ref(), lasting.as_ref(), entries);
            }
            StatementKind::AddPart(place, entries) => self.add_part(span, place, entries),
            StatementKind::End(entry) => self.end(span, entry),
            StatementKind::Offer { .. } if !self.is_in_action() => {
                self.builder.report(StatementError::OutsideAction.at(span));
            }
            StatementKind::Fire { event, values, on } => self.fire(span, *event, values, on.as_ref()),
            StatementKind::Say(text) => {
                let text = self.lower(|checker| checker.check(text, None).expr);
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

    fn fire(&mut self, span: Span, event: Name, written: &[ast::Expr], on: Option<&ast::Expr>) {
        let events = &self.builder.program[self.context.system].events;
        let Some(declared) = events.get(&event.word).cloned() else {
            let problem = unknown(Sought::Event, event, events.keys()).postscript(Advice::DeclareEvent(event.word));
            return self.builder.report(problem);
        };
        if declared.len() != written.len() {
            self.builder
                .report(StatementError::WrongCount { procedure: event.word, needed: declared.len() }.at(event.span));
        }
        let mut values = Vec::new();
        for ((name, ty), value) in declared.iter().zip(written) {
            values.push((*name, self.lower(|checker| checker.assigned(None, value, ty))));
        }
        let on = on.map(|on| self.people(on));
        self.emit(span, Op::Fire(event.word, Audience { on, values }));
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
}
