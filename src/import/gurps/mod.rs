//! A GURPS spell, from the free text that the books print. What cannot be read in full is asked for.

mod cost;
pub(super) mod magery;
mod resistance;
mod time;

use super::draft::{Draft, tidy};

/// A spell's figures as they were typed. What is not given is empty.
#[derive(Default)]
pub(super) struct Listing {
    pub class: String,
    pub resist: String,
    pub cost: String,
    pub upkeep: String,
    pub time: String,
    pub duration: String,
}

/// Short enough never to overflow.
const NUMBER: &str = r"[0-9]{1,9}(?:\.[0-9]{1,4})?";

/// In small letters, without footnote marks, and with one spelling for each sign.
fn plain(text: &str) -> String {
    let sign = |letter| match letter {
        '#' | '*' | '†' => ' ',
        '_' | '–' | '—' | '−' => '-',
        '×' => 'x',
        other => other,
    };
    let text: String = text.to_lowercase().chars().map(sign).collect();
    let mut text = tidy(&text.replace('½', "1/2")).trim_end_matches('.').to_owned();
    if text.contains(',') {
        text = pattern!(r"^([1-9][0-9]{0,2}),([0-9]{3})($|[ /])").replace(&text, "$1$2$3").into();
        text = pattern!(r"^([0-9]+),([0-9]{1,2})($|[ /])").replace(&text, "$1.$2$3").into();
    }
    text
}

pub(super) fn write(spell: &mut Draft, listing: &Listing) {
    let class = plain(&listing.class);
    // "Regular/R-HT" holds the resistance too.
    let (class, resist_in_class) = match pattern!(r"^(.*?)[ /;,]*\b(?:r-|resisted by )(.+)$").captures(&class) {
        Some(found) => (found.extract::<2>().1[0], found.extract::<2>().1[1]),
        None => (class.as_str(), ""),
    };
    let classes = classes(class);
    let is_area = classes.as_deref() == Some(&["area"]);
    spell.read("class", &listing.class, |spell| match classes.as_deref()? {
        [only] => Some((*only).into()),
        several => Some(spell.choose("cast_as", &several.join(" | "))),
    });
    if classes.as_ref().is_none_or(|classes| classes.len() > 1) {
        spell.set("recovers", "no");
    }
    if classes.is_some()
        && !matches!(class, "regular" | "area" | "missile" | "blocking" | "special" | "info" | "information")
    {
        spell.note("Class", &listing.class);
    }

    let resist = if listing.resist.is_empty() { resist_in_class } else { &listing.resist };
    if !matches!(plain(resist).as_str(), "" | "-" | "none" | "no") {
        figure(spell, "resisted_by", "Resisted by", resist, resistance::read);
    }
    figure(spell, "cost", "Cost", &listing.cost, |spell, text| cost::to_cast(spell, text, is_area));
    if !matches!(plain(&listing.upkeep).as_str(), "" | "-" | "none" | "no" | "n/a") {
        figure(spell, "maintain", "Upkeep", &listing.upkeep, |spell, text| cost::to_maintain(spell, text, is_area));
    }
    figure(spell, "time", "Time", &listing.time, |spell, text| match text {
        "-" if class == "enchantment" => Some(time::of_enchanting(spell)),
        _ => time::to_cast(spell, text),
    });
    figure(spell, "duration", "Duration", &listing.duration, time::lasting);
}

/// Writes one field. The original goes into the notes if it has a footnote, or says more than the field shows.
fn figure(
    spell: &mut Draft,
    field: &str,
    label: &str,
    text: &str,
    read: impl FnOnce(&mut Draft, &str) -> Option<String>,
) {
    let words = plain(text);
    let asked = spell.asked.len();
    // With or without a space before the footnote mark, it is the same text.
    let text = &text.replace(" #", "#");
    spell.read(field, text, |spell| read(spell, &words));
    let is_simple =
        pattern!(r"^(?:[0-9.]+d? ?[a-z]*|[a-z]+|-|until .*)$").is_match(&words) && !text.contains(['#', '*', '†']);
    if spell.asked.len() == asked && !is_simple {
        spell.note(label, text);
    }
}

/// The classes that it may be cast as.
fn classes(text: &str) -> Option<Vec<&'static str>> {
    let mut classes = Vec::new();
    for word in text.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !matches!(*word, "" | "or" | "and"))
    {
        let class = match word {
            "regular" | "reg" => "regular",
            "area" => "area",
            "missile" => "missile",
            "info" | "inform" | "information" => "information",
            "blocking" | "block" => "blocking",
            "recovery" => "recovery",
            // Neither size nor range counts for these.
            "special" | "spec" | "melee" | "enchantment" | "enchant" | "ench" | "jet" => "special",
            _ => return None,
        };
        if !classes.contains(&class) {
            classes.push(class);
        }
    }
    // "Special" only qualifies another class, and an information spell over an area is priced as an area.
    if classes.len() > 1 {
        let is_area = classes.contains(&"area");
        classes.retain(|&class| class != "special" && !(is_area && class == "information"));
    }
    (!classes.is_empty()).then_some(classes)
}
