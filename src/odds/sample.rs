//! Sampling, on all cores with the `threads` feature. Trials come in batches that each have their own dice, so the threads cannot change the result.

use super::change::Difference;
use super::explore::Explorer;
use super::graph::{Graph, Move};
use super::reader::{Reader, Verdict, failure};
use super::{Answer, Ending, check_interrupt, is_over_budget};
use crate::base::dice::Generator;
use crate::base::limits;
use crate::engine::{Machine, Outcome};
use dashu_int::UBig;
use rustc_hash::FxHashMap;
use std::sync::atomic::{AtomicUsize, Ordering};

/// Told how much of a long job is done, and how much there is.
pub(crate) type Progress<'a> = &'a (dyn Fn(usize, usize) + Sync);

/// About how many plays make one batch.
const BATCH: usize = 16_384;

/// Whole endings are quickest to count, but past this many they are tallied and let go.
const ENDINGS_KEPT: usize = 256;

/// A graph's edges laid out flat, each with the draw below which it is taken.
struct Chart {
    /// For each row of the graph and each node, its range of edges.
    ranges: Vec<Vec<(u32, u32)>>,
    bounds: Vec<u64>,
    targets: Vec<u32>,
}

impl Chart {
    fn new(graph: &Graph) -> Self {
        let mut chart = Self { ranges: Vec::new(), bounds: Vec::new(), targets: Vec::new() };
        for row in &graph.edges {
            let ranges = row.iter().map(|edges| {
                let first = chart.bounds.len() as u32;
                let mut sum = UBig::ZERO;
                for ((to, weight), over) in
                    edges.iter().flat_map(|edges| edges.parts.iter().map(|part| (part, &edges.over)))
                {
                    sum += weight;
                    chart.bounds.push(u64::try_from((&sum << 64) / over).unwrap_or(u64::MAX));
                    chart.targets.push(*to as u32);
                }
                (first, chart.bounds.len() as u32)
            });
            chart.ranges.push(ranges.collect());
        }
        chart
    }

    #[inline]
    fn follow(&self, row: &[(u32, u32)], node: u32, draw: u64) -> u32 {
        let (first, end) = row[node as usize];
        self.targets
            [first as usize + self.bounds[first as usize..end as usize - 1].partition_point(|&bound| bound <= draw)]
    }
}

impl Explorer<'_> {
    /// `trials` runs of the question. Where its states are few, they are mapped once and the trials walk the map.
    pub fn sample(
        &mut self,
        machine: &mut Machine,
        trials: usize,
        may_map: bool,
        progress: Progress,
    ) -> Outcome<Answer> {
        let steps = self.question().steps();
        // Mapping is worth it only while it costs less than casting every trial would.
        self.budget = limits::ODDS_WORK.min(trials.saturating_mul(steps).saturating_mul(8)) * usize::from(may_map);
        let graph = self.map(machine);
        let graph = if is_over_budget(&graph) { None } else { Some(graph?) };
        let moves: Vec<usize> =
            graph.iter().flat_map(|graph| graph.moves(self.question()).map(|step| graph.row(step))).collect();
        let chart = graph.as_ref().map(Chart::new);
        let size = (BATCH / steps).max(1);
        let done = AtomicUsize::new(0);
        let reader = &self.reader;
        let table = &*machine;
        let fault = graph.as_ref().and_then(|graph| graph.fault.as_ref());
        let empty =
            || Answer { is_sampled: true, fault: fault.cloned(), ..Answer::empty(reader.question.probes.len()) };
        let batch = |own: &mut Option<Machine>, index: usize| {
            let count = size.min(trials - index * size);
            let mut dice = table.dice.generator.fork(index as u64);
            check_interrupt(table)?;
            let mut answer = empty();
            match graph.as_ref().zip(chart.as_ref()) {
                Some((graph, chart)) => walk(chart, &moves, count, &mut dice)
                    .into_iter()
                    .for_each(|(ending, count)| answer.add(&graph.endings[ending as usize], &count.into())),
                None => cast(reader, own.get_or_insert_with(|| table.copy()), count, dice, &mut answer)?,
            }
            progress(done.fetch_add(count, Ordering::Relaxed) + count, trials);
            Ok(answer)
        };
        join_batches(trials.div_ceil(size), batch, empty)
    }

    fn map(&mut self, machine: &mut Machine) -> Outcome<Graph> {
        let mut graph = Graph::new(self, machine);
        let mut reached = vec![0];
        let mut last_seen = Vec::new();
        let mut before: (Option<Move>, Vec<usize>) = (None, Vec::new());
        for (count, step) in graph.moves(&self.question().clone()).enumerate() {
            self.spend(machine, 1)?;
            // The same move from the same states leads nowhere new.
            if before.0 == Some(step) && before.1 == reached {
                continue;
            }
            reached.iter().try_for_each(|&node| graph.expand(self, machine, step, node))?;
            last_seen.resize(graph.width(step), usize::MAX);
            let targets = reached
                .iter()
                .filter_map(|&node| graph.edges(step, node))
                .flat_map(|edges| &edges.parts)
                .map(|part| part.0);
            let mut next: Vec<usize> =
                targets.filter(|&to| std::mem::replace(&mut last_seen[to], count) != count).collect();
            next.sort_unstable();
            self.spend(machine, next.len())?;
            before = (Some(step), std::mem::replace(&mut reached, next));
        }
        Ok(graph)
    }
}

/// Each thread keeps a machine of its own from one batch to the next.
#[cfg(feature = "threads")]
fn join_batches(
    count: usize,
    batch: impl Fn(&mut Option<Machine>, usize) -> Outcome<Answer> + Send + Sync,
    empty: impl Fn() -> Answer + Send + Sync,
) -> Outcome<Answer> {
    use rayon::iter::{IntoParallelIterator, ParallelIterator};
    (0..count).into_par_iter().map_init(|| None, batch).try_reduce(empty, |all, more| Ok(all.join(&more)))
}

#[cfg(not(feature = "threads"))]
fn join_batches(
    count: usize,
    batch: impl Fn(&mut Option<Machine>, usize) -> Outcome<Answer>,
    empty: impl Fn() -> Answer,
) -> Outcome<Answer> {
    let mut machine = None;
    (0..count).try_fold(empty(), |all, index| Ok(all.join(&batch(&mut machine, index)?)))
}

/// All the trials take each move together, so that no step waits for the one before it.
fn walk(chart: &Chart, moves: &[usize], trials: usize, dice: &mut Generator) -> Vec<(u32, usize)> {
    let mut nodes = vec![0; trials];
    for &row in moves {
        nodes.iter_mut().for_each(|node| *node = chart.follow(&chart.ranges[row], *node, dice.draw()));
    }
    let mut counts = FxHashMap::<u32, usize>::default();
    nodes.into_iter().for_each(|ending| *counts.entry(ending).or_default() += 1);
    counts.into_iter().collect()
}

fn cast(reader: &Reader, machine: &mut Machine, trials: usize, dice: Generator, answer: &mut Answer) -> Outcome<()> {
    machine.dice.generator = dice;
    let (start, mut counts, mut ending, mut scratch) =
        (machine.state.mark(), FxHashMap::<Ending, usize>::default(), Ending::default(), Difference::default());
    for trial in 1..=trials {
        let mut refusals = 0;
        let mut last = Verdict::Done;
        for index in reader.question.order() {
            last = reader.play(machine, index)?;
            match last {
                Verdict::Done => {}
                Verdict::Refused => {
                    refusals += 1;
                    skip_used_dice(machine);
                }
                Verdict::Failed(_) => break,
            }
            check_interrupt(machine)?;
        }
        if !matches!(last, Verdict::Failed(_)) {
            let read =
                reader.read(machine, start, matches!(last, Verdict::Refused), refusals, &mut scratch, &mut ending);
            last = read.map_or_else(failure, |()| Ok(Verdict::Done))?;
        }
        ending.failed = false;
        if let Verdict::Failed(fault) = last {
            answer.fault.get_or_insert(fault);
            ending = Ending::failure();
            skip_used_dice(machine);
        }
        match counts.get_mut(&ending) {
            Some(count) => *count += 1,
            None => _ = counts.insert(ending.clone(), 1),
        }
        if counts.len() == ENDINGS_KEPT || trial == trials {
            counts.drain().for_each(|(ending, count)| answer.add(&ending, &count.into()));
        }
        machine.state.roll_back(start);
    }
    Ok(())
}

/// A play that does not go through gives its dice back, and the next must not get the same ones.
fn skip_used_dice(machine: &mut Machine) {
    machine.dice.generator = Generator::new(machine.dice.generator.draw());
}
