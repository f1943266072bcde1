//! Where an expression stands, and so what it may read and do.

use crate::base::value::{RecordId, SheetId, Word};
use crate::ir::{ActionId, KindId, Local, Origin, RuleId, Surroundings, SystemId, Type};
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
    /// In a spell's effect: the actions that trigger it.
    pub triggers: Vec<ActionId>,
    pub this: Option<KindId>,
    /// The spell whose formula or effect this is.
    pub spell: Option<SheetId>,
    /// It reacts to an event, and `target` is whom that reached.
    pub hears: bool,
    pub previous: Option<RuleId>,
    pub choices: Vec<(Word, Type)>,
    /// What a message calls the value being checked: "the cost of Shield".
    pub about: Option<(Word, Arc<str>)>,
}

impl Context {
    pub fn new(system: SystemId, place: Place) -> Self {
        Self {
            system,
            place,
            origin: None,
            action: None,
            triggers: Vec::new(),
            this: None,
            spell: None,
            hears: false,
            previous: None,
            choices: Vec::new(),
            about: None,
        }
    }

    pub fn of(surroundings: &Surroundings) -> Self {
        let Surroundings { system, origin, action, triggers, this, spell, is_in_effect, hears, choices, .. } =
            surroundings.clone();
        let place = if is_in_effect { Place::Effect } else { Place::Step };
        Self { system, place, origin, action, triggers, this, spell, hears, choices, previous: None, about: None }
    }

    pub fn with_locals(&self, locals: Vec<(Word, Local, Type)>) -> Surroundings {
        let Self { system, place, origin, action, triggers, this, spell, hears, choices, .. } = self.clone();
        Surroundings {
            system,
            origin,
            action,
            triggers,
            this,
            spell,
            is_in_effect: place == Place::Effect,
            hears,
            choices,
            locals,
        }
    }
}

/// Who is at the table, for commands.
pub(crate) trait People {
    fn named(&self, name: Word) -> Option<(RecordId, KindId)>;
    fn actor(&self) -> Option<(RecordId, KindId)>;
    fn names(&self) -> Vec<String>;
}
