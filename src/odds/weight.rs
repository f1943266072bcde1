//! Probabilities as unreduced fractions. Most sums share a denominator, so reducing is left to the very end.

use crate::base::dice::Paths;
use dashu_int::UBig;
use dashu_int::ops::Gcd;
use dashu_ratio::RBig;
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use std::hash::Hash;

/// Outcomes in the order in which they first came up.
pub(super) type Merged<T> = IndexMap<T, Weight, FxBuildHasher>;

#[inline]
pub(super) fn merge<T: Eq + Hash>(all: &mut Merged<T>, one: T, weight: Weight) {
    match all.entry(one) {
        indexmap::map::Entry::Occupied(known) => known.into_mut().add(weight),
        indexmap::map::Entry::Vacant(new) => _ = new.insert(weight),
    }
}

#[derive(Clone, Debug)]
pub(super) struct Weight {
    pub of: UBig,
    pub over: UBig,
}

pub(super) fn lcm(a: &UBig, b: &UBig) -> UBig {
    if a == b { a.clone() } else { a / a.gcd(b) * b }
}

impl Weight {
    pub const CERTAIN: Self = Self { of: UBig::ONE, over: UBig::ONE };

    pub const NEVER: Self = Self { of: UBig::ZERO, over: UBig::ONE };

    /// Of the path that was just taken.
    pub fn of_path(paths: &Paths) -> Self {
        paths.weights().fold(Self::CERTAIN, |weight, (of, over)| Self { of: weight.of * of, over: weight.over * over })
    }

    pub fn times(&self, other: &Self) -> Self {
        Self { of: &self.of * &other.of, over: &self.over * &other.over }
    }

    pub fn reduced(self) -> Self {
        let divisor = (&self.of).gcd(&self.over);
        Self { of: self.of / &divisor, over: self.over / divisor }
    }

    pub fn ratio(&self) -> RBig {
        RBig::from_parts(self.of.clone().into(), self.over.clone())
    }

    #[inline]
    pub fn add(&mut self, other: Self) {
        if self.over == other.over {
            self.of += other.of;
        } else if self.of.is_zero() {
            *self = other;
        } else {
            let over = lcm(&self.over, &other.over);
            *self = Self { of: self.scaled(&over) + other.scaled(&over), over };
        }
    }

    /// The numerator over `over`, which is a multiple of the denominator.
    pub fn scaled(&self, over: &UBig) -> UBig {
        if self.over == *over { self.of.clone() } else { over / &self.over * &self.of }
    }
}

/// Outcomes whose weights share one denominator.
pub(super) struct Shares<T> {
    pub parts: Vec<(T, UBig)>,
    pub over: UBig,
}

impl<T> Shares<T> {
    pub fn certain(outcome: T) -> Self {
        Self { parts: vec![(outcome, UBig::ONE)], over: UBig::ONE }
    }

    /// Over the least denominator, since a sequence multiplies many of them.
    pub fn reduced(mut self) -> Self {
        let divisor = self.parts.iter().fold(self.over.clone(), |divisor, (_, weight)| divisor.gcd(weight));
        if !divisor.is_one() {
            self.parts.iter_mut().for_each(|(_, weight)| *weight /= &divisor);
            self.over /= divisor;
        }
        self
    }

    pub fn new(weighted: Vec<(T, Weight)>) -> Self {
        let over = weighted.iter().fold(UBig::ONE, |over, (_, weight)| lcm(&over, &weight.over));
        Self { parts: weighted.into_iter().map(|(outcome, weight)| (outcome, weight.scaled(&over))).collect(), over }
    }
}
