//! Patterns, and the two things that are made of them: tables and types.

use super::ast::{Alternative, Domain, Expr, ExprKind, Pattern, Row, Table};
use super::problems::SyntaxError;
use super::{ExprBuilder, Node, Rule};
use crate::base::problem::Problem;

impl ExprBuilder<'_> {
    fn pattern(&mut self, node: Node) -> Pattern {
        let Some(sign) = node.children().find(|child| child.rule() != Rule::bound) else {
            return Pattern::Is(self.expression(node.inner()));
        };
        let is_low = |bound: &Node| bound.start() < sign.start() && !node.has(Rule::k_less);
        let (low, high): (Vec<_>, Vec<_>) = node.all(Rule::bound).partition(is_low);
        let mut end = |found: Vec<Node>| found.into_iter().next().map(|bound| self.expression(bound));
        Pattern::Range(end(low), end(high))
    }

    pub(super) fn table(&mut self, node: &Node) -> Expr {
        let mut keys = self.expressions(node);
        if keys.is_empty()
            && let Some(parameters) = node.find(Rule::parameters)
        {
            keys.extend(
                parameters
                    .all(Rule::parameter)
                    .map(|key| Expr { span: key.name().span, kind: ExprKind::Name(key.name().word) }),
            );
        }
        let heading = node.find(Rule::heading).map(|heading| self.patterns(&heading));
        let span = keys.first().map_or(node.inner().span(), |key| node.inner().span().to(key.span));
        let columns = match (keys.len(), heading) {
            (1, None) => None,
            (2, Some(heading)) => Some((keys.remove(1), heading)),
            _ => return self.broken(span, Problem::of(SyntaxError::TableHeading).at(span)),
        };
        let row = |row: Node| Row {
            span: row.span(),
            patterns: self.patterns(&row),
            cells: row.all(Rule::labelled).map(|cell| self.labelled(cell)).collect(),
        };
        let rows = node.all(Rule::row).map(row).collect();
        Expr {
            span,
            kind: ExprKind::Table(Box::new(Table {
                is_ladder: node.has(Rule::k_ladder),
                key: keys.remove(0),
                columns,
                rows,
            })),
        }
    }

    pub(super) fn patterns(&mut self, parent: &Node) -> Vec<Pattern> {
        parent.all(Rule::pattern).map(|pattern| self.pattern(pattern)).collect()
    }

    fn collection(&mut self, node: &Node) -> Alternative {
        let types: Vec<Node> =
            node.children().filter(|child| matches!(child.rule(), Rule::domain | Rule::alternative)).collect();
        let first = self.domain(types[0].clone());
        match (node.inner().rule(), types.get(1)) {
            (_, Some(values)) => Alternative::MapOf(first, self.domain(values.clone())),
            (Rule::k_set, _) => Alternative::SetOf(first),
            (Rule::k_bag, _) => Alternative::BagOf(first),
            _ => Alternative::ListOf(first),
        }
    }

    pub(super) fn domain(&mut self, node: Node) -> Domain {
        let mut alternatives = Vec::new();
        let written =
            if node.rule() == Rule::domain { node.all(Rule::alternative).collect() } else { vec![node.clone()] };
        for piece in written.iter().flat_map(Node::children) {
            alternatives.push(match piece.rule() {
                Rule::name => Alternative::Named(piece.as_name()),
                Rule::plain_word => Alternative::Word(piece.name()),
                Rule::text => Alternative::Literal(Expr { span: piece.span(), kind: ExprKind::Text(piece.as_text()) }),
                Rule::list_of | Rule::map_of => self.collection(&piece),
                Rule::structure => {
                    let field = |field: Node| (field.name(), self.domain(field.child(Rule::domain)));
                    Alternative::Structure(piece.all(Rule::typed_name).map(field).collect())
                }
                _ => match self.pattern(piece) {
                    Pattern::Is(literal) => Alternative::Literal(literal),
                    Pattern::Range(low, high) => Alternative::Range(low, high),
                },
            });
        }
        Domain { span: node.span(), alternatives }
    }
}
