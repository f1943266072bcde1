//! Commands as raw words. Names need no quotes, so only the library can say where one ends.

use super::{ExprBuilder, Grammar, Input, Node, Rule, statements};
use crate::base::dice::Shown;
use crate::base::problem::Problem;
use crate::base::source::Span;
use crate::base::value::Arithmetic;
use pest::Parser;
use std::sync::Arc;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum TokenKind {
    Word,
    Quoted,
    Comma,
    /// `=`, or `+=` and `-=` with their arithmetic.
    Assign(Option<Arithmetic>),
}

#[derive(Clone, Debug)]
pub(crate) struct Token {
    pub kind: TokenKind,
    /// Without quotes.
    pub text: Arc<str>,
    pub span: Span,
}

impl Token {
    pub fn is(&self, word: &str) -> bool {
        self.kind == TokenKind::Word && self.text.eq_ignore_ascii_case(word)
    }

    pub fn starts_with_dice(&self) -> bool {
        self.kind == TokenKind::Word
            && self.text.contains(['d', 'D'])
            && Grammar::parse(Rule::dice_head, &self.text).is_ok()
    }
}

pub(crate) fn tokens(text: &str, span: Span) -> Result<Vec<Token>, Problem> {
    let token = |node: Node| {
        let kind = match node.rule() {
            Rule::text => return Some(Token { kind: TokenKind::Quoted, text: node.as_text().text, span: node.span() }),
            Rule::raw_word => TokenKind::Word,
            Rule::separator => TokenKind::Comma,
            Rule::assigner => TokenKind::Assign(statements::operator(node.text())),
            _ => return None,
        };
        Some(Token { kind, text: node.text().into(), span: node.span() })
    };
    let root = Input::new(text, span).parse(Rule::command)?;
    Ok(root.children().filter_map(token).collect())
}

/// A sign alone is a face of a Fate die.
fn face(text: &str) -> i64 {
    match text {
        "+" => 1,
        "-" | "−" | "–" => -1,
        _ => super::dice::figure(text),
    }
}

/// What follows `rolled`.
pub(crate) fn rolls(text: &str, span: Span) -> Result<Vec<Shown>, Problem> {
    let faces = |node: Node| match node.rule() {
        Rule::fate_faces => node.text().split_inclusive(|_| true).map(face).collect(),
        Rule::face => vec![face(node.text())],
        _ => Vec::new(),
    };
    let thing = |node: Node| match node.rule() {
        Rule::text => Some(node.as_text().text.to_string()),
        Rule::thing => Some(node.text().to_owned()),
        _ => None,
    };
    let roll = |node: Node| match node.inner().rule() {
        Rule::faces => Shown::Faces(node.inner().children().flat_map(faces).collect()),
        Rule::things => Shown::Things(node.inner().children().filter_map(thing).collect()),
        Rule::left_to_chance => Shown::Chance,
        _ => Shown::Total(face(node.text())),
    };
    let root = Input::new(text, span).parse(Rule::only_rolls)?;
    Ok(root.all(Rule::roll).map(roll).collect())
}

/// The left side of `set`, where a character's name needs no quotes.
pub(crate) fn place(text: &str, span: Span) -> Result<super::ast::Expr, Problem> {
    let input = Input::new(text, span);
    let root = input.parse(Rule::only_place)?;
    let mut builder = ExprBuilder::new(input);
    let place = builder.expression(root.child(Rule::loose_place));
    builder.finish(place)
}
