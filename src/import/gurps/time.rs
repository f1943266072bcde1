//! Casting times and durations.

use super::NUMBER;
use super::cost::{alternatives, times, units};
use crate::base::value::{Measure, Value, unit};
use crate::import::draft::{Draft, literal};

/// The unit in its usual spelling, so that copies of a spell come out alike.
fn time_unit(word: &str) -> Option<String> {
    let (size, measure) = unit::named(word.trim_end_matches('.')).filter(|unit| unit.1 == Measure::Time)?;
    Value::Amount(size, measure).to_string().strip_prefix("1 ").map(String::from)
}

fn amount(figure: &str, unit: &str) -> String {
    let is_plural = figure != "1" && !figure.contains('/') && !matches!(unit, "s" | "min");
    format!("{figure} {unit}{}", if is_plural { "s" } else { "" })
}

/// "10 sec", "1-3 sec" or "1 sec/lb". `choice` names what the player picks.
fn length(spell: &mut Draft, text: &str, choice: &str) -> Option<String> {
    let found =
        pattern!(r"^([0-9][0-9./ -]*?|[0-9]+ (?:to|or) [0-9]+) ?([a-z]+\.?)(?: ?(?:/|per ) ?(.+))?$").captures(text)?;
    let figure = &found[1];
    let unit = time_unit(&found[2])?;
    let each = match pattern!("^(?:", NUMBER, "|1/[1-9])$").is_match(figure) {
        true => amount(figure, &unit),
        false => format!("{} * 1 {unit}", spell.choose(choice, &alternatives(figure)?)),
    };
    let count = match found.get(3).map(|per| per.as_str()) {
        None => return Some(each),
        Some("cost" | "energy") => "base_cost".into(),
        Some("yard radius" | "yd radius" | "area") => "radius".into(),
        Some(per) => match pattern!(r"^([1-9][0-9]{0,5}) base cost$").captures(per) {
            Some(found) => format!("round_up(spell.cost / {})", &found[1]),
            None => units(spell, per)?,
        },
    };
    Some(times(&count, &each))
}

pub(super) fn to_cast(spell: &mut Draft, text: &str) -> Option<String> {
    if matches!(text, "instant" | "instantaneous" | "none") {
        return Some("0 s".into());
    }
    if let Some((left, right)) = text.split_once('=').map(|(left, right)| (left.trim(), right.trim())) {
        let (unit, count) = time_unit(left).map(|unit| (unit, right)).or(time_unit(right).map(|unit| (unit, left)))?;
        let count = match count {
            "cost" | "energy" => "base_cost",
            "radius" | "radius in yards" => "radius",
            _ => return None,
        };
        return Some(format!("{count} * 1 {unit}"));
    }
    length(spell, text, "casting_time")
}

/// An enchantment lists no time, because its energy and the method decide it.
pub(super) fn of_enchanting(spell: &mut Draft) -> String {
    spell.choose("method", "quick | slow");
    "if method is quick then round_up(base_cost / 100) * 1 hour else base_cost * 1 day".into()
}

pub(super) fn lasting(spell: &mut Draft, text: &str) -> Option<String> {
    match text {
        "instant" | "instantaneous" | "inst" => return Some("instant".into()),
        "permanent" | "perm" => return Some("permanent".into()),
        "indefinite" | "indef" => return Some("until \"ended\"".into()),
        _ => {}
    }
    if let Some(event) = text.strip_prefix("until ") {
        return Some(format!("until {}", literal(event)));
    }
    if let Some(state) = text.strip_prefix("while ") {
        return Some(format!("until {}", literal(&format!("no longer {state}"))));
    }
    if let Some(found) = pattern!(r"^([1-9][0-9]?)d6?([+-][0-9]{1,3})? ([a-z]+)$").captures(text) {
        let count = &found[1];
        let unit = time_unit(&found[3])?;
        return Some(match found.get(2).map(|extra| extra.as_str().split_at(1)) {
            Some((sign, extra)) => format!("{} {sign} {}", amount(&format!("{count}d6"), &unit), amount(extra, &unit)),
            None => amount(&format!("{count}d6"), &unit),
        });
    }
    // Any spell may be ended early, so the longest that it can run is its duration.
    let longest = text.strip_prefix("up to ").unwrap_or(text);
    let ends_early = pattern!(r"^(.+) or (?:until [a-z ]+|[a-z ]+ed)$").captures(longest);
    let longest = ends_early.map_or(longest, |found| found.extract::<1>().1[0]);
    length(spell, longest, "lasts")
}
