//! Which spells a character's Magery helps with.

use super::character::Trait;
use super::{filled, name_of, notes_of};
use crate::base::value::fold;
use crate::import::Summary;
use crate::import::draft::tidy;
use rustc_hash::FxHashMap;
use serde_json::Value as Json;

/// The most modifiers that are read of one trait. Each trait in a folder has a copy of the folder's.
pub(super) const MODIFIERS: usize = 32;

/// The colleges of a sheet's spells, by folded name.
type Colleges = FxHashMap<String, String>;

#[derive(PartialEq)]
pub(super) enum Reach {
    All,
    College(String),
    /// It is limited by college, but the sheet does not plainly name one.
    Unclear,
}

/// `name` is folded.
pub(super) fn is_named(name: &str) -> bool {
    name.split(|letter: char| !letter.is_alphabetic()).any(|word| word == "magery")
}

/// GCS has a modifier "One College", with the college in its notes. People also type that into the name or the notes.
pub(super) fn reach(magery: &Trait, colleges: &Colleges, summary: &mut Summary) -> Reach {
    if magery.modifiers.len() > MODIFIERS {
        return Reach::Unclear;
    }
    let mut limits = vec![in_name(&name_of(magery.row), colleges), in_text(&notes_of(magery.row), colleges)];
    for modifier in &magery.modifiers {
        // A placeholder is filled from the modifier in some versions, and from the trait in others.
        let fill = |text: String| tidy(&filled(magery.row, &Json::String(text)));
        let name = fill(name_of(modifier));
        match in_text(&format!("{name} {}", fill(notes_of(modifier))), colleges) {
            Reach::All if fold(&name).contains("college") => limits.push(Reach::Unclear),
            Reach::All => summary.leave_out("modifiers of Magery that no rule reads", &name),
            limit => limits.push(limit),
        }
    }
    limits.retain(|limit| *limit != Reach::All);
    limits.dedup();
    if limits.len() > 1 { Reach::Unclear } else { limits.pop().unwrap_or(Reach::All) }
}

/// "Fire Magery" may be for that college, or be a style's name for ordinary Magery.
fn in_name(name: &str, colleges: &Colleges) -> Reach {
    let folded = fold(name);
    let rest = folded.replace("magery", "");
    let rest = rest.trim_matches(|letter: char| !letter.is_alphabetic());
    match in_text(name, colleges) {
        Reach::All if folded.contains("college") || colleges.contains_key(rest) => Reach::Unclear,
        reach => reach,
    }
}

fn in_text(text: &str, colleges: &Colleges) -> Reach {
    let text = tidy(text);
    let Some(words) = pattern!(r"(?i)\b(?:one|single|1)[ -]college(?: only)?\b").find(&text) else { return Reach::All };
    let college = text[words.end()..].trim_matches([' ', ':', ',', '-', '(', ')', '.']);
    if let Some(known) = colleges.get(&fold(college)) {
        return Reach::College(known.clone());
    }
    // Anything else may be several colleges, a remark, or a placeholder that was never filled.
    let is_one_name = pattern!(r"^\w+(?:[ -]\w+| & \w+)?$").is_match(college);
    if is_one_name { Reach::College(college.into()) } else { Reach::Unclear }
}
