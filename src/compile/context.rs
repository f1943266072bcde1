//! Where an expression stands, and so what it may read and do.

use crate::base::value::{RecordId, Word};
use crate::ir::{ActionId, KindId, Origin, RuleId, SystemId, Type};
use std::sync::Arc;

/// Where an expression stands, which decides what it may do.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Place {
    /// Pure: no dice are rolled.
    Rule,
    Step,
    /// A field of a spell.
    Spell,
    /// A spell's plain effect.
    Effect,
    /// A field of a character, or an option as typed.
    Constant,
    Command,
}

impl Place {
    pub fn may_roll(self) -> bool {
        matches!(self, Self::Step | Self::Effect | Self::Command)
    }

    pub fn is_in_spell(self) -> bool {
        matches!(self, Self::Spell | Self::Effect)
    }
}

#[derive(Clone)]
pub(crate) struct Context {
    pub system: SystemId,
    pub place: Place,
    pub origin: Origin,
    pub action: Option<ActionId>,
    pub this: Option<KindId>,
    pub previous: Option<RuleId>,
    pub choices: Vec<(Word, Type)>,
    /// What a message calls the value being checked: "the cost of Shield".
    pub about: Option<(Word, Arc<str>)>,
}

impl Context {
    pub fn new(system: SystemId, place: Place) -> Self {
        Self { system, place, origin: None, action: None, this: None, previous: None, choices: Vec::new(), about: None }
    }
}

/// Who is at the table, for commands.
pub(crate) trait People {
    fn named(&self, name: Word) -> Option<(RecordId, KindId)>;
    fn actor(&self) -> Option<(RecordId, KindId)>;
    fn names(&self) -> Vec<String>;
}
