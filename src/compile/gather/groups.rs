//! A system's groups and `in` blocks, and the expansion of `include` and `with`.

use super::{Item, Variant};
use crate::base::source::Span;
use crate::base::value::Word;
use crate::compile::SystemInput;
use crate::compile::errors::{Sought, unknown};
use crate::compile::findings::Findings;
use crate::compile::index::Definition;
use crate::ir::{Names, Origin};
use crate::syntax::ast::{self, Member, MemberKind, Name};
use rustc_hash::FxHashSet;

/// The members between one pair of braces.
#[derive(Clone, Copy)]
pub(super) struct Body<'a> {
    members: &'a [Member],
    origin: Origin,
    on: bool,
}

impl<'a> Body<'a> {
    pub fn of(holder: Item, members: &'a [Member]) -> Self {
        Self { members, origin: holder.origin, on: holder.on }
    }

    fn only_if(self, on: bool) -> Self {
        Self { on: self.on && on, ..self }
    }

    fn items(self) -> impl DoubleEndedIterator<Item = Item<'a>> {
        self.members.iter().map(move |member| Item { member, origin: self.origin, on: self.on })
    }
}

#[derive(Clone, Copy)]
struct NamedBody<'a> {
    name: Name,
    body: Body<'a>,
}

#[derive(Clone, Copy, PartialEq)]
enum Includes {
    Expand,
    Keep,
}

#[derive(Default)]
pub(super) struct Groups<'a> {
    pub variants: Names<Variant<'a>>,
    pub types: Names<(Name, &'a ast::Domain)>,
    pub procedures: Vec<Item<'a>>,
    groups: Names<NamedBody<'a>>,
    /// What `in NAME { ... }` and sections add to each name.
    additions: Names<Vec<NamedBody<'a>>>,
    /// The names whose additions were asked for.
    used: FxHashSet<Word>,
}

impl<'a> Groups<'a> {
    pub fn new(shared: &Names<&'a ast::Block>, variants: Names<Variant<'a>>) -> Self {
        let mut groups = Names::default();
        for (&word, block) in shared {
            let body = Body { members: &block.members, origin: None, on: true };
            groups.insert(word, NamedBody { name: block.name, body });
        }
        Self { groups, variants, ..Self::default() }
    }

    /// Notes the groups, types and additions of a system and its house rules, and returns the rest of their top level.
    pub fn top_level(&mut self, system: &SystemInput<'a>, findings: &mut Findings) -> Vec<Item<'a>> {
        let blocks = std::iter::once(system.block).chain(system.amendments.iter().copied());
        let mut bodies: Vec<Body> =
            blocks.map(|block| Body { members: &block.members, origin: None, on: true }).collect();
        for variant in self.variants.values() {
            bodies.push(Body { members: &variant.block.members, origin: Some(variant.id), on: variant.on });
        }
        for item in bodies.iter().flat_map(|body| body.items()) {
            if let MemberKind::Group(group) = &item.member.kind
                && (item.on || !self.groups.contains_key(&group.name.word))
            {
                let body = Body::of(item, &group.members);
                self.groups.insert(group.name.word, NamedBody { name: group.name, body });
            }
        }
        let mut items = self.flatten(bodies, findings);
        items.retain(|&item| !self.take_in(item, findings));
        items
    }

    /// Takes in a member that applies to the whole system, if this is one.
    fn take_in(&mut self, item: Item<'a>, findings: &mut Findings) -> bool {
        match &item.member.kind {
            MemberKind::Type(name, domain) if item.on || !self.types.contains_key(&name.word) => {
                self.types.insert(name.word, (*name, domain));
            }
            MemberKind::Type(..) | MemberKind::Group(_) => {}
            MemberKind::Procedure(_) => self.procedures.push(item),
            MemberKind::Inside(name, members) => {
                let body = Body::of(item, members);
                self.additions.entry(name.word).or_default().push(NamedBody { name: *name, body });
                // `character { in stone { ... } }` is the same as `in stone { ... }`.
                for inner in self.expand(vec![body], Includes::Keep, findings) {
                    if matches!(inner.member.kind, MemberKind::Inside(..) | MemberKind::Type(..)) {
                        self.take_in(inner, findings);
                    }
                }
            }
            _ => return false,
        }
        true
    }

    /// The bodies that add to `name`.
    pub fn additions(&mut self, name: Word) -> Vec<Body<'a>> {
        self.used.insert(name);
        self.additions.get(&name).into_iter().flatten().map(|addition| addition.body).collect()
    }

    /// Where those bodies name it.
    pub fn openers(&self, name: Word) -> Vec<Span> {
        self.additions.get(&name).into_iter().flatten().map(|addition| addition.name.span).collect()
    }

    pub fn flatten(&mut self, bodies: Vec<Body<'a>>, findings: &mut Findings) -> Vec<Item<'a>> {
        self.expand(bodies, Includes::Expand, findings)
    }

    /// A depth-first walk, on a stack of its own. Each group is expanded once, so groups may include each other.
    fn expand(&mut self, bodies: Vec<Body<'a>>, includes: Includes, findings: &mut Findings) -> Vec<Item<'a>> {
        let mut waiting: Vec<Item> = bodies.into_iter().flat_map(Body::items).rev().collect();
        let mut included = FxHashSet::default();
        let mut items = Vec::new();
        while let Some(item) = waiting.pop() {
            let mut inner = Vec::new();
            match &item.member.kind {
                MemberKind::Together(name, members) => match self.variants.get(&name.word) {
                    Some(other) => {
                        findings.index.refer(name.span, || Definition::Declaration(other.block.name.span));
                        inner.push(Body::of(item, members).only_if(other.on));
                    }
                    None => findings.problems.push(unknown(Sought::HouseRule, *name, self.variants.keys())),
                },
                MemberKind::Include(names) if includes == Includes::Expand => {
                    for name in names.iter().filter(|name| included.insert((name.word, item.on))) {
                        let Some(&group) = self.groups.get(&name.word) else {
                            findings.problems.push(unknown(Sought::Group, *name, self.groups.keys()));
                            continue;
                        };
                        findings.index.refer(name.span, || Definition::Declaration(group.name.span));
                        inner.push(group.body.only_if(item.on));
                        inner.extend(self.additions(name.word).into_iter().map(|body| body.only_if(item.on)));
                    }
                }
                &MemberKind::Procedure(ast::Procedure { name, .. })
                | &MemberKind::Type(name, _)
                | &MemberKind::Group(ast::Block { name, .. }) => {
                    findings.index.refer(name.span, || Definition::Declaration(name.span));
                    items.push(item);
                }
                _ => items.push(item),
            }
            waiting.extend(inner.into_iter().flat_map(Body::items).rev());
        }
        // The system's own members come first, so that a house rule always finds what it edits.
        items.sort_by_key(|item| item.origin);
        items
    }

    /// Reports each `in NAME` that names nothing.
    pub fn report_unused(&self, findings: &mut Findings) {
        for &NamedBody { name, body } in self.additions.values().flatten() {
            if let Some(group) = self.groups.get(&name.word) {
                findings.index.refer(name.span, || Definition::Declaration(group.name.span));
            } else if body.on && !self.used.contains(&name.word) {
                let mut known: Vec<_> = self.used.iter().chain(self.groups.keys()).collect();
                known.sort();
                findings.problems.push(unknown(Sought::Extended, name, known));
            }
        }
    }
}
