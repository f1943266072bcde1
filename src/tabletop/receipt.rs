//! Builds a receipt from the rules' own labels, the journal and the engine's notes.

use super::{Changed, Datum, Part, Receipt, ReceiptLine, Roll};
use crate::diagnostic::{counted, series};
use crate::engine::{FaultKind, Mark, Note, Outcome, Run, State, WORLD};
use crate::ir::{ReasonId, Role, RuleId, Shown, Sort, slot};
use crate::value::{Number, RecordId, Value, unit};
use indexmap::IndexMap;

/// Past this many, rolls and events of one sort are counted and not listed.
const LISTED: usize = 12;

/// What cannot be worked out is left off a receipt: showing a figure must never be what refuses a cast.
pub(super) fn if_known<T>(outcome: Outcome<T>) -> Outcome<Option<T>> {
    match outcome {
        Err(fault) if fault.kind != FaultKind::Halted => Ok(None),
        other => other.map(Some),
    }
}

/// The lines that `shown` asks for, of the action or of the record `this`.
pub(super) fn lines(run: &mut Run, this: Option<&Value>, shown: &[Shown], is_quote: bool) -> Outcome<Vec<ReceiptLine>> {
    let mut lines = Vec::new();
    for shown in shown.iter().filter(|shown| is_quote || !shown.only_in_quotes) {
        let line = run.with_this(this.cloned().unwrap_or_default(), |run| line(run, this, shown, is_quote));
        // A quote that hid a refusal, such as a value off its ladder, would promise a cast that cannot happen.
        match line {
            Err(fault) if is_quote && fault.is_refusal() => return Err(fault),
            line => lines.extend(if_known(line)?.flatten()),
        }
    }
    Ok(lines)
}

fn line(run: &mut Run, this: Option<&Value>, shown: &Shown, is_quote: bool) -> Outcome<Option<ReceiptLine>> {
    let (program, rule) = (run.program(), &run.program()[shown.rule]);
    if !run.allows(shown.condition.as_ref())? {
        return Ok(None);
    }
    let value = match this {
        Some(this) => run.get(this, shown.rule)?,
        None => run.cell(shown.rule)?,
    };
    if value == Value::None {
        return Ok(None);
    }
    let mut shares = run.shares(this.cloned(), shown.rule)?;
    // Within a house rule's own action or part, it goes without saying where a figure comes from.
    let own = run.machine.frame.action.and_then(|action| program[action].origin);
    shares.iter_mut().for_each(|share| share.origin = share.origin.filter(|_| this.is_none() && share.origin != own));
    let house_rule = shares.iter().find_map(|share| share.origin);
    let is_lone = shares.len() == 1;
    shares.retain(|share| {
        is_lone || share.amount.amount() != Some(Number::ZERO) || (is_quote && !share.neighbours.is_empty())
    });
    if value.amount().is_none()
        || (this.is_some() && shown.note.is_some())
        || (shares.len() == 1 && shares[0].label == rule.name.spoken())
    {
        shares.clear();
    }
    let rung = |(key, price): &(Value, Number)| (Datum::of(run, key), Datum::of(run, &Value::number(*price)));
    let parts = shares.iter().map(|share| Part {
        amount: Datum::of(run, &share.amount),
        reason: share.label.clone(),
        house_rule: program.house_rule(share.origin),
        rungs: share.neighbours.iter().filter(|_| is_quote).map(rung).collect(),
    });
    let parts: Vec<Part> = parts.collect();
    Ok(Some(ReceiptLine {
        name: rule.name.to_string(),
        value: Datum::of(run, &value),
        note: shown.note.as_ref().map(|note| if_known(run.text(note))).transpose()?.flatten().unwrap_or_default(),
        house_rule: program.house_rule(house_rule.filter(|_| parts.is_empty())),
        rolls: take_rolls(run, |rolled| rolled == Some(shown.rule)),
        parts,
    }))
}

/// Takes from the notes the rolls that were made for a wanted value.
pub(super) fn take_rolls(run: &mut Run, is_wanted: impl Fn(Option<RuleId>) -> bool) -> Vec<Roll> {
    let (program, notes) = (run.program(), run.machine.notes.iter_mut());
    let taken: Vec<Note> = notes
        .flat_map(|notes| notes.extract_if(.., |note| matches!(note, Note::Rolled { value, .. } if is_wanted(*value))))
        .collect();
    let roll = |note| {
        let Note::Rolled { term, faces, total, reason, value, about, order } = note else { return None };
        Some(Roll {
            dice: term.to_string(),
            faces,
            total: if term.counting.len() > 1 {
                Datum::List(term.counts(total).map(Datum::Whole).collect())
            } else {
                Datum::Whole(total)
            },
            reason: value.map_or(program[reason].label.replace('_', " "), |value| program[value].name.spoken()),
            about: (about != Value::None).then(|| run.spoken(&about)),
            house_rule: program.house_rule(program[reason].origin),
            order,
        })
    };
    taken.into_iter().filter_map(roll).collect()
}

/// Adds what the engine noted and what changed since `mark`.
pub(super) fn complete(run: &mut Run, receipt: &mut Receipt, mark: Mark) -> Outcome<()> {
    receipt.rolls = take_rolls(run, |_| true);
    receipt.changes = changes(run, mark)?;
    receipt.events = events(run, mark)?;
    if receipt.headline.is_empty() && !receipt.events.is_empty() {
        receipt.headline = receipt.events.remove(0);
    }
    Ok(())
}

/// Why a field changed, and what it held before.
type Step = (ReasonId, Option<Value>);

/// One line for each field and reason. Changes for one reason are summed, however they interleave with others.
fn changes(run: &mut Run, mark: Mark) -> Outcome<Vec<Changed>> {
    let (program, state) = (run.program(), run.state());
    let mut places: IndexMap<(RecordId, RuleId), Vec<Step>> = IndexMap::new();
    for change in state.journal[mark.changes..].iter().filter(|change| change.record != WORLD) {
        let kind = &program[state[change.record].kind];
        let field = kind.slots[change.slot as usize];
        let is_at_table =
            state.is_present(Some(state[change.record].owner).filter(|&owner| owner != WORLD).unwrap_or(change.record));
        if is_at_table
            && program[field].is_writable()
            && !(kind.role == Role::Entry && change.slot as usize == slot::DUE)
        {
            places.entry((change.record, field)).or_default().push((change.reason, change.other.clone()));
        }
    }
    let mut changed = Vec::new();
    for ((record, field), mut steps) in places {
        steps.dedup_by_key(|step| step.0);
        let mut reasons: Vec<String> = Vec::new();
        if steps.len() > 3 {
            reasons = steps
                .iter()
                .map(|step| program[step.0].label.clone())
                .collect::<indexmap::IndexSet<_>>()
                .into_iter()
                .collect();
            steps.truncate(1);
        }
        let now = run.get(&Value::Record(record), field)?;
        let default = steps
            .iter()
            .any(|step| step.1.is_none())
            .then(|| run.default_value(record, field))
            .transpose()?
            .unwrap_or_default();
        let befores: Vec<Value> = steps.iter().map(|step| step.1.clone().unwrap_or(default.clone())).collect();
        for ((reason, _), (from, to)) in steps
            .iter()
            .zip(befores.iter().zip(befores.iter().skip(1).chain([&now])))
            .filter(|(_, (from, to))| from != to)
        {
            let (held, state) = (&run.state()[record], run.state());
            let head = if held.owner == WORLD { record } else { held.owner };
            changed.push(Changed {
                character: if program[state[head].kind].role == Role::Character {
                    state[head].name.to_string()
                } else {
                    String::new()
                },
                part: (head != record).then(|| held.name.to_string()),
                part_kind: (head != record).then(|| program[held.kind].name.to_string()),
                field: program[field].name.to_string(),
                from: Datum::of(run, from),
                to: Datum::of(run, to),
                reason: if reasons.is_empty() { program[*reason].label.clone() } else { reasons.join(", ") },
                house_rule: program.house_rule(program[*reason].origin),
            });
        }
    }
    Ok(changed)
}

/// "#2 Shield on Brenna".
pub(super) fn entry_title(state: &State, entry: RecordId) -> String {
    let number = state.value(entry, slot::NUMBER).as_whole().map(|number| format!("#{number} ")).unwrap_or_default();
    let subjects: Vec<_> = state.value(entry, slot::SUBJECTS).records().map(|subject| &state[subject].name).collect();
    format!(
        "{number}{}{}",
        state[entry].name,
        if subjects.is_empty() { String::new() } else { format!(" on {}", some_of(&subjects)) }
    )
}

/// "a, b and c", or the first few and a count.
pub(super) fn some_of(names: &[impl ToString]) -> String {
    let more = names.len().checked_sub(LISTED / 2).filter(|&more| more > 1).map(|more| format!("{more} more"));
    let listed = names.iter().take(if more.is_some() { LISTED / 2 } else { names.len() });
    series(listed.map(ToString::to_string).chain(more), "and")
}

/// The statuses that hold for a record.
pub(super) fn statuses(run: &mut Run, record: RecordId) -> Outcome<Vec<String>> {
    let mut texts = Vec::new();
    for (text, condition) in &run.program()[run.state()[record].kind].statuses {
        let status =
            run.with_this(Value::Record(record), |run| run.holds(condition)?.then(|| run.text(text)).transpose());
        texts.extend(if_known(status)?.flatten());
    }
    Ok(texts)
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

fn events(run: &mut Run, mark: Mark) -> Outcome<Vec<String>> {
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
    let notes = run.machine.notes.replace(Vec::new()).unwrap_or_default();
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
                    why.as_ref().map(|why| format!(": {why}")).unwrap_or_default()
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

/// The receipt in one line, for the log.
pub(super) fn summary(receipt: &Receipt) -> String {
    let lines = receipt.lines.iter().map(|line| match line.note.as_str() {
        "" => format!("{} {}", line.name.replace('_', " "), line.value),
        note => format!("{} {} ({note})", line.name.replace('_', " "), line.value),
    });
    let changes = receipt
        .changes
        .iter()
        .take(LISTED)
        .map(|change| format!("{} {} -> {}", change.title(), change.from, change.to));
    let groups = [lines.collect::<Vec<_>>().join(", "), changes.collect::<Vec<_>>().join(", ")];
    let all =
        std::iter::once(receipt.headline.clone()).chain(groups).chain(receipt.events.iter().take(LISTED).cloned());
    all.filter(|piece| !piece.is_empty())
        .map(|piece| piece.trim_end_matches('.').to_owned())
        .collect::<Vec<_>>()
        .join("; ")
}

impl Changed {
    /// "Corvin's Staff (stone) charge".
    pub fn title(&self) -> String {
        let owner = if self.character.is_empty() { String::new() } else { format!("{}'s ", self.character) };
        format!(
            "{owner}{}{}",
            self.part
                .as_ref()
                .zip(self.part_kind.as_ref())
                .map(|(part, kind)| format!("{part} ({kind}) "))
                .unwrap_or_default(),
            self.field.replace('_', " ")
        )
    }
}
