//! A piece of text on its way through the grammar, behind the guard against deep nesting.

use super::lexer::{Kind, lexemes};
use super::problems::SyntaxError;
use super::{Grammar, Node, Rule, errors};
use crate::base::limits;
use crate::base::problem::Problem;
use crate::base::source::Span;
use pest::Parser;

#[derive(Clone, Copy)]
pub(super) struct Input<'a> {
    pub text: &'a str,
    /// Where `text` lies in its source.
    pub whole: Span,
    pub mode: Mode,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Mode {
    /// After `roll`, where a bare word is a label.
    pub is_roll: bool,
    /// The text is a correction, being tried before it is offered.
    pub is_trial: bool,
}

impl<'a> Input<'a> {
    pub fn new(text: &'a str, whole: Span) -> Self {
        Self { text, whole, mode: Mode::default() }
    }

    pub fn parse(self, rule: Rule) -> Result<Node<'a>, Problem> {
        self.check_depth()?;
        self.parse_from(0, rule)
    }

    /// The caller has checked the depth.
    pub fn parse_from(self, at: usize, rule: Rule) -> Result<Node<'a>, Problem> {
        let rest = Self { text: &self.text[at..], whole: self.whole.part(at, self.text.len()), ..self };
        let mut pairs = Grammar::parse(rule, rest.text).map_err(|error| errors::explain(&error, rest))?;
        let root = pairs.next().ok_or_else(|| Problem::of(SyntaxError::Empty).at(rest.whole))?;
        Ok(Node::new(root, rest.whole))
    }

    /// What `rule` matches at `at`, if anything.
    pub fn match_at(self, at: usize, rule: Rule) -> Option<Node<'a>> {
        let root = Grammar::parse(rule, &self.text[at..]).ok()?.next()?;
        Some(Node::new(root, self.whole.part(at, self.text.len())))
    }

    /// Finds brackets nested past the limit before the parser can recurse into them.
    pub fn check_depth(self) -> Result<(), Problem> {
        // A command seldom has enough brackets to be worth lexing.
        if self.text.bytes().filter(|byte| b"([{".contains(byte)).nth(limits::NESTING).is_none() {
            return Ok(());
        }
        let mut depth = 0_usize;
        for lexeme in lexemes(self.text) {
            match lexeme.kind {
                Kind::Open if depth == limits::NESTING => {
                    return Err(Problem::of(SyntaxError::TooDeep).at(self.whole.part(lexeme.start, lexeme.end())));
                }
                Kind::Open => depth += 1,
                Kind::Close => depth = depth.saturating_sub(1),
                _ => {}
            }
        }
        Ok(())
    }

    /// Where `span` starts in `text`.
    pub fn offset(self, span: Span) -> usize {
        (span.start - self.whole.start) as usize
    }

    pub fn written(self, span: Span) -> &'a str {
        let start = self.offset(span);
        &self.text[start..start + span.range().len()]
    }

    pub fn before(self, span: Span) -> &'a str {
        &self.text[..self.offset(span)]
    }

    pub fn after(self, span: Span) -> &'a str {
        &self.text[(span.end - self.whole.start) as usize..]
    }

    /// The text of `whole`, with `part` of it replaced.
    pub fn replacing(self, whole: Span, part: Span, with: &str) -> String {
        let before = self.written(Span { end: part.start, ..whole });
        let after = self.written(Span { start: part.end, ..whole });
        format!("{before}{with}{after}")
    }
}
