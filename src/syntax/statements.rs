//! The statements of steps, procedures and plain effects.

use super::ast::{Statement, StatementKind};
use super::members::refusal;
use super::problems::SyntaxError;
use super::{ItemBuilder, Node, Rule};
use crate::base::limits;
use crate::base::problem::Problem;
use crate::base::value::{Arithmetic, AssignMode};

/// The arithmetic that `+=` or `-=` stands for.
pub(super) fn operator(assigner: &str) -> Option<Arithmetic> {
    match assigner {
        "=" => None,
        "+=" => Some(Arithmetic::Add),
        _ => Some(Arithmetic::Subtract),
    }
}

impl ItemBuilder<'_> {
    /// The statements in the braces of `parent`, if it has any.
    pub(super) fn statements_in(&mut self, parent: &Node) -> Vec<Statement> {
        parent.find(Rule::statements).map(|block| self.statements(block)).unwrap_or_default()
    }

    fn statements(&mut self, block: Node) -> Vec<Statement> {
        let mut statements = Vec::new();
        for node in block.children() {
            match node.rule() {
                Rule::statement => statements.push(self.statement(node.inner())),
                Rule::broken => self.report_broken(&node, Rule::only_statement),
                _ => {}
            }
        }
        statements
    }

    fn statement(&mut self, node: Node) -> Statement {
        let node = &node;
        let expression =
            |this: &mut Self, index| node.all(Rule::expression).nth(index).map(|found| this.exprs.expression(found));
        let aimed = |this: &mut Self| node.find(Rule::aimed).map(|clause| this.exprs.expression_in(&clause));
        let place = |this: &mut Self| this.exprs.expression(node.child(Rule::place));
        let kind = match node.rule() {
            Rule::let_value => StatementKind::Let(node.names(), self.exprs.expression_in(node)),
            Rule::var => StatementKind::Var(
                node.name(),
                node.find(Rule::domain).map(|domain| self.exprs.domain(domain)),
                self.exprs.expression_in(node),
            ),
            Rule::if_else => {
                StatementKind::If(self.exprs.expression_in(node), self.statements_in(node), self.otherwise(node))
            }
            Rule::for_each => StatementKind::For(
                self.exprs.generator(node.child(Rule::generator)),
                expression(self, 0),
                self.statements_in(node),
            ),
            Rule::repeat => StatementKind::Repeat {
                times: self.exprs.expression_in(node),
                condition: expression(self, 1),
                body: self.statements_in(node),
            },
            Rule::start => StatementKind::Start {
                place: place(self),
                on: aimed(self),
                lasting: expression(self, 0),
                entries: self.entries(node),
            },
            Rule::add_part => StatementKind::AddPart(place(self), self.entries(node)),
            Rule::end_it => StatementKind::End(self.exprs.expression_in(node)),
            Rule::fire => StatementKind::Fire(node.name(), aimed(self)),
            Rule::say => StatementKind::Say(node.child(Rule::text).as_text()),
            Rule::refuse => StatementKind::Refuse(refusal(node)),
            Rule::offer => StatementKind::Offer { action: node.name(), goal: node.names()[1] },
            Rule::shift => StatementKind::Assign {
                place: place(self),
                operator: Some(if node.has(Rule::k_raise) { Arithmetic::Add } else { Arithmetic::Subtract }),
                value: self.exprs.expression_in(node),
                mode: AssignMode::Clamped,
            },
            Rule::assign => StatementKind::Assign {
                place: place(self),
                operator: operator(node.child(Rule::assigner).text()),
                value: self.exprs.values(node.child(Rule::values)),
                mode: if node.has(Rule::until_end) { AssignMode::UntilItEnds } else { AssignMode::Exact },
            },
            _ => StatementKind::Call(
                node.name(),
                node.find(Rule::arguments).map(|list| self.exprs.expressions(&list)).unwrap_or_default(),
            ),
        };
        Statement { span: node.span(), kind }
    }

    /// What follows `else`. A chain of `else if` nests without brackets, so it is counted here.
    fn otherwise(&mut self, node: &Node) -> Vec<Statement> {
        match node.find(Rule::if_else) {
            Some(next) if self.exprs.depth >= limits::NESTING => {
                self.exprs.problems.push(Problem::of(SyntaxError::TooDeep).at(next.inner().span()));
                Vec::new()
            }
            Some(next) => {
                self.exprs.depth += 1;
                let next = self.statement(next);
                self.exprs.depth -= 1;
                vec![next]
            }
            None => node.all(Rule::statements).nth(1).map(|block| self.statements(block)).unwrap_or_default(),
        }
    }
}
