//! A receipt's events, in sentences: what started, ended, came or went.

use crate::base::diagnostic::counted;
use crate::base::value::{RecordId, Value, unit};
use crate::engine::if_known;
use crate::engine::{Mark, Note, Outcome, Run, WORLD};
use crate::ir::{ReasonId, Role, Sort, slot};
use crate::tabletop::phrases::{LISTED, entry_title, some_of, statuses};
use indexmap::IndexMap;

pub(super) fn events(run: &mut Run, mark: Mark) -> Outcome<Vec<String>> {
    /// Events with the same key are told together.
    #[derive(PartialEq, Eq, Hash)]
    enum Key {
        Alone(usize),
        Said(String),
        Renewed(RecordId),
        Joined(ReasonId),
        Left,
    }
    let program = run.program();
    let mut notes = run.machine.notes.replace(Vec::new()).unwrap_or_default();
    for note in &mut notes {
        if let Note::NoTarget(reason) = *note {
            *note = Note::Said("No target was named with `on`, so the effect is the GM's to apply.".into(), reason);
        }
    }
    let mut groups: IndexMap<Key, Vec<&Note>> = IndexMap::new();
    for (index, note) in notes.iter().enumerate() {
        let key = match note {
            Note::Said(text, _) => Key::Said(text.clone()),
            Note::Renewed(entry, _) => Key::Renewed(*entry),
            Note::Joined(record, reason) if run.state()[*record].owner == WORLD => Key::Joined(*reason),
            Note::Left(_) => Key::Left,
            _ => Key::Alone(index),
        };
        groups.entry(key).or_default().push(note);
    }
    let by = |reason: ReasonId| {
        program.house_rule(program[reason].origin).map(|name| format!(" ({name})")).unwrap_or_default()
    };
    let mut events = Vec::new();
    for group in groups.values() {
        let state = run.state();
        let records = group.iter().filter_map(|note| {
            if let Note::Joined(record, _) | Note::Left(record) = note { Some(&state[*record].name) } else { None }
        });
        let (names, s) = (some_of(&records.collect::<Vec<_>>()), if group.len() == 1 { "s" } else { "" });
        events.push(match group[0] {
            Note::Said(text, reason) if group.len() > 1 => format!("{text}{} ({} times)", by(*reason), group.len()),
            Note::Said(text, reason) => format!("{text}{}", by(*reason)),
            &Note::Started(entry) if state.is_present(entry) => runs_until(run, entry)?,
            &Note::Renewed(entry, _) => {
                let times: i64 =
                    group.iter().map(|note| if let Note::Renewed(_, times) = note { *times } else { 0 }).sum();
                format!(
                    "{} was kept up {}",
                    entry_title(state, entry),
                    if times == 1 { "once".into() } else { counted(times as usize, "time") }
                )
            }
            Note::Ended { entry, at, why } if run.is_spell_entry(*entry) => {
                let when = if *at == state.clock() { String::new() } else { format!(" at {}", unit::moment(*at)) };
                format!(
                    "{} ends{when}{}",
                    entry_title(state, *entry),
                    why.as_ref().map(|why| format!(": {}", why.words().message)).unwrap_or_default()
                )
            }
            Note::Joined(record, reason) if state[*record].owner == WORLD => {
                format!("{names} join{s} the table{}", by(*reason))
            }
            Note::Joined(part, _) => {
                format!("New for {}: {} \"{names}\"", state[state[*part].owner].name, program[state[*part].kind].name)
            }
            Note::Left(_) => format!("{names} leave{s} the table"),
            _ => continue,
        });
    }
    let (moved, touched) = touched(run, mark);
    for entry in moved
        .into_iter()
        .filter(|&entry| run.state().value(entry, slot::DUE).amount() != Some(run.state().clock()))
        .collect::<Vec<_>>()
    {
        events.push(runs_until(run, entry)?);
    }
    if run.state().journal[mark.changes..]
        .iter()
        .any(|change| (change.record, change.slot as usize) == (WORLD, crate::engine::world::CLOCK))
    {
        let is_due = |entry: &RecordId| run.state().value(*entry, slot::DUE).amount() == Some(run.state().clock());
        let due = run.running_spells().into_iter().filter(is_due).take(LISTED);
        events.extend(due.map(|entry| format!("{} is due now", entry_title(run.state(), entry))).collect::<Vec<_>>());
    }
    if touched.len() <= LISTED {
        for character in touched {
            events.extend(new_statuses(run, character, mark)?);
        }
    }
    Ok(events)
}

fn runs_until(run: &mut Run, entry: RecordId) -> Outcome<String> {
    let state = run.state();
    let until = match (state.value(entry, slot::DUE).amount(), state.value(entry, slot::LENGTH)) {
        (Some(due), _) => format!("runs until {}", unit::moment(due)),
        (None, length @ Value::Until(_)) => format!("runs {}", run.spoken(length)),
        (None, length) if length.is_word("permanent") => "is permanent".into(),
        _ => "runs until it is ended".into(),
    };
    Ok(std::iter::once(format!("{} {until}", entry_title(state, entry)))
        .chain(statuses(run, entry)?)
        .collect::<Vec<_>>()
        .join("; "))
}

/// The older running spells whose time was changed, and the characters to whom anything happened.
fn touched(run: &Run, mark: Mark) -> (indexmap::IndexSet<RecordId>, indexmap::IndexSet<RecordId>) {
    let (program, state) = (run.program(), run.state());
    let changes = || {
        state.journal[mark.changes..].iter().filter(|change| change.record != WORLD && state.is_present(change.record))
    };
    let is_old = |record: RecordId| (record.0 as usize) < mark.records;
    let moved = changes().filter(|change| {
        change.slot as usize == slot::DUE && is_old(change.record) && run.is_spell_entry(change.record)
    });
    let is_own = |change: &&crate::engine::Change| {
        let kind = &program[state[change.record].kind];
        kind.role == Role::Character
            && is_old(change.record)
            && !matches!(program[kind.slots[change.slot as usize]].sort, Sort::Kept)
    };
    (moved.map(|change| change.record).collect(), changes().filter(is_own).map(|change| change.record).collect())
}

/// Statuses that have just come to hold, such as being out of the fight.
fn new_statuses(run: &mut Run, character: RecordId, mark: Mark) -> Outcome<Vec<String>> {
    let mut texts = Vec::new();
    for (text, condition) in &run.program()[run.state()[character].kind].statuses {
        let status = run.with_this(Value::Record(character), |run| {
            let is_new = text.expr.constant().is_some()
                && run.holds(condition)?
                && !run.as_of(mark.changes, |run| run.holds(condition))?;
            is_new.then(|| run.text(text)).transpose()
        });
        texts.extend(if_known(status)?.flatten().map(|text| format!("{}: {text}", run.state()[character].name)));
    }
    Ok(texts)
}
