//! Puts an action's checks, steps and receipt lines in order, with house rules' replacements and placements.

use super::Compiler;
use super::gather::{Item, unknown};
use crate::base::code::Code;
use crate::base::problem::Problem;
use crate::base::value::Word;
use crate::syntax::ast::{Edit, MemberKind, Name, Placement};

/// The names of an ordered member, and where it asks to stand.
pub(super) type Heading = (Vec<Name>, Option<Placement>);

pub(super) fn step(item: &Item) -> Option<Heading> {
    let MemberKind::Step { name, placement, .. } = item.member.kind else { return None };
    Some((vec![name], placement))
}

pub(super) fn check(item: &Item) -> Option<Heading> {
    let MemberKind::Check { name, .. } = item.member.kind else { return None };
    Some((vec![name], None))
}

pub(super) fn says(item: &Item) -> Option<Heading> {
    matches!(item.member.kind, MemberKind::Says(_))
        .then(|| (vec![Name { word: Word::new("says"), span: item.member.span }], None))
}

pub(super) fn show(item: &Item) -> Option<Heading> {
    let MemberKind::Show { names, placement, .. } = &item.member.kind else { return None };
    Some((names.clone(), *placement))
}

impl<'a> Compiler<'a> {
    pub(super) fn arranged(&mut self, items: &[Item<'a>], heading: fn(&Item) -> Option<Heading>) -> Vec<Item<'a>> {
        let all = items.iter().filter(|item| item.on).filter_map(|item| Some((*item, heading(item)?)));
        let (defined, edits): (Vec<_>, Vec<_>) = all.partition(|(item, _)| item.member.edit == Edit::Define);
        let (mut waiting, mut order): (Vec<_>, Vec<_>) =
            defined.into_iter().partition(|(_, heading)| heading.1.is_some());
        let find = |order: &[(Item, Heading)], name: Name| {
            order.iter().position(|(_, own)| own.0.iter().any(|own| own.word == name.word))
        };
        let known = |order: &[(Item, Heading)]| {
            order.iter().flat_map(|(_, own)| &own.0).map(|name| name.word).collect::<Vec<_>>()
        };
        let placeable = |waiting: &[(Item, Heading)], order: &[(Item, Heading)]| {
            waiting.iter().enumerate().find_map(|(index, (_, own))| Some((index, own.1?, find(order, own.1?.anchor)?)))
        };
        while let Some((index, placement, anchor)) = placeable(&waiting, &order) {
            let follows = |own: &&(Item, Heading)| {
                own.1.1.is_some_and(|other| !other.before && other.anchor.word == placement.anchor.word)
            };
            let at = if placement.before {
                anchor
            } else {
                anchor + 1 + order[anchor + 1..].iter().take_while(follows).count()
            };
            order.insert(at, waiting.remove(index));
        }
        for (item, heading) in waiting {
            self.problems
                .extend(heading.1.map(|placement| unknown("step or line here", placement.anchor, known(&order))));
            order.push((item, heading));
        }
        let mut seen = rustc_hash::FxHashMap::default();
        for (item, (names, _)) in order.iter().filter(|(item, _)| show(item).is_none()) {
            let (origin, span) = *seen.entry(names[0].word).or_insert((item.origin, names[0].span));
            if span != names[0].span && (origin.is_none() || origin == item.origin) {
                let problem = Problem::new(Code::Duplicate, format!("`{}` is declared twice", names[0].word))
                    .mark(names[0].span, "again here");
                self.problems.push(problem.mark(span, "first here").help("to change it, write `replace` before it"));
            }
        }
        for (item, (names, _)) in edits {
            let name = names[0];
            match find(&order, name) {
                _ if item.member.edit == Edit::Adjust => {
                    self.problems.push(
                        Problem::new(Code::Misplaced, "only a rule can be adjusted")
                            .at(name.span)
                            .help("write `replace`"),
                    );
                }
                None => self.problems.push(unknown("step or check here", name, known(&order))),
                Some(at) => {
                    let (earlier, own) = &order[at];
                    if earlier.member.edit == Edit::Replace {
                        self.replaced_twice(name, [(earlier.origin, own.0[0].span), (item.origin, name.span)]);
                    }
                    order[at] = (item, (names, None));
                }
            }
        }
        order.into_iter().map(|(item, _)| item).collect()
    }
}
