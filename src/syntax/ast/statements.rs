//! What steps, procedures and effects are made of.

use super::{Domain, Entry, Expr, Generator, Name, Refusal, Row, Text};
use crate::base::source::Span;
use crate::base::value::{Arithmetic, AssignMode};

#[derive(Debug)]
pub(crate) struct Statement {
    pub span: Span,
    pub kind: StatementKind,
}

impl Statement {
    /// The values that it names.
    pub fn names(&self) -> &[Name] {
        match &self.kind {
            StatementKind::Let(names, _) => names,
            StatementKind::Var(name, ..) => std::slice::from_ref(name),
            StatementKind::Ask(ask) => std::slice::from_ref(&ask.name),
            _ => &[],
        }
    }

    pub fn giving(&self) -> Option<&Giving> {
        match &self.kind {
            StatementKind::Let(_, giving)
            | StatementKind::Var(_, _, giving)
            | StatementKind::Do(giving)
            | StatementKind::Assign { value: giving, .. } => Some(giving),
            StatementKind::Return(giving) => giving.as_ref(),
            _ => None,
        }
    }
}

#[derive(Debug)]
pub(crate) enum StatementKind {
    Let(Vec<Name>, Giving),
    Var(Name, Option<Domain>, Giving),
    Ask(Box<Ask>),
    Return(Option<Giving>),
    /// Its value is said, if it is a table's.
    Do(Giving),
    If(Expr, Vec<Statement>, Vec<Statement>),
    For(Generator, Option<Expr>, Vec<Statement>),
    Repeat {
        times: Expr,
        condition: Option<Expr>,
        body: Vec<Statement>,
    },
    Start {
        place: Expr,
        on: Option<Expr>,
        lasting: Option<Expr>,
        entries: Vec<Entry>,
    },
    AddPart(Expr, Vec<Entry>),
    End(Expr),
    Fire {
        event: Name,
        values: Vec<Expr>,
        on: Option<Expr>,
    },
    Say(Expr),
    Refuse(Refusal),
    Offer {
        action: Name,
        goal: Name,
    },
    Assign {
        place: Expr,
        operator: Option<Arithmetic>,
        value: Giving,
        mode: AssignMode,
    },
    Call(Name, Vec<Expr>),
}

#[derive(Debug)]
pub(crate) struct Ask {
    pub name: Name,
    pub who: Option<Expr>,
    pub domain: Domain,
    pub question: Option<Text>,
    pub default: Expr,
}

/// What stands after the `=` of a statement. Unlike an expression, it may change things.
#[derive(Debug)]
pub(crate) enum Giving {
    /// A formula, or the call of a procedure.
    Value(Expr),
    Draw(Box<Draw>),
    /// A table of the spell.
    Follow(Expr),
    Branching(Box<Branching>),
}

#[derive(Debug)]
pub(crate) struct Draw {
    pub span: Span,
    /// With none, it gives one thing and not a bag.
    pub count: Option<Expr>,
    pub from: Expr,
}

/// `cases KEY { ... }` or `pick { ... }`, whose rows may have statements.
#[derive(Debug)]
pub(crate) struct Branching {
    pub span: Span,
    /// `None` for `pick`, whose rows start with their weights.
    pub key: Option<Expr>,
    pub rows: Vec<Branch>,
}

#[derive(Debug)]
pub(crate) struct Branch {
    /// Its one cell is `none` if it has only statements.
    pub row: Row,
    pub body: Vec<Statement>,
}
