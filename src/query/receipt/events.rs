//! A receipt's events: what started, ended, came or went.

use crate::base::value::{RecordId, Value, unit};
use crate::engine::{Mark, Note, Outcome, Run, WORLD, if_known, world};
use crate::ir::{ReasonId, Role, Sort, slot};
use crate::query::record::statuses;
use crate::report::{Event, Lasting, RecordName};
use indexmap::{IndexMap, IndexSet};

/// Past this many, spells that are due and characters with a new status are left to `show`.
const LISTED: usize = 12;

/// Notes with the same key make one event.
#[derive(PartialEq, Eq, Hash)]
enum Key<'a> {
    Alone(usize),
    Said(&'a str),
    Renewed(RecordId),
    Joined(ReasonId),
    Left,
    NoTarget,
}

pub(super) fn events(run: &mut Run, mark: Mark) -> Outcome<Vec<Event>> {
    let notes = run.machine.notes.replace(Vec::new()).unwrap_or_default();
    let mut groups: IndexMap<Key, Vec<&Note>> = IndexMap::new();
    for (index, note) in notes.iter().enumerate() {
        let key = match note {
            Note::Said(text, ..) => Key::Said(text),
            Note::Renewed(entry, _) => Key::Renewed(*entry),
            Note::Joined(record, reason) if run.state()[*record].owner == WORLD => Key::Joined(*reason),
            Note::Left(record) if run.state()[*record].owner == WORLD => Key::Left,
            Note::NoTarget(_) => Key::NoTarget,
            _ => Key::Alone(index),
        };
        groups.entry(key).or_default().push(note);
    }
    let mut events = Vec::new();
    for group in groups.values() {
        events.extend(noted(run, group)?);
    }

    let Touched { spells, characters, clock } = touched(run, mark);
    let is_due = |run: &Run, entry| run.state().value(entry, slot::DUE).amount() == Some(run.state().clock());
    for entry in spells {
        if !is_due(run, entry) {
            events.push(runs(run, entry)?);
        }
    }
    if clock {
        let due = run.running_spells().into_iter().filter(|&entry| is_due(run, entry));
        events.extend(due.take(LISTED).map(|entry| {
            let record = RecordName::of(run.state(), entry);
            if crate::query::record::is_final(run, entry) { Event::Ending { record } } else { Event::Due { record } }
        }));
    }
    if characters.len() <= LISTED {
        for character in characters {
            events.extend(new_statuses(run, character, mark)?);
        }
    }
    Ok(events)
}

fn noted(run: &mut Run, group: &[&Note]) -> Outcome<Option<Event>> {
    let program = run.program();
    let state = run.state();
    let house_rule = |reason: ReasonId| program.house_rule(program[reason].origin);
    let name = |note: &&Note| match note {
        Note::Joined(record, _) | Note::Left(record) => Some(state[*record].name.to_string()),
        _ => None,
    };
    let names = || group.iter().filter_map(name).collect();
    Ok(Some(match group[0] {
        Note::Said(text, reason, about) => {
            let about = about.filter(|_| group.len() == 1).map(|about| state[about].name.to_string());
            Event::Said { text: text.clone(), about, house_rule: house_rule(*reason), times: group.len() }
        }
        &Note::Started(entry) if state.is_present(entry) => runs(run, entry)?,
        &Note::Renewed(entry, _) => {
            let times = group.iter().map(|note| if let Note::Renewed(_, times) = note { *times as usize } else { 0 });
            Event::KeptUp { record: RecordName::of(state, entry), times: times.sum() }
        }
        Note::Ended { entry, at, why } if run.is_spell_entry(*entry) => Event::Ended {
            record: RecordName::of(state, *entry),
            at: (*at != state.clock()).then(|| unit::moment(*at)),
            why: why.as_ref().map(|why| why.words().message),
        },
        &Note::Joined(record, reason) if state[record].owner == WORLD => {
            Event::Joined { names: names(), house_rule: house_rule(reason) }
        }
        &Note::Joined(part, _) => Event::Gained {
            character: state[state[part].owner].name.to_string(),
            kind: program[state[part].kind].name.to_string(),
            name: state[part].name.to_string(),
        },
        &Note::Left(part) if state[part].owner != WORLD => Event::Lost {
            character: state[state[part].owner].name.to_string(),
            kind: program[state[part].kind].name.to_string(),
            name: state[part].name.to_string(),
        },
        Note::Left(_) => Event::Left { names: names() },
        Note::NoTarget(reason) => Event::NoTarget { house_rule: house_rule(*reason) },
        _ => return Ok(None),
    }))
}

fn runs(run: &mut Run, entry: RecordId) -> Outcome<Event> {
    let state = run.state();
    let lasting = match (state.value(entry, slot::DUE).amount(), state.value(entry, slot::LENGTH)) {
        (Some(due), _) => Lasting::Moment(unit::moment(due)),
        (None, length @ Value::Until(_)) => Lasting::Open(run.spoken(length)),
        (None, length) if length.is_word("permanent") => Lasting::Permanent,
        _ => Lasting::Indefinite,
    };
    Ok(Event::Runs { record: RecordName::of(state, entry), lasting, statuses: statuses(run, entry)? })
}

/// What a command changed that was there before it.
#[derive(Default)]
struct Touched {
    /// Running spells with a new due moment.
    spells: IndexSet<RecordId>,
    characters: IndexSet<RecordId>,
    clock: bool,
}

fn touched(run: &Run, mark: Mark) -> Touched {
    let program = run.program();
    let state = run.state();
    let mut touched = Touched::default();
    for change in &state.journal[mark.changes..] {
        let record = change.record;
        let slot = change.slot as usize;
        if record == WORLD {
            touched.clock |= slot == world::CLOCK;
        } else if state.is_present(record) && (record.0 as usize) < mark.records {
            let kind = &program[state[record].kind];
            if slot == slot::DUE && run.is_spell_entry(record) {
                touched.spells.insert(record);
            } else if kind.role == Role::Character && program[kind.slots[slot]].sort != Sort::Kept {
                touched.characters.insert(record);
            }
        }
    }
    touched
}

/// Statuses that have just come to hold, such as being out of the fight.
fn new_statuses(run: &mut Run, character: RecordId, mark: Mark) -> Outcome<Vec<Event>> {
    let mut events = Vec::new();
    for (text, condition) in &run.program()[run.state()[character].kind].statuses {
        let status = run.with_this(Value::Record(character), |run| {
            let is_new = text.expr.constant().is_some()
                && run.holds(condition)?
                && !run.as_of(mark.changes, |run| run.holds(condition))?;
            is_new.then(|| run.text(text)).transpose()
        });
        if let Some(status) = if_known(status)?.flatten() {
            events.push(Event::Status { character: run.state()[character].name.to_string(), status });
        }
    }
    Ok(events)
}
