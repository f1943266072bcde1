//! Completion, hints and colour while a command is typed.

use crate::app::session::Session;
use crate::base::value::fold;
use crate::render::{Look, clean};
use anstyle::Style;
use rustyline::completion::Completer;
use rustyline::highlight::Highlighter;
use rustyline::hint::{Hinter, HistoryHinter};
use rustyline::{Context, validate::Validator};
use std::borrow::Cow;
use std::cell::RefCell;

pub(super) struct Helper<'a> {
    session: &'a RefCell<Session>,
    look: Look,
    /// While the prompt asks for an option: the values to complete.
    pub answers: Option<Vec<String>>,
}

impl<'a> Helper<'a> {
    pub fn new(session: &'a RefCell<Session>, look: Look) -> Self {
        Self { session, look, answers: None }
    }

    fn paint<'t>(&self, style: Style, text: &'t str) -> Cow<'t, str> {
        if self.look == Look::Colour { format!("{style}{text}{style:#}").into() } else { text.into() }
    }
}

impl Completer for Helper<'_> {
    type Candidate = String;

    fn complete(&self, line: &str, cursor: usize, _: &Context) -> rustyline::Result<(usize, Vec<String>)> {
        if let Some(answers) = &self.answers {
            let typed = fold(&line[..cursor]);
            let fitting = answers.iter().filter(|answer| fold(answer).starts_with(&typed));
            return Ok((0, fitting.map(|answer| clean(answer).into()).collect()));
        }
        let found = self.session.borrow_mut().table.complete(&line[..cursor]);
        Ok((found.start, found.candidates.iter().map(|candidate| clean(candidate).into()).collect()))
    }
}

impl Hinter for Helper<'_> {
    type Hint = String;

    /// The only way to finish the word, or else the last line that began like this one.
    fn hint(&self, line: &str, cursor: usize, context: &Context) -> Option<String> {
        // Without colour a hint would look like something that was typed.
        if self.look == Look::Plain || cursor < line.len() {
            return None;
        }
        let (start, candidates) = self.complete(line, cursor, context).ok()?;
        match &candidates[..] {
            [only] if start < cursor => Some(only.chars().skip(line[start..].chars().count()).collect()),
            _ if self.answers.is_some() => None,
            _ => HistoryHinter::new().hint(line, cursor, context),
        }
    }
}

impl Highlighter for Helper<'_> {
    fn highlight_prompt<'b, 's: 'b, 'p: 'b>(&'s self, prompt: &'p str, _: bool) -> Cow<'b, str> {
        self.paint(Style::new().bold(), prompt)
    }

    fn highlight_hint<'h>(&self, hint: &'h str) -> Cow<'h, str> {
        self.paint(Style::new().dimmed(), hint)
    }
}

impl Validator for Helper<'_> {}

impl rustyline::Helper for Helper<'_> {}
