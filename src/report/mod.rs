//! What commands answer with, as plain data. `render` words it, and serde turns it into JSON.

mod book;
mod datum;
mod decision;
mod error;
mod event;
mod form;
mod notice;
mod odds;
mod page;
mod receipt;
mod view;

pub use book::{Book, Card, Prospect};
pub use datum::{Datum, Fact};
pub use decision::{Decided, Decision};
pub use error::{Error, ErrorKind};
pub use event::{Deed, Event, Lasting, RecordName};
pub use form::{Form, Input, InputKind, Member, MemberKind, Subject, Targets, Usage};
pub use notice::{Lost, Notice, OpenError, Recap, RuleText};
pub use odds::{Advice, Comparison, ComparisonRow, Distribution, Figure, MeanOver, Measured, Odds};
pub use page::{Cell, Page, Section};
pub use receipt::{Changed, Part, Receipt, ReceiptLine, Roll};
pub use view::{
    CharacterState, Gauge, Held, HouseRule, LearningPath, Lesson, Log, Outlook, Pools, RecordView, RuleSet, Running,
    SheetLine, SheetView, SpellList, SpellRow, StateOfPlay, SystemState, TimeLeft, Topic, View,
};

use serde::Serialize;

/// The answer to a command.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Report {
    /// An empty line, or an `expect` that held.
    Nothing,
    /// Something happened, or was quoted.
    Receipt(Box<Receipt>),
    /// Nothing has happened yet: someone must decide. Only a table that was told to ask gives this.
    Decision(Box<Decision>),
    /// Something to read: `show`, `spells`, `help`, `log`.
    Page(Page),
    /// The answer to `why`.
    Why(Cause),
    /// The answer to `odds` or `simulate`.
    Odds(Box<Odds>),
    /// The answer to `compare`.
    Comparison(Box<Comparison>),
    /// The answer to `advise`.
    Advice(Box<Advice>),
    /// Something that only the program around the table can do.
    Request(Request),
}

impl From<Receipt> for Report {
    fn from(receipt: Receipt) -> Self {
        Self::Receipt(Box::new(receipt))
    }
}

impl Report {
    /// A receipt of one line.
    pub fn saying(headline: impl Into<String>) -> Self {
        Receipt { headline: headline.into(), ..Receipt::default() }.into()
    }
}

/// A value, where its rule is written, and the values behind it.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Cause {
    /// The rule or field.
    pub name: String,
    /// What the sum that it is a term of calls it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub label: Option<String>,
    /// `None` if it needs a roll that was not made.
    pub value: Option<Datum>,
    /// Such as "typed", "rolled" or "default".
    pub source: Option<String>,
    /// The house rule that wrote it.
    pub house_rule: Option<String>,
    /// `file:line`.
    pub place: Option<String>,
    /// What it was worked out from.
    pub inputs: Vec<Cause>,
}

/// What a command asks of the program that holds the table, since the table touches no files.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "request", rename_all = "snake_case")]
pub enum Request {
    /// Leave.
    Quit,
    /// Read the library's files again.
    Reload,
    /// Add a spell to one of the user's files, then reload.
    WriteSpell {
        /// The spell's name.
        name: String,
        /// Its system.
        system: String,
        /// The `spell` as it is written.
        text: String,
        /// The file that was asked for, if any.
        file: Option<String>,
        /// The file that defines the caster.
        home: Option<String>,
    },
    /// Write a report to a file, in the form that its extension names.
    Export {
        /// The file.
        file: String,
        /// What to write.
        report: Box<Report>,
    },
}
