//! `compare`: one question under several rules or options, perhaps swept over fields and options.

use super::QueryError;
use super::distribution::{self, answer, explore};
use super::supposing::{self, Played};
use crate::base::limits;
use crate::base::problem::Problem;
use crate::base::source::Sources;
use crate::base::value::Value;
use crate::command::CommandError;
use crate::command::resolve::question::{Axis, Trial, Varied};
use crate::command::resolve::{self, Scope};
use crate::command::tree::{Alternative, CompareLine};
use crate::engine::{Fault, FaultKind, Outcome, Run, if_known};
use crate::game::form::Parameter;
use crate::game::{Game, Last};
use crate::odds::{Explorer, Progress, Question};
use crate::report::{Comparison, ComparisonRow, Datum, Measured};

/// What one alternative comes to at each point of the sweep.
struct Column {
    measures: Vec<String>,
    points: Vec<Point>,
}

struct Point {
    at: Vec<Datum>,
    measured: Measured,
}

/// Each alternative may have other rules, so the question is resolved anew for each.
pub(crate) fn compare(
    game: &mut Game,
    sources: Sources,
    line: &CompareLine,
    progress: Progress,
) -> Outcome<Comparison> {
    let played = Played::of(game.state());
    let as_it_stands = game.system().map(|system| game.rules_title(system)).unwrap_or_default();
    let title = |alternative: &Alternative| match (&alternative.switched, alternative.span) {
        (Some((name, is_on)), _) => format!("{} {}", if *is_on { "with" } else { "without" }, name.word()),
        (None, Some(span)) => sources.text(span).into(),
        (None, None) => as_it_stands.clone(),
    };
    let mut comparison = Comparison {
        question: sources.text(line.sequence.span).into(),
        swept: line.sweeps.iter().map(|sweep| sweep.name.text.to_string()).collect(),
        alternatives: line.alternatives.iter().map(title).collect(),
        measures: Vec::new(),
        rows: Vec::new(),
    };
    for (index, alternative) in line.alternatives.iter().enumerate() {
        let Column { measures, points } = game.what_if(|game| {
            let scope = Scope { game, sources, last: &Last::Nothing };
            let written = alternative.rules.as_ref().map(|written| scope.rules(written));
            let switched = || alternative.switched.as_ref().map(|(name, is_on)| scope.switched(name, *is_on));
            if let Some((system, rules)) = written.or_else(switched).transpose()? {
                game.switch_rules(rules)?;
                game.read(|run| run.keep_within_limits(system.scene()))?;
            }
            let trial = resolve::question::trial(Scope { game, sources, last: &Last::Nothing }, line, alternative)?;
            column(game, trial, &played, progress)
        })?;
        if index == 0 {
            comparison.measures = measures;
            comparison.rows =
                points.iter().map(|point| ComparisonRow { at: point.at.clone(), results: Vec::new() }).collect();
        } else if measures != comparison.measures
            || !points.iter().map(|point| &point.at).eq(comparison.rows.iter().map(|row| &row.at))
        {
            return Err(Problem::of(CommandError::UnlikeAlternatives).into());
        }
        for (row, point) in comparison.rows.iter_mut().zip(points) {
            row.results.push(point.measured);
        }
    }
    Ok(comparison)
}

fn column(
    game: &mut Game,
    Trial { inquiry, settings, axes }: Trial,
    played: &Played,
    progress: Progress,
) -> Outcome<Column> {
    let values: Vec<Vec<Value>> =
        game.read(|run| axes.iter().map(|axis| values_of(run, axis, &inquiry.question)).collect())?;
    let count = values.iter().try_fold(1_usize, |count, values| count.checked_mul(values.len()));
    let count = count.filter(|&count| count <= limits::SWEEP).ok_or_else(|| CommandError::TooManyPoints.refused())?;
    let measures: Vec<String> = inquiry.probes.into_iter().map(|probe| probe.name).collect();

    let points = explore(game, progress, |engine, machine| {
        let mut explorer = Explorer::new(engine, machine, inquiry.question);
        let mark = machine.state.mark();
        let mut points = Vec::new();
        for point in 0..count {
            machine.state.roll_back(mark);
            let mut fields: Vec<_> = settings.iter().map(|(field, value)| (field, value)).collect();
            let mut at = Vec::new();
            for (axis, value) in axes.iter().zip(grid_point(&values, count, point)) {
                at.push(Datum::of(&Run::new(engine, machine), value));
                match &axis.varied {
                    Varied::Field(field) => fields.push((field, value)),
                    Varied::Option(name) => {
                        for call in explorer.calls() {
                            if let Some(option) = Parameter::named(&engine.program, call, *name) {
                                option.give(call, value.clone());
                            }
                        }
                    }
                }
            }
            supposing::write_on_sheets(&mut Run::new(engine, machine), &fields, played)?;
            let found =
                answer(&mut explorer, machine, None, &|_, _| {}).map_err(|fault| at_point(fault, &axes, &at))?;
            progress(point + 1, count);
            let run = Run::new(engine, machine);
            let distributions = measures
                .iter()
                .zip(&found.probes)
                .map(|(name, tally)| distribution::of(&run, name.clone(), &found, tally, &[]));
            let measured = Measured {
                refused: distribution::refused(&found),
                trials: found.trials(),
                measures: distributions.collect(),
            };
            points.push(Point { at, measured });
        }
        Ok(points)
    })?;
    Ok(Column { measures, points })
}

/// The value on each axis at one of `count` points. The last axis moves fastest.
fn grid_point(axes: &[Vec<Value>], count: usize, point: usize) -> impl Iterator<Item = &Value> {
    axes.iter().scan(count, move |stride, values| {
        *stride /= values.len();
        Some(&values[point / *stride % values.len()])
    })
}

fn at_point(mut fault: Box<Fault>, axes: &[Axis], at: &[Datum]) -> Box<Fault> {
    if !axes.is_empty() && fault.kind != FaultKind::Halted {
        let point = axes.iter().map(|axis| axis.name.text.clone()).zip(at.iter().cloned()).collect();
        fault.problem = fault.problem.within(|error| QueryError::AtPoint { error, point });
    }
    fault
}

fn values_of(run: &mut Run, axis: &Axis, question: &Question) -> Outcome<Vec<Value>> {
    let values = match &axis.values {
        Some(values) => values.clone(),
        None => if_known(every_value(run, &axis.varied, question))?.unwrap_or_default(),
    };
    if values.is_empty() {
        return Err(CommandError::NoValues { name: axis.name.text.clone() }.at(axis.name.span).into());
    }
    Ok(values)
}

/// Each whole number within its limits, or else each of its words.
fn every_value(run: &mut Run, varied: &Varied, question: &Question) -> Outcome<Vec<Value>> {
    let program = run.program();
    let (domain, this) = match varied {
        Varied::Field(field) => (&program[field.rule].domain, field.record(run)?.map_or(Value::None, Value::Record)),
        Varied::Option(name) => {
            let found = question.calls().rev().find_map(|call| Some((call, Parameter::named(program, call, *name)?)));
            let Some((call, option)) = found else { return Ok(Vec::new()) };
            run.open(call);
            (option.domain, Value::None)
        }
    };
    run.with_this(this, |run| crate::game::form::every_value(run, domain, limits::SWEEP as i64))
}
