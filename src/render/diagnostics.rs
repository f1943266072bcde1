//! Errors through miette. It sees only clipped, cleaned lines: it would pass escape codes on, and panic on a very long line.

use super::{BAD, DIM, Look, clean, hang};
use crate::base::diagnostic::{Diagnostic, Location, counted};
use crate::base::limits;
use crate::report::Error;
use anstyle::Style;
use miette::{
    GraphicalReportHandler, GraphicalTheme, LabeledSpan, MietteError, MietteSpanContents, SourceCode, SourceSpan,
    SpanContents,
};

/// Characters of a long line that are kept on each side of a mark, and of the mark itself.
const CONTEXT: usize = 60;
const LONGEST_MESSAGE: usize = 600;

/// The lines that a diagnostic points at, laid end to end.
#[derive(Debug, thiserror::Error)]
#[error("{message}")]
struct Excerpts {
    message: String,
    help: Option<String>,
    lines: Vec<Excerpt>,
    labels: Vec<LabeledSpan>,
}

#[derive(Debug, PartialEq)]
struct Excerpt {
    file: String,
    line: usize,
    text: String,
    /// Characters clipped from its start.
    clipped: usize,
}

fn shortened(text: &str) -> String {
    let text = clean(text);
    text.char_indices().nth(LONGEST_MESSAGE).map_or(text.to_string(), |(end, _)| format!("{}...", &text[..end]))
}

impl Excerpts {
    fn add(&mut self, location: &Location) {
        let text = location.source.text();
        let start = location.bytes.start;
        let in_line = |letter: &char| !matches!(letter, '\n' | '\r');
        let is_short = location.column <= 2 * CONTEXT;
        let before: Vec<char> = text[..start]
            .chars()
            .rev()
            .take_while(in_line)
            .take(if is_short { 2 * CONTEXT } else { CONTEXT })
            .collect();
        let marked =
            text.get(location.bytes.clone()).unwrap_or_default().chars().take_while(in_line).take(CONTEXT).count();
        let after: String = text[start..].chars().take_while(in_line).take(3 * CONTEXT + 1 - before.len()).collect();
        let clipped = location.column - 1 - before.len();
        let before = clean(&before.into_iter().rev().collect::<String>()).into_owned();
        let after = clean(&after);
        let length = after.chars().take(marked).map(char::len_utf8).sum();
        let excerpt = Excerpt {
            file: clean(&location.file).into(),
            line: location.line,
            text: format!("{before}{after} "),
            clipped,
        };
        let index = self.lines.iter().position(|line| *line == excerpt).unwrap_or(self.lines.len());
        let offset = self.lines[..index].iter().map(|line| line.text.len() + 1).sum::<usize>() + before.len();
        self.lines.extend((index == self.lines.len()).then_some(excerpt));
        self.labels.push(LabeledSpan::new(
            Some(shortened(&location.label)).filter(|label| !label.is_empty()),
            offset,
            length,
        ));
    }
}

impl SourceCode for Excerpts {
    fn read_span<'a>(
        &'a self,
        span: &SourceSpan,
        _: usize,
        _: usize,
    ) -> Result<Box<dyn SpanContents<'a> + 'a>, MietteError> {
        let mut start = 0;
        for Excerpt { file, line, text, clipped } in &self.lines {
            if span.offset() >= start && span.offset() + span.len() <= start + text.len() {
                let column = clipped + text.get(..span.offset() - start).map_or(0, |before| before.chars().count());
                return Ok(Box::new(MietteSpanContents::new_named(
                    file.clone(),
                    text.as_bytes(),
                    (start, text.len()).into(),
                    line - 1,
                    column,
                    1,
                )));
            }
            start += text.len() + 1;
        }
        Err(MietteError::OutOfBounds)
    }
}

impl miette::Diagnostic for Excerpts {
    fn help<'a>(&'a self) -> Option<Box<dyn std::fmt::Display + 'a>> {
        self.help.as_ref().map(|help| Box::new(help) as _)
    }

    fn source_code(&self) -> Option<&dyn SourceCode> {
        Some(self)
    }

    fn labels(&self) -> Option<Box<dyn Iterator<Item = LabeledSpan> + '_>> {
        Some(Box::new(self.labels.iter().cloned()))
    }
}

fn one(diagnostic: &Diagnostic, severity: &str, look: Look) -> String {
    let mut excerpts = Excerpts {
        message: "-".into(),
        help: diagnostic.help.as_deref().map(shortened),
        lines: Vec::new(),
        labels: Vec::new(),
    };
    diagnostic.locations.iter().for_each(|location| excerpts.add(location));
    let theme = if look == Look::Colour { GraphicalTheme::unicode() } else { GraphicalTheme::unicode_nocolor() };
    let handler = GraphicalReportHandler::new_themed(theme)
        .with_width(super::WIDTH)
        .with_context_lines(0)
        .with_break_words(false)
        .with_links(false);
    let mut out = String::new();
    let mut body = String::new();
    let heading = format!("{severity}[{}]:", diagnostic.code);
    hang(&mut out, "", 0, &format!("{heading} {}", shortened(&diagnostic.message)), look, Style::new());
    out = out.replacen(&heading, &look.paint(BAD, &heading), 1);
    // The heading is ours, so miette's own is dropped.
    if handler.render_report(&mut body, &excerpts).is_ok() {
        body.lines()
            .skip_while(|line| !line.contains('×'))
            .skip(1)
            .for_each(|line| out += &format!("{}\n", line.trim_end()));
    }
    out
}

fn many(all: &[Diagnostic], severity: &str, look: Look) -> String {
    let mut blocks: Vec<String> =
        all.iter().take(limits::DIAGNOSTICS_SHOWN).map(|diagnostic| one(diagnostic, severity, look)).collect();
    if all.len() > limits::DIAGNOSTICS_SHOWN {
        blocks
            .push(format!("... and {}\n", counted(all.len() - limits::DIAGNOSTICS_SHOWN, &format!("more {severity}"))));
    }
    blocks.join("\n")
}

/// Errors in files, each with its lines.
pub fn diagnostics(all: &[Diagnostic], look: Look) -> String {
    many(all, "error", look)
}

/// The same for [`Library::warnings`](crate::Library::warnings).
pub fn warnings(all: &[Diagnostic], look: Look) -> String {
    many(all, "warning", look)
}

/// A command's error. A refusal is part of play, so it is told briefly and without the rule's source.
pub fn error(error: &Error, look: Look) -> String {
    let diagnostic = &error.diagnostic;
    if error.kind == crate::report::ErrorKind::Interrupted {
        return "Stopped; nothing was changed.\n".into();
    } else if !error.kind.is_refusal() || diagnostic.kind == crate::base::code::Code::HookFailed {
        return one(diagnostic, "error", look);
    }
    let mut out = String::new();
    hang(&mut out, &look.paint(BAD, "Refused: "), 9, &shortened(&diagnostic.message), look, Style::new());
    diagnostic.help.iter().for_each(|help| hang(&mut out, "  help: ", 8, &shortened(help), look, Style::new()));
    for location in diagnostic.locations.iter().filter(|location| location.file != "command") {
        let file = location.file.rsplit(['/', '\\']).next().unwrap_or_default();
        hang(&mut out, "  ", 2, format!("{} at {file}:{}", location.label, location.line).trim_start(), look, DIM);
    }
    out
}
