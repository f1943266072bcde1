//! What a question comes to. Each thing is tallied apart, since together they can end in far more ways than fit in memory.

use crate::value::{RecordId, Value};
use dashu_int::UBig;
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use std::collections::BTreeMap;

/// One way that a question can end.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Ending {
    /// One for each probe; `none` where it has no value.
    pub values: Vec<Value>,
    pub fields: Vec<(RecordId, u32, Value)>,
    pub refusals: usize,
}

/// The weight of each value of one thing.
#[derive(Clone, Default)]
pub(crate) struct Tally {
    pub weights: IndexMap<Value, UBig, FxBuildHasher>,
    /// The weight of the endings in which it has no value because an action was refused.
    pub refused: UBig,
}

#[derive(Default)]
pub(crate) struct Answer {
    /// One for each probe.
    pub probes: Vec<Tally>,
    /// By record and slot, over the endings in which the field changes.
    pub fields: BTreeMap<(RecordId, u32), Tally>,
    /// The weight of the endings in which an action was refused.
    pub refused: UBig,
    /// What the weights add up to: for a sample, the number of trials.
    pub all: UBig,
    pub is_sampled: bool,
}

impl Tally {
    pub fn add(&mut self, value: &Value, weight: &UBig) {
        match self.weights.get_mut(value) {
            Some(known) => *known += weight,
            None => _ = self.weights.insert(value.clone(), weight.clone()),
        }
    }

    fn join(&mut self, other: &Self) {
        other.weights.iter().for_each(|(value, weight)| self.add(value, weight));
        self.refused += &other.refused;
    }
}

impl Answer {
    pub(super) fn empty(probes: usize) -> Self {
        Self { probes: vec![Tally::default(); probes], ..Self::default() }
    }

    pub(super) fn add(&mut self, ending: &Ending, weight: &UBig) {
        for (tally, value) in self.probes.iter_mut().zip(&ending.values) {
            match value {
                Value::None if ending.refusals > 0 => tally.refused += weight,
                _ => tally.add(value, weight),
            }
        }
        for (record, slot, value) in &ending.fields {
            self.fields.entry((*record, *slot)).or_default().add(value, weight);
        }
        if ending.refusals > 0 {
            self.refused += weight;
        }
        self.all += weight;
    }

    pub(super) fn join(mut self, other: &Self) -> Self {
        self.probes.iter_mut().zip(&other.probes).for_each(|(own, more)| own.join(more));
        other.fields.iter().for_each(|(place, more)| self.fields.entry(*place).or_default().join(more));
        Self { refused: self.refused + &other.refused, all: self.all + &other.all, ..self }
    }
}
