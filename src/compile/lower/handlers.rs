//! Lowers a hook or a plain effect, and notes which of the cast's values it reads.

use super::is_value;
use super::statements::{Lowering, Procedures};
use crate::base::source::Span;
use crate::base::value::{Number, Value, Word};
use crate::compile::builder::Builder;
use crate::compile::context::{Context, Place};
use crate::compile::errors::{DeclarationError, Sought, unknown};
use crate::ir::{self, Contextual, ExprKind as Ir, Formula, HookId, Shape};
use crate::syntax::ast;
use rustc_hash::FxHashSet;

pub(super) fn lower<'a>(builder: &mut Builder<'a>, context: &Context, handler: &'a ast::Handler) -> ir::Handler {
    let trigger = trigger(builder, context, &handler.trigger);
    let mut reads = Vec::new();
    if let ir::Trigger::Every(every) = &trigger {
        reads.extend(recalled(every));
    }
    let reason = builder.reason(builder.sources.text(handler.span).into(), context.origin);
    let body = match &handler.body {
        ast::HandlerBody::Script(script) => {
            let hook = hook(builder, context, *script);
            reads.extend(&hook.values);
            builder.program.hooks.push(hook);
            ir::HandlerBody::Script(HookId(builder.program.hooks.len() as u32 - 1))
        }
        ast::HandlerBody::Statements(body) => {
            let mut lowering = Lowering::new(builder, context.clone(), reason, Procedures(&[]));
            lowering.block(body);
            let routine = lowering.finish();
            let formulas = || routine.code.iter().flat_map(|instruction| instruction.op.formulas());
            reads.extend(formulas().flat_map(recalled));
            if formulas().any(is_aimed) {
                ir::HandlerBody::ForEachTarget(routine)
            } else {
                ir::HandlerBody::Once(routine)
            }
        }
    };
    ir::Handler { trigger, body, reads, span: handler.span, whole: handler.whole, reason }
}

fn trigger(builder: &mut Builder, context: &Context, written: &ast::Trigger) -> ir::Trigger {
    match written {
        ast::Trigger::Every(every) => {
            let context = Context { place: Place::Spell, ..context.clone() };
            let every = builder.lower(&context, |checker| checker.expect(every, &Shape::DURATION.into()));
            if every.expr.constant().and_then(Value::amount).is_some_and(|interval| interval <= Number::ZERO) {
                builder.report(DeclarationError::EmptyInterval.at(every.expr.span));
            }
            ir::Trigger::Every(every)
        }
        ast::Trigger::Events(names) => {
            let events = &builder.program[context.system].events;
            for &name in names.iter().filter(|name| !events.contains(&name.word)) {
                builder.findings.problems.push(unknown(Sought::Event, name, events));
            }
            ir::Trigger::Events(names.iter().map(|name| name.word).collect())
        }
    }
}

/// A script is not parsed here, so it is taken to read every value whose name it mentions.
fn hook(builder: &Builder, context: &Context, script: Span) -> ir::Hook {
    let program = &builder.program;
    let words = builder.sources.text(script).split(|letter: char| !letter.is_alphanumeric() && letter != '_');
    let words: FxHashSet<&str> = words.collect();
    let rules = context.action.into_iter().flat_map(|action| program.visible(&program[action].scope));
    let of_action = rules.map(|rule| &program[rule]).filter(|rule| is_value(rule)).map(|rule| rule.name);
    let names = context.choices.iter().map(|&(name, _)| name).chain(of_action);
    let values = names.filter(|name| words.contains(name.as_str())).collect();
    ir::Hook { script, system: context.system, values, mentions_target: words.contains("target") }
}

fn recalled(formula: &Formula) -> impl Iterator<Item = Word> {
    formula.expr.walk().filter_map(|(expr, _)| if let Ir::Recall(name) = expr.kind { Some(name) } else { None })
}

fn is_aimed(formula: &Formula) -> bool {
    formula.expr.walk().any(|(expr, _)| matches!(expr.kind, Ir::Contextual(Contextual::Aim)))
}
