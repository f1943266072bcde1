//! A language for tabletop spells and magic systems.
//!
//! Load a [`Library`] from text, sit a [`Table`] down at it, and give it commands.
//! The table touches no file, terminal or clock, so it can live inside a game or a chat bot.
//!
//! ```
//! use spellwright::{Datum, Library, Source, Table};
//!
//! let text = r#"
//!     use gurps
//!     spell "Light" { cost: 1; duration: 1 min }
//!     character "Ada" { magery: 1; knows "Light": 14 }
//! "#;
//! let library = Library::load(vec![Source::new("ada.spell", text)]).expect("the file is sound");
//! let mut table = Table::new(&library, 7);
//! table.command("cast Light rolled 9")?;
//! assert_eq!(table.value("Ada.fatigue")?, Datum::Whole(9));
//! # Ok::<(), spellwright::Error>(())
//! ```

#![warn(missing_docs)]

#[cfg(feature = "terminal")]
mod app;
mod base;
mod command;
mod compile;
mod engine;
mod game;
pub mod ide;
#[cfg(feature = "import")]
pub mod import;
mod ir;
mod library;
mod odds;
mod query;
pub mod render;
mod report;
mod save;
mod script;
mod syntax;
mod table;

#[cfg(feature = "terminal")]
#[doc(hidden)]
pub use app::cli;
pub use base::diagnostic::{Diagnostic, Location};
pub use base::dice::Shown;
pub use base::limits;
pub use base::source::Source;
pub use command::{Action, Completions};
pub use library::{Library, ScriptReader};
pub use report::*;
pub use syntax::format::format;
pub use table::{Prepared, Reading, Table, TestOutcome, run_tests};
