//! From the faces that are thrown to what a term comes to. Seeded and typed dice both pass through here.

use super::{Chain, Keep, Term};
use serde::{Deserialize, Serialize};

/// What is wanted of a term's kept faces.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum Reading {
    Sorted,
    InOrder,
    Highest,
    Lowest,
}

/// One roll of a die, rerolled and bounded.
#[inline]
fn one_roll(term: &Term, next: &mut impl FnMut() -> Option<i64>) -> Option<i64> {
    let mut face = next()?;
    while term.rerolled.contains(face) {
        face = next()?;
        if !term.keeps_rerolling {
            break;
        }
    }
    Some(term.bounded(face))
}

/// What one die, with its explosions, adds to the total.
#[inline]
fn one_die(term: &Term, next: &mut impl FnMut() -> Option<i64>) -> Option<i64> {
    if term.has_plain_dice() {
        return Some(term.score(next()?));
    }
    let mut sum = 0;
    for depth in 0..=term.explosions {
        let face = one_roll(term, next)?;
        sum += worth(term, face, depth);
        if !term.explodes_on(face) {
            break;
        }
    }
    Some(score_of_a_die(term, sum))
}

/// What a roll adds to its die, after `depth` explosions.
#[inline]
pub(super) fn worth(term: &Term, face: i64, depth: i64) -> i64 {
    match term.chain {
        Chain::Plain => term.score(face),
        Chain::Compound => face,
        Chain::Penetrating => face - depth.min(1),
    }
}

#[inline]
pub(super) fn score_of_a_die(term: &Term, sum: i64) -> i64 {
    if term.chain == Chain::Plain { sum } else { term.score(sum) }
}

/// The total, asking `next` for each face in turn. `None` if it runs out.
#[inline]
pub(crate) fn total(term: &Term, mut next: impl FnMut() -> Option<i64>) -> Option<i64> {
    if term.keep == Keep::All {
        // A plain loop, since the tests roll millions of dice unoptimised, under a cap on processor time.
        let mut sum = 0;
        for _ in 0..term.count {
            sum += one_die(term, &mut next)?;
        }
        return Some(sum);
    }
    Some(kept_faces(term, next)?.iter().sum())
}

/// The dice that are kept, in the order of their throwing. An exploded die is one face.
pub(crate) fn kept_faces(term: &Term, mut next: impl FnMut() -> Option<i64>) -> Option<Vec<i64>> {
    let dice = (0..term.count).map(|_| one_die(term, &mut next)).collect::<Option<_>>()?;
    Some(kept(term.keep, dice))
}

pub(super) fn kept(keep: Keep, mut dice: Vec<i64>) -> Vec<i64> {
    let (count, highest) = keep.of(dice.len() as i64);
    let rank = |face: i64| if highest { -face } else { face };
    let mut ranks: Vec<i64> = dice.iter().map(|&face| rank(face)).collect();
    if count as usize == ranks.len() {
        return dice;
    }
    // All that are better than the best die dropped are kept, and its equals fill the places that are left.
    let (better, &mut dropped, _) = ranks.select_nth_unstable(count as usize);
    let mut places = better.iter().filter(|&&own| own == dropped).count();
    dice.retain(|&face| {
        let takes_a_place = rank(face) == dropped && places > 0;
        places -= usize::from(takes_a_place);
        rank(face) < dropped || takes_a_place
    });
    dice
}
