//! The left side of an assignment.

use super::checker::{Checker, Typed};
use super::context::Place;
use crate::base::code::Code;
use crate::base::problem::Problem;
use crate::base::value::{Arithmetic, AssignMode, Number, Value};
use crate::ir::{self, ExprKind as Ir, Local, Owner, RuleId, Sort, Type};
use crate::syntax::ast;

pub(super) enum Target {
    Variable(Local),
    Field(ir::Expr, RuleId),
}

/// The mode of `field = value`, which is relative if `value` reads that field.
pub(crate) fn assigning(field: RuleId, value: &ir::Expr) -> AssignMode {
    if value.walk().any(|(part, _)| part.rule() == Some(field)) { AssignMode::FromItself } else { AssignMode::Exact }
}

impl Checker<'_> {
    pub(super) fn target(&mut self, place: &ast::Expr) -> Option<(Target, Type)> {
        let Typed { expr, ty } = self.check(place, None);
        let written = self.sources.text(place.span);
        let fixed = |why: &str| Problem::new(Code::NotWritable, format!("`{written}` cannot be changed: {why}"));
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
            Ir::Builtin(ir::Builtin::Part, _) => {
                let slots =
                    ty.kind.iter().flat_map(|&kind| &self.program[kind].slots).map(|&field| &self.program[field]);
                let fields = slots.filter(|field| field.is_writable()).map(|field| format!("`.{}`", field.name));
                fixed("it is a whole part")
                    .help(format!("add one of its fields: {}", crate::base::diagnostic::series(fields, "or")))
            }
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
                Problem::new(Code::WrongType, format!("nothing can be added to {}", ty.describe(self.program)))
                    .help("write `=`"),
            );
        }
        // Dice on the right are rolled, unless the place itself holds dice.
        self.rolling = !ty.has(ir::Shape::ANY_DICE);
        let value = self.expect(value, &ty);
        self.rolling = false;
        // Harm of 1d6 - 3 must not heal.
        let is_harm =
            operator == Some(Arithmetic::Subtract) && matches!(self.context.place, Place::Effect | Place::Command);
        match value.shape.measure().filter(|_| is_harm && value.has_roll()) {
            Some(measure) => {
                let (span, shape) = (value.span, value.shape);
                let zero = Typed::constant(span, Value::Amount(Number::ZERO, measure)).boxed();
                ir::Expr { span, shape, kind: Ir::Arithmetic(Arithmetic::Max, Box::new(value), zero) }
            }
            None => value,
        }
    }
}
