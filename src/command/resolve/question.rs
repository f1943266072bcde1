//! The clauses of `compare` and `advise`.

use super::inquiry::Inquiry;
use super::{Scope, action, answers};
use crate::base::limits;
use crate::base::problem::Problem;
use crate::base::source::{Sources, Span};
use crate::base::value::{Value, Word};
use crate::command::error::CommandError;
use crate::command::tree::{AdviseLine, Alternative, CompareLine, Given, Name, Sweep, Swept};
use crate::compile::command::{Checked, Context, Typed};
use crate::engine::{Call, Outcome};
use crate::game::form::{self, Parameter};
use crate::game::{Field, Game, Last};
use crate::ir::{Action, Program, Role, Sort, slot};
use crate::odds::Question;
use crate::syntax::command::place;
use crate::syntax::parse_values;

/// One alternative of a comparison.
pub(crate) struct Trial {
    pub inquiry: Inquiry,
    pub settings: Vec<(Field, Value)>,
    pub axes: Vec<Axis>,
}

/// Something that is swept.
pub(crate) struct Axis {
    pub name: Name,
    pub varied: Varied,
    /// `None` for all that it can take.
    pub values: Option<Vec<Value>>,
}

pub(crate) enum Varied {
    Field(Field),
    Option(Word),
}

/// What `advise` searches through.
pub(crate) struct Search {
    pub inquiry: Inquiry,
    pub call: Call,
    /// For each goal, whether more is better.
    pub directions: Vec<bool>,
    /// The probes that must be certain.
    pub conditions: Vec<usize>,
    pub varied: Vec<Word>,
    /// The options and choices that are neither given nor varied.
    pub left_alone: Vec<Word>,
    /// A choice of the spell that is neither given nor varied.
    pub open_choice: Option<Word>,
}

/// The game must be under the alternative's rules.
pub(crate) fn trial(
    game: &mut Game,
    sources: Sources,
    line: &CompareLine,
    alternative: &Alternative,
) -> Outcome<Trial> {
    let mut inquiry = Inquiry::of(game, sources, alternative.sequence.as_ref().unwrap_or(&line.sequence))?;
    let scope = Scope { game, sources, last: &Last::Nothing };
    let program = scope.game.program();
    let mut settings = Vec::new();
    for setting in &alternative.settings {
        // An option goes to every action that has it. Anything else is a field.
        let has_it = |call: &&mut Call| {
            Parameter::named(program, call, setting.name.word()).is_some()
                || answers::is_for_a_decision(scope, call, &setting.name)
        };
        let takers: Vec<&mut Call> = inquiry.question.calls_mut().filter(has_it).collect();
        if !takers.is_empty() {
            takers.into_iter().try_for_each(|call| action::give(scope, call, setting))?;
        } else if let Given::Typed(value) = &setting.value {
            let as_option = || action::parameter(scope, inquiry.question.calls().next_back()?, &setting.name).err();
            let field = field_at(scope, setting.name.span).map_err(|no_field| as_option().unwrap_or(no_field))?;
            let written = parse_values(scope.sources.text(value.span), value.span)?;
            let value = scope.checker(scope.context_for(&field)?).constant(&written, &program[field.rule].domain.ty)?;
            settings.push((field, value));
        }
    }
    for measure in &line.measures {
        inquiry.measure(scope, measure)?;
    }
    if line.measures.is_empty() && inquiry.measure_preferred(program)?.is_empty() {
        return Err(Problem::of(CommandError::NoMeasure).into());
    }
    let axes = line.sweeps.iter().map(|sweep| axis(scope, sweep, &inquiry.question)).collect::<Outcome<_>>()?;
    Ok(Trial { inquiry, settings, axes })
}

fn field_at(scope: Scope, span: Span) -> Outcome<Field> {
    scope.field(&place(scope.sources.text(span), span)?)
}

/// `skill`, for `knows["Shield"].skill`: a field of the caster's only part that is named after the spell and has it.
fn of_spells_part(scope: Scope, name: &Name, question: &Question) -> Option<Field> {
    let program = scope.game.program();
    let state = scope.game.state();
    let call = question.calls().rev().find(|call| call.spell.is_some())?;
    let lists = program[state[call.caster].kind].slots.iter().map(|&list| &program[list]);
    let parts = lists
        .filter(|list| matches!(list.sort, Sort::Holds(_)))
        .flat_map(|list| state.value(call.caster, list.slot).records());
    let mut fields = parts.filter_map(|part| {
        let kind = state[part].kind;
        let is_its = program[kind].role == (Role::Part { of_spell: true })
            && state.value(part, slot::SPELL).sheet() == call.spell;
        let rule = program.field(kind, name.word()).filter(|&rule| is_its && program[rule].is_writable())?;
        let record = Typed::constant(name.span, Value::Record(part)).expr;
        Some(Field { record: Checked { value: record, locals: 0 }, rule, span: name.span })
    });
    fields.next().filter(|_| fields.next().is_none())
}

fn axis(scope: Scope, sweep: &Sweep, question: &Question) -> Outcome<Axis> {
    let program = scope.game.program();
    let word = sweep.name.word();
    let option = question.calls().rev().find_map(|call| Some((call, Parameter::named(program, call, word)?)));
    let (ty, context, varied) = match option {
        Some((call, option)) => (&option.domain.ty, scope.context_of(call.action, call.spell), Varied::Option(word)),
        None => {
            let field = field_at(scope, sweep.name.span)
                .or_else(|fault| of_spells_part(scope, &sweep.name, question).ok_or(fault))?;
            (&program[field.rule].domain.ty, scope.context_for(&field)?, Varied::Field(field))
        }
    };
    let checker = scope.checker(Context { action: None, ..context });
    let values = match &sweep.values {
        Swept::All => None,
        Swept::Listed(values) => {
            Some(values.iter().map(|value| checker.constant(value, ty)).collect::<Result<_, _>>()?)
        }
        Swept::Range(low, high) => {
            let ends = checker.constant(low, ty)?.as_whole().zip(checker.constant(high, ty)?.as_whole());
            let wholes = ends.into_iter().flat_map(|(low, high)| low..=high);
            Some(wholes.take(limits::SWEEP + 1).map(Value::whole).collect())
        }
    };
    Ok(Axis { name: sweep.name.clone(), varied, values })
}

pub(crate) fn search(game: &mut Game, sources: Sources, line: &AdviseLine) -> Outcome<Search> {
    let mut inquiry = Inquiry::of(game, sources, &line.sequence)?;
    let scope = Scope { game, sources, last: &Last::Nothing };
    let program = scope.game.program();
    let is_one_action = inquiry.question.is_one_play() && !inquiry.question.has_until();
    let Some(call) = inquiry.question.last_call().filter(|_| is_one_action).cloned() else {
        return Err(CommandError::AdviceOnSequence.at(line.sequence.span).into());
    };
    let mut directions = Vec::new();
    for goal in &line.goals {
        inquiry.measure(scope, &goal.measure)?;
        directions.push(goal.more_is_better);
    }
    if line.goals.is_empty() {
        directions = inquiry.measure_preferred(program)?;
    }
    if directions.is_empty() {
        return Err(Problem::of(CommandError::NoGoal).into());
    }
    let conditions =
        line.conditions.iter().map(|condition| inquiry.require(scope, condition)).collect::<Outcome<_>>()?;

    // Those named after `over`, or else the usual ones; never one that was typed.
    let mut varied: Vec<Word> = match &line.varied {
        Some(names) => {
            names.iter().map(|name| Ok(action::parameter(scope, &call, name)?.name)).collect::<Outcome<_>>()?
        }
        None => usually_varied(program, &program[call.action]),
    };
    let mut open = form::parameters(program, &call);
    open.retain(|parameter| parameter.given(&call).is_none());
    varied.retain(|&name| open.iter().any(|parameter| parameter.name == name));
    open.retain(|parameter| !varied.contains(&parameter.name));
    let open_choice = open.iter().find(|parameter| parameter.choice.is_some()).map(|choice| choice.name);
    let left_alone = open.iter().map(|parameter| parameter.name).collect();
    Ok(Search { inquiry, open_choice, call, directions, conditions, varied, left_alone })
}

/// The system, and each house rule, says which of its own options are the caster's to choose. If it does not, all are.
fn usually_varied(program: &Program, action: &Action) -> Vec<Word> {
    let has_said = |definer| action.advised.iter().any(|&advised| program[advised].definer == definer);
    let is_open = |definer: Option<_>| !has_said(definer) && (definer.is_some() || action.advised.is_empty());
    let others = action.options.iter().filter(|&&option| is_open(program[option].definer));
    action.advised.iter().chain(others).map(|&option| program[option].name).collect()
}
