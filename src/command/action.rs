//! An action that a program builds from parts.

use super::tree::{ActionLine, Given, Name, Setting};
use crate::base::dice::Shown;
use crate::base::value::quoted;
use crate::report::Datum;
use std::fmt;

/// An action built from parts, so that no name or value can be mistaken for part of the command.
#[derive(Clone, Debug)]
pub struct Action(pub(crate) ActionLine);

impl Action {
    /// An action of the system, such as `cast`.
    pub fn new(name: &str) -> Self {
        Self(ActionLine::bare(Name::built(name)))
    }

    /// Its spell.
    pub fn spell(mut self, name: &str) -> Self {
        self.0.subject = Some(Name::built(name));
        self
    }

    /// Adds a target.
    pub fn on(mut self, target: &str) -> Self {
        self.0.targets.push(Name::built(target));
        self
    }

    /// Sets an option. Give a word, a fraction or a figure with a unit as a [`Datum::Word`].
    pub fn option(mut self, name: &str, value: impl Into<Datum>) -> Self {
        self.0.settings.retain(|earlier| !earlier.name.text.eq_ignore_ascii_case(name));
        self.0.settings.push(Setting { name: Name::built(name), value: Given::Built(value.into()) });
        self
    }

    /// Adds what real dice showed.
    pub fn rolled(mut self, shown: Shown) -> Self {
        self.0.rolls.shown.push(shown);
        self
    }
}

/// As a command.
impl fmt::Display for Action {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let written = |name: &Name| quoted(&name.text);
        f.write_str(&super::print::line(&self.0, &written))
    }
}
