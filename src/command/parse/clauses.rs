//! Cuts a question at its keywords, but not inside an expression, or a name such as Wall of Fire.

use super::Parser;
use crate::base::problem::Problem;
use crate::command::error::CommandError;
use crate::command::line::{Line, is_sign};
use crate::syntax::command::{Token, TokenKind};

/// Words that start a clause of some question.
const KEYWORDS: [&str; 10] = ["then", "for", "under", "vs", "over", "if", "until", "to", "exactly", "of"];

pub(super) struct Clause<'t> {
    pub keyword: &'static str,
    pub line: Line<'t>,
}

pub(super) struct Clauses<'t> {
    /// What stands before the first keyword.
    pub head: Line<'t>,
    pub rest: Vec<Clause<'t>>,
}

/// The places of the words that are outside brackets.
fn outer_words(tokens: &[Token]) -> Vec<usize> {
    let mut depth = 0_usize;
    let mut words = Vec::new();
    for (at, token) in tokens.iter().enumerate().filter(|(_, token)| token.kind == TokenKind::Word) {
        words.extend((depth == 0).then_some(at));
        depth += token.text.matches(['(', '[', '{']).count();
        depth = depth.saturating_sub(token.text.matches([')', ']', '}']).count());
    }
    words
}

/// The place of each keyword that starts a clause. One that belongs to an expression, or names an option, does not.
fn starts(tokens: &[Token], keywords: &[&'static str]) -> Vec<(usize, &'static str)> {
    let mut starts = Vec::new();
    // From the end, since an `if` is an expression's only if an `else` follows.
    let mut open_elses = 0_usize;
    for at in outer_words(tokens).into_iter().rev() {
        let token = &tokens[at];
        let before = tokens[..at].last();
        let is_option = tokens.get(at + 1).is_some_and(is_sign);
        let is_value = token.is("until") && before.is_some_and(|before| is_sign(before) || before.is("is"));
        let is_up_to = token.is("to") && before.is_some_and(|before| before.is("up"));
        match keywords.iter().find(|word| token.is(word)) {
            _ if is_option || is_value || is_up_to => {}
            _ if token.is("else") => open_elses += 1,
            _ if token.is("if") && open_elses > 0 => open_elses -= 1,
            Some(&"then") if open_elses > 0 => {}
            keyword => starts.extend(keyword.map(|&keyword| (at, keyword))),
        }
    }
    starts.reverse();
    starts
}

impl<'t> Clauses<'t> {
    pub fn new(line: Line<'t>, keywords: &[&'static str]) -> Self {
        let starts = starts(line.tokens, keywords);
        let end_before = |index: usize| starts.get(index).map_or(line.len(), |&(at, _)| at);
        let clause = |(index, &(at, keyword))| Clause { keyword, line: line.slice(at + 1..end_before(index + 1)) };
        Self { head: line.slice(..end_before(0)), rest: starts.iter().enumerate().map(clause).collect() }
    }

    pub fn all(&self, keyword: &'static str) -> impl Iterator<Item = Line<'t>> + '_ {
        self.rest.iter().filter(move |clause| clause.keyword == keyword).map(|clause| clause.line)
    }

    pub fn one(&self, keyword: &'static str) -> Result<Option<Line<'t>>, Problem> {
        match self.all(keyword).nth(1) {
            Some(second) => Err(CommandError::ClauseTwice { keyword }.at(second.span())),
            None => Ok(self.all(keyword).next()),
        }
    }
}

/// The tokens, with each name that holds a keyword made into one.
pub(super) fn with_names_whole(parser: &Parser, mut line: Line) -> Vec<Token> {
    let is_known = |name| parser.names.is_spell(name) || parser.names.is_sheet(name);
    let has_keyword = |line: Line| line.tokens.iter().any(|token| KEYWORDS.iter().any(|word| token.is(word)));
    let comes_before_name = |last: &Token| {
        last.is("on") || last.is("as") || last.kind == TokenKind::Comma || parser.names.is_action(&last.text)
    };
    let mut tokens: Vec<Token> = Vec::new();
    while let Some(first) = line.tokens.first() {
        let may_be_name = tokens.last().is_some_and(comes_before_name) && has_keyword(line);
        let length = may_be_name.then(|| parser.longest(line, is_known, |_| true)).flatten();
        match length.map(|length| line.slice(..length)).filter(|name| has_keyword(*name)) {
            Some(name) => {
                tokens.push(Token { kind: TokenKind::Quoted, text: parser.name_of(name).text, span: name.span() });
                line = line.slice(name.len()..);
            }
            None => {
                tokens.push(first.clone());
                line = line.slice(1..);
            }
        }
    }
    tokens
}
