//! What a question comes to. Each thing is tallied apart, since together they can end in far more ways than fit in memory.

use super::question::lenient;
use crate::base::source::Span;
use crate::base::value::{RecordId, Value};
use crate::engine::{Eval, Fault, FaultKind, Outcome};
use dashu_int::UBig;
use dashu_ratio::RBig;
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use std::collections::BTreeMap;

/// The weight of each value of one thing.
#[derive(Clone, Default)]
pub(crate) struct Tally {
    pub weights: IndexMap<Value, UBig, FxBuildHasher>,
    /// The weight of the endings in which it has no value because its action was refused.
    pub refused: UBig,
    /// For a count that has no limit, whose last value stands for all from there on. There may be no values at all.
    pub open_end: Option<OpenEnd>,
}

#[derive(Clone)]
pub(crate) struct OpenEnd {
    pub from: i64,
    /// Over the runs that end, if any do.
    pub mean: Option<RBig>,
}

#[derive(Clone, Default)]
pub(crate) struct Answer {
    /// One for each probe.
    pub probes: Vec<Tally>,
    /// By record and slot. A field is as the table has it in whatever endings its tally leaves out.
    pub fields: BTreeMap<(RecordId, usize), Tally>,
    /// The weight of the endings in which an action was refused.
    pub refused: UBig,
    /// The weight of the runs that never end, which are in no tally.
    pub endless: UBig,
    /// What the weights add up to: for a sample, the number of trials.
    pub all: UBig,
    pub is_sampled: bool,
    /// The weight of the endings that are errors, and the first of those errors.
    pub failed: UBig,
    pub fault: Option<Box<Fault>>,
}

/// A record that a path made is gone once the path is taken back, so an answer holds its name.
#[inline]
pub(crate) fn without_records(eval: &Eval, value: Value) -> Value {
    let mut has_records = false;
    value.visit_records(&mut |_| has_records = true);
    if has_records { Value::Text(eval.spoken(&value).into()) } else { value }
}

impl Tally {
    pub fn add(&mut self, value: Value, weight: &UBig) {
        *self.weights.entry(value).or_default() += weight;
    }

    /// Adds what the expression at `asked` came to, or gives its error back.
    pub(super) fn count(&mut self, eval: &Eval, asked: Span, outcome: Outcome<Value>, weight: &UBig) -> Outcome<()> {
        match outcome {
            Err(fault) if fault.kind == FaultKind::WasRefused => self.refused += weight,
            outcome => self.add(without_records(eval, lenient(asked, outcome)?), weight),
        }
        Ok(())
    }

    pub(super) fn scale(&mut self, factor: &UBig) {
        if !factor.is_one() {
            self.weights.values_mut().chain([&mut self.refused]).for_each(|weight| *weight *= factor);
        }
    }

    /// The weight of yes.
    pub(super) fn ayes(&self) -> UBig {
        self.weights.get(&Value::YesNo(true)).cloned().unwrap_or_default()
    }

    fn join(&mut self, other: Self) {
        other.weights.into_iter().for_each(|(value, weight)| self.add(value, &weight));
        self.refused += other.refused;
    }
}

impl Answer {
    /// `None` if it is exact.
    pub fn trials(&self) -> Option<usize> {
        self.is_sampled.then(|| usize::try_from(&self.all).unwrap_or(usize::MAX))
    }

    pub(super) fn of_no_trials(probes: usize) -> Self {
        Self { probes: vec![Tally::default(); probes], is_sampled: true, ..Self::default() }
    }

    pub(super) fn fail(&mut self, fault: Box<Fault>, weight: &UBig) {
        self.fault.get_or_insert(fault);
        self.failed += weight;
    }

    pub(super) fn join(mut self, other: Self) -> Self {
        self.probes.iter_mut().zip(other.probes).for_each(|(own, more)| own.join(more));
        other.fields.into_iter().for_each(|(place, more)| self.fields.entry(place).or_default().join(more));
        self.refused += other.refused;
        self.endless += other.endless;
        self.failed += other.failed;
        self.all += other.all;
        self.fault = self.fault.or(other.fault);
        self
    }
}
