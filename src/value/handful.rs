//! Dice that have not been rolled yet, such as `2d6 + 3` or `2d days`.

use super::{Measure, Number, unit};
use crate::dice::Term;
use std::fmt;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Handful {
    /// Each term with its multiplier, in the order in which they are rolled.
    pub terms: Vec<(Term, Number)>,
    pub plus: Number,
    pub measure: Measure,
}

impl Handful {
    pub fn of(term: Term) -> Self {
        Self { terms: vec![(term, Number::ONE)], plus: Number::ZERO, measure: Measure::Plain }
    }

    pub fn fixed(plus: Number, measure: Measure) -> Self {
        Self { terms: Vec::new(), plus, measure }
    }

    pub fn scaled(&self, factor: Number, measure: Measure) -> Option<Self> {
        let terms = self.terms.iter().map(|(term, own)| Some((term.clone(), own.times(factor)?)));
        Some(Self { terms: terms.collect::<Option<_>>()?, plus: self.plus.times(factor)?, measure })
    }

    pub fn joined(&self, other: &Self) -> Option<Self> {
        let terms = [&self.terms[..], &other.terms[..]].concat();
        (terms.len() <= crate::limits::TERMS).then_some(Self {
            terms,
            plus: self.plus.plus(other.plus)?,
            measure: self.measure,
        })
    }

    /// The most that the dice can come to.
    pub fn highest(&self) -> Option<Number> {
        self.terms.iter().try_fold(self.plus, |sum, (term, factor)| {
            let (least, most) = term.extremes();
            sum.plus(factor.times(Number::whole(if *factor < Number::ZERO { least } else { most }))?)
        })
    }
}

impl fmt::Display for Handful {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let signed = |amount: Number| match amount.negated() {
            Some(opposite) if amount < Number::ZERO => (true, opposite),
            _ => (false, amount),
        };
        for (index, (term, factor)) in self.terms.iter().enumerate() {
            let (negative, factor) = signed(*factor);
            let sign = [["", "-"], [" + ", " - "]][usize::from(index > 0)][usize::from(negative)];
            match unit::spell(factor, self.measure).as_str() {
                "1" => write!(f, "{sign}{term}")?,
                factor => write!(f, "{sign}{term} * {factor}")?,
            }
        }
        match signed(self.plus) {
            (_, Number::ZERO) => Ok(()),
            (negative, plus) => write!(f, " {} {}", if negative { '-' } else { '+' }, unit::spell(plus, self.measure)),
        }
    }
}
