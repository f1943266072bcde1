//! What a spell's target resists with.

use crate::import::draft::Draft;

pub(super) fn read(spell: &mut Draft, text: &str) -> Option<String> {
    if let Some(found) = pattern!(r"^(higher|better|lower|worse) of (.+) (?:or|and) (.+)$").captures(text) {
        let function = if matches!(&found[1], "higher" | "better") { "max" } else { "min" };
        return Some(format!("{function}({}, {})", total(&found[2])?, total(&found[3])?));
    }
    if let Some(found) = pattern!(r"^\((.+)\) ?/ ?([1-9])$").captures(text) {
        return Some(format!("round_down(({}) / {})", total(&found[1])?, &found[2]));
    }
    if let Some((first, second)) = text.split_once(" or ")
        && let (Some(a), Some(b)) = (score(first), score(second))
    {
        spell.choose("against", &format!("their_{first} | their_{second}"));
        return Some(format!("if against == their_{first} then {a} else {b}"));
    }
    // Another spell resists at its own skill, which differs from cast to cast.
    if pattern!(r"^[a-z ]*\bspells?\b[a-z ]*$").is_match(text) && !text.contains(" or ") {
        return Some(spell.choose("opposing_skill", "whole"));
    }
    total(pattern!(r"^[a-z]+['’]s ").find(text).map_or(text, |whose| &text[whose.end()..]))
}

fn score(word: &str) -> Option<String> {
    match word {
        "st" | "dx" | "iq" | "ht" | "will" | "magery" => Some(format!("target.{word}")),
        _ => None,
    }
}

/// Scores and numbers, added and taken away.
fn total(text: &str) -> Option<String> {
    let spaced = text.replace('+', " + ").replace('-', " - ").replace("spellcasting talent", "talent");
    let words: Vec<&str> = spaced.split_whitespace().collect();
    let terms = words.iter().enumerate().map(|(place, &word)| match word {
        _ if place % 2 == 1 => matches!(word, "+" | "-").then(|| word.into()),
        "talent" => Some("target.talent".into()),
        _ => score(word).or(word.parse::<u16>().ok().map(|number| number.to_string())),
    });
    Some(terms.collect::<Option<Vec<_>>>().filter(|terms| terms.len() % 2 == 1 && terms.len() < 20)?.join(" "))
}
