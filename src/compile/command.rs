//! Checks the expressions inside commands, against a finished program.

pub(crate) use super::check::Typed;
pub(crate) use super::check::dice::unrolled;
pub(crate) use super::check::places::assigning;
pub(crate) use super::context::{Context, People, Place};

use super::check::names::Binding;
use super::check::places::Target;
use super::check::{Checker, Scratch};
use super::errors::ExpressionError;
use super::index::Index;
use crate::base::problem::Problem;
use crate::base::source::{Sources, Span};
use crate::base::value::{Arithmetic, RecordId, Value, Word};
use crate::ir::{self, Decision, KindId, Program, RuleId, Shape, Type};
use crate::syntax::ast;

pub(crate) struct CommandChecker<'a> {
    pub program: &'a Program,
    pub sources: Sources<'a>,
    pub context: Context,
    pub people: &'a dyn People,
}

/// A checked expression, and how many locals it takes with the program's own.
pub(crate) struct Checked<T> {
    pub value: T,
    pub locals: usize,
}

impl CommandChecker<'_> {
    /// `named` are the first locals after the program's own. Four are always set aside for them.
    fn checking<T>(
        &self,
        named: &[(&str, Type)],
        check: impl FnOnce(&mut Checker) -> Option<T>,
    ) -> Result<Checked<T>, Problem> {
        let mut scratch = Scratch::default();
        let mut index = Index::default();
        let mut checker = Checker::new(self.program, self.sources, &self.context, &mut scratch, &mut index);
        checker.people = Some(self.people);
        for (name, ty) in named {
            checker.bind(ast::Name { word: Word::new(name), span: Span::NOWHERE }, ty.clone());
        }
        checker.next_local = self.program.local_count + 4;
        let value = check(&mut checker);
        if let Some(problem) = checker.faults.problems.into_iter().next() {
            return Err(problem);
        }
        let value = value.ok_or_else(|| Problem::of(ExpressionError::Unreadable))?;
        Ok(Checked { value, locals: checker.next_local as usize })
    }

    pub fn value(&self, expr: &ast::Expr, named: &[(&str, Type)]) -> Result<Checked<Typed>, Problem> {
        self.checking(named, |checker| Some(checker.check(expr, None)))
    }

    pub fn condition(&self, expr: &ast::Expr, named: &[(&str, Type)]) -> Result<Checked<ir::Expr>, Problem> {
        self.checking(named, |checker| Some(checker.expect(expr, &Shape::YES_NO.into())))
    }

    /// A formula that is read where a decision is asked, among the locals that are there.
    pub fn answer(&self, expr: &ast::Expr, decision: &Decision) -> Result<Checked<ir::Expr>, Problem> {
        let checked = self.checking(&[], |checker| {
            for (word, local, ty) in &decision.surroundings.locals {
                checker.see(Binding {
                    name: ast::Name { word: *word, span: Span::NOWHERE },
                    local: *local,
                    ty: ty.clone(),
                    is_variable: false,
                });
            }
            Some(checker.expect(expr, &decision.domain.ty))
        })?;
        if checked.value.has_roll() { Err(ExpressionError::RolledInDecision.at(expr.span)) } else { Ok(checked) }
    }

    /// An expression whose dice are all rolled.
    pub fn roll(&self, expr: &ast::Expr) -> Result<Checked<Typed>, Problem> {
        self.checking(&[], |checker| Some(checker.with_rolling(true, |checker| checker.check(expr, None))))
    }

    pub fn constant(&self, expr: &ast::Expr, expected: &Type) -> Result<Value, Problem> {
        Ok(self.checking(&[], |checker| checker.constant(expr, expected))?.value)
    }

    /// The record and field that `place` names, and the field's type.
    pub fn place(&self, place: &ast::Expr) -> Result<Checked<(ir::Expr, RuleId)>, Problem> {
        self.checking(&[], |checker| match checker.target(place)?.0 {
            Target::Field(record, field) => Some((record, field)),
            Target::Variable(_) | Target::OfAction(_) => None,
        })
    }

    pub fn assigned(
        &self,
        operator: Option<Arithmetic>,
        value: &ast::Expr,
        ty: &Type,
    ) -> Result<Checked<ir::Expr>, Problem> {
        self.checking(&[], |checker| Some(checker.assigned(operator, value, ty)))
    }
}

/// For expressions that may name no character.
#[cfg_attr(not(feature = "hooks"), allow(dead_code, reason = "hooks may be its only user"))]
pub(crate) struct Nobody;

impl People for Nobody {
    fn named(&self, _: Word) -> Option<(RecordId, KindId)> {
        None
    }

    fn actor(&self) -> Option<(RecordId, KindId)> {
        None
    }

    fn names(&self) -> Vec<String> {
        Vec::new()
    }
}
