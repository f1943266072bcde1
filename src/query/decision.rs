//! Decisions as data: those in the engine's notes, and the one that stopped a command.

use super::form::of_domain;
use crate::base::value::{Measure, RecordId, Value};
use crate::command::print;
use crate::engine::{Note, OpenReply, Outcome, Run, Undecided};
use crate::game::form::{FEW, candidates};
use crate::ir::{Decider, Shape};
use crate::report::{Datum, Decided, Decision, Input, Receipt};

/// A command that stopped to ask. Only the one who has its text can say where the answer goes.
#[derive(Debug)]
pub(crate) struct Stopped {
    pub decision: Decision,
    pub open: Option<OpenReply>,
    /// Rolls and draws that came from the generator, after the last that was typed.
    pub untyped_rolls: usize,
}

fn name_of(run: &Run, who: Option<RecordId>) -> Option<String> {
    who.map(|who| run.state()[who].name.to_string())
}

pub(super) fn made(run: &Run) -> Vec<Decided> {
    let decided = |note: &Note| {
        let Note::Decided(decided) = note else { return None };
        Some(Decided {
            name: run.program()[decided.decision].name.to_string(),
            character: name_of(run, decided.who),
            answer: Datum::of(run, &decided.answer),
            is_default: decided.is_default,
            order: decided.order,
        })
    };
    run.machine.notes.iter().flatten().filter_map(decided).collect()
}

/// `actor` is the one whose own decisions need no name before them.
pub(super) fn stopped(run: &mut Run, asked: &Undecided, actor: Option<RecordId>, receipt: Receipt) -> Outcome<Stopped> {
    let place = &run.program()[asked.decision];
    let character = name_of(run, asked.who);
    let name = match character.as_ref().filter(|_| place.decider == Decider::Someone || asked.who != actor) {
        Some(character) => format!("{}.{}", print::name(character), place.name),
        None => place.name.to_string(),
    };
    let decision = Decision {
        receipt,
        character,
        question: asked.question.clone(),
        input: input(run, &name, asked)?,
        default_answer: print::answer(run, &asked.default),
        before: String::new(),
        after: String::new(),
        before_rolls: String::new(),
    };
    Ok(Stopped { decision, open: asked.open, untyped_rolls: run.machine.dice.untyped() })
}

fn input(run: &mut Run, name: &str, asked: &Undecided) -> Outcome<Input> {
    let program = run.program();
    let place = &program[asked.decision];
    let mut values = candidates(run, &place.domain, asked.who.unwrap_or(place.surroundings.system.scene()))?;
    if let [Some(low), Some(high)] = asked.limits
        && place.domain.ty.has(Shape::NUMBER)
        && high.floor().saturating_sub(low.ceil()) <= FEW
    {
        values.splice(0..0, (low.ceil()..=high.floor()).map(Value::whole));
    }
    let measure = place.domain.ty.items().shape.measure().unwrap_or(Measure::Plain);
    let [low, high] = asked.limits.map(|limit| limit.map(|limit| Datum::of(run, &Value::Amount(limit, measure))));
    Ok(Input {
        low,
        high,
        default: Some(Datum::of(run, &asked.default)),
        candidates: values.iter().map(|value| print::value(run, value)).collect(),
        house_rule: program.house_rule(place.surroundings.origin),
        ..of_domain(program, name, &place.domain)
    })
}
