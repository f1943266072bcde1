//! Runs a library's `test` blocks, each on a fresh table.

use super::{CommandText, Table};
use crate::base::diagnostic::Diagnostic;
use crate::base::source::Span;
use crate::command::{self, Advice, Command};
use crate::engine::{Fault, Outcome, State};
use crate::game::{Game, HouseRules};
use crate::library::{FileTest, Library, Rules};
use crate::query::QueryError;
use crate::report::{ErrorKind, Report};
use crate::syntax::ast::Test;
use std::sync::Arc;

/// How one test went.
#[derive(Clone, Debug)]
pub struct TestOutcome {
    /// The test's name.
    pub name: String,
    /// `file:line`.
    pub place: String,
    /// Why it failed, if it did.
    pub failure: Option<Diagnostic>,
    /// The last receipt before it failed.
    pub last_report: Option<Report>,
}

/// Runs the tests in the files that `library` was loaded from, in order.
pub fn run_tests(library: &Library) -> impl Iterator<Item = TestOutcome> + '_ {
    // Taking a test back is cheaper than copying a large table for the next.
    let mut spare: Option<(Rules, State)> = None;
    library.tests().map(move |FileTest { test, rules }| {
        let mut outcome = TestOutcome {
            name: test.name.text.to_string(),
            place: library.sources().place(test.name.span).unwrap_or_default(),
            failure: None,
            last_report: None,
        };
        let rulebook = match library.rulebook(&rules) {
            Ok(rulebook) => rulebook,
            Err(problems) => {
                outcome.failure = problems.into_iter().next().map(|problem| problem.locate(library.sources()));
                return outcome;
            }
        };
        let start =
            spare.take().filter(|(own, _)| *own == rules).map_or_else(|| rulebook.start.clone(), |(_, state)| state);
        let mark = start.mark();
        let house_rules = HouseRules::new(rules.clone(), library.needed_rules());
        let mut table = Table::of(Game::under(library, house_rules, start, rulebook, 0));
        let result = table.with_text("", |table, typed| run(table, typed, test, &mut outcome.last_report));
        outcome.failure = result.err().map(|error| *error.diagnostic);

        let mut state = table.game.into_state();
        state.roll_back(mark);
        spare = Some((rules, state));
        outcome
    })
}

fn run(table: &mut Table, typed: &mut CommandText, test: &Test, last_report: &mut Option<Report>) -> Outcome<()> {
    let parse =
        |table: &Table, typed: &CommandText, span: Span| command::parse(typed.text(span), span, &table.game).ok();
    for (index, &span) in test.commands.iter().enumerate() {
        match table.dispatch(typed, span) {
            Ok(Report::Request(_)) => return Err(QueryError::NeedsPrompt.at(span)),
            Ok(report @ Report::Receipt(_)) => *last_report = Some(report),
            Ok(_) => {}
            Err(fault) => {
                let next = test.commands.get(index + 1).and_then(|&next| parse(table, typed, next));
                if !(ErrorKind::of(&fault).is_refusal() && matches!(next, Some(Command::ExpectRefused(_)))) {
                    return Err(at_the_command(fault, span));
                }
            }
        }
    }
    let expects =
        |&span: &Span| matches!(parse(table, typed, span), Some(Command::Expect(_) | Command::ExpectRefused(_)));
    if test.commands.iter().rev().any(expects) { Ok(()) } else { Err(QueryError::ExpectsNothing.at(test.name.span)) }
}

fn at_the_command(mut fault: Box<Fault>, command: Span) -> Box<Fault> {
    let is_inside =
        |span: Span| span.source == command.source && span.start >= command.start && span.end <= command.end;
    if !fault.problem.place().is_some_and(is_inside) {
        let label = ErrorKind::of(&fault).is_refusal().then(|| Arc::new(Advice::RefusalNotExpected) as _);
        fault.problem.lead_with(command, label);
    }
    fault
}
