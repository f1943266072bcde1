//! The one evaluator. It knows the IR and the state, and nothing of syntax, terminals or any game.
//!
//! An [`Eval`] reads, within a budget. A [`Run`] is that and the right to write, through the journal. All else is a
//! pass over one of the two, with data of its own.

mod action;
mod budget;
mod builtins;
mod chance;
mod clock;
mod collections;
mod conditions;
mod decisions;
mod drawing;
mod entry;
mod error;
mod eval;
mod explain;
mod fault;
mod handlers;
mod holding;
mod kept;
mod link;
mod lookup;
mod machine;
mod memory;
mod moving;
mod options;
mod place;
mod reactions;
mod read;
mod records;
pub(crate) mod reset;
mod rolling;
mod roster;
mod run;
mod schedule;
mod state;
mod steps;
mod stored;
mod temporary;
mod trace;
mod watch;
mod write;

pub(crate) use action::{Call, Choosable};
pub(crate) use chance::Rolled;
pub(crate) use conditions::is_watched;
pub(crate) use decisions::{Answer, Answers, Decided, Decisions, OpenReply, Reply, Undecided};
pub(crate) use drawing::Bag;
pub(crate) use error::{Asker, ChanceError, Example, HandlerFailed, LimitError, Needed, Refusal, RuleError};
pub(crate) use eval::Eval;
pub(crate) use explain::{Derivation, Provenance};
pub(crate) use fault::{Fault, FaultKind, Outcome, if_known, unless_unknown};
pub(crate) use handlers::{Firing, Handling, Occasion};
pub(crate) use kept::Kept;
pub(crate) use link::Linked;
pub(crate) use machine::{Focus, Frame, Machine, Note};
pub(crate) use memory::Memory;
pub(crate) use rolling::Roller;
#[cfg(feature = "hooks")]
pub(crate) use roster::Roster;
pub(crate) use roster::{Newcomers, Pattern};
pub(crate) use run::Run;
pub(crate) use state::{Change, Mark, Record, State, Undone, WORLD, world};
pub(crate) use steps::{execute, start_on, write_to};
pub(crate) use stored::{Changes, Stored, Temporary};
pub(crate) use temporary::remove_changes;
pub(crate) use watch::{Read, take_reads};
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
    /// The same with tracing, for those that have been explained.
    traced: OnceLock<Box<[OnceLock<Box<Linked>>]>>,
    scripts: Arc<dyn Scripts>,
    itself: Weak<Self>,
}

impl Engine {
    pub fn new(program: Program, scripts: Arc<dyn Scripts>) -> Arc<Self> {
        let linked = (0..program.formula_count).map(|_| OnceLock::new()).collect();
        Arc::new_cyclic(|itself| Self { program, linked, traced: OnceLock::new(), scripts, itself: itself.clone() })
    }

    fn traced(&self, formula: &Formula) -> &Linked {
        let all = self.traced.get_or_init(|| self.linked.iter().map(|_| OnceLock::new()).collect());
        all[formula.id as usize].get_or_init(|| Box::new(Linked::traced(self, &formula.expr)))
    }

    #[inline]
    pub fn linked(&self, formula: &Formula) -> &Arc<Linked> {
        self.linked[formula.id as usize].get_or_init(|| Arc::new(Linked::new(self, &formula.expr)))
    }
}
