//! The reports of `odds`, `simulate`, `compare` and `advise`.

use super::Datum;
use dashu_int::{IBig, UBig};
use dashu_ratio::{RBig, Relaxed};
use serde::Serialize;
use serde::ser::SerializeMap;

/// A chance or a mean: exact, or from a sample with its error.
#[derive(Clone, Debug, PartialEq)]
pub struct Figure {
    pub(crate) top: IBig,
    pub(crate) bottom: UBig,
    /// For a sample, half the width of the 95% interval.
    pub error: Option<f64>,
    /// `%` for a chance; `s` or `yd` for the mean of a time or a distance; otherwise empty.
    pub unit: &'static str,
}

impl Figure {
    /// The nearest float. A chance lies between 0 and 1.
    pub fn value(&self) -> f64 {
        Relaxed::from_parts(self.top.clone(), self.bottom.clone()).to_f64().value()
    }

    /// In lowest terms, such as `49/54`.
    pub fn fraction(&self) -> String {
        self.exact().to_string()
    }

    pub(crate) fn exact(&self) -> RBig {
        RBig::from_parts(self.top.clone(), self.bottom.clone())
    }

    /// Whether it is a chance, and not a mean.
    pub fn is_chance(&self) -> bool {
        self.unit == Self::CHANCE
    }

    pub(crate) const CHANCE: &str = "%";
}

impl Serialize for Figure {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("value", &self.value())?;
        match self.error {
            Some(error) => map.serialize_entry("error", &error)?,
            None => map.serialize_entry("exact", &self.fraction())?,
        }
        if !["", "%"].contains(&self.unit) {
            map.serialize_entry("unit", self.unit)?;
        }
        map.end()
    }
}

/// The chance of each value of one thing.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Distribution {
    /// A value of the action, a field, or an expression as it was typed.
    pub name: String,
    /// Their chances add up to 1. Numbers come in rising order, and a count with no limit ends in the words "N or more".
    /// `none`, and the words `refused` and `never ends`, come last. Arithmetic on figures has no outcomes.
    pub outcomes: Vec<(Datum, Figure)>,
    /// For numbers, their mean. For yes and no, the chance of yes.
    pub expected: Option<Figure>,
    /// What the mean is taken over, if there is one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mean_over: Option<MeanOver>,
}

/// Which outcomes make up a mean.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct MeanOver {
    /// Those in which the action was refused are left out. Otherwise it is over all of them.
    pub leaves_out_refused: bool,
    /// So are those in which an `until` never ends.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub leaves_out_endless: bool,
    /// Some are `none`, and count as 0.
    pub counts_none_as_zero: bool,
}

/// The answer to `odds` or `simulate`.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Odds {
    /// What was asked.
    pub question: String,
    /// How each term of dice with a modifier or label was read, in plain words.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub read_as: Vec<String>,
    /// `None` if the odds are exact.
    pub trials: Option<usize>,
    /// Exact odds were asked for, but passed their budget.
    pub fell_back: bool,
    /// The chance that at least one action is refused. It is `None` for plain dice.
    pub refused: Option<Figure>,
    /// The chance that an `until` with no limit never ends, if there is one. In a sample, that it outlasts its trial.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub never_ends: Option<Figure>,
    /// Each thing that the dice have a say in, or that was asked for.
    pub distributions: Vec<Distribution>,
    /// How many more fields change than `distributions` holds.
    pub more_fields: usize,
    /// Text should show fractions.
    #[serde(skip)]
    pub wants_fractions: bool,
}

/// The answer to `compare`.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Comparison {
    /// What was asked.
    pub question: String,
    /// What is swept, as it was typed.
    pub swept: Vec<String>,
    /// The rules or options that are compared.
    pub alternatives: Vec<String>,
    /// What is measured.
    pub measures: Vec<String>,
    /// One for each point of the sweep.
    pub rows: Vec<ComparisonRow>,
}

/// One point of a sweep.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ComparisonRow {
    /// The value of each thing that is swept.
    pub at: Vec<Datum>,
    /// One for each alternative.
    pub results: Vec<Measured>,
}

/// The measures of one question.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Measured {
    /// The chance that at least one action is refused.
    pub refused: Figure,
    /// As in [`Odds`].
    #[serde(skip_serializing_if = "Option::is_none")]
    pub never_ends: Option<Figure>,
    /// `None` if the figures are exact.
    pub trials: Option<usize>,
    /// One for each measure.
    pub measures: Vec<Distribution>,
}

/// The answer to `advise`.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Advice {
    /// What was asked.
    pub question: String,
    /// What was aimed for, such as "lowest energy".
    pub goals: Vec<String>,
    /// How many sets of options the rules allowed.
    pub tried: usize,
    /// How many of them nothing else beats.
    pub unbeaten: usize,
    /// Some of those, each as a command with its figure for each goal.
    pub choices: Vec<(String, Vec<Figure>)>,
    /// The options that were neither typed nor varied.
    pub not_tried: Vec<String>,
}

impl Distribution {
    /// The outcome of a value whose action is refused, and the name of the condition that any is.
    pub(crate) const REFUSED: &str = "refused";
    pub(crate) const NEVER_ENDS: &str = "never ends";
}
