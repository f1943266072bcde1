//! A term of dice, such as `4d6kh3`: what it can show, and what its faces add up to.

mod generator;
mod paths;
mod spread;

pub(crate) use generator::Generator;
pub(crate) use paths::Paths;
pub(crate) use spread::Spread;

use crate::limits;
use serde::{Deserialize, Serialize};
use std::fmt;

/// How often `d6!` may explode when no depth is written.
pub(crate) const USUAL_EXPLOSIONS: i64 = 9;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum Die {
    Sides(i64),
    Fate,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum Keep {
    All,
    Highest(i64),
    Lowest(i64),
    DropHighest(i64),
    DropLowest(i64),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Term {
    pub count: i64,
    pub die: Die,
    pub keep: Keep,
    /// How many times a die that shows its top face is rolled again.
    pub explosions: i64,
    /// Ranges of faces to count. When there are none, the faces are added.
    pub counting: Vec<(i64, i64)>,
}

/// What physical dice showed.
#[derive(Clone, Debug, PartialEq)]
pub enum Shown {
    /// The total of one term of dice, before any fixed addition.
    Total(i64),
    /// Each face, with an exploding die's further rolls straight after it.
    Faces(Vec<i64>),
}

impl Die {
    fn faces(self) -> (i64, i64) {
        match self {
            Self::Sides(sides) => (1, sides),
            Self::Fate => (-1, 1),
        }
    }
}

impl Term {
    pub fn check(&self) -> Result<(), String> {
        let (low, high) = self.die.faces();
        let fault = if self.count < 0 {
            format!("{} dice cannot be rolled", self.count)
        } else if self.count > limits::DICE {
            format!("{} dice are over the limit of {} in one roll", self.count, limits::DICE)
        } else if high < 1 {
            "a die needs at least one side".into()
        } else if high > limits::SIDES {
            format!("{high} sides are over the limit of {}", limits::SIDES)
        } else if self.explosions > 0 && low == high {
            "a die with one side would explode every time".into()
        } else if self.explosions > limits::EXPLOSIONS {
            format!("{} explosions are over the limit of {}", self.explosions, limits::EXPLOSIONS)
        } else if !self.counting.is_empty() && self.keep != Keep::All {
            "dice are either kept or counted, not both".into()
        } else if self.radix().checked_pow(self.counting.len() as u32).is_none() {
            "too many kinds of face are counted in so large a pool".into()
        } else {
            return Ok(());
        };
        Err(fault)
    }

    /// How many dice count, and whether they are the highest ones.
    fn kept(&self) -> (i64, bool) {
        let (kept, highest) = match self.keep {
            Keep::All => (self.count, true),
            Keep::Highest(n) => (n, true),
            Keep::Lowest(n) => (n, false),
            Keep::DropHighest(n) => (self.count - n, false),
            Keep::DropLowest(n) => (self.count - n, true),
        };
        (kept.clamp(0, self.count), highest)
    }

    /// Several counts travel as the digits of one total, in a base that no count can reach.
    fn radix(&self) -> i64 {
        self.count * (self.explosions + 1) + 1
    }

    /// What one face adds to the total.
    #[inline]
    fn score(&self, face: i64) -> i64 {
        if self.counting.is_empty() {
            return face;
        }
        let digit = |&(low, high): &(i64, i64)| i64::from((low..=high).contains(&face));
        self.counting.iter().rev().fold(0, |score, range| score * self.radix() + digit(range))
    }

    /// The count of each kind of face in a total.
    pub fn counts(&self, total: i64) -> impl Iterator<Item = i64> {
        let radix = self.radix();
        (0..self.counting.len() as u32).map(move |kind| total / radix.pow(kind) % radix)
    }

    /// The total, asking `next` for each face in turn.
    #[inline]
    pub fn total(&self, mut next: impl FnMut() -> i64) -> i64 {
        let top = self.die.faces().1;
        let dice = (0..self.count).map(|_| {
            let mut score = 0;
            for _ in 0..=self.explosions {
                let face = next();
                score += self.score(face);
                if face != top {
                    break;
                }
            }
            score
        });
        if self.keep == Keep::All {
            return dice.sum();
        }
        let (kept, highest) = self.kept();
        let mut dice: Vec<i64> = dice.collect();
        dice.sort_unstable_by_key(|&score| if highest { -score } else { score });
        dice[..kept as usize].iter().sum()
    }

    /// The least and the greatest total.
    pub fn extremes(&self) -> (i64, i64) {
        let (low, high) = self.die.faces();
        let kept = self.kept().0;
        let (least, most) = match self.counting.first() {
            None => (low, high),
            Some(&(from, to)) => (i64::from(from <= low && to >= high), i64::from(from <= high && to >= low)),
        };
        (kept * least, kept * most * (self.explosions + 1))
    }

    /// The total of what the user says the dice showed, if they can show it.
    pub fn read(&self, shown: &Shown) -> Result<i64, String> {
        match shown {
            Shown::Total(total) => self.read_total(*total),
            Shown::Faces(faces) => self.read_faces(faces),
        }
    }

    fn read_total(&self, total: i64) -> Result<i64, String> {
        let (least, most) = self.extremes();
        if self.counting.len() > 1 {
            Err(format!("{self} counts several kinds of face, so it needs each face in brackets, not a total"))
        } else if !(least..=most).contains(&total) {
            Err(format!("{self} cannot show {total}: it shows {least} to {most}"))
        } else if self.skips(total) {
            Err(format!("{self} cannot show {total}: a die that shows its top face is rolled again"))
        } else {
            Ok(total)
        }
    }

    /// Exploding dice leave gaps: `d6!` never totals 6.
    fn skips(&self, total: i64) -> bool {
        if self.explosions == 0 || !self.counting.is_empty() {
            return false;
        }
        let ((low, top), kept) = (self.die.faces(), self.kept().0);
        !(0..=kept * self.explosions).any(|exploded| {
            let spent = exploded / self.explosions;
            (kept * low..=kept * (top - 1) + spent).contains(&(total - exploded * top))
        })
    }

    fn read_faces(&self, faces: &[i64]) -> Result<i64, String> {
        let (low, high) = self.die.faces();
        if let Some(face) = faces.iter().find(|face| !(low..=high).contains(face)) {
            return Err(format!("a die of {self} cannot show {face}: it shows {low} to {high}"));
        }
        let mut needed = 0;
        let total = self.total(|| {
            needed += 1;
            faces.get(needed - 1).copied().unwrap_or(low)
        });
        if needed != faces.len() {
            return Err(format!("{self} needs {needed} faces, not {}", faces.len()));
        }
        Ok(total)
    }
}

impl fmt::Display for Term {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.die {
            Die::Sides(sides) => write!(f, "{}d{sides}", self.count)?,
            Die::Fate => write!(f, "{}dF", self.count)?,
        }
        match self.explosions {
            0 => {}
            USUAL_EXPLOSIONS => write!(f, "!")?,
            depth => write!(f, "!{depth}")?,
        }
        match self.keep {
            Keep::All => {}
            Keep::Highest(n) => write!(f, "kh{n}")?,
            Keep::Lowest(n) => write!(f, "kl{n}")?,
            Keep::DropHighest(n) => write!(f, "dh{n}")?,
            Keep::DropLowest(n) => write!(f, "dl{n}")?,
        }
        let (bottom, top) = self.die.faces();
        for (index, &(low, high)) in self.counting.iter().enumerate() {
            write!(f, "{}{}", if index == 0 { " counting " } else { ", " }, low.max(bottom))?;
            if low.max(bottom) != high.min(top) {
                write!(f, "..{}", high.min(top))?;
            }
        }
        Ok(())
    }
}

impl fmt::Display for Shown {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Total(total) => write!(f, "{total}"),
            Self::Faces(faces) => write!(f, "{faces:?}"),
        }
    }
}
