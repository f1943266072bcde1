//! The reports of `odds`, `simulate`, `compare` and `advise`.

use super::Datum;
use crate::base::value::{Measure, Number, Value};
use crate::odds::{Answer, Tally};
use dashu_int::{IBig, UBig};
use dashu_ratio::{RBig, Relaxed};
use serde::Serialize;
use serde::ser::SerializeMap;

/// A chance or a mean: exact, or from a sample with its error.
#[derive(Clone, Debug, PartialEq)]
pub struct Figure {
    top: IBig,
    bottom: UBig,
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

    fn exact(&self) -> RBig {
        RBig::from_parts(self.top.clone(), self.bottom.clone())
    }

    /// For the rules' arithmetic. One that is too long for it is rounded to an odd multiple of 2^-41, and so equals no short fraction.
    pub(super) fn to_value(&self) -> Option<Value> {
        let (top, bottom) = self.exact().into_parts();
        let short = i64::try_from(&top)
            .ok()
            .zip(i64::try_from(&bottom).ok())
            .and_then(|(top, bottom)| Number::ratio(top.into(), bottom.into()));
        let number = short.or_else(|| {
            Number::ratio(
                i128::try_from(RBig::from_parts(top << 40, bottom).floor()).ok()?.checked_mul(2)? + 1,
                1 << 41,
            )
        })?;
        Some(Value::Amount(
            number,
            [Measure::Time, Measure::Length]
                .into_iter()
                .find(|&measure| unit(measure) == self.unit)
                .unwrap_or(Measure::Plain),
        ))
    }

    pub(super) fn chance(weight: UBig, answer: &Answer) -> Self {
        let mut chance = Self { top: weight.into(), bottom: answer.all.clone(), error: None, unit: "%" };
        // Wilson's interval, which is not empty for what never came up.
        chance.error = answer.is_sampled.then(|| {
            let (p, n, z) = (chance.value(), answer.all.to_f64().value(), 1.96_f64);
            ((z * z * (0.5 - p) / n).abs() + z * (p * (1.0 - p) / n + z * z / (4.0 * n * n)).sqrt()) / (1.0 + z * z / n)
        });
        chance
    }

    /// `none` counts as 0. `all` is the weight of the endings that have a figure to give.
    fn mean(tally: &[(Value, UBig)], all: &UBig, answer: &Answer) -> Option<Self> {
        let measure = tally
            .iter()
            .find_map(|(value, _)| if let Value::Amount(_, measure) = value { Some(*measure) } else { None });
        let amounts = || tally.iter().filter_map(|(value, weight)| Some((value.amount()?.parts(), weight)));
        let (whole, fractions): (Vec<_>, Vec<_>) = amounts().partition(|((_, bottom), _)| *bottom == 1);
        let whole: IBig = whole.into_iter().map(|((top, _), weight)| IBig::from(top) * weight).sum();
        let sum = fractions.into_iter().fold(RBig::from(whole), |sum, ((top, bottom), weight)| {
            sum + RBig::from_parts(IBig::from(top) * weight, bottom.unsigned_abs().into())
        });
        let (top, bottom) = sum.into_parts();
        let mut mean = Self { top, bottom: bottom * all, error: None, unit: unit(measure.unwrap_or(Measure::Plain)) };
        mean.error = answer.is_sampled.then(|| {
            let (centre, n) = (mean.value(), all.to_f64().value());
            let squares: f64 = amounts()
                .map(|((top, bottom), weight)| (top as f64 / bottom as f64).powi(2) * weight.to_f64().value())
                .sum();
            1.96 * ((squares / n - centre * centre).max(0.0) / (n - 1.0).max(1.0)).sqrt()
        });
        tally.iter().all(|(value, _)| matches!(value, Value::Amount(..) | Value::None)).then_some(mean)
    }
}

fn unit(measure: Measure) -> &'static str {
    match measure {
        Measure::Plain => "",
        Measure::Time => "s",
        Measure::Length => "yd",
    }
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
    /// Their chances add up to 1. Numbers come in rising order; `none`, and then the word `refused`, come last.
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
    /// Some are `none`, and count as 0.
    pub counts_none_as_zero: bool,
}

impl Distribution {
    pub(super) fn new(
        name: String,
        answer: &Answer,
        tally: &Tally,
        order: &[crate::base::value::Word],
        datum: impl Fn(&Value) -> Datum,
    ) -> Self {
        // A refused action costs nothing, and must not make the rule look cheap.
        let counted = &answer.all - &tally.refused;
        let refused = (!tally.refused.is_zero())
            .then(|| (Datum::Word("refused".into()), Figure::chance(tally.refused.clone(), answer)));
        let mut tally: Vec<(Value, UBig)> =
            tally.weights.iter().map(|(value, weight)| (value.clone(), weight.clone())).collect();
        tally.sort_by(|(a, _), (b, _)| compare(a, b, order));
        let expected = match tally.iter().any(|(value, _)| matches!(value, Value::YesNo(_))) {
            true => Some(Figure::chance(
                tally.iter().filter(|(value, _)| value.is_yes()).map(|(_, weight)| weight).sum(),
                answer,
            )),
            false => Some(counted).filter(|all| !all.is_zero()).and_then(|all| Figure::mean(&tally, &all, answer)),
        };
        let mean_over = expected.as_ref().filter(|figure| figure.unit != "%").map(|_| MeanOver {
            leaves_out_refused: refused.is_some(),
            counts_none_as_zero: tally.iter().any(|(value, _)| *value == Value::None),
        });
        let outcomes = tally.into_iter().map(|(value, weight)| (datum(&value), Figure::chance(weight, answer)));
        Self { name, outcomes: outcomes.chain(refused).collect(), expected, mean_over }
    }
}

/// Numbers rise, words come as their type lists them, and `none` comes last.
fn compare(a: &Value, b: &Value, order: &[crate::base::value::Word]) -> std::cmp::Ordering {
    let rank = |value: &Value| match value {
        Value::Amount(..) | Value::List(_) => 0,
        Value::Word(word) => 1 + order.iter().position(|known| known == word).unwrap_or(order.len()),
        Value::YesNo(yes) => usize::from(!yes),
        Value::None => usize::MAX,
        _ => usize::MAX - 1,
    };
    match (a, b) {
        (Value::Amount(a, _), Value::Amount(b, _)) => a.cmp(b),
        (Value::List(a), Value::List(b)) => a
            .iter()
            .zip(b.iter())
            .map(|(a, b)| compare(a, b, order))
            .find(|ordering| ordering.is_ne())
            .unwrap_or(a.len().cmp(&b.len())),
        _ => rank(a).cmp(&rank(b)).then_with(|| a.to_string().cmp(&b.to_string())),
    }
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
}
