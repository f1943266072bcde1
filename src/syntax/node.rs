//! A pest pair that knows its place in the file, with its children found by rule.

use super::Rule;
use super::ast::{Name, Text};
use crate::base::source::Span;
use crate::base::value::Word;
use pest::iterators::Pair;

#[derive(Clone)]
pub(super) struct Node<'a> {
    pub pair: Pair<'a, Rule>,
    /// Where the text that was given to pest lies.
    pub whole: Span,
}

impl<'a> Node<'a> {
    pub fn new(pair: Pair<'a, Rule>, whole: Span) -> Self {
        Self { pair, whole }
    }

    pub fn rule(&self) -> Rule {
        self.pair.as_rule()
    }

    pub fn text(&self) -> &'a str {
        self.pair.as_str().trim_end()
    }

    /// In its source.
    pub fn start(&self) -> usize {
        self.whole.start as usize + self.pair.as_span().start()
    }

    pub fn span(&self) -> Span {
        let piece = self.pair.as_span();
        self.whole.part(piece.start(), piece.start() + piece.as_str().trim_end().len())
    }

    /// Without the comment that the grammar may have passed over at its end.
    pub fn code_span(&self) -> Span {
        let code = super::lexer::lexemes(self.text()).filter(|lexeme| lexeme.kind != super::lexer::Kind::Comment);
        self.span().part(0, code.last().map_or(0, |last| last.end()))
    }

    pub fn children(&self) -> impl DoubleEndedIterator<Item = Node<'a>> + use<'a> {
        let whole = self.whole;
        self.pair.clone().into_inner().map(move |pair| Node { pair, whole })
    }

    pub fn all(&self, rule: Rule) -> impl Iterator<Item = Node<'a>> + use<'a> {
        self.children().filter(move |child| child.rule() == rule)
    }

    pub fn find(&self, rule: Rule) -> Option<Self> {
        self.all(rule).next()
    }

    pub fn has(&self, rule: Rule) -> bool {
        self.find(rule).is_some()
    }

    /// A child that the grammar guarantees.
    pub fn child(&self, rule: Rule) -> Self {
        self.find(rule).unwrap_or_else(|| unreachable!("the grammar gives {:?} a {rule:?}", self.rule()))
    }

    /// The first child, where the grammar guarantees one.
    pub fn inner(&self) -> Self {
        self.children().next().unwrap_or_else(|| unreachable!("the grammar gives {:?} a child", self.rule()))
    }

    pub fn as_name(&self) -> Name {
        Name { word: Word::new(self.text()), span: self.span() }
    }

    pub fn name(&self) -> Name {
        self.child(Rule::name).as_name()
    }

    pub fn names(&self) -> Vec<Name> {
        self.all(Rule::name).map(|name| name.as_name()).collect()
    }

    pub fn as_text(&self) -> Text {
        let mut inside = self.text().chars();
        inside.next();
        inside.next_back();
        if !inside.as_str().contains('\\') {
            return Text { text: inside.as_str().into(), span: self.span() };
        }
        let mut text = String::with_capacity(inside.as_str().len());
        while let Some(letter) = inside.next() {
            match (letter, inside.clone().next()) {
                ('\\', Some(escaped @ ('"' | '\\' | 'n'))) => {
                    text.push(if escaped == 'n' { '\n' } else { escaped });
                    inside.next();
                }
                _ => text.push(letter),
            }
        }
        Text { text: text.into(), span: self.span() }
    }

    pub fn quoted(&self) -> Option<Text> {
        self.find(Rule::text).map(|text| text.as_text())
    }
}
