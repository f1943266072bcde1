//! The lines of a campaign. `docs/campaigns.md` has the format.

use super::portable::{Address, Portable};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

pub(crate) const FORMAT: u32 = 2;
pub(super) const MAGIC: &str = "campaign";
/// The names of the slots in `engine::world`.
pub(super) const TABLE_FIELDS: [&str; crate::engine::world::SLOTS] = ["clock", "actor", "rules", "last spell number"];

#[derive(Serialize, Deserialize)]
pub(super) struct Header {
    pub spellwright: String,
    pub format: u32,
    /// As text, because many readers of JSON lose the low bits of a large number.
    #[serde(default)]
    pub seed: String,
}

/// Any line after the header that is no turn.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Entry {
    Undo(usize),
    Redo(usize),
    /// The lines after this one are of a later format than the header's.
    Format(u32),
    /// Facts that are new or changed, and `null` for those that no longer hold.
    Library(BTreeMap<String, Option<Fact>>),
}

/// Something about the library as the game last saw it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub(super) enum Fact {
    Text(String),
    Names(Vec<String>),
    /// What a sheet has for each field that it writes.
    Sheet(BTreeMap<String, String>),
}

#[derive(Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct SavedTurn {
    pub turn: usize,
    /// For the log only. It is never run again.
    pub command: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub told: Option<String>,
    /// The generator's position afterwards.
    pub dice: u64,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub made: Vec<Made>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub set: Vec<Set>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub temporary: Vec<InForce>,
}

/// A creature, part or running spell that play made.
#[derive(Serialize, Deserialize)]
pub(super) struct Made {
    pub id: String,
    /// `creature`, or the kind of part or entry.
    pub kind: String,
    pub name: String,
    /// What a creature is a copy of.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub from: Option<String>,
    /// The system of a creature that is a copy of nothing.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub system: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub owner: Option<Address>,
}

/// A field's own value.
#[derive(Serialize, Deserialize)]
#[serde(untagged)]
pub(super) enum Set {
    To(Address, String, Portable),
    Default(Address, String),
    /// Format 1 only: a running spell, and one change that it makes to a field.
    Temporary(Address, Address, String, Change),
}

/// A field, and the changes on it of each spell named. They are saved apart from its own value, so that an edit of
/// the sheet shows through them, and a spell that the library loses takes nothing else with it.
#[derive(Serialize, Deserialize)]
pub(super) struct InForce(pub Address, pub String, pub Vec<(Address, Option<Change>)>);

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Change {
    Add(Portable),
    Take(Portable),
    Set(Portable),
}
