//! Tables with gaps or overlaps.

use crate::base::problem::Problem;
use crate::base::value::{Measure, Number, Value};
use crate::ir::{ExprKind, Pattern, Program, Shape, Table};
use crate::library::errors::{Gap, Warning};

type Range = (Option<Number>, Option<Number>);

pub(super) fn check(program: &Program) -> Vec<Problem> {
    let steps =
        program.actions.iter().flat_map(|action| &action.steps.code).flat_map(|instruction| instruction.op.formulas());
    let formulas = program.rules.iter().filter_map(|rule| rule.body.as_ref()).chain(steps);
    let tables = formulas
        .flat_map(|formula| formula.expr.walk())
        .filter_map(|(expr, _)| if let ExprKind::Table(table) = &expr.kind { Some(table) } else { None });
    let mut problems = Vec::new();
    for table in tables {
        let in_ones = counts_in_ones(table, program);
        for warning in [overlap(table, in_ones), gaps(table, in_ones, program)].into_iter().flatten() {
            problems.push(Problem::of(warning).at(table.key.span));
        }
    }
    problems
}

/// A worked-out number may be whole without its type saying so. Rows that are all whole are taken to know better.
fn counts_in_ones(table: &Table, program: &Program) -> bool {
    let mut bounds =
        table.rows.iter().flat_map(|row| &row.0).filter_map(range).flat_map(|(low, high)| low.into_iter().chain(high));
    let is_declared = table.key.rule().is_some_and(|rule| program[rule].is_writable());
    table.key.shape.contains(Shape::WHOLE)
        && (!table.key.shape.contains(Shape::FRACTION)
            || (!is_declared && bounds.all(|bound| bound.as_whole().is_some())))
}

fn range(pattern: &Pattern) -> Option<Range> {
    match pattern {
        Pattern::Is(value) => value.amount().map(|amount| (Some(amount), Some(amount))),
        Pattern::Range(low, high) => Some((*low, *high)),
        Pattern::Among(_) => None,
    }
}

fn figure(table: &Table, amount: Number) -> Value {
    Value::Amount(amount, table.key.shape.measure().unwrap_or(Measure::Plain))
}

/// Rows such as `..10`, `..20` are meant to be read from the top, so they overlap only if the later one adds nothing.
fn overlap(table: &Table, counts_in_ones: bool) -> Option<Warning> {
    let patterns: Vec<&Pattern> = table.rows.iter().flat_map(|row| &row.0).take(1_000).collect();
    let shared = |earlier: &Pattern, later: &Pattern| match (range(earlier), range(later), later) {
        (Some((None, Some(a))), Some((None, Some(b))), _) => (b <= a).then(|| figure(table, b)),
        (Some((Some(a), None)), Some((Some(b), None)), _) => (b >= a).then(|| figure(table, b)),
        (Some(a), Some(b), _) => {
            let low = a.0.max(b.0);
            let high = a.1.into_iter().chain(b.1).min();
            // Measures meet at a point: `0 yd..10 yd` and then `10 yd..30 yd`.
            let is_shared =
                low.zip(high).is_none_or(|(low, high)| low < high || (low == high && (counts_in_ones || b.0 == b.1)));
            low.or(high).filter(|_| is_shared).map(|at| figure(table, at))
        }
        (_, _, Pattern::Is(value)) => earlier.matches(value).then(|| value.clone()),
        _ => None,
    };
    let value = patterns
        .iter()
        .enumerate()
        .find_map(|(index, later)| patterns[..index].iter().find_map(|earlier| shared(earlier, later)))?;
    Some(Warning::TableOverlap(value))
}

/// A sweep over the ranges from low to high. `reached` is the most that any row so far covers.
fn gaps(table: &Table, counts_in_ones: bool, program: &Program) -> Option<Warning> {
    let patterns = || table.rows.iter().flat_map(|row| &row.0);
    let words = table.key.rule().map_or(&[][..], |rule| &program[rule].domain.ty.words);
    let mut missing: Vec<Gap> = words
        .iter()
        .filter(|&&word| !patterns().any(|pattern| pattern.matches(&Value::Word(word))))
        .map(|&word| Gap::Word(word))
        .collect();
    let mut ranges: Vec<Range> = patterns().filter_map(range).collect();
    ranges.sort();
    let is_listed = table.key.rule().is_some_and(|rule| !program[rule].domain.only.is_empty());
    let mut reached = ranges.first().and_then(|first| first.1).filter(|_| !is_listed);
    for &(low, high) in ranges.iter().skip(1) {
        let Some(end) = reached else { break };
        match (low, counts_in_ones) {
            (Some(low), true) if low.ceil().saturating_sub(end.floor()) >= 2 => {
                missing.push(Gap::Wholes { first: end.floor() + 1, last: low.ceil() - 1 });
            }
            (Some(low), false) if low > end && Some(low) != high => {
                missing.push(Gap::Between(figure(table, end), figure(table, low)));
            }
            _ => {}
        }
        reached = high.map(|high| high.max(end));
    }
    (table.otherwise.is_none() && !missing.is_empty()).then_some(Warning::TableGaps(missing))
}
