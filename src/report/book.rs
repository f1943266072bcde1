//! A library as a book for players.

use super::{Datum, Figure, Outlook};
use indexmap::IndexMap;
use serde::Serialize;

/// What `export` writes.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Book {
    /// Always [`Book::MAKER`].
    pub made_by: &'static str,
    /// The rules that it was worked out under.
    pub rules: Vec<String>,
    /// Whose costs and odds it gives.
    pub character: Option<String>,
    /// The field that sorts spells into schools, if one does.
    pub grouped_by: Option<String>,
    /// In order of system and name.
    pub spells: Vec<Card>,
}

impl Book {
    /// Stands near the top of every form of a book, so that an export can be told from a file of the user's.
    pub const MAKER: &'static str = "spellwright export";
}

/// One spell.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Card {
    /// Its name.
    pub name: String,
    /// Its system.
    pub system: String,
    /// What it does.
    pub description: String,
    /// Its choices, fields and parts: each a value, or a formula as it is written.
    pub fields: IndexMap<String, Datum>,
    /// The fields that take words or names, defaults included, for filtering by.
    pub tags: IndexMap<String, Vec<String>>,
    /// Its `requires` as text, cut so that each spell in it stands alone, with that spell's place in the book.
    pub requires: Vec<(String, Option<usize>)>,
    /// The places in the book of the spells that it may call for.
    pub builds_on: Vec<usize>,
    /// For the chosen character.
    pub prospect: Option<Prospect>,
}

/// What a spell would take of one character, at its smallest choices.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Prospect {
    /// It is one of theirs.
    pub is_own: bool,
    /// The figures of its quote, or why it would be refused.
    pub outlook: Outlook,
    /// The same in words.
    pub quote: String,
    /// The chance or mean of each of its system's goals.
    pub odds: Vec<(String, Figure)>,
}
