//! Something that a character can do.

use super::{Formula, Handler, KindId, Names, Origin, Routine, RuleId, Scope, Shown, SystemId, VariantId};
use crate::base::value::Word;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Subject {
    Nothing,
    Spell { without: Option<RuleId> },
    Entry(Word, KindId),
}

#[derive(Debug)]
pub(crate) struct Action {
    pub name: Word,
    pub doc: String,
    pub system: SystemId,
    pub origin: Origin,
    pub subject: Subject,
    /// The action that it is `like`.
    pub model: Option<Word>,
    /// What the rules call the characters named after `on`.
    pub targets: Option<Word>,
    pub scope: Scope,
    /// The rule in each cell.
    pub cells: Vec<RuleId>,
    /// What `advise` and `compare` look at, and whether more is better.
    pub goals: Vec<(RuleId, bool)>,
    /// The options that `advise` may vary.
    pub advised: Vec<RuleId>,
    pub options: Vec<RuleId>,
    /// The options that have no default.
    pub required: Vec<RuleId>,
    /// Options of house rules that are off.
    pub dormant: Names<VariantId>,
    pub checks: Routine,
    pub steps: Routine,
    /// Its checks and then its steps, in order.
    pub stages: Vec<Stage>,
    pub handlers: Vec<Handler>,
    pub shown: Vec<Shown>,
    pub says: Option<Formula>,
}

/// A check or a step, as `help` tells of it.
#[derive(Debug)]
pub(crate) struct Stage {
    pub name: Word,
    pub doc: String,
    pub is_check: bool,
    pub origin: Origin,
}

impl Action {
    /// `on target`, in the singular, asks for exactly one.
    pub fn has_one_target(&self) -> bool {
        self.targets.is_some_and(|name| name == "target")
    }
}
