//! The statements of steps, procedures and plain effects.

use super::ast::{Ask, Branch, Branching, Draw, Expr, ExprKind, Giving, Row, Statement, StatementKind};
use super::members::refusal;
use super::problems::SyntaxError;
use super::{ItemBuilder, Node, Rule};
use crate::base::limits;
use crate::base::problem::Problem;
use crate::base::value::{Arithmetic, AssignMode, Value};

/// The arithmetic that `+=` or `-=` stands for.
pub(super) fn operator(assigner: &str) -> Option<Arithmetic> {
    match assigner {
        "=" => None,
        "+=" => Some(Arithmetic::Add),
        _ => Some(Arithmetic::Subtract),
    }
}

fn is_giving(node: &Node) -> bool {
    matches!(node.rule(), Rule::expression | Rule::values | Rule::drawing | Rule::following | Rule::branching)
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
            Rule::let_value => StatementKind::Let(node.names(), self.giving_in(node)),
            Rule::var => StatementKind::Var(
                node.name(),
                node.find(Rule::domain).map(|domain| self.exprs.domain(domain)),
                self.giving_in(node),
            ),
            Rule::decide => StatementKind::Ask(Box::new(Ask {
                name: node.name(),
                who: node.has(Rule::place).then(|| place(self)),
                domain: self.exprs.domain(node.child(Rule::domain)),
                question: node.quoted(),
                default: self.exprs.values(node.child(Rule::values)),
            })),
            Rule::give_back => {
                StatementKind::Return(node.children().nth(1).filter(is_giving).map(|giving| self.giving(giving)))
            }
            Rule::drawing | Rule::following | Rule::branching => StatementKind::Do(self.giving(node.clone())),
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
            Rule::fire => StatementKind::Fire { event: node.name(), values: self.arguments(node), on: aimed(self) },
            Rule::say => StatementKind::Say(self.exprs.expression_in(node)),
            Rule::refuse => StatementKind::Refuse(refusal(node)),
            Rule::offer => StatementKind::Offer { action: node.name(), goal: node.names()[1] },
            Rule::shift => StatementKind::Assign {
                place: place(self),
                operator: Some(if node.has(Rule::k_raise) { Arithmetic::Add } else { Arithmetic::Subtract }),
                value: Giving::Value(self.exprs.expression_in(node)),
                mode: AssignMode::Clamped,
            },
            Rule::assign => StatementKind::Assign {
                place: place(self),
                operator: operator(node.child(Rule::assigner).text()),
                value: self.giving_in(node),
                mode: if node.has(Rule::until_end) { AssignMode::UntilItEnds } else { AssignMode::Exact },
            },
            _ => StatementKind::Call(node.name(), self.arguments(node)),
        };
        Statement { span: node.span(), kind }
    }

    fn arguments(&mut self, node: &Node) -> Vec<Expr> {
        node.find(Rule::arguments).map(|list| self.exprs.expressions(&list)).unwrap_or_default()
    }

    fn giving_in(&mut self, statement: &Node) -> Giving {
        let giving = statement.children().find(is_giving);
        self.giving(giving.unwrap_or_else(|| statement.child(Rule::expression)))
    }

    fn giving(&mut self, node: Node) -> Giving {
        match node.rule() {
            Rule::drawing => Giving::Draw(Box::new(Draw {
                span: node.span(),
                count: node.find(Rule::how_many).map(|count| self.exprs.expression(count)),
                from: self.exprs.expression(node.child(Rule::place)),
            })),
            Rule::following => Giving::Follow(self.exprs.expression(node.child(Rule::place))),
            Rule::branching => {
                let key = node.find(Rule::expression).map(|key| self.exprs.expression(key));
                Giving::Branching(Box::new(self.branching(&node, key)))
            }
            Rule::values => Giving::Value(self.exprs.values(node)),
            _ => Giving::Value(self.exprs.expression(node)),
        }
    }

    pub(super) fn branching(&mut self, node: &Node, key: Option<Expr>) -> Branching {
        let branch = |row: Node| {
            let nothing = Expr { span: row.span(), kind: ExprKind::Literal(Value::None) };
            let cell = row.find(Rule::expression).map_or(nothing, |cell| self.exprs.expression(cell));
            Branch {
                row: Row { span: row.span(), patterns: self.exprs.patterns(&row), cells: vec![cell] },
                body: self.statements_in(&row),
            }
        };
        let rows = node.child(Rule::branches).all(Rule::branch).map(branch).collect();
        let keyword = node.inner().span();
        Branching { span: key.as_ref().map_or(keyword, |key| keyword.to(key.span)), key, rows }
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
