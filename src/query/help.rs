//! `help`. All that it finds on a system comes from that system's own files.

use super::{form, outline};
use crate::base::value::Word;
use crate::command::tree::Name;
use crate::command::{CommandError, Verb, help_topics};
use crate::engine::Outcome;
use crate::game::Game;
use crate::ir::{ActionId, KindId, Origin, Role, RuleId, Sort, SystemId, VariantId};
use crate::report::{Form, Input, Topic};

/// Whose options and fields are listed.
#[derive(Clone, Copy, PartialEq)]
enum Declarer {
    /// The system, and each house rule that is on.
    Anyone,
    /// One system or house rule.
    Only(Origin),
}

pub(crate) fn overview(game: &Game) -> Vec<Topic> {
    let program = game.program();
    let mut topics = Vec::new();
    let mut shadowed = indexmap::IndexSet::new();
    for system in game.systems_in_play() {
        let actions = &program[system].actions;
        shadowed.extend(actions.keys().filter(|name| name.as_str().parse::<Verb>().is_ok()).map(Word::to_string));
        let actions =
            actions.values().filter_map(|namesakes| namesakes.first()).map(|&action| form::usage(program, action));
        topics.push(Topic::Actions { rules: game.rules_title(system), actions: actions.collect() });
    }
    topics.push(Topic::Commands { shadowed: shadowed.into_iter().collect() });
    topics
}

pub(crate) fn on(game: &Game, name: &Name) -> Outcome<Vec<Topic>> {
    let program = game.program();
    let word = name.word();
    let verb = word.as_str().trim_start_matches('/').parse::<Verb>().ok();
    let mut topics: Vec<Topic> = game.systems_in_play().flat_map(|system| declared_as(game, system, word)).collect();
    if topics.is_empty() && verb.is_none() {
        topics = program.system_ids().flat_map(|system| declared_as(game, system, word)).collect();
    }
    topics.extend(verb.map(|verb| Topic::Command { name: verb.name().into() }));
    for system in program.system_ids() {
        if program[system].name == word {
            topics.extend(reference(game, system, None));
        } else if let Some(&variant) = program[system].variants.get(&word) {
            topics.extend(house_rule(game, system, variant)?);
        }
    }
    if word == "dice" {
        topics.push(Topic::Dice);
    }
    if topics.is_empty() {
        return Err(CommandError::NoHelpOn { topic: word }
            .at(name.span)
            .suggest(word.as_str(), help_topics(game))
            .into());
    }
    Ok(topics)
}

fn kinds(game: &Game, system: SystemId) -> impl Iterator<Item = KindId> {
    let system = &game.program()[system];
    [system.scene, system.character, system.spell].into_iter().chain(system.kinds.values().copied())
}

/// The actions and kinds of that name.
fn declared_as(game: &Game, system: SystemId, name: Word) -> Vec<Topic> {
    let program = game.program();
    let actions = program[system].actions.get(&name).into_iter().flatten();
    let actions = actions.flat_map(|&id| all_about(game, id));
    let kinds = kinds(game, system).filter(|&id| program[id].name == name);
    actions.chain(kinds.map(|id| kind(game, id, fields(game, id, Declarer::Anyone)))).collect()
}

/// An outline is long, so it is left out for the systems that the one who acts does not play.
fn all_about(game: &Game, id: ActionId) -> Vec<Topic> {
    let program = game.program();
    let name = program[id].name;
    let mut topics = vec![Topic::Action(action(game, id, Declarer::Anyone))];
    let decisions = outline::decisions(game, id);
    if !decisions.is_empty() {
        topics.push(Topic::Decisions { action: name.to_string(), decisions });
    }
    let played = game.actor().map(|actor| game.system_of(actor));
    let is_another_systems =
        played.is_some_and(|system| system != program[id].system && program[system].actions.contains_key(&name));
    if !is_another_systems {
        topics.push(Topic::Outline { action: name.to_string(), members: outline::members(program, id) });
    }
    topics
}

/// What a house rule declares is compiled only while it is on.
fn house_rule(game: &Game, system: SystemId, variant: VariantId) -> Outcome<Vec<Topic>> {
    let declared = &game.program()[variant];
    if declared.on {
        return Ok(reference(game, system, Some(variant)));
    }
    let mut rules = game.house_rules().on.clone();
    rules[system.0 as usize] = game.library().complete_rules(system, &[declared.name]);
    let mut other = Game::new(game.library(), 0);
    other.switch_rules(rules)?;
    Ok(reference(&other, system, Some(variant)))
}

/// What a system, or one house rule, lets its users write and type.
fn reference(game: &Game, system: SystemId, origin: Origin) -> Vec<Topic> {
    let program = game.program();
    let (name, doc) = match origin {
        Some(variant) => (program[variant].name, &program[variant].doc),
        None => (program[system].name, &program[system].doc),
    };
    let mut topics = vec![Topic::Rules { name: name.to_string(), doc: doc.clone() }];
    for id in kinds(game, system).filter(|&id| program[id].role != Role::Entry) {
        let fields = fields(game, id, Declarer::Only(origin));
        if !fields.is_empty() {
            topics.push(kind(game, id, fields));
        }
    }
    for &id in program[system].actions.values().flatten() {
        let form = action(game, id, Declarer::Only(origin));
        if program[id].origin == origin || !form.inputs.is_empty() {
            topics.push(Topic::Action(form));
        }
    }
    topics
}

fn action(game: &Game, id: ActionId, declarer: Declarer) -> Form {
    let options = game.program()[id].options.iter().copied();
    Form { usage: form::usage(game.program(), id), inputs: inputs(game, options, declarer) }
}

fn kind(game: &Game, id: KindId, fields: Vec<Input>) -> Topic {
    let program = game.program();
    let holder = program[id].holder.map(|(holder, _)| program[holder].name.to_string());
    Topic::Kind { name: program[id].name.to_string(), holder, doc: program[id].doc.clone(), fields }
}

fn fields(game: &Game, kind: KindId, declarer: Declarer) -> Vec<Input> {
    let program = game.program();
    let holds_parts =
        |rule: RuleId| matches!(program[rule].sort, Sort::Holds(part) if program[part].role != Role::Entry);
    let is_told = |&rule: &RuleId| program[rule].is_writable() || declarer == Declarer::Anyone && holds_parts(rule);
    inputs(game, program.visible(&program[kind].scope).filter(is_told), declarer)
}

fn inputs(game: &Game, rules: impl Iterator<Item = RuleId>, declarer: Declarer) -> Vec<Input> {
    let program = game.program();
    let input = |rule: RuleId| match declarer {
        Declarer::Anyone => program.is_on(program[rule].definer).then(|| form::declared(game, rule)),
        Declarer::Only(origin) => {
            (program[rule].definer == origin).then(|| Input { house_rule: None, ..form::declared(game, rule) })
        }
    };
    rules.filter_map(input).collect()
}
