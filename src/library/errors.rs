//! What loading and proofreading find, as data.

use crate::base::problem::Problem;
use crate::base::value::{Value, Word};
use std::sync::Arc;

#[derive(Debug)]
pub(crate) enum LoadError {
    TooLarge {
        file: String,
    },
    UnknownBook(Arc<str>),
    /// `why` is what the reader of scripts said, if the library was given one.
    UnreadScript {
        name: Arc<str>,
        why: Option<String>,
    },
    /// A system, house rule or group.
    DefinedTwice(Word),
    UnknownSystem(Word),
    UnknownHouseRule {
        system: Word,
        name: Word,
    },
    NoSystem {
        sheet: Arc<str>,
        systems: Vec<String>,
    },
}

/// Advice for a system that is not shipped.
#[derive(Debug)]
pub(crate) struct GiveSystemFile;

/// `lacking` holds the parts of a requirement that are not met, as they are written.
#[derive(Debug)]
pub(crate) enum Warning {
    RulesDisagree {
        files: [String; 2],
        system: Word,
    },
    CannotSwitchOn {
        house_rule: Word,
        obstacle: Problem,
    },
    /// The user has declared a name that a shipped system gained later.
    NameGivesWay {
        system: Word,
        name: Word,
        new_name: Word,
    },
    Unused(Word),
    NeverTriggered(Word),
    /// The field of a table with statements.
    NeverFollowed(Word),
    /// In the words of a system's `warn`.
    Declared(String),
    /// `field` says how long the spell lasts.
    NeverRunning {
        spell: Arc<str>,
        field: Word,
    },
    TableOverlap(Value),
    TableGaps(Vec<Gap>),
    UnknownSpell(String),
    Unlearnable {
        spell: Arc<str>,
        lacking: Vec<String>,
    },
    UnmetRequirement {
        character: Arc<str>,
        spell: Arc<str>,
        lacking: Vec<String>,
    },
    NoOrder {
        character: Arc<str>,
        spell: Arc<str>,
        lacking: Vec<String>,
    },
}

/// Keys for which a table has no row.
#[derive(Debug)]
pub(crate) enum Gap {
    Word(Word),
    Wholes { first: i64, last: i64 },
    Between(Value, Value),
}
