//! `compare`: one question under several rules or options, perhaps swept over fields and options.

use super::QueryError;
use super::distribution::{self, answer, explore};
use super::supposing::{self, Played};
use crate::base::limits;
use crate::base::problem::Problem;
use crate::base::source::Sources;
use crate::base::value::Value;
use crate::command::CommandError;
use crate::command::resolve::inquiry::Inquiry;
use crate::command::resolve::question::{Axis, Trial, Varied};
use crate::command::resolve::{self, Scope};
use crate::command::tree::{Alternative, CompareLine};
use crate::engine::{Engine, Fault, FaultKind, Machine, Outcome, Run, if_known};
use crate::game::form::Parameter;
use crate::game::{Field, Game, Last};
use crate::odds::{self, Explorer, Progress, Question};
use crate::report::{Comparison, ComparisonRow, Datum, Measured};
use std::sync::atomic::{AtomicUsize, Ordering};

/// About 40 ms.
const WORK_FOR_ONE_CORE: usize = 12_000_000;
/// How many parts a long sweep is cut into, at most.
const RUNS: usize = 32;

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
    let questions =
        [&line.sequence].into_iter().chain(line.alternatives.iter().filter_map(|own| own.sequence.as_ref()));
    let mut comparison = Comparison {
        question: questions.map(|sequence| sources.text(sequence.span)).collect::<Vec<_>>().join(" vs "),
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
            let trial = resolve::question::trial(game, sources, line, alternative)?;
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
    let sweep = Sweep {
        inquiry: &inquiry,
        settings: &settings,
        axes: &axes,
        values,
        count,
        played,
        progress,
        done: AtomicUsize::new(0),
    };
    let points = explore(game, progress, |engine, machine| sweep.points(engine, machine))?;
    Ok(Column { measures: inquiry.asked.into_iter().map(|asked| asked.name).collect(), points })
}

struct Sweep<'s> {
    inquiry: &'s Inquiry,
    settings: &'s [(Field, Value)],
    axes: &'s [Axis],
    /// For each axis.
    values: Vec<Vec<Value>>,
    count: usize,
    played: &'s Played,
    progress: Progress<'s>,
    done: AtomicUsize,
}

impl Sweep<'_> {
    /// Points share what is learned on the way, so they are taken in turn while they are cheap. The rest go to all the
    /// cores, in runs that do not depend on how many those are.
    fn points(&self, engine: &Engine, machine: &mut Machine) -> Outcome<Vec<Point>> {
        let mut points = Vec::new();
        let mut explorer = Explorer::new(engine, machine, self.inquiry.question.clone());
        while points.len() < self.count && explorer.work() < WORK_FOR_ONE_CORE {
            points.push(self.point(&mut explorer, points.len())?);
        }
        drop(explorer);
        let length = ((self.count - points.len()) / RUNS).max(points.len());
        let starts: Vec<usize> = (points.len()..self.count).step_by(length).collect();
        let next = AtomicUsize::new(0);
        let take_runs = || {
            let mut runs = Vec::new();
            while let Some(&start) = starts.get(next.fetch_add(1, Ordering::Relaxed)) {
                let mut machine = machine.copy();
                let mut explorer = Explorer::new(engine, &mut machine, self.inquiry.question.clone());
                let run = (start..self.count.min(start + length)).map(|point| self.point(&mut explorer, point));
                let run: Outcome<Vec<Point>> = run.collect();
                if run.is_err() {
                    next.store(starts.len(), Ordering::Relaxed);
                }
                runs.push((start, run));
            }
            Ok(runs)
        };
        let mut runs = odds::with_helpers(starts.len(), take_runs, take_runs)?;
        runs.sort_by_key(|(start, _)| *start);
        runs.into_iter().try_for_each(|(_, run)| run.map(|run| points.extend(run)))?;
        Ok(points)
    }

    fn point(&self, explorer: &mut Explorer, point: usize) -> Outcome<Point> {
        let mut fields: Vec<_> = self.settings.iter().map(|(field, value)| (field, value)).collect();
        let mut at = Vec::new();
        for (axis, value) in self.axes.iter().zip(grid_point(&self.values, self.count, point)) {
            at.push(Datum::of(&explorer.run(), value));
            match &axis.varied {
                Varied::Field(field) => fields.push((field, value)),
                Varied::Option(name) => {
                    let program = explorer.program();
                    for call in explorer.calls() {
                        if let Some(option) = Parameter::named(program, call, *name) {
                            option.give(call, value.clone());
                        }
                    }
                }
            }
        }
        explorer.suppose(|run| supposing::write_on_sheets(run, &fields, self.played))?;
        let progress = if self.count == 1 { self.progress } else { &|_, _| {} };
        let found = answer(explorer, None, progress).map_err(|fault| at_point(fault, self.axes, &at))?;
        (self.progress)(self.done.fetch_add(1, Ordering::Relaxed) + 1, self.count);
        let told = |run: &mut Run| {
            self.inquiry.asked.iter().map(|own| distribution::told(run, own, &found)).collect::<Outcome<Vec<_>>>()
        };
        let measured = Measured {
            refused: distribution::refused(&found),
            never_ends: distribution::never_ends(&self.inquiry.question, &found),
            trials: found.trials(),
            measures: explorer.as_supposed(told)?,
        };
        Ok(Point { at, measured })
    }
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
