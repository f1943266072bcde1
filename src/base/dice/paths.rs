//! The enumerating source of dice: run the same code again and again, and it takes every path once.

use super::hands::Hands;
use super::{Distribution, Reading, Term};
use dashu_int::UBig;
use rustc_hash::FxHashMap;
use std::collections::hash_map::Entry;
use std::sync::Arc;

#[derive(Default)]
pub(crate) struct Paths {
    /// The total chosen at each roll of the current path.
    chosen: Vec<(Arc<Distribution>, usize)>,
    rolled: usize,
    distributions: FxHashMap<Term, Arc<Distribution>>,
    hands: FxHashMap<(Term, Reading), Arc<Hands>>,
    draws: FxHashMap<[u64; 3], Arc<Distribution>>,
}

impl Paths {
    /// `None` if the term has too many totals to list.
    pub fn total(&mut self, term: &Term) -> Option<i64> {
        if self.rolled == self.chosen.len() {
            let distribution = self.distribution(term)?;
            self.chosen.push((distribution, 0));
        }
        Some(self.follow())
    }

    /// The term's kept faces, or as many as `reading` needs. `None` if there are too many ways for them to fall.
    pub fn faces(&mut self, term: &Term, reading: Reading) -> Option<Vec<i64>> {
        let hands = match self.hands.entry((term.clone(), reading)) {
            Entry::Occupied(known) => known.get().clone(),
            Entry::Vacant(new) => new.insert(Arc::new(Hands::of(term, reading)?)).clone(),
        };
        if self.rolled == self.chosen.len() {
            self.chosen.push((hands.distribution.clone(), 0));
        }
        Some(hands.faces[self.follow() as usize].clone())
    }

    /// One of several things, by its place among their weights.
    pub fn pick(&mut self, weights: impl Iterator<Item = u64>) -> usize {
        if self.rolled == self.chosen.len() {
            self.chosen.push((Arc::new(Distribution::weighted(weights.map(UBig::from))), 0));
        }
        self.follow() as usize
    }

    /// How many of `alike` things are among `drawn` that are taken from `all`. `None` if that is too much to work out.
    pub fn share_of_a_draw(&mut self, alike: u64, drawn: u64, all: u64) -> Option<u64> {
        if self.rolled == self.chosen.len() {
            let distribution = match self.draws.entry([alike, drawn, all]) {
                Entry::Occupied(known) => known.get().clone(),
                Entry::Vacant(new) => new.insert(Arc::new(Distribution::hypergeometric(alike, drawn, all)?)).clone(),
            };
            self.chosen.push((distribution, 0));
        }
        Some(self.follow() as u64)
    }

    /// What the current path has for the next roll.
    fn follow(&mut self) -> i64 {
        let (distribution, index) = &self.chosen[self.rolled];
        self.rolled += 1;
        distribution.totals[*index].0
    }

    pub fn distribution(&mut self, term: &Term) -> Option<Arc<Distribution>> {
        if !self.distributions.contains_key(term) {
            self.distributions.insert(term.clone(), Arc::new(Distribution::of(term)?));
        }
        self.distributions.get(term).cloned()
    }

    pub fn start_over(&mut self) {
        self.chosen.clear();
        self.rolled = 0;
    }

    /// The weight of each roll on the path just run, and what that weight is out of.
    pub fn weights(&self) -> impl Iterator<Item = (&UBig, &UBig)> {
        self.chosen.iter().map(|(distribution, index)| (&distribution.totals[*index].1, &distribution.all))
    }

    /// How many paths there are, if all are like this one.
    pub fn breadth(&self) -> usize {
        self.chosen
            .iter()
            .fold(1, |breadth: usize, (distribution, _)| breadth.saturating_mul(distribution.totals.len()))
    }

    /// Moves to the next path. After the last, returns false and starts over.
    pub fn advance(&mut self) -> bool {
        self.rolled = 0;
        while let Some((distribution, index)) = self.chosen.last_mut() {
            *index += 1;
            if *index < distribution.totals.len() {
                return true;
            }
            self.chosen.pop();
        }
        false
    }
}
