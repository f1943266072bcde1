//! The type of a value that a step names. Rules may read it, so it is needed before any step is lowered.

use super::builder::Builder;
use super::check::{Scratch, Typed, collections, tables};
use super::context::Context;
use super::declare::Let;
use super::domains;
use super::procedures::Procedures;
use crate::ir::{Program, Shape, SystemId, Type};
use crate::syntax::ast::{self, Giving, Statement, StatementKind};

/// Its formula is there only to show what it reads.
pub(super) fn value<'a>(builder: &mut Builder<'a>, context: &Context, scratch: &mut Scratch, named: &Let<'a>) -> Typed {
    let mut foresight = Foresight { builder, context, scratch, procedures: named.procedures };
    for variable in &named.variables {
        let first = foresight.statement(variable);
        foresight
            .builder
            .check(context, foresight.scratch, |checker| checker.bind_variable(variable.names()[0], first.ty));
    }
    let Typed { expr, ty } = foresight.statement(named.statement);
    let ty = if named.statement.names().len() > 1 { ty.items() } else { ty };
    Typed { expr, ty: if named.is_conditional { ty.or(Shape::NONE) } else { ty } }
}

/// A `var` that starts as one word may become any other of the types that have it.
pub(super) fn widened(program: &Program, system: SystemId, ty: Type) -> Type {
    let sets = program[system].word_sets.iter().filter(|set| ty.words.iter().any(|word| set.contains(word)));
    sets.fold(ty.clone(), |all, set| all.union(&Type { words: set.clone(), ..Type::default() }))
}

struct Foresight<'b, 'a> {
    builder: &'b mut Builder<'a>,
    context: &'b Context,
    scratch: &'b mut Scratch,
    procedures: Procedures<'a>,
}

impl<'a> Foresight<'_, 'a> {
    fn statement(&mut self, statement: &'a Statement) -> Typed {
        match &statement.kind {
            StatementKind::Ask(ask) => self.declared(&ask.domain),
            StatementKind::Var(_, Some(domain), _) => self.declared(domain),
            StatementKind::Var(_, None, giving) => {
                let Typed { expr, ty } = self.giving(giving);
                Typed { expr, ty: widened(&self.builder.program, self.context.system, ty) }
            }
            _ => statement.giving().map_or(Typed::unknown(statement.span), |giving| self.giving(giving)),
        }
    }

    fn declared(&mut self, domain: &'a ast::Domain) -> Typed {
        Typed::stand_in(domain.span, domains::read(self.builder, self.context.system, domain).domain.ty)
    }

    fn giving(&mut self, giving: &'a Giving) -> Typed {
        if let Giving::Value(value) = giving
            && let Some(call) = self.procedures.call_in(self.builder, self.context, value)
        {
            return self.declared(call.gives);
        }
        self.builder.check(self.context, self.scratch, |checker| match giving {
            Giving::Value(value) | Giving::Follow(value) => checker.check(value, None),
            Giving::Draw(draw) => collections::draw(checker, draw),
            Giving::Branching(branching) => {
                Typed::stand_in(branching.span, tables::Branches::new(checker, None).any_of(branching))
            }
        })
    }
}
