//! Cuts a question at its keywords, but not inside a name such as Wall of Fire.

use super::Table;
use super::error::Attempt;
use super::line::Line;
use crate::base::code::Code;
use crate::base::problem::Problem;
use crate::syntax::command::{Token, TokenKind};

/// Words that start a clause of these commands.
const KEYWORDS: [&str; 9] = ["then", "for", "under", "vs", "over", "if", "to", "exactly", "of"];

/// A command's clauses, by the word that starts each.
pub(super) struct Clauses<'t> {
    pub head: Line<'t>,
    rest: Vec<(&'static str, Line<'t>)>,
}

/// The place of each keyword that starts a clause. One that belongs to an expression, or names an option, does not.
fn starts(tokens: &[Token], keywords: &[&'static str]) -> Vec<(usize, &'static str)> {
    let mut starts = Vec::new();
    let mut depth = 0_usize;
    let mut open_ifs = 0_usize;
    for (at, token) in tokens.iter().enumerate().filter(|(_, token)| token.kind == TokenKind::Word) {
        let is_option = tokens.get(at + 1).is_some_and(|next| matches!(next.kind, TokenKind::Assign(_)));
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
        let ends = starts.iter().map(|start| start.0).chain([line.tokens.len()]);
        Self {
            head: line.slice(..ends.clone().next().unwrap_or(0)),
            rest: starts.iter().zip(ends.skip(1)).map(|(&(at, word), end)| (word, line.slice(at + 1..end))).collect(),
        }
    }

    pub fn all(&self, keyword: &'static str) -> impl Iterator<Item = Line<'t>> + '_ {
        self.rest.iter().filter(move |clause| clause.0 == keyword).map(|clause| clause.1)
    }

    pub fn in_order(&self) -> impl Iterator<Item = (&'static str, Line<'t>)> + '_ {
        self.rest.iter().copied()
    }

    pub fn one(&self, keyword: &'static str) -> Attempt<Option<Line<'t>>> {
        match self.all(keyword).nth(1) {
            Some(second) => {
                Err(Problem::new(Code::Duplicate, format!("`{keyword}` is given twice")).at(second.span()).into())
            }
            None => Ok(self.all(keyword).next()),
        }
    }
}

impl Table {
    /// The tokens, with each name that holds a keyword made into one.
    pub(super) fn with_names_whole(&self, mut line: Line) -> Vec<Token> {
        let is_known = |name| {
            (self.program().systems.iter().any(|system| system.spells.contains_key(&name))
                || self.program().people.contains_key(&name))
            .then_some(())
        };
        let has_keyword = |line: Line| line.tokens.iter().any(|token| KEYWORDS.iter().any(|word| token.is(word)));
        let mut tokens = Vec::new();
        while let Some((first, rest)) = line.split_first() {
            let may_be_name = tokens
                .last()
                .is_some_and(|last: &Token| last.is("on") || last.kind == TokenKind::Comma || self.is_action(last));
            let found = (may_be_name && has_keyword(line)).then(|| self.longest(line, is_known, |_| true)).flatten();
            let name = found
                .map(|((), after)| line.slice(..line.tokens.len() - after.tokens.len()))
                .filter(|name| has_keyword(*name));
            tokens.push(name.map_or(first.clone(), |name| Token {
                kind: TokenKind::Quoted,
                text: self.name_in(name).into(),
                span: name.span(),
            }));
            line = name.map_or(rest, |name| line.slice(name.tokens.len()..));
        }
        tokens
    }
}
