//! The commands that only read the table.

use super::arguments::settings;
use super::{Expected, Parser};
use crate::base::problem::Problem;
use crate::command::Command;
use crate::command::error::Wanted;
use crate::command::line::Line;
use crate::command::tree::{Given, LogLine, Search, Setting, WriteLine};
use crate::syntax::ast::Expr;

pub(super) fn expect_value(parser: &Parser, line: Line) {
    parser.expect(line, Expected::Place { is_written: false });
    parser.expect_word(line, Expected::Character);
}

fn value(parser: &Parser, line: Line, wanted: Wanted) -> Result<Expr, Problem> {
    expect_value(parser, line);
    parser.expression(line, wanted)
}

pub(in crate::command) fn why(parser: &Parser, line: Line) -> Result<Command, Problem> {
    let (before, after) = line.cut("in");
    let is_full = after.is_some_and(|after| after.is_just("full"));
    let value = value(parser, if is_full { before } else { line }, Wanted::Explained)?;
    Ok(Command::Why { value, is_full })
}

pub(in crate::command) fn expect(parser: &Parser, line: Line) -> Result<Command, Problem> {
    if line.is_just("refused") {
        return Ok(Command::ExpectRefused(line.span()));
    }
    value(parser, line, Wanted::Expectation).map(Command::Expect)
}

pub(in crate::command) fn show(parser: &Parser, line: Line) -> Command {
    let name = parser.optional_name(line, Expected::Character);
    parser.expect(line, Expected::Spell);
    expect_value(parser, line);
    match name {
        Some(name) if !line.is_just("all") => Command::Show(name),
        _ => Command::ShowTable { is_all: name.is_some() },
    }
}

pub(in crate::command) fn search(parser: &Parser, line: Line) -> Result<Search, Problem> {
    let (line, settings) = settings(parser, line)?;
    let after_all = line.after("all");
    let line = after_all.unwrap_or(line);
    let after_ready = line.after("ready");
    let line = after_ready.unwrap_or(line);
    let filter = |Setting { name, value }| match value {
        Given::Typed(value) => Some((name, value)),
        Given::Built(_) => None,
    };
    Ok(Search {
        is_all: after_all.is_some(),
        only_ready: after_ready.is_some(),
        words: line.tokens.iter().map(|word| word.text.clone()).collect(),
        filters: settings.into_iter().filter_map(filter).collect(),
    })
}

pub(in crate::command) fn write(parser: &Parser, line: Line) -> Result<WriteLine, Problem> {
    let (before, after) = line.cut("to");
    // A spell's name may have `to` in it.
    let file = after.map(|file| parser.name_of(file)).filter(|file| file.text.to_lowercase().ends_with(".spell"));
    let name = if file.is_some() { before } else { line };
    name.something(Wanted::SpellName)?;
    Ok(WriteLine { name: parser.name_of(name), file })
}

pub(in crate::command) fn log(parser: &Parser, line: Line) -> Result<LogLine, Problem> {
    let (line, file) = line.cut("to");
    let all = line.after("all").map(|rest| (usize::MAX, rest));
    let counted = line.count().or(all);
    counted.map_or(line, |(_, rest)| rest).nothing()?;
    let count = counted.map(|(count, _)| count).or(file.map(|_| usize::MAX));
    Ok(LogLine { count, file: parser.file(file)? })
}
