//! Lowers what actions and records do: checks, steps, receipts, recoveries, hooks and effects.

use super::checker::Typed;
use super::context::{Context, Place};
use super::gather::{Item, unknown};
use super::{Compiler, arrange};
use crate::base::code::Code;
use crate::base::problem::Problem;
use crate::base::value::{Value, Word};
use crate::ir::{
    self, ActionId, Contextual, ExprKind as Ir, HookId, KindId, Op, Owner, Role, Routine, Shape, Sort, Subject,
};
use crate::syntax::ast::{self, MemberKind, Statement};

impl<'a> Compiler<'a> {
    pub(super) fn lower_behaviour(&mut self) {
        for (owner, items) in self.members.clone() {
            let shown = self.shown(owner, &items);
            match owner {
                Owner::Action(action) => {
                    self.program[action].shown = shown;
                    self.lower_action(action, &items);
                }
                Owner::Kind(kind) => {
                    self.program[kind].shown = shown;
                    self.lower_kind(kind, &items);
                }
            }
        }
    }

    fn shown(&mut self, owner: Owner, items: &[Item<'a>]) -> Vec<ir::Shown> {
        let mut shown = Vec::new();
        for item in self.arranged(items, arrange::show) {
            let MemberKind::Show { names, note, condition, only_in_quotes, .. } = &item.member.kind else { continue };
            let context = self.context(owner, item.origin, Place::Rule);
            for name in names {
                let found = self.program.find(self.scope(owner), name.word, item.origin);
                let Some(rule) = found.filter(|&rule| !matches!(self.program[rule].sort, Sort::Function(_))) else {
                    self.problems.push(unknown(
                        "value to show",
                        *name,
                        self.program.visible(self.scope(owner)).map(|rule| self.program[rule].name),
                    ));
                    continue;
                };
                let note = note.as_ref().map(|note| self.lower(&context, |checker| checker.template(note)));
                let condition =
                    condition.as_ref().map(|condition| self.lower(&context, |checker| checker.condition(condition)));
                shown.push(ir::Shown { rule, note, condition, only_in_quotes: *only_in_quotes });
            }
        }
        shown
    }

    fn lower_action(&mut self, action: ActionId, items: &[Item<'a>]) {
        let owner = Owner::Action(action);
        self.program[action].checks = self.lower_checks(action, items);
        let steps = self.arranged(items, arrange::step);
        let mut lowering = self.lowering(self.context(owner, None, Place::Step), Default::default(), items);
        lowering.names_values = true;
        for step in steps {
            if let MemberKind::Step { name, condition, body, .. } = &step.member.kind {
                (lowering.context.origin, lowering.reason) =
                    (step.origin, lowering.compiler.reason(name.word.spoken(), step.origin));
                lowering.step(name.span, condition.as_ref(), body);
            }
        }
        self.program[action].steps = lowering.finish();
        for item in self.arranged(items, arrange::says) {
            if let MemberKind::Says(text) = &item.member.kind {
                self.program[action].says =
                    Some(self.lower(&self.context(owner, item.origin, Place::Rule), |checker| checker.template(text)));
            }
        }
        for item in items.iter().filter(|item| item.on) {
            match &item.member.kind {
                MemberKind::Handler(ast::Handler { trigger: ast::Trigger::Events(events), .. })
                    if events.iter().any(|event| event.word == "end") =>
                {
                    self.misplaced(item, "a spell");
                }
                MemberKind::Handler(handler @ ast::Handler { trigger: ast::Trigger::Events(_), .. }) => {
                    let handler = self.handler(&self.context(owner, item.origin, Place::Effect), handler);
                    self.program[action].handlers.push(handler);
                }
                MemberKind::Handler(_) => self.misplaced(item, "a spell"),
                &MemberKind::Prefer { name, more } => {
                    let goal = self.of_action(action, item, name, "number or condition", |rule| {
                        rule.domain.ty.has(Shape::AMOUNT | Shape::YES_NO | Shape::UNKNOWN)
                            && !matches!(rule.sort, Sort::Function(_))
                    });
                    self.program[action].goals.extend(goal.map(|goal| (goal, more)));
                }
                MemberKind::Advise(names) => {
                    for &name in names {
                        let option =
                            self.of_action(action, item, name, "option", |rule| matches!(rule.sort, Sort::Option(_)));
                        self.program[action].advised.extend(option);
                    }
                }
                MemberKind::Regain { .. }
                | MemberKind::Periodic { .. }
                | MemberKind::Status(..)
                | MemberKind::Part { .. } => {
                    self.misplaced(item, "`character { ... }`");
                }
                MemberKind::WhenEnded(_) | MemberKind::Renew(..) => self.misplaced(item, "`running { ... }`"),
                MemberKind::Action(_) | MemberKind::Group(_) | MemberKind::Events(_) => {
                    self.misplaced(item, "the top of the system")
                }
                MemberKind::Type(..) | MemberKind::Inside(..) if item.origin.is_none() => {
                    self.misplaced(item, "the top of the system")
                }
                _ => {}
            }
        }
    }

    fn of_action(
        &mut self,
        action: ActionId,
        item: &Item,
        name: ast::Name,
        what: &str,
        fits: impl Fn(&ir::Rule) -> bool,
    ) -> Option<ir::RuleId> {
        let (program, scope) = (&self.program, &self.program[action].scope);
        let found = program.find(scope, name.word, item.origin).filter(|&rule| fits(&program[rule]));
        let known = program.visible(scope).map(|rule| &program[rule]).filter(|rule| fits(rule)).map(|rule| rule.name);
        self.problems.extend(found.is_none().then(|| unknown(what, name, known)));
        found
    }

    fn misplaced(&mut self, item: &Item, home: &str) {
        let first_line = self.sources.text(item.member.span).lines().next().unwrap_or_default().len();
        self.problems.push(
            Problem::new(Code::Misplaced, format!("this belongs in {home}")).at(item.member.span.part(0, first_line)),
        );
    }

    fn lower_checks(&mut self, action: ActionId, items: &[Item<'a>]) -> Routine {
        let checks = self.arranged(items, arrange::check);
        let mut lowering =
            self.lowering(self.context(Owner::Action(action), None, Place::Rule), Default::default(), &[]);
        for item in items.iter().filter(|item| item.on) {
            let MemberKind::Options { condition, reason, members } = &item.member.kind else { continue };
            for member in members {
                let MemberKind::Field(field) = &member.kind else { continue };
                let (name, span) = (field.name.word, field.name.span);
                let Some(option) = lowering.compiler.program.value(action, name) else { continue };
                (lowering.context.origin, lowering.reason) =
                    (item.origin, lowering.compiler.reason(name.to_string(), item.origin));
                let skip = lowering.skip_unless(|checker| {
                    let barred =
                        Typed::new(span, Ir::Not(Box::new(checker.condition(condition))), Shape::YES_NO).boxed();
                    Typed::new(
                        span,
                        Ir::And(Typed::new(span, Ir::Typed(option), Shape::YES_NO).boxed(), barred),
                        Shape::YES_NO,
                    )
                    .expr
                });
                let text = |text: String| Typed::constant(span, Value::Text(text.into())).expr;
                let message = lowering.lower(|checker| {
                    reason
                        .as_ref()
                        .map_or(text(format!("`{name}` cannot be used here.")), |reason| checker.template(reason))
                });
                let help = Some(lowering.lower(|_| text(format!("leave out `{name}`"))));
                lowering.emit(span, Op::Refuse { code: Code::Barred, message, help });
                lowering.land(skip);
            }
        }
        for check in checks {
            if let MemberKind::Check { name, condition, refusal } = &check.member.kind {
                (lowering.context.origin, lowering.reason) =
                    (check.origin, lowering.compiler.reason(name.word.to_string(), check.origin));
                let skip = lowering.skip_unless(|checker| checker.condition(condition));
                lowering.refuse(name.span, refusal);
                lowering.land(skip);
            }
        }
        lowering.finish()
    }

    fn routine(
        &mut self,
        context: &Context,
        reason: ir::ReasonId,
        body: &'a [Statement],
        items: &[Item<'a>],
    ) -> Routine {
        let mut lowering = self.lowering(context.clone(), reason, items);
        lowering.block(body);
        lowering.finish()
    }

    fn lower_kind(&mut self, kind: KindId, items: &[Item<'a>]) {
        let (role, is_static) = (self.program[kind].role, self.program[kind].is_static);
        let mut progress = self.program[kind].slots.len()
            - items.iter().filter(|item| matches!(item.member.kind, MemberKind::Regain { .. })).count();
        for item in items {
            progress += usize::from(matches!(item.member.kind, MemberKind::Regain { .. }));
            let rule = self.context(Owner::Kind(kind), item.origin, Place::Rule);
            let step = Context { place: Place::Step, ..rule.clone() };
            let test =
                |this: &mut Self, condition: &ast::Expr| this.lower(&rule, |checker| checker.condition(condition));
            let interval = |this: &mut Self, every: &ast::Expr| {
                this.lower(&rule, |checker| checker.expect(every, &Shape::DURATION.into()))
            };
            match &item.member.kind {
                _ if !item.on => {}
                MemberKind::Status(text, condition) => {
                    let status = (self.lower(&rule, |checker| checker.template(text)), test(self, condition));
                    if status.0.expr.constant().is_some() {
                        let flag = self.unnamed_rule(
                            Owner::Kind(kind),
                            ast::Name { word: Word::new("status"), span: text.span },
                            Sort::Derived,
                            item.origin,
                            super::declare::Body::Nothing,
                        );
                        let (test, label) =
                            (self.formula(status.1.expr.clone()), self.reason(text.text.to_string(), item.origin));
                        self.program[flag].body = Some(test);
                        self.program[kind].flags.push((flag, label));
                    }
                    self.program[kind].statuses.push(status);
                }
                MemberKind::Regain { field, every, ceiling, condition, then } if !is_static => {
                    let text = |expr: &ast::Expr| self.sources.text(expr.span);
                    let label = match (field, condition) {
                        (None, Some(condition)) => format!("after {} of {}", text(every), text(condition)),
                        _ => "regained".into(),
                    };
                    let (field, reason) =
                        (field.and_then(|field| self.settable(kind, field)), self.reason(label, item.origin));
                    if field.is_some_and(|field| !self.program[field].domain.ty.has(Shape::NUMBER | Shape::UNKNOWN)) {
                        self.problems
                            .push(Problem::new(Code::WrongType, "only a number can be regained").at(item.member.span));
                    }
                    let regain = ir::Regain {
                        field,
                        progress: progress - 1,
                        every: interval(self, every),
                        ceiling: ceiling
                            .as_ref()
                            .map(|ceiling| self.lower(&rule, |checker| checker.expect(ceiling, &Shape::NUMBER.into()))),
                        condition: condition.as_ref().map(|condition| test(self, condition)),
                        then: self.routine(&step, reason, then, items),
                        reason,
                    };
                    self.program[kind].regains.push(regain);
                }
                MemberKind::Periodic { every, condition, body } if !is_static => {
                    let reason = self.reason(format!("every {}", self.sources.text(every.span)), item.origin);
                    let (every, condition) =
                        (interval(self, every), condition.as_ref().map(|condition| test(self, condition)));
                    let routine = self.routine(&step, reason, body, items);
                    self.program[kind].periodics.push(ir::Periodic { every, condition, routine });
                }
                MemberKind::WhenEnded(body) if role == Role::Entry => {
                    let reason = self.reason("a spell ended".into(), item.origin);
                    let routine = self.routine(&step, reason, body, items);
                    self.program[kind].when_ended.push(routine);
                }
                MemberKind::Renew(name, condition) if role == Role::Entry => {
                    let actions = self.program[rule.system].actions.values().flatten().copied();
                    let fitting = actions.filter(
                        |&action| matches!(self.program[action].subject, Subject::Entry(_, subject) if subject == kind),
                    );
                    match fitting.clone().find(|&action| self.program[action].name == name.word) {
                        Some(action) => self.program[kind].renewal = Some((action, test(self, condition))),
                        None => self.problems.push(unknown(
                            "action on this record",
                            *name,
                            fitting.map(|action| self.program[action].name),
                        )),
                    }
                }
                MemberKind::Regain { .. } | MemberKind::Periodic { .. } => self.misplaced(item, "`character { ... }`"),
                MemberKind::WhenEnded(_) | MemberKind::Renew(..) => self.misplaced(item, "`running { ... }`"),
                MemberKind::Step { .. }
                | MemberKind::Check { .. }
                | MemberKind::Options { .. }
                | MemberKind::Says(_)
                | MemberKind::Prefer { .. }
                | MemberKind::Advise(_)
                | MemberKind::Handler(_) => {
                    self.misplaced(item, "an action, as in `in cast { ... }`");
                }
                MemberKind::Action(_) | MemberKind::Group(_) | MemberKind::Events(_) => {
                    self.misplaced(item, "the top of the system")
                }
                _ => {}
            }
        }
    }

    pub(super) fn handler(&mut self, context: &Context, handler: &'a ast::Handler) -> ir::Handler {
        let recalled = |formula: &ir::Formula| {
            formula
                .expr
                .walk()
                .filter_map(|(expr, _)| if let Ir::Recall(name) = expr.kind { Some(name) } else { None })
                .collect::<Vec<_>>()
        };
        let mut read = Vec::new();
        let trigger = match &handler.trigger {
            ast::Trigger::Every(every) => {
                let every = self.lower(&Context { place: Place::Spell, ..context.clone() }, |checker| {
                    checker.expect(every, &Shape::DURATION.into())
                });
                if every
                    .expr
                    .constant()
                    .and_then(Value::amount)
                    .is_some_and(|interval| interval <= crate::base::value::Number::ZERO)
                {
                    self.problems.push(
                        Problem::new(Code::OutOfRange, "the interval must be longer than 0 s").at(every.expr.span),
                    );
                }
                read.extend(recalled(&every));
                ir::Trigger::Every(every)
            }
            ast::Trigger::Events(names) => {
                let events = &self.program[context.system].events;
                self.problems.extend(
                    names
                        .iter()
                        .filter(|name| !events.contains(&name.word))
                        .map(|name| unknown("event", *name, events)),
                );
                ir::Trigger::Events(names.iter().map(|name| name.word).collect())
            }
        };
        let reason = self.reason(self.sources.text(handler.span).into(), context.origin);
        let body = match &handler.body {
            ast::HandlerBody::Script(script) => {
                let words = self.sources.text(*script).split(|letter: char| !letter.is_alphanumeric() && letter != '_');
                let values =
                    context.action.into_iter().flat_map(|action| self.program.visible(&self.program[action].scope));
                let values = values
                    .map(|rule| &self.program[rule])
                    .filter(|rule| !matches!(rule.sort, Sort::Function(_)))
                    .map(|rule| rule.name);
                let words: rustc_hash::FxHashSet<&str> = words.collect();
                let values: Vec<Word> = context
                    .choices
                    .iter()
                    .map(|choice| choice.0)
                    .chain(values)
                    .filter(|name| words.contains(name.as_str()))
                    .collect();
                read.extend(&values);
                let mentions_target = words.contains("target");
                self.program.hooks.push(ir::Hook { script: *script, system: context.system, values, mentions_target });
                ir::HandlerBody::Script(HookId(self.program.hooks.len() as u32 - 1))
            }
            ast::HandlerBody::Statements(body) => {
                let routine = self.routine(context, reason, body, &[]);
                let formulas = || routine.code.iter().flat_map(|instruction| instruction.op.formulas());
                read.extend(formulas().flat_map(recalled));
                let is_aimed = formulas()
                    .flat_map(|formula| formula.expr.walk())
                    .any(|(expr, _)| matches!(expr.kind, Ir::Contextual(Contextual::Aim)));
                if is_aimed { ir::HandlerBody::ForEachTarget(routine) } else { ir::HandlerBody::Once(routine) }
            }
        };
        ir::Handler { trigger, body, reads: read, span: handler.span, whole: handler.whole, reason }
    }
}
