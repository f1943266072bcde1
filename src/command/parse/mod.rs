//! Words to a [`Command`]. The parser notes what it is asked for at the end of the text, and that is completion.

pub(super) mod arguments;
mod clauses;
mod pieces;
pub(super) mod play;
pub(super) mod question;
pub(super) mod reading;
pub(super) mod roster;

use super::error::{Advice, CommandError, Wanted};
use super::line::{Line, is_sign};
use super::names::Names;
use super::tree::{ActionLine, Name, Rolls};
use super::{Command, Verb};
use crate::base::problem::Problem;
use crate::base::source::Span;
use crate::base::value::Word;
use crate::syntax::ast::{Expr, ExprKind};
use crate::syntax::command::{Token, TokenKind, rolls, tokens};
use crate::syntax::parse_values;
use std::cell::RefCell;
use std::ops::Range;
use std::sync::Arc;

/// The most words that a name without quotes may have.
pub(super) const LONGEST_NAME: usize = 40;

/// Something that could stand at the end of the text.
pub(super) enum Expected {
    Verb,
    Action,
    Keywords(&'static [&'static str]),
    Character,
    /// A character whom the one who acts can reach.
    Target,
    Creature,
    KindOfPart,
    Spell,
    RunningSpell,
    HelpTopic,
    System,
    HouseRule {
        system: Arc<str>,
    },
    /// A field or value; or with `is_written`, a field and what it is set to.
    Place {
        is_written: bool,
    },
    Subject {
        verb: Arc<str>,
    },
    /// An option that is not among `given`; and with `may_name_targets`, the word `on`.
    OptionName {
        of: Head,
        given: Vec<Arc<str>>,
        may_name_targets: bool,
    },
    OptionValue {
        of: Head,
        name: Arc<str>,
    },
}

/// As much of an action as decides which options it has. With no verb, it is the one that `again` corrects.
#[derive(Clone)]
pub(super) struct Head {
    pub verb: Option<Arc<str>>,
    pub spell: Option<Word>,
}

pub(super) struct Expectation {
    /// The byte of the text at which it would start.
    pub start: usize,
    pub what: Expected,
}

pub(super) struct Parser<'a> {
    text: &'a str,
    /// Where `text` lies in its source.
    whole: Span,
    names: &'a dyn Names,
    /// `None` unless the text is being completed.
    expectations: Option<RefCell<Vec<Expectation>>>,
}

pub(crate) fn parse(text: &str, whole: Span, names: &dyn Names) -> Result<Command, Problem> {
    let parser = Parser { text, whole, names, expectations: None };
    // A note is any text at all, so only the first word is read until it is known to be none.
    let first_word = text.len() - text.trim_start().trim_start_matches(|letter: char| !letter.is_whitespace()).len();
    let first = text[..first_word].trim_start();
    let is_note = first.trim_start_matches('/').eq_ignore_ascii_case(Verb::Note.name()) && !names.is_action(first);
    let end = if is_note { first_word } else { text.len() };
    parser.command(Line::new(&tokens(&text[..end], whole.part(0, end))?, whole))
}

/// A text that can only be an action.
pub(crate) fn parse_action(text: &str, whole: Span, names: &dyn Names) -> Result<ActionLine, Problem> {
    let parser = Parser { text, whole, names, expectations: None };
    arguments::action(&parser, Line::new(&tokens(text, whole)?, whole), false)
}

/// The bytes of a command's `rolled ...`, or else its end. One more `name=value` can go just before them.
pub(crate) fn place_of_rolls(text: &str, whole: Span, names: &dyn Names) -> Result<Range<usize>, Problem> {
    let parser = Parser { text, whole, names, expectations: None };
    let tokens = tokens(text, whole)?;
    let line = Line::new(&tokens, whole);
    let offset = |byte: u32| (byte - whole.start) as usize;
    let Some(keyword) = start_of_rolls(line) else { return Ok(offset(line.span().end)..offset(line.span().end)) };
    let rolls = match parser.command(line)? {
        Command::Act(action) | Command::Again(action) => action.rolls.span,
        _ => None,
    };
    Ok(offset(line.slice(..keyword).span().end)..offset(rolls.unwrap_or(line.span()).end))
}

fn start_of_rolls(line: Line) -> Option<usize> {
    let is_roll = |next: &Token| !next.text.starts_with(char::is_alphabetic) && !is_sign(next);
    (0..line.len()).find(|&at| line.tokens[at].is("rolled") && line.tokens.get(at + 1).is_none_or(is_roll))
}

/// What could come at the end of `text`, the likeliest first.
pub(super) fn expectations(text: &str, whole: Span, names: &dyn Names) -> Vec<Expectation> {
    let Ok(tokens) = tokens(text, whole) else { return Vec::new() };
    let parser = Parser { text, whole, names, expectations: Some(RefCell::default()) };
    // A command that is still being typed seldom parses. What was asked for on the way is all that counts.
    _ = parser.command(Line::new(&tokens, whole));
    parser.expectations.map(RefCell::into_inner).unwrap_or_default()
}

impl Parser<'_> {
    fn command(&self, line: Line) -> Result<Command, Problem> {
        if self.is_on_first_word(line) {
            self.expect(line, Expected::Verb);
            return Ok(Command::Nothing);
        }
        let Some((first, rest)) = line.split_first() else { return Ok(Command::Nothing) };
        match self.verb(first) {
            Some(verb) => verb.parse(self, self.name_of(line.slice(..1)), rest),
            None if self.starts_roll(first) => play::roll(self, line).map(Command::Roll),
            None => arguments::action(self, line, true).map(Command::Act),
        }
    }

    /// The command that a word names, unless an action has taken the name.
    fn verb(&self, token: &Token) -> Option<Verb> {
        match token.text.strip_prefix('/') {
            Some(name) => name.parse().ok(),
            None => token.text.parse().ok().filter(|_| !self.names.is_action(&token.text)),
        }
    }

    /// Before dice, `roll` may be left out.
    fn starts_roll(&self, token: &Token) -> bool {
        token.starts_with_dice() && !self.names.is_action(&token.text)
    }

    fn is_completing(&self, line: Line) -> bool {
        self.expectations.is_some() && line.is_last
    }

    /// Whether `line` is being completed, and has no finished word yet.
    fn is_on_first_word(&self, line: Line) -> bool {
        self.is_completing(line) && line.tokens.first().is_none_or(|first| first.span.end == self.whole.end)
    }

    /// Notes that `line` should be `what`.
    fn expect(&self, line: Line, what: Expected) {
        if let Some(expectations) = self.expectations.as_ref().filter(|_| line.is_last) {
            let start = (line.span().start - self.whole.start) as usize;
            expectations.borrow_mut().push(Expectation { start, what });
        }
    }

    /// Notes that the word being typed at the end of `line` could be `what`.
    fn expect_word(&self, line: Line, what: Expected) {
        let is_being_typed = |last: &Token| last.span.end == self.whole.end && last.kind == TokenKind::Word;
        let finished = line.len() - usize::from(line.tokens.last().is_some_and(is_being_typed));
        self.expect(line.slice(finished..), what);
    }

    fn text(&self, span: Span) -> &str {
        let offset = self.whole.start as usize;
        self.text.get(span.start as usize - offset..span.end as usize - offset).unwrap_or_default()
    }

    /// The words as a name: without quotes, if they are one quoted text.
    fn name_of(&self, line: Line) -> Name {
        let text = match line.tokens {
            [only] => only.text.clone(),
            _ => self.text(line.span()).into(),
        };
        let is_quoted = line.tokens.first().is_some_and(|first| first.kind == TokenKind::Quoted);
        Name { text, span: line.span(), is_quoted }
    }

    pub fn optional_name(&self, line: Line, expected: Expected) -> Option<Name> {
        self.expect(line, expected);
        (!line.is_empty()).then(|| self.name_of(line))
    }

    pub fn name(&self, line: Line, wanted: Wanted, expected: Expected) -> Result<Name, Problem> {
        self.optional_name(line, expected).ok_or_else(|| CommandError::Lacks(wanted).at(line.whole))
    }

    /// The rest of the command, just as it was typed.
    pub fn all_after(&self, verb: &Name) -> Result<String, Problem> {
        let text = self.text(Span { start: verb.span.end, ..self.whole }).trim();
        if text.is_empty() { Err(CommandError::Lacks(Wanted::Note).at(self.whole)) } else { Ok(text.into()) }
    }

    fn file(&self, line: Option<Line>) -> Result<Option<Name>, Problem> {
        line.map(|line| line.something(Wanted::File).map(|_| self.name_of(line))).transpose()
    }

    /// The length of the longest start of `line` that is a known name, and that `may_follow` allows to end there.
    fn longest(
        &self,
        line: Line,
        is_known: impl Fn(Word) -> bool,
        may_follow: impl Fn(&Token) -> bool,
    ) -> Option<usize> {
        let may_end = |length: &usize| line.tokens.get(*length).is_none_or(&may_follow);
        let is_name = |length: &usize| self.word_of(line.slice(..*length)).is_some_and(&is_known);
        (1..=line.len().min(LONGEST_NAME)).rev().filter(may_end).find(is_name)
    }

    /// `None` if nothing anywhere has that name.
    fn word_of(&self, line: Line) -> Option<Word> {
        match line.tokens {
            [only] => Word::known(&only.text),
            _ => Word::known(self.text(line.span())),
        }
    }

    pub fn expression(&self, line: Line, wanted: Wanted) -> Result<Expr, Problem> {
        let span = line.something(wanted)?;
        parse_values(self.text(span), span)
    }

    /// Expressions with commas between them.
    fn expressions(&self, line: Line, wanted: Wanted) -> Result<Vec<Expr>, Problem> {
        let all = self.expression(line, wanted)?;
        Ok(match all.kind {
            ExprKind::List(items) if items.len() > 1 && items[0].span.start == all.span.start => items,
            _ => vec![all],
        })
    }

    /// Takes `rolled 9, 12` off the end.
    fn rolled<'t>(&self, line: Line<'t>) -> Result<(Line<'t>, Rolls), Problem> {
        let (before, Some(after)) = line.around(start_of_rolls(line)) else {
            return Ok((line, Rolls::default()));
        };
        let span = after.something(Wanted::Rolls)?;
        let is_misplaced = after.tokens.iter().any(|token| is_sign(token) || token.is("on"));
        let advised = |problem: Problem| if is_misplaced { problem.help(Advice::RollsComeLast) } else { problem };
        let shown = rolls(self.text(span), span).map_err(advised)?;
        Ok((before, Rolls { shown, span: Some(span) }))
    }
}
