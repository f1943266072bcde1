//! Lowers what a record does by itself: its statuses, recoveries, repeats and renewal.

use super::records::settable;
use super::statements::Lowering;
use super::{find, handlers, is_value, misplaced, shown};
use crate::base::value::Word;
use crate::compile::builder::Builder;
use crate::compile::context::{Context, Place};
use crate::compile::declare::Owned;
use crate::compile::errors::{DeclarationError, Home, Sought, unknown};
use crate::compile::gather::Item;
use crate::compile::procedures::Procedures;
use crate::ir::{self, ActionId, Formula, KindId, Owner, ReasonId, Role, Routine, RuleId, Shape, Sort, Subject};
use crate::syntax::ast::{self, MemberKind, Name, Statement};

#[derive(Default)]
pub(super) struct Lowered {
    shown: Vec<ir::Shown>,
    statuses: Vec<(Formula, Formula)>,
    flags: Vec<(RuleId, ReasonId)>,
    cautions: Vec<ir::Caution>,
    regains: Vec<ir::Regain>,
    periodics: Vec<ir::Periodic>,
    when_ended: Vec<Routine>,
    handlers: Vec<ir::Handler>,
    renewal: Option<(ActionId, Formula)>,
}

impl Lowered {
    pub fn install(self, kind: &mut ir::Kind) {
        kind.shown = self.shown;
        kind.statuses = self.statuses;
        kind.flags = self.flags;
        kind.cautions = self.cautions;
        kind.regains = self.regains;
        kind.periodics = self.periodics;
        kind.when_ended = self.when_ended;
        kind.handlers = self.handlers;
        kind.renewal = self.renewal;
    }
}

pub(super) fn lower<'a>(builder: &mut Builder<'a>, kind: KindId, owned: Owned<'a>) -> Lowered {
    let items = &owned.members.items;
    let lowered = Lowered { shown: shown(builder, owned), ..Lowered::default() };
    // The last slots keep the progress of each recovery, whether or not its house rule is on.
    let is_regain = |item: &&Item| matches!(item.member.kind, MemberKind::Regain { .. });
    let progress = builder.program[kind].slots.len() - items.iter().filter(is_regain).count();
    let context = builder.context(owned.owner, None, Place::Rule);
    let mut members = MemberLowering { builder, kind, context, procedures: Procedures(items), progress, lowered };
    for item in items {
        if item.on {
            members.add(item);
        }
        if is_regain(&item) {
            members.progress += 1;
        }
    }
    members.lowered
}

struct MemberLowering<'b, 'a> {
    builder: &'b mut Builder<'a>,
    kind: KindId,
    /// Of the member at hand.
    context: Context,
    procedures: Procedures<'a>,
    /// The slot for the next recovery.
    progress: usize,
    lowered: Lowered,
}

impl<'a> MemberLowering<'_, 'a> {
    fn add(&mut self, item: &Item<'a>) {
        self.context.origin = item.origin;
        let ir::Kind { role, is_static, .. } = self.builder.program[self.kind];
        let sources = self.builder.sources;
        match &item.member.kind {
            MemberKind::Field(field) if role == Role::Entry => self.check_kept(field),
            MemberKind::Status(text, condition) => self.status(text, condition),
            MemberKind::Caution(field, condition, text) if role == Role::Spell => self.caution(*field, condition, text),
            MemberKind::Caution(..) => misplaced(self.builder, item, Home::Spell),
            MemberKind::Regain { field, every, ceiling, condition, then } if !is_static => {
                let reason = self.reason(match (field, condition) {
                    (None, Some(test)) => format!("after {} of {}", sources.text(every.span), sources.text(test.span)),
                    _ => "regained".into(),
                });
                let regain = ir::Regain {
                    field: field.and_then(|field| self.regained_field(field, item)),
                    progress: self.progress,
                    every: self.formula(every, Shape::DURATION),
                    ceiling: ceiling.as_ref().map(|ceiling| self.formula(ceiling, Shape::NUMBER)),
                    condition: condition.as_ref().map(|condition| self.formula(condition, Shape::YES_NO)),
                    then: self.routine(reason, then),
                    reason,
                };
                self.lowered.regains.push(regain);
            }
            MemberKind::Periodic { every, condition, body } if !is_static => {
                let reason = self.reason(format!("every {}", sources.text(every.span)));
                let periodic = ir::Periodic {
                    every: self.formula(every, Shape::DURATION),
                    condition: condition.as_ref().map(|condition| self.formula(condition, Shape::YES_NO)),
                    routine: self.routine(reason, body),
                };
                self.lowered.periodics.push(periodic);
            }
            MemberKind::WhenEnded(body) if role == Role::Entry => {
                let reason = self.reason(self.builder.program[ReasonId::ENDED].label.clone());
                let routine = self.routine(reason, body);
                self.lowered.when_ended.push(routine);
            }
            MemberKind::Handler(handler) => self.handler(item, handler),
            MemberKind::Renew(name, condition) if role == Role::Entry => self.renewal(*name, condition),
            MemberKind::Regain { .. } | MemberKind::Periodic { .. } => misplaced(self.builder, item, Home::Character),
            MemberKind::WhenEnded(_) | MemberKind::Renew(..) => misplaced(self.builder, item, Home::Running),
            MemberKind::Step { .. }
            | MemberKind::Check { .. }
            | MemberKind::Options { .. }
            | MemberKind::Says(_)
            | MemberKind::Prefer { .. }
            | MemberKind::Advise(_) => misplaced(self.builder, item, Home::Action),
            MemberKind::Action(_)
            | MemberKind::Group(_)
            | MemberKind::Events(_)
            | MemberKind::Unit(_)
            | MemberKind::Hint(_) => {
                misplaced(self.builder, item, Home::Top);
            }
            _ => {}
        }
    }

    fn formula(&mut self, expr: &ast::Expr, expected: Shape) -> Formula {
        self.builder.lower(&self.context, |checker| checker.expect(expr, &expected.into()))
    }

    fn reason(&mut self, label: String) -> ReasonId {
        self.builder.reason(label, self.context.origin)
    }

    fn routine(&mut self, reason: ReasonId, body: &'a [Statement]) -> Routine {
        let context = Context { place: Place::Step, ..self.context.clone() };
        let mut lowering = Lowering::new(self.builder, context, reason, self.procedures);
        lowering.block(body);
        lowering.finish()
    }

    /// Anything may wait with `when`. Only what lasts has an end or a beat, and only an action has other events.
    fn handler(&mut self, item: &Item, handler: &'a ast::Handler) {
        let ir::Kind { role, is_static, .. } = self.builder.program[self.kind];
        match &handler.trigger {
            ast::Trigger::Events(events) if events.iter().any(|event| event.word != "end") => {
                return misplaced(self.builder, item, Home::Action);
            }
            ast::Trigger::Events(_) | ast::Trigger::Every(_) if role != Role::Entry => {
                return misplaced(self.builder, item, Home::Lasting);
            }
            _ if is_static => return misplaced(self.builder, item, Home::Running),
            _ => {}
        }
        let context = Context { place: Place::Step, ..self.context.clone() };
        self.lowered.handlers.push(handlers::lower(self.builder, &context, self.procedures, handler));
    }

    /// A status whose text is fixed also gets a rule, so that a receipt can tell when it comes and goes.
    fn status(&mut self, written: &ast::Text, condition: &ast::Expr) {
        let text = self.builder.lower(&self.context, |checker| checker.template(written));
        let condition = self.formula(condition, Shape::YES_NO);
        if text.expr.constant().is_some() {
            let name = Name { word: Word::new("status"), span: written.span };
            let flag = self.builder.rule(Owner::Kind(self.kind), name, Sort::Derived, self.context.origin);
            self.builder.program[flag].body = Some(self.builder.formula(condition.expr.clone()));
            let label = self.reason(written.text.to_string());
            self.lowered.flags.push((flag, label));
        }
        self.lowered.statuses.push((text, condition));
    }

    fn caution(&mut self, field: Name, condition: &ast::Expr, text: &ast::Text) {
        let character = self.builder.program[self.context.system].character;
        settable(self.builder, character, field);
        let text = self.builder.lower(&self.context, |checker| checker.template(text));
        let condition = self.formula(condition, Shape::YES_NO);
        self.lowered.cautions.push(ir::Caution { field: field.word, condition, text });
    }

    /// In `starts at ACTION.VALUE`, the action must have that value.
    fn check_kept(&mut self, field: &ast::Field) {
        let Some((action, value)) = field.kept_from() else { return };
        let Some(actions) = self.builder.program[self.context.system].actions.get(&action) else { return };
        find(self.builder, Owner::Action(actions[0]), self.context.origin, value, Sought::ValueOfAction, is_value);
    }

    fn regained_field(&mut self, name: Name, item: &Item) -> Option<RuleId> {
        let field = settable(self.builder, self.kind, name)?;
        if !self.builder.program[field].domain.ty.has(Shape::NUMBER | Shape::UNKNOWN) {
            self.builder.report(DeclarationError::RegainsNoNumber.at(item.member.span));
        }
        Some(field)
    }

    fn renewal(&mut self, name: Name, condition: &ast::Expr) {
        let program = &self.builder.program;
        let actions = program[self.context.system].actions.values().flatten().copied();
        let fitting =
            actions.filter(|&action| matches!(program[action].subject, Subject::Entry(_, kind) if kind == self.kind));
        match fitting.clone().find(|&action| program[action].name == name.word) {
            Some(action) => self.lowered.renewal = Some((action, self.formula(condition, Shape::YES_NO))),
            None => {
                let problem = unknown(Sought::Renewal, name, fitting.map(|action| program[action].name));
                self.builder.report(problem);
            }
        }
    }
}
