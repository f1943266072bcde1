//! What stands in for Rhai in a build without it.

use crate::base::problem::Problem;
use crate::base::source::{Source, SourceId, Span};
use crate::engine::{Engine, Fault, Machine, Outcome, Scripts};
use crate::ir::{HookId, Program};
use std::sync::Arc;

/// The error for any hook or script.
#[derive(Debug)]
pub(crate) struct NoHooks;

pub(crate) struct Hooks {
    files: Vec<SourceId>,
}

impl Hooks {
    pub fn new(_: Arc<[Source]>, files: Vec<SourceId>, _: &Program) -> Self {
        Self { files }
    }

    /// A shipped hook fails only if it is run, so that the rest of its system can be used.
    pub fn check(&self, program: &Program, is_users: impl Fn(Span) -> bool) -> Vec<Problem> {
        let files = self.files.iter().map(|&file| Span::new(file, 0, 0));
        let hooks = program.hooks.iter().map(|hook| hook.script);
        files.chain(hooks).filter(|&span| is_users(span)).map(|span| Problem::of(NoHooks).at(span)).collect()
    }
}

impl Scripts for Hooks {
    fn run(&self, _: HookId, _: Arc<Engine>, _: &mut Machine) -> Outcome<()> {
        Err(Fault::failed(Problem::of(NoHooks)))
    }
}
