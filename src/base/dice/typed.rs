//! Real dice: what the user says that they showed, checked against what they can show.

use super::{Die, Distribution, Mismatch, Term, TypedRollError, throw};
use crate::base::value::quoted;
use std::fmt;

/// What physical dice showed.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Shown {
    /// The total of one term of dice, before any fixed addition.
    Total(i64),
    /// Each face, with a die's rerolls and explosions straight after it.
    Faces(Vec<i64>),
    /// What was drawn or picked, by name.
    Things(Vec<String>),
    /// Nothing: this roll or draw is left to the table.
    Chance,
}

impl fmt::Display for Shown {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Total(total) => write!(f, "{total}"),
            Self::Faces(faces) => write!(f, "{faces:?}"),
            Self::Things(things) => {
                let written = |thing: &String| {
                    if thing.chars().all(char::is_alphanumeric) { thing.clone() } else { quoted(thing) }
                };
                write!(f, "[{}]", things.iter().map(written).collect::<Vec<_>>().join(", "))
            }
            Self::Chance => f.write_str("_"),
        }
    }
}

/// The term's total, if it can show this.
pub(crate) fn total(term: &Term, shown: &Shown) -> Result<i64, TypedRollError> {
    match shown {
        Shown::Total(total) => check_total(term, *total).map(|()| *total),
        Shown::Faces(faces) => Ok(read_faces(term, faces)?.iter().sum()),
        Shown::Things(_) | Shown::Chance => mismatch(term, Mismatch::NotNumbers),
    }
}

/// The term's kept faces. A total tells them only where one die is kept.
pub(crate) fn kept_faces(term: &Term, shown: &Shown) -> Result<Vec<i64>, TypedRollError> {
    match shown {
        Shown::Faces(faces) => read_faces(term, faces),
        Shown::Total(total) if term.keep.of(term.count).0 == 1 => check_total(term, *total).map(|()| vec![*total]),
        Shown::Total(_) => mismatch(term, Mismatch::FacesAreRead),
        Shown::Things(_) | Shown::Chance => mismatch(term, Mismatch::NotNumbers),
    }
}

fn check_total(term: &Term, total: i64) -> Result<(), TypedRollError> {
    if term.has_several_counts() {
        return mismatch(term, Mismatch::FacesAreCounted);
    }
    // Only plain dice show every total between their least and their most: `d6!` never totals 6.
    let has_gaps = !term.has_plain_dice() || !term.counting.is_empty() || matches!(term.die, Die::Listed(_));
    let totals =
        has_gaps.then(|| Distribution::of(term)).flatten().map(|distribution| distribution.totals).unwrap_or_default();
    let (least, most) = totals.first().zip(totals.last()).map_or(term.extremes(), |(first, last)| (first.0, last.0));
    if !(least..=most).contains(&total) {
        mismatch(term, Mismatch::OutOfRange { total, least, most })
    } else if totals.is_empty() || totals.iter().any(|(own, _)| *own == total) {
        Ok(())
    } else {
        mismatch(term, Mismatch::InAGap { total })
    }
}

fn read_faces(term: &Term, faces: &[i64]) -> Result<Vec<i64>, TypedRollError> {
    if let Some(face) = faces.iter().find(|&&face| !term.die.shows(face)) {
        return mismatch(term, Mismatch::NoSuchFace(*face));
    }
    let mut left = faces.iter().copied();
    let kept = throw::kept_faces(term, || left.next());
    match (kept, left.len()) {
        (Some(kept), 0) => Ok(kept),
        (Some(_), unused) => mismatch(term, Mismatch::FaceCount { needed: faces.len() - unused, given: faces.len() }),
        (None, _) if term.has_plain_dice() => {
            mismatch(term, Mismatch::FaceCount { needed: term.count as usize, given: faces.len() })
        }
        (None, _) => mismatch(term, Mismatch::TooFewFaces),
    }
}

fn mismatch<T>(term: &Term, mismatch: Mismatch) -> Result<T, TypedRollError> {
    Err(TypedRollError { term: Box::new(term.clone()), mismatch })
}
