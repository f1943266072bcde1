//! Checks the expressions inside commands, against a finished program.

pub(crate) use super::actions::COMMANDS;
pub(crate) use super::checker::Typed;
use super::checker::{Checker, Scratch};
pub(crate) use super::context::{Context, People, Place};
pub(crate) use super::dice::unrolled;
use super::places::Target;
pub(crate) use super::places::assigning;
use crate::base::code::Code;
use crate::base::problem::Problem;
use crate::base::source::Sources;
use crate::base::value::{Arithmetic, RecordId, Value, Word};
use crate::ir::{self, KindId, Program, RuleId, Shape, Type};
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
    /// `named` are the first locals after the program's own. Three are always set aside for them.
    fn checking<T>(
        &self,
        named: &[(&str, Type)],
        check: impl FnOnce(&mut Checker) -> Option<T>,
    ) -> Result<Checked<T>, Problem> {
        let mut scratch = Scratch { next_local: self.program.local_count, ..Scratch::default() };
        let mut checker = Checker::new(self.program, self.sources, &self.context, &mut scratch, None);
        checker.people = Some(self.people);
        named.iter().for_each(|(name, ty)| _ = checker.bind(Word::new(name), ty.clone(), false));
        checker.scratch.next_local = self.program.local_count + 3;
        let value = check(&mut checker);
        match (scratch.problems.into_iter().next(), value) {
            (None, Some(value)) => Ok(Checked { value, locals: scratch.next_local as usize }),
            (problem, _) => Err(problem.unwrap_or_else(|| Problem::new(Code::Syntax, "this cannot be read"))),
        }
    }

    pub fn value(&self, expr: &ast::Expr, named: &[(&str, Type)]) -> Result<Checked<Typed>, Problem> {
        self.checking(named, |checker| Some(checker.check(expr, None)))
    }

    pub fn condition(&self, expr: &ast::Expr, named: &[(&str, Type)]) -> Result<Checked<ir::Expr>, Problem> {
        self.checking(named, |checker| Some(checker.expect(expr, &Shape::YES_NO.into())))
    }

    /// An expression whose dice are all rolled.
    pub fn roll(&self, expr: &ast::Expr) -> Result<Checked<Typed>, Problem> {
        self.checking(&[], |checker| {
            checker.rolling = true;
            Some(checker.check(expr, None))
        })
    }

    pub fn constant(&self, expr: &ast::Expr, expected: &Type) -> Result<Value, Problem> {
        Ok(self.checking(&[], |checker| checker.constant(expr, expected))?.value)
    }

    /// The record and field that `place` names, and the field's type.
    pub fn place(&self, place: &ast::Expr) -> Result<Checked<(ir::Expr, RuleId)>, Problem> {
        self.checking(&[], |checker| match checker.target(place)?.0 {
            Target::Field(record, field) => Some((record, field)),
            Target::Variable(_) => None,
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
