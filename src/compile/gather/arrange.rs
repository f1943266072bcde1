//! Puts an action's checks, steps and receipt lines in order, with house rules' replacements and placements.

use super::Item;
use crate::base::value::Word;
use crate::compile::errors::{DeclarationError, Sought, unknown};
use crate::compile::findings::{Findings, Replacement};
use crate::compile::index::Definition;
use crate::syntax::ast::{Edit, MemberKind, Name, Placement};
use rustc_hash::FxHashMap;

/// A member whose place in the order matters.
pub(super) struct Ordered<'a> {
    item: Item<'a>,
    /// Only a `show` has more than one.
    names: Vec<Name>,
    placement: Option<Placement>,
}

pub(super) fn step(item: Item) -> Option<Ordered> {
    let MemberKind::Step { name, placement, .. } = item.member.kind else { return None };
    Some(Ordered { item, names: vec![name], placement })
}

pub(super) fn check(item: Item) -> Option<Ordered> {
    let MemberKind::Check { name, .. } = item.member.kind else { return None };
    Some(Ordered { item, names: vec![name], placement: None })
}

pub(super) fn says(item: Item) -> Option<Ordered> {
    let MemberKind::Says(_) = item.member.kind else { return None };
    let name = Name { word: Word::new("says"), span: item.member.span };
    Some(Ordered { item, names: vec![name], placement: None })
}

pub(super) fn show(item: Item) -> Option<Ordered> {
    let MemberKind::Show { names, placement, .. } = &item.member.kind else { return None };
    Some(Ordered { item, names: names.clone(), placement: *placement })
}

/// The members that `select` picks, in their final order.
pub(super) fn arranged<'a>(
    items: &[Item<'a>],
    select: fn(Item<'a>) -> Option<Ordered<'a>>,
    findings: &mut Findings,
) -> Vec<Item<'a>> {
    let mut order = Order(Vec::new());
    let mut placed = Vec::new();
    let mut edits = Vec::new();
    for member in items.iter().copied().filter(|item| item.on).filter_map(select) {
        if let MemberKind::Step { name, .. } | MemberKind::Check { name, .. } = member.item.member.kind {
            findings.index.refer(name.span, || Definition::Declaration(name.span));
        }
        match (member.item.member.edit, member.placement) {
            (Edit::Define, None) => order.0.push(member),
            (Edit::Define, Some(placement)) => placed.push((member, placement)),
            _ => edits.push(member),
        }
    }
    order.place(placed, findings);
    order.report_repeats(findings);
    for edit in edits {
        order.replace(edit, findings);
    }
    order.0.into_iter().map(|member| member.item).collect()
}

struct Order<'a>(Vec<Ordered<'a>>);

impl<'a> Order<'a> {
    fn position(&self, name: Word) -> Option<usize> {
        self.0.iter().position(|member| member.names.iter().any(|own| own.word == name))
    }

    fn names(&self) -> impl Iterator<Item = Word> {
        self.0.iter().flat_map(|member| &member.names).map(|name| name.word)
    }

    /// A worklist: each round places the first member whose anchor is there, so one may be placed by another.
    /// Those that follow the same anchor keep their own order: `b after a` and `c after a` give `a b c`.
    fn place(&mut self, mut waiting: Vec<(Ordered<'a>, Placement)>, findings: &mut Findings) {
        loop {
            let mut anchors = waiting.iter().map(|(_, placement)| self.position(placement.anchor.word)).enumerate();
            let Some((index, anchor)) = anchors.find_map(|(index, anchor)| Some((index, anchor?))) else { break };
            let (member, placement) = waiting.remove(index);
            findings.index.refer(placement.anchor.span, || Definition::Declaration(self.0[anchor].names[0].span));
            let follows_anchor = |other: &&Ordered| {
                other.placement.is_some_and(|other| !other.before && other.anchor.word == placement.anchor.word)
            };
            let followers = self.0[anchor + 1..].iter().take_while(follows_anchor).count();
            self.0.insert(if placement.before { anchor } else { anchor + 1 + followers }, member);
        }
        for (member, placement) in waiting {
            findings.problems.push(unknown(Sought::Anchor, placement.anchor, self.names()));
            self.0.push(member);
        }
    }

    fn report_repeats(&self, findings: &mut Findings) {
        let mut seen = FxHashMap::default();
        for member in self.0.iter().filter(|member| !matches!(member.item.member.kind, MemberKind::Show { .. })) {
            let name = member.names[0];
            let (origin, first) = *seen.entry(name.word).or_insert((member.item.origin, name.span));
            if first != name.span && (origin.is_none() || origin == member.item.origin) {
                findings.problems.push(DeclarationError::StepDeclaredTwice(name.word).at(name.span).at(first));
            }
        }
    }

    fn replace(&mut self, edit: Ordered<'a>, findings: &mut Findings) {
        let name = edit.names[0];
        if edit.item.member.edit == Edit::Adjust {
            return findings.problems.push(DeclarationError::AdjustsNoRule.at(name.span));
        }
        let Some(position) = self.position(name.word) else {
            return findings.problems.push(unknown(Sought::Replaced, name, self.names()));
        };
        let earlier = &self.0[position];
        if !matches!(edit.item.member.kind, MemberKind::Says(_)) {
            findings.index.refer(name.span, || Definition::Declaration(earlier.names[0].span));
        }
        if earlier.item.member.edit == Edit::Replace {
            let first = Replacement { origin: earlier.item.origin, span: earlier.names[0].span };
            findings.replaced_twice(name.word, first, Replacement { origin: edit.item.origin, span: name.span });
        }
        self.0[position] = edit;
    }
}
