//! Energy: figures, ranges, choices, prices for each unit, and shares of another spell's cost.

use super::NUMBER;
use crate::import::draft::Draft;

pub(super) fn to_cast(spell: &mut Draft, text: &str, is_area: bool) -> Option<String> {
    if matches!(text, "none" | "free") { Some("0".into()) } else { energy(spell, text, is_area, "spend") }
}

pub(super) fn to_maintain(spell: &mut Draft, text: &str, is_area: bool) -> Option<String> {
    match text {
        "half" | "h" | "1/2 cast" | "half cost" => Some("half".into()),
        "same" | "s" | "same as cast" | "same cost" => Some("same".into()),
        // Upkeep is paid once for each duration, and a price by the minute may mean another pace.
        _ if pattern!(r"(?:/|per) ?[0-9]* ?(?:sec|min|h|day)").is_match(text) => None,
        _ => energy(spell, text, is_area, "upkeep_spend"),
    }
}

/// `choice` names what the player picks, if the text offers a range or a list.
fn energy(spell: &mut Draft, text: &str, is_area: bool, choice: &str) -> Option<String> {
    if pattern!("^", NUMBER, "$").is_match(text) {
        return Some(text.into());
    }
    if let Some(found) = pattern!(r"^([0-9]{1,9}) ?(?:-|to) ?(?:([0-9]{1,9}) ?x? ?)?magery$").captures(text) {
        let times = found.get(2).map_or(String::new(), |times| format!("{} * ", times.as_str()));
        return Some(spell.choose(choice, &format!("{0}..(max({0}, {times}caster.talent_with(spell)))", &found[1])));
    }
    if let Some(domain) = alternatives(text) {
        return Some(spell.choose(choice, &domain));
    }
    if let Some(found) = pattern!(r"^([0-9]{1,9}) ?(?:minimum|min|\+|or more)$").captures(text) {
        return Some(spell.choose(choice, &format!("whole {}..", &found[1])));
    }
    if let Some(found) = pattern!(r"^any multiple of ([0-9]{1,9})$").captures(text) {
        return Some(format!("{} * {}", &found[1], spell.choose("multiple", "whole 1..")));
    }
    // "2 moon, 4 torch, 6 day"
    if pattern!(r"^[0-9]{1,9} [a-z]+(?:, [0-9]{1,9} [a-z]+)+$").is_match(text)
        && !text.contains("min")
        && !text.contains("max")
    {
        let figures: Vec<&str> = text.split(", ").filter_map(|item| item.split(' ').next()).collect();
        return Some(spell.choose(choice, &figures.join(" | ")));
    }
    if let Some(found) = pattern!(r"^(.+?)[ ,;/]*\(?min(?:imum)?\.? ([0-9]{1,9})\)?$").captures(text) {
        // The least is for the whole spell, and an area's cost is for each yard of radius.
        let least = if is_area { format!("{} / radius", &found[2]) } else { found[2].into() };
        return Some(format!("max({}, {least})", price(spell, &found[1], is_area)?));
    }
    if let Some(found) = pattern!(r"^(.+?)[;,] max ([0-9]{1,9}) (?:yards|yds?)$").captures(text) {
        spell.choose("yards", &format!("number 0..{}", &found[2]));
        return price(spell, &found[1], is_area).filter(|price| price.contains("yards"));
    }
    if let Some(found) = pattern!("^(", NUMBER, r") ?\+ ?(.+)$").captures(text) {
        return Some(format!("{} + {}", &found[1], price(spell, &found[2], is_area)?));
    }
    price(spell, text, is_area)
}

/// The type of "1-4", "1 or 3" and "2/4/6".
pub(super) fn alternatives(text: &str) -> Option<String> {
    if let Some(found) = pattern!(r"^([0-9]{1,9}) ?(?:-|to) ?([0-9]{1,9})$").captures(text) {
        let [low, high] = [&found[1], &found[2]].map(str::parse::<u32>);
        return (low.ok()? < high.ok()?).then(|| format!("{}..{}", &found[1], &found[2]));
    }
    let is_list =
        pattern!(r"^[0-9]{1,9}(?:(?: ?/ ?[0-9]{1,9}){2,}|(?:, [0-9]{1,9})*(?:,? or [0-9]{1,9})+)$").is_match(text);
    let figures = text.split(|letter: char| !letter.is_ascii_digit()).filter(|figure| !figure.is_empty());
    is_list.then(|| figures.collect::<Vec<_>>().join(" | "))
}

fn price(spell: &mut Draft, text: &str, is_area: bool) -> Option<String> {
    // Two bare numbers are a fraction only in an area spell; elsewhere "4/2" may be a cost and its upkeep.
    if pattern!("^", NUMBER, "$").is_match(text) || (is_area && pattern!(r"^1/[1-9][0-9]{0,5}$").is_match(text)) {
        return Some(text.into());
    }
    if let Some(share) = of_another_spell(spell, text) {
        return Some(share);
    }
    let rate = pattern!("^(?:(1/[1-9][0-9]{0,5}) per |(", NUMBER, r") ?(?:/|per |for each |for every ) ?)(.+)$");
    if let Some(found) = rate.captures(text) {
        let rate = found.get(1).or(found.get(2))?.as_str();
        return match &found[3] {
            "area" | "yard radius" | "yd radius" | "yard of radius" if is_area => Some(rate.into()),
            unit => Some(times(rate, &units(spell, unit)?)),
        };
    }
    // "30xcapacity", "1 x TL x lbs", "time modifier"
    let (rate, rest) = pattern!("^(", NUMBER, r") ?x ?(.+)$").captures(text).map_or(("1", text), |found| {
        let [rate, rest] = found.extract().1;
        (rate, rest)
    });
    let factors = rest.split(" x ").map(|factor| {
        let is_bare_unit = rest == text && !factor.ends_with("modifier");
        quantity(factor).filter(|_| !is_bare_unit).map(|(name, domain)| spell.choose(name, domain))
    });
    Some(times(rate, &factors.collect::<Option<Vec<_>>>()?.join(" * ")))
}

/// "Half countered spell", "200xspell cost", "maint cost of lent spell".
fn of_another_spell(spell: &mut Draft, text: &str) -> Option<String> {
    let found = pattern!(
        r"^(?:(half) |(1/[1-9][0-9]{0,5})(?:th|rd)? |([0-9]{1,9}) ?x ?|same as )?(maint(?:enance)? )?",
        r"(?:spell cost|(?:cost of )?(?:subject|underlying|[a-z]+ed|lent|stolen) spell)$"
    )
    .captures(text)?;
    let rate =
        if found.get(1).is_some() { "1/2" } else { found.get(2).or(found.get(3)).map_or("1", |rate| rate.as_str()) };
    let name = if found.get(4).is_some() { "other_upkeep" } else { "other_cost" };
    Some(times(rate, &spell.choose(name, "whole 0..")))
}

pub(super) fn times(rate: &str, count: &str) -> String {
    if rate == "1" { count.into() } else { format!("{rate} * {count}") }
}

/// How many times a price for "lb" or "50 lbs" is due. A part of several units counts as all of them.
pub(super) fn units(spell: &mut Draft, text: &str) -> Option<String> {
    if let Some(dice) = text.strip_suffix("xcone width") {
        return Some(format!("{} * {}", units(spell, dice)?, spell.choose("cone_width", "whole 1..")));
    }
    if pattern!(r"^1?d(?:[+-][0-9])?$").is_match(text) {
        return Some(spell.choose("dice", "whole 1.."));
    }
    let found = pattern!(r#"^([+-])?([1-9][0-9]{0,8})? ?([a-z$"].*)$"#).captures(text)?;
    let (name, domain) = quantity(&found[3])?;
    let name = spell.choose(name, domain);
    Some(match found.get(2).map(|size| size.as_str()) {
        None | Some("1") => name,
        Some(size) => format!("round_up({name} / {size})"),
    })
}

/// The choice that counts a unit, and its type. Words that only describe the unit may follow it.
fn quantity(text: &str) -> Option<(&'static str, &'static str)> {
    const COUNTED: &str = "whole 1..";
    const MEASURED: &str = "number 0..";
    let more_arithmetic = pattern!(r"[0-9(),;+=]|\b(?:or|per|plus|times|x|min|max|minimum|maximum|double|half|if)\b");
    let (first, rest) = text.split_once([' ', '/']).unwrap_or((text, ""));
    // "rads/hr" is one unit, but "lb/day" would be two prices.
    if more_arithmetic.is_match(rest) || (text.contains('/') && text != "rads/hr") {
        return None;
    }
    let second = rest.split(' ').next().unwrap_or_default();
    Some(match (first.trim_end_matches('.').trim_end_matches('s'), second) {
        ("cu" | "cubic", "ft" | "foot" | "feet") => ("cubic_feet", MEASURED),
        ("cu" | "cubic", "yd" | "yds" | "yard" | "yards") => ("cubic_yards", MEASURED),
        ("sq" | "square", "ft" | "foot" | "feet") => ("square_feet", MEASURED),
        ("sq" | "square", "yd" | "yds" | "yard" | "yards") => ("square_yards", MEASURED),
        ("yd" | "yard", "radius") => ("radius_yards", COUNTED),
        ("time", "modifier") => ("time_modifier", "whole 0.."),
        ("$", "value") => ("dollars", MEASURED),
        ("lb" | "pound", _) => ("pounds", MEASURED),
        ("kg", _) => ("kilograms", MEASURED),
        ("ton", _) => ("tons", MEASURED),
        ("gal" | "gallon", _) => ("gallons", MEASURED),
        ("quart", _) => ("quarts", MEASURED),
        ("\"" | "inch" | "inche", _) => ("inches", MEASURED),
        ("ft" | "foot" | "feet", _) => ("feet", MEASURED),
        ("yd" | "yard", _) => ("yards", MEASURED),
        ("mile", _) => ("miles", MEASURED),
        ("rad", _) => ("rads", MEASURED),
        ("hex" | "hexe", _) => ("hexes", COUNTED),
        ("sec" | "second", _) => ("seconds", COUNTED),
        ("min" | "minute", _) => ("minutes", COUNTED),
        ("hr" | "hour", _) => ("hours", COUNTED),
        ("day", _) => ("days", COUNTED),
        ("year", _) => ("years", COUNTED),
        ("meal", _) => ("meals", COUNTED),
        ("die" | "dice", _) => ("dice", COUNTED),
        ("subject" | "person" | "target" | "creature", _) => ("people", COUNTED),
        ("capacity", _) => ("capacity", COUNTED),
        ("tl", _) => ("tech_level", COUNTED),
        ("pt" | "point" | "level" | "st" | "dx" | "iq" | "ht" | "hp" | "fp" | "dr" | "db" | "sm" | "cp", _) => {
            ("amount", COUNTED)
        }
        _ => return None,
    })
}
