//! The one evaluator. It knows the IR and the state, and nothing of syntax, terminals or any game.

mod action;
mod builtins;
mod clock;
mod entries;
mod explain;
mod fault;
mod link;
mod machine;
mod read;
mod records;
mod rolling;
mod state;
mod steps;
mod stored;
mod temporary;
mod write;

pub(crate) use action::Call;
pub(crate) use explain::{Derivation, Provenance};
pub(crate) use fault::{Fault, FaultKind, Outcome, if_known, unless_unknown};
pub(crate) use link::Linked;
pub(crate) use machine::{Frame, Machine, Note, Run};
pub(crate) use rolling::Rolled;
pub(crate) use state::{Change, Mark, Record, State, Undone, WORLD, world};
pub(crate) use stored::{Changes, Stored, Temporary};
pub(crate) use temporary::remove_changes;
pub(crate) use write::Write;

use crate::ir::{Formula, HookId, Program};
use std::sync::{Arc, OnceLock, Weak};

/// Runs hooks. The engine knows no scripting language.
pub(crate) trait Scripts: Send + Sync {
    fn run(&self, hook: HookId, engine: Arc<Engine>, machine: &mut Machine) -> Outcome<()>;
}

/// A program ready to run, which any number of tables and threads may share.
pub(crate) struct Engine {
    pub program: Program,
    /// Each formula as closures, made when it is first needed.
    linked: Box<[OnceLock<Arc<Linked>>]>,
    scripts: Arc<dyn Scripts>,
    itself: Weak<Self>,
}

impl Engine {
    pub fn new(program: Program, scripts: Arc<dyn Scripts>) -> Arc<Self> {
        let linked = (0..program.formula_count).map(|_| OnceLock::new()).collect();
        Arc::new_cyclic(|itself| Self { program, linked, scripts, itself: itself.clone() })
    }

    #[inline]
    fn linked(&self, formula: &Formula) -> &Arc<Linked> {
        self.linked[formula.id as usize].get_or_init(|| Arc::new(Linked::new(self, &formula.expr)))
    }
}
