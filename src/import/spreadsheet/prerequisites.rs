//! A column of prerequisites, as a `requires` line. What cannot be read goes into the notes.

use crate::base::value::fold;
use crate::import::cells::{Fields, items};
use crate::import::draft::{Draft, literal};
use crate::import::gurps::magery;
use rustc_hash::FxHashSet;

/// Stands among a system's fields for such a column.
pub(super) const REQUIRES: &str = "requires";

/// `names` are the sheet's spells, folded.
pub(super) fn write(spell: &mut Draft, text: &str, colleges: &[String], names: &FxHashSet<String>, fields: &Fields) {
    let one = |text: &str| {
        let level = pattern!(r"^(?:magery|m) ?([1-9])\+?$").captures(&fold(text)).map(|found| found[1].to_owned());
        let level = level.filter(|_| fields.system == "gurps");
        let magery = level.map(|level| magery::test(colleges, Some(&format!(">= {level}"))));
        names.contains(&fold(text)).then(|| literal(text)).or(magery)
    };
    let either =
        |text: &str| Some(format!("({})", text.split(" or ").map(one).collect::<Option<Vec<_>>>()?.join(" or ")));
    let needs = items(text).into_iter().filter(|need| !matches!(fold(need).as_str(), "none" | "-" | "—"));
    let mut code = Vec::new();
    let mut words = Vec::new();
    for need in needs {
        match one(&need).or_else(|| either(&need)) {
            Some(read) => code.push(read),
            None => words.push(need),
        }
    }
    // In "A, B, or C" no one of them is needed, and so none may be asked for.
    if words.iter().any(|need| fold(need).starts_with("or ")) {
        return spell.note("Requires", text);
    }
    spell.note("Also requires", &words.join(", "));
    if !code.is_empty() {
        spell.push(format!("{REQUIRES} {}", code.join(" and ")));
    }
}
