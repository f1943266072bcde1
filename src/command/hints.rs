//! A system's `hint`s, as help for words that a command cannot use.

use super::{Advice, CommandError};
use crate::base::code::Code;
use crate::base::problem::Problem;
use crate::base::source::Span;
use crate::base::value::{RecordId, Word, fold};
use crate::compile::command::People;
use crate::engine::{Fault, FaultKind};
use crate::game::Game;
use std::sync::Arc;

/// The phrase whose hint helps with a target that is named twice.
pub(super) const NAMED_TWICE: &str = "named twice";

/// Each phrase in play, with its advice.
fn hints(game: &Game) -> impl Iterator<Item = &(Arc<str>, Arc<str>)> {
    game.systems_in_play().flat_map(|system| &game.program()[system].hints)
}

fn starts_with(typed: &str, phrase: &str) -> bool {
    format!("{} ", fold(typed)).starts_with(&format!("{} ", fold(phrase)))
}

/// The system's own advice in place of `fault`, if the command starts with a phrase that it has a `hint` for.
pub(crate) fn hinted(game: &Game, fault: Box<Fault>, text: &str, span: Span) -> Box<Fault> {
    if fault.kind == FaultKind::Refused {
        return fault;
    }
    let is_unknown = fault.problem.code() == Code::UnknownCommand;
    let fits = |phrase: &str| fold(text) == fold(phrase) || is_unknown && starts_with(text, phrase);
    if let Some((phrase, hint)) = hints(game).find(|(phrase, _)| fits(phrase)) {
        return CommandError::Hinted { phrase: phrase.clone(), hint: hint.clone() }.at(span).into();
    }
    match leading_character(game, text.trim()).filter(|_| is_unknown) {
        Some((character, rest)) => narrated(game, character, rest).at(span).into(),
        None => fault,
    }
}

/// Adds the hint for a phrase that `words` start with, if there is one.
pub(super) fn advised(game: &Game, problem: Problem, words: &str) -> Problem {
    match hints(game).find(|(phrase, _)| starts_with(words, phrase)) {
        Some((_, hint)) => problem.help(Advice::Hinted { hint: hint.clone() }),
        None => problem,
    }
}

/// Whoever has the longest name that `text` starts with, and the words after it.
fn leading_character<'t>(game: &Game, text: &'t str) -> Option<(RecordId, &'t str)> {
    let ends = text.match_indices(' ').map(|(end, _)| end).take(super::parse::LONGEST_NAME).chain([text.len()]);
    let named = |end: usize| {
        let (character, _) = game.named(Word::known(text[..end].trim_end_matches([':', ',']))?)?;
        Some((character, text[end..].trim_start()))
    };
    ends.filter_map(named).last()
}

/// For `Aldric casts Shield`, where `rest` is `casts Shield`.
fn narrated(game: &Game, character: RecordId, rest: &str) -> CommandError {
    let system = &game.program()[game.system_of(character)];
    let (verb, after) = rest.split_at(rest.find(' ').unwrap_or(rest.len()));
    let verb = fold(verb);
    let stems = || ["", "s", "es"].into_iter().filter_map(|ending| verb.strip_suffix(ending));
    let is_action = |stem: &&str| Word::known(stem).is_some_and(|word| system.actions.contains_key(&word));
    let hint_for = |stem| system.hints.iter().find(|(phrase, _)| starts_with(&format!("{stem}{after}"), phrase));
    CommandError::StartsWithName {
        name: game.state()[character].name.clone(),
        line: stems().find(is_action).map(|action| format!("{action}{after}")),
        hint: stems().find_map(hint_for).map(|(_, hint)| hint.clone()),
    }
}
