//! Expressions over the last action's values and the table: `show`, `expect` and `why`.

use super::distribution::{self, answer, explore};
use super::{QueryError, Side, recall};
use crate::base::problem::Problem;
use crate::base::source::{Sources, Span};
use crate::base::value::{Measure, Value};
use crate::command::resolve::inquiry::adopted;
use crate::compile::command::Checked;
use crate::engine::{Derivation, Fault, FaultKind, Outcome, Run};
use crate::game::{Game, Last};
use crate::ir::{self, Expr, ExprKind, Local};
use crate::odds::{self, Answer, Explorer, Progress, Site};
use crate::report::{Cause, Datum};

/// The most parts of an unmet condition whose values are told.
const SIDES: usize = 6;

pub(crate) struct ValueQuery<'a> {
    pub game: &'a mut Game,
    pub last: &'a Last,
    pub progress: Progress<'a>,
}

/// A `chance(...)` or `mean(...)`, and the local in which the engine looks for its figure.
struct Statistic<'e> {
    sort: ir::Question,
    of: &'e Expr,
    local: Local,
}

/// A run in which such an expression can be worked out.
#[inline(always)]
pub(crate) fn run_for<'g>(game: &'g mut Game, last: &Last, locals: usize) -> Run<'g> {
    let mut run = game.run();
    run.reserve_locals(locals);
    if let Last::Roll(total, _) = last {
        let [local, ..] = odds::outcome_locals(run.program());
        run.machine.locals[local.0 as usize] = total.clone();
    }
    run
}

impl ValueQuery<'_> {
    pub fn value(&mut self, expr: &Expr, locals: usize) -> Outcome<Value> {
        self.settle_statistics(expr, locals)?;
        run_for(self.game, self.last, locals).evaluate(expr).map_err(|mut fault| {
            if fault.problem.place() != Some(expr.span) {
                fault.problem.lead_with(expr.span, None);
            }
            Fault::new(FaultKind::Broken, fault.problem)
        })
    }

    /// The size of the sample that `expr` rests on, if it does.
    pub fn trials_behind(&self, expr: &Expr) -> Option<usize> {
        match self.last {
            Last::Odds(asked) if !statistics(expr).is_empty() => asked.answer.trials(),
            _ => None,
        }
    }

    /// `written` is the condition's text, and `span` its place.
    pub fn expect(
        &mut self,
        Checked { value: condition, locals }: &Checked<Expr>,
        written: &str,
        span: Span,
    ) -> Outcome<()> {
        if self.value(condition, *locals)?.is_yes() {
            return Ok(());
        }
        let mut places = Vec::new();
        let mut told = Vec::new();
        for side in sides(condition) {
            if let Ok(value) = self.value(side, *locals) {
                places.push(side.span);
                told.push(Side { value: self.game.run().written(&value), trials: self.trials_behind(side) });
            }
        }
        if places.is_empty() {
            places.push(span);
        }
        let problem = Problem::of(QueryError::Unmet { condition: written.into(), sides: told });
        Err(places.into_iter().fold(problem, Problem::at).into())
    }

    pub fn why(&mut self, Checked { value: expr, locals }: &Checked<Expr>, is_full: bool) -> Outcome<Cause> {
        self.settle_statistics(expr, *locals)?;
        let (this, rule) = match &expr.kind {
            ExprKind::Cell(rule) => (None, *rule),
            ExprKind::Get(base, rule) => (Some(self.value(base, *locals)?), *rule),
            _ => return Err(QueryError::NothingToExplain.at(expr.span)),
        };
        let library = self.game.library().clone();
        let run = &mut run_for(self.game, self.last, *locals);
        let derivation = match this {
            None => run.as_opened(|run| run.derive(None, rule, is_full))?,
            this => run.derive(this, rule, is_full)?,
        };
        Ok(cause(run, library.sources(), derivation))
    }

    /// Finds each `chance(...)` and `mean(...)` of the last odds, and leaves the figures where the engine looks.
    pub fn settle_statistics(&mut self, expr: &Expr, locals: usize) -> Outcome<()> {
        let statistics = statistics(expr);
        let Last::Odds(last) = self.last else {
            return if statistics.is_empty() { Ok(()) } else { Err(QueryError::NoOddsBefore.at(expr.span)) };
        };
        let reads = |expr: &Expr| {
            expr.walk().filter(|(part, _)| part.children().is_empty() && odds::reads_action(part)).count()
        };
        let reads_outside = reads(expr) > statistics.iter().map(|statistic| reads(statistic.of)).sum();
        let calls_a_rule = expr.walk().any(|(part, _)| matches!(part.kind, ExprKind::Call(None, ..)));
        if reads_outside || calls_a_rule && statistics.is_empty() {
            return Err(QueryError::NotOneFigure.at(expr.span));
        }
        if statistics.is_empty() {
            return Ok(());
        }
        explore(self.game, self.progress, |engine, machine| {
            let mut question = last.question.clone();
            question.probes.clear();
            question.with_fields = false;
            question.locals = question.locals.max(locals);
            let mut recalled = Vec::new();
            for statistic in &statistics {
                let tally = recall::tally(&mut Run::new(engine, machine), last, statistic.of);
                if tally.is_none() {
                    let probe = adopted(&mut question, &engine.program, Site::End, statistic.of.clone())?;
                    question.probes.push(probe);
                }
                recalled.push(tally);
            }
            let trials = last.answer.trials();
            let found = match question.probes.is_empty() {
                true => Answer::default(),
                false => answer(&mut Explorer::new(engine, machine, question), trials, self.progress)?,
            };
            if found.is_sampled && trials.is_none() {
                return Err(QueryError::NotExact.at(expr.span));
            }
            let mut afresh = found.probes.iter();
            for (Statistic { sort, of, local }, recalled) in statistics.into_iter().zip(&recalled) {
                let source =
                    recalled.as_ref().map(|tally| (&last.answer, tally)).or_else(|| Some((&found, afresh.next()?)));
                let mut run = Run::new(engine, machine);
                let figure = source.and_then(|(answer, tally)| distribution::statistic(&run, sort, answer, tally));
                let figure = figure.ok_or_else(|| QueryError::NoMean.at(of.span))?;
                let measure = of.shape.measure().filter(|_| sort == ir::Question::Mean).unwrap_or(Measure::Plain);
                run.reserve_locals(locals);
                run.machine.locals[local.0 as usize] =
                    distribution::as_value(&figure, measure).ok_or_else(|| Fault::overflow(of.span))?;
            }
            Ok(())
        })
    }
}

fn statistics(expr: &Expr) -> Vec<Statistic<'_>> {
    let found = expr.walk().filter_map(|(part, _)| match &part.kind {
        ExprKind::Question(sort, of, local) => Some(Statistic { sort: *sort, of, local: *local }),
        _ => None,
    });
    found.collect()
}

/// The parts of a condition whose values tell why it failed.
fn sides(condition: &Expr) -> Vec<&Expr> {
    let mut waiting = vec![condition];
    let mut sides = Vec::new();
    while let Some(expr) = waiting.pop().filter(|_| sides.len() < SIDES) {
        match &expr.kind {
            ExprKind::And(..) | ExprKind::Or(..) | ExprKind::Not(_) | ExprKind::Compare(..) | ExprKind::In(..) => {
                waiting.extend(expr.children().into_iter().rev())
            }
            ExprKind::Constant(_) => {}
            _ => sides.push(expr),
        }
    }
    sides
}

fn cause(run: &Run, sources: Sources, derivation: Derivation) -> Cause {
    let is_unnamed = derivation.name.is_empty();
    Cause {
        name: if is_unnamed { sources.text(derivation.span).into() } else { derivation.name },
        label: derivation.label,
        value: derivation.value.map(|value| Datum::of(run, &value)),
        source: derivation.source.map(|source| source.to_string()),
        house_rule: run.program().house_rule(derivation.origin),
        place: sources.place(derivation.span),
        inputs: derivation.inputs.into_iter().map(|input| cause(run, sources, input)).collect(),
    }
}
