//! A run of a command's words, and the ways to cut it.

use super::error::{CommandError, Wanted};
use crate::base::problem::Problem;
use crate::base::source::Span;
use crate::syntax::command::{Token, TokenKind};
use std::ops::{Bound, RangeBounds};

#[derive(Clone, Copy)]
pub(super) struct Line<'t> {
    pub tokens: &'t [Token],
    /// The whole command.
    pub whole: Span,
    /// Nothing of the command comes after it, so it is what completion goes on with.
    pub is_last: bool,
}

impl<'t> Line<'t> {
    pub fn new(tokens: &'t [Token], whole: Span) -> Self {
        Self { tokens, whole, is_last: true }
    }

    pub fn is_empty(self) -> bool {
        self.tokens.is_empty()
    }

    pub fn len(self) -> usize {
        self.tokens.len()
    }

    /// An empty line is at the command's end.
    pub fn span(self) -> Span {
        match (self.tokens.first(), self.tokens.last()) {
            (Some(first), Some(last)) => first.span.to(last.span),
            _ => Span { start: self.whole.end, ..self.whole },
        }
    }

    pub fn slice(self, range: impl RangeBounds<usize>) -> Self {
        let reaches_end = match range.end_bound() {
            Bound::Excluded(&end) => end >= self.len(),
            _ => true,
        };
        let bounds = (range.start_bound().cloned(), range.end_bound().cloned());
        Self { tokens: self.tokens.get(bounds).unwrap_or_default(), is_last: self.is_last && reaches_end, ..self }
    }

    pub fn split_first(self) -> Option<(&'t Token, Self)> {
        Some((self.tokens.first()?, self.slice(1..)))
    }

    /// What follows `word`, if the line starts with it.
    pub fn after(self, word: &str) -> Option<Self> {
        self.split_first().filter(|(first, _)| first.is(word)).map(|(_, rest)| rest)
    }

    pub fn is_just(self, word: &str) -> bool {
        self.after(word).is_some_and(Self::is_empty)
    }

    /// What stands before and after a token, if there is one.
    pub fn around(self, at: Option<usize>) -> (Self, Option<Self>) {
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

    pub fn without_last_comma(self) -> Self {
        match self.tokens {
            [before @ .., Token { kind: TokenKind::Comma, .. }] => self.slice(..before.len()),
            _ => self,
        }
    }

    pub fn nothing(self) -> Result<(), Problem> {
        if self.is_empty() { Ok(()) } else { Err(CommandError::LeftOver.at(self.span())) }
    }

    pub fn something(self, wanted: Wanted) -> Result<Span, Problem> {
        if self.is_empty() { Err(CommandError::Lacks(wanted).at(self.whole)) } else { Ok(self.span()) }
    }

    /// A leading whole number, and the rest.
    pub fn count(self) -> Option<(usize, Self)> {
        let (first, mut rest) = self.split_first().filter(|(first, _)| first.kind == TokenKind::Word)?;
        let first_digits = first.text.trim_start_matches('#');
        if !first_digits.starts_with(|letter: char| letter.is_ascii_digit()) {
            return None;
        }
        let mut digits = first_digits.replace('_', "");
        let mut end = first.span.end;
        // A count is never a list, so `10,000` is one.
        while let [Token { kind: TokenKind::Comma, .. }, group, ..] = rest.tokens
            && group.span.start == end + 1
            && group.text.len() == 3
        {
            digits += &group.text;
            end = group.span.end;
            rest = rest.slice(2..);
        }
        digits.bytes().all(|byte| byte.is_ascii_digit()).then(|| (digits.parse().unwrap_or(usize::MAX), rest))
    }

    /// `N WORD ...`, as in `3 rounds of`: the number, and the rest.
    pub fn counted(self, words: &[&str]) -> Option<(usize, Self)> {
        let (count, rest) = self.count()?;
        Some((count, words.iter().try_fold(rest, |rest, word| rest.after(word))?))
    }
}

pub(super) fn is_sign(token: &Token) -> bool {
    matches!(token.kind, TokenKind::Assign(_))
}
