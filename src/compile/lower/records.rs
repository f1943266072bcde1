//! `start`, `add` and `end`: where a new record goes, and its fields.

use super::statements::Lowering;
use crate::base::source::Span;
use crate::compile::builder::Builder;
use crate::compile::context::Place;
use crate::compile::errors::{Making, SheetError, StatementError};
use crate::compile::index::Definition;
use crate::ir::{self, ExprKind as Ir, Formula, KindId, Op, Program, Role, RuleId, Sort, Type, slot};
use crate::syntax::ast::{self, Entry, Name};

impl Lowering<'_, '_> {
    pub fn start(
        &mut self,
        span: Span,
        place: &ast::Expr,
        on: Option<&ast::Expr>,
        lasting: Option<&ast::Expr>,
        entries: &[Entry],
    ) {
        let Some((owner, kind)) = self.holder(place, Making::Entry) else { return };
        let on = on.map(|on| self.people(on));
        let lasting = lasting.map(|lasting| self.lower(|checker| checker.expect(lasting, &Type::lasting())));
        let fields = self.fields(kind, entries, span);
        self.emit(span, Op::Start { owner, kind, on, lasting, fields });
    }

    pub fn add_part(&mut self, span: Span, place: &ast::Expr, entries: &[Entry]) {
        let ast::ExprKind::Index(parts, name) = &place.kind else {
            return self.builder.report(StatementError::NoHolder(Making::Part).at(place.span));
        };
        let Some((owner, kind)) = self.holder(parts, Making::Part) else { return };
        let name = self.lower(|checker| checker.check(name, None).expr);
        let fields = self.fields(kind, entries, span);
        self.emit(span, Op::AddPart { owner, kind, name, fields });
    }

    pub fn end(&mut self, span: Span, entry: &ast::Expr) {
        let entry = self.check(|checker| checker.check(entry, None));
        let can_end = |kind: &ir::Kind| matches!(kind.role, Role::Entry | Role::Part { .. }) && !kind.is_static;
        let is_entry = entry.ty.items().kind.is_some_and(|kind| can_end(&self.builder.program[kind]));
        if !is_entry && !entry.ty.is_unknown() {
            self.builder.report(StatementError::EndsNoRecord.at(span));
        }
        let entry = self.builder.formula(entry.expr);
        self.emit(span, Op::End(entry));
    }

    /// The record that holds a list of parts or entries, and their kind.
    fn holder(&mut self, place: &ast::Expr, making: Making) -> Option<(Formula, KindId)> {
        let list = self.check(|checker| checker.check(place, None));
        let program = &self.builder.program;
        if let Ir::Get(owner, field) = list.expr.kind
            && let Sort::Holds(kind) = program[field].sort
            && matches!((making, program[kind].role), (Making::Entry, Role::Entry) | (Making::Part, Role::Part { .. }))
            && !program[kind].is_static
        {
            return Some((self.builder.formula(*owner), kind));
        }
        if !list.ty.is_unknown() {
            self.builder.report(StatementError::NoHolder(making).at(place.span));
        }
        None
    }

    /// The fields of a new record. An entry's others are the action's values that they start at, or else those of the same names.
    fn fields(&mut self, kind: KindId, entries: &[Entry], span: Span) -> Vec<(RuleId, Formula)> {
        let mut fields: Vec<(RuleId, Formula)> = Vec::new();
        for entry in entries {
            let Entry::Setting(name, value) = entry else {
                self.builder.report(StatementError::NotASetting.at(span));
                continue;
            };
            let program = &self.builder.program;
            let is_its_spell = program[kind].role == Role::Entry && name.word == "spell";
            let spell = is_its_spell.then(|| program[kind].slots[slot::SPELL]);
            if let Some(field) = spell.or_else(|| settable(self.builder, kind, *name)) {
                let ty = self.builder.program[field].domain.ty.clone();
                fields.push((field, self.lower(|checker| checker.assigned(None, value, &ty))));
            }
        }
        let program = &self.builder.program;
        let action = self.context.action.filter(|_| program[kind].role == Role::Entry);
        let is_unwritten = |field: &RuleId| fields.iter().all(|(written, _)| written != field);
        let unwritten: Vec<RuleId> = own_fields(program, kind).filter(is_unwritten).collect();
        for field in unwritten {
            let program = &self.builder.program;
            let rule = &program[field];
            if !program.is_on(rule.definer) {
                continue;
            }
            let source = rule.kept_from.or(Some(rule.name).filter(|_| self.context.place == Place::Step));
            let same =
                action.zip(source).and_then(|(action, name)| program.find(&program[action].scope, name, rule.definer));
            if let Some(same) = same {
                let copy = self.lower(|checker| {
                    let rule = &checker.program[field];
                    let value = checker.of_action(rule.span, same, None);
                    checker.operators().fit(value, &rule.domain.ty).expr
                });
                fields.push((field, copy));
            } else if rule.body.is_none() {
                let error = StatementError::MissingField { kind: program[kind].name, field: rule.name };
                self.builder.report(error.at(span));
            }
        }
        fields
    }
}

/// The fields that the system itself declares for `kind`.
pub(super) fn own_fields(program: &Program, kind: KindId) -> impl Iterator<Item = RuleId> {
    let slots = program[kind].slots.iter().copied();
    slots.filter(|&field| program[field].is_writable() && program[field].span != Span::NOWHERE)
}

/// The field of `kind` that `name` may be given a value for.
pub(super) fn settable(builder: &mut Builder, kind: KindId, name: Name) -> Option<RuleId> {
    let program = &builder.program;
    let problem = match program.field(kind, name.word) {
        Some(field) if program[field].is_writable() => {
            builder.findings.index.refer(name.span, || Definition::Rule(field));
            return Some(field);
        }
        Some(field) if matches!(program[field].sort, Sort::Holds(_)) => {
            SheetError::PartAsField(name.word).at(name.span)
        }
        Some(_) => SheetError::WorkedOut(name.word).at(name.span),
        None => {
            let system = program[program[kind].system].name;
            let error = SheetError::UnknownField { kind: program[kind].name, field: name.word, system };
            let fields = program.visible(&program[kind].scope).filter(|&field| program[field].is_writable());
            error.at(name.span).suggest(name.word.as_str(), fields.map(|field| program[field].name))
        }
    };
    builder.report(problem);
    None
}
