//! All the trials that are in one state take a play together. How many go each way is drawn from the multinomial
//! distribution, just as it would come out if each were rolled alone.

use crate::base::dice::Generator;
use crate::base::limits;
use crate::engine::Outcome;
use crate::odds::Progress;
use crate::odds::answer::Answer;
use crate::odds::course::Course;
use crate::odds::figures::Figures;
use crate::odds::graph::{ENDLESS, FAILED, Graph, Slice, State};
use crate::odds::memo::Values;
use crate::odds::player::Player;
use dashu_int::UBig;
use dashu_ratio::Relaxed;
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;

/// With more ways on from one state, trials would hardly ever be together.
const MOST_WAYS: usize = 20_000;

/// By state. They are taken in the order in which they were first reached.
type Counts = BTreeMap<usize, u64>;

struct Crowd<'c, 'a> {
    graph: Graph<'c>,
    player: &'c mut Player<'a>,
    dice: Generator,
    /// By stage and state: each end, with its chance if no earlier one is taken.
    splits: FxHashMap<(usize, usize), Vec<(usize, f64)>>,
}

pub(in crate::odds) fn by_counts(
    player: &mut Player,
    figures: &mut Figures,
    start: &State,
    trials: usize,
    progress: Progress,
) -> Outcome<Answer> {
    let course = super::course(&player.question);
    let with_fields = player.question.with_fields;
    let asked = (0..=figures.refused).collect();
    let slice = Slice { figures: asked, keeps_every_field: with_fields, most_ways: MOST_WAYS, ..Slice::default() };
    loop {
        let dice = player.memo.machine.dice.generator.fork(0);
        let mut crowd = Crowd { graph: Graph::new(&course, &slice), player, dice, splits: FxHashMap::default() };
        let answer = crowd.walk(&course, start, trials, progress).and_then(|counts| crowd.tally(counts, figures));
        if crowd.graph.outdated.is_none() {
            return answer.map(|answer| Answer { all: trials.into(), ..answer });
        }
    }
}

impl Crowd<'_, '_> {
    fn walk(&mut self, course: &Course, start: &State, trials: usize, progress: Progress) -> Outcome<Counts> {
        let mut counts = Counts::from([(self.graph.start(&mut self.player.memo, start), trials as u64)]);
        for (done, leg) in course.legs.iter().enumerate() {
            progress(done, course.legs.len());
            for _ in 0..leg.times.unwrap_or(limits::TRIES - 1) {
                if course.stages[leg.stage].is_again && !counts.keys().any(|&state| self.graph.is_in_loop(state)) {
                    break;
                }
                counts = self.play(leg.stage, counts)?;
            }
            if leg.times.is_none() {
                let still_going = counts.extract_if(.., |&state, _| self.graph.is_in_loop(state));
                let still_going: u64 = still_going.map(|(_, count)| count).sum();
                *counts.entry(ENDLESS).or_default() += still_going;
            }
        }
        Ok(counts)
    }

    fn play(&mut self, stage: usize, counts: Counts) -> Outcome<Counts> {
        let mut next = Counts::new();
        for (state, mut count) in counts {
            if !self.splits.contains_key(&(stage, state)) {
                let ways = self.graph.ways(self.player, stage, state)?;
                ways.edges.sort_by(|a, b| b.weight.cmp(&a.weight));
                let mut left = ways.over.clone();
                let split = ways.edges.iter().map(|edge| {
                    let chance = Relaxed::from_parts(edge.weight.clone().into(), left.clone()).to_f64_fast();
                    left -= &edge.weight;
                    (edge.to, if left.is_zero() { 1.0 } else { chance })
                });
                self.splits.insert((stage, state), split.collect());
            }
            for &(to, chance) in &self.splits[&(stage, state)] {
                if count == 0 {
                    break;
                }
                self.player.memo.diagrams.budget.spend(6)?;
                let taken = self.dice.successes(count, chance);
                if taken > 0 {
                    *next.entry(to).or_default() += taken;
                    count -= taken;
                }
            }
        }
        Ok(next)
    }

    fn tally(&mut self, counts: Counts, figures: &mut Figures) -> Outcome<Answer> {
        let mut answer = Answer::of_no_trials(figures.refused);
        let with_fields = self.player.question.with_fields;
        let memo = &mut self.player.memo;
        let mut values = Values::default();
        for (state, count) in counts {
            let count = UBig::from(count);
            match state {
                ENDLESS => answer.endless = count,
                FAILED => answer.failed += count,
                _ => {
                    memo.load(self.graph.state(state), &mut values);
                    figures.count(memo, &mut values, with_fields, &count, &mut answer)?;
                    self.graph.check(memo)?;
                }
            }
        }
        // An error that can happen is told, even if no trial met it.
        answer.fault = self.graph.fault.take().or(answer.fault);
        Ok(answer)
    }
}
