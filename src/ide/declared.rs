//! Where a system declares the names that the compiler keeps no place for, found from the text of its blocks.

use super::blocks::{blocks, words};
use super::cursor::Cursor;
use super::reach;
use crate::base::source::{Source, SourceId, Span};
use crate::ir::Program;
use crate::syntax::lexer::{Kind, Lexeme, lexemes};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Sort {
    System,
    Unit,
    Event,
    EventValue,
    Procedure,
    Decision,
    Term,
}

/// What a name may be when the compiler knows no value by it.
pub(super) const ANYWHERE: &[Sort] = &[Sort::Unit, Sort::Event, Sort::EventValue, Sort::Procedure, Sort::Decision];

/// What the words before the name ask for, even if a value has that name too.
pub(super) fn called_for(cursor: &Cursor) -> &'static [Sort] {
    let next = words(cursor.text[cursor.token.range.end..].lines().next().unwrap_or_default()).next();
    match (cursor.lead().trim(), next) {
        ("amend system", _) => &[Sort::System],
        ("trigger", _) => &[Sort::Event],
        ("remove", Some("from")) | ("replace", Some("in")) => &[Sort::Term],
        _ => &[],
    }
}

/// The declaration of the name at the cursor. Of several, one in the sum or event that is named there comes first.
pub(super) fn find(program: &Program, cursor: &Cursor, files: &[Source], sorts: &[Sort]) -> Option<Span> {
    if sorts.is_empty() || cursor.token.is_quoted {
        return None;
    }
    let system = program[reach::system(program, cursor)?].name.as_str();
    let line = cursor.text[cursor.token.line_start..].lines().next().unwrap_or_default();
    let around: Vec<&str> =
        cursor.blocks.iter().map(|block| cursor.head(block)).chain([line]).flat_map(words).collect();
    let may_declare =
        |text: &str| text.contains(cursor.word()) && (text.contains("system") || text.contains("variant"));
    let mut found = Vec::new();
    for (id, file) in (0..).map(SourceId).zip(files).filter(|(_, file)| may_declare(file.text())) {
        let text = file.text();
        for block in blocks(text).iter().filter(|block| block.depth == 0) {
            let head: Vec<&str> = words(&text[block.head.clone()]).collect();
            let (["system", name] | ["amend", "system", name] | ["variant", _, "of", name, ..]) = head[..] else {
                continue;
            };
            if !name.eq_ignore_ascii_case(system) {
                continue;
            }
            let start = block.head.start;
            for Declared { sort, name, within } in declarations(&text[block.whole()]) {
                if sorts.contains(&sort) && name.text.eq_ignore_ascii_case(cursor.word()) {
                    found.push((!around.contains(&within), Span::new(id, start + name.start, start + name.end())));
                }
            }
        }
    }
    found.into_iter().min_by_key(|&(is_elsewhere, _)| is_elsewhere).map(|(_, span)| span)
}

struct Declared<'a> {
    sort: Sort,
    name: Lexeme<'a>,
    /// The sum of a term, or the event of a value.
    within: &'a str,
}

fn declarations(text: &str) -> Vec<Declared<'_>> {
    let all: Vec<Lexeme> = lexemes(text).filter(|lexeme| lexeme.kind != Kind::Comment).collect();
    let mut found = Vec::new();
    let mut sum = None;
    for item in all.split_inclusive(|lexeme| lexeme.kind == Kind::LineEnd || [";", "{", "}"].contains(&lexeme.text)) {
        let texts: Vec<&str> = item.iter().map(|lexeme| lexeme.text).collect();
        let mut declare = |sort, at: usize, within| found.push(Declared { sort, name: item[at], within });
        match (&texts[..], sum) {
            ([_, ":", ..], Some(sum)) => declare(Sort::Term, 0, sum),
            (["add", "to", sum, ":", _, ":", ..], _) => declare(Sort::Term, 4, sum),
            (["sum", name, "{"] | [_, "sum", name, "{"] | ["add", "to", name, .., "{"], _) => sum = Some(*name),
            (["system", _, ..], _) => declare(Sort::System, 1, ""),
            (["procedure", _, ..], _) => declare(Sort::Procedure, 1, ""),
            (["ask", _, ..], _) => declare(Sort::Decision, 1, ""),
            (["unit", ..], _) => {
                let spellings = (1..item.len()).take_while(|&at| texts[at] != "=");
                spellings.for_each(|at| declare(Sort::Unit, at, ""));
            }
            (["events", ..], _) => found.extend(events(item)),
            _ => {}
        }
        sum = sum.filter(|_| texts.last() != Some(&"}"));
    }
    found
}

/// `events hurt(amount: whole), healed`
fn events<'a>(item: &[Lexeme<'a>]) -> Vec<Declared<'a>> {
    let mut found = Vec::new();
    let mut depth = 0;
    let mut event = "";
    for (before, &name) in item.iter().zip(&item[1..]) {
        match (name.kind, depth) {
            (Kind::Open, _) => depth += 1,
            (Kind::Close, _) => depth -= 1,
            (Kind::Word, 0) => {
                event = name.text;
                found.push(Declared { sort: Sort::Event, name, within: "" });
            }
            (Kind::Word, 1) if ["(", ","].contains(&before.text) => {
                found.push(Declared { sort: Sort::EventValue, name, within: event });
            }
            _ => {}
        }
    }
    found
}
