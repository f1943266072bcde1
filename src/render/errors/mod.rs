//! The words of every error: one file for each layer's kinds.

#[cfg(feature = "terminal")]
mod app;
mod command;
mod compile;
mod engine;
mod game;
mod import;
mod library;
#[cfg(not(feature = "hooks"))]
mod no_hooks;
mod query;
#[cfg(feature = "hooks")]
mod script;
mod syntax;
mod value;

use crate::base::diagnostic::series;
use crate::base::problem::{Choices, Fix, Hint};

impl Hint for Choices {
    fn words(&self) -> String {
        format!("choose from {}", series(self.0.iter().map(|name| format!("`{name}`")), "or"))
    }
}

impl Hint for Fix {
    fn words(&self) -> String {
        let why = if self.is_spaced_name { "a name has no spaces: " } else { "" };
        format!("{why}did you mean `{}`?", self.meant)
    }
}
