//! A name that is defined more than once: copies merge, and an `amend` chooses between definitions that differ.

use crate::base::code::Code;
use crate::base::diagnostic::series;
use crate::base::problem::Problem;
use crate::base::source::Sources;
use crate::base::value::fold;
use crate::ir::SystemId;
use crate::syntax::ast::{Entry, Sheet, SheetKind};
use crate::syntax::lexer;
use indexmap::IndexMap;

/// One entry of a sheet.
struct Line<'a> {
    written: &'a str,
    /// Without white space or comments.
    bare: Vec<&'a str>,
}

/// A sheet's entries, by what each one gives.
type Lines<'a> = IndexMap<String, Line<'a>>;

/// Words for the reader. A copy that lacks them is still a copy.
const PROSE: [&str; 2] = ["description", "notes"];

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
    let noun = if first.kind == SheetKind::Spell { "spell" } else { "character" };
    let ways = [&all[0], rival].into_iter().filter_map(|(_, lines)| {
        let entries: Vec<&str> = disputed(lines).iter().map(|key| lines[key].written).collect();
        let entries = entries.join("; ");
        (!entries.is_empty() && entries.len() < 300)
            .then(|| format!("`amend {noun} {} {{ {entries} }}`", sources.text(first.name.span)))
    });
    let help = match series(ways, "or") {
        _ if stranger.is_some() => "rename one".into(),
        ways => format!(
            "they differ in {}. Rename one, or settle that with an `amend` in any file{}{ways}",
            series(givers.keys().map(|key| format!("`{key}`")), "and"),
            if ways.is_empty() { "" } else { ": " }
        ),
    };
    let again = &stranger.map_or(rival.0, |stranger| stranger.1).name;
    let problem = Problem::new(Code::Duplicate, format!("the {noun} \"{}\" is defined twice", again.text));
    Err(problem.mark(again.span, "again here").mark(first.name.span, "first here").help(help))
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
        lines.entry(key).or_insert(Line { written, bare: Vec::new() }).bare.extend(lexer::essence(written));
    }
    lines
}
