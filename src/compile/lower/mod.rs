//! The fourth pass: lowers what actions and records do to formulas and flat instructions.

mod actions;
mod choices;
mod decisions;
mod flow;
mod givings;
mod handlers;
mod kinds;
mod records;
mod requirements;
pub(super) mod sheets;
mod statements;

use super::builder::Builder;
use super::context::Place;
use super::declare::Owned;
use super::errors::{DeclarationError, Home, Sought};
use super::gather::Item;
use super::index::Definition;
use crate::ir::{self, ActionId, KindId, Origin, Owner, Program, RuleId, Sort};
use crate::syntax::ast::{MemberKind, Name};

#[derive(Default)]
pub(super) struct Behaviour {
    actions: Vec<(ActionId, actions::Lowered)>,
    kinds: Vec<(KindId, kinds::Lowered)>,
}

impl Behaviour {
    pub fn install(self, program: &mut Program) {
        for (action, lowered) in self.actions {
            lowered.install(&mut program[action]);
        }
        for (kind, lowered) in self.kinds {
            lowered.install(&mut program[kind]);
        }
    }
}

pub(super) fn lower<'a>(builder: &mut Builder<'a>, owners: &[Owned<'a>]) -> Behaviour {
    let mut behaviour = Behaviour::default();
    for &owned in owners {
        match owned.owner {
            Owner::Action(action) => behaviour.actions.push((action, actions::lower(builder, action, owned))),
            Owner::Kind(kind) => behaviour.kinds.push((kind, kinds::lower(builder, kind, owned))),
        }
    }
    behaviour
}

/// The lines of a receipt, or of `show`.
fn shown(builder: &mut Builder, owned: Owned) -> Vec<ir::Shown> {
    let mut shown = Vec::new();
    for item in &owned.members.shown {
        let MemberKind::Show { names, note, condition, only_in_quotes, .. } = &item.member.kind else { continue };
        let context = builder.context(owned.owner, item.origin, Place::Rule);
        for &name in names {
            let Some(rule) = find(builder, owned.owner, item.origin, name, Sought::Shown, is_value) else { continue };
            let note = note.as_ref().map(|note| builder.lower(&context, |checker| checker.template(note)));
            let condition = condition.as_ref().map(|test| builder.lower(&context, |checker| checker.condition(test)));
            shown.push(ir::Shown { rule, note, condition, only_in_quotes: *only_in_quotes });
        }
    }
    shown
}

fn is_value(rule: &ir::Rule) -> bool {
    !matches!(rule.sort, Sort::Function(_))
}

/// The rule of `owner` that `name` means to `reader`. One that does not fit is reported as unknown.
fn find(
    builder: &mut Builder,
    owner: Owner,
    reader: Origin,
    name: Name,
    sought: Sought,
    fits: fn(&ir::Rule) -> bool,
) -> Option<RuleId> {
    let program = &builder.program;
    let scope = builder.scope(owner);
    if let Some(rule) = program.find(scope, name.word, reader).filter(|&rule| fits(&program[rule])) {
        builder.findings.index.refer(name.span, || Definition::Rule(rule));
        return Some(rule);
    }
    let known = program.visible(scope).map(|rule| &program[rule]).filter(|rule| fits(rule)).map(|rule| rule.name);
    let problem = super::errors::unknown(sought, name, known);
    builder.report(problem);
    None
}

fn misplaced(builder: &mut Builder, item: &Item, home: Home) {
    let span = item.member.span;
    let first_line = builder.sources.text(span).lines().next().unwrap_or_default().len();
    builder.report(DeclarationError::Misplaced(home).at(span.part(0, first_line)));
}
