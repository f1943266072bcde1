//! A run of a command's words, and the ways to cut it.

use super::Table;
use super::error::Attempt;
use crate::base::code::Code;
use crate::base::dice::Shown;
use crate::base::problem::Problem;
use crate::base::source::Span;
use crate::base::value::Word;
use crate::syntax::command::{Token, TokenKind, rolls};

#[derive(Clone, Copy)]
pub(super) struct Line<'t> {
    pub tokens: &'t [Token],
    /// The whole command.
    pub whole: Span,
}

/// `name=value`
#[derive(Clone, Copy)]
pub(super) struct Setting<'t> {
    pub name: &'t Token,
    pub value: Line<'t>,
}

impl<'t> Line<'t> {
    pub fn new(tokens: &'t [Token], whole: Span) -> Self {
        Self { tokens, whole }
    }

    pub fn is_empty(self) -> bool {
        self.tokens.is_empty()
    }

    /// An empty line is at the command's end.
    pub fn span(self) -> Span {
        self.tokens
            .first()
            .zip(self.tokens.last())
            .map_or(Span { start: self.whole.end, ..self.whole }, |(first, last)| first.span.to(last.span))
    }

    pub fn slice(self, range: impl std::slice::SliceIndex<[Token], Output = [Token]>) -> Self {
        Self { tokens: self.tokens.get(range).unwrap_or_default(), ..self }
    }

    pub fn split_first(self) -> Option<(&'t Token, Self)> {
        Some((self.tokens.first()?, self.slice(1..)))
    }

    /// What follows `word`, if the line starts with it.
    pub fn after(self, word: &str) -> Option<Self> {
        self.split_first().filter(|(first, _)| first.is(word)).map(|(_, rest)| rest)
    }

    /// What follows `roll`, which may be left out before dice.
    pub fn after_roll(self) -> Option<Self> {
        self.after("roll").or(self.tokens.first().filter(|first| first.starts_with_dice()).map(|_| self))
    }

    fn around(self, at: Option<usize>) -> (Self, Option<Self>) {
        at.map_or((self, None), |at| (self.slice(..at), Some(self.slice(at + 1..))))
    }

    /// Cuts at the last `word`.
    pub fn cut(self, word: &str) -> (Self, Option<Self>) {
        self.around(self.tokens.iter().rposition(|token| token.is(word)))
    }

    /// Cuts at a `#`, which makes the rest of a roll its label.
    pub fn cut_label(self) -> (Self, Option<Span>) {
        let starts_label = |token: &Token| {
            let label = token.text.strip_prefix('#').filter(|_| token.kind == TokenKind::Word);
            label.is_some_and(|label| !label.starts_with(|next: char| next.is_ascii_digit()))
        };
        let Some(at) = self.tokens.iter().position(starts_label) else { return (self, None) };
        (self.slice(..at), Some(Span { start: self.tokens[at].span.start + 1, ..self.whole }))
    }

    pub fn nothing(self) -> Attempt<()> {
        if self.is_empty() {
            Ok(())
        } else {
            Err(Problem::new(Code::Syntax, "this is left over").at(self.span()).into())
        }
    }

    pub fn something(self, wanted: &str) -> Attempt<Span> {
        if self.is_empty() {
            Err(Problem::new(Code::Syntax, format!("this needs {wanted}")).at(self.whole).into())
        } else {
            Ok(self.span())
        }
    }

    /// A leading whole number, and the rest.
    pub fn count(self) -> Option<(usize, Self)> {
        let (first, mut rest) = self.split_first()?;
        let (mut digits, mut end) = (first.text.trim_start_matches('#').replace('_', ""), first.span.end);
        // A count is never a list, so `10,000` is one.
        while let [Token { kind: TokenKind::Comma, .. }, group, ..] = rest.tokens
            && (group.span.start, group.text.len()) == (end + 1, 3)
        {
            (digits, end, rest) = (digits + &*group.text, group.span.end, rest.slice(2..));
        }
        let is_number =
            first.kind == TokenKind::Word && !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit());
        is_number.then(|| (digits.parse().unwrap_or(usize::MAX), rest))
    }

    /// What comes before the first `name=`, and each setting from there on.
    pub fn settings(self) -> Attempt<(Self, Vec<Setting<'t>>)> {
        let signs: Vec<usize> =
            (0..self.tokens.len()).filter(|&at| matches!(self.tokens[at].kind, TokenKind::Assign(_))).collect();
        let mut settings: Vec<Setting> = Vec::new();
        for (index, &at) in signs.iter().enumerate() {
            let name = at.checked_sub(1).map(|name| &self.tokens[name]).filter(|name| name.kind == TokenKind::Word);
            let mut value = self.slice(at + 1..signs.get(index + 1).map_or(self.tokens.len(), |next| next - 1));
            if let [before @ .., Token { kind: TokenKind::Comma, .. }] = value.tokens {
                value.tokens = before;
            }
            let (Some(name), TokenKind::Assign(None), false) = (name, &self.tokens[at].kind, value.is_empty()) else {
                return Err(Problem::new(Code::Syntax, "an option is written `name=value`")
                    .at(self.tokens[at].span)
                    .into());
            };
            if let Some(earlier) = settings.iter().find(|earlier| earlier.name.is(&name.text)) {
                let problem = Problem::new(Code::Duplicate, format!("`{}` is given twice", name.text));
                return Err(problem.mark(name.span, "again here").mark(earlier.name.span, "first here").into());
            }
            settings.push(Setting { name, value });
        }
        Ok((self.slice(..signs.first().map_or(self.tokens.len(), |first| first - 1)), settings))
    }
}

impl Table {
    /// The words as a name: without quotes, if they are one quoted text.
    pub(super) fn name_in<'a>(&'a self, line: Line<'a>) -> &'a str {
        match line.tokens {
            [only] => &only.text,
            _ => self.text(line.span()),
        }
    }

    /// The longest start of `line` that `find` knows and that `may_follow` allows, with what is left.
    pub(super) fn longest<'t, T>(
        &self,
        line: Line<'t>,
        find: impl Fn(Word) -> Option<T>,
        may_follow: impl Fn(&Token) -> bool,
    ) -> Option<(T, Line<'t>)> {
        let lengths =
            (1..=line.tokens.len().min(40)).rev().filter(|&length| line.tokens.get(length).is_none_or(&may_follow));
        lengths
            .into_iter()
            .find_map(|length| Some((find(Word::known(self.name_in(line.slice(..length)))?)?, line.slice(length..))))
    }

    /// Takes `rolled 9, 12` off the end.
    pub(super) fn rolled<'t>(&self, line: Line<'t>) -> Attempt<(Line<'t>, Vec<Shown>)> {
        let starts_rolls = |at: &usize| {
            line.tokens[*at].is("rolled")
                && line.tokens.get(at + 1).is_none_or(|next| {
                    !next.text.starts_with(char::is_alphabetic) && !matches!(next.kind, TokenKind::Assign(_))
                })
        };
        let (before, Some(after)) = line.around((0..line.tokens.len()).find(starts_rolls)) else {
            return Ok((line, Vec::new()));
        };
        let span = after.something("what the dice showed, as in `rolled 9`")?;
        let misplaced = after.tokens.iter().any(|token| matches!(token.kind, TokenKind::Assign(_)) || token.is("on"));
        let rolls = rolls(self.text(span), span)
            .map_err(|problem| if misplaced { problem.help("`rolled` comes last") } else { problem })?;
        Ok((before, rolls))
    }
}
