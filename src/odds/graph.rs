//! The states that a sequence of plays can reach. Each state's ways onward are found once, however often it comes up.

use super::change::Difference;
use super::explore::{Explorer, Merged, merge};
use super::reader::{Reader, Verdict, failure};
use super::weight::{Shares, Weight, lcm};
use super::{Answer, Ending, KEEPING, slice};
use crate::base::limits;
use crate::engine::{Fault, Machine, Mark, Outcome};
use dashu_int::UBig;
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct Node {
    state: Difference,
    refusals: usize,
    /// All paths that meet an error stay here, so that its chance can be told.
    failed: bool,
}

/// A move from a state: one of the question's plays, or the last move of all, which leads to endings.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Move {
    Play(usize),
    Last,
}

pub(super) struct Graph {
    start: Mark,
    nodes: IndexSet<Node, FxBuildHasher>,
    pub endings: IndexSet<Ending, FxBuildHasher>,
    /// For each play and then the last move: for each node, where it leads.
    pub edges: Vec<Vec<Option<Shares<usize>>>>,
    reads_last_play: bool,
    /// The first error that was met.
    pub fault: Option<Box<Fault>>,
}

impl Graph {
    pub fn new(explorer: &Explorer, machine: &Machine) -> Self {
        let question = explorer.question();
        Self {
            start: machine.state.mark(),
            nodes: IndexSet::from_iter([Node::default()]),
            endings: IndexSet::default(),
            edges: (0..=question.plays.len()).map(|_| Vec::new()).collect(),
            reads_last_play: question.reads_last_play(),
            fault: None,
        }
    }

    pub fn moves<'q>(&self, question: &'q super::Question) -> impl Iterator<Item = Move> + use<'q> {
        question.order().take(question.steps() - usize::from(self.reads_last_play)).map(Move::Play).chain([Move::Last])
    }

    pub fn row(&self, step: Move) -> usize {
        if let Move::Play(index) = step { index } else { self.edges.len() - 1 }
    }

    /// How many nodes or endings `step` can lead to.
    pub fn width(&self, step: Move) -> usize {
        if step == Move::Last { self.endings.len() } else { self.nodes.len() }
    }

    pub fn edges(&self, step: Move, node: usize) -> Option<&Shares<usize>> {
        self.edges[self.row(step)].get(node)?.as_ref()
    }

    /// Makes sure that the ways on from a node are known.
    pub fn expand(&mut self, explorer: &mut Explorer, machine: &mut Machine, step: Move, node: usize) -> Outcome<()> {
        if self.edges(step, node).is_some() {
            return Ok(());
        }
        let start = self.start;
        let row = self.row(step);
        let refusals = self.nodes[node].refusals;
        self.nodes[node].state.apply(&mut machine.state);
        let has_failed = self.nodes[node].failed;
        let mut found = Merged::with_capacity_and_hasher(16, FxBuildHasher);
        let mut next = Node::default();
        let mut ending = Ending::default();
        let mut kept = 0;
        let mut finish = |reader: &Reader, machine: &mut Machine, mut played: Verdict, weight| {
            let was_refused = matches!(played, Verdict::Refused);
            next.refusals = refusals + usize::from(was_refused);
            if step == Move::Last && !has_failed && !matches!(played, Verdict::Failed(_)) {
                let read = reader.read(machine, start, was_refused, next.refusals, &mut next.state, &mut ending);
                played = read.map_or_else(failure, |()| Ok(Verdict::Done))?;
            }
            let fault = if let Verdict::Failed(fault) = played { Some(fault) } else { None };
            let index = if has_failed || fault.is_some() {
                self.fault = self.fault.take().or(fault);
                match step {
                    Move::Last => self.endings.insert_full(Ending::failure()).0,
                    Move::Play(_) => self.nodes.insert_full(Node { failed: true, ..Node::default() }).0,
                }
            } else if step == Move::Last {
                self.endings.get_index_of(&ending).unwrap_or_else(|| {
                    kept += 4 + ending.values.len() + ending.fields.len();
                    self.endings.insert_full(ending.clone()).0
                })
            } else {
                next.state.capture(&machine.state, start);
                self.nodes.get_index_of(&next).unwrap_or_else(|| {
                    kept += 8 + next.state.size();
                    self.nodes.insert_full(next.clone()).0
                })
            };
            merge(&mut found, &index, weight);
            if kept * KEEPING > limits::ODDS_WORK { Err(super::over_budget()) } else { Ok(()) }
        };
        let explored = match step {
            _ if has_failed => finish(&explorer.reader, machine, Verdict::Done, Weight::CERTAIN),
            Move::Last if !self.reads_last_play => finish(&explorer.reader, machine, Verdict::Done, Weight::CERTAIN),
            Move::Last => explorer.explore(machine, row - 1, &mut finish),
            Move::Play(index) => explorer.explore(machine, index, &mut finish),
        };
        machine.state.roll_back(start);
        explored?;
        explorer.spend(machine, kept * KEEPING + found.len() * 4)?;
        let edges = &mut self.edges[row];
        edges.resize_with(edges.len().max(node + 1), || None);
        edges[node] = Some(Shares::new(found.into_iter().collect()));
        Ok(())
    }
}

impl Explorer<'_> {
    /// The exact answer to a question of one play.
    pub(super) fn exact_once(&mut self, machine: &mut Machine) -> Outcome<Answer> {
        let mut graph = Graph::new(self, machine);
        let mut answer = Answer::empty(self.question().probes.len());
        graph.expand(self, machine, Move::Last, 0)?;
        for (ending, weight) in graph.edges(Move::Last, 0).into_iter().flat_map(|edges| &edges.parts) {
            answer.add(&graph.endings[*ending], weight);
        }
        Ok(Answer { fault: graph.fault, ..answer })
    }

    /// Every ending with its exact weight. Past `limits::ODDS_WORK` it gives up; see [`super::is_over_budget`].
    pub fn exact(&mut self, machine: &mut Machine) -> Outcome<Answer> {
        self.budget = limits::ODDS_WORK;
        if self.question().steps() == 1 {
            return slice::answer(self, machine)?.map_or_else(|| self.exact_once(machine), Ok);
        }
        let mut graph = Graph::new(self, machine);
        let mut answer = Answer::empty(self.question().probes.len());
        let mut weights = vec![(0, UBig::ONE)];
        let mut all = UBig::ONE;
        let mut sums = Vec::<UBig>::new();
        for step in graph.moves(&self.question().clone()) {
            weights.iter().try_for_each(|(node, _)| graph.expand(self, machine, step, *node))?;
            let onward = || weights.iter().filter_map(|(node, weight)| Some((graph.edges(step, *node)?, weight)));
            let over = onward().fold(UBig::ONE, |over, (edges, _)| lcm(&over, &edges.over));
            self.spend(
                machine,
                onward().map(|(edges, _)| edges.parts.len()).sum::<usize>() * (2 + all.as_words().len() / 8) / 2,
            )?;
            sums.resize(graph.width(step), UBig::ZERO);
            let mut reached = Vec::new();
            let mut product = UBig::ZERO;
            for (edges, weight) in onward() {
                let scaled = (edges.over != over).then(|| &over / &edges.over * weight);
                for (to, share) in &edges.parts {
                    if sums[*to].is_zero() {
                        reached.push(*to);
                    }
                    // In place, so that long numbers are not allocated for each edge.
                    product.clone_from(scaled.as_ref().unwrap_or(weight));
                    product *= share;
                    sums[*to] += &product;
                }
            }
            weights = reached.into_iter().map(|to| (to, std::mem::take(&mut sums[to]))).collect();
            all *= over;
        }
        weights.iter().for_each(|(ending, weight)| answer.add(&graph.endings[*ending], weight));
        Ok(Answer { fault: graph.fault, ..answer })
    }
}
