//! The errors of `import`.

#![cfg(feature = "import")]

use crate::base::code::Code;
use crate::base::diagnostic::series;
use crate::base::problem::{ProblemKind, Words};
use crate::import::problems::{CannotImport, ImportError};

const UPGRADE: &str = "open it in a GCS of the 4 series, save it, and import the saved file";

impl ProblemKind for CannotImport {
    fn words(&self) -> Words {
        let cause = self.cause.words();
        Words { message: format!("cannot import {}: {}", self.file, cause.message), ..cause }
    }
}

impl ProblemKind for ImportError {
    fn words(&self) -> Words {
        match self {
            Self::Empty => refusal("it is empty"),
            Self::MalformedJson(error) => refusal(format!("it is not well-formed JSON: {error}")),
            Self::Markup => refusal("it is XML or HTML").help("GCS files, the 5e SRD as JSON, and CSV can be imported"),
            Self::GcsXml => refusal("it is a GCS file in the old XML format").help(UPGRADE),
            Self::GcsVersionOne => refusal("it is a GCS file in JSON version 1, and 2 to 5 can be read").help(UPGRADE),
            Self::GcsVersion { version } => {
                refusal(format!("its version is {version}, and GCS versions 2 to 5 can be read"))
            }
            Self::EmptyGcs => refusal("it holds no spells and no character")
                .help("import a GCS spell list (.spl) or character (.gcs)"),
            Self::EmptyJson => refusal("it is JSON, but holds no spells").help(
                "import a GCS file, or the SRD's list of spells; `spell_slots` already has the slots of each level",
            ),
            Self::NoSystem { examples: [first, second] } => {
                let help = format!(
                    "add `--system {first}`, `--system {second}`, or `--system NAME --beside FILE` for one of your own"
                );
                refusal("a spreadsheet does not say which system its spells belong to").help(help)
            }
            Self::MalformedSystem { examples: [plain, with_variant] } => {
                refusal(format!("`--system` takes a name, such as `{plain}` or `\"{with_variant}\"`"))
            }
            Self::NoRows => refusal("it has no rows"),
            Self::NoSpellRows => refusal("it has no row with both a name and another cell"),
            Self::UnclosedQuote { line } => refusal(format!("a quote in the row at line {line} is never closed")),
            Self::TooManyCells { line, cells, columns } => {
                refusal(format!("line {line} has {cells} cells, and there are {columns} columns"))
                    .help("put quotes around a cell that holds the separator, or name every column")
            }
            Self::UnknownField { field, system } => refusal(format!("a spell has no field `{field}` in {system}")),
            Self::UnknownColumn { column } => refusal(format!("it has no column `{column}`")),
            Self::NoHeader { first_row, required } => {
                let columns = required.join(",");
                let first = first_row.first().map_or("", String::as_str);
                refusal(format!("no header names a field; the first row is {}", headings(first_row))).help(format!(
                    "if it has no header, name its columns in order, as in `--columns {columns},skip`; \
                     if it has, add `--map \"{first:.30}=name\"`"
                ))
            }
            Self::RivalColumns { first, second, field, are_alike } => {
                let words = refusal(format!("the columns `{first}` and `{second}` could both be `{field}`"));
                match are_alike {
                    true => words.help("rename one of them in the file"),
                    false => {
                        words.help(format!("choose one: `--map \"{first}={field}\"` or `--map \"{second}={field}\"`"))
                    }
                }
            }
            Self::MissingColumn { field, header } => {
                refusal(format!("no column gives `{field}`; the columns are {}", headings(header)))
                    .help(format!("add `--map \"COLUMN={field}\"`"))
            }
            Self::DoubtfulColumn { heading, field } => {
                refusal(format!("the column `{heading}` may or may not be `{field}`"))
                    .help(format!("add `--map \"{heading}={field}\"`, or `--map \"{heading}=skip\"`"))
            }
        }
    }
}

fn refusal(why: impl Into<String>) -> Words {
    Words::new(Code::Import, why)
}

/// Cut short, since a row that is no header may hold whole paragraphs.
fn headings(row: &[String]) -> String {
    series(row.iter().take(30).map(|heading| format!("`{heading:.30}`")), "and")
}
