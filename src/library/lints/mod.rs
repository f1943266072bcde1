//! Warnings: what is not wrong, but is unlikely to be what its author meant. And the paths by which spells are learned.

mod declared;
mod effects;
mod learning;
mod prerequisites;
mod tables;
mod unused;

pub(crate) use learning::Student;

use crate::base::diagnostic::Diagnostic;
use crate::library::Library;
use crate::library::errors::Warning;

impl Library {
    /// Every warning about the files that it was loaded from. This takes longer than [`Library::warnings`].
    pub fn proofread(&self) -> Vec<Diagnostic> {
        let default = self.default_rulebook();
        let mut triggered = rustc_hash::FxHashSet::default();
        let mut problems = prerequisites::check(&default, self.sources());
        let mut mentions = unused::Mentions::new(self);
        for rulebook in self.checked_rulebooks() {
            let program = &rulebook.engine.program;
            problems.extend(tables::check(program));
            problems.extend(unused::check(program, &mut mentions));
            triggered.extend(effects::triggered_events(program));
        }
        for (house_rule, obstacles) in self.obstacles() {
            for obstacle in obstacles {
                problems.push(obstacle.within(|obstacle| Warning::CannotSwitchOn { house_rule, obstacle }));
            }
        }
        problems.extend(effects::never_triggered(&default.engine.program, &triggered));
        problems.extend(effects::never_running(&default.engine.program));
        problems.extend(declared::check(&default));
        problems.retain(|problem| problem.marks.first().is_some_and(|mark| self.is_users(mark.span.source)));
        problems.sort_by_key(|problem| (problem.place(), problem.code()));
        // Each choice of house rules finds much the same things again.
        let mut found: Vec<Diagnostic> = problems.into_iter().map(|problem| problem.locate(self.sources())).collect();
        found.dedup_by(|a, b| is_same(a, b));
        self.warnings().into_iter().chain(found).collect()
    }
}

/// Whether a reader could not tell two warnings apart.
fn is_same(a: &Diagnostic, b: &Diagnostic) -> bool {
    let [here, there] = [a, b].map(|warning| warning.locations.first().map(|place| (&place.file, &place.bytes)));
    here == there && a.message == b.message
}
