//! Finding the procedure that a name means.

use super::builder::Builder;
use super::context::Context;
use super::gather::Item;
use crate::base::value::Word;
use crate::ir::Origin;
use crate::syntax::ast::{self, ExprKind, Giving, MemberKind, Name, Statement, StatementKind};

/// The members of an action or kind, whose procedures come before those of the system.
#[derive(Clone, Copy)]
pub(super) struct Procedures<'a>(pub &'a [Item<'a>]);

#[derive(Clone, Copy)]
pub(super) struct Procedure<'a> {
    pub written: &'a ast::Procedure,
    pub origin: Origin,
}

/// The call of a procedure that gives a value.
pub(super) struct Call<'a> {
    pub name: Name,
    pub arguments: &'a [ast::Expr],
    pub gives: &'a ast::Domain,
}

impl<'a> Procedures<'a> {
    pub fn all(self, builder: &Builder<'a>, context: &Context) -> impl Iterator<Item = Procedure<'a>> + use<'a> {
        let items = self.0.iter().chain(&builder.gathered(context.system).procedures);
        items.filter(|item| item.on).filter_map(|item| match &item.member.kind {
            MemberKind::Procedure(written) => Some(Procedure { written, origin: item.origin }),
            _ => None,
        })
    }

    /// A house rule finds its own procedure before any other of that name.
    pub fn find(self, builder: &Builder<'a>, context: &Context, name: Word) -> Option<Procedure<'a>> {
        let named = self.all(builder, context).filter(|procedure| procedure.written.name.word == name);
        named.min_by_key(|procedure| procedure.origin != context.origin)
    }

    pub fn call_in(self, builder: &Builder<'a>, context: &Context, value: &'a ast::Expr) -> Option<Call<'a>> {
        let (callee, arguments) = match &value.kind {
            ExprKind::Call(callee, arguments) => (&**callee, &arguments[..]),
            _ => (value, &[][..]),
        };
        let ExprKind::Name(word) = callee.kind else { return None };
        let procedure = self.find(builder, context, word)?.written;
        // A bare name is a value, unless it can be a whole call.
        let is_whole = matches!(value.kind, ExprKind::Call(..)) || procedure.parameters.is_empty();
        Some(Call {
            name: Name { word, span: callee.span },
            arguments,
            gives: procedure.gives.as_ref().filter(|_| is_whole)?,
        })
    }
}

/// Whether no path through a block runs off its end.
pub(super) fn always_leaves(block: &[Statement]) -> bool {
    block.iter().any(|statement| match &statement.kind {
        StatementKind::Return(_) | StatementKind::Refuse(_) => true,
        StatementKind::If(_, yes, no) => always_leaves(yes) && always_leaves(no),
        StatementKind::Do(Giving::Branching(branching)) => {
            branching.rows.iter().all(|branch| always_leaves(&branch.body))
        }
        _ => false,
    })
}
