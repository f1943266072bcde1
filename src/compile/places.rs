//! The left side of an assignment.

use super::checker::{Checker, Typed};
use crate::diagnostic::Problem;
use crate::ir::{self, ExprKind as Ir, Local, Owner, RuleId, Sort, Type};
use crate::syntax::ast;
use crate::value::Arithmetic;

pub(super) enum Target {
    Variable(Local),
    Field(ir::Expr, RuleId),
}

impl Checker<'_> {
    pub(super) fn target(&mut self, place: &ast::Expr) -> Option<(Target, Type)> {
        let Typed { expr, ty } = self.check(place, None);
        let written = self.sources.text(place.span);
        let fixed = |why: &str| Problem::new("not_writable", format!("`{written}` cannot be changed: {why}"));
        let problem = match expr.kind {
            _ if ty.is_unknown() => return None,
            Ir::Local(local)
                if self.scratch.locals.iter().any(|binding| binding.local == local && binding.is_variable) =>
            {
                return Some((Target::Variable(local), ty));
            }
            Ir::Local(_) => fixed("it names one value").help(format!("declare it with `var {written} = ...`")),
            Ir::Get(record, id) => match (&self.program[id], self.program[id].owner) {
                (_, Owner::Kind(kind)) if self.program[kind].is_static => {
                    fixed("it belongs to the spell").help("edit the spell's file")
                }
                (field, _) if field.is_writable() => {
                    return Some((Target::Field(*record, id), field.domain.ty.clone()));
                }
                (field, _) if field.sort == Sort::Derived => fixed("it is worked out from other things")
                    .at(place.span)
                    .mark(field.span, "here")
                    .help("change those instead"),
                (field, _) if matches!(field.sort, Sort::Holds(_)) => {
                    fixed("it is a list of parts").help(format!("change a field of one: `{written}[\"Name\"].field`"))
                }
                _ => fixed("the table keeps it"),
            },
            _ => fixed("only the fields of characters, their parts and the scene can be"),
        };
        self.report(place.span, problem);
        None
    }

    /// The right side, for a place of type `ty`.
    pub(super) fn assigned(&mut self, operator: Option<Arithmetic>, value: &ast::Expr, ty: &Type) -> ir::Expr {
        let ty = if operator.is_some() && ty.item.is_some() { ty.items().list() } else { ty.clone() };
        if operator.is_some() && ty.item.is_none() && ty.shape.measure().is_none() {
            self.report(
                value.span,
                Problem::new("wrong_type", format!("nothing can be added to {}", ty.describe(self.program)))
                    .help("write `=`"),
            );
        }
        // Dice on the right are rolled, unless the place itself holds dice.
        self.rolling = !ty.has(ir::Shape::ANY_DICE);
        let value = self.expect(value, &ty);
        self.rolling = false;
        value
    }
}
