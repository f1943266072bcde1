//! An error as the user gets it: worded, and with its places looked up.

use super::code::Code;
use super::problem::Fix;
use super::source::{Source, Span};
use serde::Serialize;
use std::ops::Range;
use std::sync::Arc;

/// A fix that is on offer.
#[derive(Clone, Debug)]
pub(crate) struct PendingFix {
    pub fix: Arc<Fix>,
    /// The help to give if the fix proves wrong too.
    pub other_help: Option<String>,
}

/// A [`Fix`], found in its source.
pub(crate) struct Correction {
    pub file: String,
    pub bytes: Range<usize>,
    pub meant: String,
}

/// An error, with the places that it points at.
#[derive(Clone, Debug, Serialize)]
pub struct Diagnostic {
    /// The kind of error, such as `spell::wrong_unit`.
    pub code: String,
    /// What is wrong.
    pub message: String,
    /// Where; the first place is the main one.
    pub locations: Vec<Location>,
    /// What to do about it.
    pub help: Option<String>,
    #[serde(skip)]
    pub(crate) kind: Code,
    #[serde(skip)]
    pub(crate) fix: Option<Box<PendingFix>>,
}

/// A place in a file or command.
#[derive(Clone, Debug, Serialize)]
pub struct Location {
    /// The source's name.
    pub file: String,
    /// Counted from 1.
    pub line: usize,
    /// Counted from 1, in characters.
    pub column: usize,
    /// What is said about this place; may be empty.
    pub label: String,
    #[serde(skip)]
    pub(crate) source: Source,
    #[serde(skip)]
    pub(crate) bytes: Range<usize>,
}

impl Location {
    pub(crate) fn new(source: &Source, span: Span, label: String) -> Option<Self> {
        let (line, line_start) = source.line_of(span.start as usize);
        let column = source.text().get(line_start..span.start as usize)?.chars().count() + 1;
        Some(Self { file: source.name().into(), line, column, label, source: source.clone(), bytes: span.range() })
    }
}

impl Diagnostic {
    pub(crate) fn correction(&self) -> Option<Correction> {
        let fix = &self.fix.as_ref()?.fix;
        let place = self.locations.first()?;
        let text = place.source.text();
        let earliest = place.bytes.start.saturating_sub(fix.typed.len().saturating_sub(1));
        let spells_slip = |&start: &usize| {
            text.get(start..start + fix.typed.len()).is_some_and(|found| found.eq_ignore_ascii_case(&fix.typed))
        };
        let start = place.bytes.clone().chain((earliest..place.bytes.start).rev()).find(spells_slip)?;
        Some(Correction { file: place.file.clone(), bytes: start..start + fix.typed.len(), meant: fix.meant.clone() })
    }

    pub(crate) fn withdraw_correction(&mut self) {
        if let Some(fix) = self.fix.take() {
            self.help = fix.other_help;
        }
    }

    /// Whether it is about these bytes, or says that their line cannot be read.
    pub(crate) fn faults(&self, file: &str, bytes: &Range<usize>) -> bool {
        let Some(place) = self.locations.first().filter(|place| place.file == file) else { return false };
        let overlaps = place.bytes.start < bytes.end && bytes.start < place.bytes.end;
        overlaps || self.kind == Code::Syntax && place.source.line_of(bytes.start).0 == place.line
    }
}

/// "a, b or c".
pub(crate) fn series<S: ToString>(items: impl IntoIterator<Item = S>, conjunction: &str) -> String {
    let items: Vec<String> = items.into_iter().map(|item| item.to_string()).collect();
    match items.split_last() {
        None => String::new(),
        Some((only, [])) => only.clone(),
        Some((last, rest)) => format!("{} {conjunction} {last}", rest.join(", ")),
    }
}

/// "1 test", "2 tests".
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
