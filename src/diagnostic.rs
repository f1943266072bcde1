//! One shape for every error, whether it comes from a file, a command or a rule.

use crate::source::{Source, Sources, Span};
use serde::Serialize;
use std::ops::Range;

/// An error on its way to the user, with spans into sources that it does not hold.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Problem {
    pub code: &'static str,
    pub message: String,
    pub marks: Vec<(Span, String)>,
    pub help: Option<String>,
    pub fix: Option<Box<Fix>>,
}

/// A slip that touches the first place that an error points at, and what was probably meant.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Fix {
    pub typed: String,
    pub meant: String,
    /// The help to give if `meant` proves wrong too.
    pub other_help: Option<String>,
}

/// A [`Fix`], found in its source.
pub(crate) struct Correction {
    pub file: String,
    pub bytes: Range<usize>,
    pub meant: String,
}

impl Problem {
    pub fn new(code: &'static str, message: impl Into<String>) -> Self {
        Self { code, message: message.into(), marks: Vec::new(), help: None, fix: None }
    }

    pub fn at(self, span: Span) -> Self {
        self.mark(span, "")
    }

    pub fn mark(mut self, span: Span, label: impl Into<String>) -> Self {
        self.marks.push((span, label.into()));
        self
    }

    pub fn help(mut self, help: impl Into<String>) -> Self {
        self.help = Some(help.into());
        self.fix = None;
        self
    }

    /// Suggests the closest of `known` to `typed`, or else lists them if they are few.
    pub fn suggest<S: AsRef<str>>(self, typed: &str, known: impl IntoIterator<Item = S>) -> Self {
        let mut known: Vec<String> = known.into_iter().map(|name| name.as_ref().to_owned()).collect();
        let mut seen = rustc_hash::FxHashSet::default();
        known.retain(|name| seen.insert(name.clone()));
        let listed = match known.len() {
            1..=24 => self.help(format!("choose from {}", series(known.iter().map(|name| format!("`{name}`")), "or"))),
            _ => self,
        };
        listed.suggest_closest(typed, &known)
    }

    pub fn suggest_closest(self, typed: &str, known: &[String]) -> Self {
        match closest(typed, known).filter(|name| *name != typed) {
            Some(name) => self.correct(typed, name, format!("did you mean `{name}`?")),
            None => self,
        }
    }

    /// `help` takes the place of the help so far, unless the text fails with `meant` as it did with `typed`.
    pub fn correct(mut self, typed: &str, meant: &str, help: String) -> Self {
        let other_help = self.help.replace(help);
        Self { fix: Some(Box::new(Fix { typed: typed.into(), meant: meant.into(), other_help })), ..self }
    }

    pub fn locate(self, sources: Sources) -> Diagnostic {
        let locate = |(span, label): (Span, String)| {
            let source = sources.get(span.source)?;
            let (line, line_start) = source.line_of(span.start as usize);
            let column = source.text().get(line_start..span.start as usize)?.chars().count() + 1;
            Some(Location {
                file: source.name().into(),
                line,
                column,
                label,
                source: source.clone(),
                bytes: span.range(),
            })
        };
        Diagnostic {
            code: format!("spell::{}", self.code),
            message: self.message,
            locations: self.marks.into_iter().filter_map(locate).collect(),
            help: self.help,
            fix: self.fix,
        }
    }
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
    pub(crate) fix: Option<Box<Fix>>,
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

impl Diagnostic {
    pub(crate) fn correction(&self) -> Option<Correction> {
        let (fix, place) = (self.fix.as_ref()?, self.locations.first()?);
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
        overlaps || self.code == "spell::syntax" && place.source.line_of(bytes.start).0 == place.line
    }
}

pub(crate) fn closest<'a>(typed: &str, known: &'a [String]) -> Option<&'a String> {
    let typed = typed.to_lowercase();
    let length = typed.chars().count();
    let slack = (length / 3).clamp(1, 4);
    let distance = |name: &String| {
        let name = name.to_lowercase();
        let near = name.chars().count().abs_diff(length) <= slack && length < 200;
        let edits = near.then(|| strsim::osa_distance(&typed, &name)).filter(|&edits| edits <= slack && edits < length);
        // Of two letters, one that differs is another word: `hp` is no slip for `ht`.
        let edits = edits.filter(|_| length > 2 || typed.chars().all(|letter| name.contains(letter)));
        edits.or((length >= 3 && name.starts_with(&typed)).then_some(slack + 1))
    };
    known.iter().filter_map(|name| Some((distance(name)?, name))).min_by_key(|found| found.0).map(|found| found.1)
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
