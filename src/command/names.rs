//! Names need no quotes, so only the library and the table can say where one ends.

use super::Verb;
use crate::base::value::Word;
use crate::base::value::{fold, unit};
use crate::compile::command::People;
use crate::engine::WORLD;
use crate::game::Game;
use crate::ir::slot;
use crate::ir::{Shape, Subject, Type};
use indexmap::IndexSet;
use std::ops::RangeInclusive;

pub(crate) trait Names {
    /// An action of the one who acts, or of any system if nobody does.
    fn is_action(&self, verb: &str) -> bool;
    /// A spell of the library, or one that is running.
    fn is_spell(&self, name: Word) -> bool;
    /// Someone who is at the table.
    fn is_character(&self, name: Word) -> bool;
    /// A character or creature of the library.
    fn is_sheet(&self, name: Word) -> bool;
    fn is_decision(&self, name: Word) -> bool;
    fn is_system(&self, word: &str) -> bool;
    /// A part that anyone has.
    fn is_part(&self, name: Word) -> bool;
    fn is_kind_of_part(&self, name: Word) -> bool;
    fn is_unit(&self, word: &str) -> bool;
    /// Whether the name of someone at the table starts so.
    fn starts_character(&self, word: &str) -> bool;
    /// Whether it is, or starts, the name of a creature whose copies have numbers.
    fn is_numbered(&self, stem: &str) -> bool;
    /// The first spell whose name starts so.
    fn spell_starting(&self, text: &str) -> Option<Word>;
    /// Whether any system has such an action.
    fn has_signature(&self, verb: Word) -> bool;
    /// With no verb, that of the action that `again` corrects.
    fn signature(&self, verb: Option<Word>, spell: Option<Word>) -> Signature;
}

/// What the actions of one name take.
#[derive(Default)]
pub(crate) struct Signature {
    pub takes_subject: bool,
    /// Its subject is a record, which needs no name if there is only one.
    pub may_omit_subject: bool,
    pub takes_targets: bool,
    options: Vec<(Word, Takes)>,
    /// Those that any of its options takes.
    words: Vec<Word>,
}

/// As much of an option's type as says where its value ends.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Takes {
    YesNo,
    Text,
    Names,
    Other,
}

impl Signature {
    pub fn option(&self, name: &str) -> Option<Takes> {
        self.options.iter().find(|(own, _)| own.as_str().eq_ignore_ascii_case(name)).map(|&(_, takes)| takes)
    }

    pub fn has_word(&self, word: &str) -> bool {
        self.words.iter().any(|own| own.as_str().eq_ignore_ascii_case(word))
    }

    fn add(&mut self, name: Word, ty: &Type) {
        let items = ty.item.as_deref().unwrap_or(ty);
        let takes = match items.kind {
            Some(_) => Takes::Names,
            None if ty.has(Shape::YES_NO) && !ty.has(Shape::AMOUNT) => Takes::YesNo,
            None if items.has(Shape::TEXT) && !items.has(Shape::AMOUNT) => Takes::Text,
            None => Takes::Other,
        };
        self.options.push((name, takes));
        self.words.extend(&items.words);
    }
}

/// Whether each word that was typed starts the name's word in its place. A number is never cut short. Both are folded.
pub(super) fn abbreviates(typed: &str, name: &str) -> bool {
    let mut words = name.split(' ');
    let starts = |typed: &str, word: &str| {
        let rest = word.strip_prefix(typed);
        rest.is_some_and(|rest| rest.is_empty() || !typed.ends_with(|last: char| last.is_ascii_digit()))
    };
    !typed.is_empty() && typed.split(' ').all(|typed| words.next().is_some_and(|word| starts(typed, word)))
}

/// `Goblin`, of `Goblin 2`.
pub(super) fn without_number(name: &str) -> Option<&str> {
    name.rsplit_once(' ').filter(|(_, last)| last.parse::<usize>().is_ok()).map(|(stem, _)| stem)
}

/// `1-3` or `1..3`.
pub(super) fn range(text: &str) -> Option<RangeInclusive<usize>> {
    let (first, last) = text.split_once("..").or_else(|| text.split_once(['-', '–']))?;
    Some(first.parse().ok()?..=last.parse().ok()?)
}

impl Names for Game {
    fn is_action(&self, verb: &str) -> bool {
        let mut actions = self.systems_in_play().flat_map(|system| self.program()[system].actions.keys());
        actions.any(|action| verb.eq_ignore_ascii_case(action.as_str()))
    }

    fn is_spell(&self, name: Word) -> bool {
        let state = self.state();
        let mut running = state.present().flat_map(|character| state.value(character, slot::RUNNING).records());
        self.program().systems.iter().any(|system| system.spells.contains_key(&name))
            || running.any(|entry| state[entry].key == name)
    }

    fn is_character(&self, name: Word) -> bool {
        self.named(name).is_some()
    }

    fn is_sheet(&self, name: Word) -> bool {
        self.program().people.contains_key(&name)
    }

    fn is_decision(&self, name: Word) -> bool {
        self.program().decisions.iter().any(|decision| decision.name == name)
    }

    fn is_part(&self, name: Word) -> bool {
        self.state().records.iter().any(|record| record.key == name && record.owner != WORLD)
    }

    fn is_kind_of_part(&self, name: Word) -> bool {
        self.program().systems.iter().any(|system| system.kinds.contains_key(&name))
    }

    fn is_unit(&self, word: &str) -> bool {
        let is_declared = |word: Word| self.program().systems.iter().any(|system| system.units.contains_key(&word));
        unit::named(word).is_some() || Word::known(word).is_some_and(is_declared)
    }

    fn starts_character(&self, word: &str) -> bool {
        let word = fold(word);
        let state = self.state();
        let is_plural = |name: &str| without_number(name).is_some_and(|stem| word.strip_suffix('s') == Some(stem));
        state.present().map(|one| state[one].key.as_str()).any(|name| abbreviates(&word, name) || is_plural(name))
    }

    fn is_numbered(&self, stem: &str) -> bool {
        let stem = fold(stem);
        let state = self.state();
        let program = self.program();
        let mut stems = state.present().filter_map(|one| without_number(state[one].key.as_str()));
        stems.any(|own| abbreviates(&stem, own) || stem.strip_suffix('s') == Some(own))
            || Word::known(&stem).and_then(|key| program.people.get(&key)).is_some_and(|&own| !program[own].at_table)
    }

    fn spell_starting(&self, text: &str) -> Option<Word> {
        let text = fold(text);
        let mut spells = self.systems_in_play().flat_map(|system| self.program()[system].spells.keys());
        spells.find(|spell| abbreviates(&text, spell.as_str())).copied()
    }

    fn is_system(&self, word: &str) -> bool {
        Word::known(word).is_some_and(|name| self.program().system_named(name).is_some())
    }

    fn has_signature(&self, verb: Word) -> bool {
        self.program().systems.iter().any(|system| system.actions.contains_key(&verb))
    }

    fn signature(&self, verb: Option<Word>, spell: Option<Word>) -> Signature {
        let program = self.program();
        let is_named = |name: Word| verb.is_none_or(|verb| verb == name);
        let has_own = self.systems_in_play().any(|system| program[system].actions.keys().copied().any(is_named));
        let mut signature = Signature::default();
        for id in program.system_ids().filter(|&id| !has_own || self.systems_in_play().any(|own| own == id)) {
            let system = &program[id];
            let actions = system.actions.iter().filter(|(name, _)| is_named(**name)).flat_map(|(_, actions)| actions);
            let spell =
                spell.map_or(self.frame().spell.filter(|_| verb.is_none()), |name| system.spells.get(&name).copied());
            for choice in spell.iter().flat_map(|&spell| &program[spell].choices) {
                signature.add(choice.name, &choice.domain.ty);
            }
            for action in actions.map(|&action| &program[action]) {
                signature.takes_subject |= verb.is_some() && !matches!(action.subject, Subject::Nothing);
                signature.may_omit_subject |= matches!(action.subject, Subject::Entry(..));
                signature.takes_targets |= action.targets.is_some();
                for option in action.options.iter().map(|&option| &program[option]) {
                    signature.add(option.name, &option.domain.ty);
                }
            }
            for decision in program.decisions.iter().filter(|decision| decision.surroundings.system == id) {
                signature.add(decision.name, &decision.domain.ty);
            }
        }
        signature
    }
}

pub(super) fn actions(game: &Game) -> impl Iterator<Item = &'static str> {
    game.systems_in_play().flat_map(|system| game.program()[system].actions.keys()).map(|name| name.as_str())
}

/// Every word that may start a command: actions first.
pub(crate) fn verbs(game: &Game) -> IndexSet<&'static str> {
    actions(game).chain(Verb::all().map(Verb::name)).collect()
}

pub(crate) fn help_topics(game: &Game) -> IndexSet<&'static str> {
    let mut topics = verbs(game);
    topics.extend(["dice", "character", "spell", "scene"]);
    for system in &game.program().systems {
        topics.insert(system.name.as_str());
        topics.extend(system.variants.keys().chain(system.kinds.keys()).map(|name| name.as_str()));
    }
    topics
}
