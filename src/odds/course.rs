//! The order of a question's plays, with the slots that matter at each. This is liveness analysis: a slot is live if
//! something still to come may read it before it is set again.

use super::question::{IfRefused, Play, Question, Step, slots};
use crate::ir::{Expr, ExprKind};
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use std::collections::BTreeSet;

pub(super) type Slots = BTreeSet<u32>;

pub(super) fn slots_read(expr: &Expr) -> impl Iterator<Item = u32> {
    expr.walk().filter_map(|(part, _)| if let ExprKind::Supplied(slot) = part.kind { Some(slot) } else { None })
}

/// One play of a step.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Stage {
    pub step: usize,
    /// It is a later turn of an `until`, and is passed over once that is over.
    pub is_again: bool,
    /// Those of the step's that are live.
    pub keeps: Vec<usize>,
    /// After it.
    pub live: Slots,
}

#[derive(Clone, Copy)]
pub(super) struct Leg {
    pub stage: usize,
    /// `None` for as long as its loop goes on.
    pub times: Option<usize>,
}

pub(super) struct Course {
    pub stages: IndexSet<Stage, FxBuildHasher>,
    pub legs: Vec<Leg>,
}

impl Course {
    /// `wanted` are the slots that are read at the end.
    pub fn of(question: &Question, wanted: Slots) -> Self {
        let mut course = Self { stages: IndexSet::default(), legs: Vec::new() };
        let mut live = wanted;
        for round in 1..=question.rounds {
            let after = live.clone();
            let earlier = course.legs.len();
            for (index, step) in question.steps.iter().enumerate().rev() {
                live = course.add(index, step, live);
            }
            if live == after {
                let same = course.legs[earlier..].repeat(question.rounds - round);
                course.legs.extend(same);
                break;
            }
        }
        course.legs.reverse();
        course
    }

    /// Adds a step's legs, the last first. Gives what is live before them.
    fn add(&mut self, index: usize, step: &Step, after: Slots) -> Slots {
        let is_loop = step.until.is_some();
        let mut live = after;
        if !is_loop {
            let (keeps, before) = through(step, &live);
            self.push(Stage { step: index, is_again: false, keeps, live }, Some(1));
            live = before;
        }
        let more = step.times.map(|times| times - 1);
        if more == Some(0) && !is_loop {
            return live;
        }
        let (keeps, before) = loop {
            let (keeps, before) = through(step, &live);
            if before.is_subset(&live) {
                break (keeps, before);
            }
            live.extend(before);
        };
        let stage = Stage { step: index, is_again: is_loop, keeps, live };
        self.push(stage.clone(), more);
        if is_loop {
            self.push(Stage { is_again: false, ..stage }, Some(1));
        }
        before
    }

    fn push(&mut self, stage: Stage, times: Option<usize>) {
        if times != Some(0) {
            self.legs.push(Leg { stage: self.stages.insert_full(stage).0, times });
        }
    }

    /// Takes off the last play, if it is one after which the figures can be read with no state in between.
    pub fn take_last(&mut self, question: &Question) -> Option<Stage> {
        let is_plain = |leg: &mut Leg| question.steps[self.stages[leg.stage].step].until.is_none();
        self.legs.pop_if(is_plain).map(|leg| self.stages[leg.stage].clone())
    }

    /// The slots that some state holds.
    pub fn carried(&self) -> Slots {
        let stages: BTreeSet<usize> = self.legs.iter().map(|leg| leg.stage).collect();
        stages.into_iter().flat_map(|stage| &self.stages[stage].live).copied().collect()
    }

    pub fn plays(&self) -> usize {
        self.legs.iter().map(|leg| leg.times.unwrap_or(1)).sum()
    }

    /// Whatever reads a slot, but for its own keep.
    pub fn readers<'q>(&self, question: &'q Question, slot: u32) -> Vec<&'q Expr> {
        let mut readers = Vec::new();
        for stage in &self.stages {
            let step = &question.steps[stage.step];
            let keeps = stage.keeps.iter().map(|&keep| &step.keeps[keep]).filter(|keep| keep.slot != slot);
            readers.extend(keeps.map(|keep| &keep.value).chain(&step.condition).chain(&step.until));
        }
        readers.retain(|reader| slots_read(reader).any(|read| read == slot));
        readers
    }
}

/// The keeps that a play needs, and what is live before it.
fn through(step: &Step, after: &Slots) -> (Vec<usize>, Slots) {
    let mut live = after.clone();
    live.extend(step.until.iter().flat_map(slots_read));
    let mut keeps = Vec::new();
    for (index, keep) in step.keeps.iter().enumerate().rev() {
        if live.contains(&keep.slot) {
            keeps.push(index);
            if !matches!(keep.if_refused, IfRefused::Stays) {
                live.remove(&keep.slot);
            }
            live.extend(slots_read(&keep.value));
        }
    }
    keeps.reverse();
    if matches!(step.play, Play::Roll(_)) {
        live.remove(&slots::TOTAL);
    }
    if let Some(condition) = &step.condition {
        live.extend(after.iter().copied().chain(slots_read(condition)));
    }
    (keeps, live)
}
