//! Wording that receipts and `show` share.

use crate::base::diagnostic::series;
use crate::base::value::{RecordId, Value};
use crate::engine::if_known;
use crate::engine::{Outcome, Run, State};
use crate::ir::slot;

/// Past this many, rolls and events of one sort are counted and not listed.
pub(super) const LISTED: usize = 12;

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

/// Dice in words, then "plus 4" or "minus 1".
pub(super) fn with_bonus(words: String, bonus: Option<&Value>) -> String {
    match bonus.map(Value::to_string) {
        Some(bonus) => match bonus.strip_prefix('-') {
            Some(size) => format!("{words}, minus {size}"),
            None => format!("{words}, plus {bonus}"),
        },
        None => words,
    }
}
