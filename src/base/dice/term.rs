//! What a term of dice is made of, and which terms can be rolled.

use super::DiceError;
use super::{Die, Faces};
use crate::base::limits;
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// How often `d6!` may explode when no limit is written.
pub(crate) const USUAL_EXPLOSIONS: i64 = 9;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum Keep {
    All,
    Highest(i64),
    Lowest(i64),
    DropHighest(i64),
    DropLowest(i64),
}

impl Keep {
    /// How many of `count` are kept, and whether they are the highest ones.
    pub fn of(self, count: i64) -> (i64, bool) {
        let (kept, highest) = match self {
            Self::All => (count, true),
            Self::Highest(n) => (n, true),
            Self::Lowest(n) => (n, false),
            Self::DropHighest(n) => (count.saturating_sub(n), false),
            Self::DropLowest(n) => (count.saturating_sub(n), true),
        };
        (kept.clamp(0, count), highest)
    }

    pub fn with_number(self, number: i64) -> Self {
        match self {
            Self::All => Self::All,
            Self::Highest(_) => Self::Highest(number),
            Self::Lowest(_) => Self::Lowest(number),
            Self::DropHighest(_) => Self::DropHighest(number),
            Self::DropLowest(_) => Self::DropLowest(number),
        }
    }
}

/// What the further rolls of an exploding die are.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum Chain {
    /// Part of the die when dice are kept, and further dice when they are counted.
    #[default]
    Plain,
    /// Always part of the die.
    Compound,
    /// Always part of the die, and each worth 1 less than it shows.
    Penetrating,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum Sorting {
    Rising,
    Falling,
}

/// Each roll of a die is rerolled, then bounded, then may explode. Keeping or counting comes last.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Term {
    pub count: i64,
    pub die: Die,
    pub keep: Keep,
    /// How many times at most one die explodes.
    pub explosions: i64,
    /// One count for each range. When there are none, the faces are added.
    pub counting: Faces,
    /// The faces that explode. When there are none, the top face does.
    #[serde(default, skip_serializing_if = "is_usual")]
    pub exploding: Faces,
    #[serde(default, skip_serializing_if = "is_usual")]
    pub chain: Chain,
    #[serde(default, skip_serializing_if = "is_usual")]
    pub rerolled: Faces,
    /// A die is rerolled until it shows another face, and not just once.
    #[serde(default, skip_serializing_if = "is_usual")]
    pub keeps_rerolling: bool,
    #[serde(default, skip_serializing_if = "is_usual")]
    pub at_least: Option<i64>,
    #[serde(default, skip_serializing_if = "is_usual")]
    pub at_most: Option<i64>,
    /// Each of these takes 1 from the count.
    #[serde(default, skip_serializing_if = "is_usual")]
    pub failing: Faces,
    #[serde(default, skip_serializing_if = "is_usual")]
    pub sorting: Option<Sorting>,
    #[serde(default, skip_serializing_if = "is_usual")]
    pub label: Option<Arc<str>>,
}

fn is_usual<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// A figure of a term that a formula gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum Parameter {
    Count,
    Sides,
    Kept,
    AtLeast,
    AtMost,
    Explosions,
    /// An end of one range of faces. `offset` turns a strict comparison into an end that is included.
    Face {
        of: FaceUse,
        range: usize,
        end: End,
        offset: i64,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum FaceUse {
    Rerolled,
    Exploding,
    Counted,
    Failing,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum End {
    Low,
    High,
    Both,
}

impl Term {
    pub fn plain(count: i64, die: Die) -> Self {
        Self {
            count,
            die,
            keep: Keep::All,
            explosions: 0,
            counting: Faces::default(),
            exploding: Faces::default(),
            chain: Chain::Plain,
            rerolled: Faces::default(),
            keeps_rerolling: false,
            at_least: None,
            at_most: None,
            failing: Faces::default(),
            sorting: None,
            label: None,
        }
    }

    pub fn faces_mut(&mut self, of: FaceUse) -> &mut Faces {
        match of {
            FaceUse::Rerolled => &mut self.rerolled,
            FaceUse::Exploding => &mut self.exploding,
            FaceUse::Counted => &mut self.counting,
            FaceUse::Failing => &mut self.failing,
        }
    }

    pub fn set(&mut self, parameter: Parameter, figure: i64) {
        match parameter {
            Parameter::Count => self.count = figure,
            Parameter::Sides => self.die = Die::Sides(figure),
            Parameter::Kept => self.keep = self.keep.with_number(figure),
            Parameter::AtLeast => self.at_least = Some(figure),
            Parameter::AtMost => self.at_most = Some(figure),
            Parameter::Explosions => self.explosions = figure,
            Parameter::Face { of, range, end, offset } => {
                let Some((low, high)) = self.faces_mut(of).0.get_mut(range) else { return };
                let face = figure.saturating_add(offset);
                if end != End::High {
                    *low = face;
                }
                if end != End::Low {
                    *high = face;
                }
            }
        }
    }

    /// Each die is rolled once, and counts as what it shows.
    #[inline]
    pub fn has_plain_dice(&self) -> bool {
        self.explosions == 0 && self.rerolled.is_empty() && self.at_least.is_none() && self.at_most.is_none()
    }

    #[inline]
    pub fn bounded(&self, face: i64) -> i64 {
        face.max(self.at_least.unwrap_or(i64::MIN)).min(self.at_most.unwrap_or(i64::MAX))
    }

    #[inline]
    pub fn explodes_on(&self, face: i64) -> bool {
        if self.exploding.is_empty() { face == self.die.highest() } else { self.exploding.contains(face) }
    }

    /// What one roll can come to, once it is rerolled and bounded.
    pub fn results(&self) -> impl Iterator<Item = i64> + '_ {
        let stands = |face: &i64| !(self.keeps_rerolling && self.rerolled.contains(*face));
        self.die.faces().filter(stands).map(|face| self.bounded(face))
    }

    /// Several counts travel as the digits of one total, in a base that no count can reach.
    fn radix(&self) -> i64 {
        self.count * (self.explosions + 1) + 1
    }

    /// What one face adds to the total.
    #[inline]
    pub fn score(&self, face: i64) -> i64 {
        if self.counting.is_empty() {
            return face;
        }
        let digit = |&(low, high): &(i64, i64)| i64::from((low..=high).contains(&face));
        let counted = self.counting.0.iter().rev().fold(0, |score, range| score * self.radix() + digit(range));
        counted - i64::from(self.failing.contains(face))
    }

    pub fn has_several_counts(&self) -> bool {
        self.counting.0.len() > 1
    }

    /// The count of each kind of face in a total.
    pub fn counts(&self, total: i64) -> impl Iterator<Item = i64> {
        let radix = self.radix();
        (0..self.counting.0.len() as u32).map(move |kind| total / radix.pow(kind) % radix)
    }

    /// No face of one die, with its explosions, lies outside these.
    pub fn reach_of_a_die(&self) -> (i64, i64) {
        let low = self.bounded(self.die.lowest());
        let high = self.bounded(self.die.highest());
        let less = i64::from(self.chain == Chain::Penetrating);
        (low + self.explosions * (low - less).min(0), high + self.explosions * (high - less).max(0))
    }

    /// No total lies outside these.
    pub fn extremes(&self) -> (i64, i64) {
        let (least, most) = if self.counting.is_empty() {
            self.reach_of_a_die()
        } else {
            let rolls = if self.chain == Chain::Plain { self.explosions + 1 } else { 1 };
            (if self.failing.is_empty() { 0 } else { -rolls }, rolls)
        };
        let (kept, _) = self.keep.of(self.count);
        (kept * least, kept * most)
    }

    /// About how many times a die is thrown in one roll of the term, at worst.
    #[inline]
    pub fn work(&self) -> usize {
        let rerolls = if self.keeps_rerolling { self.die.sides() } else { 1 };
        (self.count * (self.explosions + 1) * rerolls) as usize
    }

    /// Why the term cannot be rolled, if it cannot.
    pub fn check(&self) -> Result<(), DiceError> {
        self.check_size()?;
        let fault = if !self.counting.is_empty() && self.keep != Keep::All {
            DiceError::KeptAndCounted
        } else if self.radix().checked_pow(self.counting.0.len() as u32).is_none() {
            DiceError::TooManyCounts
        } else if self.has_several_counts() && !self.failing.is_empty() {
            DiceError::FailuresFromSeveralCounts
        } else if self.at_least.zip(self.at_most).is_some_and(|(least, most)| least > most) {
            DiceError::MinimumAboveMaximum
        } else if self.keeps_rerolling && self.results().next().is_none() {
            DiceError::RerollsForever
        } else if self.explosions > 0 && self.results().all(|face| self.explodes_on(face)) {
            DiceError::AlwaysExplodes
        } else {
            return Ok(());
        };
        Err(fault)
    }

    fn check_size(&self) -> Result<(), DiceError> {
        let sides = self.die.sides();
        let faces = [Some(self.die.lowest()), Some(self.die.highest()), self.at_least, self.at_most];
        let fault = if self.count < 0 {
            DiceError::NegativeCount(self.count)
        } else if self.count > limits::DICE {
            DiceError::TooManyDice(self.count)
        } else if sides < 1 {
            DiceError::NoSides
        } else if self.die.ranges().any(|(low, high)| low > high) {
            DiceError::BackwardRange
        } else if sides > limits::SIDES {
            DiceError::TooManySides(sides)
        } else if faces.into_iter().flatten().any(|face| face.unsigned_abs() > limits::SIDES as u64) {
            DiceError::FaceTooLarge
        } else if !(0..=limits::EXPLOSIONS).contains(&self.explosions) {
            DiceError::Explosions(self.explosions)
        } else if self.keeps_rerolling && self.work() > limits::REROLLS {
            DiceError::TooManyRerolls
        } else {
            return Ok(());
        };
        Err(fault)
    }

    /// For dice that are written out in full, where a face that no die shows can only be a slip.
    pub fn check_as_written(&self) -> Result<(), String> {
        self.check().map_err(|error| error.to_string())?;
        match self.face_never_shown() {
            Some(faces) => {
                Err(format!("no die of {}{} comes to {}", self.count, self.die, super::words::named([faces])))
            }
            None => Ok(()),
        }
    }

    fn face_never_shown(&self) -> Option<(i64, i64)> {
        let within = |(low, high): (i64, i64), face: i64| (low..=high).contains(&face);
        let is_thrown = |range: &(i64, i64)| self.die.faces().any(|face| within(*range, face));
        let is_result = |range: &(i64, i64)| self.results().any(|face| within(*range, face));
        let (least, most) = self.reach_of_a_die();
        let is_counted = |range: &(i64, i64)| match self.chain {
            Chain::Plain => is_result(range),
            Chain::Compound | Chain::Penetrating => range.0 <= most && range.1 >= least,
        };
        let top = self.die.highest();
        let usual = (self.explosions > 0 && self.exploding.is_empty()).then_some((top, top));
        let rerolled = self.rerolled.0.iter().copied().filter(|range| !is_thrown(range));
        let exploding = self.exploding.0.iter().copied().chain(usual).filter(|range| !is_result(range));
        let counted = self.counting.0.iter().chain(&self.failing.0).copied().filter(|range| !is_counted(range));
        rerolled.chain(exploding).chain(counted).next()
    }
}
