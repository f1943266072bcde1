//! The left side of an assignment.

use super::Typed;
use super::names::Binding;
use crate::base::problem::Problem;
use crate::base::source::{Sources, Span};
use crate::base::value::{Arithmetic, AssignMode, Number, Value};
use crate::compile::errors::{ExpressionError, Fixed};
use crate::ir::{self, ExprKind as Ir, Local, Owner, Program, RuleId, Sort, Type};

pub(in crate::compile) enum Target {
    Variable(Local),
    Field(ir::Expr, RuleId),
}

/// What `place` names and the type that it holds, or why it cannot be changed.
pub(super) fn target(program: &Program, locals: &[Binding], place: Typed) -> Result<(Target, Type), Fixed> {
    match place.expr.kind {
        Ir::Local(local) if locals.iter().any(|binding| binding.local == local && binding.is_variable) => {
            Ok((Target::Variable(local), place.ty))
        }
        Ir::Local(_) => Err(Fixed::Local),
        Ir::Get(record, id) => {
            let field = &program[id];
            match (field.owner, &field.sort) {
                (Owner::Kind(kind), _) if program[kind].is_static => Err(Fixed::OfSpell),
                _ if field.is_writable() => Ok((Target::Field(*record, id), field.domain.ty.clone())),
                (_, Sort::Derived) => Err(Fixed::Derived(field.span)),
                (_, Sort::Holds(_)) => Err(Fixed::ListOfParts),
                _ => Err(Fixed::Kept),
            }
        }
        Ir::Builtin(ir::Builtin::Part, _) => {
            let slots = place.ty.kind.iter().flat_map(|&kind| &program[kind].slots).map(|&field| &program[field]);
            Err(Fixed::WholePart(slots.filter(|field| field.is_writable()).map(|field| field.name).collect()))
        }
        _ => Err(Fixed::NoField),
    }
}

impl Fixed {
    pub(super) fn problem(self, place: Span, sources: Sources) -> Problem {
        let rule = if let Self::Derived(rule) = self { Some(rule) } else { None };
        let problem = ExpressionError::NotWritable { written: sources.text(place).into(), why: self }.at(place);
        match rule {
            Some(rule) => problem.at(rule),
            None => problem,
        }
    }
}

/// The mode of `field = value`, which is relative if `value` reads that field.
pub(crate) fn assigning(field: RuleId, value: &ir::Expr) -> AssignMode {
    if value.walk().any(|(part, _)| part.rule() == Some(field)) { AssignMode::FromItself } else { AssignMode::Exact }
}

/// Keeps a rolled amount from going below zero: harm of `1d6 - 3` must not heal.
pub(super) fn harm(value: ir::Expr) -> ir::Expr {
    let Some(measure) = value.shape.measure().filter(|_| value.has_roll()) else { return value };
    let zero = Typed::constant(value.span, Value::Amount(Number::ZERO, measure)).boxed();
    ir::Expr { span: value.span, shape: value.shape, kind: Ir::Arithmetic(Arithmetic::Max, Box::new(value), zero) }
}
