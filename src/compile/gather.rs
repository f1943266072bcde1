//! Folds groups, `in` blocks and `with` blocks into one list of members for each kind and action.

use crate::base::code::Code;
use crate::base::problem::Problem;
use crate::base::value::Word;
use crate::ir::{Names, Origin, Program, SystemId};
use crate::syntax::ast::{self, Member, MemberKind, Name, PartSort};
use rustc_hash::FxHashSet;

/// A member, with who wrote it and whether that house rule is on.
#[derive(Clone, Copy)]
pub(super) struct Item<'a> {
    pub member: &'a Member,
    pub origin: Origin,
    pub on: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Body<'a> {
    pub members: &'a [Member],
    pub origin: Origin,
    pub on: bool,
}

impl<'a> Item<'a> {
    pub fn holding(self, members: &'a [Member]) -> Body<'a> {
        Body { members, origin: self.origin, on: self.on }
    }
}

pub(super) struct Part<'a> {
    pub name: Name,
    pub sort: PartSort,
    pub item: Item<'a>,
}

#[derive(Default)]
pub(super) struct Gathered<'a> {
    pub types: Names<&'a ast::Domain>,
    /// Procedures at the top of the system, which every step may use.
    pub procedures: Vec<Item<'a>>,
    groups: Names<Body<'a>>,
    /// What `in NAME { ... }` and sections add to each name.
    additions: Names<Vec<(Name, Body<'a>)>>,
    used: FxHashSet<Word>,
}

impl<'a> Gathered<'a> {
    pub fn new(shared: &Names<&'a ast::Block>) -> Self {
        let groups =
            shared.iter().map(|(&name, block)| (name, Body { members: &block.members, origin: None, on: true }));
        Self { groups: groups.collect(), ..Self::default() }
    }

    /// Notes the groups, types and additions of `body`, at any depth, and returns what is left of its top level.
    pub fn top_level(
        &mut self,
        bodies: &[Body<'a>],
        program: &Program,
        system: SystemId,
        problems: &mut Vec<Problem>,
    ) -> Vec<Item<'a>> {
        for body in bodies {
            for member in body.members {
                if let MemberKind::Group(group) = &member.kind
                    && (body.on || !self.groups.contains_key(&group.name.word))
                {
                    self.groups.insert(group.name.word, Body { members: &group.members, ..*body });
                }
            }
        }
        let items = self.flatten(bodies.to_vec(), program, system, problems);
        items.into_iter().filter(|&item| !self.note(item, program, system, problems)).collect()
    }

    /// Takes in a member that applies to the whole system, if this is one.
    fn note(&mut self, item: Item<'a>, program: &Program, system: SystemId, problems: &mut Vec<Problem>) -> bool {
        match &item.member.kind {
            MemberKind::Type(name, domain) if item.on || !self.types.contains_key(&name.word) => {
                self.types.insert(name.word, domain);
            }
            MemberKind::Type(..) | MemberKind::Group(_) => {}
            MemberKind::Procedure { .. } => self.procedures.push(item),
            MemberKind::Inside(name, members) => {
                self.additions.entry(name.word).or_default().push((*name, item.holding(members)));
                // `character { in stone { ... } }` is the same as `in stone { ... }`.
                for inner in self.expand(vec![item.holding(members)], false, program, system, problems) {
                    if matches!(inner.member.kind, MemberKind::Inside(..) | MemberKind::Type(..)) {
                        self.note(inner, program, system, problems);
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
        self.additions.get(&name).into_iter().flatten().map(|addition| addition.1).collect()
    }

    pub fn flatten(
        &mut self,
        bodies: Vec<Body<'a>>,
        program: &Program,
        system: SystemId,
        problems: &mut Vec<Problem>,
    ) -> Vec<Item<'a>> {
        self.expand(bodies, true, program, system, problems)
    }

    fn expand(
        &mut self,
        bodies: Vec<Body<'a>>,
        includes: bool,
        program: &Program,
        system: SystemId,
        problems: &mut Vec<Problem>,
    ) -> Vec<Item<'a>> {
        let items_of =
            |body: Body<'a>| body.members.iter().map(move |member| Item { member, origin: body.origin, on: body.on });
        let mut waiting: Vec<Item> = bodies.into_iter().flat_map(items_of).rev().collect();
        let mut included = FxHashSet::default();
        let mut items = Vec::new();
        while let Some(item) = waiting.pop() {
            let mut inner = Vec::new();
            match &item.member.kind {
                MemberKind::Together(other, members) => match program[system].variants.get(&other.word) {
                    Some(&other) => inner.push(Body { on: item.on && program[other].on, ..item.holding(members) }),
                    None => problems.push(unknown("house rule", *other, program[system].variants.keys())),
                },
                MemberKind::Include(names) if includes => {
                    for name in names.iter().filter(|name| included.insert((name.word, item.on))) {
                        let Some(&group) = self.groups.get(&name.word) else {
                            problems.push(unknown("group", *name, self.groups.keys()));
                            continue;
                        };
                        inner.push(Body { on: group.on && item.on, ..group });
                        inner.extend(
                            self.additions(name.word).into_iter().map(|body| Body { on: body.on && item.on, ..body }),
                        );
                    }
                }
                _ => items.push(item),
            }
            waiting.extend(inner.into_iter().flat_map(items_of).rev());
        }
        // The system's own members come first, so that a house rule always finds what it edits.
        items.sort_by_key(|item| item.origin);
        items
    }

    /// Reports each `in NAME` that names nothing.
    pub fn report_unused(&self, problems: &mut Vec<Problem>) {
        let known = || self.used.iter().chain(self.groups.keys());
        for (name, body) in self.additions.values().flatten() {
            if body.on && !known().any(|known| *known == name.word) {
                let mut known: Vec<_> = known().collect();
                known.sort();
                problems.push(unknown("action, group or part", *name, known));
            }
        }
    }
}

pub(super) fn unknown<S: AsRef<str>>(what: &str, name: Name, known: impl IntoIterator<Item = S>) -> Problem {
    Problem::new(Code::UnknownName, format!("there is no {what} called `{}`", name.word))
        .at(name.span)
        .suggest(name.word.as_str(), known)
}
