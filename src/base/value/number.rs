//! Exact fractions with a 64-bit numerator and denominator. `None` means overflow.

use num_integer::Integer;
use std::cmp::Ordering;
use std::fmt;

/// An exact number, always in lowest terms.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Number {
    numerator: i64,
    denominator: i64,
}

impl Number {
    pub(crate) const ZERO: Self = Self::whole(0);
    pub(crate) const ONE: Self = Self::whole(1);

    /// A whole number.
    pub const fn whole(n: i64) -> Self {
        Self { numerator: n, denominator: 1 }
    }

    /// A fraction, unless the denominator is 0 or the result does not fit.
    pub fn ratio(numerator: i128, denominator: i128) -> Option<Self> {
        if denominator == 0 {
            return None;
        }
        let divisor = numerator.gcd(&denominator) * denominator.signum();
        Some(Self {
            numerator: (numerator / divisor).try_into().ok()?,
            denominator: (denominator / divisor).try_into().ok()?,
        })
    }

    /// Reads digits with an optional decimal point.
    pub(crate) fn parse(text: &str) -> Option<Self> {
        match text.split_once('.') {
            None => text.parse().ok().map(Self::whole),
            Some((units, decimals)) => Self::ratio(
                format!("{units}{decimals}").parse().ok()?,
                10_i128.checked_pow(decimals.len().try_into().ok()?)?,
            ),
        }
    }

    /// The numerator and the denominator, which is positive.
    pub fn parts(self) -> (i64, i64) {
        (self.numerator, self.denominator)
    }

    /// The number, if it is whole.
    #[inline]
    pub fn as_whole(self) -> Option<i64> {
        (self.denominator == 1).then_some(self.numerator)
    }

    fn wide(self) -> (i128, i128) {
        (self.numerator.into(), self.denominator.into())
    }

    #[inline]
    pub(crate) fn plus(self, other: Self) -> Option<Self> {
        if let (Some(a), Some(b)) = (self.as_whole(), other.as_whole()) {
            return a.checked_add(b).map(Self::whole);
        }
        let ((a, b), (c, d)) = (self.wide(), other.wide());
        Self::ratio((a * d).checked_add(c * b)?, b * d)
    }

    #[inline]
    pub(crate) fn negated(self) -> Option<Self> {
        Some(Self { numerator: self.numerator.checked_neg()?, ..self })
    }

    #[inline]
    pub(crate) fn minus(self, other: Self) -> Option<Self> {
        self.plus(other.negated()?)
    }

    pub(crate) fn times(self, other: Self) -> Option<Self> {
        if let (Some(a), Some(b)) = (self.as_whole(), other.as_whole()) {
            return a.checked_mul(b).map(Self::whole);
        }
        let ((a, b), (c, d)) = (self.wide(), other.wide());
        Self::ratio(a * c, b * d)
    }

    pub(crate) fn over(self, other: Self) -> Option<Self> {
        let ((a, b), (c, d)) = (self.wide(), other.wide());
        Self::ratio(a * d, b * c)
    }

    /// What is left after taking out a whole number of `divisor`s. It has the divisor's sign.
    pub(crate) fn remainder(self, divisor: Self) -> Option<Self> {
        self.minus(divisor.times(Self::whole(self.over(divisor)?.floor()))?)
    }

    pub(crate) fn power(self, exponent: i64) -> Option<Self> {
        let times = exponent.unsigned_abs().try_into().ok()?;
        let raised =
            Self { numerator: self.numerator.checked_pow(times)?, denominator: self.denominator.checked_pow(times)? };
        if exponent < 0 { Self::ONE.over(raised) } else { Some(raised) }
    }

    pub(crate) fn floor(self) -> i64 {
        Integer::div_floor(&self.numerator, &self.denominator)
    }

    pub(crate) fn ceil(self) -> i64 {
        Integer::div_ceil(&self.numerator, &self.denominator)
    }

    /// The square root, rounded up. The number must not be negative.
    pub(crate) fn ceil_root(self) -> i64 {
        match self.ceil() {
            ..=0 => 0,
            square => (square - 1).isqrt() + 1,
        }
    }
}

impl Ord for Number {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        if self.denominator == other.denominator {
            return self.numerator.cmp(&other.numerator);
        }
        let ((a, b), (c, d)) = (self.wide(), other.wide());
        (a * d).cmp(&(c * b))
    }
}

impl PartialOrd for Number {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.as_whole() {
            Some(n) => write!(f, "{n}"),
            None => write!(f, "{}/{}", self.numerator, self.denominator),
        }
    }
}
