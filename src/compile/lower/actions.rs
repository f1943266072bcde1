//! Lowers an action: its checks, steps, effects, receipt and goals.

use super::statements::Lowering;
use super::{find, handlers, is_value, misplaced, shown};
use crate::base::code::Code;
use crate::base::problem::Hint;
use crate::base::value::Value;
use crate::compile::builder::Builder;
use crate::compile::check::Typed;
use crate::compile::context::Place;
use crate::compile::declare::Owned;
use crate::compile::errors::{Advice, Home, Sought};
use crate::compile::gather::Item;
use crate::compile::procedures::Procedures;
use crate::ir::{self, ActionId, ExprKind as Ir, Formula, Op, Owner, ReasonId, Routine, RuleId, Shape, Sort, Subject};
use crate::syntax::ast::{self, MemberKind, Name, Trigger};

#[derive(Default)]
pub(super) struct Lowered {
    shown: Vec<ir::Shown>,
    checks: Routine,
    steps: Routine,
    stages: Vec<ir::Stage>,
    says: Option<Formula>,
    handlers: Vec<ir::Handler>,
    goals: Vec<(RuleId, bool)>,
    advised: Vec<RuleId>,
}

pub(super) fn lower<'a>(builder: &mut Builder<'a>, action: ActionId, owned: Owned<'a>) -> Lowered {
    let mut lowered = Lowered {
        shown: shown(builder, owned),
        checks: checks(builder, action, owned),
        steps: steps(builder, owned),
        stages: owned.members.checks.iter().chain(&owned.members.steps).filter_map(stage).collect(),
        ..Lowered::default()
    };
    for item in &owned.members.says {
        if let MemberKind::Says(text) = &item.member.kind {
            let context = builder.context(owned.owner, item.origin, Place::Rule);
            lowered.says = Some(builder.lower(&context, |checker| checker.template(text)));
        }
    }
    for item in owned.members.items.iter().filter(|item| item.on) {
        lowered.add(builder, owned.owner, item);
    }
    lowered
}

impl Lowered {
    pub fn install(self, action: &mut ir::Action) {
        action.shown = self.shown;
        action.checks = self.checks;
        action.steps = self.steps;
        action.stages = self.stages;
        action.says = self.says;
        action.handlers = self.handlers;
        action.goals = self.goals;
        action.advised = self.advised;
    }

    fn add<'a>(&mut self, builder: &mut Builder<'a>, owner: Owner, item: &Item<'a>) {
        match &item.member.kind {
            MemberKind::Handler(handler) => {
                let context = builder.context(owner, item.origin, Place::Effect);
                let is_late = match &handler.trigger {
                    Trigger::Events(events) => events.iter().any(|event| event.word == "end"),
                    _ => true,
                };
                let takes_spell = context
                    .action
                    .is_some_and(|action| matches!(builder.program[action].subject, Subject::Spell { .. }));
                if is_late && !takes_spell {
                    return misplaced(builder, item, Home::Running);
                }
                self.handlers.push(handlers::lower(builder, &context, Procedures(&[]), handler));
            }
            &MemberKind::Prefer { name, more } => {
                if let Some(goal) = find(builder, owner, item.origin, name, Sought::Goal, is_goal) {
                    self.goals.push((goal, more));
                }
            }
            MemberKind::Advise(names) => {
                for &name in names {
                    self.advised.extend(find(builder, owner, item.origin, name, Sought::Option, is_option));
                }
            }
            MemberKind::Regain { .. }
            | MemberKind::Periodic { .. }
            | MemberKind::Status(..)
            | MemberKind::Part { .. } => misplaced(builder, item, Home::Character),
            MemberKind::WhenEnded(_) | MemberKind::Renew(..) => misplaced(builder, item, Home::Running),
            MemberKind::Action(_)
            | MemberKind::Group(_)
            | MemberKind::Events(_)
            | MemberKind::Unit(_)
            | MemberKind::Hint(_) => misplaced(builder, item, Home::Top),
            MemberKind::Caution(..) => misplaced(builder, item, Home::Spell),
            MemberKind::Type(..) | MemberKind::Inside(..) if item.origin.is_none() => {
                misplaced(builder, item, Home::Top);
            }
            _ => {}
        }
    }
}

fn stage(item: &Item) -> Option<ir::Stage> {
    let (name, is_check) = match item.member.kind {
        MemberKind::Check { name, .. } => (name, true),
        MemberKind::Step { name, .. } => (name, false),
        _ => return None,
    };
    Some(ir::Stage { name: name.word, doc: item.member.doc.clone(), is_check, origin: item.origin })
}

fn is_goal(rule: &ir::Rule) -> bool {
    is_value(rule) && rule.domain.ty.has(Shape::AMOUNT | Shape::YES_NO | Shape::UNKNOWN)
}

fn is_option(rule: &ir::Rule) -> bool {
    matches!(rule.sort, Sort::Option(_))
}

fn steps<'a>(builder: &mut Builder<'a>, owned: Owned<'a>) -> Routine {
    let context = builder.context(owned.owner, None, Place::Step);
    let mut lowering = Lowering::new(builder, context, ReasonId::default(), Procedures(&owned.members.items));
    roll_defaults(&mut lowering);
    for step in &owned.members.steps {
        if let MemberKind::Step { name, condition, body, .. } = &step.member.kind {
            lowering.begin(name.word.spoken(), step.origin);
            lowering.step(name.span, condition.as_ref(), body);
        }
    }
    lowering.finish()
}

/// Options whose defaults are left to chance get them before the first step.
fn roll_defaults(lowering: &mut Lowering) {
    let options = lowering.context.action.map(|action| lowering.builder.program[action].options.clone());
    for id in options.unwrap_or_default() {
        let option = &lowering.builder.program[id];
        let Some(dice) = option.body.as_ref().filter(|_| option.rolls_default).map(|body| body.expr.clone()) else {
            continue;
        };
        lowering.begin(option.name.spoken(), option.origin);
        let span = dice.span;
        let dice = lowering.builder.formula(dice);
        lowering.emit(span, Op::RollDefault(id, dice));
    }
}

/// The guards of `options` blocks come before the checks that are written as such.
fn checks<'a>(builder: &mut Builder<'a>, action: ActionId, owned: Owned<'a>) -> Routine {
    let context = builder.context(owned.owner, None, Place::Rule);
    let mut lowering = Lowering::new(builder, context, ReasonId::default(), Procedures(&[]));
    for item in owned.members.items.iter().filter(|item| item.on) {
        let MemberKind::Options { condition, reason, members } = &item.member.kind else { continue };
        for member in members {
            if let MemberKind::Field(field) = &member.kind
                && let Some(option) = lowering.builder.program.value(action, field.name.word)
            {
                lowering.begin(field.name.word.to_string(), item.origin);
                guard_option(&mut lowering, option, field.name, condition, reason.as_ref());
            }
        }
    }
    for check in &owned.members.checks {
        if let MemberKind::Check { name, condition, refusal } = &check.member.kind {
            lowering.begin(name.word.to_string(), check.origin);
            let skip = lowering.skip_unless(|checker| checker.condition(condition));
            lowering.refuse(name.span, refusal);
            lowering.land(skip);
        }
    }
    lowering.finish()
}

/// Refuses the action if `option` is typed while `condition` does not hold.
fn guard_option(lowering: &mut Lowering, option: RuleId, name: Name, condition: &ast::Expr, why: Option<&ast::Text>) {
    let span = name.span;
    let test = |kind| Typed::new(span, kind, Shape::YES_NO);
    let skip = lowering.skip_unless(|checker| {
        let is_barred = test(Ir::Not(Box::new(checker.condition(condition))));
        test(Ir::And(test(Ir::Typed(option)).boxed(), is_barred.boxed())).expr
    });
    let text = |advice: Advice| Typed::constant(span, Value::Text(advice.words().into())).expr;
    let message = lowering.lower(|checker| match why {
        Some(why) => checker.template(why),
        None => text(Advice::OptionBarred(name.word)),
    });
    let help = lowering.builder.formula(text(Advice::LeaveOut(name.word)));
    lowering.emit(span, Op::Refuse { code: Code::Barred, message, help: Some(help) });
    lowering.land(skip);
}
