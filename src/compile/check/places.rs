//! The left side of an assignment.

use super::names::Binding;
use super::{Typed, collections};
use crate::base::problem::Problem;
use crate::base::source::{Sources, Span};
use crate::base::value::{Arithmetic, AssignMode, Number, Value};
use crate::compile::errors::{ExpressionError, Fixed};
use crate::ir::{self, ExprKind as Ir, Local, Owner, Program, RuleId, Shape, Sort, Type};

pub(in crate::compile) enum Target {
    Variable(Local),
    /// A `var` that is a value of the action.
    OfAction(RuleId),
    Field(ir::Expr, RuleId),
}

/// `target = value`, or with an operator `+=` or `-=`.
pub(in crate::compile) struct Change {
    pub target: Target,
    pub ty: Type,
    pub operator: Option<Arithmetic>,
    pub value: ir::Expr,
}

/// The map that a place is an entry of, at any depth; or else the place itself.
pub(super) fn outermost(mut place: &ir::Expr) -> &ir::Expr {
    while let Ir::Builtin(ir::Builtin::Entry, map_and_key) = &place.kind {
        place = &map_and_key[0];
    }
    place
}

/// The outermost map, with `entry` changed. What is added to a missing entry is added to 0, or to an empty list.
pub(super) fn with_entry(entry: Typed, operator: Option<Arithmetic>, mut value: ir::Expr) -> ir::Expr {
    let span = entry.expr.span;
    if let Some(operator) = operator {
        let nothing = match entry.ty.shape.measure() {
            Some(measure) => Value::Amount(Number::ZERO, measure),
            None => Value::list([]),
        };
        let ty = entry.ty.clone().without(Shape::NONE).or(value.shape);
        let before = Ir::Otherwise(Box::new(entry.expr.clone()), Typed::constant(span, nothing).boxed());
        let before = Typed::new(span, before, ty.clone());
        value = Typed::new(span, Ir::Arithmetic(operator, before.boxed(), Box::new(value)), ty).expr;
    }
    value = collections::arranged(value, &entry.ty);
    let mut place = &entry.expr;
    while let Ir::Builtin(ir::Builtin::Entry, map_and_key) = &place.kind {
        place = &map_and_key[0];
        let pair = Typed::new(span, Ir::List(vec![map_and_key[1].clone(), value]), Shape::OTHER);
        value = Typed::builtin(span, ir::Builtin::WithEntry, [place.clone(), pair.expr], Shape::OTHER).expr;
    }
    value
}

/// What `place` names and the type that it holds, or why it cannot be changed.
pub(super) fn target(
    program: &Program,
    locals: &[Binding],
    place: Typed,
    is_in_step: bool,
) -> Result<(Target, Type), Fixed> {
    match place.expr.kind {
        Ir::Local(local) if locals.iter().any(|binding| binding.local == local && binding.is_variable) => {
            Ok((Target::Variable(local), place.ty))
        }
        Ir::Cell(rule) if program[rule].is_variable && is_in_step => Ok((Target::OfAction(rule), place.ty)),
        Ir::Cell(rule) if program[rule].sort == Sort::Rolled && is_in_step => Err(Fixed::Local),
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
        Ir::Builtin(ir::Builtin::Copies, _) => Err(Fixed::CountInBag),
        Ir::Builtin(ir::Builtin::Entry, _) => Err(Fixed::EntryOfMap),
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
