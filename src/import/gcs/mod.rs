//! Spell lists and characters of GURPS Character Sheet, by Richard A. Wilkes: JSON versions 2 to 5.

mod character;
mod magery;
mod prerequisites;

use super::book::Book;
use super::draft::Draft;
use super::gurps::{self, Listing};
use super::problems::ImportError;
use super::{items_of, text_of};
use crate::base::problem::Problem;
use serde_json::Value as Json;

pub(super) fn xml(text: &str) -> Problem {
    let is_gcs = text.contains("<character") || text.contains("<spell_list");
    Problem::of(if is_gcs { ImportError::GcsXml } else { ImportError::Markup })
}

pub(super) fn read(file: &Json) -> Result<Book, Problem> {
    match whole(&file["version"]) {
        Some(2..=5) => {}
        Some(..2) => return Err(Problem::of(ImportError::GcsVersionOne)),
        _ => return Err(Problem::of(ImportError::GcsVersion { version: file["version"].clone() })),
    }
    let is_character = file.get("profile").is_some() || file.get("attributes").is_some();
    let mut rows = Vec::new();
    leaves(&file[if file.get("rows").is_some() { "rows" } else { "spells" }], &mut rows);
    let mut book = Book::new("gurps with fourth_edition");
    let (spells, others): (Vec<&Json>, Vec<_>) = rows.into_iter().partition(|row| is_spell(row));
    if spells.is_empty() && !is_character {
        return Err(Problem::of(ImportError::EmptyGcs));
    }
    for row in others {
        book.summary.leave_out("rows that are not spells", &name_of(row));
    }
    if is_character {
        character::read(file, &spells, &mut book);
    } else {
        for row in spells {
            let mut spell = spell(row, &mut book);
            spell.set_text("description", &notes_of(row));
            book.add(spell);
        }
    }
    Ok(book)
}

/// Every row that is no folder, at any depth. What is switched off is passed over.
fn leaves<'a>(rows: &'a Json, found: &mut Vec<&'a Json>) {
    for row in items_of(rows).iter().filter(|row| row["disabled"] != true) {
        if is_folder(row) { leaves(&row["children"], found) } else { found.push(row) }
    }
}

fn is_folder(row: &Json) -> bool {
    let is_marked = match row["type"].as_str() {
        Some(kind) => kind.ends_with("_container"),
        None => row["id"].as_str().is_some_and(|id| id.starts_with(char::is_uppercase)),
    };
    is_marked || !items_of(&row["children"]).is_empty()
}

fn is_spell(row: &Json) -> bool {
    match (row["type"].as_str(), row["id"].as_str()) {
        (Some(kind), _) => kind.ends_with("spell"),
        (None, Some(id)) if id.starts_with(['p', 'r']) => true,
        _ => row.get("casting_cost").is_some() || row.get("spell_class").is_some(),
    }
}

/// Older versions write some numbers as text.
fn whole(json: &Json) -> Option<i64> {
    text_of(json).parse::<f64>().ok().filter(|number| number.abs() < 1e9).map(|number| number.floor() as i64)
}

/// A text of a row, with its `@placeholders@` filled in.
fn filled(row: &Json, text: &Json) -> String {
    let text = text_of(text);
    if row.get("replacements").is_none() {
        return text;
    }
    let fill = |found: &regex::Captures| row["replacements"][&found[1]].as_str().unwrap_or(&found[0]).to_owned();
    pattern!("@([^@]+)@").replace_all(&text, fill).into()
}

fn name_of(row: &Json) -> String {
    filled(row, &row["name"])
}

fn notes_of(row: &Json) -> String {
    filled(row, row.get("local_notes").unwrap_or(&row["notes"]))
}

fn colleges_of(row: &Json) -> Vec<String> {
    let colleges = items_of(&row["college"]).iter().map(|college| filled(row, college));
    colleges.filter(|college| !college.is_empty()).collect()
}

/// What every copy of a spell shares, whoever knows it.
fn spell(row: &Json, book: &mut Book) -> Draft {
    let text = |key: &str| filled(row, &row[key]);
    let mut spell = Draft::named(&text("name"));
    spell.qualifier = text(if spell.name.is_empty() { "reference" } else { "power_source" });
    spell.note("Page", &text("reference"));
    spell.set_texts("college", &colleges_of(row));
    match text("difficulty").to_lowercase().rsplit('/').next().unwrap_or_default() {
        "h" | "" => {}
        "vh" => spell.set("difficulty", "very_hard"),
        _ => spell.note("Difficulty", &text("difficulty")),
    }
    let mut listing = Listing {
        class: text("spell_class"),
        resist: text("resist"),
        cost: text("casting_cost"),
        upkeep: text("maintenance_cost"),
        time: text("casting_time"),
        duration: text("duration"),
    };
    if spell.name.eq_ignore_ascii_case("Recover Energy") {
        listing.class = "recovery".into();
    }
    gurps::write(&mut spell, &listing);
    prerequisites::write(&mut spell, row, &mut book.summary);
    if !items_of(&row["weapons"]).is_empty() {
        book.summary.leave_out("weapon statistics, which no rule reads", &spell.name);
    }
    spell
}
