//! What a question comes to. Each thing is tallied apart, since together they can end in far more ways than fit in memory.

use crate::base::value::{RecordId, Value};
use crate::engine::Fault;
use dashu_int::UBig;
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use std::collections::BTreeMap;

/// One way that a question can end.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Ending {
    /// One for each probe. `None` if it reads the values of an action that was refused, and so has none.
    pub values: Vec<Option<Value>>,
    pub fields: Vec<(RecordId, u32, Value)>,
    pub refusals: usize,
    /// It met an error, and has nothing else.
    pub failed: bool,
}

impl Ending {
    pub fn failure() -> Self {
        Self { failed: true, ..Self::default() }
    }
}

/// The weight of each value of one thing.
#[derive(Clone, Default)]
pub(crate) struct Tally {
    pub weights: IndexMap<Value, UBig, FxBuildHasher>,
    /// The weight of the endings in which it has no value because its action was refused.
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
    /// The weight of the endings that are errors, and the first of those errors.
    pub failed: UBig,
    pub fault: Option<Box<Fault>>,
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
    /// `None` if it is exact.
    pub fn trials(&self) -> Option<usize> {
        self.is_sampled.then(|| usize::try_from(&self.all).unwrap_or(usize::MAX))
    }

    pub(super) fn empty(probes: usize) -> Self {
        Self { probes: vec![Tally::default(); probes], ..Self::default() }
    }

    pub(super) fn add(&mut self, ending: &Ending, weight: &UBig) {
        for (tally, value) in self.probes.iter_mut().zip(&ending.values) {
            match value {
                Some(value) => tally.add(value, weight),
                None => tally.refused += weight,
            }
        }
        for (record, slot, value) in &ending.fields {
            self.fields.entry((*record, *slot)).or_default().add(value, weight);
        }
        if ending.refusals > 0 {
            self.refused += weight;
        }
        if ending.failed {
            self.failed += weight;
        }
        self.all += weight;
    }

    pub(super) fn join(mut self, other: &Self) -> Self {
        self.probes.iter_mut().zip(&other.probes).for_each(|(own, more)| own.join(more));
        other.fields.iter().for_each(|(place, more)| self.fields.entry(*place).or_default().join(more));
        self.refused += &other.refused;
        self.failed += &other.failed;
        self.all += &other.all;
        self.fault = self.fault.or_else(|| other.fault.clone());
        self
    }
}
