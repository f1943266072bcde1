//! A name that is defined more than once: copies merge, and an `amend` chooses between definitions that differ.

use crate::base::problem::Problem;
use crate::base::source::Sources;
use crate::base::value::fold;
use crate::compile::errors::{Dispute, SheetError};
use crate::ir::SystemId;
use crate::syntax::ast::{Entry, Sheet};
use crate::syntax::lexer;
use indexmap::IndexMap;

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

/// The definition to use. An amendment chooses one by giving every entry in which that one differs from the rest.
pub(super) fn settle<'a>(
    definitions: &[(SystemId, &'a Sheet)],
    amendments: &[&Sheet],
    sources: Sources,
) -> Result<&'a Sheet, Problem> {
    let all: Vec<(&Sheet, Lines)> = definitions.iter().map(|&(_, sheet)| (sheet, lines(sheet, sources))).collect();
    let mut givers: IndexMap<&String, Vec<&Vec<&str>>> = IndexMap::new();
    for (key, line) in all.iter().flat_map(|(_, lines)| lines) {
        givers.entry(key).or_default().push(&line.bare);
    }
    givers.retain(|key, texts| {
        texts.iter().any(|text| *text != texts[0]) || (texts.len() < all.len() && !PROSE.contains(&key.as_str()))
    });
    let amended: Lines = amendments.iter().flat_map(|sheet| lines(sheet, sources)).collect();
    let disputed = |lines: &Lines| lines.keys().filter(|key| givers.contains_key(key)).cloned().collect::<Vec<_>>();
    let (system, first) = definitions[0];
    let stranger = definitions.iter().find(|other| other.0 != system || other.1.kind != first.kind);
    let is_addressed = givers.is_empty() || givers.keys().any(|key| amended.contains_key(*key));
    let chosen =
        all.iter().rev().filter(|(_, lines)| disputed(lines).iter().all(|key| amended.contains_key(key))).max_by_key(
            |(_, lines)| {
                let is_repeated = |key: &&String| amended[*key].bare == lines[*key].bare;
                let keys = disputed(lines);
                (keys.iter().filter(is_repeated).count(), std::cmp::Reverse(keys.len()), lines.len())
            },
        );
    if let Some((sheet, _)) = chosen.filter(|_| is_addressed && stranger.is_none()) {
        return Ok(sheet);
    }

    let differs = |lines: &Lines| {
        givers.keys().any(|key| lines.get(*key).map(|line| &line.bare) != all[0].1.get(*key).map(|line| &line.bare))
    };
    let rival = all.iter().find(|(_, lines)| differs(lines)).unwrap_or(&all[1]);
    let mut settlements = Vec::new();
    for (_, lines) in [&all[0], rival] {
        let entries: Vec<&str> = disputed(lines).iter().map(|key| lines[key].written).collect();
        let entries = entries.join("; ");
        if !entries.is_empty() && entries.len() < LONGEST_SETTLEMENT {
            settlements.push(entries);
        }
    }
    let dispute = stranger.is_none().then(|| Dispute {
        written_name: sources.text(first.name.span).into(),
        entries: givers.keys().map(|&key| key.clone()).collect(),
        settlements,
    });
    let again = &stranger.map_or(rival.0, |stranger| stranger.1).name;
    let error = SheetError::DefinedTwice { kind: first.kind, name: again.text.clone(), dispute };
    Err(error.at(again.span).at(first.name.span))
}

fn lines<'a>(sheet: &Sheet, sources: Sources<'a>) -> Lines<'a> {
    let mut lines = Lines::new();
    for (entry, &span) in sheet.entries.iter().zip(&sheet.written) {
        let written = sources.text(span);
        let key = match entry {
            Entry::Setting(name, _) | Entry::Ask(name, _) => name.word.to_string(),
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
