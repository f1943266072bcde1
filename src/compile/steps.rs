//! Lowers statements to flat instructions.

mod flow;
mod making;

use super::Compiler;
use super::checker::{Checker, Scratch, Typed};
use super::context::{Context, Place};
use super::gather::{Item, unknown};
use super::places::{Target, assigning};
use crate::base::code::Code;
use crate::base::problem::Problem;
use crate::base::source::Span;
use crate::base::value::{Arithmetic, AssignMode, Value, Word};
use crate::ir::{
    self, Builtin, ExprKind as Ir, Formula, Instruction, Local, Op, ReasonId, Role, Routine, RuleId, Shape, Sort, Type,
};
use crate::syntax::ast::{self, MemberKind, Name, Statement, StatementKind};
use making::misplaced;

pub(super) struct Lowering<'c, 'a> {
    pub compiler: &'c mut Compiler<'a>,
    pub context: Context,
    pub reason: ReasonId,
    /// Whether a `let` here names a value of the action.
    pub names_values: bool,
    scratch: Scratch,
    routine: Routine,
    procedures: Vec<Item<'a>>,
    calls: Vec<Word>,
}

impl<'a> Compiler<'a> {
    /// `items` are the members of the action or kind, for its own procedures.
    pub(super) fn lowering<'c>(
        &'c mut self,
        context: Context,
        reason: ReasonId,
        items: &[Item<'a>],
    ) -> Lowering<'c, 'a> {
        let shared = &self.gathered[context.system.0 as usize].procedures;
        let procedures = items
            .iter()
            .chain(shared)
            .filter(|item| item.on && matches!(item.member.kind, MemberKind::Procedure { .. }));
        let (procedures, first) = (procedures.copied().collect(), self.program.local_count as usize);
        let routine = Routine { code: Vec::new(), locals: first..first };
        Lowering {
            compiler: self,
            context,
            reason,
            names_values: false,
            scratch: Scratch::default(),
            routine,
            procedures,
            calls: Vec::new(),
        }
    }

    pub(super) fn declare_variable(
        &mut self,
        context: &Context,
        scratch: &mut Scratch,
        name: Name,
        domain: Option<&'a ast::Domain>,
        value: &ast::Expr,
    ) -> (Local, ir::Expr) {
        let declared = domain.map(|domain| self.declared_domain(context.system, domain).0.ty);
        self.checking(context, scratch, |checker| {
            let value = match &declared {
                Some(declared) => checker.fitted(value, declared),
                None => checker.check(value, None),
            };
            (checker.bind(name.word, declared.unwrap_or(value.ty), true), value.expr)
        })
    }
}

impl<'a> Lowering<'_, 'a> {
    pub fn finish(mut self) -> Routine {
        self.routine.locals.end = self.compiler.program.local_count as usize;
        self.routine
    }

    fn checking<T>(&mut self, check: impl FnOnce(&mut Checker) -> T) -> T {
        self.compiler.checking(&self.context, &mut self.scratch, check)
    }

    pub fn lower(&mut self, check: impl FnOnce(&mut Checker) -> ir::Expr) -> Formula {
        let expr = self.checking(check);
        self.compiler.formula(expr)
    }

    pub fn emit(&mut self, span: Span, op: Op) -> usize {
        self.compiler.statements += 1;
        let has_dice = op.formulas().iter().any(|formula| formula.expr.has_roll());
        let rolls = has_dice || matches!(op, Op::Start { lasting: Some(_), .. } | Op::End(_));
        self.routine.code.push(Instruction { op, span, reason: self.reason, rolls });
        self.routine.code.len() - 1
    }

    fn assign(&mut self, local: Local, value: ir::Expr) {
        let (span, value) = (value.span, self.compiler.formula(value));
        self.emit(span, Op::Assign(local, value));
    }

    /// Emits a jump past what follows, for `land` to complete.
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
        let skip = condition.map(|condition| self.skip_unless(|checker| checker.condition(condition)));
        self.block(body);
        skip.into_iter().for_each(|skip| self.land(skip));
        let code =
            self.routine.code[first..].iter().skip_while(|instruction| !matches!(instruction.op, Op::JumpUnless(..)));
        let doubtful =
            code.flat_map(|instruction| if let Op::Let(values, _) = &instruction.op { &values[..] } else { &[] });
        let doubtful: Vec<RuleId> = doubtful.copied().collect();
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
        let (system, character) = (self.context.system, self.compiler.program[self.context.system].character);
        let people = Type::from(character).list();
        let op = match &statement.kind {
            StatementKind::Let(names, value) => return self.let_value(span, names, value),
            StatementKind::Var(name, domain, value) => {
                let (local, value) =
                    self.compiler.declare_variable(&self.context, &mut self.scratch, *name, domain.as_ref(), value);
                return self.assign(local, value);
            }
            StatementKind::If(condition, yes, no) => {
                let mut skip = self.skip_unless(|checker| checker.condition(condition));
                self.block(yes);
                if !no.is_empty() {
                    let past = self.emit(span, Op::Jump(0));
                    self.land(std::mem::replace(&mut skip, past));
                    self.block(no);
                }
                return self.land(skip);
            }
            StatementKind::For(generator, filter, body) => {
                return self.for_each(span, generator, filter.as_ref(), body);
            }
            StatementKind::Repeat { times, condition, body } => {
                return self.repeat(span, times, condition.as_ref(), body);
            }
            StatementKind::Assign { place, operator, value, mode } => {
                return self.write(span, place, *operator, value, *mode);
            }
            StatementKind::Refuse(refusal) => return self.refuse(span, refusal),
            StatementKind::Call(name, arguments) if name.word == "stop" && arguments.is_empty() => Op::Stop,
            StatementKind::Call(name, arguments) => return self.call(*name, arguments),
            StatementKind::Start { place, on, lasting, entries } => {
                let Some((owner, kind)) =
                    self.holder(place, |role| role == Role::Entry, "`start caster.running for spell.duration`")
                else {
                    return;
                };
                let on = on.as_ref().map(|on| self.lower(|checker| checker.expect(on, &people)));
                let lasting =
                    lasting.as_ref().map(|lasting| self.lower(|checker| checker.expect(lasting, &Type::lasting())));
                Op::Start { owner, kind, on, lasting, fields: self.fields(kind, entries, span) }
            }
            StatementKind::AddPart(place, entries) => {
                let example = "`add caster.carries[\"Salt\"] { count: 2 }`";
                let ast::ExprKind::Index(parts, name) = &place.kind else {
                    return self.compiler.problems.push(misplaced(place.span, example));
                };
                let Some((owner, kind)) = self.holder(parts, |role| matches!(role, Role::Part { .. }), example) else {
                    return;
                };
                let name = self.lower(|checker| checker.check(name, None).expr);
                Op::AddPart { owner, kind, name, fields: self.fields(kind, entries, span) }
            }
            StatementKind::End(entry) => Op::End(self.lower(|checker| {
                let entry = checker.check(entry, None);
                if !entry.ty.is_unknown()
                    && entry.ty.items().kind.is_none_or(|kind| checker.program[kind].role != Role::Entry)
                {
                    checker
                        .report(span, Problem::new(Code::WrongType, "only a running spell or a record can be ended"));
                }
                entry.expr
            })),
            StatementKind::Fire(..) | StatementKind::Offer { .. }
                if self.context.action.is_none() || self.context.place != Place::Step =>
            {
                return self
                    .compiler
                    .problems
                    .push(Problem::new(Code::Misplaced, "this belongs in a step of an action").at(span));
            }
            StatementKind::Fire(event, on) => {
                let events = &self.compiler.program[system].events;
                if !events.contains(&event.word) {
                    let problem = unknown("event", *event, events);
                    let postscript = format!("a new one is declared with `events {}`", event.word);
                    self.compiler.problems.push(problem.postscript(postscript));
                }
                Op::Fire(event.word, on.as_ref().map(|on| self.lower(|checker| checker.expect(on, &people))))
            }
            StatementKind::Say(text) => Op::Say(self.lower(|checker| checker.template(text))),
            StatementKind::Offer { action, goal } => match self.offer(*action, *goal) {
                Ok(offer) => offer,
                Err(problem) => return self.compiler.problems.push(problem),
            },
        };
        self.emit(span, op);
    }

    fn offer(&self, name: Name, goal: Name) -> Result<Op, Problem> {
        let program = &self.compiler.program;
        let actions = &program[self.context.system].actions;
        let &action = actions
            .get(&name.word)
            .and_then(|found| found.first())
            .ok_or_else(|| unknown("action", name, actions.keys()))?;
        let found = program
            .value(action, goal.word)
            .filter(|&rule| program[rule].domain.ty.has(Shape::AMOUNT | Shape::UNKNOWN));
        Ok(Op::Offer {
            action,
            goal: found.ok_or_else(|| unknown("number in that action", goal, program[action].scope.keys()))?,
        })
    }

    fn let_value(&mut self, span: Span, names: &[Name], value: &ast::Expr) {
        let value = self.checking(|checker| checker.check(value, None));
        if names.len() > 1 && value.ty.item.is_none() && !value.ty.is_unknown() {
            self.compiler.problems.push(
                Problem::new(Code::WrongType, "several names need a list, with one item for each").at(value.expr.span),
            );
        }
        if let (true, Some(action)) = (self.names_values, self.context.action) {
            let program = &self.compiler.program;
            let found =
                names.iter().filter_map(|name| program.find(&program[action].scope, name.word, self.context.origin));
            let values = found.filter(|&rule| program[rule].sort == Sort::Rolled).collect();
            let value = self.compiler.formula(value.expr);
            self.emit(span, Op::Let(values, value));
        } else if let [name] = names {
            let local = self.checking(|checker| checker.bind(name.word, value.ty, false));
            self.assign(local, value.expr);
        } else {
            let list = self.hidden_local(value.expr);
            for (index, name) in (1..).zip(names) {
                let whole = Typed::new(span, Ir::Local(list), value.ty.clone()).expr;
                let item = Typed::new(
                    span,
                    Ir::Builtin(Builtin::Nth, vec![whole, Typed::constant(span, Value::whole(index)).expr]),
                    value.ty.items(),
                );
                let local = self.checking(|checker| checker.bind(name.word, item.ty, false));
                self.assign(local, item.expr);
            }
        }
    }

    fn hidden_local(&mut self, value: ir::Expr) -> Local {
        let local = Local(self.compiler.program.local_count);
        self.compiler.program.local_count += 1;
        self.assign(local, value);
        local
    }

    fn write(
        &mut self,
        span: Span,
        place: &ast::Expr,
        operator: Option<Arithmetic>,
        value: &ast::Expr,
        mode: AssignMode,
    ) {
        let Some((target, ty)) = self.checking(|checker| checker.target(place)) else { return };
        let value = self.checking(|checker| checker.assigned(operator, value, &ty));
        match target {
            Target::Field(record, field) => {
                // A spell's harm or healing stops at the limit: a killing blow is no mistake.
                let mode = match (mode, operator) {
                    (AssignMode::Exact, Some(_)) if self.context.place == Place::Effect => AssignMode::Clamped,
                    (AssignMode::Exact, None) => assigning(field, &value),
                    _ => mode,
                };
                let (record, value) = (self.compiler.formula(record), self.compiler.formula(value));
                self.emit(span, Op::Write { record, field, operator, value, mode });
            }
            Target::Variable(local) => {
                let current = Typed::new(place.span, Ir::Local(local), ty.clone()).boxed();
                let shape = ty.outline() | value.shape;
                let value = operator.map_or(value.clone(), |operator| ir::Expr {
                    span,
                    shape,
                    kind: Ir::Arithmetic(operator, current, Box::new(value)),
                });
                self.assign(local, value);
            }
        }
    }
}
