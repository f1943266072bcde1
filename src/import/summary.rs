//! The count that ends every import.

use crate::base::diagnostic::counted;
use indexmap::IndexMap;
use std::fmt;

/// What an import took, and what it did not.
#[derive(Clone, Debug, Default)]
pub struct Summary {
    /// The character, if the file held one.
    pub character: Option<String>,
    /// Spells that need nothing but their choices.
    pub whole: Vec<String>,
    /// Spells that need a figure from the GM, each with the fields that ask.
    pub asking: Vec<(String, Vec<String>)>,
    /// The new names of spells whose own was blank or taken.
    pub renamed: Vec<String>,
    /// Each reason for leaving something out, and what it applied to.
    pub left_out: IndexMap<String, Vec<String>>,
    /// Columns that match no field. Their cells are in each spell's `notes`.
    pub noted_columns: Vec<String>,
    /// Fields that no column of a spreadsheet gives.
    pub free_fields: Vec<String>,
}

impl Summary {
    pub(super) fn leave_out(&mut self, why: &str, what: &str) {
        self.left_out.entry(why.into()).or_default().push(what.into());
    }
}

fn some_of(names: &[String]) -> String {
    const SHOWN: usize = 4;
    match names.len() {
        count if count > SHOWN + 1 => format!("{} and {} more", names[..SHOWN].join(", "), count - SHOWN),
        _ => names.join(", "),
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if let Some(name) = &self.character {
            writeln!(f, "Character: {name}")?;
        }
        writeln!(f, "Taken whole: {}", counted(self.whole.len(), "spell"))?;
        writeln!(f, "Needing a figure from the GM: {}", counted(self.asking.len(), "spell"))?;
        let mut by_field: IndexMap<&String, Vec<String>> = IndexMap::new();
        for (name, fields) in &self.asking {
            for field in fields {
                by_field.entry(field).or_default().push(name.clone());
            }
        }
        for (field, names) in &by_field {
            writeln!(f, "  {field} ({}): {}", names.len(), some_of(names))?;
        }
        if !self.renamed.is_empty() {
            writeln!(
                f,
                "Renamed, as the name was blank or taken ({}): {}",
                self.renamed.len(),
                some_of(&self.renamed)
            )?;
        }
        if let Some(first) = self.noted_columns.first() {
            writeln!(f, "Columns that match no field, kept in `notes`: {}", self.noted_columns.join(", "))?;
            writeln!(f, "  fields that have no column: {}", self.free_fields.join(", "))?;
            writeln!(f, "  to place one, add `--map \"{first}=FIELD\"`; to drop it, `--map \"{first}=skip\"`")?;
        }
        writeln!(f, "Left out:{}", if self.left_out.is_empty() { " nothing" } else { "" })?;
        self.left_out.iter().try_for_each(|(why, names)| writeln!(f, "  {why} ({}): {}", names.len(), some_of(names)))
    }
}
