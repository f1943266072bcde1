//! A name that is defined more than once: copies merge, and an `amend` chooses between definitions that differ.

use crate::base::problem::Problem;
use crate::base::source::Sources;
use crate::base::value::fold;
use crate::compile::errors::{Dispute, SheetError};
use crate::ir::SystemId;
use crate::syntax::ast::{Entry, Sheet};
use crate::syntax::lexer;
use indexmap::{IndexMap, IndexSet};
use std::cmp::Reverse;

/// One entry of a sheet.
struct Written<'a> {
    written: &'a str,
    /// Without white space or comments.
    bare: Vec<&'a str>,
}

/// A sheet's entries, by what each one gives.
type Lines<'a> = IndexMap<String, Written<'a>>;

/// Words for the reader. A copy that lacks them is still a copy.
const PROSE: [&str; 2] = ["description", "notes"];

/// An `amend` of more bytes than this is too long to suggest.
const LONGEST_SETTLEMENT: usize = 300;

/// The definition to use. An amendment chooses one by giving every entry in which that one differs from the rest:
/// of `{ cost: 1 }` and `{ cost: 2 }`, `amend ... { cost: 2 }` chooses the second.
pub(super) fn settle<'a>(
    definitions: &[(SystemId, &'a Sheet)],
    amendments: &[&Sheet],
    sources: Sources,
) -> Result<&'a Sheet, Problem> {
    let (system, first) = definitions[0];
    let defined_twice = |again: &Sheet, dispute| {
        let error = SheetError::DefinedTwice { kind: first.kind, name: again.name.text.clone(), dispute };
        error.at(again.name.span).at(first.name.span)
    };
    if let Some((_, stranger)) = definitions.iter().find(|(other, sheet)| *other != system || sheet.kind != first.kind)
    {
        return Err(defined_twice(stranger, None));
    }
    let rivals = Rivals::new(definitions.iter().map(|(_, sheet)| lines(sheet, sources)).collect());
    let amended: Lines = amendments.iter().flat_map(|sheet| lines(sheet, sources)).collect();
    if let Some(chosen) = rivals.chosen_by(&amended) {
        return Ok(definitions[chosen].1);
    }
    let other = rivals.first_to_differ();
    let dispute = Dispute {
        written_name: sources.text(first.name.span).into(),
        settlements: [0, other].into_iter().filter_map(|definition| rivals.settlement(definition)).collect(),
        entries: rivals.disputed.into_iter().collect(),
    };
    Err(defined_twice(definitions[other].1, Some(dispute)))
}

/// Two or more definitions of one name, each known by its position.
struct Rivals<'a> {
    definitions: Vec<Lines<'a>>,
    /// The entries on which they do not all agree.
    disputed: IndexSet<String>,
}

impl<'a> Rivals<'a> {
    fn new(definitions: Vec<Lines<'a>>) -> Self {
        let mut given: IndexMap<&String, Vec<&[&str]>> = IndexMap::new();
        for (key, line) in definitions.iter().flatten() {
            given.entry(key).or_default().push(&line.bare);
        }
        given.retain(|key, texts| {
            let is_left_out = texts.len() < definitions.len() && !PROSE.contains(&key.as_str());
            is_left_out || texts.iter().any(|text| *text != texts[0])
        });
        let disputed = given.into_keys().cloned().collect();
        Self { definitions, disputed }
    }

    fn disputed_in(&self, definition: usize) -> impl Iterator<Item = (&String, &Written<'a>)> {
        self.definitions[definition].iter().filter(|(key, _)| self.disputed.contains(*key))
    }

    /// Of those whose disputed entries are all amended: the most like the amendment, then the least disputed,
    /// then the fullest, then the first.
    fn chosen_by(&self, amended: &Lines) -> Option<usize> {
        if !self.disputed.is_empty() && !self.disputed.iter().any(|key| amended.contains_key(key)) {
            return None;
        }
        let is_covered = |&definition: &usize| self.disputed_in(definition).all(|(key, _)| amended.contains_key(key));
        (0..self.definitions.len()).rev().filter(is_covered).max_by_key(|&definition| {
            let repeated = self.disputed_in(definition).filter(|(key, line)| amended[*key].bare == line.bare).count();
            (repeated, Reverse(self.disputed_in(definition).count()), self.definitions[definition].len())
        })
    }

    fn first_to_differ(&self) -> usize {
        let bare = |definition: usize, key: &String| self.definitions[definition].get(key).map(|line| &line.bare);
        let differs = |&definition: &usize| self.disputed.iter().any(|key| bare(definition, key) != bare(0, key));
        (1..self.definitions.len()).find(differs).unwrap_or(1)
    }

    /// The body of an `amend` that would choose this definition.
    fn settlement(&self, definition: usize) -> Option<String> {
        let entries: Vec<&str> = self.disputed_in(definition).map(|(_, line)| line.written).collect();
        Some(entries.join("; ")).filter(|body| (1..LONGEST_SETTLEMENT).contains(&body.len()))
    }
}

fn lines<'a>(sheet: &Sheet, sources: Sources<'a>) -> Lines<'a> {
    let mut lines = Lines::new();
    for (entry, &span) in sheet.entries.iter().zip(&sheet.written) {
        let written = sources.text(span);
        let key = match entry {
            Entry::Setting(name, _) | Entry::Ask(name, _) => name.word.to_string(),
            Entry::Table(table) => table.field.word.to_string(),
            Entry::Requires(_) => "requires".into(),
            Entry::Choice(field) => format!("choose {}", field.name.word),
            Entry::Part { kind, name, .. } => format!("{} \"{}\"", kind.word, fold(&name.text)),
            Entry::Handler(_) => "effect".into(),
            Entry::Broken => continue,
        };
        lines.entry(key).or_insert(Written { written, bare: Vec::new() }).bare.extend(lexer::essence(written));
    }
    lines
}
