//! Turns other programs' files into `.spell` text. This is the one part of the Rust that knows any game.

/// A regular expression that is compiled once.
macro_rules! pattern {
    ($($piece:expr),+) => {{
        static PATTERN: std::sync::LazyLock<regex::Regex> =
            std::sync::LazyLock::new(|| regex::Regex::new(&[$($piece),+].concat()).expect("the pattern is sound"));
        &*PATTERN
    }};
}

mod book;
mod cells;
mod draft;
mod gcs;
mod gurps;
pub(crate) mod problems;
mod slots;
mod spreadsheet;
mod srd;
mod summary;

pub use summary::Summary;

use crate::base::diagnostic::Diagnostic;
use crate::base::problem::Problem;
use crate::base::source::{Source, Sources};
use crate::library::Library;
use problems::{CannotImport, ImportError};
use serde_json::Value as Json;

/// What a file does not say of itself.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The system of a spreadsheet's spells, as it is written after `use`.
    pub system: Option<String>,
    /// Columns of a spreadsheet, each with its field or `skip`.
    pub map: Vec<(String, String)>,
    /// The fields of a spreadsheet that has no header.
    pub columns: Vec<String>,
    /// Files that the result will be loaded with. Their systems may be used, and their spells are not written again.
    pub beside: Vec<Source>,
}

/// The result of an import.
#[derive(Clone, Debug)]
pub struct Imported {
    /// A spell file that passes `check`.
    pub text: String,
    /// What was taken, and what was not.
    pub summary: Summary,
}

/// Reads a GCS spell list or character, the spells of the 5e SRD, or a spreadsheet. Its extension or its content says which.
pub fn import(source: &Source, options: &Options) -> Result<Imported, Vec<Diagnostic>> {
    let text = source.text().trim_start_matches('\u{FEFF}');
    let fail = |problem: Problem| {
        let problem = problem.within(|cause| CannotImport { file: source.name().into(), cause });
        vec![problem.locate(Sources { files: &[], command: None })]
    };
    let load = |text: &str| {
        let own = Source::new("the imported text", text);
        Library::load(options.beside.iter().cloned().chain([own]).collect())
    };
    let extension = source.name().rsplit_once('.').map(|(_, extension)| extension.to_lowercase());
    let opening = text.trim_start().chars().next().map(|first| match extension.as_deref() {
        Some("json" | "spl" | "gcs") if first != '<' => '{',
        Some("csv" | "tsv") => ',',
        _ => first,
    });
    let mut book = match opening {
        None => Err(Problem::of(ImportError::Empty)),
        Some('<') => Err(gcs::xml(text)),
        Some('{' | '[') => {
            let json: Json =
                serde_json::from_str(text).map_err(|error| fail(Problem::of(ImportError::MalformedJson(error))))?;
            if json.get("version").is_some() {
                gcs::read(&json)
            } else {
                srd::read(
                    &json,
                    &cells::Fields::of(&Library::load(vec![Source::new("srd", "use spell_slots")])?, srd::SYSTEM),
                )
            }
        }
        Some(_) => {
            let system = spreadsheet::system(options).map_err(fail)?;
            // Only the rules are loaded: other files may amend or know the very spells that are to come.
            let own = Source::new("--system", format!("use {system}"));
            let library = Library::load(
                options.beside.iter().filter(|file| defines_rules(file)).cloned().chain([own]).collect(),
            )?;
            spreadsheet::read(text, system, &cells::Fields::of(&library, system), options)
        }
    }
    .map_err(fail)?;
    book.leave_out_known(&options.beside);
    let imported = book.finish(source.name());
    load(&imported.text)?;
    Ok(imported)
}

fn defines_rules(file: &Source) -> bool {
    use crate::syntax::ast::Declaration::{Group, System, Variant};
    book::declarations(file).iter().any(|declaration| matches!(declaration, System(_) | Variant { .. } | Group(_)))
}

/// A JSON text or number as text; anything else is empty.
fn text_of(json: &Json) -> String {
    match json {
        Json::String(text) => text.trim().into(),
        Json::Number(number) => number.to_string(),
        _ => String::new(),
    }
}

/// The items of a JSON list. One value is a list of one.
fn items_of(json: &Json) -> &[Json] {
    match json {
        Json::Array(items) => items,
        Json::Null => &[],
        one => std::slice::from_ref(one),
    }
}
