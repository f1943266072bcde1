//! Text in, trees out. The only module that knows pest.

pub(crate) mod ast;
pub(crate) mod command;
mod declarations;
mod dice;
mod errors;
mod expressions;
pub(crate) mod format;
pub(crate) mod lexer;
mod members;
mod node;
pub(crate) mod pieces;
mod readings;
mod remarks;
mod statements;

use crate::base::code::Code;
use crate::base::limits;
use crate::base::problem::Problem;
use crate::base::source::Span;
use node::Node;
use pest::Parser;

#[derive(pest_derive::Parser)]
#[grammar = "../grammar/spell.pest"]
struct Grammar;

/// Builds trees from one piece of text, and collects its mistakes.
struct Builder<'a> {
    text: &'a str,
    /// Where `text` lies in its source.
    whole: Span,
    depth: usize,
    terms: usize,
    problems: Vec<Problem>,
    skipped: Vec<Span>,
    mode: Mode,
    /// Labels and the like, waiting for the expression that they stand in to be whole.
    remarks: Vec<remarks::Remark>,
}

#[derive(Clone, Copy, Default)]
struct Mode {
    /// After `roll`, where a bare word is a label.
    is_roll: bool,
    /// The text is a correction, being tried before it is offered.
    is_trial: bool,
}

/// Everything in a file that can be read, and what is wrong with the rest.
#[derive(Default)]
pub(crate) struct Parsed {
    pub declarations: Vec<ast::Declaration>,
    pub problems: Vec<Problem>,
    /// The pieces that could not be read.
    pub skipped: Vec<Span>,
}

impl<'a> Builder<'a> {
    fn new(text: &'a str, whole: Span) -> Self {
        Self {
            text,
            whole,
            depth: 0,
            terms: 0,
            problems: Vec::new(),
            skipped: Vec::new(),
            mode: Mode::default(),
            remarks: Vec::new(),
        }
    }

    fn offers(&self) -> readings::Offers<'a> {
        readings::Offers { text: self.text, whole: self.whole, mode: self.mode }
    }

    fn parse(&self, rule: Rule) -> Result<Node<'a>, Problem> {
        self.check_depth().and_then(|()| self.parse_from(0, rule))
    }

    fn parse_from(&self, at: usize, rule: Rule) -> Result<Node<'a>, Problem> {
        let (text, span) = (&self.text[at..], self.whole.part(at, self.text.len()));
        let mut pairs = Grammar::parse(rule, text).map_err(|error| errors::explain(&error, text, span))?;
        let root = pairs.next().ok_or_else(|| Problem::new(Code::Syntax, "there is nothing to read here").at(span))?;
        Ok(Node::new(root, span))
    }

    fn check_depth(&self) -> Result<(), Problem> {
        too_deep(self.text).map_or(Ok(()), |at| Err(errors::too_deep(self.whole.part(at, at + 1))))
    }

    /// Parses a file one declaration at a time: pest's record of a whole one would be ten times its size.
    fn file(&mut self, mut visit: impl FnMut(&Node<'a>, ast::Declaration)) -> Result<(), Problem> {
        self.check_depth()?;
        let mut at = 0;
        loop {
            let root = self.parse_from(at, Rule::next_in_file)?;
            let next = root.inner();
            match next.rule() {
                Rule::declaration => visit(&root, self.declaration(next.inner())),
                Rule::broken_declaration => self.report_broken(&next, Rule::only_declaration),
                _ => return Ok(()),
            }
            at += root.pair.as_span().end();
        }
    }

    /// Reports a piece that the grammar skipped, by parsing it alone.
    fn report_broken(&mut self, piece: &Node, alone: Rule) {
        self.skipped.push(piece.span());
        let unreadable = Problem::new(Code::Syntax, "this cannot be read").at(piece.span());
        self.problems.push(Builder::new(piece.text(), piece.span()).parse(alone).err().unwrap_or(unreadable));
    }

    /// Parses a piece in which any mistake is fatal.
    fn alone<T>(
        text: &'a str,
        span: Span,
        rule: Rule,
        build: impl FnOnce(&mut Self, Node<'a>) -> T,
    ) -> Result<T, Problem> {
        let mut builder = Self::new(text, span);
        let root = builder.parse(rule)?;
        let built = build(&mut builder, root);
        builder.problems.into_iter().next().map_or(Ok(built), Err)
    }
}

pub(crate) fn parse_file(text: &str, span: Span) -> Parsed {
    let (mut builder, mut declarations) = (Builder::new(text, span), Vec::new());
    match builder.file(|_, declaration| declarations.push(declaration)) {
        Ok(()) => Parsed { declarations, problems: builder.problems, skipped: builder.skipped },
        Err(problem) => Parsed { declarations: Vec::new(), problems: vec![problem], skipped: vec![span] },
    }
}

/// One expression, or several with commas between them as a list.
pub(crate) fn parse_values(text: &str, span: Span) -> Result<ast::Expr, Problem> {
    parse_in(Mode::default(), text, span)
}

/// What follows `roll`.
pub(crate) fn parse_roll(text: &str, span: Span) -> Result<ast::Expr, Problem> {
    parse_in(Mode { is_roll: true, is_trial: false }, text, span)
}

fn parse_in(mode: Mode, text: &str, span: Span) -> Result<ast::Expr, Problem> {
    Builder::alone(text, span, Rule::only_values, |builder, root| {
        builder.mode = mode;
        builder.values(root.child(Rule::values))
    })
}

pub(crate) fn parse_rule_set(text: &str, span: Span) -> Result<ast::RuleSet, Problem> {
    Builder::alone(text, span, Rule::only_rule_set, |_, root| declarations::rule_set(&root.child(Rule::rule_set)))
}

/// Finds brackets nested past the limit before the parser can recurse into them.
fn too_deep(text: &str) -> Option<usize> {
    let mut depth = 0_usize;
    for lexeme in lexer::lexemes(text) {
        match lexeme.kind {
            lexer::Kind::Open if depth == limits::NESTING => return Some(lexeme.start),
            lexer::Kind::Open => depth += 1,
            lexer::Kind::Close => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    None
}
