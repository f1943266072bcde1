//! Questions about the last action and the table: `expect` and `why`.

use super::error::{Attempt, ErrorKind, Trouble};
use super::line::Line;
use super::{Cause, Datum, Last, Report, Table};
use crate::compile::command::{Checked, Typed};
use crate::diagnostic::Problem;
use crate::engine::{Derivation, Run};
use crate::ir::{Expr, ExprKind, Type};
use crate::source::Sources;
use crate::value::Value;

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
        Ok(self.checker(self.last_context()?).value(&self.expression(line, wanted)?, &self.last_names())?)
    }

    /// A run in which such an expression can be worked out.
    #[inline(always)]
    pub(super) fn run_for(&mut self, locals: usize) -> Run<'_> {
        let mut run = Run::new(&self.rulebook.engine, &mut self.machine);
        run.reserve_locals(locals);
        if let Last::Roll(total, _) = &self.last {
            run.machine.locals[crate::odds::outcome_locals(&run.engine.program)[0].0 as usize] = total.clone();
        }
        run
    }

    pub(super) fn answer(&mut self, expr: &Expr, locals: usize) -> Attempt<Value> {
        self.settle_questions(expr, locals)?;
        self.run_for(locals).evaluate(expr).map_err(|fault| {
            let mut trouble = Trouble { kind: ErrorKind::Mistake, ..fault.into() };
            trouble.problem.marks.insert(0, (expr.span, String::new()));
            trouble.problem.marks.dedup_by_key(|mark| mark.0);
            trouble
        })
    }

    pub(super) fn expect(&mut self, line: Line) -> Attempt<Report> {
        let unmet = |problem: Problem| Trouble { kind: ErrorKind::Unmet, problem: Box::new(problem) };
        if line.after("refused").is_some_and(Line::is_empty) {
            let went_ahead = Problem::new("expect", "the command before was not refused").at(line.span());
            return if self.was_refused { Ok(Report::Nothing) } else { Err(unmet(went_ahead)) };
        }
        let written = self.expression(line, "a condition, as in `expect energy == 3`")?;
        let Checked { value: condition, locals } =
            self.checker(self.last_context()?).condition(&written, &self.last_names())?;
        if self.answer(&condition, locals)?.is_yes() {
            return Ok(Report::Nothing);
        }
        let mut problem = Problem::new("expect", format!("expected {}", self.text(line.span())));
        for side in sides(&condition) {
            if let Ok(value) = self.answer(side, locals) {
                problem = problem.mark(side.span, format!("this is {}", self.run().written(&value)));
            }
        }
        Err(unmet(if problem.marks.is_empty() { problem.at(line.span()) } else { problem }))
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
                return Err(Problem::new("syntax", "`why` explains one value of the last action, or one field")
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
    Cause {
        name: derivation.name,
        value: derivation.value.map(|value| Datum::of(run, &value)),
        source: derivation.source.map(String::from),
        house_rule: run.program().house_rule(derivation.origin),
        place: sources.place(derivation.span),
        inputs: derivation.inputs.into_iter().map(|input| cause(run, sources, input)).collect(),
    }
}
