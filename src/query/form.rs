//! Options and fields as inputs: as they are declared, and as they stand for one call.

use crate::base::value::{Measure, Value};
use crate::command::print;
use crate::engine::{Call, Outcome, Run, if_known};
use crate::game::Game;
use crate::game::form::{Parameter, parameters};
use crate::ir::{self, ActionId, Domain, Formula, Owner, Program, Role, RuleId, Shape, Sort, Type};
use crate::report::{Datum, Form, Input, InputKind, Subject, Targets, Usage};

/// A longer default or limit is left to its doc line.
const SHORT_FORMULA: usize = 24;

pub(super) fn usage(program: &Program, action: ActionId) -> Usage {
    let action = &program[action];
    let subject = match action.subject {
        ir::Subject::Nothing => Subject::Nothing,
        ir::Subject::Spell { without: Some(field) } => Subject::SpellWithout(program[field].name.to_string()),
        ir::Subject::Spell { without: None } => Subject::Spell,
        ir::Subject::Entry(..) => Subject::Record,
    };
    let targets = match action.targets {
        None => Targets::Nobody,
        Some(_) if action.has_one_target() => Targets::One,
        Some(_) => Targets::Any,
    };
    Usage { action: action.name.to_string(), doc: action.doc.clone(), subject, targets }
}

fn kind_of(program: &Program, ty: &Type) -> InputKind {
    let by_shape = [
        (Shape::POINT, InputKind::Point),
        (Shape::DURATION, InputKind::Duration),
        (Shape::DISTANCE, InputKind::Distance),
        (Shape::DECLARED, InputKind::Measured),
        (Shape::ANY_DICE, InputKind::Dice),
        (Shape::FRACTION, InputKind::Number),
        (Shape::WHOLE, InputKind::Whole),
        (Shape::TEXT, InputKind::Text),
        (Shape::YES_NO, InputKind::YesNo),
    ];
    let items = if ty.has(Shape::POINT) { ty.clone() } else { ty.items() };
    match items.kind.map(|kind| program[kind].role) {
        Some(Role::Character) => InputKind::Character,
        Some(Role::Spell) => InputKind::Spell,
        Some(_) => InputKind::Part,
        None if items.entries.is_some() => InputKind::Map,
        None => by_shape.into_iter().find(|(shape, _)| items.has(*shape)).map_or(InputKind::Choice, |(_, kind)| kind),
    }
}

pub(super) fn of_domain(program: &Program, name: &str, domain: &Domain) -> Input {
    Input {
        name: name.into(),
        doc: String::new(),
        kind: if domain.only.is_empty() { kind_of(program, &domain.ty) } else { InputKind::Choice },
        is_list: domain.ty.item.is_some() && !domain.ty.has(Shape::POINT),
        takes: domain.allowed(None, None, program).replace('`', ""),
        low: None,
        high: None,
        default: None,
        is_inherited: false,
        candidates: Vec::new(),
        is_required: false,
        house_rule: None,
        barred: None,
    }
}

fn of_rule(program: &Program, id: RuleId) -> Input {
    let rule = &program[id];
    let mut input = of_domain(program, rule.name.as_str(), &rule.domain);
    input.doc = rule.doc.clone();
    input.house_rule = program.house_rule(rule.definer);
    input.is_required = rule.body.is_none();
    match (&rule.sort, rule.owner) {
        (Sort::Holds(_), _) => {
            input.kind = InputKind::Parts;
            input.is_required = false;
        }
        (Sort::Option(Some(_)), Owner::Action(action)) => {
            input.is_inherited = matches!(program[action].subject, ir::Subject::Entry(..));
        }
        _ => {}
    }
    input
}

/// An option or field, with its short formulas as they are written.
pub(super) fn declared(game: &Game, id: RuleId) -> Input {
    let rule = &game.program()[id];
    let sources = game.library().sources();
    let if_short = |formula: &Formula| Some(sources.text(formula.expr.span)).filter(|text| text.len() <= SHORT_FORMULA);
    let text = |text: &str| Datum::Text(text.into());
    let mut input = of_rule(game.program(), id);
    input.low = rule.domain.low.as_ref().and_then(if_short).map(text);
    input.high = rule.domain.high.as_ref().and_then(if_short).map(text);
    input.default = rule.body.as_ref().and_then(|body| match body.expr.constant() {
        Some(value) => Some(Datum::Text(value.to_string())),
        None => if_short(body).filter(|formula| rule.origin == rule.definer && !formula.contains('(')).map(text),
    });
    input
}

pub(crate) fn of_call(run: &mut Run, call: &Call) -> Outcome<Form> {
    let inputs = parameters(run.program(), call).into_iter().map(|parameter| as_it_stands(run, call, parameter));
    let inputs = inputs.collect::<Outcome<_>>()?;
    Ok(Form { usage: usage(run.program(), call.action), inputs })
}

pub(crate) fn as_it_stands(run: &mut Run, call: &Call, parameter: Parameter) -> Outcome<Input> {
    let program = run.program();
    let mut input = match (parameter.choice, parameter.option()) {
        (None, Some(option)) => of_rule(program, option),
        (choice, _) => Input {
            doc: choice.and_then(|choice| choice.hint.as_deref()).unwrap_or_default().into(),
            is_required: choice.is_some_and(|choice| choice.default.is_none()),
            ..of_domain(program, parameter.name.as_str(), parameter.domain)
        },
    };
    input.default = parameter.default(run, call)?.map(|default| Datum::of(run, &default));
    input.is_required &= input.default.is_none();
    input.barred = parameter.barred(run, call)?;

    run.open(call);
    let measure = parameter.domain.ty.items().shape.measure().unwrap_or(Measure::Plain);
    let limits = if_known(run.limits(parameter.domain))?.unwrap_or_default();
    [input.low, input.high] = limits.map(|limit| limit.map(|limit| Datum::of(run, &Value::Amount(limit, measure))));
    input.candidates = parameter.candidates(run)?.iter().map(|value| print::value(run, value)).collect();
    Ok(input)
}

/// Whether the value that a call gives to an option is outside what that option takes.
#[cfg(feature = "terminal")]
pub(crate) fn is_out_of_range(run: &mut Run, call: &Call, parameter: Parameter) -> bool {
    run.open(call);
    let objection = parameter.given(call).map(|value| run.objection(parameter.domain, value));
    objection.is_some_and(|objection| {
        objection.map_or_else(|fault| fault.kind != crate::engine::FaultKind::Halted, |found| found.is_some())
    })
}
