//! A spell's `requires`: a condition on a character, in which a name in quotes is a spell that they know.

use crate::base::value::Word;
use crate::compile::builder::Builder;
use crate::compile::context::{Context, Place};
use crate::compile::dependencies::{reachable, reads_of};
use crate::compile::errors::SheetError;
use crate::compile::index::Definition;
use crate::ir::{Need, SystemId};
use crate::syntax::ast::{self, ExprKind, Operator};

pub(super) fn lower(builder: &mut Builder, system: SystemId, written: &ast::Expr) -> Need {
    let mut inner = |written| stacker::maybe_grow(128 << 10, 4 << 20, || lower(builder, system, written));
    match &written.kind {
        ExprKind::Binary(Operator::And, left, right) => Need::All(vec![inner(left), inner(right)]).flattened(),
        ExprKind::Binary(Operator::Or, left, right) => Need::Any(vec![inner(left), inner(right)]).flattened(),
        ExprKind::Not(barred) => Need::Not(Box::new(inner(barred))),
        ExprKind::Text(name) => spell(builder, system, name),
        _ => test(builder, system, written),
    }
}

fn spell(builder: &mut Builder, system: SystemId, name: &ast::Text) -> Need {
    if builder.program.learning(system).is_none() {
        builder.report(SheetError::NobodyLearns(builder.program[system].name).at(name.span));
    }
    let spell = builder.program[system].spells.get(&Word::new(&name.text)).copied();
    if let Some(spell) = spell {
        builder.findings.index.refer(name.span, || Definition::Sheet(spell));
    }
    Need::Spell(spell, name.span)
}

fn test(builder: &mut Builder, system: SystemId, written: &ast::Expr) -> Need {
    let context = Context { this: Some(builder.program[system].character), ..Context::new(system, Place::Rule) };
    let test = builder.lower(&context, |checker| checker.condition(written));
    let program = &builder.program;
    let read = reachable(reads_of(&test.expr).collect(), |rule| &program[rule].reads);
    let counts_spells = program.learning(system).is_some_and(|(_, known_spells)| read.contains(&known_spells));
    Need::Test { counts_spells, test }
}
