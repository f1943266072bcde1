//! Who is meant: by a name, the start of one, `all Goblins`, or `Goblin 1-3`.

use super::{Scope, groups};
use crate::base::limits;
use crate::base::problem::{Problem, closest};
use crate::base::value::{RecordId, SheetId, Word, fold};
use crate::command::error::{Advice, CommandError};
use crate::command::hints;
use crate::command::names::{abbreviates, range, without_number};
use crate::command::parse::LONGEST_NAME;
use crate::command::tree::Name;
use crate::compile::command::People;
use crate::engine::{Fault, Outcome};
use indexmap::IndexSet;

/// The endings of English plurals, each with its singular's.
const PLURALS: [(&str, &str); 7] =
    [("", ""), ("s", ""), ("es", ""), ("ves", "f"), ("ves", "fe"), ("ies", "y"), ("men", "man")];

/// A folded name, and each singular that it could be the plural of.
fn singulars(name: &str) -> impl Iterator<Item = String> {
    let name = fold(name);
    PLURALS.into_iter().filter_map(move |(plural, singular)| Some(format!("{}{singular}", name.strip_suffix(plural)?)))
}

/// A character or creature of the library, whose name may be in the plural.
pub(super) fn sheet(scope: Scope, name: &str) -> Option<SheetId> {
    singulars(name).find_map(|name| scope.game.program().people.get(&Word::known(&name)?).copied())
}

/// The only one of `candidates` whose name starts as `name` does. A name in quotes is taken as whole.
pub(super) fn only_one_starting<T>(
    name: &Name,
    candidates: impl Iterator<Item = (T, Word, impl ToString)>,
) -> Result<Option<T>, Problem> {
    let typed = fold(&name.text);
    let mut fitting: Vec<_> =
        candidates.filter(|(_, key, _)| !name.is_quoted && abbreviates(&typed, key.as_str())).collect();
    if fitting.len() > 1 {
        let names = fitting.into_iter().map(|(.., name)| name.to_string()).collect();
        return Err(CommandError::SeveralFit { typed: name.text.clone(), names }.at(name.span));
    }
    Ok(fitting.pop().map(|(found, ..)| found))
}

pub(super) fn one(scope: Scope, name: &Name) -> Outcome<RecordId> {
    let game = scope.game;
    if let Some((character, _)) = Word::known(&name.text).and_then(|name| game.named(name)) {
        return Ok(character);
    }
    if let Some(actor) = game.actor().filter(|_| name.text.eq_ignore_ascii_case("me")) {
        return Ok(actor);
    }
    // Someone who is away is not taken for another whose name is longer.
    let program = game.program();
    let is_away =
        Word::known(&name.text).and_then(|key| program.people.get(&key)).is_some_and(|&own| program[own].at_table);
    let state = game.state();
    let present = state.present().filter(|_| !is_away).map(|one| (one, state[one].key, &state[one].name));
    only_one_starting(name, present)?.ok_or_else(|| nobody(scope, name).into())
}

fn nobody(scope: Scope, name: &Name) -> Problem {
    let problem = CommandError::UnknownCharacter { name: name.text.clone() }.at(name.span);
    match sheet(scope, &name.text) {
        Some(sheet) if copies(scope, &name.text).is_empty() => {
            problem.help(Advice::AddThem { name: scope.game.program()[sheet].name.clone() })
        }
        _ => {
            let game = scope.game;
            let is_in_play = |&one: &RecordId| game.systems_in_play().any(|system| system == game.system_of(one));
            let in_play = game.state().present().filter(is_in_play).map(|one| &game.state()[one].name);
            let problem = problem.suggest(&name.text, in_play).suggest_closest(&name.text, &game.names());
            with_words_left_over(scope, name).filter(|_| problem.fix.is_none()).unwrap_or(problem)
        }
    }
}

/// `Mage at level` is a known name, and words that are no part of it.
fn with_words_left_over(scope: Scope, name: &Name) -> Option<Problem> {
    let is_known = |start: &str| {
        Word::known(start).is_some_and(|key| scope.game.named(key).is_some()) || !copies(scope, start).is_empty()
    };
    let ends = name.text.match_indices(' ').map(|(end, _)| end).take(LONGEST_NAME);
    let (known, rest) = name.text.split_at(ends.filter(|&end| is_known(&name.text[..end])).last()?);
    let rest = rest.trim_start();
    if name.is_quoted || !rest.starts_with(char::is_alphabetic) {
        return None;
    }
    let error = CommandError::AfterName { name: known.into(), rest: rest.into() };
    Some(hints::advised(scope.game, error.at(name.span), rest))
}

/// Those who were added under a name, or from the sheet of that name.
fn copies(scope: Scope, name: &str) -> Vec<RecordId> {
    let state = scope.game.state();
    let sheet = sheet(scope, name);
    let stems: Vec<String> = singulars(name).collect();
    let is_copy = |&one: &RecordId| {
        let stem = without_number(state[one].key.as_str());
        sheet.is_some() && state[one].sheet == sheet || stem.is_some_and(|stem| stems.iter().any(|own| own == stem))
    };
    state.present().filter(is_copy).collect()
}

/// Each once, in the order in which they are named.
pub(super) fn all(scope: Scope, names: &[Name]) -> Outcome<Vec<RecordId>> {
    let mut characters = IndexSet::new();
    for name in names {
        for character in several(scope, name, characters.last().copied())? {
            if !characters.insert(character) {
                let problem =
                    Problem::of(CommandError::NamedTwice { name: scope.game.state()[character].name.clone() });
                return Err(Fault::refused(hints::advised(scope.game, problem, hints::NAMED_TWICE)));
            }
        }
    }
    Ok(characters.into_iter().collect())
}

/// After `Goblin 1`, a bare `3` is Goblin 3.
fn several(scope: Scope, name: &Name, previous: Option<RecordId>) -> Outcome<Vec<RecordId>> {
    let game = scope.game;
    let is_exact = Word::known(&name.text).is_some_and(|name| game.named(name).is_some());
    if is_exact || name.is_quoted {
        return Ok(vec![one(scope, name)?]);
    }
    let folded = fold(&name.text);
    let called = |text: String| Name { text: text.into(), ..name.clone() };
    if folded == "all" || folded == "everyone" {
        let system = game.actor().map(|actor| game.system_of(actor));
        return Ok(game.state().present().filter(|&one| system.is_none_or(|own| own == game.system_of(one))).collect());
    }
    if let Some((_, kind)) = name.text.split_once(' ').filter(|_| folded.starts_with("all ")) {
        let copies = groups::called(scope, name, kind, copies(scope, kind))?;
        let kind = Name { span: name.span.part(name.text.len() - kind.len(), name.text.len()), ..called(kind.into()) };
        return if copies.is_empty() { Err(nobody(scope, &kind).into()) } else { Ok(copies) };
    }
    if let Some(word) = folded.strip_prefix("the ").filter(|_| one(scope, name).is_err()) {
        let plural = if is_singular(scope, word) { Vec::new() } else { copies(scope, word) };
        let group = groups::called(scope, name, word, plural)?;
        if !group.is_empty() {
            return Ok(group);
        }
    }
    let earlier_stem = previous.and_then(|previous| without_number(&game.state()[previous].name));
    let (stem, last) =
        name.text.rsplit_once(' ').map_or((earlier_stem, &*name.text), |(stem, last)| (Some(stem), last));
    let numbers = range(last).or_else(|| last.parse().ok().map(|number| number..=number));
    if let Some((stem, numbers)) = stem.zip(numbers.filter(|numbers| !numbers.is_empty())) {
        let plain =
            singulars(stem).find(|singular| !copies(scope, singular).is_empty() && is_singular(scope, singular));
        let stem = plain.filter(|plain| *plain != fold(stem)).unwrap_or(stem.into());
        return numbers
            .take(limits::CREATURES + 1)
            .map(|number| one(scope, &called(format!("{stem} {number}"))))
            .collect();
    }
    let copies = copies(scope, &name.text);
    match !copies.is_empty() && !is_singular(scope, &folded) {
        true => Ok(copies),
        false => Ok(vec![one(scope, name)?]),
    }
}

fn is_singular(scope: Scope, folded: &str) -> bool {
    let state = scope.game.state();
    Word::known(folded).is_some_and(|name| scope.game.program().people.contains_key(&name))
        || state.present().any(|one| without_number(state[one].key.as_str()) == Some(folded))
}

/// Whether a name in quotes is that of a thing: it is nobody's, and no slip for anybody's.
pub(super) fn is_thing(scope: Scope, name: &Name) -> bool {
    let was_typed = scope.sources.text(name.span).starts_with(['"', '“', '„']);
    let is_anyones = || {
        let stem = without_number(&name.text).unwrap_or(&name.text);
        sheet(scope, stem).is_some() || closest(&name.text, &scope.game.names()).is_some()
    };
    was_typed && !name.text.trim().is_empty() && !is_anyones()
}
