//! The exact distribution of a term's total, found without listing its faces.

use super::{Keep, Term, throw};
use crate::base::limits;
use dashu_int::ops::BitTest;
use dashu_int::{IBig, UBig};
use num_integer::Integer;
use std::collections::BTreeMap;

#[derive(Debug)]
pub(crate) struct Distribution {
    /// Each total that can come up, ascending, with its weight.
    pub totals: Vec<(i64, UBig)>,
    /// The sum of the weights.
    pub all: UBig,
}

impl Distribution {
    /// `None` if it would take more than `limits::SPREAD_WORK`.
    pub fn of(term: &Term) -> Option<Self> {
        let (kept, highest) = term.keep.of(term.count);
        if kept == 0 {
            return Some(Self { totals: vec![(0, UBig::ONE)], all: UBig::ONE });
        }
        let mut die = Self::one_die(term)?;
        if term.count == 1 {
            return Some(die);
        }
        // The sums are worked out on scores with no gaps in common: `d[0, 100]` is a coin.
        let least = die.totals.first()?.0;
        let step = die.totals.iter().fold(0, |step: i64, (total, _)| step.gcd(&(total - least))).max(1);
        for (total, _) in &mut die.totals {
            *total = (*total - least) / step;
        }

        let count = term.count as u64;
        let reach = die.totals.last()?.0 as u64;
        let digits = 1 + count * die.all.bit_len() as u64 / 256;
        let is_affordable = |factors: [u64; 2]| {
            let factors = factors.into_iter().chain([die.totals.len() as u64, digits]);
            factors.fold(1, u64::saturating_mul) <= limits::SPREAD_WORK
        };
        let sums = if term.keep == Keep::All {
            is_affordable([count, reach]).then(|| die.sum_of(term.count))?
        } else {
            let deals = (kept as u64).pow(2) * (reach + 1) / 6 + count;
            is_affordable([deals, kept as u64]).then(|| die.best_of(term.count as usize, kept as usize, highest))?
        };
        let totals = sums.into_iter().map(|(sum, weight)| (sum * step + kept * least, weight)).collect();
        Some(Self { totals, all: die.all.pow(count as usize) })
    }

    /// Of the numbers from 0 up.
    pub(super) fn weighted(weights: impl Iterator<Item = UBig>) -> Self {
        let totals: Vec<(i64, UBig)> = (0..).zip(weights).filter(|(_, weight)| !weight.is_zero()).collect();
        Self { all: totals.iter().map(|(_, weight)| weight).sum(), totals }
    }

    /// How many of `alike` things are among `drawn` that are taken from `all`, with none put back.
    pub(super) fn hypergeometric(alike: u64, drawn: u64, all: u64) -> Option<Self> {
        if alike.min(drawn).saturating_mul(drawn).saturating_mul(drawn) > limits::SPREAD_WORK {
            return None;
        }
        let choose = |of: u64, count: u64| {
            (0..count).fold(UBig::ONE, |ways, taken| ways * of.saturating_sub(taken) / (taken + 1))
        };
        Some(Self::weighted(
            (0..=alike.min(drawn)).map(|count| choose(alike, count) * choose(all - alike, drawn - count)),
        ))
    }

    /// What one roll comes to once it is rerolled and bounded.
    fn one_roll(term: &Term) -> Self {
        let sides = term.die.sides() as u64;
        let rerolled = term.die.faces().filter(|&face| term.rerolled.contains(face)).count() as u64;
        let mut weights = BTreeMap::<i64, u64>::new();
        for face in term.die.faces() {
            let stands = u64::from(!term.rerolled.contains(face));
            // After one reroll, a face has stood at once, or followed any face that did not.
            let weight = if term.keeps_rerolling || rerolled == 0 { stands } else { stands * sides + rerolled };
            if weight > 0 {
                *weights.entry(term.bounded(face)).or_default() += weight;
            }
        }
        let all = weights.values().sum::<u64>().into();
        Self { totals: weights.into_iter().map(|(face, weight)| (face, weight.into())).collect(), all }
    }

    /// What one die adds to the total. It is built from the last explosion back to the first roll: a face that
    /// explodes is followed by all that the rolls after it can come to.
    pub fn one_die(term: &Term) -> Option<Self> {
        let mut work = term.die.sides() as u64 * (term.explosions as u64 + 1).pow(2);
        if work > limits::SPREAD_WORK / 16 {
            return None;
        }
        let roll = Self::one_roll(term);
        let mut onward = Self { totals: vec![(0, UBig::ONE)], all: UBig::ONE };
        for depth in (0..=term.explosions).rev() {
            let mut sums = BTreeMap::<i64, UBig>::new();
            for (face, weight) in &roll.totals {
                let worth = throw::worth(term, *face, depth);
                if depth == term.explosions || !term.explodes_on(*face) {
                    *sums.entry(worth).or_default() += weight * &onward.all;
                    continue;
                }
                work += onward.totals.len() as u64;
                if work > limits::SPREAD_WORK / 8 {
                    return None;
                }
                for (rest, share) in &onward.totals {
                    *sums.entry(worth + rest).or_default() += weight * share;
                }
            }
            onward = Self { totals: sums.into_iter().collect(), all: onward.all * &roll.all };
        }
        let mut scores = BTreeMap::<i64, UBig>::new();
        for (sum, weight) in onward.totals {
            *scores.entry(throw::score_of_a_die(term, sum)).or_default() += weight;
        }
        Some(Self { totals: scores.into_iter().collect(), all: onward.all })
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
                let left = count - so_far;
                let needed = kept - so_far;
                let (from, onward) = dealt.split_at_mut(so_far + 1);
                let mut ways = UBig::ONE;
                let mut enough = no_better.pow(left);
                for here in 1..=needed {
                    enough -= &ways * worse.pow(left - (here - 1));
                    ways = ways * weight * (left - (here - 1)) / here;
                    let factor = if here == needed { &enough } else { &ways };
                    for (sum, earlier) in from[so_far].iter().enumerate().filter(|(_, earlier)| !earlier.is_zero()) {
                        add_product(&mut onward[here - 1][sum + here * score], earlier, factor);
                    }
                }
            }
            no_better = worse;
        }
        (least * kept as i64..).zip(dealt.swap_remove(kept)).filter(|(_, weight)| !weight.is_zero()).collect()
    }
}

/// `sum += a * b`. Most weights fit a machine word, where the product needs no big multiplication.
#[inline]
fn add_product(sum: &mut UBig, a: &UBig, b: &UBig) {
    match (u64::try_from(a), u64::try_from(b)) {
        (Ok(a), Ok(b)) => *sum += u128::from(a) * u128::from(b),
        _ => *sum += a * b,
    }
}
