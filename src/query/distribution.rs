//! The weights that `odds` finds, as chances and means.

use super::{HowOften, QueryError};
use crate::base::limits;
use crate::base::value::{Measure, Number, Value, Word, unit};
use crate::command::resolve::inquiry::{Asked, Source};
use crate::engine::{Engine, FaultKind, Machine, Outcome, Run};
use crate::game::Game;
use crate::ir::{self, Program};
use crate::odds::{self, Answer, Explorer, Progress, Question, Tally};
use crate::report::{Datum, Distribution, Figure, MeanOver};
use dashu_int::{IBig, UBig};
use dashu_ratio::RBig;
use std::cmp::Ordering;

/// The normal deviate of a 95% interval.
const Z: f64 = 1.96;
const FEWEST_TRIALS: usize = 100;

/// Runs long work, and tells `progress` when it is over.
pub(super) fn explore<T>(
    game: &mut Game,
    progress: Progress,
    work: impl FnOnce(&Engine, &mut Machine) -> Outcome<T>,
) -> Outcome<T> {
    let outcome = game.explore(work);
    progress(0, 0);
    outcome
}

/// Exact if that is within the budget, and otherwise sampled. An error on any path is the answer.
pub(super) fn answer(explorer: &mut Explorer, trials: Option<usize>, progress: Progress) -> Outcome<Answer> {
    let mut found = match trials {
        Some(trials) => explorer.simulate(trials, progress),
        None => explorer.exact(progress),
    };
    if trials.is_none() && odds::is_over_budget(&found) {
        let trials = |plays: usize| (plays / explorer.question().plays()).clamp(FEWEST_TRIALS, limits::FALLBACK_TRIALS);
        found = explorer.one_by_one(trials(limits::FALLBACK_PLAYS), trials(limits::FALLBACK_PLAYS / 5), progress);
    }
    let mut found = found?;
    let Some(mut fault) = found.fault.take() else { return Ok(found) };
    let how_often = match found.is_sampled {
        true => HowOften::Sampled { failed: found.failed.to_string(), trials: found.all.to_string() },
        false => HowOften::Exact,
    };
    let chance = chance(found.failed.clone(), &found);
    fault.problem = fault.problem.within(|error| QueryError::SometimesFails { error, chance, how_often });
    fault.kind = FaultKind::Broken;
    Err(fault)
}

pub(super) fn refused(answer: &Answer) -> Figure {
    chance(answer.refused.clone(), answer)
}

/// `None` unless the question has a loop with no limit.
pub(super) fn never_ends(question: &Question, answer: &Answer) -> Option<Figure> {
    question.has_no_limit().then(|| chance(answer.endless.clone(), answer))
}

/// One thing that was asked for.
pub(super) fn told(run: &mut Run, Asked { name, source }: &Asked, answer: &Answer) -> Outcome<Distribution> {
    Ok(match source {
        Source::Probe(probe, words) => {
            of(run, name.clone(), answer, &answer.probes[*probe], word_order(run.program(), words))
        }
        Source::Figures(formula) => {
            let expected = super::reckoning::figure(run, formula, answer)?;
            Distribution { name: name.clone(), outcomes: Vec::new(), expected, mean_over: None }
        }
    })
}

/// The declared type that has most of these words.
fn word_order<'p>(program: &'p Program, words: &[Word]) -> &'p [Word] {
    let sets = program.systems.iter().flat_map(|system| &system.word_sets).filter(|_| !words.is_empty());
    sets.max_by_key(|set| words.iter().filter(|word| set.contains(word)).count()).map_or(&[], Vec::as_slice)
}

/// `None` if there is no mean. What is never a condition has no chance of holding.
pub(super) fn statistic(run: &Run, sort: ir::Question, answer: &Answer, tally: &Tally) -> Option<Figure> {
    match (sort, of(run, String::new(), answer, tally, &[]).expected) {
        (ir::Question::Chance, own) => own.filter(Figure::is_chance).or_else(|| Some(chance(UBig::ZERO, answer))),
        (ir::Question::Mean, mean) => mean,
    }
}

/// `order` is how its words are listed.
pub(super) fn of(run: &Run, name: String, answer: &Answer, tally: &Tally, order: &[Word]) -> Distribution {
    let mut weights: Vec<(&Value, &UBig)> = tally.weights.iter().collect();
    weights.sort_by(|(a, _), (b, _)| compare(a, b, order));
    let is_condition = weights.iter().any(|(value, _)| matches!(value, Value::YesNo(_)));
    let expected = match is_condition {
        true => {
            Some(chance(weights.iter().filter(|(value, _)| value.is_yes()).map(|(_, weight)| *weight).sum(), answer))
        }
        // A refused action costs nothing, and must not make the rule look cheap.
        false if let Some(open_end) = &tally.open_end => open_end.mean.clone().map(|mean| {
            let (top, bottom) = mean.into_parts();
            Figure { top, bottom, error: None, unit: "" }
        }),
        false => mean(&weights, &answer.all - &tally.refused - &answer.endless, answer),
    };
    let mean_over = MeanOver {
        leaves_out_refused: !tally.refused.is_zero(),
        leaves_out_endless: !answer.endless.is_zero(),
        counts_none_as_zero: weights.iter().any(|(value, _)| **value == Value::None),
    };
    let datum = |value: &Value| match tally.open_end.as_ref().filter(|end| value.as_whole() == Some(end.from)) {
        Some(end) => Datum::Word(format!("{} or more", end.from)),
        None => Datum::of(run, value),
    };
    let mut outcomes: Vec<_> =
        weights.into_iter().map(|(value, weight)| (datum(value), chance(weight.clone(), answer))).collect();
    let is_unlisted = outcomes.is_empty() && tally.open_end.as_ref().is_some_and(|end| end.mean.is_some());
    for (word, weight) in [(Distribution::REFUSED, &tally.refused), (Distribution::NEVER_ENDS, &answer.endless)] {
        if !weight.is_zero() && !is_unlisted {
            outcomes.push((Datum::Word(word.into()), chance(weight.clone(), answer)));
        }
    }
    Distribution { name, outcomes, mean_over: (expected.is_some() && !is_condition).then_some(mean_over), expected }
}

/// Numbers rise, words come as their type lists them, and `none` comes last.
fn compare(a: &Value, b: &Value, order: &[Word]) -> Ordering {
    let rank = |value: &Value| match value {
        Value::Amount(..) | Value::List(_) => 0,
        Value::Word(word) => 1 + order.iter().position(|known| known == word).unwrap_or(order.len()),
        Value::YesNo(yes) => usize::from(!yes),
        Value::None => usize::MAX,
        _ => usize::MAX - 1,
    };
    match (a, b) {
        (Value::Amount(a, _), Value::Amount(b, _)) => a.cmp(b),
        (Value::List(a), Value::List(b)) => {
            let mut by_item = a.iter().zip(b.iter()).map(|(a, b)| compare(a, b, order));
            by_item.find(|ordering| ordering.is_ne()).unwrap_or(a.len().cmp(&b.len()))
        }
        _ => rank(a).cmp(&rank(b)).then_with(|| a.to_string().cmp(&b.to_string())),
    }
}

fn chance(weight: UBig, answer: &Answer) -> Figure {
    let mut chance = Figure { top: weight.into(), bottom: answer.all.clone(), error: None, unit: Figure::CHANCE };
    if answer.is_sampled {
        // The farther end of Wilson's score interval, which is not empty for what never came up.
        let p = chance.value();
        let n = answer.all.to_f64().value();
        let shift = (Z * Z * (0.5 - p) / n).abs();
        let spread = Z * (p * (1.0 - p) / n + Z * Z / (4.0 * n * n)).sqrt();
        chance.error = Some((shift + spread) / (1.0 + Z * Z / n));
    }
    chance
}

/// `none` counts as 0. `counted` is the weight of the endings that have a figure to give.
fn mean(weights: &[(&Value, &UBig)], counted: UBig, answer: &Answer) -> Option<Figure> {
    if counted.is_zero() || !weights.iter().all(|(value, _)| matches!(value, Value::Amount(..) | Value::None)) {
        return None;
    }
    // Whole numbers are summed apart, since that needs no common denominator.
    let mut wholes = IBig::ZERO;
    let mut fractions = RBig::ZERO;
    let mut squares = 0.0;
    let mut measure = Measure::Plain;
    for &(value, weight) in weights {
        let &Value::Amount(amount, own_measure) = value else { continue };
        let (top, bottom) = amount.parts();
        measure = own_measure;
        match bottom {
            1 => wholes += IBig::from(top) * weight,
            _ => fractions += RBig::from_parts(IBig::from(top) * weight, bottom.unsigned_abs().into()),
        }
        if answer.is_sampled {
            squares += (top as f64 / bottom as f64).powi(2) * weight.to_f64().value();
        }
    }
    let (top, bottom) = (fractions + RBig::from(wholes)).into_parts();
    let unit = unit::base(measure);
    let mut mean = Figure { top, bottom: bottom * &counted, error: None, unit };
    if answer.is_sampled {
        let n = counted.to_f64().value();
        let variance = (squares / n - mean.value().powi(2)).max(0.0);
        mean.error = Some(Z * (variance / (n - 1.0).max(1.0)).sqrt());
    }
    Some(mean)
}

/// A figure for the rules' arithmetic. One that is too long for it is rounded to an odd multiple of 2^-41, and so
/// equals no short fraction.
pub(super) fn as_value(figure: &Figure, measure: Measure) -> Option<Value> {
    let (top, bottom) = figure.exact().into_parts();
    let short = i64::try_from(&top).ok().zip(i64::try_from(&bottom).ok());
    let number = short.and_then(|(top, bottom)| Number::ratio(top.into(), bottom.into())).or_else(|| {
        let scaled = i128::try_from(RBig::from_parts(top << 40, bottom).floor()).ok()?;
        Number::ratio(scaled.checked_mul(2)? + 1, 1 << 41)
    })?;
    Some(Value::Amount(number, measure))
}
