//! An action as a call, or a design for a part.

use super::{Scope, answers, people, roster, running, unnamed, value};
use crate::base::value::{RecordId, Value, Word};
use crate::command::Verb;
use crate::command::error::{CommandError, Wanted};
use crate::command::names::{Names, verbs};
use crate::command::tree::{ActionLine, Name, Setting};
use crate::engine::{Call, Fault, Outcome};
use crate::game::form::{self, Parameter};
use crate::ir::{KindId, Role, RuleId, Shape, Subject, SystemId, VariantId};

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

/// The action as a call on each running spell that the line could mean, made by that spell's owner.
pub(crate) fn calls_by_owners(scope: Scope, line: &ActionLine) -> Outcome<Vec<Call>> {
    let call = call_without_record(scope, line)?;
    let action = &scope.game.program()[call.action];
    let Subject::Entry(_, kind) = action.subject else { return Ok(Vec::new()) };
    let subjects = if action.targets.is_some() { &[][..] } else { &line.targets };
    let wanted = running::Wanted { kind: Some(kind), owner: None, name: line.subject.as_ref(), subjects };
    let state = scope.game.state();
    let entries = running::all(scope, wanted)?.into_iter().filter(|&entry| state[entry].kind == kind);
    Ok(entries.map(|entry| Call { caster: state[entry].owner, subject: Some(entry), ..call.clone() }).collect())
}

pub(super) fn call_without_record(scope: Scope, line: &ActionLine) -> Outcome<Call> {
    let performer = performer(scope, line)?;
    if performer.is_none() && !scope.game.is_action(&line.verb.text) {
        return Err(unknown_verb(scope, &line.verb));
    }
    if let Some(problem) = &line.unreadable {
        return Err(problem.clone().into());
    }
    let program = scope.game.program();
    let caster = performer.map_or_else(|| scope.game.acting(), Ok)?;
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
    aim(scope, &line.targets, &mut call)?;
    for setting in line.settings.iter().chain(&unnamed::settings(scope, &call, line)?) {
        give(scope, &mut call, setting)?;
    }
    Ok(call)
}

/// The same line, with each value under its option's name, if that can be told.
pub(crate) fn with_names(scope: Scope, mut line: ActionLine) -> ActionLine {
    let named = || unnamed::settings(scope, &call_without_record(scope, &line).ok()?, &line).ok();
    if let Some(settings) = (!line.unnamed.is_empty()).then(named).flatten() {
        line.settings.extend(settings);
        line.unnamed.clear();
    }
    line
}

/// An action whose rules never read who does it needs nobody to act: its first target's system answers.
fn performer(scope: Scope, line: &ActionLine) -> Outcome<Option<RecordId>> {
    let game = scope.game;
    let program = game.program();
    let is_anyones = |system: SystemId| {
        let actions = Word::known(&line.verb.text).and_then(|verb| program[system].actions.get(&verb));
        actions.is_some_and(|actions| actions.iter().all(|&action| program.is_anyones(action)))
    };
    let own = game.actor().map(|actor| game.system_of(actor));
    let Some(first) =
        line.targets.first().filter(|_| program.system_ids().any(|other| Some(other) != own && is_anyones(other)))
    else {
        return Ok(None);
    };
    if own.is_some() && people::is_thing(scope, first) {
        return Ok(None);
    }
    let target = people::all(scope, std::slice::from_ref(first))?.into_iter().next();
    Ok(target.filter(|&target| Some(game.system_of(target)) != own && is_anyones(game.system_of(target))))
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
    if let Some(verb_meant) = Verb::meant_by(&verb.text) {
        return CommandError::OtherWord { verb: verb.text.clone(), meant: verb_meant }.at(verb.span).into();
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

/// An action with an option of this name may be aimed at other systems' characters, and is told their names there.
const OUTSIDERS: &str = "outsiders";

fn aim(scope: Scope, names: &[Name], call: &mut Call) -> Outcome<()> {
    let game = scope.game;
    let program = game.program();
    let action = &program[call.action];
    let Some((first, last)) = names.first().zip(names.last()) else { return Ok(()) };
    match (action.targets, action.subject) {
        (Some(_), _) => {}
        (None, Subject::Entry(..)) => return Ok(()),
        (None, _) => return Err(CommandError::NotTaken { action: action.name }.at(first.span.to(last.span)).into()),
    }
    let is_thing = |name: &&Name| !action.has_one_target() && people::is_thing(scope, name);
    call.outsiders = names.iter().filter(is_thing).map(|name| name.text.clone()).collect();
    let named: Vec<Name> = names.iter().filter(|name| !is_thing(name)).cloned().collect();
    let is_native = |&target: &RecordId| game.system_of(target) == action.system;
    let (targets, strangers): (Vec<_>, Vec<_>) = people::all(scope, &named)?.into_iter().partition(is_native);
    let told =
        Parameter::named(program, call, Word::new(OUTSIDERS)).filter(|own| own.domain.ty.items().has(Shape::TEXT));
    if let Some(&stranger) = strangers.first().filter(|_| told.is_none() || action.has_one_target()) {
        let name = game.state()[stranger].name.clone();
        let its_system = program[game.system_of(stranger)].name;
        return Err(CommandError::ForeignTarget { name, its_system, own_system: program[action.system].name }.refused());
    }
    call.outsiders.extend(strangers.into_iter().map(|stranger| game.state()[stranger].name.clone()));
    if let Some(told) = told.filter(|_| !call.outsiders.is_empty()) {
        told.give(call, Value::list(call.outsiders.iter().cloned().map(Value::Text)));
    }
    call.targets = Value::list(targets.into_iter().map(Value::Record));
    Ok(())
}

pub(super) fn give(scope: Scope, call: &mut Call, setting: &Setting) -> Outcome<()> {
    if answers::is_for_a_decision(scope, call, &setting.name) {
        let answer = answers::read(scope, Some(call), setting)?;
        call.answers.add(answer);
        return Ok(());
    }
    let parameter = parameter(scope, call, &setting.name)?;
    let value = match value::in_usual_unit(scope, setting, parameter) {
        Some(distance) => distance,
        None => value::read(scope, setting, &parameter.domain.ty, call.caster)?,
    };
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
    let fields = roster::fields(scope, kind, &line.settings, owner)?;
    let name = line.subject.as_ref().map(|subject| subject.text.to_string());
    Ok(Some(Design { owner, kind, name, fields }))
}
