//! What a saved game has that its library has lost.

use crate::base::value::{Number, RecordId};
use crate::ir::RuleId;
use crate::report::{Lost, Notice};
use indexmap::{IndexMap, IndexSet};

#[derive(Default)]
pub(super) struct Losses {
    pub missing: IndexSet<Lost>,
    /// The running spells of missing casters, by `id`. They are followed through the turns, but are not in the state.
    pub spells: IndexMap<String, LostSpell>,
    /// The number of the turn being read.
    pub turn: usize,
}

pub(super) struct LostSpell {
    pub name: String,
    /// `None` for a creature.
    pub caster: Option<String>,
    pub began: usize,
    pub ended: Option<usize>,
    pub changes: Vec<LostChange>,
}

pub(super) struct LostChange {
    pub turn: usize,
    pub record: RecordId,
    pub field: RuleId,
    /// "Bo's hits".
    pub place: String,
    /// What it adds, in a line of format 1. Later values in that format have it added in.
    pub added: Number,
}

impl Losses {
    /// A new turn takes the place of any that were undone.
    pub fn begin_turn(&mut self, turn: usize) {
        if turn <= self.turn {
            self.spells.retain(|_, spell| spell.began < turn);
            for spell in self.spells.values_mut() {
                spell.ended = spell.ended.filter(|&ended| ended < turn);
                spell.changes.retain(|change| change.turn < turn);
            }
        }
        self.turn = turn;
    }

    pub fn spell_at(&mut self, address: &[String]) -> Option<&mut LostSpell> {
        match address {
            [made, id] if made == "made" => self.spells.get_mut(id),
            _ => None,
        }
    }

    /// What lost spells that are still running add to a field.
    pub fn added_to(&self, record: RecordId, field: RuleId) -> Option<Number> {
        let changes = self.spells.values().filter(|spell| spell.ended.is_none()).flat_map(|spell| &spell.changes);
        let mut on_it = changes.filter(|change| (change.record, change.field) == (record, field));
        on_it.try_fold(Number::ZERO, |sum, change| sum.plus(change.added))
    }

    /// As they stand with so many turns in force.
    pub fn notices(&self, turns: usize) -> Vec<Notice> {
        let missing = self.missing.iter().map(|what| Notice::Missing { what: what.clone() });
        let is_running = |spell: &&LostSpell| spell.began <= turns && spell.ended.is_none_or(|ended| ended > turns);
        let suspended = self.spells.values().filter(is_running).map(|spell| {
            let fields: IndexSet<String> = spell.changes.iter().map(|change| change.place.clone()).collect();
            Notice::Suspended {
                spell: spell.name.clone(),
                caster: spell.caster.clone(),
                fields: fields.into_iter().collect(),
            }
        });
        missing.chain(suspended).collect()
    }
}
