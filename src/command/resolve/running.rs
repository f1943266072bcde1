//! Finds the running spell, or other record, that a command means.

use super::Scope;
use crate::base::value::RecordId;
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
    let program = scope.game.program();
    let state = scope.game.state();
    let record_kind = wanted.kind.filter(|&kind| kind != program[program[kind].system].running);
    let lists: &[usize] = match (record_kind.and_then(|kind| program[kind].holder), wanted.kind) {
        (Some((_, list)), _) => &[program[list].slot],
        (None, Some(_)) => &[slot::RUNNING],
        (None, None) => &[slot::RUNNING, slot::PERMANENT],
    };
    let owners: Vec<RecordId> = wanted.owner.map_or_else(|| state.present().collect(), |owner| vec![owner]);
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
            let problem = CommandError::UnknownSpell { name: name.text.clone() }.at(name.span);
            return Err(problem.suggest(&name.text, entries.iter().map(|&entry| &state[entry].name)).into());
        }
    }
    for character in scope.characters(wanted.subjects)? {
        entries.retain(|&entry| state.value(entry, slot::SUBJECTS).records().any(|subject| subject == character));
    }
    let actor = scope.game.actor();
    let is_actors = |entry: &RecordId| Some(state[*entry].owner) == actor;
    if entries.iter().any(is_actors) {
        entries.retain(is_actors);
    }
    match entries[..] {
        [only] => Ok(only),
        [] => Err(CommandError::NotRunning(Box::new(sought)).refused()),
        _ => {
            let records = entries.iter().map(|&entry| RecordName::of(state, entry)).collect();
            Err(CommandError::SeveralRunning { records }.refused())
        }
    }
}
