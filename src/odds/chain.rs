//! The weight of each state, carried from play to play.
//!
//! All weights are whole numbers over one denominator, and have the same number of words. Where a count is tallied, a
//! state has a row of them, one for each value. No weight outgrows its words, so a whole row can be multiplied and added
//! as if it were one long number (Kronecker substitution).

use super::budget::over_budget;
use super::graph::{Bundle, Edge, Graph, Outdated, Ways};
use super::player::Player;
use super::weight::lcm;
use crate::engine::Outcome;
use dashu_int::ops::Gcd;
use dashu_int::{DoubleWord, UBig, Word};
use std::collections::BTreeMap;

/// How many words are multiplied for one unit of the budget.
const WORDS_FOR_A_UNIT: usize = 8;
/// Gains further apart than this, on average, would leave a row mostly empty.
const WIDEST_GAP: u64 = 16;

#[derive(Clone, Copy)]
pub(super) struct Row {
    pub state: usize,
    /// The count that its first weight is for, and one past the last.
    low: i64,
    high: i64,
    /// Among the weights of all the rows.
    first: usize,
}

impl Row {
    fn len(&self) -> usize {
        (self.high - self.low) as usize
    }
}

pub(super) struct Chain {
    pub rows: Vec<Row>,
    words: Vec<Word>,
    width: usize,
    pub all: UBig,
    /// For each state, one more than its place among the next rows.
    places: Vec<usize>,
    /// What the last play cost.
    work: usize,
}

/// `sum += row * factor`.
#[inline]
fn add_product(sum: &mut [Word], row: &[Word], factor: &UBig) {
    let sum = &mut sum[..row.len()];
    for (shift, &factor) in factor.as_words().iter().enumerate() {
        let mut carry = 0;
        for (sum, &word) in sum.iter_mut().skip(shift).zip(row) {
            let total = DoubleWord::from(word) * DoubleWord::from(factor) + DoubleWord::from(*sum) + carry;
            *sum = total as Word;
            carry = total >> Word::BITS;
        }
    }
}

impl Chain {
    pub fn at(state: usize) -> Self {
        let rows = vec![Row { state, low: 0, high: 1, first: 0 }];
        Self { rows, words: vec![1], width: 1, all: UBig::ONE, places: Vec::new(), work: 0 }
    }

    /// Each count that a row has, with its weight.
    pub fn weights(&self, row: &Row) -> Vec<(i64, UBig)> {
        let weights = self.words_of(row).chunks(self.width).map(UBig::from_words);
        (row.low..).zip(weights).filter(|(_, weight)| !weight.is_zero()).collect()
    }

    fn words_of(&self, row: &Row) -> &[Word] {
        &self.words[row.first * self.width..][..row.len() * self.width]
    }

    /// `left` is how many plays are sure to follow.
    pub fn play(&mut self, graph: &mut Graph, player: &mut Player, stage: usize, left: usize) -> Outcome<()> {
        let over = self.find_ways(graph, player, stage)?;
        let all = &self.all * &over;
        let (rows, reads) = self.next_rows(graph, stage)?;
        let width = all.as_words().len();
        let size = rows.last().map_or(0, |last| last.first + last.len()).saturating_mul(width);
        let work = reads.saturating_mul(width * over.as_words().len()) / WORDS_FOR_A_UNIT + size + 8 * rows.len();
        let budget = &mut player.memo.diagrams.budget;
        // Weights only grow longer, so work that is not falling will not fall by much.
        if std::mem::replace(&mut self.work, work) <= work {
            budget.expect(work.saturating_mul(left / 2))?;
        }
        budget.spend(work)?;
        self.widen(width);
        self.words = self.next_words(graph, stage, &rows, size);
        rows.iter().for_each(|row| self.places[row.state] = 0);
        self.rows = rows;
        self.all = all;
        Ok(())
    }

    /// Gives a denominator for them all.
    fn find_ways(&self, graph: &mut Graph, player: &mut Player, stage: usize) -> Outcome<UBig> {
        let mut unknown = self.rows.iter().filter(|row| graph.known(stage, row.state).is_none()).count();
        let mut found = 0;
        let budget_at_first = player.memo.diagrams.budget.left;
        let mut over = UBig::ONE;
        for row in &self.rows {
            let is_new = graph.known(stage, row.state).is_none();
            let ways = graph.ways(player, stage, row.state)?;
            if ways.over != over && !(&over % &ways.over).is_zero() {
                over = lcm(&over, &ways.over);
            }
            if !is_new {
                continue;
            }
            if !ways.bundle() {
                graph.outdated = Some(Outdated::SparseTally);
                return Err(over_budget());
            }
            // The first few teach the tasks, and so cost more than the rest will.
            (found, unknown) = (found + 1, unknown - 1);
            let budget = &player.memo.diagrams.budget;
            if found % 64 == 0 {
                budget.expect(((budget_at_first - budget.left) / found / 2).saturating_mul(unknown))?;
            }
        }
        for row in &self.rows {
            graph.ways(player, stage, row.state)?.put_over(&over);
        }
        Ok(over)
    }

    /// Also gives how many weights are read on the way.
    fn next_rows(&mut self, graph: &Graph, stage: usize) -> Outcome<(Vec<Row>, usize)> {
        self.places.resize(graph.len(), 0);
        let mut rows = Vec::<Row>::with_capacity(self.rows.len());
        let mut reads = 0_usize;
        for from in &self.rows {
            let Some(ways) = graph.known(stage, from.state) else { continue };
            let mut reach = |state: usize, least: i64, most: i64| {
                let (low, high) = (from.low + least, from.high + most);
                match self.places[state].checked_sub(1) {
                    Some(known) => {
                        rows[known] =
                            Row { low: low.min(rows[known].low), high: high.max(rows[known].high), ..rows[known] }
                    }
                    None => {
                        rows.push(Row { state, low, high, first: 0 });
                        self.places[state] = rows.len();
                    }
                }
            };
            ways.edges.iter().for_each(|edge| reach(edge.to, edge.gain, edge.gain));
            let mut passes = ways.edges.len();
            for Bundle { gains, ends } in &ways.bundles {
                ends.iter().for_each(|&(to, _)| reach(to, gains[0].0, gains[gains.len() - 1].0));
                passes += gains.len() + ends.len();
            }
            reads = reads.saturating_add(passes * (from.len() + 1));
        }
        let mut first = 0_usize;
        for row in &mut rows {
            row.first = first;
            first = first.checked_add(row.len()).ok_or_else(over_budget)?;
        }
        Ok((rows, reads))
    }

    fn widen(&mut self, width: usize) {
        if width > self.width {
            let mut words = vec![0; self.words.len() / self.width * width];
            for (wide, narrow) in words.chunks_mut(width).zip(self.words.chunks(self.width)) {
                wide[..narrow.len()].copy_from_slice(narrow);
            }
            (self.words, self.width) = (words, width);
        }
    }

    fn next_words(&self, graph: &Graph, stage: usize, rows: &[Row], size: usize) -> Vec<Word> {
        let mut words = vec![0; size];
        let mut convolved = Vec::new();
        let mut add = |to: usize, low: i64, row: &[Word], weight: &UBig| {
            let to = &rows[self.places[to] - 1];
            add_product(&mut words[(to.first + (low - to.low) as usize) * self.width..], row, weight);
        };
        for from in &self.rows {
            let Some(ways) = graph.known(stage, from.state) else { continue };
            let row = self.words_of(from);
            ways.edges.iter().for_each(|edge| add(edge.to, from.low + edge.gain, row, &edge.weight));
            for Bundle { gains, ends } in &ways.bundles {
                let offset = |gain: i64| (gain - gains[0].0) as usize * self.width;
                convolved.clear();
                convolved.resize(row.len() + offset(gains[gains.len() - 1].0), 0);
                gains.iter().for_each(|(gain, weight)| add_product(&mut convolved[offset(*gain)..], row, weight));
                ends.iter().for_each(|(to, weight)| add(*to, from.low + gains[0].0, &convolved, weight));
            }
        }
        words
    }
}

impl Ways {
    fn put_over(&mut self, over: &UBig) {
        if self.over != *over {
            let factor = over / &self.over;
            let of_bundles = self.bundles.iter_mut().flat_map(|bundle| &mut bundle.ends).map(|(_, weight)| weight);
            self.edges.iter_mut().map(|edge| &mut edge.weight).chain(of_bundles).for_each(|weight| *weight *= &factor);
            self.over = over.clone();
        }
    }

    /// Damage is rolled alike whatever a cast has cost, so a row need be convolved with it only once. Says whether the
    /// gains suit a row at all.
    fn bundle(&mut self) -> bool {
        let gains = || self.edges.iter().map(|edge| edge.gain).filter(|&gain| gain != 0);
        let Some(furthest) = gains().map(i64::unsigned_abs).max() else { return true };
        if furthest > WIDEST_GAP * (gains().count() as u64 + 4) {
            return false;
        }
        let mut by_end = BTreeMap::<usize, Vec<(i64, UBig)>>::new();
        for Edge { to, gain, weight } in self.edges.extract_if(.., |edge| edge.gain != 0) {
            by_end.entry(to).or_default().push((gain, weight));
        }
        for (to, mut gains) in by_end {
            gains.sort_unstable_by_key(|&(gain, _)| gain);
            let common = gains.iter().fold(gains[0].1.clone(), |common, (_, weight)| common.gcd(weight));
            gains.iter_mut().for_each(|(_, weight)| *weight /= &common);
            match self.bundles.iter_mut().find(|bundle| bundle.gains == gains) {
                Some(alike) => alike.ends.push((to, common)),
                None => self.bundles.push(Bundle { gains, ends: vec![(to, common)] }),
            }
        }
        for Bundle { gains, ends } in self.bundles.extract_if(.., |own| own.gains.len() == 1 || own.ends.len() == 1) {
            for (to, common) in ends {
                self.edges.extend(gains.iter().map(|(gain, weight)| Edge {
                    to,
                    gain: *gain,
                    weight: weight * &common,
                }));
            }
        }
        true
    }
}
