//! Builds a question about the dice, and answers it. `odds`, `simulate`, `compare` and `advise` all ask this way.

use super::chances::{Distribution, Figure};
use super::clauses::Clauses;
use super::error::{Attempt, Trouble};
use super::line::Line;
use super::{Datum, Table};
use crate::base::code::Code;
use crate::base::limits;
use crate::base::problem::Problem;
use crate::base::source::Span;
use crate::base::value::Word;
use crate::compile::command::{Context, Typed, unrolled};
use crate::engine::{Engine, FaultKind, Machine, Outcome, Run};
use crate::ir::{self, Expr, ExprKind, RuleId, Shape, Type};
use crate::odds::{self, Answer, Explorer, Play, Progress, Question};
use crate::syntax::ast;

const SHORT_FRACTION: usize = 15;

/// The last `odds` or `simulate`, kept so that `expect` can ask more of it.
pub(super) struct Asked {
    pub question: Question,
    pub total: Option<Type>,
    pub trials: Option<usize>,
}

/// Exact if that is within the budget, and otherwise sampled. An error on any path is the answer.
pub(super) fn answer(
    explorer: &mut Explorer,
    machine: &mut Machine,
    trials: Option<usize>,
    progress: Progress,
) -> Outcome<Answer> {
    let found = match trials {
        Some(trials) => explorer.sample(machine, trials, true, progress),
        None => explorer.exact(machine),
    };
    let mut found = if trials.is_none() && odds::is_over_budget(&found) {
        let trials = (limits::FALLBACK_PLAYS / explorer.question().steps()).clamp(100, limits::FALLBACK_TRIALS);
        explorer.sample(machine, trials, false, progress)?
    } else {
        found?
    };
    let Some(mut fault) = found.fault.take() else { return Ok(found) };
    let chance = Figure::chance(found.failed.clone(), &found);
    let how_often = match chance.fraction() {
        _ if found.is_sampled => format!("in {} of {} trials", found.failed, found.all),
        fraction if fraction.len() <= SHORT_FRACTION => fraction,
        _ => "rounded".into(),
    };
    let percent = 100.0 * chance.value();
    let percent = if percent < 0.05 { format!("{percent:.1e}") } else { format!("{percent:.1}") };
    let words = fault.problem.words();
    fault.problem.reword(words.code, format!("{}; the chance of an error is {percent}% ({how_often})", words.message));
    fault.kind = FaultKind::Broken;
    Err(fault)
}

pub(super) fn refused(answer: &Answer) -> Figure {
    Figure::chance(answer.refused.clone(), answer)
}

pub(super) fn distribution(run: &Run, name: String, answer: &Answer, index: usize, order: &[Word]) -> Distribution {
    Distribution::new(name, answer, &answer.probes[index], order, |value| Datum::of(run, value))
}

pub(super) fn cell(program: &ir::Program, rule: RuleId) -> Expr {
    Expr { span: Span::NOWHERE, shape: program[rule].domain.ty.outline(), kind: ExprKind::Cell(rule) }
}

/// Where `expr` has `sum(x)` or the like, and `x` is one value of an action.
fn total_of_one_value(expr: &Expr) -> Option<Span> {
    use ir::Builtin::{Count, Highest, Lowest, Sum};
    expr.walk().find_map(|(part, _)| {
        let ExprKind::Builtin(Sum | Count | Highest | Lowest, arguments) = &part.kind else { return None };
        let argument = arguments.first()?;
        let is_one_value = (Shape::AMOUNT | Shape::YES_NO).intersects(argument.shape);
        let is_of_the_action = argument.walk().any(|(inner, _)| odds::reads_action(inner));
        (is_one_value && is_of_the_action).then_some(part.span)
    })
}

impl Table {
    /// `[N rounds of] [K times] PLAY [then ...]`, and the type of its total if it ends with a roll.
    pub(super) fn plays(&self, line: Line) -> Attempt<(Question, Option<Type>)> {
        let rounds = line.count().and_then(|(rounds, rest)| Some((rounds, rest.after("rounds")?.after("of")?)));
        let (rounds, line) = rounds.unwrap_or((1, line));
        let clauses = Clauses::new(line, &["then"]);
        let (mut question, mut total) =
            (Question { plays: Vec::new(), rounds, probes: Vec::new(), locals: 0, with_fields: false }, None);
        for line in std::iter::once(clauses.head).chain(clauses.all("then")) {
            let (times, line) =
                line.count().and_then(|(times, rest)| Some((times, rest.after("times")?))).unwrap_or((1, line));
            if line.tokens.iter().any(|token| token.is("rolled")) && !self.rolled(line)?.1.is_empty() {
                return Err(Problem::new(Code::Syntax, "odds take every roll into account")
                    .at(line.span())
                    .help("leave out `rolled`")
                    .into());
            }
            total = None;
            let play = if let Some(dice) = line.after_roll() {
                let rolled = self.checker(self.context()?).roll(&self.dice(dice)?)?;
                question.locals = question.locals.max(rolled.locals);
                total = Some(rolled.value.ty);
                Play::Roll { unrolled: unrolled(&rolled.value.expr), rolled: rolled.value.expr }
            } else if let Some(time) = line.after("wait").or(line.after("rest")) {
                Play::Wait { time: self.duration(time)?, resting: line.tokens[0].is("rest") }
            } else {
                Play::Act(self.call_in_sequence(line, question.plays.is_empty())?)
            };
            question.plays.push((play, times));
        }
        if question.plays.iter().any(|play| play.1 == 0) || !(1..=limits::PLAYS).contains(&question.steps()) {
            return Err(Trouble::refused(Problem::new(
                Code::Limit,
                format!("a question is about 1 to {} actions in a row", limits::PLAYS),
            )));
        }
        Ok((question, total))
    }

    /// After the first play, a running spell that is not there yet is looked for when its turn comes.
    fn call_in_sequence(&self, line: Line, is_first: bool) -> Attempt<crate::engine::Call> {
        let (mut call, wanted) = self.parse_loose_call(line)?;
        let Some(wanted) = wanted else { return Ok(call) };
        let name = Word::new(self.name_in(wanted.line.cut("on").0));
        match self.find_entry(wanted) {
            Err(trouble) if trouble.problem.code() == Code::NotRunning && !is_first => {
                call.spell = self.program()[self.program()[call.action].system].spells.get(&name).copied();
            }
            found => call.subject = Some(found?),
        }
        Ok(call)
    }

    pub(super) fn context_after(&self, question: &Question) -> Attempt<Context> {
        question.last_call().map_or_else(|| self.context(), |call| Ok(self.context_of(call.action, call.spell)))
    }

    /// The names that `odds::outcome_locals` go by.
    pub(super) fn outcome_names(total: Option<&Type>) -> [(&'static str, Type); 3] {
        [
            total.map_or(("no total", Type::default()), |ty| ("total", ty.clone())),
            ("refused", Shape::YES_NO.into()),
            ("completed", Shape::WHOLE.into()),
        ]
    }

    /// Adds a probe. `chance(...)` or `mean(...)` around it says nothing more.
    pub(super) fn probe(&self, question: &mut Question, total: Option<&Type>, written: &ast::Expr) -> Attempt<Type> {
        let checked = self.checker(self.context_after(question)?).value(written, &Self::outcome_names(total)).map_err(
            |problem| match question.last_call() {
                None if !problem.has_help() => {
                    problem.help("an action's own values can be asked for only if it comes last")
                }
                _ => problem,
            },
        )?;
        let Typed { mut expr, mut ty } = checked.value;
        if let ExprKind::Question(_, inner, _) = expr.kind {
            (ty, expr) = (inner.shape.into(), *inner);
        }
        if let Some(span) = total_of_one_value(&expr).filter(|_| question.steps() > 1) {
            let problem =
                Problem::new(Code::WrongType, "this would see only the last action, and not the whole sequence");
            return Err(problem.at(span).help("ask for a field that the actions change, or for `completed`").into());
        }
        question.locals = question.locals.max(checked.locals);
        question.probes.push(expr);
        Ok(ty)
    }

    /// Expressions with commas between them.
    pub(super) fn listed(&self, line: Line, wanted: &str) -> Attempt<Vec<ast::Expr>> {
        let all = self.expression(line, wanted)?;
        Ok(match all.kind {
            ast::ExprKind::List(items) if items.len() > 1 && items[0].span.start == all.span.start => items,
            _ => vec![all],
        })
    }

    /// Runs `work` with the engine and the machine, and leaves the last action's values as they were.
    pub(super) fn asking<T>(&mut self, work: impl FnOnce(&Engine, &mut Machine, Progress) -> Outcome<T>) -> Attempt<T> {
        let frame = std::mem::take(&mut self.machine.frame);
        let outcome = work(&self.rulebook.engine, &mut self.machine, &|done, all| {
            self.progress.iter().for_each(|tell| tell(done, all))
        });
        self.machine.frame = frame;
        self.progress.iter().for_each(|tell| tell(0, 0));
        Ok(outcome?)
    }

    /// An action that cannot even start is refused, as it would be in play.
    pub(super) fn check_first(&mut self, question: &Question) -> Attempt<()> {
        let Some((Play::Act(call), _)) = question.plays.first() else { return Ok(()) };
        self.aside(|run| run.begin(call))
    }

    pub(super) fn measure(
        &self,
        question: &mut Question,
        total: Option<&Type>,
        written: &crate::syntax::ast::Expr,
    ) -> Attempt<String> {
        if !self.probe(question, total, written)?.has(Shape::AMOUNT | Shape::YES_NO) {
            let problem = Problem::new(Code::WrongType, "a measure is a number or a condition").at(written.span);
            return Err(problem
                .help(format!("compare it with something: `{} == ...`", self.text(written.span)))
                .into());
        }
        Ok(self.text(written.span).into())
    }
}
