//! What commands answer with, as plain data. `render` turns it into text; serde turns it into JSON.

use crate::base::value::{Measure, Value};
use crate::engine::Run;
use serde::Serialize;
use std::fmt;

/// The answer to a command.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Report {
    /// An empty line, or an `expect` that held.
    Nothing,
    /// Something happened, or was quoted.
    Receipt(Box<Receipt>),
    /// Something to read: `show`, `spells`, `help`, `log`.
    Page(Page),
    /// The answer to `why`.
    Why(Cause),
    /// The answer to `odds` or `simulate`.
    Odds(Box<super::Odds>),
    /// The answer to `compare`.
    Comparison(Box<super::Comparison>),
    /// The answer to `advise`.
    Advice(Box<super::Advice>),
    /// Something that only the program around the table can do.
    Request(Request),
}

/// A value, as JSON and receipts give it.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Datum {
    /// `none`.
    #[default]
    None,
    /// `yes` or `no`.
    YesNo(bool),
    /// A whole number.
    Whole(i64),
    /// One of a system's words, such as `critical_success`.
    Word(String),
    /// Text, a name, or an exact figure as it is written: `3/5`, `10 min`, `2d6`.
    Text(String),
    /// Several values.
    List(Vec<Datum>),
}

impl Datum {
    #[inline]
    pub(super) fn of(run: &Run, value: &Value) -> Self {
        match value {
            Value::Record(_) => Self::Text(run.spoken(value)),
            _ => Self::named(value, &|named| run.name_of(named)),
        }
    }

    #[inline]
    pub(super) fn named(value: &Value, name: &dyn Fn(&Value) -> String) -> Self {
        match value {
            Value::None => Self::None,
            Value::YesNo(yes) => Self::YesNo(*yes),
            Value::Amount(amount, Measure::Plain) if amount.as_whole().is_some() => Self::Whole(amount.parts().0),
            Value::Word(word) => Self::Word(word.to_string()),
            Value::List(items) => Self::List(items.iter().map(|item| Self::named(item, name)).collect()),
            _ => Self::Text(value.spoken(name)),
        }
    }
}

impl fmt::Display for Datum {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::None => f.write_str("none"),
            Self::YesNo(yes) => f.write_str(if *yes { "yes" } else { "no" }),
            Self::Whole(whole) => write!(f, "{whole}"),
            Self::Word(word) => f.write_str(&word.replace('_', " ")),
            Self::Text(text) => f.write_str(text),
            Self::List(items) => {
                let joined = items.iter().map(Self::to_string).collect::<Vec<_>>().join(", ");
                if items.iter().all(|item| matches!(item, Self::Whole(_))) {
                    write!(f, "[{joined}]")
                } else {
                    f.write_str(&joined)
                }
            }
        }
    }
}

/// What happened, in a form that a player can check.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Receipt {
    /// "Aldric casts Shield on Brenna (bonus 4)".
    pub headline: String,
    /// Nothing was rolled or changed.
    pub is_quote: bool,
    /// The figures that the system shows.
    pub lines: Vec<ReceiptLine>,
    /// Dice that belong to no line.
    pub rolls: Vec<Roll>,
    /// Fields that changed.
    pub changes: Vec<Changed>,
    /// Spells that started, were kept up or ended; arrivals; what hooks said.
    pub events: Vec<String>,
    /// Commands that would fit next, ready to type.
    pub offers: Vec<String>,
    /// Rolls that were typed and not needed.
    pub unused_rolls: Vec<String>,
}

impl Receipt {
    /// The value of the line with this name.
    pub fn value(&self, name: &str) -> Option<&Datum> {
        self.lines.iter().find(|line| line.name == name).map(|line| &line.value)
    }
}

/// One figure of a receipt.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct ReceiptLine {
    /// The rule's name.
    pub name: String,
    /// Its value.
    pub value: Datum,
    /// What adds up to it.
    pub parts: Vec<Part>,
    /// The dice behind it.
    pub rolls: Vec<Roll>,
    /// What the system says of it.
    pub note: String,
    /// The house rule that it comes from, where no part says so.
    pub house_rule: Option<String>,
}

/// One part of a figure.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Part {
    /// How much it adds.
    pub amount: Datum,
    /// Why.
    pub reason: String,
    /// The house rule that it comes from.
    pub house_rule: Option<String>,
    /// In a quote, the rungs of its ladder on either side, with their prices.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub rungs: Vec<(Datum, Datum)>,
}

/// One term of dice.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Roll {
    /// Such as `3d6`.
    pub dice: String,
    /// Empty if only the total was typed.
    pub faces: Vec<i64>,
    /// The total, or the count of each kind of face.
    pub total: Datum,
    /// What the total is multiplied by, unless that is 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub factor: Option<Datum>,
    /// The flat amount that is added, with the last term of a roll.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bonus: Option<Datum>,
    /// The total with that factor and bonus.
    pub result: Datum,
    /// The flat amount that is added to the result of a formula, with the last term in it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub later_bonus: Option<Datum>,
    /// What the user called these dice.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub label: Option<String>,
    /// How dice with a modifier or label were read, in plain words.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub read_as: Option<String>,
    /// The value that it was rolled for, or else the step or hook that rolled it.
    pub reason: String,
    /// Whom or what it was for, where one step rolls for several things.
    pub about: Option<String>,
    #[serde(skip)]
    pub(crate) order: u64,
    #[serde(skip)]
    pub(crate) is_fate: bool,
    /// The house rule that it comes from.
    pub house_rule: Option<String>,
}

/// A field that changed.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Changed {
    /// The character, or empty for the scene.
    pub character: String,
    /// The part or running spell, if the field is not the character's own.
    pub part: Option<String>,
    /// What sort of part that is.
    pub part_kind: Option<String>,
    /// The field.
    pub field: String,
    /// Its value before.
    pub from: Datum,
    /// Its value after.
    pub to: Datum,
    /// The step or hook that changed it; empty for the GM.
    pub reason: String,
    /// The house rule that it comes from.
    pub house_rule: Option<String>,
}

/// Something to read.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Page {
    /// Its parts, in order.
    pub sections: Vec<Section>,
    /// For `show`, the same facts by name.
    #[serde(skip_serializing_if = "indexmap::IndexMap::is_empty")]
    pub facts: indexmap::IndexMap<String, Datum>,
}

/// A part of a [`Page`].
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Section {
    /// May be empty.
    pub title: String,
    /// A paragraph; may be empty.
    pub text: String,
    /// Rows whose cells line up.
    pub rows: Vec<Vec<Cell>>,
}

/// A cell of a [`Section`].
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Cell {
    /// Words.
    Text(String),
    /// A pool, drawn as a bar.
    Gauge {
        /// What it holds.
        value: i64,
        /// What it can hold.
        most: i64,
    },
}

impl Section {
    pub(super) fn new(title: impl Into<String>, text: impl Into<String>) -> Self {
        Self { title: title.into(), text: text.into(), rows: Vec::new() }
    }

    pub(super) fn row<const N: usize>(&mut self, cells: [impl ToString; N]) {
        self.rows.push(cells.iter().map(|cell| Cell::Text(cell.to_string())).collect());
    }
}

impl From<Vec<Section>> for Report {
    fn from(sections: Vec<Section>) -> Self {
        Self::Page(Page { sections, ..Page::default() })
    }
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
