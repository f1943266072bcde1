//! Finds the running spell, or other record, that a command means.

use super::{Scope, people};
use crate::base::value::RecordId;
use crate::base::value::Word;
use crate::command::error::{CommandError, Sought};
use crate::command::tree::Name;
use crate::engine::Outcome;
use crate::ir::{KindId, slot};
use crate::report::RecordName;

#[derive(Clone, Copy)]
pub(super) struct Wanted<'a> {
    /// `None` for any running spell, even a permanent one.
    pub kind: Option<KindId>,
    /// Only this character's will do.
    pub owner: Option<RecordId>,
    /// Its spell, or its number.
    pub name: Option<&'a Name>,
    pub subjects: &'a [Name],
}

/// By number, by name, by whom it is on, or because there is only one. The actor's own come first.
pub(super) fn find(scope: Scope, wanted: Wanted) -> Outcome<RecordId> {
    let state = scope.game.state();
    let mut entries = all(scope, wanted)?;
    let actor = scope.game.actor();
    let is_actors = |entry: &RecordId| Some(state[*entry].owner) == actor;
    if entries.iter().any(is_actors) {
        entries.retain(is_actors);
    }
    match entries[..] {
        [only] => Ok(only),
        _ => {
            let records = entries.iter().map(|&entry| RecordName::of(state, entry)).collect();
            Err(CommandError::SeveralRunning { records }.refused())
        }
    }
}

/// All that fit, which is at least one.
pub(super) fn all(scope: Scope, wanted: Wanted) -> Outcome<Vec<RecordId>> {
    let program = scope.game.program();
    let state = scope.game.state();
    let record_kind = wanted.kind.filter(|&kind| kind != program[program[kind].system].running);
    let lists: &[usize] = match (record_kind.and_then(|kind| program[kind].holder), wanted.kind) {
        (Some((_, list)), _) => &[program[list].slot],
        (None, Some(_)) => &[slot::RUNNING],
        (None, None) => &[slot::RUNNING, slot::PERMANENT],
    };
    // The slot of a list means something else in another system.
    let is_native = |&one: &RecordId| wanted.kind.is_none_or(|kind| program[kind].system == scope.game.system_of(one));
    let owners: Vec<RecordId> =
        wanted.owner.map_or_else(|| state.present().filter(is_native).collect(), |owner| vec![owner]);
    let held = |&owner: &RecordId| lists.iter().flat_map(move |&list| state.value(owner, list).records());
    let mut entries: Vec<RecordId> = owners.iter().flat_map(held).collect();
    let mut sought = Sought {
        owner: wanted.owner.map(|owner| state[owner].name.clone()),
        kind: record_kind.map(|kind| program[kind].name),
        name: None,
        number: None,
        targets: wanted.subjects.iter().map(|name| name.text.clone()).collect(),
    };

    if let Some(name) = wanted.name {
        let key = name.word();
        let is_spell = program.systems.iter().any(|system| system.spells.contains_key(&key));
        if is_spell || entries.iter().any(|&entry| state[entry].key == key) {
            entries.retain(|&entry| state[entry].key == key);
            sought.name = Some(name.text.clone());
        } else if let Ok(number) = name.text.trim_start_matches('#').parse::<usize>() {
            entries.retain(|&entry| state.value(entry, slot::NUMBER).as_whole() == i64::try_from(number).ok());
            sought.number = Some(number);
        } else {
            let names: indexmap::IndexMap<_, _> =
                entries.iter().map(|&entry| (state[entry].key, &state[entry].name)).collect();
            let Some(key) = people::only_one_starting(name, names.iter().map(|(&key, name)| (key, key, name)))? else {
                let problem = CommandError::UnknownSpell { name: name.text.clone() }.at(name.span);
                return Err(problem.suggest(&name.text, names.values()).into());
            };
            entries.retain(|&entry| state[entry].key == key);
        }
    }
    let (things, named): (Vec<Name>, Vec<Name>) =
        wanted.subjects.iter().cloned().partition(|name| people::is_thing(scope, name));
    let characters = people::all(scope, &named)?.into_iter().map(|character| state[character].key);
    for subject in characters.chain(things.iter().map(Name::word)) {
        entries.retain(|&entry| RecordName::of(state, entry).subjects.iter().any(|own| Word::new(own) == subject));
    }
    if entries.is_empty() { Err(CommandError::NotRunning(Box::new(sought)).refused()) } else { Ok(entries) }
}
