//! A receipt, from the rules' own labels, the journal and the engine's notes.

mod changes;
mod events;
mod lines;

pub(super) use lines::lines;

use super::{decision, offers};
use crate::base::problem::Problem;
use crate::base::value::{Number, Value};
use crate::command::resolve::action::Design;
use crate::engine::{Call, Fault, FaultKind, Mark, Note, Outcome, Run, Undecided, unless_unknown};
use crate::game::{Game, Operation};
use crate::report::{Datum, Deed, Fact, Receipt, ReceiptLine};

/// Performs an operation, and tells what came of it. The value is the total of a roll.
pub(crate) fn perform(run: &mut Run, operation: &Operation) -> Outcome<(Receipt, Value)> {
    let mark = run.state().mark();
    let clock = run.state().clock();
    let total = match operation.perform(run) {
        Ok(total) => total,
        Err(fault) => {
            let Some(asked) = fault.problem.kind::<Undecided>() else { return Err(fault) };
            let run = &mut Run::new(run.engine, run.machine);
            let so_far = tell(run, operation, mark, clock, &Value::None)?;
            let actor = if let Operation::Act(call) = operation { Some(call.caster) } else { None };
            return Err(Fault::new(FaultKind::Halted, Problem::of(decision::stopped(run, asked, actor, so_far)?)));
        }
    };
    run.machine.dice.check_leftovers()?;
    Ok((tell(run, operation, mark, clock, &total)?, total))
}

/// What has come of an operation since the state was at `mark` and the clock at `clock`.
fn tell(run: &mut Run, operation: &Operation, mark: Mark, clock: Number, total: &Value) -> Outcome<Receipt> {
    let mut receipt = Receipt::default();
    let name = |run: &Run, character| run.state()[character].name.to_string();
    match operation {
        Operation::Act(call) => {
            receipt.offers = offered(run, call)?;
            receipt.deed = Some(action(run, call)?);
            receipt.lines = action_lines(run, call, false)?;
        }
        Operation::Roll { written, .. } => {
            let rolls = lines::take_rolls(run, |_| true);
            receipt.deed = Some(Deed::Roll { dice: written.clone() });
            receipt.lines =
                vec![ReceiptLine { name: "total".into(), value: Datum::of(run, total), rolls, ..Default::default() }];
        }
        Operation::Wait { is_rest, .. } => {
            let now = run.state().clock();
            let passed = Datum::of(run, &Value::seconds(now.minus(clock).unwrap_or(now)));
            receipt.deed = Some(Deed::Wait { is_rest: *is_rest, passed, until: crate::base::value::unit::moment(now) });
        }
        Operation::ChooseActor(actor) => receipt.deed = Some(Deed::Acts { character: name(run, *actor) }),
        Operation::BringBack(character) => receipt.deed = Some(Deed::Returns { character: name(run, *character) }),
        Operation::ChooseRules { title, needed, .. } => {
            let needed = needed.iter().map(ToString::to_string).collect();
            receipt.deed = Some(Deed::Rules { rules: title.clone(), needed });
        }
        Operation::Note(text) => receipt.deed = Some(Deed::Note { text: text.clone() }),
        // Their changes and events say it all.
        _ => {}
    }
    // Telling has a budget of its own, so that it cannot refuse what the rules allowed.
    let run = &mut Run::new(run.engine, run.machine);
    receipt.rolls = lines::take_rolls(run, |_| true);
    receipt.decisions = decision::made(run);
    receipt.changes = changes::changes(run, mark)?;
    receipt.happenings = events::events(run, mark)?;
    if matches!(operation, Operation::Set(_) | Operation::Reset(_) | Operation::ResetAll(_)) {
        receipt.deed = match (receipt.changes.first(), receipt.happenings.is_empty()) {
            (None, true) => Some(Deed::SetAsItWas { was_temporary: made_lasting(run, mark) }),
            (Some(change), false) => Some(Deed::Set { field: change.title() }),
            _ => None,
        };
    }
    Ok(receipt)
}

/// Whether a field that had changes in force now has another own value.
fn made_lasting(run: &Run, mark: Mark) -> bool {
    let state = run.state();
    state.journal[mark.changes..].iter().any(|change| {
        !change.other.temporaries().is_empty()
            && change.other.own() != state.stored(change.record, change.slot as usize).own()
    })
}

/// All that is known of an action before the dice. Its values are then the last action's.
pub(crate) fn quote(game: &mut Game, call: &Call) -> Outcome<Receipt> {
    game.in_new_frame(|game| {
        let run = &mut game.run();
        run.begin(call)?;
        let deed = Some(action(run, call)?);
        Ok(Receipt { deed, is_quote: true, lines: action_lines(run, call, true)?, ..Receipt::default() })
    })
}

pub(crate) fn design(game: &mut Game, Design { owner, kind, name, fields }: Design) -> Outcome<Receipt> {
    let program = game.program();
    let name = name.unwrap_or_else(|| format!("New {}", program[kind].name));
    let entries: Vec<String> =
        fields.iter().map(|(field, value)| format!("{}: {value}", program[*field].name)).collect();
    let written = format!("{} \"{name}\" {{ {} }}", program[kind].name, entries.join("; "));
    let lines = game.what_if(|game| {
        game.read(|run| {
            let part = run.add_part(owner, kind, &Value::Text(name.as_str().into()), fields)?;
            lines(run, Some(&Value::Record(part)), &run.program()[kind].shown, true)
        })
    })?;
    Ok(Receipt { deed: Some(Deed::Design { name, written }), is_quote: true, lines, ..Receipt::default() })
}

fn action(run: &mut Run, call: &Call) -> Outcome<Deed> {
    let action = &run.program()[call.action];
    let says = match &action.says {
        Some(says) => unless_unknown(run.as_opened(|run| run.text(says)))?,
        None => None,
    };
    let subject = call.spell.map(Value::Sheet).or(call.subject.map(Value::Record));
    let option = |(name, value): (crate::base::value::Word, Value)| Fact {
        name: name.to_string(),
        value: Datum::of(run, &value),
    };
    let targets = call.targets.items().iter().map(|target| run.name_of(target));
    let outsiders = Value::list(call.outsiders.iter().cloned().map(Value::Text));
    let is_typed = |(_, value): &(_, Value)| call.outsiders.is_empty() || *value != outsiders;
    let mut options = run.typed_options(call);
    // The frame also has the spell's choices that took their defaults.
    for (name, value) in &run.machine.frame.choices {
        if *value != Value::None && options.iter().all(|(typed, _)| typed != name) {
            options.push((*name, value.clone()));
        }
    }
    Ok(Deed::Action {
        caster: run.state()[call.caster].name.to_string(),
        action: action.name.to_string(),
        subject: subject.map(|subject| run.name_of(&subject)),
        targets: targets.chain(call.outsiders.iter().map(ToString::to_string)).collect(),
        options: options.into_iter().filter(is_typed).map(option).collect(),
        says,
    })
}

fn action_lines(run: &mut Run, call: &Call, is_quote: bool) -> Outcome<Vec<ReceiptLine>> {
    let shown = &run.program()[call.action].shown;
    run.as_opened(|run| lines(run, None, shown, is_quote))
}

fn offered(run: &mut Run, call: &Call) -> Outcome<Vec<String>> {
    let offered = run.machine.notes.iter().flatten().filter_map(|note| match note {
        Note::Offered(action, goal) => Some((*action, *goal)),
        _ => None,
    });
    let mut offers = Vec::new();
    for (action, goal) in offered.collect::<Vec<_>>() {
        offers.extend(offers::nearest_fits(run, call.caster, action, goal)?);
    }
    Ok(offers)
}
