//! Questions about the last action and the table: `expect` and `why`.

use super::asking::{answer, distribution};
use super::error::{Attempt, ErrorKind, Trouble};
use super::line::Line;
use super::{Cause, Datum, Last, Report, Table};
use crate::base::code::Code;
use crate::base::problem::Problem;
use crate::base::source::Sources;
use crate::base::value::Value;
use crate::compile::command::{Checked, Typed};
use crate::engine::{Derivation, Fault, FaultKind, Run};
use crate::ir::{self, Expr, ExprKind, Type};
use crate::odds::{self, Explorer, Question};

impl Table {
    fn last_names(&self) -> Vec<(&'static str, Type)> {
        match &self.last {
            Last::Roll(_, ty) => vec![("total", ty.clone())],
            Last::Odds(asked) => Self::outcome_names(asked.total.as_ref()).into(),
            Last::Nothing | Last::Action => Vec::new(),
        }
    }

    /// An expression over the last action's values and the table.
    pub(super) fn question(&self, line: Line, wanted: &str) -> Attempt<Checked<Typed>> {
        let context = self.last_context()?;
        let has_action = context.action.is_some();
        let checked = self.checker(context).value(&self.expression(line, wanted)?, &self.last_names());
        checked.map_err(|problem| match problem.code() {
            Code::UnknownName if !has_action && !problem.has_help() => {
                problem.help("an action's values can be read only just after it, or after its `quote`").into()
            }
            _ => problem.into(),
        })
    }

    /// A run in which such an expression can be worked out.
    #[inline(always)]
    pub(super) fn run_for(&mut self, locals: usize) -> Run<'_> {
        let mut run = Run::new(&self.rulebook.engine, &mut self.machine);
        run.reserve_locals(locals);
        if let Last::Roll(total, _) = &self.last {
            let [local, ..] = crate::odds::outcome_locals(run.program());
            run.machine.locals[local.0 as usize] = total.clone();
        }
        run
    }

    pub(super) fn answer(&mut self, expr: &Expr, locals: usize) -> Attempt<Value> {
        self.settle_questions(expr, locals)?;
        self.run_for(locals).evaluate(expr).map_err(|fault| {
            let mut trouble = Trouble { kind: ErrorKind::Mistake, ..fault.into() };
            trouble.problem.lead_with(expr.span, None);
            trouble.problem.marks.dedup_by_key(|mark| mark.span);
            trouble
        })
    }

    pub(super) fn expect(&mut self, line: Line) -> Attempt<Report> {
        let unmet = |problem: Problem| Trouble { kind: ErrorKind::Unmet, problem: Box::new(problem) };
        if line.after("refused").is_some_and(Line::is_empty) {
            let went_ahead = Problem::new(Code::Expect, "the command before was not refused").at(line.span());
            return if self.was_refused { Ok(Report::Nothing) } else { Err(unmet(went_ahead)) };
        }
        let written = self.expression(line, "a condition, as in `expect energy == 3`")?;
        let Checked { value: condition, locals } =
            self.checker(self.last_context()?).condition(&written, &self.last_names())?;
        if self.answer(&condition, locals)?.is_yes() {
            return Ok(Report::Nothing);
        }
        let mut problem = Problem::new(Code::Expect, format!("expected {}", self.text(line.span())));
        for side in sides(&condition) {
            if let Ok(value) = self.answer(side, locals) {
                problem = problem
                    .mark(side.span, format!("this is {}{}", self.run().written(&value), self.sample_mark(side)));
            }
        }
        Err(unmet(if problem.marks.is_empty() { problem.at(line.span()) } else { problem }))
    }

    /// What to write after the value of `expr`, if that comes from a sample.
    pub(super) fn sample_mark(&self, expr: &Expr) -> String {
        let asks = expr.walk().any(|(part, _)| matches!(part.kind, ExprKind::Question(..)));
        match &self.last {
            Last::Odds(asked) if asks => {
                asked.trials.map(|trials| format!(" (sampled: {trials} trials)")).unwrap_or_default()
            }
            _ => String::new(),
        }
    }

    pub(super) fn why(&mut self, line: Line) -> Attempt<Report> {
        let (line, is_full) = line
            .cut("in")
            .1
            .filter(|rest| rest.after("full").is_some())
            .map_or((line, false), |_| (line.cut("in").0, true));
        let Checked { value: Typed { expr, .. }, locals } = self.question(line, "a value, as in `why energy`")?;
        self.settle_questions(&expr, locals)?;
        let (this, rule) = match &expr.kind {
            ExprKind::Cell(rule) => (None, *rule),
            ExprKind::Get(base, rule) => (Some(self.answer(base, locals)?), *rule),
            _ => {
                return Err(Problem::new(Code::Syntax, "`why` explains one value of the last action, or one field")
                    .at(line.span())
                    .into());
            }
        };
        let (library, mut run) = (self.library.clone(), self.run_for(locals));
        let derivation = match this {
            None => run.as_opened(|run| run.derive(None, rule, is_full)),
            this => run.derive(this, rule, is_full),
        }?;
        Ok(Report::Why(cause(&run, library.sources(), derivation)))
    }

    /// Works out each `chance(...)` and `mean(...)` in an expression, and leaves it where the engine will read it.
    pub(super) fn settle_questions(&mut self, expr: &Expr, locals: usize) -> Attempt<()> {
        let asked: Vec<_> = expr
            .walk()
            .filter_map(|(expr, _)| {
                if let ExprKind::Question(kind, inner, local) = &expr.kind {
                    Some((*kind, inner, *local))
                } else {
                    None
                }
            })
            .collect();
        let Last::Odds(last) = self.last.clone() else {
            let none = Problem::new(Code::NoOdds, "`chance` and `mean` read the `odds` or `simulate` just before them")
                .at(expr.span);
            return if asked.is_empty() { Ok(()) } else { Err(none.into()) };
        };
        let reads = |expr: &Expr| {
            expr.walk().filter(|(expr, _)| odds::reads_action(expr) && expr.children().is_empty()).count()
        };
        if reads(expr) > asked.iter().map(|asked| reads(asked.1)).sum()
            || expr.walk().any(|(expr, _)| matches!(expr.kind, ExprKind::Call(None, ..))) && asked.is_empty()
        {
            return Err(Problem::new(Code::NoOdds, "after `odds`, the action's values are not single figures")
                .at(expr.span)
                .help("ask for `chance(...)` or `mean(...)`")
                .into());
        }
        if asked.is_empty() {
            return Ok(());
        }
        let question = Question {
            probes: asked.iter().map(|asked| (**asked.1).clone()).collect(),
            locals: locals.max(last.question.locals),
            with_fields: false,
            ..last.question.clone()
        };
        self.asking(|engine, machine, progress| {
            let found = answer(&mut Explorer::new(engine, machine, question), machine, last.trials, progress)?;
            if found.is_sampled && last.trials.is_none() {
                let problem =
                    Problem::new(Code::NotExact, "this has too many ways to go for an exact figure").at(expr.span);
                return Err(Fault::new(FaultKind::Broken, problem.help("ask it after `simulate`")));
            }
            for (index, (kind, inner, local)) in asked.into_iter().enumerate() {
                let expected = distribution(&Run::new(engine, machine), String::new(), &found, index, &[]).expected;
                let value = match (kind, expected) {
                    (ir::Question::Chance, Some(chance)) if chance.unit == "%" => chance.to_value(),
                    (ir::Question::Chance, _) => Some(Value::whole(0)),
                    (ir::Question::Mean, Some(mean)) => mean.to_value(),
                    (ir::Question::Mean, None) => {
                        return Err(Fault::new(
                            FaultKind::Broken,
                            Problem::new(
                                Code::RuleFailed,
                                "this has no mean: it is always refused, or not always a number",
                            )
                            .at(inner.span),
                        ));
                    }
                };
                machine.locals[local.0 as usize] = value.ok_or_else(|| Fault::overflow(inner.span))?;
            }
            Ok(())
        })
    }
}

/// The parts of a condition whose values tell why it failed.
fn sides(condition: &Expr) -> Vec<&Expr> {
    let (mut waiting, mut sides) = (vec![condition], Vec::new());
    while let Some(expr) = waiting.pop().filter(|_| sides.len() < 6) {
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
