//! The exact distribution of a term's total, found without listing its faces.

use super::{Keep, Term};
use crate::limits;
use dashu_int::{IBig, UBig};
use std::collections::BTreeMap;

#[derive(Debug)]
pub(crate) struct Spread {
    /// Each total that can come up, ascending, with its weight.
    pub totals: Vec<(i64, UBig)>,
    /// The sum of the weights.
    pub all: UBig,
}

impl Spread {
    /// `None` if it would take more than `limits::SPREAD_WORK`.
    pub fn of(term: &Term) -> Option<Self> {
        let (low, high) = term.die.faces();
        if (high - low + 1) as u64 * (term.explosions as u64 + 1).pow(2) > limits::SPREAD_WORK / 16 {
            return None;
        }
        let die = Self::one_die(term);
        let (count, (kept, highest)) = (term.count as u64, term.kept());
        let reach = (die.totals.last()?.0 - die.totals[0].0) as u64;
        let digits = 1 + (count * (high - low + 1).ilog2() as u64 * (term.explosions as u64 + 1)) / 256;
        let per_total = [die.totals.len() as u64, digits];
        let cost = |factors: &[u64]| {
            factors.iter().chain(&per_total).try_fold(1_u64, |cost, &factor| cost.checked_mul(factor))
        };
        let totals = match term.keep {
            _ if kept == 0 => return Some(Self { totals: vec![(0, UBig::ONE)], all: UBig::ONE }),
            _ if count == 1 => return Some(die),
            Keep::All if cost(&[count, reach])? <= limits::SPREAD_WORK => die.sum_of(term.count),
            Keep::All => return None,
            _ if cost(&[(kept as u64).pow(2) * (reach + 1) / 6 + count, kept as u64])? > limits::SPREAD_WORK => {
                return None;
            }
            _ => die.best_of(term.count as usize, kept as usize, highest),
        };
        Some(Self { totals, all: die.all.pow(count as usize) })
    }

    fn one_die(term: &Term) -> Self {
        let (low, high) = term.die.faces();
        let sides = UBig::from((high - low + 1) as u64);
        let mut totals = BTreeMap::<i64, UBig>::new();
        for depth in 0..=term.explosions {
            let weight = sides.pow((term.explosions - depth) as usize);
            for face in (low..=high).filter(|&face| face != high || depth == term.explosions) {
                *totals.entry(depth * term.score(high) + term.score(face)).or_default() += &weight;
            }
        }
        Self { totals: totals.into_iter().collect(), all: sides.pow(term.explosions as usize + 1) }
    }

    /// The die's polynomial to the power `count`, by Miller's recurrence: each weight follows from a few before it.
    fn sum_of(&self, count: i64) -> Vec<(i64, UBig)> {
        let (least, first) = &self.totals[0];
        let reach = self.totals.last().map_or(0, |last| last.0 - least) * count;
        let mut weights = vec![IBig::from(first.pow(count as usize))];
        for k in 1..=reach {
            let earlier =
                self.totals[1..].iter().map(|(total, weight)| (total - least, weight)).take_while(|(j, _)| *j <= k);
            let sum: IBig = earlier
                .map(|(j, weight)| &weights[(k - j) as usize] * (IBig::from((count + 1) * j - k) * weight))
                .sum();
            weights.push(sum / (first * k as u64));
        }
        let weights = (least * count..).zip(weights).filter(|(_, weight)| !weight.is_zero());
        weights.map(|(total, weight)| (total, weight.into_parts().1)).collect()
    }

    /// Deals the dice out to each score, best first. Once enough are kept, the rest only need to be no better.
    fn best_of(&self, count: usize, kept: usize, highest: bool) -> Vec<(i64, UBig)> {
        let least = self.totals[0].0;
        let width = (self.totals.last().map_or(0, |last| last.0 - least)) as usize;
        let mut scores: Vec<_> = self.totals.iter().map(|(total, weight)| ((total - least) as usize, weight)).collect();
        if highest {
            scores.reverse();
        }
        // `dealt[n][sum]`: the weight of `n` dice dealt so far adding up to `sum`.
        let mut dealt: Vec<Vec<UBig>> = (0..=kept).map(|n| vec![UBig::ZERO; n * width + 1]).collect();
        dealt[0][0] = UBig::ONE;
        let mut no_better = self.all.clone();
        for (score, weight) in scores {
            let worse = &no_better - weight;
            for so_far in (0..kept).rev() {
                let (left, needed) = (count - so_far, kept - so_far);
                let (from, onward) = dealt.split_at_mut(so_far + 1);
                let (mut ways, mut enough) = (UBig::ONE, no_better.pow(left));
                for here in 1..=needed {
                    enough -= &ways * worse.pow(left - (here - 1));
                    ways = ways * weight * (left - (here - 1)) / here;
                    let factor = if here == needed { &enough } else { &ways };
                    for (sum, earlier) in from[so_far].iter().enumerate().filter(|(_, earlier)| !earlier.is_zero()) {
                        onward[here - 1][sum + here * score] += earlier * factor;
                    }
                }
            }
            no_better = worse;
        }
        (least * kept as i64..).zip(dealt.swap_remove(kept)).filter(|(_, weight)| !weight.is_zero()).collect()
    }
}
