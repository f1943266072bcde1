//! The spells of the D&D 5e System Reference Document, in the JSON of the 5e-bits database.

use super::book::Book;
use super::cells::{Cells, Fields};
use super::draft::Draft;
use super::problems::ImportError;
use super::{items_of, slots, text_of};
use crate::base::problem::Problem;
use serde_json::Value as Json;

pub(super) const SYSTEM: &str = "spell_slots";

/// Each field, and its key in the file.
const KEYS: [(&str, &str); 13] = [
    ("description", "desc"),
    ("level", "level"),
    ("school", "school"),
    ("classes", "classes"),
    ("time", "casting_time"),
    ("range", "range"),
    ("duration", "duration"),
    ("concentration", "concentration"),
    ("ritual", "ritual"),
    ("components", "components"),
    ("material", "material"),
    ("attack", "attack_type"),
    ("higher_level", "higher_level"),
];

pub(super) fn read(file: &Json, fields: &Fields) -> Result<Book, Problem> {
    let is_spell =
        |row: &&Json| row.get("name").is_some() && ["casting_time", "school"].iter().any(|key| row.get(key).is_some());
    // A list of spells may be wrapped in an object, under any key.
    let wrapped =
        file.as_object().filter(|_| !is_spell(&file)).and_then(|object| object.values().find(|value| value.is_array()));
    let rows = items_of(wrapped.unwrap_or(file));
    if !rows.iter().any(|row| is_spell(&row)) {
        return Err(Problem::of(ImportError::EmptyJson));
    }
    let mut book = Book::new(SYSTEM);
    for (number, row) in (1..).zip(rows) {
        if is_spell(&row) {
            book.add(spell(row, fields));
        } else {
            book.summary.leave_out("items that are not spells", &format!("item {number}"));
        }
    }
    Ok(book)
}

/// A value as a cell would hold it.
fn cell(json: &Json) -> String {
    match json {
        Json::Bool(flag) => flag.to_string(),
        Json::Array(items) => items.iter().map(cell).collect::<Vec<_>>().join("\n"),
        Json::Object(record) => record.get("name").map_or_else(|| json.to_string(), text_of),
        _ => text_of(json),
    }
}

fn spell(row: &Json, fields: &Fields) -> Draft {
    let mut spell = Draft::named(&text_of(&row["name"]));
    let mut cells: Cells = KEYS.iter().map(|&(field, key)| (field.into(), cell(&row[key]))).collect();
    cells.insert("save".into(), cell(&row["dc"]["dc_type"]));
    if let Some(area) = row.get("area_of_effect").filter(|area| area.is_object()) {
        cells.insert("area".into(), format!("{}-foot {}", cell(&area["size"]), cell(&area["type"])));
    }
    slots::write(&mut spell, cells, fields);
    slots::write_damage(&mut spell, &row["damage"], true);
    if !row["heal_at_slot_level"].is_null() {
        slots::write_dice(&mut spell, "healing", "slot", &row["heal_at_slot_level"]);
    }
    if row["dc"]["dc_success"] == "half" {
        spell.note("", "A save halves the damage");
    }
    spell.note("Subclasses", &cell(&row["subclasses"]).replace('\n', ", "));
    spell
}
