//! A character: scores, pools, traits, and each spell at the level that the sheet gives.

use super::magery::{self, MODIFIERS, Reach};
use super::{colleges_of, is_folder, leaves, name_of, notes_of, spell, whole};
use crate::base::value::fold;
use crate::import::book::Book;
use crate::import::draft::{Draft, literal, tidy};
use crate::import::{Summary, items_of, text_of};
use indexmap::IndexMap;
use serde_json::Value as Json;

/// Each trait's name and levels, by folded name.
type Traits = IndexMap<String, (String, Option<i64>)>;

/// A trait, with its modifiers and those of the folders that it is in.
pub(super) struct Trait<'a> {
    pub row: &'a Json,
    pub modifiers: Vec<&'a Json>,
}

pub(super) fn read(file: &Json, spells: &[&Json], book: &mut Book) {
    let name = tidy(&text_of(&file["profile"]["name"]));
    let mut character = Draft::named(if name.is_empty() { "Unnamed character" } else { &name });
    let (traits, one_college) = traits(file, spells, &mut book.summary);
    scores(file, &mut character, book);
    let levels = |is_it: fn(&str) -> bool| {
        traits.iter().filter(|(name, _)| is_it(name)).map(|(_, (_, level))| level.unwrap_or(0).max(0)).max()
    };
    let magery = levels(magery::is_named);
    if let Some(magery) = magery {
        character.set("magery", magery);
    }
    // A sheet that gives a spell a level has some way to cast it, though it may go by any name.
    let casts = spells.iter().any(|row| whole(&row["calc"]["level"]).is_some());
    if magery.is_some()
        || levels(|name| name.starts_with("power investiture") || name.contains("bardic talent")).is_some()
    {
        character.set("mage", "yes");
    } else if casts && one_college.is_empty() {
        book.summary
            .leave_out("being a mage, as no trait says so; `amend` with `mage: yes` if they are", &character.name);
    }
    for (college, level) in one_college.values() {
        character.push(format!("one_college {}: {}", literal(college), level.unwrap_or(0).max(0)));
    }
    pools(file, &traits, &mut character);
    for (name, level) in traits.values() {
        character.push(format!("trait {}{}", literal(name), level.map_or(String::new(), |level| format!(": {level}"))));
    }
    known_spells(spells, &mut character, book);
    for part in ["skills", "equipment"].into_iter().filter(|part| !items_of(&file[part]).is_empty()) {
        book.summary.leave_out("parts of the sheet that no rule reads", part);
    }
    book.character = Some(character);
}

fn gather<'a>(rows: &'a Json, inherited: &[&'a Json], found: &mut Vec<Trait<'a>>) {
    for row in items_of(rows).iter().filter(|row| row["disabled"] != true) {
        let mut modifiers = inherited.to_vec();
        leaves(&row["modifiers"], &mut modifiers);
        modifiers.truncate(MODIFIERS + 1);
        if is_folder(row) { gather(&row["children"], &modifiers, found) } else { found.push(Trait { row, modifiers }) }
    }
}

/// The traits, and apart from them the levels of Magery for each single college.
fn traits(file: &Json, spells: &[&Json], summary: &mut Summary) -> (Traits, Traits) {
    let mut found = Vec::new();
    gather(file.get("traits").unwrap_or(&file["advantages"]), &[], &mut found);
    let colleges = spells.iter().flat_map(|row| colleges_of(row)).map(|college| (fold(&college), college)).collect();
    let mut traits = Traits::new();
    let mut one_college = Traits::new();
    for own in found {
        let row = own.row;
        let name = tidy(&name_of(row));
        // A level of 0 is left out of the file.
        let is_levelled = row["can_level"] == true || row.get("points_per_level").is_some() || fold(&name) == "magery";
        let level = whole(&row["levels"]).or(is_levelled.then_some(0));
        let reach = if magery::is_named(&fold(&name)) { magery::reach(&own, &colleges, summary) } else { Reach::All };
        let (list, name) = match reach {
            Reach::All => (&mut traits, name),
            Reach::College(college) => (&mut one_college, college),
            Reach::Unclear => {
                summary.leave_out("Magery whose college is unclear; `amend` with `one_college \"NAME\": LEVEL`", &name);
                continue;
            }
        };
        if !name.is_empty() {
            let (_, total) = list.entry(fold(&name)).or_insert((name, None));
            *total = level.map(|level| level + total.unwrap_or(0)).or(*total);
        }
    }
    (traits, one_college)
}

fn scores(file: &Json, character: &mut Draft, book: &mut Book) {
    let figure = |id: &str, key: &str| {
        items_of(&file["attributes"])
            .iter()
            .find(|score| score["attr_id"] == id)
            .map(|score| whole(&score["calc"][key]))
    };
    let mut missing = |id| book.summary.leave_out("scores that the sheet gives no figure for", id);
    for id in ["st", "dx", "iq", "ht", "will"] {
        figure(id, "value").flatten().map_or_else(|| missing(id), |value| character.set(id, value));
    }
    for (id, field) in [("fp", "fatigue"), ("hp", "hits")] {
        match figure(id, "value") {
            Some(Some(most)) => {
                let most = most.max(0);
                character.set(&format!("max_{field}"), most);
                if let Some(now) = figure(id, "current").flatten().filter(|&now| now < most) {
                    character.set(field, if id == "fp" { now.max(-most) } else { now });
                }
            }
            None if id == "fp" && !items_of(&file["attributes"]).is_empty() => character.set("max_fatigue", 0),
            _ => missing(id),
        }
    }
}

/// Pools other than FP and HP pay for spells as a stone does. Only an Energy Reserve is known to refill.
fn pools(file: &Json, traits: &Traits, character: &mut Draft) {
    let mut pools: IndexMap<String, (String, i64, i64)> = IndexMap::new();
    for pool in items_of(&file["attributes"]) {
        let id = text_of(&pool["attr_id"]);
        let figures = &pool["calc"];
        let (Some(most @ 1..), Some(now)) = (whole(&figures["value"]), whole(&figures["current"])) else { continue };
        let setting = items_of(&file["settings"]["attributes"]).iter().find(|setting| setting["id"] == *id);
        let names = setting.into_iter().flat_map(|setting| [&setting["full_name"], &setting["name"]]);
        let name = names.map(|name| tidy(&text_of(name))).find(|name| !name.is_empty()).unwrap_or(id.to_uppercase());
        if !matches!(id.as_str(), "fp" | "hp" | "") {
            let name = if id == "er" { "Energy Reserve".into() } else { name };
            pools.insert(fold(&name), (name, most, now.clamp(0, most)));
        }
    }
    let is_reserve = |key: &String| key.starts_with("energy reserve");
    if !pools.keys().any(is_reserve) {
        for (key, (name, level)) in traits.iter().filter(|(key, _)| is_reserve(key)) {
            pools.extend(level.filter(|&level| level > 0).map(|level| (key.clone(), (name.clone(), level, level))));
        }
    }
    for (key, (name, most, now)) in &pools {
        let mut stone = Draft::named(name);
        stone.set("capacity", most);
        if now < most {
            stone.set("charge", now);
        }
        stone.set("recharges", "no");
        if is_reserve(key) {
            stone.set("reserve", "yes");
        }
        character.push(stone.written("stone"));
    }
}

fn known_spells(rows: &[&Json], character: &mut Draft, book: &mut Book) {
    for row in rows {
        // Two rows of one name may differ in level, so each is a spell of its own.
        let spell = spell(row, book);
        let mut known = Draft::named(&book.add_apart(spell));
        let Some(level) = whole(&row["calc"]["level"]) else {
            book.summary.leave_out("skill in spells that the sheet gives no level", &known.name);
            continue;
        };
        known.set("skill", level);
        if let Some(points @ 1..) = whole(&row["points"]) {
            known.set("points", points);
        }
        known.note("", &notes_of(row));
        character.push(known.written("knows"));
    }
}
