//! A view, laid out in words.

use super::{Datum, View};
use serde::Serialize;

/// Something to read.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Page {
    /// Its parts, in order.
    pub sections: Vec<Section>,
    /// For `show`, the same facts by name.
    #[serde(skip_serializing_if = "indexmap::IndexMap::is_empty")]
    pub facts: indexmap::IndexMap<String, Datum>,
    /// The data that the sections tell.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub view: Option<Box<View>>,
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
    pub(crate) fn new(title: impl Into<String>, text: impl Into<String>) -> Self {
        Self { title: title.into(), text: text.into(), rows: Vec::new() }
    }

    pub(crate) fn row<const N: usize>(&mut self, cells: [impl Into<String>; N]) {
        self.rows.push(cells.into_iter().map(|cell| Cell::Text(cell.into())).collect());
    }
}
