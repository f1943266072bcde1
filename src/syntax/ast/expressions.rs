//! Expressions, and the tables and sums among them.

use super::{Name, Text};
use crate::base::dice;
use crate::base::problem::Problem;
use crate::base::source::Span;
use crate::base::value::{Arithmetic, Comparison, Quantifier, Value, Word};
use std::sync::{Arc, OnceLock};

#[derive(Clone, Debug)]
pub(crate) struct Expr {
    pub span: Span,
    pub kind: ExprKind,
}

#[derive(Clone, Debug)]
pub(crate) enum ExprKind {
    Literal(Value),
    Text(Text),
    Name(Word),
    Dice(Box<Dice>),
    /// `{1d8, 1d6}kh1`
    KeptTotals(dice::Keep, Vec<Expr>),
    List(Vec<Expr>),
    /// `[key: value]`: a map, a structure or a bag.
    Entries(Vec<(Expr, Expr)>),
    /// An amount, and a word that only a system can make a unit of.
    Measured(Box<Expr>, UnknownUnit),
    Field(Box<Expr>, Name),
    Index(Box<Expr>, Box<Expr>),
    Call(Box<Expr>, Vec<Expr>),
    Negative(Box<Expr>),
    Not(Box<Expr>),
    Rolled(Box<Expr>),
    Pick(Box<Expr>),
    Binary(Operator, Box<Expr>, Box<Expr>),
    /// Conditions with their results; `None` is `else`.
    Guards(Vec<(Option<Expr>, Expr)>),
    Table(Box<Table>),
    Each(Box<Each>),
    Sum(Vec<Term>),
    Labelled(Box<Expr>, Text),
    /// Reported already.
    Broken,
}

#[derive(Clone, Debug)]
pub(crate) struct UnknownUnit {
    pub name: Name,
    /// What is wrong if no system does. It is known once the expression around it is whole.
    pub otherwise: Arc<OnceLock<Problem>>,
}

#[derive(Clone, Debug)]
pub(crate) struct Dice {
    /// With a stand-in for each figure that a formula gives.
    pub term: dice::Term,
    pub formulas: Vec<(dice::Parameter, Expr)>,
    /// Up to the last modifier that touches it.
    pub head: Span,
}

impl Expr {
    /// Whether it is `rolled ...` or `pick from ...`.
    pub fn is_left_to_chance(&self) -> bool {
        matches!(self.kind, ExprKind::Rolled(_) | ExprKind::Pick(_))
    }

    /// The dice whose totals make up its value, in the order in which they are written.
    pub fn dice_mut(&mut self) -> Vec<&mut Dice> {
        let mut waiting = vec![self];
        let mut found = Vec::new();
        while let Some(expr) = waiting.pop() {
            match &mut expr.kind {
                ExprKind::Dice(dice) => found.push(&mut **dice),
                ExprKind::Negative(inner) | ExprKind::Rolled(inner) | ExprKind::Measured(inner, _) => {
                    waiting.push(inner)
                }
                ExprKind::Binary(_, left, right) => waiting.extend([&mut **right, &mut **left]),
                ExprKind::Call(_, items) | ExprKind::KeptTotals(_, items) => waiting.extend(items.iter_mut().rev()),
                _ => {}
            }
        }
        found
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Operator {
    Arithmetic(Arithmetic),
    Comparison(Comparison),
    And,
    Or,
    In,
    NotIn,
    Otherwise,
    Against,
}

#[derive(Clone, Debug)]
pub(crate) struct Table {
    pub is_ladder: bool,
    pub key: Expr,
    /// The second key and its heading, in a table with columns.
    pub columns: Option<(Expr, Vec<Pattern>)>,
    pub rows: Vec<Row>,
}

#[derive(Clone, Debug)]
pub(crate) struct Row {
    pub span: Span,
    /// Empty for `else`.
    pub patterns: Vec<Pattern>,
    pub cells: Vec<Expr>,
}

#[derive(Clone, Debug)]
pub(crate) enum Pattern {
    Is(Expr),
    Range(Option<Expr>, Option<Expr>),
}

#[derive(Clone, Debug)]
pub(crate) struct Each {
    pub quantifier: Quantifier,
    pub generators: Vec<Generator>,
    pub filter: Option<Expr>,
    pub body: Option<Expr>,
}

#[derive(Clone, Debug)]
pub(crate) struct Generator {
    pub name: Name,
    pub source: Expr,
    /// With `n in 1..5`, the last number.
    pub last: Option<Expr>,
}

/// A line of a sum.
#[derive(Clone, Debug)]
pub(crate) struct Term {
    pub name: Option<Name>,
    pub operator: Arithmetic,
    pub amount: Expr,
    pub generator: Option<Generator>,
    pub condition: Option<Expr>,
}

impl Term {
    /// The name that is written before it, or else that of the one rule or field that it is.
    pub fn called(&self) -> Option<Word> {
        let mut amount = &self.amount;
        while let ExprKind::Labelled(inner, _) | ExprKind::Negative(inner) = &amount.kind {
            amount = inner;
        }
        match (self.name, &amount.kind) {
            (Some(name), _) | (None, &ExprKind::Field(_, name)) => Some(name.word),
            (None, &ExprKind::Name(word)) => Some(word),
            _ => None,
        }
    }
}
