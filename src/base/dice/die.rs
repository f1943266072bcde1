//! One die, and sets of its faces.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum Die {
    Sides(i64),
    Fate,
    /// Ranges of faces, which may repeat: `d[0, 0, 1..3]`.
    Listed(Vec<(i64, i64)>),
}

impl Die {
    /// Its faces, as ranges with their ends included.
    pub fn ranges(&self) -> impl Iterator<Item = (i64, i64)> + '_ {
        let (whole, listed) = match self {
            Self::Sides(sides) => (Some((1, *sides)), &[][..]),
            Self::Fate => (Some((-1, 1)), &[][..]),
            Self::Listed(ranges) => (None, &ranges[..]),
        };
        whole.into_iter().chain(listed.iter().copied())
    }

    /// The face on each side.
    pub fn faces(&self) -> impl Iterator<Item = i64> + '_ {
        self.ranges().flat_map(|(low, high)| low..=high)
    }

    #[inline]
    pub fn sides(&self) -> i64 {
        match self {
            Self::Sides(sides) => *sides,
            _ => self.ranges().map(width).fold(0, i64::saturating_add),
        }
    }

    /// The face on a side, counted from 0.
    #[inline]
    pub fn face(&self, mut side: i64) -> i64 {
        if let Self::Sides(_) = self {
            return side + 1;
        }
        for range in self.ranges() {
            if side < width(range) {
                return range.0 + side;
            }
            side -= width(range);
        }
        self.highest()
    }

    pub fn lowest(&self) -> i64 {
        self.ranges().map(|(low, _)| low).min().unwrap_or(0)
    }

    pub fn highest(&self) -> i64 {
        self.ranges().map(|(_, high)| high).max().unwrap_or(0)
    }

    pub fn shows(&self, face: i64) -> bool {
        self.ranges().any(|(low, high)| (low..=high).contains(&face))
    }
}

fn width((low, high): (i64, i64)) -> i64 {
    high.saturating_sub(low).saturating_add(1).max(0)
}

/// Ranges of faces, with their ends included. An open end is `i64::MIN` or `i64::MAX`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct Faces(pub Vec<(i64, i64)>);

impl Faces {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    #[inline]
    pub fn contains(&self, face: i64) -> bool {
        self.0.iter().any(|&(low, high)| (low..=high).contains(&face))
    }
}
