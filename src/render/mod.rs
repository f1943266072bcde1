//! Reports and diagnostics as text, JSON and Markdown. Whatever a spellbook says stays text in each of them.

#[cfg(feature = "export")]
mod book;
mod commands;
mod diagnostics;
mod errors;
mod events;
mod help;
mod markdown;
mod notices;
mod odds;
mod page;
mod phrases;
#[cfg(feature = "export")]
mod plots;
mod receipt;
mod targets;
mod views;

#[cfg(feature = "export")]
pub use book::{book_html, book_markdown};
pub use diagnostics::{diagnostics, error, warnings};
pub use markdown::markdown;
pub use notices::notices;
#[cfg(feature = "export")]
pub use plots::{csv, html};

pub(crate) use events::{FOLDED_TURNS, summary, worded_receipt};
pub(crate) use notices::lost;
pub(crate) use views::{page, worded_book};

use crate::report::{Cause, Decision, Error, Receipt, Report};
use anstyle::{AnsiColor, Style};
use serde::Serialize;
use std::borrow::Cow;
use unicode_width::UnicodeWidthStr;

/// Lines are wrapped to this many columns.
const WIDTH: usize = 80;

const BOLD: Style = Style::new().bold();
const DIM: Style = Style::new().dimmed();
const GOOD: Style = AnsiColor::Green.on_default();
const BAD: Style = AnsiColor::Red.on_default().bold();
const ACCENT: Style = AnsiColor::Cyan.on_default();

/// Whether text may hold colour codes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Look {
    /// No escape codes at all.
    #[default]
    Plain,
    /// For a terminal.
    Colour,
}

impl Look {
    /// `text` must be clean already.
    fn paint(self, style: Style, text: &str) -> String {
        if self == Self::Plain || text.is_empty() { text.into() } else { format!("{style}{text}{style:#}") }
    }
}

fn is_unsafe(letter: char) -> bool {
    letter.is_control() || matches!(letter, '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}' | '\u{2028}' | '\u{2029}')
}

/// A first pass over the bytes clears nearly every text. It has no early exit, so that it is vectorized.
fn has_unsafe(text: &str) -> bool {
    let may_begin_one = |byte: u8| matches!(byte, ..0x20 | 0x7F | 0xC2 | 0xE2);
    text.bytes().fold(false, |found, byte| found | may_begin_one(byte)) && text.contains(is_unsafe)
}

/// Text with nothing in it that a terminal would act on.
pub fn clean(text: &str) -> Cow<'_, str> {
    if !has_unsafe(text) {
        return text.into();
    }
    text.chars()
        .map(|letter| {
            if !is_unsafe(letter) {
                letter
            } else if letter.is_whitespace() {
                ' '
            } else {
                '\u{FFFD}'
            }
        })
        .collect()
}

fn padded(text: &str, width: usize) -> String {
    let spaces = width.saturating_sub(text.width());
    let mut padded = String::with_capacity(text.len() + spaces);
    padded.push_str(text);
    padded.extend(std::iter::repeat_n(' ', spaces));
    padded
}

/// Keeps a phrase on one line.
fn unbroken(text: &str) -> String {
    if text.len() < 50 { text.replace(' ', "\u{A0}") } else { text.into() }
}

/// Cleans `text` and wraps it to follow `lead`, which is `indent` columns wide.
fn hang(out: &mut String, lead: &str, indent: usize, text: &str, look: Look, style: Style) {
    let options = textwrap::Options::new(WIDTH.saturating_sub(indent).max(24))
        .word_splitter(textwrap::WordSplitter::NoHyphenation)
        .break_words(false);
    let options =
        options.word_separator(textwrap::WordSeparator::AsciiSpace).wrap_algorithm(textwrap::WrapAlgorithm::FirstFit);
    for (index, line) in textwrap::wrap(&clean(text), options).iter().enumerate() {
        let start = out.len();
        match index {
            0 => out.push_str(lead),
            _ => out.extend(std::iter::repeat_n(' ', indent)),
        }
        *out += &look.paint(style, &line.replace('\u{A0}', " "));
        out.truncate(start + out[start..].trim_end().len());
        out.push('\n');
    }
}

/// A report for a person to read. It is empty, or ends with a new line.
pub fn text(report: &Report, look: Look) -> String {
    let mut out = String::new();
    match report {
        Report::Nothing | Report::Request(_) => {}
        Report::Receipt(receipt) => receipt::write(&mut out, receipt, look),
        Report::Decision(decision) => out = question(decision, None, look),
        Report::Page(page) => page::write(&mut out, page, look),
        Report::Odds(odds) => odds::write_odds(&mut out, odds, look),
        Report::Comparison(comparison) => odds::write_comparison(&mut out, comparison, look),
        Report::Advice(advice) => odds::write_advice(&mut out, advice, look),
        Report::Why(cause) => write_cause(&mut out, cause, 0, look),
    }
    out
}

/// What has happened so far, and what is asked. What was told with an `earlier` question of the command is left out.
pub fn question(decision: &Decision, earlier: Option<&Decision>, look: Look) -> String {
    let mut out = String::new();
    match earlier {
        Some(earlier) => receipt::write(&mut out, &receipt::since(&decision.receipt, &earlier.receipt), look),
        None => {
            let headline = format!("So far: {}", decision.receipt.headline).trim_end().to_owned();
            receipt::write(&mut out, &Receipt { headline, ..decision.receipt.clone() }, look);
        }
    }
    receipt::write_question(&mut out, decision, look);
    out
}

fn write_cause(out: &mut String, cause: &Cause, depth: usize, look: Look) {
    let value = cause.value.as_ref().map_or("not known yet".into(), ToString::to_string);
    let about: Vec<&str> =
        cause.label.iter().chain(&cause.source).chain(&cause.house_rule).map(String::as_str).collect();
    let about = if about.is_empty() { String::new() } else { format!(" ({})", about.join(", ")) };
    let line = clean(&format!("{}{} = {value}{about}", "  ".repeat(depth), cause.name)).into_owned();
    let place = cause
        .place
        .as_deref()
        .map(|place| clean(place.rsplit(['/', '\\']).next().unwrap_or(place)))
        .unwrap_or_default();
    *out += format!("{}  {}", padded(&line, 52), look.paint(DIM, &place)).trim_end();
    out.push('\n');
    cause.inputs.iter().for_each(|input| write_cause(out, input, depth + 1, look));
}

/// A command's answer as one line of JSON, with no new line at its end.
pub fn json(command: &str, answer: &Result<Report, Error>) -> String {
    #[derive(Serialize)]
    struct Line<'a> {
        command: &'a str,
        ok: bool,
        #[serde(flatten)]
        report: Option<&'a Report>,
        #[serde(skip_serializing_if = "Option::is_none")]
        error: Option<&'a Error>,
    }
    to_json(&Line { command, ok: answer.is_ok(), report: answer.as_ref().ok(), error: answer.as_ref().err() })
}

/// The same for mistakes in files: those that stop a start, or those that `failed` met.
#[cfg(feature = "terminal")]
pub(crate) fn json_of_errors(
    failed: Option<(&str, &Result<Report, Error>)>,
    errors: &[crate::base::diagnostic::Diagnostic],
) -> String {
    let first = errors
        .first()
        .map(|first| Error { kind: crate::report::ErrorKind::Mistake, diagnostic: Box::new(first.clone()) });
    let error = failed.and_then(|(_, answer)| answer.as_ref().err()).or(first.as_ref());
    to_json(
        &serde_json::json!({ "command": failed.map(|(command, _)| command), "ok": false, "error": error, "errors": errors }),
    )
}

/// JSON escapes only some of what a terminal acts on; this escapes the rest.
pub(crate) fn to_json(value: &impl Serialize) -> String {
    let json = serde_json::to_string(value).unwrap_or_default();
    if !has_unsafe(&json) {
        return json;
    }
    json.chars()
        .map(|letter| if is_unsafe(letter) { format!("\\u{:04x}", letter as u32) } else { letter.into() })
        .collect()
}
