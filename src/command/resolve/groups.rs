//! `all monsters`: those who have a word as the value of a text field.

use super::Scope;
use crate::base::value::{RecordId, Value, fold};
use crate::command::error::CommandError;
use crate::command::tree::Name;
use crate::engine::Outcome;
use crate::ir::Shape;

/// The one group that `word` can mean, or nobody. `copies` are those whom it means as a creature's name.
pub(super) fn called(scope: Scope, typed: &Name, word: &str, copies: Vec<RecordId>) -> Outcome<Vec<RecordId>> {
    let program = scope.game.program();
    let state = scope.game.state();
    let word = fold(word);
    let mut groups = vec![copies];
    for kind in scope.game.systems_in_play().map(|system| program[system].character) {
        let fields = program.visible(&program[kind].scope).map(|field| &program[field]);
        for field in fields.filter(|field| field.is_writable() && field.domain.ty.has(Shape::TEXT)) {
            let is_member = |&one: &RecordId| {
                let written = || state[one].sheet.map_or(field.constant(), |sheet| program[sheet].constant(field));
                let value = state.stored(one, field.slot).own().or_else(written);
                matches!(value, Some(Value::Text(text)) if fold(text) == word)
            };
            let group = state.present().filter(|&one| state[one].kind == kind).filter(is_member).collect();
            if !groups.contains(&group) {
                groups.push(group);
            }
        }
    }
    groups.retain(|group| !group.is_empty());
    if groups.len() > 1 {
        let names = |group: &Vec<RecordId>| group.iter().map(|&one| state[one].name.to_string()).collect();
        let groups = groups.iter().map(names).collect();
        return Err(CommandError::SeveralGroups { typed: typed.text.clone(), groups }.at(typed.span).into());
    }
    Ok(groups.pop().unwrap_or_default())
}
