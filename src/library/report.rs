//! Turns the problems of a library into its list of errors.

use crate::base::diagnostic::Diagnostic;
use crate::base::problem::Problem;
use crate::base::source::{Sources, Span};
use crate::base::value::fold;

/// Each unknown name is compared with no more lines than this.
const MOST_SKIPPED_LINES: usize = 200;

/// In order of place, once each, and without echoes of the `skipped` items, which could not be read.
pub(super) fn errors(mut problems: Vec<Problem>, skipped: &[Span], sources: Sources) -> Vec<Diagnostic> {
    // What a skipped item would have declared is named on its first line, or by a `let` in it.
    let mut heads = Vec::new();
    for &span in skipped {
        let lines = sources.text(span).lines().enumerate();
        heads.extend(lines.filter(|(index, line)| *index == 0 || line.contains("let ")).map(|(_, line)| fold(line)));
    }
    let is_echo = |problem: &Problem| {
        let name = problem.place().map(|span| fold(sources.text(span).trim_matches('"'))).unwrap_or_default();
        problem.code().is_unknown_name() && heads.iter().take(MOST_SKIPPED_LINES).any(|head| has_word(head, &name))
    };
    // One is always kept, or a library with errors would pass.
    if !problems.iter().all(is_echo) {
        problems.retain(|problem| !is_echo(problem));
    }
    problems.sort_by_key(|problem| problem.place());
    problems.dedup_by(|a, b| a.place().is_some() && a.place() == b.place() && a.code() == b.code());
    problems.into_iter().map(|problem| problem.locate(sources)).collect()
}

fn has_word(line: &str, word: &str) -> bool {
    line.match_indices(word).any(|(at, _)| {
        !line[..at].ends_with(char::is_alphanumeric) && !line[at + word.len()..].starts_with(char::is_alphanumeric)
    })
}
