//! A question with an `until` that has no limit, as an absorbing Markov chain.
//!
//! The states of the loop are taken in topological order of their strongly connected components. Inside one, they are
//! eliminated in turn: a state's way back to itself is a geometric series, and whatever led to it then leads where it
//! does. A state with no other way on is never left.

use super::graph::{ENDLESS, Graph};
use super::player::Player;
use super::weight::Weight;
use crate::engine::Outcome;
use dashu_ratio::RBig;
use indexmap::{IndexMap, IndexSet};
use petgraph::graph::{DiGraph, NodeIndex};
use rustc_hash::FxBuildHasher;

/// A loop with more states than this most likely has no end of them.
const MOST_STATES: usize = 100_000;

/// A chance, and that times the mean of the tally. Such pairs add and multiply as chances do (Eisner's expectation
/// semiring).
#[derive(Clone)]
pub(super) struct Mass {
    pub chance: Weight,
    pub tallied: RBig,
}

pub(super) type Masses = IndexMap<usize, Mass, FxBuildHasher>;

impl Mass {
    pub const CERTAIN: Self = Self { chance: Weight::CERTAIN, tallied: RBig::ZERO };

    fn times(&self, other: &Self) -> Self {
        let mut tallied = RBig::ZERO;
        for (one, other) in [(self, other), (other, self)] {
            if !one.tallied.is_zero() {
                tallied += &one.tallied * other.chance.ratio();
            }
        }
        Self { chance: self.chance.times(&other.chance), tallied }
    }

    /// Of going this way any number of times. Its chance is under 1.
    fn repeated(&self) -> Self {
        let Weight { of, over } = &self.chance;
        let chance = Weight { of: over.clone(), over: over - of };
        Self { tallied: &self.tallied * chance.ratio().sqr(), chance }
    }

    /// What the budget is charged for a product with it.
    fn work(&self) -> usize {
        let words = self.chance.over.as_words().len();
        (10 + words * words) * if self.tallied.is_zero() { 1 } else { 10 }
    }
}

fn add(masses: &mut Masses, state: usize, mass: Mass) {
    match masses.get_mut(&state) {
        Some(known) => {
            known.chance.add(mass.chance);
            if !mass.tallied.is_zero() {
                known.tallied += mass.tallied;
            }
        }
        None => _ = masses.insert(state, mass),
    }
}

fn onward(graph: &mut Graph, player: &mut Player, stage: usize, state: usize) -> Outcome<Vec<(usize, Mass)>> {
    let ways = graph.ways(player, stage, state)?;
    let edges = ways.edges.iter().map(|edge| {
        let chance = Weight { of: edge.weight.clone(), over: ways.over.clone() };
        let tallied = if edge.gain == 0 { RBig::ZERO } else { chance.ratio() * RBig::from(edge.gain) };
        (edge.to, Mass { chance, tallied })
    });
    Ok(edges.collect())
}

fn pass_on<'m>(
    player: &mut Player,
    mass: &Mass,
    ways: impl Iterator<Item = (usize, &'m Mass)>,
    masses: &mut Masses,
) -> Outcome<()> {
    for (to, way) in ways {
        player.memo.diagrams.budget.spend(mass.work() + way.work())?;
        add(masses, to, mass.times(way));
    }
    Ok(())
}

pub(super) fn play(graph: &mut Graph, player: &mut Player, stage: usize, masses: &Masses) -> Outcome<Masses> {
    let mut next = Masses::default();
    for (&state, mass) in masses {
        let ways = onward(graph, player, stage, state)?;
        pass_on(player, mass, ways.iter().map(|(to, way)| (*to, way)), &mut next)?;
    }
    Ok(next)
}

/// Plays a stage again and again, until every run has left its loop or never will.
pub(super) fn play_out(graph: &mut Graph, player: &mut Player, stage: usize, mut masses: Masses) -> Outcome<Masses> {
    let mut states: IndexSet<usize, FxBuildHasher> =
        masses.keys().copied().filter(|&state| graph.is_in_loop(state)).collect();
    let mut links = DiGraph::<(), ()>::default();
    let mut edges = Vec::new();
    while let Some(&state) = states.get_index(links.node_count()) {
        let from = links.add_node(());
        let ends: Vec<usize> = graph.ways(player, stage, state)?.edges.iter().map(|edge| edge.to).collect();
        for to in ends.into_iter().filter(|&to| graph.is_in_loop(to)) {
            edges.push((from, NodeIndex::new(states.insert_full(to).0)));
        }
        if states.len() > MOST_STATES {
            return Err(super::budget::over_budget());
        }
    }
    links.extend_with_edges(edges);
    for component in petgraph::algo::kosaraju_scc(&links).into_iter().rev() {
        let mut ways = Vec::new();
        for state in component.into_iter().map(|node| states[node.index()]) {
            let mut own = Masses::default();
            onward(graph, player, stage, state)?.into_iter().for_each(|(to, way)| add(&mut own, to, way));
            ways.push((state, own));
        }
        eliminate(player, ways, &mut masses)?;
    }
    Ok(masses)
}

/// Moves all the mass out of one component, whose states come with their ways on.
fn eliminate(player: &mut Player, mut ways: Vec<(usize, Masses)>, masses: &mut Masses) -> Outcome<()> {
    let reduce = |mass: &mut Mass| mass.chance = mass.chance.clone().reduced();
    let is_cycle = ways.len() > 1;
    while let Some((state, mut own)) = ways.pop() {
        match own.swap_remove(&state) {
            Some(_) if own.is_empty() => _ = own.insert(ENDLESS, Mass::CERTAIN),
            Some(back) => {
                let again = back.repeated();
                own.values_mut().for_each(|way| *way = again.times(way));
                own.values_mut().for_each(reduce);
            }
            None => {}
        }
        let onward = || own.iter().map(|(to, way)| (*to, way));
        if let Some(mut mass) = masses.swap_remove(&state) {
            if is_cycle {
                reduce(&mut mass);
            }
            pass_on(player, &mass, onward(), masses)?;
        }
        player.memo.diagrams.budget.spend(ways.len())?;
        for (_, others) in &mut ways {
            if let Some(mut here) = others.swap_remove(&state) {
                reduce(&mut here);
                pass_on(player, &here, onward(), others)?;
            }
        }
    }
    Ok(())
}
