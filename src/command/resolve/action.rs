//! An action as a call, or a design for a part.

use super::{Scope, answers, running, value};
use crate::base::problem::Problem;
use crate::base::value::{RecordId, Value, Word};
use crate::command::error::{CommandError, Wanted};
use crate::command::names::{Names, verbs};
use crate::command::tree::{ActionLine, Name, Setting};
use crate::engine::{Call, Fault, Outcome};
use crate::game::form::{self, Parameter};
use crate::ir::{ActionId, KindId, Role, RuleId, Subject, SystemId, VariantId};

pub(crate) fn call(scope: Scope, line: &ActionLine) -> Outcome<Call> {
    let mut call = call_without_record(scope, line)?;
    call.subject = record_of(scope, line, &call)?;
    Ok(call)
}

/// The running spell or record that the action acts on, if it takes one.
pub(super) fn record_of(scope: Scope, line: &ActionLine, call: &Call) -> Outcome<Option<RecordId>> {
    let action = &scope.game.program()[call.action];
    let Subject::Entry(_, kind) = action.subject else { return Ok(None) };
    // Where the action has no targets of its own, `on` tells one record from another.
    let subjects = if action.targets.is_some() { &[][..] } else { &line.targets };
    let wanted = running::Wanted { kind: Some(kind), owner: Some(call.caster), name: line.subject.as_ref(), subjects };
    running::find(scope, wanted).map(Some)
}

pub(super) fn call_without_record(scope: Scope, line: &ActionLine) -> Outcome<Call> {
    if !scope.game.is_action(&line.verb.text) {
        return Err(unknown_verb(scope, &line.verb));
    }
    if let Some(problem) = &line.unreadable {
        return Err(problem.clone().into());
    }
    let program = scope.game.program();
    let caster = scope.game.acting()?;
    let system = scope.game.system_of(caster);
    let namesakes = program[system].actions.get(&line.verb.word()).ok_or_else(|| unknown_verb(scope, &line.verb))?;
    let mut call = Call { action: namesakes[0], caster, ..Call::default() };
    match (program[call.action].subject, &line.subject) {
        (Subject::Spell { .. }, Some(name)) => {
            let spell = scope.spell(name, system)?;
            call.spell = Some(spell);
            call.action = program[spell].action.filter(|action| namesakes.contains(action)).unwrap_or(call.action);
        }
        (Subject::Spell { .. }, None) => return Err(CommandError::Lacks(Wanted::Spell).at(line.span).into()),
        (Subject::Nothing, Some(name)) => {
            return Err(CommandError::NotTaken { action: program[call.action].name }.at(name.span).into());
        }
        (Subject::Nothing, None) | (Subject::Entry(..), _) => {}
    }
    call.targets = targets(scope, &line.targets, call.action)?;
    for setting in &line.settings {
        give(scope, &mut call, setting)?;
    }
    Ok(call)
}

#[cold]
fn unknown_verb(scope: Scope, verb: &Name) -> Box<Fault> {
    let game = scope.game;
    let program = game.program();
    let word = verb.word();
    for system in game.systems_in_play() {
        if let Some(&house_rule) = program[system].dormant.get(&word) {
            return house_rule_off(scope, word, system, house_rule);
        }
    }
    let other = program.systems.iter().find(|system| system.actions.contains_key(&word));
    if let Some((other, actor)) = other.zip(game.actor()) {
        let actor = game.state()[actor].name.clone();
        return CommandError::OtherSystemsAction { verb: verb.text.clone(), system: other.name, actor }
            .at(verb.span)
            .into();
    }
    let verbs = verbs(game);
    let is_a_command = verbs.contains(word.as_str());
    let problem =
        CommandError::UnknownCommand { verb: verb.text.clone(), example: verbs[0], is_a_command }.at(verb.span);
    let verbs: Vec<String> = verbs.into_iter().map(String::from).collect();
    problem.suggest_closest(&verb.text, &verbs).into()
}

fn house_rule_off(scope: Scope, name: Word, system: SystemId, house_rule: VariantId) -> Box<Fault> {
    let program = scope.game.program();
    let house_rule = program[house_rule].name;
    let mut with = scope.game.house_rules().on[system.0 as usize].clone();
    with.push(house_rule);
    CommandError::HouseRuleOff { name, house_rule, system: program[system].name, with }.refused()
}

fn targets(scope: Scope, names: &[Name], action: ActionId) -> Outcome<Value> {
    let game = scope.game;
    let program = game.program();
    let action = &program[action];
    let Some((first, last)) = names.first().zip(names.last()) else { return Ok(Value::None) };
    match (action.targets, action.subject) {
        (Some(_), _) => {}
        (None, Subject::Entry(..)) => return Ok(Value::None),
        (None, _) => return Err(CommandError::NotTaken { action: action.name }.at(first.span.to(last.span)).into()),
    }
    let targets = scope.characters(names)?;
    if let Some(&stranger) = targets.iter().find(|&&target| game.system_of(target) != action.system) {
        let name = game.state()[stranger].name.clone();
        let its_system = program[game.system_of(stranger)].name;
        return Err(CommandError::ForeignTarget { name, its_system, own_system: program[action.system].name }.refused());
    }
    Ok(Value::list(targets.into_iter().map(Value::Record)))
}

pub(super) fn give(scope: Scope, call: &mut Call, setting: &Setting) -> Outcome<()> {
    if answers::is_for_a_decision(scope, call, &setting.name) {
        let answer = answers::read(scope, Some(call), setting)?;
        call.answers.add(answer);
        return Ok(());
    }
    let parameter = parameter(scope, call, &setting.name)?;
    let value = value::read(scope, setting, &parameter.domain.ty, call.caster)?;
    parameter.give(call, value);
    Ok(())
}

pub(super) fn parameter<'a>(scope: Scope<'a>, call: &Call, written: &Name) -> Outcome<Parameter<'a>> {
    let program = scope.game.program();
    let name = written.word();
    if let Some(parameter) = Parameter::named(program, call, name) {
        return Ok(parameter);
    }
    let action = &program[call.action];
    if let Some(&house_rule) = action.dormant.get(&name) {
        return Err(house_rule_off(scope, name, action.system, house_rule));
    }
    let mut namesakes_options =
        program[action.system].actions[&action.name].iter().flat_map(|&other| &program[other].options);
    if namesakes_options.any(|&option| program[option].name == name) {
        return Err(CommandError::OptionOfOtherSpells { option: name }.refused());
    }
    let decisions = form::decisions(program, Some(call)).map(|(_, decision)| decision.name);
    let known = form::parameters(program, call).into_iter().map(|parameter| parameter.name).chain(decisions);
    let problem = CommandError::UnknownOption { action: action.name, option: name.as_str().into() }.at(written.span);
    Err(problem.suggest(name.as_str(), known).into())
}

/// A part as it would be, on the one who acts.
pub(crate) struct Design {
    pub owner: RecordId,
    pub kind: KindId,
    pub name: Option<String>,
    pub fields: Vec<(RuleId, Value)>,
}

/// `None` unless the line starts with a kind of part, as in `quote pool power=5`.
pub(crate) fn design(scope: Scope, line: &ActionLine) -> Outcome<Option<Design>> {
    let program = scope.game.program();
    let Some(system) = scope.game.systems_in_play().next().map(|system| &program[system]) else { return Ok(None) };
    let word = line.verb.word();
    let is_action = system.actions.contains_key(&word) || system.dormant.contains_key(&word);
    let is_part = |kind: &KindId| matches!(program[*kind].role, Role::Part { .. }) && !program[*kind].is_static;
    let Some(kind) = system.kinds.get(&word).copied().filter(|kind| !is_action && is_part(kind)) else {
        return Ok(None);
    };

    let owner = scope.game.acting()?;
    if let Some(problem) = &line.unreadable {
        return Err(problem.clone().into());
    }
    let writable = || program.visible(&program[kind].scope).filter(|&field| program[field].is_writable());
    let unknown = |name: &Name| -> Problem {
        let problem = CommandError::UnknownField { kind: word, field: name.text.clone() }.at(name.span);
        problem.suggest(&name.text, writable().map(|field| program[field].name))
    };
    let mut fields = Vec::new();
    for setting in &line.settings {
        let field = writable().find(|&field| program[field].name == setting.name.word());
        let field = field.ok_or_else(|| unknown(&setting.name))?;
        fields.push((field, value::read(scope, setting, &program[field].domain.ty, owner)?));
    }
    let name = line.subject.as_ref().map(|subject| match line.targets.last() {
        Some(last) => scope.sources.text(subject.span.to(last.span)).to_owned(),
        None => subject.text.to_string(),
    });
    Ok(Some(Design { owner, kind, name, fields }))
}
