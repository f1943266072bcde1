//! The habits of 5th edition spell lists, turned into the fields of `spell_slots`.

use super::cells::{Cells, Fields, dice, flag, items, prose};
use super::draft::{Draft, indented, tidy};
use super::text_of;
use serde_json::Value as Json;

/// Columns that stand for one component each.
pub(super) const COMPONENT_COLUMNS: [(&str, &str); 3] = [("verbal", "V"), ("somatic", "S"), ("has_material", "M")];

pub(super) fn write(spell: &mut Draft, mut cells: Cells, fields: &Fields) {
    // "(ritual)" turns up in names, levels and schools.
    let ritual = pattern!(r"(?i) *[(\[]ritual[)\]]");
    let mut is_ritual = false;
    let others = cells.iter_mut().filter(|(field, _)| matches!(field.as_str(), "level" | "school" | "ritual"));
    for text in others.map(|(_, text)| text).chain([&mut spell.name]) {
        is_ritual |= ritual.is_match(text);
        *text = ritual.replace_all(text, "").into();
    }
    if is_ritual || cells.get("ritual").is_some_and(|text| text.eq_ignore_ascii_case("ritual")) {
        cells.insert("ritual".into(), "yes".into());
    }
    reword(&mut cells);
    components(spell, &mut cells);
    // A blank is not the same as an action or an instant.
    let blank = ["time", "duration"].map(|field| (field, cells.get(field).is_none_or(|text| text.trim().is_empty())));
    let damage = cells.get("damage").and_then(|text| serde_json::from_str::<Json>(&text.replace('\'', "\"")).ok());
    let damage = damage.filter(Json::is_object).inspect(|_| _ = cells.shift_remove("damage"));
    fields.write(spell, &cells);
    for (field, is_blank) in blank {
        if is_blank {
            spell.ask(field, "");
        }
    }
    if let Some(damage) = damage {
        write_damage(spell, &damage, !cells.contains_key("damage_type"));
    }
    if let Some(material) =
        cells.get("material").filter(|_| !cells.contains_key("price") && !cells.contains_key("consumed_price"))
    {
        prices(spell, &prose(material));
    }
}

/// Puts the usual phrases in words that the fields' types read. Anything else stays as it is.
fn reword(cells: &mut Cells) {
    let words = |cells: &Cells, field| cells.get(field).map(|text| tidy(text).to_lowercase()).unwrap_or_default();
    let level = words(cells, "level");
    if let Some(found) = pattern!(r"^(?:cantrip|(?:level )?([0-9])(?:st|nd|rd|th)?(?:[ -]level)?)$").captures(&level) {
        cells.insert("level".into(), found.get(1).map_or("0", |level| level.as_str()).into());
    }
    let time = words(cells, "time");
    if let Some(found) = pattern!(r"^(?:1 |one )?(action|bonus action|reaction)(,.*)?$").captures(&time) {
        cells.insert("time".into(), found[1].into());
        if let Some(trigger) = found.get(2).filter(|trigger| trigger.len() > 1) {
            *cells.entry("notes".into()).or_default() += &format!(" Cast as a {}{}", &found[1], trigger.as_str());
        }
    }
    let duration = words(cells, "duration");
    if let Some(found) =
        pattern!(r"^(concentration,? )?(?:up to )?(?:(one|[0-9]{1,6}) ([a-z]+)\.?|(.+))$").captures(&duration)
    {
        if found.get(1).is_some() {
            cells.insert("concentration".into(), "yes".into());
        }
        if let (Some(count), Some(unit)) = (found.get(2), found.get(3)) {
            let count = count.as_str().parse().unwrap_or(1);
            let is_rounds = matches!(unit.as_str(), "round" | "rounds");
            cells.insert(
                "duration".into(),
                if is_rounds { format!("{} s", 6 * count) } else { format!("{count} {}", unit.as_str()) },
            );
        }
    }
    if let Some(found) = pattern!(r"^(self|touch) \((.+)\)$").captures(&words(cells, "range")) {
        cells.insert("range".into(), found[1].into());
        cells.entry("area".into()).or_insert(found[2].into());
    }
    let save = words(cells, "save");
    if pattern!("^(?:strength|dexterity|constitution|intelligence|wisdom|charisma)(?: save)?$").is_match(&save) {
        cells.insert("save".into(), save[..3].into());
    }
}

/// Gathers "V, S, M (a feather)", or a column for each letter.
fn components(spell: &mut Draft, cells: &mut Cells) {
    let listed = cells.get("components").cloned().unwrap_or_default();
    let mut letters = match pattern!(r"(?s)^([VSM, ]*M) *\((.*)\)\.?$").captures(listed.trim()) {
        Some(found) => {
            cells.entry("material".into()).or_insert(found[2].into());
            items(&found[1])
        }
        None => items(&listed),
    };
    if let [run] = &letters[..]
        && pattern!("^[VSM ]+$").is_match(run)
    {
        letters = run.split("").map(str::trim).filter(|letter| !letter.is_empty()).map(String::from).collect();
    }
    // A column called "material" may hold only a tick.
    if cells.get("material").is_some_and(|text| !text.is_empty() && (text == "M" || flag(text).is_some())) {
        let tick = cells.shift_remove("material").unwrap_or_default();
        cells.insert("has_material".into(), tick);
    }
    for (column, letter) in COMPONENT_COLUMNS {
        match cells.shift_remove(column).map(|text| (flag(&text), text)) {
            Some((is_ticked, text)) if is_ticked == Some(true) || text.eq_ignore_ascii_case(letter) => {
                letters.push(letter.into())
            }
            Some((None, text)) => spell.note(letter, &text),
            _ => {}
        }
    }
    cells.insert("components".into(), letters.join(", "));
}

/// Prices are only in the prose. Those before the word "consume" are consumed, and the rest are kept.
fn prices(spell: &mut Draft, material: &str) {
    let text = tidy(material).to_lowercase();
    let consumed_until = text.rfind("consum").unwrap_or(0);
    let mut totals = [0_u64; 2];
    let mut is_unclear =
        pattern!(r"(?:gp|gold pieces) each|each item|(?:not|n't|never) (?:be )?consum").is_match(&text);
    for found in pattern!(r"([0-9][0-9,. ]*?) ?(gp|gold pieces|sp|cp|pp)\b").captures_iter(&text) {
        let is_consumed = found.get(0).is_some_and(|price| price.start() < consumed_until);
        let is_gold = found[2].starts_with('g') && pattern!(r"^[0-9]{1,6}(?:,[0-9]{3})?$").is_match(&found[1]);
        let price = found[1].replace(',', "").parse().ok().filter(|_| is_gold);
        is_unclear |= price.is_none() || (!is_consumed && consumed_until > 0 && totals[1] == 0);
        totals[usize::from(is_consumed)] += price.unwrap_or(1);
    }
    for (field, total) in ["price", "consumed_price"].into_iter().zip(totals).filter(|(_, total)| *total > 0) {
        if is_unclear {
            spell.ask(field, material);
        } else if pattern!(r"\b(?:for each|per)\b").is_match(&text) {
            let sets = spell.choose("sets", "whole 1..");
            spell.set(field, format!("{total} * {sets}"));
        } else {
            spell.set(field, total);
        }
    }
}

/// The SRD's record of a spell's damage.
pub(super) fn write_damage(spell: &mut Draft, damage: &Json, with_type: bool) {
    match (damage.get("damage_at_slot_level"), damage.get("damage_at_character_level")) {
        (Some(table), _) => write_dice(spell, "damage", "slot", table),
        (_, Some(table)) => write_dice(spell, "damage", "caster.level", table),
        _ if damage.is_null() || damage.get("damage_type").is_some() => {}
        _ => spell.ask("damage", &damage.to_string()),
    }
    if with_type {
        spell.set_text("damage_type", &text_of(&damage["damage_type"]["name"]));
    }
}

/// A table of dice by level. Each row holds until the next.
pub(super) fn write_dice(spell: &mut Draft, field: &str, key: &str, table: &Json) {
    let row = |(level, text): (&String, &Json)| {
        let text = text_of(text);
        let code = match text.strip_suffix("MOD").and_then(|rest| rest.trim_end().strip_suffix('+')) {
            Some(rest) => format!("{} + caster.ability_bonus", dice(rest)?),
            None => dice(&text)?,
        };
        Some((level.parse::<u8>().ok()?, code))
    };
    spell.read(field, &table.to_string(), |_| {
        let rows: std::collections::BTreeMap<u8, String> = table.as_object()?.iter().map(row).collect::<Option<_>>()?;
        let rows: Vec<_> = rows.into_iter().collect();
        let lines = rows.iter().enumerate().map(|(index, (level, code))| match rows.get(index + 1) {
            None => format!("{level}..: {code}"),
            Some((next, _)) if next - level == 1 => format!("{level}: {code}"),
            Some((next, _)) => format!("{level}..{}: {code}", next - 1),
        });
        match rows.as_slice() {
            [] => None,
            [(_, only)] => Some(only.clone()),
            _ => Some(format!("cases {key} {{\n{}}}", indented(lines))),
        }
    });
}
