//! Why a query has no answer.

use crate::base::problem::Problem;
use crate::base::source::Span;
use crate::base::value::Word;
use crate::engine::Fault;
use crate::report::{Datum, Figure};
use std::sync::Arc;

#[derive(Debug)]
pub(crate) enum QueryError {
    NotRefused,
    /// An `expect` did not hold. There is a place for each side.
    Unmet {
        condition: String,
        sides: Vec<Side>,
    },
    NothingToExplain,
    NoOddsBefore,
    NotOneFigure,
    NotExact,
    NoMean,
    /// A rule or hook fails on some paths.
    SometimesFails {
        error: Problem,
        chance: Figure,
        how_often: HowOften,
    },
    /// It failed at one point of a sweep.
    AtPoint {
        error: Problem,
        point: Vec<(Arc<str>, Datum)>,
    },
    TooManyChoices,
    NothingToLearn {
        system: Word,
    },
    Unlearnable {
        character: Arc<str>,
        spell: Arc<str>,
    },
    NoImprovisation,
    SpellExists {
        name: Arc<str>,
    },
    NeedsPrompt,
    ExpectsNothing,
}

/// The value of one part of a condition, as it would be written.
#[derive(Debug)]
pub(crate) struct Side {
    pub value: String,
    pub trials: Option<usize>,
}

#[derive(Debug)]
pub(crate) enum HowOften {
    Exact,
    Sampled { failed: String, trials: String },
}

impl QueryError {
    pub fn at(self, span: Span) -> Box<Fault> {
        Problem::of(self).at(span).into()
    }

    /// It was understood, and turned down.
    pub fn refused(self) -> Box<Fault> {
        Fault::refused(Problem::of(self))
    }
}
