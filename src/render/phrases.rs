//! Wording that receipts, pages and errors share.

use crate::base::diagnostic::series;
use crate::report::{Changed, Datum, RecordName};
use rustc_hash::FxHashMap;

/// Past this many, things of one sort are counted and not listed.
pub(super) const LISTED: usize = 12;

/// "#2 Shield on Brenna".
pub(super) fn record_title(record: &RecordName) -> String {
    let number = record.number.map(|number| format!("#{number} ")).unwrap_or_default();
    let subjects =
        if record.subjects.is_empty() { String::new() } else { format!(" on {}", some_of(&record.subjects)) };
    format!("{number}{}{subjects}", record.name)
}

/// "a, b and c", or the first few and a count.
pub(super) fn some_of(names: &[String]) -> String {
    match names.split_at_checked(LISTED / 2) {
        Some((first, rest)) if rest.len() > 1 => {
            series(first.iter().cloned().chain([format!("{} more", rest.len())]), "and")
        }
        _ => series(names, "and"),
    }
}

/// " (skill_costs)", or nothing.
pub(super) fn from(house_rule: Option<&str>) -> String {
    house_rule.map(|name| format!(" ({name})")).unwrap_or_default()
}

/// A name of the language, as it is read out.
pub(super) fn spoken(name: &str) -> String {
    name.replace('_', " ")
}

/// A value with its words as they are typed.
pub(super) fn typed(value: &Datum) -> String {
    match value {
        Datum::Word(word) => word.clone(),
        _ => value.to_string(),
    }
}

/// A list of more items than this is told by what it gained and lost.
const SHORT_LIST: usize = 4;

pub(super) fn change(change: &Changed) -> String {
    let title = change.title();
    match (&change.from, &change.to) {
        (Datum::List(from), Datum::List(to)) if from.len().max(to.len()) > SHORT_LIST => {
            let moves = [("loses", surplus(from, to)), ("gains", surplus(to, from))];
            let moves = moves.into_iter().filter(|(_, items)| !items.is_empty());
            let moves: Vec<String> = moves.map(|(verb, items)| format!("{verb} {}", Datum::List(items))).collect();
            match moves.is_empty() {
                true => format!("{title} is now {}", change.to),
                false => format!("{title} {}, and has {}", moves.join("; "), to.len()),
            }
        }
        // Otherwise the name's figure would run into the value.
        (from, to) if title.ends_with(|last: char| last.is_ascii_digit()) => format!("{title}: {from} -> {to}"),
        (from, to) => format!("{title} {from} -> {to}"),
    }
}

/// The items of `these` that `those` has no match for.
fn surplus(these: &[Datum], those: &[Datum]) -> Vec<Datum> {
    let mut unmatched: FxHashMap<String, usize> = FxHashMap::default();
    for item in those {
        *unmatched.entry(item.to_string()).or_default() += 1;
    }
    let mut surplus = Vec::new();
    for item in these {
        match unmatched.get_mut(&item.to_string()) {
            Some(count) if *count > 0 => *count -= 1,
            _ => surplus.push(item.clone()),
        }
    }
    surplus
}
