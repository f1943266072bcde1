//! The first pass: folds groups, `in` blocks and house rules into one list of members for each kind and action.

mod arrange;
mod groups;

use super::errors::{DeclarationError, PartFault, Sought, unknown};
use super::findings::Findings;
use super::index::Definition;
use super::{Input, SystemInput};
use crate::base::source::Span;
use crate::base::value::Word;
use crate::ir::{Names, Origin, Role, VariantId};
use crate::syntax::ast::{self, Member, MemberKind, Name, PartSort};
use arrange::arranged;
use groups::{Body, Groups};

/// The kinds that every system has, in the order of their ids.
pub(super) const SECTIONS: [(&str, Role); 4] =
    [("scene", Role::Scene), ("character", Role::Character), ("spell", Role::Spell), ("running", Role::Entry)];

/// A member, with who wrote it and whether that house rule is on.
#[derive(Clone, Copy)]
pub(super) struct Item<'a> {
    pub member: &'a Member,
    pub origin: Origin,
    pub on: bool,
}

pub(super) struct System<'a> {
    pub block: &'a ast::Block,
    pub variants: Names<Variant<'a>>,
    pub types: Names<(Name, &'a ast::Domain)>,
    pub events: Vec<&'a ast::Event>,
    pub units: Vec<&'a ast::Unit>,
    pub hints: Vec<&'a [ast::Text]>,
    /// Procedures at the top of the system, which every step may use.
    pub procedures: Vec<Item<'a>>,
    /// One for each of [`SECTIONS`].
    pub sections: [Kind<'a>; 4],
    pub actions: Vec<Action<'a>>,
    /// Actions of house rules that are off.
    pub dormant: Names<VariantId>,
}

#[derive(Clone, Copy)]
pub(super) struct Variant<'a> {
    pub id: VariantId,
    pub block: &'a ast::Block,
    pub on: bool,
}

/// All that belongs to one kind or action.
#[derive(Default)]
pub(super) struct Members<'a> {
    /// The system's own first, including those of house rules that are off.
    pub items: Vec<Item<'a>>,
    // These four are in their final order, with replacements made.
    pub shown: Vec<Item<'a>>,
    pub checks: Vec<Item<'a>>,
    pub steps: Vec<Item<'a>>,
    pub says: Vec<Item<'a>>,
    /// The name in each `in NAME { ... }` that adds to it.
    pub openers: Vec<Span>,
}

pub(super) struct Kind<'a> {
    pub role: Role,
    pub members: Members<'a>,
    pub parts: Vec<Part<'a>>,
}

pub(super) struct Part<'a> {
    pub name: Name,
    pub item: Item<'a>,
    pub kind: Kind<'a>,
}

pub(super) struct Action<'a> {
    pub item: Item<'a>,
    pub written: &'a ast::Action,
    /// Its own, or else those of the action that it is `like`.
    pub targets: Option<Name>,
    pub members: Members<'a>,
}

type WrittenAction<'a> = (Item<'a>, &'a ast::Action);

pub(super) fn gather<'a>(input: &Input<'a>, findings: &mut Findings) -> Vec<System<'a>> {
    let mut ids = (0..).map(VariantId);
    let mut systems = Vec::new();
    for system in &input.systems {
        let mut variants = Names::default();
        for (&block, id) in system.variants.iter().zip(&mut ids) {
            variants.insert(block.name.word, Variant { id, block, on: system.on.contains(&block.name.word) });
        }
        let groups = Groups::new(&input.groups, variants);
        systems.push(Gatherer { groups, part_names: Vec::new(), findings }.system(system));
    }
    systems
}

struct Gatherer<'a, 'f> {
    groups: Groups<'a>,
    part_names: Vec<Word>,
    findings: &'f mut Findings,
}

impl<'a> Gatherer<'a, '_> {
    fn system(mut self, input: &SystemInput<'a>) -> System<'a> {
        let mut written_actions = Vec::new();
        let mut events = Vec::new();
        let mut units = Vec::new();
        let mut hints = Vec::new();
        // Whatever else stands at the top belongs to the scene, which is the first section.
        let mut loose = Vec::new();
        for item in self.groups.top_level(input, self.findings) {
            match &item.member.kind {
                MemberKind::Action(action) => written_actions.push((item, action)),
                MemberKind::Events(declared) => events.extend(declared),
                MemberKind::Unit(unit) => units.push(unit),
                MemberKind::Hint(texts) if item.on => hints.push(&texts[..]),
                MemberKind::Hint(_) => {}
                _ => loose.push(item),
            }
        }
        let sections =
            SECTIONS.map(|(name, role)| self.kind(Word::new(name), role, std::mem::take(&mut loose), Vec::new()));

        let mut actions = Vec::new();
        let mut dormant = Names::default();
        for &(item, action) in &written_actions {
            match item.origin {
                Some(variant) if !item.on => {
                    self.groups.additions(action.name.word);
                    dormant.insert(action.name.word, variant);
                }
                _ => actions.extend(self.action(item, action, &written_actions)),
            }
        }
        self.groups.report_unused(self.findings);
        let Groups { variants, types, procedures, .. } = self.groups;
        System { block: input.block, variants, types, events, units, hints, procedures, sections, actions, dormant }
    }

    fn kind(&mut self, name: Word, role: Role, mut items: Vec<Item<'a>>, mut bodies: Vec<Body<'a>>) -> Kind<'a> {
        bodies.extend(self.groups.additions(name));
        items.extend(self.groups.flatten(bodies, self.findings));
        items.sort_by_key(|item| item.origin);
        let parts = self.parts(role, &items);
        let shown = arranged(&items, arrange::show, self.findings);
        let openers = self.groups.openers(name);
        Kind { role, members: Members { items, shown, openers, ..Members::default() }, parts }
    }

    /// A part may be declared by several house rules. The first says what sort it is, and all add members.
    fn parts(&mut self, holder: Role, items: &[Item<'a>]) -> Vec<Part<'a>> {
        struct Written<'a> {
            name: Name,
            sort: PartSort,
            item: Item<'a>,
            bodies: Vec<Body<'a>>,
        }
        let mut written: Names<Written> = Names::default();
        for &item in items {
            if let &MemberKind::Part { name, sort, ref members } = &item.member.kind {
                let part = written.entry(name.word).or_insert(Written { name, sort, item, bodies: Vec::new() });
                part.bodies.push(Body::of(item, members));
            }
        }
        let mut parts = Vec::new();
        for Written { name, sort, item, bodies } in written.into_values() {
            match self.role_of_part(holder, name.word, sort) {
                Ok(role) => {
                    self.part_names.push(name.word);
                    parts.push(Part { name, item, kind: self.kind(name.word, role, Vec::new(), bodies) });
                }
                Err(fault) => self.findings.problems.push(DeclarationError::BadPart(name.word, fault).at(name.span)),
            }
        }
        parts
    }

    fn role_of_part(&self, holder: Role, name: Word, sort: PartSort) -> Result<Role, PartFault> {
        if self.part_names.contains(&name) || SECTIONS.iter().any(|&(section, _)| name == section) {
            return Err(PartFault::NameTaken);
        }
        match (holder, sort) {
            (Role::Character | Role::Scene, PartSort::Started) => Ok(Role::Entry),
            (_, PartSort::Started) => Err(PartFault::HoldsNoRecords),
            (Role::Character | Role::Spell, _) => Ok(Role::Part { of_spell: sort == PartSort::OfSpell }),
            _ => Err(PartFault::HoldsNoParts),
        }
    }

    fn action(&mut self, item: Item<'a>, written: &'a ast::Action, all: &[WrittenAction<'a>]) -> Option<Action<'a>> {
        let name = written.name.word;
        let is_written_out = |action: &ast::Action, name: Word| action.name.word == name && action.like.is_none();
        let mut bodies = vec![Body::of(item, &written.members)];
        let mut targets = written.targets;
        if let Some(like) = written.like {
            let model = all.iter().find(|(item, model)| item.on && is_written_out(model, like.word));
            let Some(&(model_item, model)) = model else {
                let known = all.iter().map(|(_, action)| action.name.word);
                self.findings.problems.push(unknown(Sought::Action, like, known));
                return None;
            };
            self.findings.index.refer(like.span, || Definition::Declaration(model.name.span));
            bodies.insert(0, Body::of(model_item, &model.members));
            bodies.extend(self.groups.additions(like.word));
            targets = targets.or(model.targets);
        }
        // Where two actions share a name, `in NAME` means the one that is written out.
        let mut openers = Vec::new();
        if written.like.is_none() || !all.iter().any(|(_, other)| is_written_out(other, name)) {
            bodies.extend(self.groups.additions(name));
            openers = self.groups.openers(name);
        }
        let mut items = Vec::new();
        for item in self.groups.flatten(bodies, self.findings) {
            items.push(item);
            // The options in an `options` block are members like any other, after the block that guards them.
            if let MemberKind::Options { members, .. } = &item.member.kind {
                items.extend(members.iter().map(|member| Item { member, ..item }));
            }
        }
        let members = Members {
            shown: arranged(&items, arrange::show, self.findings),
            checks: arranged(&items, arrange::check, self.findings),
            steps: arranged(&items, arrange::step, self.findings),
            says: arranged(&items, arrange::says, self.findings),
            items,
            openers,
        };
        Some(Action { item, written, targets, members })
    }
}
