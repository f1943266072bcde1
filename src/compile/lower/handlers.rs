//! Lowers a hook or a plain effect, and notes which of the cast's values it reads.

use super::is_value;
use super::statements::Lowering;
use crate::base::code::Code;
use crate::base::source::Span;
use crate::base::value::{Number, Value, Word};
use crate::compile::builder::Builder;
use crate::compile::context::{Context, Place};
use crate::compile::errors::{DeclarationError, Sought, unknown};
use crate::compile::procedures::{Procedure, Procedures};
use crate::compile::{domains, listening};
use crate::ir::{
    self, ActionId, ExprKind as Ir, Formula, HookId, Names, Op, Program, Routine, Shape, Subject, SystemId, Trigger,
};
use crate::syntax::ast;
use rustc_hash::FxHashSet;

pub(super) fn lower<'a>(
    builder: &mut Builder<'a>,
    context: &Context,
    procedures: Procedures<'a>,
    handler: &'a ast::Handler,
) -> ir::Handler {
    let trigger = trigger(builder, context, &handler.trigger);
    let context = &within(&builder.program, context, &trigger);
    let reason = builder.reason(builder.sources.text(handler.span).into(), context.origin);
    let body = match &handler.body {
        ast::HandlerBody::Script(script) => {
            let hook = hook(builder, context, *script);
            builder.program.hooks.push(hook);
            let id = HookId(builder.program.hooks.len() as u32 - 1);
            lower_procedures(builder, context.system);
            ir::HandlerBody::Script(id)
        }
        ast::HandlerBody::Statements(body) => {
            let mut lowering = Lowering::new(builder, context.clone(), reason, procedures);
            lowering.block(body);
            plain(lowering.finish())
        }
    };
    let reads = reads(&builder.program, &trigger, &body);
    ir::Handler { trigger, body, reads, span: handler.span, whole: handler.whole, reason }
}

/// The statements of a spell's table, which run when a step follows it.
pub(super) fn of_table<'a>(builder: &mut Builder<'a>, context: &Context, table: &'a ast::SpellTable) -> ir::Handler {
    let trigger = Trigger::Events(vec![Program::table_event(table.field.word)]);
    let context = within(&builder.program, context, &trigger);
    let reason = builder.reason(table.field.word.spoken(), context.origin);
    let mut lowering = Lowering::new(builder, context, reason, Procedures(&[]));
    lowering.rows(&table.branching, |_, _| {});
    let body = plain(lowering.finish());
    let reads = reads(&builder.program, &trigger, &body);
    ir::Handler { trigger, body, reads, span: table.field.span, whole: table.value.span, reason }
}

fn formulas(routine: &Routine) -> impl Iterator<Item = &Formula> {
    routine.code.iter().flat_map(|instruction| instruction.op.formulas())
}

fn plain(routine: Routine) -> ir::HandlerBody {
    let is_aimed = formulas(&routine).any(|formula| formula.expr.is_aimed());
    if is_aimed { ir::HandlerBody::ForEachTarget(routine) } else { ir::HandlerBody::Once(routine) }
}

fn reads(program: &Program, trigger: &Trigger, body: &ir::HandlerBody) -> Vec<Word> {
    let mut reads = Vec::new();
    if let Trigger::Every(formula) | Trigger::Becomes(formula) = trigger {
        reads.extend(recalled(formula));
    }
    match body {
        ir::HandlerBody::Script(hook) => reads.extend(&program[*hook].values),
        ir::HandlerBody::Once(routine) | ir::HandlerBody::ForEachTarget(routine) => {
            reads.extend(formulas(routine).flat_map(recalled))
        }
    }
    reads
}

fn trigger(builder: &mut Builder, context: &Context, written: &ast::Trigger) -> Trigger {
    let pure =
        Context { place: if context.place.is_in_spell() { Place::Spell } else { Place::Rule }, ..context.clone() };
    match written {
        ast::Trigger::Every(every) => {
            let every = builder.lower(&pure, |checker| checker.expect(every, &Shape::DURATION.into()));
            if every.expr.constant().and_then(Value::amount).is_some_and(|interval| interval <= Number::ZERO) {
                builder.report(DeclarationError::EmptyInterval.at(every.expr.span));
            }
            Trigger::Every(every)
        }
        ast::Trigger::When(written) => match listening::event_of(&builder.program, context.system, written) {
            Some(event) => Trigger::Hears(event),
            None => {
                let known = builder.findings.problems.len();
                let condition = builder.lower(&pure, |checker| checker.condition(written));
                suggest_an_event(builder, context, written, known);
                Trigger::Becomes(condition)
            }
        },
        ast::Trigger::Events(names) => {
            let events = &builder.program[context.system].events;
            for &name in names.iter().filter(|name| !events.contains_key(&name.word)) {
                builder.findings.problems.push(unknown(Sought::Event, name, events.keys()));
            }
            Trigger::Events(names.iter().map(|name| name.word).collect())
        }
    }
}

/// A lone name after `when` that means nothing may be a misspelled event. `known` problems came before it was checked.
fn suggest_an_event(builder: &mut Builder, context: &Context, written: &ast::Expr, known: usize) {
    let ast::ExprKind::Name(word) = written.kind else { return };
    let [problem] = &mut builder.findings.problems[known..] else { return };
    if problem.code() != Code::UnknownName || problem.fix.is_some() {
        return;
    }
    let events = builder.program[context.system].events.keys();
    let as_an_event = unknown(Sought::Event, ast::Name { word, span: written.span }, events);
    if as_an_event.fix.is_some() {
        *problem = as_an_event;
    }
}

/// The context of a handler's body: it sees the values that all its events have, and the actions that trigger them.
fn within(program: &Program, context: &Context, trigger: &Trigger) -> Context {
    let mut context = context.clone();
    let events = match trigger {
        Trigger::Events(events) => &events[..],
        Trigger::Hears(event) => std::slice::from_ref(event),
        Trigger::Every(_) | Trigger::Becomes(_) => return context,
    };
    let declared = &program[context.system].events;
    let mut values = events.first().and_then(|first| declared.get(first)).cloned().unwrap_or_default();
    values.retain(|value| events.iter().all(|event| declared.get(event).is_some_and(|own| own.contains(value))));
    context.choices.splice(0..0, values);
    context.hears = matches!(trigger, Trigger::Hears(_));
    if context.spell.is_some() && !context.hears {
        context.triggers = triggers(program, &context, events);
    }
    context
}

/// The actions that trigger any of these events for the spell at hand.
fn triggers(program: &Program, context: &Context, events: &[Word]) -> Vec<ActionId> {
    let cast = context.action.map(|cast| program[cast].name);
    let takes_this_spell = |&action: &ActionId| match program[action].subject {
        Subject::Nothing => false,
        Subject::Entry(..) => true,
        Subject::Spell { .. } => Some(action) == context.action || Some(program[action].name) != cast,
    };
    let fires = |action: &ActionId| {
        program[*action].steps.code.iter().any(|step| matches!(&step.op, Op::Fire(event, _) if events.contains(event)))
    };
    program[context.system].actions.values().flatten().copied().filter(takes_this_spell).filter(fires).collect()
}

/// A script is not parsed here, so it is taken to read every value whose name it mentions.
fn hook(builder: &Builder, context: &Context, script: Span) -> ir::Hook {
    let program = &builder.program;
    let words = builder.sources.text(script).split(|letter: char| !letter.is_alphanumeric() && letter != '_');
    let words: FxHashSet<&str> = words.collect();
    let rules =
        context.action.iter().chain(&context.triggers).flat_map(|&action| program.visible(&program[action].scope));
    let of_action = rules.map(|rule| &program[rule]).filter(|rule| is_value(rule)).map(|rule| rule.name);
    let names = context.choices.iter().map(|&(name, _)| name).chain(of_action);
    let values: indexmap::IndexSet<Word> = names.filter(|name| words.contains(name.as_str())).collect();
    ir::Hook {
        script,
        system: context.system,
        values: values.into_iter().collect(),
        mentions_target: words.contains("target"),
    }
}

/// Gives code of their own to the procedures at the top of a system, once it is known to have a hook.
fn lower_procedures(builder: &mut Builder, system: SystemId) {
    if builder.program[system].procedures.is_some() {
        return;
    }
    let context = Context::new(system, Place::Effect);
    let mut lowered = Names::default();
    for procedure in Procedures(&[]).all(builder, &context) {
        let known = builder.findings.problems.len();
        let standalone = standalone(builder, &context, procedure);
        // It may read an action's values, which is a mistake only if a hook calls it.
        let problem = builder.findings.problems.drain(known..).next();
        lowered.insert(procedure.written.name.word, problem.map_or(Ok(standalone), Err));
    }
    builder.program[system].procedures = Some(lowered);
}

fn standalone<'a>(builder: &mut Builder<'a>, context: &Context, procedure: Procedure<'a>) -> ir::Procedure {
    let reason = builder.reason(procedure.written.name.word.spoken(), procedure.origin);
    let mut lowering = Lowering::new(builder, context.clone(), reason, Procedures(&[]));
    let mut parameters = Vec::new();
    for parameter in &procedure.written.parameters {
        let ty = domains::of_parameter(lowering.builder, context.system, parameter);
        parameters.push((lowering.check(|checker| checker.bind(parameter.name, ty.clone())), ty));
    }
    let result = lowering.write_out(procedure).map(|(local, _)| local);
    ir::Procedure { parameters, routine: lowering.finish(), result }
}

fn recalled(formula: &Formula) -> impl Iterator<Item = Word> {
    formula.expr.walk().filter_map(|(expr, _)| if let Ir::Recall(name) = expr.kind { Some(name) } else { None })
}
