//! The words of errors in arithmetic and dice.

use crate::base::code::Code;
use crate::base::dice::{DiceError, Mismatch, TypedRollError, words};
use crate::base::limits;
use crate::base::problem::{ProblemKind, Words};
use crate::base::value::Trouble;
use std::fmt;

impl ProblemKind for Trouble {
    fn words(&self) -> Words {
        let code = match self {
            Self::Overflow | Self::LongList | Self::LongDice => Code::Limit,
            Self::Dice(_) => Code::ImpossibleDice,
            Self::DivisionByZero
            | Self::NotWhole(_)
            | Self::NotANumber(_)
            | Self::NotACount(_)
            | Self::KeyTwice(_)
            | Self::Mismatch(..) => Code::RuleFailed,
        };
        Words::new(code, self.to_string())
    }
}

impl fmt::Display for Trouble {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Overflow => write!(out, "this number is past the limit of 64-bit arithmetic"),
            Self::DivisionByZero => write!(out, "this divides by zero"),
            Self::LongList => write!(out, "this list is over the limit of {} items", limits::LIST_ITEMS),
            Self::LongDice => write!(
                out,
                "these dice are over the limit of {} terms, or of {} formulas deep",
                limits::TERMS,
                limits::DICE_NESTING
            ),
            Self::Dice(error) => write!(out, "{error}"),
            Self::NotWhole(found) => write!(out, "this is `{found}`, and a whole number is needed"),
            Self::NotANumber(found) => write!(out, "this is `{found}`, and a number is needed"),
            Self::NotACount(found) => write!(out, "this is `{found}`, and a count is a whole number, 0 or more"),
            Self::KeyTwice(key) => write!(out, "`{key}` is given twice"),
            Self::Mismatch(left, right) => write!(out, "`{left}` and `{right}` cannot be combined this way"),
        }
    }
}

impl fmt::Display for DiceError {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let message: String = match self {
            Self::KeptAndCounted => "dice are either kept or counted, not both".into(),
            Self::TooManyCounts => "too many kinds of face are counted in so large a pool".into(),
            Self::FailuresFromSeveralCounts => "faces can be taken from only one count".into(),
            Self::MinimumAboveMaximum => "a die's minimum is above its maximum".into(),
            Self::RerollsForever => "this would reroll every face, and never stop".into(),
            Self::AlwaysExplodes => "this die would explode every time".into(),
            Self::NegativeCount(count) => format!("{} dice cannot be rolled", count),
            Self::TooManyDice(count) => format!("{} dice are over the limit of {} in one roll", count, limits::DICE),
            Self::NoSides => "a die needs at least one side".into(),
            Self::BackwardRange => "a range of faces runs from low to high".into(),
            Self::TooManySides(sides) => format!("{sides} sides are over the limit of {}", limits::SIDES),
            Self::FaceTooLarge => format!("a face is over the limit of {}", limits::SIDES),
            Self::Explosions(explosions) => {
                format!("{} explosions are outside the limit of 0 to {}", explosions, limits::EXPLOSIONS)
            }
            Self::TooManyRerolls => format!("dice times sides are over the limit of {} for `rr`", limits::REROLLS),
        };
        out.write_str(&message)
    }
}

impl fmt::Display for TypedRollError {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let term = &self.term;
        match self.mismatch {
            Mismatch::NotNumbers => write!(out, "{term} is rolled here, and names were typed for it"),
            Mismatch::FacesAreRead => {
                write!(out, "the faces of {term} are read here, so it needs each in brackets, not a total")
            }
            Mismatch::FacesAreCounted => {
                write!(out, "{term} counts several kinds of face, so it needs each face in brackets, not a total")
            }
            Mismatch::OutOfRange { total, least, most } => {
                write!(out, "{term} cannot show {total}: it shows {least} to {most}")?;
                match (total, most) {
                    (0, 100) => write!(out, ", and 00 is typed as 100"),
                    _ if term.counting.is_empty() => Ok(()),
                    _ => write!(out, ", which is a count; faces go in brackets, as in `[{total}]`"),
                }
            }
            Mismatch::InAGap { total } if term.explosions > 0 => {
                write!(out, "{term} cannot show {total}: a die that explodes is rolled again")
            }
            Mismatch::InAGap { total } => write!(out, "{term} cannot show {total}"),
            Mismatch::NoSuchFace(face) => {
                write!(out, "a die of {term} cannot show {face}: it shows {}", words::faces_of(&term.die))
            }
            Mismatch::FaceCount { needed, given } => write!(out, "{term} needs {needed} faces, not {given}"),
            Mismatch::TooFewFaces => write!(out, "{term} needs more faces: each reroll and explosion follows its die"),
        }
    }
}
