//! `ask`: the instruction, and a record of its place, by which an answer is read later.

use super::statements::Lowering;
use crate::base::source::Span;
use crate::compile::check::Typed;
use crate::compile::context::Place;
use crate::compile::domains::{self, Written};
use crate::compile::errors::{ExpressionError, StatementError};
use crate::ir::{
    self, Contextual, Decider, Decision, DecisionId, ExprKind as Ir, Formula, KindId, Op, Role, Shape, Sort,
};
use crate::syntax::ast;

pub(super) fn lower<'a>(lowering: &mut Lowering<'_, 'a>, span: Span, written: &'a ast::Ask) {
    let name = written.name;
    let Written { domain, limits } = domains::read(lowering.builder, lowering.context.system, &written.domain);
    let ty = domain.ty.clone();
    let (decider, who) = decider(lowering, span, written.who.as_ref());
    let ask = ir::Ask {
        decision: DecisionId(lowering.builder.program.decisions.len() as u32),
        who,
        question: written.question.as_ref().map(|question| lowering.lower(|checker| checker.template(question))),
        limits: limits.lower(lowering.builder, &lowering.context, &mut lowering.scratch, &ty),
        default: lowering.lower(|checker| checker.expect(&written.default, &ty)),
        answer: lowering.builder.local(),
    };
    // The dice would fall otherwise when the decision is answered than when it is asked.
    if ask.default.expr.has_roll() || ask.question.as_ref().is_some_and(|question| question.expr.has_roll()) {
        lowering.builder.report(ExpressionError::RolledInDecision.at(written.default.span));
    }
    let program = &lowering.builder.program;
    let namesake = lowering.context.action.and_then(|action| program.value(action, name.word));
    if namesake.is_some_and(|rule| matches!(program[rule].sort, Sort::Option(_))) && !lowering.names_values {
        lowering.builder.report(StatementError::DecisionIsAnOption(name.word).at(name.span));
    }
    let locals = lowering.scratch.locals.iter().map(|local| (local.name.word, local.local, local.ty.clone()));
    let surroundings = lowering.context.with_locals(locals.collect());
    lowering.builder.program.decisions.push(Decision { name: name.word, domain, decider, surroundings });
    let answer = Typed::new(name.span, Ir::Local(ask.answer), ty);
    lowering.emit(span, Op::Ask(Box::new(ask)));
    lowering.name(span, &[name], answer);
}

/// Unless it says whose it is, a decision is the caster's, or that of whoever holds the code that asks it.
fn decider(lowering: &mut Lowering, span: Span, written: Option<&ast::Expr>) -> (Decider, Formula) {
    let program = &lowering.builder.program;
    let context = &lowering.context;
    let character = program[context.system].character.into();
    if let Some(written) = written {
        return (Decider::Someone, lowering.lower(|checker| checker.expect(written, &character)));
    }
    let is_scenes = |kind: KindId| {
        program[kind].role == Role::Scene
            || program[kind].holder.is_some_and(|(holder, _)| program[holder].role == Role::Scene)
    };
    let (decider, who) = match context.this.filter(|_| context.place == Place::Step) {
        Some(kind) if is_scenes(kind) => (Decider::Table, Contextual::This),
        Some(_) => (Decider::Someone, Contextual::This),
        None => (Decider::Caster, Contextual::Caster),
    };
    (decider, lowering.builder.formula(Typed::new(span, Ir::Contextual(who), Shape::OTHER).expr))
}
