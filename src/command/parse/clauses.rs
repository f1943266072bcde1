//! Cuts a question at its keywords, but not inside an expression, or a name such as Wall of Fire.

use super::Parser;
use crate::base::problem::Problem;
use crate::command::error::CommandError;
use crate::command::line::{Line, is_sign};
use crate::syntax::command::{Token, TokenKind};

/// Words that start a clause of some question.
const KEYWORDS: [&str; 9] = ["then", "for", "under", "vs", "over", "if", "to", "exactly", "of"];

pub(super) struct Clause<'t> {
    pub keyword: &'static str,
    pub line: Line<'t>,
}

pub(super) struct Clauses<'t> {
    /// What stands before the first keyword.
    pub head: Line<'t>,
    pub rest: Vec<Clause<'t>>,
}

/// The place of each keyword that starts a clause. One that belongs to an expression, or names an option, does not.
fn starts(tokens: &[Token], keywords: &[&'static str]) -> Vec<(usize, &'static str)> {
    let mut starts = Vec::new();
    let mut depth = 0_usize;
    let mut open_ifs = 0_usize;
    for (at, token) in tokens.iter().enumerate().filter(|(_, token)| token.kind == TokenKind::Word) {
        let is_option = tokens.get(at + 1).is_some_and(is_sign);
        let is_up_to = token.is("to") && tokens[..at].last().is_some_and(|before| before.is("up"));
        match keywords.iter().find(|word| token.is(word)) {
            _ if depth > 0 || is_option || is_up_to => {}
            None if token.is("if") => open_ifs += 1,
            Some(&"then") if open_ifs > 0 => open_ifs -= 1,
            Some(keyword) => starts.push((at, *keyword)),
            None => {}
        }
        depth += token.text.matches(['(', '[', '{']).count();
        depth = depth.saturating_sub(token.text.matches([')', ']', '}']).count());
    }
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
    let comes_before_name =
        |last: &Token| last.is("on") || last.kind == TokenKind::Comma || parser.names.is_action(&last.text);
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
