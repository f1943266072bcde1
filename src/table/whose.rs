//! Help for an action on a running spell that is someone else's.

use crate::base::value::Value;
use crate::command::{Advice, print};
use crate::engine::{Call, FaultKind};
use crate::game::Game;
use crate::ir::slot;
use crate::report::RecordName;

/// Trying an action has a cost, so a crowded table is not tried whole.
const TRIED: usize = 50;

/// Whose each spell is. Where the rules would accept any of `calls`, only those are told, with their lines.
pub(super) fn advice(game: &mut Game, calls: &[Call]) -> Option<Advice> {
    let mut spells = Vec::new();
    for call in calls.iter().take(TRIED) {
        let entry = call.subject?;
        let record = RecordName::of(game.state(), entry);
        let is_twin = |other: &&Call| {
            other.caster == call.caster
                && other.subject.is_some_and(|own| game.state()[own].key == game.state()[entry].key)
        };
        let number = record.number.filter(|_| calls.iter().filter(is_twin).count() > 1);
        let spell = number.map_or_else(|| record.name.clone(), |number| number.to_string());
        let line = accepted(game, call).map(|call| line(game, &call, &spell));
        spells.push((record, game.state()[call.caster].name.clone(), line));
    }
    if spells.iter().any(|(.., line)| line.is_some()) {
        spells.retain(|(.., line)| line.is_some());
    }
    (!spells.is_empty()).then_some(Advice::OthersRunning { spells })
}

/// The call as it is; or, if it lacks a target, on one of those whom the spell is on.
fn accepted(game: &mut Game, call: &Call) -> Option<Call> {
    let mut tries = vec![call.clone()];
    if game.program()[call.action].targets.is_some() && call.targets.items().is_empty() {
        let subjects = game.state().value(call.subject?, slot::SUBJECTS).items().iter().take(TRIED);
        tries.extend(subjects.map(|subject| Call { targets: Value::list([subject.clone()]), ..call.clone() }));
    }
    // The prompt asks for an option that is missing.
    tries.into_iter().find(|call| {
        game.read(|run| run.begin(call)).err().is_none_or(|fault| matches!(fault.kind, FaultKind::Missing(_)))
    })
}

fn line(game: &Game, call: &Call, spell: &str) -> String {
    let targets: Vec<_> = call.targets.records().map(|target| print::name(&game.state()[target].name)).collect();
    let on = if targets.is_empty() { "" } else { " on " };
    format!("{} {spell}{on}{}", game.program()[call.action].name, targets.join(", "))
}
