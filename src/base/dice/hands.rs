//! The exact odds of a term's kept faces, for the functions that read them.

use super::{Distribution, Reading, Term, throw};
use crate::base::limits;
use dashu_int::UBig;
use dashu_int::ops::BitTest;
use std::collections::BTreeMap;

/// Each list of faces that can come up. The distribution's totals are places in `faces`.
pub(super) struct Hands {
    pub faces: Vec<Vec<i64>>,
    pub distribution: std::sync::Arc<Distribution>,
}

type Weighted = BTreeMap<Vec<i64>, UBig>;

impl Hands {
    /// `None` if there are too many to list. For the highest or lowest face, each hand is that face alone.
    pub fn of(term: &Term, reading: Reading) -> Option<Self> {
        let die = Distribution::one_die(term)?;
        let count = term.count as usize;
        let weighted = match reading {
            Reading::Highest | Reading::Lowest if term.keep.of(term.count).0 > 0 => ranked(&die, term, reading)?,
            _ => dealt(&die, term, reading == Reading::InOrder)?,
        };
        let (faces, weights): (Vec<_>, Vec<_>) = weighted.into_iter().unzip();
        let distribution = Distribution { totals: (0..).zip(weights).collect(), all: die.all.pow(count) };
        Some(Self { faces, distribution: distribution.into() })
    }
}

/// Adds one die at a time to every hand so far. Where order does not matter, hands that are alike merge at once.
fn dealt(die: &Distribution, term: &Term, in_order: bool) -> Option<Weighted> {
    let mut hands = Weighted::from([(Vec::new(), UBig::ONE)]);
    let mut work = 0;
    for size in 1..=term.count as u64 {
        work += hands.len() as u64 * die.totals.len() as u64 * (size + 8);
        if work > limits::SPREAD_WORK {
            return None;
        }
        let mut larger = Weighted::new();
        for (hand, weight) in &hands {
            for (face, share) in &die.totals {
                let mut hand = hand.clone();
                let place = if in_order { hand.len() } else { hand.partition_point(|own| own < face) };
                hand.insert(place, *face);
                *larger.entry(hand).or_default() += weight * share;
            }
        }
        hands = larger;
    }
    let mut kept = Weighted::new();
    for (hand, weight) in hands {
        *kept.entry(throw::kept(term.keep, hand)).or_default() += weight;
    }
    Some(kept)
}

/// An order statistic. The `rank`th lowest die is at most some face just when `rank` or more dice are, which is
/// the tail of a binomial. The lowest of `4d6kh3` has rank 2.
fn ranked(die: &Distribution, term: &Term, reading: Reading) -> Option<Weighted> {
    let count = term.count as usize;
    let (kept, keeps_highest) = term.keep.of(term.count);
    let below = if keeps_highest { count - kept as usize } else { 0 };
    let rank = below + if reading == Reading::Highest { kept as usize } else { 1 };
    let digits = 1 + count * die.all.bit_len() / 64;
    if (die.totals.len() * rank.min(count - rank + 1)).saturating_mul(digits * digits) as u64 > limits::SPREAD_WORK {
        return None;
    }
    // The weight of fewer than `enough` dice falling among faces of weight `among`.
    let fewer_than = |enough: usize, among: &UBig| {
        let others = &die.all - among;
        let mut ways = UBig::ONE;
        let mut sum = UBig::ZERO;
        for dice in 0..enough {
            sum += &ways * among.pow(dice) * others.pow(count - dice);
            ways = ways * (count - dice) / (dice + 1);
        }
        sum
    };
    let mut weighted = Weighted::new();
    let mut at_most = UBig::ZERO;
    let mut before = UBig::ZERO;
    for (face, weight) in &die.totals {
        at_most += weight;
        // Whichever tail is shorter.
        let reached = if rank <= count - rank + 1 {
            die.all.pow(count) - fewer_than(rank, &at_most)
        } else {
            fewer_than(count - rank + 1, &(&die.all - &at_most))
        };
        weighted.insert(vec![*face], &reached - &before);
        before = reached;
    }
    Some(weighted)
}
