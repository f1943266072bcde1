//! Names need no quotes, so only the library and the table can say where one ends.

use super::Verb;
use crate::base::value::Word;
use crate::compile::command::People;
use crate::game::Game;
use crate::ir::slot;
use indexmap::IndexSet;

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
