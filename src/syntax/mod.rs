//! Text in, trees out. The only module that knows pest.

#[cfg(test)]
mod agreement;
pub(crate) mod ast;
pub(crate) mod command;
mod declarations;
mod detached;
mod dice;
mod errors;
mod expressions;
pub(crate) mod format;
mod input;
pub(crate) mod lexer;
mod literals;
mod members;
mod node;
mod pieces;
pub(crate) mod problems;
mod readings;
mod remarks;
mod statements;
mod tables;

use crate::base::problem::Problem;
use crate::base::source::Span;
use declarations::ItemBuilder;
use expressions::ExprBuilder;
use input::{Input, Mode};
use node::Node;

#[derive(pest_derive::Parser)]
#[grammar = "../grammar/spell.pest"]
struct Grammar;

/// Everything in a file that can be read, and what is wrong with the rest.
#[derive(Default)]
pub(crate) struct Parsed {
    pub declarations: Vec<ast::Declaration>,
    pub problems: Vec<Problem>,
    /// The pieces that could not be read.
    pub skipped: Vec<Span>,
}

pub(crate) fn parse_file(text: &str, span: Span) -> Parsed {
    let mut builder = ItemBuilder::new(Input::new(text, span));
    let mut declarations = Vec::new();
    match builder.file(|_, declaration| declarations.push(declaration)) {
        Ok(()) => Parsed { declarations, problems: builder.exprs.problems, skipped: builder.skipped },
        Err(problem) => Parsed { declarations: Vec::new(), problems: vec![problem], skipped: vec![span] },
    }
}

/// One expression, or several with commas between them as a list.
pub(crate) fn parse_values(text: &str, span: Span) -> Result<ast::Expr, Problem> {
    parse_in(Input::new(text, span))
}

/// What follows `roll`.
pub(crate) fn parse_roll(text: &str, span: Span) -> Result<ast::Expr, Problem> {
    parse_in(Input { text, whole: span, mode: Mode { is_roll: true, is_trial: false } })
}

fn parse_in(input: Input) -> Result<ast::Expr, Problem> {
    let root = input.parse(Rule::only_values)?;
    let mut builder = ExprBuilder::new(input);
    let values = builder.values(root.child(Rule::values));
    builder.finish(values)
}

pub(crate) fn parse_rule_set(text: &str, span: Span) -> Result<ast::RuleSet, Problem> {
    let root = Input::new(text, span).parse(Rule::only_rule_set)?;
    Ok(declarations::rule_set(&root.child(Rule::rule_set)))
}
