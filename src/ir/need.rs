//! What a spell requires of whoever learns it.

use super::{Formula, KindId, Program, Role, RuleId, Sort, SystemId};
use crate::base::source::Span;
use crate::base::value::SheetId;

#[derive(Debug)]
pub(crate) enum Need {
    /// `None` if the name is of no spell.
    Spell(Option<SheetId>, Span),
    All(Vec<Need>),
    Any(Vec<Need>),
    Not(Box<Need>),
    Test {
        test: Formula,
        counts_spells: bool,
    },
}

impl Need {
    pub fn counts_spells(&self) -> bool {
        self.leaves().iter().any(|leaf| matches!(leaf.0, Self::Test { counts_spells: true, .. }))
    }

    /// `a and b and c` as one list.
    pub fn flattened(self) -> Self {
        let is_all = matches!(self, Self::All(_));
        let (Self::All(mut pair) | Self::Any(mut pair)) = self else { return self };
        let last = pair.pop();
        let mut list = match (pair.pop(), is_all) {
            (Some(Self::All(list)), true) | (Some(Self::Any(list)), false) => list,
            (first, _) => first.into_iter().collect(),
        };
        list.extend(last);
        if is_all { Self::All(list) } else { Self::Any(list) }
    }

    /// Its spells and tests, each with whether it is wanted or barred.
    pub fn leaves(&self) -> Vec<(&Self, bool)> {
        let mut waiting = vec![(self, true)];
        let mut leaves = Vec::new();
        while let Some((need, is_wanted)) = waiting.pop() {
            match need {
                Self::All(needs) | Self::Any(needs) => waiting.extend(needs.iter().rev().map(|need| (need, is_wanted))),
                Self::Not(need) => waiting.push((need, !is_wanted)),
                leaf => leaves.push((leaf, is_wanted)),
            }
        }
        leaves
    }

    /// The spells that it may call for.
    pub fn spells(&self) -> impl Iterator<Item = SheetId> {
        self.leaves()
            .into_iter()
            .filter_map(|leaf| if let (Self::Spell(spell, _), true) = leaf { *spell } else { None })
    }
}

impl Program {
    /// What it is to know a spell: a character's first sort of part that is named after one, and the field that lists those.
    pub fn learning(&self, system: SystemId) -> Option<(KindId, RuleId)> {
        self[self[system].character].slots.iter().find_map(|&field| match self[field].sort {
            Sort::Holds(kind) if self[kind].role == (Role::Part { of_spell: true }) => Some((kind, field)),
            _ => None,
        })
    }
}
