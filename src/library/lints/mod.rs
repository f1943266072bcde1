//! Warnings: what is not wrong, but is unlikely to be what its author meant. And the paths by which spells are learned.

mod effects;
mod learning;
mod prerequisites;
mod tables;
mod unused;

pub(crate) use learning::Student;

use crate::base::diagnostic::Diagnostic;
use crate::library::Library;

impl Library {
    /// Every warning about the files that it was loaded from. This takes longer than [`Library::warnings`].
    pub fn proofread(&self) -> Vec<Diagnostic> {
        let (default, mut triggered) = (self.default_rulebook(), rustc_hash::FxHashSet::default());
        let mut problems = prerequisites::check(&default, self.sources());
        let mut mentions = unused::Mentions::new(self);
        for rulebook in self.checked_rulebooks() {
            let program = &rulebook.engine.program;
            problems.extend(tables::check(program));
            problems.extend(unused::check(program, &mut mentions));
            triggered.extend(effects::triggered_events(program));
        }
        for (house_rule, obstacles) in self.obstacles() {
            for mut obstacle in obstacles {
                let message = format!("{house_rule} cannot be switched on: {}", obstacle.words().message);
                obstacle.reword(obstacle.code(), message);
                problems.push(obstacle);
            }
        }
        problems.extend(effects::never_triggered(&default.engine.program, &triggered));
        problems.extend(effects::never_running(&default.engine.program));
        problems.retain(|problem| problem.marks.first().is_some_and(|mark| self.is_users(mark.span.source)));
        problems.sort_by_key(|problem| (problem.place(), problem.code()));
        problems.dedup_by(|a, b| a.place() == b.place() && a.words().message == b.words().message);
        self.warnings().into_iter().chain(problems.into_iter().map(|problem| problem.locate(self.sources()))).collect()
    }
}
