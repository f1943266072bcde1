//! What a command did, in a form that a player can check.

use super::{Datum, Decided, Deed, Event};
use crate::base::dice::Keep;
use serde::Serialize;

/// What happened, in a form that a player can check.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Receipt {
    /// The deed in words: "Aldric casts Shield on Brenna (bonus 4)".
    pub headline: String,
    /// What was done.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub deed: Option<Deed>,
    /// Nothing was rolled or changed.
    pub is_quote: bool,
    /// The figures that the system shows.
    pub lines: Vec<ReceiptLine>,
    /// Dice that belong to no line.
    pub rolls: Vec<Roll>,
    /// The decisions that were made, in order.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub decisions: Vec<Decided>,
    /// Fields that changed.
    pub changes: Vec<Changed>,
    /// Spells that started, were kept up or ended; arrivals; what hooks said.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub happenings: Vec<Event>,
    /// The same in sentences. With no deed, the first is the headline instead.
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
    /// The error that kept it from being worked out.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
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
    /// Such as `3d6`; or for a draw, `draw 5 of 13`.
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
    /// It is one of so many totals, of which some are kept.
    #[serde(skip)]
    pub(crate) kept_among: Option<(Keep, usize)>,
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
