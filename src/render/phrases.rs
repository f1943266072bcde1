//! Wording that receipts, pages and errors share.

use crate::base::diagnostic::series;
use crate::report::{Datum, RecordName};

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
