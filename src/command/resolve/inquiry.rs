//! A sequence and what is asked about it, as a question for `odds`.

use super::figures::{Formula, Reckoning, has_statistics};
use super::{Scope, action, operation, outcome_names};
use crate::base::code::Code;
use crate::base::limits;
use crate::base::source::{Sources, Span};
use crate::base::value::{Measure, Value, Word};
use crate::command::error::{Advice, CommandError};
use crate::command::tree::{self, ActionLine, Doing, Sequence};
use crate::compile::command::{Checked, Typed};
use crate::engine::{Call, Outcome, world};
use crate::game::{Game, Last};
use crate::ir::{Expr, ExprKind, Program, RuleId, Shape, Type};
use crate::odds::{Play, Question, Site, Step};
use crate::syntax::ast;

/// A question whose probes are being added.
pub(crate) struct Inquiry {
    pub question: Question,
    /// For each step, the type of its total, if it is a roll.
    totals: Vec<Option<Type>>,
    /// Its sequence, as it was typed.
    pub title: String,
    pub asked: Vec<Asked>,
    /// Each probe, as it was asked for.
    pub probes: Vec<Expr>,
}

/// One thing that the answer tells.
pub(crate) struct Asked {
    pub name: String,
    pub source: Source,
}

pub(crate) enum Source {
    /// With the words that it may come to.
    Probe(usize, Vec<Word>),
    Figures(Formula),
}

impl Inquiry {
    pub fn of(game: &mut Game, sources: Sources, sequence: &Sequence) -> Outcome<Self> {
        let mut steps = Vec::new();
        let mut totals = Vec::new();
        let mut locals = 0;
        for step in &sequence.steps {
            let is_first = steps.is_empty() && step.condition.is_none();
            let (play, total) = as_actor(game, sources, step, |scope| play(scope, &step.doing, is_first))?;
            locals = total.iter().map(|total| total.locals).fold(locals, usize::max);
            steps.push(Step::new(play, step.times, step.condition.is_some(), step.until.is_some()));
            totals.push(total.map(|total| total.value));
        }
        let mut question = Question::new(steps, sequence.rounds);
        question.locals = locals;
        if sequence.steps.iter().any(|step| step.times == Some(0)) || !(1..=limits::PLAYS).contains(&question.plays()) {
            return Err(CommandError::TooManyPlays.refused());
        }
        let title = sources.text(sequence.span).into();
        let mut inquiry = Self { question, totals, title, asked: Vec::new(), probes: Vec::new() };
        for (index, step) in sequence.steps.iter().enumerate() {
            as_actor(game, sources, step, |scope| {
                let mut read = |site, written: &Option<_>| {
                    written.as_ref().map(|own| inquiry.condition(scope, site, own)).transpose()
                };
                let (condition, until) =
                    (read(Site::Before(index), &step.condition)?, read(Site::After(index), &step.until)?);
                let step = &mut inquiry.question.steps[index];
                (step.condition, step.until) = (condition, until);
                Ok(())
            })?;
        }
        Ok(inquiry)
    }

    fn steps_before(&self, site: Site) -> usize {
        match site {
            Site::Before(step) => step,
            Site::After(step) => step + 1,
            Site::End => self.totals.len(),
        }
    }

    /// The type of `total`, if the last step before a site that is no wait is a roll.
    pub fn total(&self, site: Site) -> Option<&Type> {
        let steps = &self.question.steps[..self.steps_before(site)];
        self.totals[steps.iter().rposition(|step| !matches!(step.play, Play::Wait { .. }))?].as_ref()
    }

    /// Checks an expression among the names that there are at a site.
    fn check(&mut self, scope: Scope, site: Site, written: &ast::Expr, is_condition: bool) -> Outcome<Typed> {
        let steps = &self.question.steps[..self.steps_before(site)];
        let names = outcome_names(self.total(site), self.question.has_until());
        let checked = scope.after_steps(steps, |checker| {
            if is_condition {
                checker.condition(written, &names)?;
            }
            checker.value(written, &names)
        });
        let Checked { value, locals } = checked.map_err(|mut fault| {
            let lacks_action = matches!(site, Site::Before(_)) && steps.iter().all(|step| step.call().is_none());
            if lacks_action && fault.problem.code() == Code::UnknownName && !fault.problem.has_help() {
                fault.problem.set_help(Advice::NoActionBefore);
            }
            fault
        })?;
        self.question.locals = self.question.locals.max(locals);
        Ok(value)
    }

    fn condition(&mut self, scope: Scope, site: Site, written: &ast::Expr) -> Outcome<Expr> {
        let Typed { expr, .. } = self.check(scope, site, written, true)?;
        if has_statistics(&expr) {
            return Err(CommandError::NotArithmeticOnFigures.at(expr.span).into());
        }
        adopted(&mut self.question, scope.game.program(), site, expr)
    }

    /// Gives its number.
    pub fn add_probe(&mut self, program: &Program, expr: Expr) -> Outcome<usize> {
        let probe = adopted(&mut self.question, program, Site::End, expr.clone())?;
        self.question.probes.push(probe);
        self.probes.push(expr);
        Ok(self.probes.len() - 1)
    }

    pub fn tell(&mut self, program: &Program, name: String, words: &[Word], expr: Expr) -> Outcome<()> {
        let source = Source::Probe(self.add_probe(program, expr)?, words.to_vec());
        self.asked.push(Asked { name, source });
        Ok(())
    }

    /// Gives the type of what is asked for. `chance(...)` or `mean(...)` around all of it says nothing more.
    pub fn ask(&mut self, scope: Scope, written: &ast::Expr) -> Outcome<Type> {
        let program = scope.game.program();
        let name = scope.sources.text(written.span).into();
        let Typed { expr, ty } = match self.check(scope, Site::End, written, false)? {
            Typed { expr: Expr { kind: ExprKind::Question(_, inner, _), .. }, .. } => {
                Typed { ty: inner.shape.into(), expr: *inner }
            }
            other => other,
        };
        if has_statistics(&expr) {
            let measure = expr.shape.measure().unwrap_or(Measure::Plain);
            let reckoning = Reckoning::of(expr, program.local_count, &mut |of| self.add_probe(program, of))?;
            self.asked.push(Asked { name, source: Source::Figures(Formula { reckoning, measure }) });
        } else {
            self.tell(program, name, &ty.words, expr)?;
        }
        Ok(ty)
    }

    /// The same, for what must have a mean or a chance.
    pub fn measure(&mut self, scope: Scope, written: &ast::Expr) -> Outcome<()> {
        if self.ask(scope, written)?.has(Shape::AMOUNT | Shape::YES_NO) {
            return Ok(());
        }
        Err(CommandError::NotAMeasure { written: scope.sources.text(written.span).into() }.at(written.span).into())
    }

    /// Adds a probe that must be a condition, and that the answer does not tell.
    pub fn require(&mut self, scope: Scope, written: &ast::Expr) -> Outcome<usize> {
        let Typed { expr, .. } = self.check(scope, Site::End, written, true)?;
        if has_statistics(&expr) {
            return Err(CommandError::NotArithmeticOnFigures.at(expr.span).into());
        }
        self.add_probe(scope.game.program(), expr)
    }

    /// Asks for each goal of the last action. Says for each whether more is better.
    pub fn measure_preferred(&mut self, program: &Program) -> Outcome<Vec<bool>> {
        let goals = self.question.last_call().map_or(&[][..], |call| &program[call.action].goals);
        for &(goal, _) in goals {
            self.tell(program, program[goal].name.spoken(), &[], cell(program, goal))?;
        }
        Ok(goals.iter().map(|&(_, more_is_better)| more_is_better).collect())
    }
}

pub(crate) fn adopted(question: &mut Question, program: &Program, site: Site, expr: Expr) -> Outcome<Expr> {
    question.adopt(program, site, expr).map_err(|span| CommandError::ValuesLeftBehind.at(span).into())
}

/// A value of an action, as an expression.
pub(crate) fn cell(program: &Program, rule: RuleId) -> Expr {
    Expr::new(Span::NOWHERE, program[rule].domain.ty.outline(), ExprKind::Cell(rule))
}

fn as_actor<T>(
    game: &mut Game,
    sources: Sources,
    step: &tree::Step,
    work: impl FnOnce(Scope) -> Outcome<T>,
) -> Outcome<T> {
    let Some(name) = &step.actor else { return work(Scope { game, sources, last: &Last::Nothing }) };
    let actor = Scope { game, sources, last: &Last::Nothing }.character(name)?;
    game.what_if(|game| {
        game.run().set_world(world::ACTOR, Value::Record(actor));
        work(Scope { game, sources, last: &Last::Nothing })
    })
}

/// With the type of its total, if it is a roll.
fn play(scope: Scope, doing: &Doing, is_first: bool) -> Outcome<(Play, Option<Checked<Type>>)> {
    Ok(match doing {
        Doing::Act(line) => (Play::Act(call_in_sequence(scope, line, is_first)?), None),
        Doing::Wait { time, is_rest } => {
            (Play::Wait { time: operation::duration(scope, time)?, resting: *is_rest }, None)
        }
        Doing::Roll(dice) => {
            let Checked { value: Typed { expr, ty }, locals } = scope.checker(scope.context()?).roll(dice)?;
            (Play::Roll(expr), Some(Checked { value: ty, locals }))
        }
    })
}

/// After the first play, a running spell that is not there yet is looked for when its turn comes.
fn call_in_sequence(scope: Scope, line: &ActionLine, is_first: bool) -> Outcome<Call> {
    let mut call = action::call_without_record(scope, line)?;
    match action::record_of(scope, line, &call) {
        Err(fault) if !is_first && fault.problem.code() == Code::NotRunning => {
            let program = scope.game.program();
            let spells = &program[program[call.action].system].spells;
            call.spell = line.subject.as_ref().and_then(|name| spells.get(&name.word())).copied();
        }
        found => call.subject = found?,
    }
    Ok(call)
}
