//! Every way that one slice of a question can end, with its weight.

use super::Progress;
use super::absorb::{self, Mass, Masses};
use super::answer::Tally;
use super::chain::Chain;
use super::course::{Course, Stage};
use super::diagram::{Node, chances};
use super::figures::Figure;
use super::graph::{ENDLESS, FAILED, Graph, STATE_PRICE, State};
use super::memo::{Memo, Register, Values};
use super::player::Player;
use super::weight::{Shares, Weight, lcm};
use crate::engine::{Fault, Outcome};
use dashu_int::UBig;
use dashu_ratio::RBig;
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

/// A state, after the last play if that was left out of the graph.
struct Ending {
    values: Values,
    /// By the value of the tally.
    weights: Vec<(i64, UBig)>,
}

pub(super) struct Endings {
    endings: Vec<Ending>,
    tally: Option<Register>,
    all: UBig,
    pub endless: Weight,
    pub failure: Option<(Box<Fault>, Weight)>,
    /// The mean of the tally over the runs that end, for a question with no limit.
    pub mean: Option<RBig>,
}

/// Each state, with its weights by the value of the tally.
struct Reached {
    states: Vec<(usize, Vec<(i64, UBig)>)>,
    all: UBig,
    mean: Option<RBig>,
}

fn within_limits(
    graph: &mut Graph,
    player: &mut Player,
    course: &Course,
    start: usize,
    progress: Progress,
) -> Outcome<Reached> {
    let mut chain = Chain::at(start);
    let plays = course.plays();
    let mut done = 0;
    for leg in &course.legs {
        let is_loop = course.stages[leg.stage].is_again;
        let times = leg.times.unwrap_or(1);
        for turn in 0..times {
            if is_loop && !chain.rows.iter().any(|row| graph.is_in_loop(row.state)) {
                break;
            }
            progress(done + turn, plays);
            // A loop may be over at any time.
            chain.play(graph, player, leg.stage, if is_loop { 0 } else { times - turn })?;
        }
        done += times;
    }
    let states = chain.rows.iter().map(|row| (row.state, chain.weights(row))).collect();
    Ok(Reached { states, all: chain.all, mean: None })
}

fn with_no_limit(
    graph: &mut Graph,
    player: &mut Player,
    course: &Course,
    start: usize,
    progress: Progress,
) -> Outcome<Reached> {
    let mut masses = Masses::from_iter([(start, Mass::CERTAIN)]);
    for (done, leg) in course.legs.iter().enumerate() {
        progress(done, course.legs.len());
        masses = match leg.times {
            Some(times) => (0..times).try_fold(masses, |masses, _| absorb::play(graph, player, leg.stage, &masses))?,
            None => absorb::play_out(graph, player, leg.stage, masses)?,
        };
    }
    let mut ends = Weight::NEVER;
    let mut tallied = RBig::ZERO;
    for (_, mass) in masses.iter().filter(|(state, _)| **state != ENDLESS) {
        ends.add(mass.chance.clone());
        tallied += &mass.tallied;
    }
    let mean = (!ends.of.is_zero()).then(|| tallied / ends.ratio());
    let Shares { parts, over } = Shares::new(masses.into_iter().map(|(state, mass)| (state, mass.chance)).collect());
    Ok(Reached {
        states: parts.into_iter().map(|(state, weight)| (state, vec![(0, weight)])).collect(),
        all: over,
        mean,
    })
}

impl Endings {
    /// `last` is a play that follows the course.
    pub fn of(
        graph: &mut Graph,
        player: &mut Player,
        (course, last): (&Course, Option<&Stage>),
        start: &State,
        tally: Option<u32>,
        progress: Progress,
    ) -> Outcome<Self> {
        let start = graph.start(&mut player.memo, start);
        let reach = if player.question.has_no_limit() { with_no_limit } else { within_limits };
        let Reached { states, all, mean } = reach(graph, player, course, start, progress)?;
        let tally = tally.map(|slot| player.slots[slot as usize]);
        let mut own = Self { endings: Vec::new(), tally, all, endless: Weight::NEVER, failure: None, mean };
        player.memo.diagrams.budget.spend(states.len() * (STATE_PRICE + player.memo.registers.len() / 4))?;
        for (state, weights) in states {
            let weight = || Weight { of: weights.iter().map(|(_, weight)| weight).sum(), over: own.all.clone() };
            match (state, &graph.fault) {
                (ENDLESS, _) => own.endless = weight(),
                (FAILED, Some(fault)) => own.fail(fault, weight()),
                _ => {
                    let mut values = Values::default();
                    player.memo.load(graph.state(state), &mut values);
                    let failure = last.map_or(Ok(Node::YES), |last| player.turn(last, &mut values))?;
                    graph.check(&player.memo)?;
                    if failure != Node::YES {
                        own.fail_where(&mut player.memo, failure, weight())?;
                    }
                    own.endings.push(Ending { values, weights });
                }
            }
        }
        Ok(own)
    }

    fn fail(&mut self, fault: &Fault, weight: Weight) {
        self.failure.get_or_insert_with(|| (Box::new(fault.clone()), Weight::NEVER)).1.add(weight);
    }

    fn fail_where(&mut self, memo: &mut Memo, failure: Node, weight: Weight) -> Outcome<()> {
        let Shares { parts, over } = chances(&mut memo.diagrams, failure)?;
        for (leaf, of) in parts {
            if let Some(fault) = memo.diagrams.leaves.fault(leaf) {
                self.fail(fault, weight.times(&Weight { of, over: over.clone() }));
            }
        }
        Ok(())
    }

    pub fn has_changed(&self, now: Register, start: Node) -> bool {
        self.endings.iter().any(|ending| ending.values.has(now) && ending.values[now] != start)
    }

    /// With what its weights are out of. An error in the figure becomes these endings' failure.
    pub fn tally(&mut self, memo: &mut Memo, figure: &Figure) -> Outcome<(Tally, UBig)> {
        let mut by_denominator = IndexMap::<UBig, IndexMap<Node, UBig, FxBuildHasher>, FxBuildHasher>::default();
        for Ending { values, weights } in &mut self.endings {
            for (count, weight) in weights.iter() {
                if let Some(tally) = self.tally {
                    values[tally] = memo.diagrams.leaves.of_whole(*count);
                }
                let value = memo.perform(figure.task, values)?;
                let value = memo.diagrams.whole(value)?;
                if value.is_leaf() {
                    *by_denominator.entry(UBig::ONE).or_default().entry(value).or_default() += weight;
                    continue;
                }
                let Shares { parts, over } = chances(&mut memo.diagrams, value)?;
                let sums = by_denominator.entry(over).or_default();
                parts.into_iter().for_each(|(leaf, share)| *sums.entry(leaf).or_default() += share * weight);
            }
            memo.diagrams.budget.spend(weights.len() * (8 + self.all.as_words().len() / 4))?;
        }
        let over = by_denominator.keys().fold(UBig::ONE, |over, own| lcm(&over, own));
        let all = &self.all * &over;
        let mut tally = Tally::default();
        for (own, sums) in by_denominator {
            let factor = &over / own;
            for (leaf, weight) in sums {
                let weight = weight * &factor;
                let outcome = memo.diagrams.leaves.outcome(leaf);
                if let Err(fault) = tally.count(&memo.run(), figure.expr.span, outcome, &weight) {
                    self.fail(&fault, Weight { of: weight, over: all.clone() });
                }
            }
        }
        Ok((tally, all))
    }
}
