//! Why a file cannot be imported, as data. `render::errors::import` has the words.

use crate::base::problem::Problem;

/// Names the file in which `cause`, an [`ImportError`], was found.
#[derive(Debug)]
pub(crate) struct CannotImport {
    pub file: String,
    pub cause: Problem,
}

#[derive(Debug)]
pub(crate) enum ImportError {
    Empty,
    MalformedJson(serde_json::Error),
    Markup,
    GcsXml,
    GcsVersionOne,
    GcsVersion {
        version: serde_json::Value,
    },
    EmptyGcs,
    EmptyJson,
    /// The examples come from here, since `render` knows no game.
    NoSystem {
        examples: [&'static str; 2],
    },
    MalformedSystem {
        examples: [&'static str; 2],
    },
    NoRows,
    NoSpellRows,
    UnclosedQuote {
        line: u64,
    },
    TooManyCells {
        line: u64,
        cells: usize,
        columns: usize,
    },
    UnknownField {
        field: String,
        system: String,
    },
    UnknownColumn {
        column: String,
    },
    NoHeader {
        first_row: Vec<String>,
        required: Vec<String>,
    },
    /// Two columns give one field. With `are_alike`, `--map` cannot tell their headings apart.
    RivalColumns {
        first: String,
        second: String,
        field: String,
        are_alike: bool,
    },
    MissingColumn {
        field: String,
        header: Vec<String>,
    },
    DoubtfulColumn {
        heading: String,
        field: String,
    },
}
