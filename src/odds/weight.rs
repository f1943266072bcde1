//! Probabilities as unreduced fractions. Most sums share a denominator, so reducing is left to the very end.

use dashu_int::UBig;
use dashu_int::ops::Gcd;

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

    #[inline]
    pub fn add(&mut self, other: Self) {
        if self.over == other.over {
            self.of += other.of;
        } else {
            let over = lcm(&self.over, &other.over);
            *self = Self { of: self.scaled(&over) + other.scaled(&over), over };
        }
    }

    /// The numerator over `over`, which is a multiple of the denominator.
    fn scaled(&self, over: &UBig) -> UBig {
        if self.over == *over { self.of.clone() } else { over / &self.over * &self.of }
    }
}

/// Outcomes whose weights share one denominator.
pub(super) struct Shares<T> {
    pub parts: Vec<(T, UBig)>,
    pub over: UBig,
}

impl<T> Shares<T> {
    pub fn new(weighted: Vec<(T, Weight)>) -> Self {
        let over = weighted.iter().fold(UBig::ONE, |over, (_, weight)| lcm(&over, &weight.over));
        Self { parts: weighted.into_iter().map(|(outcome, weight)| (outcome, weight.scaled(&over))).collect(), over }
    }
}
