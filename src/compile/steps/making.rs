//! What `start` and `add` share: where the new record goes, and its fields.

use super::Lowering;
use crate::base::code::Code;
use crate::base::problem::Problem;
use crate::base::source::Span;
use crate::compile::context::Place;
use crate::ir::{ExprKind as Ir, Formula, KindId, Owner, Role, RuleId, Sort};
use crate::syntax::ast::{self, Entry};

impl Lowering<'_, '_> {
    /// The record that holds a list of parts or entries, and their kind.
    pub(super) fn holder(
        &mut self,
        place: &ast::Expr,
        wanted: fn(Role) -> bool,
        example: &str,
    ) -> Option<(Formula, KindId)> {
        let list = self.checking(|checker| checker.check(place, None));
        let program = &self.compiler.program;
        if let Ir::Get(owner, field) = list.expr.kind
            && let Sort::Holds(kind) = program[field].sort
            && wanted(program[kind].role)
            && !program[kind].is_static
        {
            return Some((self.compiler.formula(*owner), kind));
        }
        self.compiler.problems.extend((!list.ty.is_unknown()).then(|| misplaced(place.span, example)));
        None
    }

    /// The fields of a new record. An entry's other fields are copied from the action's values of the same names.
    pub(super) fn fields(&mut self, kind: KindId, entries: &[Entry], span: Span) -> Vec<(RuleId, Formula)> {
        let mut fields: Vec<(RuleId, Formula)> = Vec::new();
        for entry in entries {
            let Entry::Setting(name, value) = entry else {
                self.compiler
                    .problems
                    .push(Problem::new(Code::Misplaced, "only `field: value` can stand in these braces").at(span));
                continue;
            };
            if let Some(field) = self.compiler.settable(kind, *name) {
                let ty = self.compiler.program[field].domain.ty.clone();
                fields.push((field, self.lower(|checker| checker.assigned(None, value, &ty))));
            }
        }
        for field in self.compiler.program[kind].slots.clone() {
            let program = &self.compiler.program;
            let rule = &program[field];
            if !rule.is_writable() || rule.span == Span::NOWHERE || fields.iter().any(|written| written.0 == field) {
                continue;
            }
            let action =
                self.context.action.filter(|_| program[kind].role == Role::Entry && self.context.place == Place::Step);
            let same = action.and_then(|action| program.find(&program[action].scope, rule.name, rule.definer));
            if let Some(same) =
                same.filter(|&same| matches!(program[same].owner, Owner::Action(_)) && program.is_on(rule.definer))
            {
                let ty = rule.domain.ty.clone();
                let copy = self.lower(|checker| {
                    let value = checker.read(checker.program[field].span, None, same, None);
                    checker.fit(value, &ty).expr
                });
                fields.push((field, copy));
            } else if rule.body.is_none() && program.is_on(rule.definer) {
                let problem = Problem::new(
                    Code::MissingField,
                    format!("the new {} needs its `{}`", program[kind].name, rule.name),
                )
                .at(span);
                self.compiler
                    .problems
                    .push(problem.help(format!("add `{{ {}: ... }}`, or give the field a default", rule.name)));
            }
        }
        fields
    }
}

pub(super) fn misplaced(span: Span, example: &str) -> Problem {
    Problem::new(Code::WrongType, "nothing can be made here").at(span).help(format!("write it like {example}"))
}
