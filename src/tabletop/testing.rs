//! Runs a library's `test` blocks, each on a fresh table.

use super::error::{Attempt, Trouble};
use super::{Report, Table};
use crate::base::code::Code;
use crate::base::diagnostic::Diagnostic;
use crate::base::problem::Problem;
use crate::base::source::Span;
use crate::library::{FileTest, Library};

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
    let mut spare = None;
    library.tests().map(move |FileTest { test, rules }| {
        let mut outcome = TestOutcome {
            name: test.name.text.to_string(),
            place: library.sources().place(test.name.span).unwrap_or_default(),
            failure: None,
            last_report: None,
        };
        outcome.failure = match library.rulebook(&rules) {
            Ok(rulebook) => {
                let start =
                    spare.take().filter(|(own, _)| *own == rules).map_or_else(|| rulebook.start.clone(), |own| own.1);
                let (mark, mut table) = (start.mark(), Table::under(library, rules.clone(), start, rulebook, 0));
                let result = table.run_test(&test.commands, test.name.span, &mut outcome.last_report);
                table.machine.state.roll_back(mark);
                spare = Some((rules, std::mem::take(&mut table.machine.state)));
                result.err().map(|trouble| trouble.problem.locate(table.sources()))
            }
            Err(problems) => problems.into_iter().next().map(|problem| problem.locate(library.sources())),
        };
        outcome
    })
}

impl Table {
    fn run_test(&mut self, commands: &[Span], name: Span, last_report: &mut Option<Report>) -> Attempt<()> {
        let words =
            |table: &Self, span: Span| table.text(span).split_whitespace().map(str::to_lowercase).collect::<Vec<_>>();
        for (index, &command) in commands.iter().enumerate() {
            let is_expected = commands.get(index + 1).is_some_and(|&next| words(self, next) == ["expect", "refused"]);
            match self.dispatch(command) {
                Ok(Report::Request(_)) => {
                    return Err(Problem::new(Code::Misplaced, "this works only at the prompt and in `run`")
                        .at(command)
                        .into());
                }
                Ok(report @ Report::Receipt(_)) => *last_report = Some(report),
                Ok(_) => {}
                Err(trouble) if trouble.is_refusal() && is_expected => {}
                Err(trouble) => return Err(at_the_command(trouble, command)),
            }
        }
        if !commands.iter().any(|&command| words(self, command).first().is_some_and(|verb| verb == "expect")) {
            return Err(Problem::new(Code::NoExpect, "this test expects nothing")
                .at(name)
                .help("add a line such as `expect energy == 3`")
                .into());
        }
        Ok(())
    }
}

fn at_the_command(mut trouble: Trouble, command: Span) -> Trouble {
    let is_inside =
        |span: Span| span.source == command.source && span.start >= command.start && span.end <= command.end;
    if !trouble.problem.marks.first().is_some_and(|mark| is_inside(mark.span)) {
        let label = if trouble.is_refusal() { "refused, and no `expect refused` follows" } else { "" };
        trouble.problem.lead_with(command, Some(std::sync::Arc::new(label)));
    }
    trouble
}
