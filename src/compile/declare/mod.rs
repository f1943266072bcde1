//! The second pass: gives every system, kind, action, field and rule its id and slot. No rule is checked yet.

mod actions;
mod edits;
mod kinds;
mod repeats;
mod rules;
pub(super) mod sheets;
mod units;
mod values;

use super::builder::Builder;
use super::domains::{self, Limits};
use super::errors::DeclarationError;
use super::gather::{self, Members};
use super::procedures::Procedures;
use crate::base::value::Word;
use crate::ir::{self, Names, Origin, Owner, RuleId, SystemId, Type};
use crate::syntax::ast::{self, ExprKind, MemberKind};
use rules::Rules;

/// Events that every system has.
const EVENTS: [&str; 4] = ["success", "failure", "end", "always"];

#[derive(Default)]
pub(super) struct Declared<'a> {
    /// One for each rule.
    pub definitions: Vec<Definition<'a>>,
    pub owners: Vec<Owned<'a>>,
}

/// A kind or action, with its members.
#[derive(Clone, Copy)]
pub(super) struct Owned<'a> {
    pub owner: Owner,
    pub members: &'a Members<'a>,
}

/// A rule as it is written, once house rules have edited it.
#[derive(Clone, Default)]
pub(super) struct Definition<'a> {
    pub body: Body<'a>,
    /// The rule as it stood before an `adjust` or `add to`.
    pub previous: Option<RuleId>,
    pub parameters: Vec<ast::Name>,
    /// The type that the body must have, for a field's or option's default.
    pub expected: Option<Type>,
    pub limits: Limits<'a>,
}

#[derive(Clone, Default)]
pub(super) enum Body<'a> {
    #[default]
    Nothing,
    Expr(&'a ast::Expr),
    /// Starts from `previous`, if there is one.
    Sum(Vec<(Origin, &'a ast::Term)>),
    Let(Let<'a>),
}

/// A value that a step names, with what is needed to tell its type before the step is lowered.
#[derive(Clone)]
pub(super) struct Let<'a> {
    /// A `let`, `var` or `ask`.
    pub statement: &'a ast::Statement,
    /// The `var` statements before it that are only locals.
    pub variables: Vec<&'a ast::Statement>,
    pub procedures: Procedures<'a>,
    /// Its step may pass it by.
    pub is_conditional: bool,
}

impl<'a> Body<'a> {
    fn of(expr: &'a ast::Expr, origin: Origin) -> Self {
        match &expr.kind {
            ExprKind::Sum(terms) => Self::Sum(terms.iter().map(|term| (origin, term)).collect()),
            _ => Self::Expr(expr),
        }
    }
}

pub(super) fn declare<'a>(builder: &mut Builder<'a>, systems: &'a [gather::System<'a>]) -> Declared<'a> {
    let mut declared = Declared::default();
    for gathered in systems {
        let system = new_system(builder, gathered);
        units::declare(builder, system, &gathered.units);
        let owned = |(owner, members)| Owned { owner, members };
        let definitions = &mut declared.definitions;

        // Every kind exists before any field is declared, since a field's type may name one.
        let mut owners: Vec<Owned> =
            kinds::declare(builder, definitions, system, gathered).into_iter().map(owned).collect();
        for &(name, alias) in gathered.types.values() {
            let ty = domains::read(builder, system, alias).domain.ty;
            if ty.is_words() {
                builder.program[system].word_types.insert(name.word, ty.words);
            }
        }
        declare_events(builder, system, &gathered.events);
        for kind in &owners {
            let mut rules = Rules { builder, definitions, owner: kind.owner };
            rules.declare(&kind.members.items, &owners);
            kinds::declare_progress(&mut rules, &kind.members.items);
        }

        let kind_count = owners.len();
        owners.extend(actions::declare(builder, system, &gathered.actions).into_iter().map(owned));
        for action in &owners[kind_count..] {
            actions::declare_values(Rules { builder, definitions, owner: action.owner }, action.members, &owners);
        }
        declared.owners.extend(owners);
    }
    declared
}

/// Several house rules may declare one event, if they agree on its values.
fn declare_events<'a>(builder: &mut Builder<'a>, system: SystemId, events: &[&'a ast::Event]) {
    for event in events {
        let typed = |value: &'a ast::Parameter| (value.name.word, domains::of_parameter(builder, system, value));
        let values: Vec<(Word, Type)> = event.values.iter().map(typed).collect();
        if *builder.program[system].events.entry(event.name.word).or_insert_with(|| values.clone()) != values {
            builder.report(DeclarationError::EventDiffers(event.name.word).at(event.name.span));
        }
    }
}

fn new_system(builder: &mut Builder, gathered: &gather::System) -> SystemId {
    let program = &mut builder.program;
    let id = SystemId(program.systems.len() as u32);
    for (&name, variant) in &gathered.variants {
        program.variants.push(ir::Variant { name, doc: variant.block.doc.clone(), on: variant.on });
    }
    let [scene, character, spell, running] =
        gather::SECTIONS.map(|(name, role)| kinds::new_kind(program, Word::new(name), role, id));
    let members = gathered.procedures.iter().chain(gathered.actions.iter().flat_map(|action| &action.members.items));
    program.systems.push(ir::System {
        name: gathered.block.name.word,
        doc: gathered.block.doc.clone(),
        scene,
        character,
        spell,
        running,
        kinds: Names::default(),
        actions: Names::default(),
        dormant: gathered.dormant.clone(),
        variants: gathered.variants.iter().map(|(&name, variant)| (name, variant.id)).collect(),
        spells: Names::default(),
        types: gathered.types.keys().copied().collect(),
        word_types: Names::default(),
        units: Names::default(),
        scales: Names::default(),
        events: EVENTS.into_iter().map(|event| (Word::new(event), Vec::new())).collect(),
        hints: gathered.hints.iter().flat_map(|texts| hints(texts)).collect(),
        procedures: None,
        procedure_names: members
            .filter_map(|item| match &item.member.kind {
                MemberKind::Procedure(procedure) => Some(procedure.name.word),
                _ => None,
            })
            .collect(),
        word_sets: vec![Type::lasting().words],
    });
    id
}

/// Each phrase of a `hint`, with its advice.
fn hints(texts: &[ast::Text]) -> impl Iterator<Item = (std::sync::Arc<str>, std::sync::Arc<str>)> {
    let pieces = texts.split_last().into_iter();
    pieces.flat_map(|(advice, phrases)| phrases.iter().map(|phrase| (phrase.text.clone(), advice.text.clone())))
}
