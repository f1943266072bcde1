//! A tree of prerequisites, as a `requires` line. What the language cannot ask goes into the notes.

use super::{colleges_of, filled, whole};
use crate::base::value::fold;
use crate::import::draft::{Draft, literal, tidy};
use crate::import::gurps::magery;
use crate::import::{Summary, items_of, text_of};
use serde_json::Value as Json;

#[derive(Clone, PartialEq)]
enum Condition {
    Code(String),
    /// In words, because it cannot be said in code.
    Words(String),
    Group {
        all: bool,
        members: Vec<Condition>,
    },
}

impl Condition {
    fn is_code(&self) -> bool {
        match self {
            Self::Group { members, .. } => members.iter().all(Self::is_code),
            single => matches!(single, Self::Code(_)),
        }
    }

    fn written(&self) -> String {
        match self {
            Self::Code(text) | Self::Words(text) => text.clone(),
            Self::Group { all, members } => {
                let member = |member: &Self| match member {
                    Self::Group { .. } => format!("({})", member.written()),
                    _ => member.written(),
                };
                members.iter().map(member).collect::<Vec<_>>().join(if *all { " and " } else { " or " })
            }
        }
    }
}

pub(super) fn write(spell: &mut Draft, row: &Json, summary: &mut Summary) {
    let members = match condition(row, &row["prereqs"]) {
        Some(Condition::Group { all: true, members }) => members,
        other => other.into_iter().collect(),
    };
    // An alternative is never dropped from its group, as that would ask for more than the source does.
    let (code, words): (Vec<_>, Vec<_>) = members.into_iter().partition(Condition::is_code);
    if let Some(code) = group(true, code) {
        spell.push(format!("requires {}", code.written()));
    }
    if let Some(words) = group(true, words) {
        spell.note("Also requires", &words.written());
        summary.leave_out("prerequisites that `requires` cannot say, kept in `notes`", &spell.name);
    }
}

/// Without repeats or needless brackets.
fn group(all: bool, conditions: Vec<Condition>) -> Option<Condition> {
    let mut seen = rustc_hash::FxHashSet::default();
    let flat = conditions.into_iter().flat_map(|condition| match condition {
        Condition::Group { all: same, members } if same == all => members,
        other => vec![other],
    });
    let mut members: Vec<_> = flat.filter(|member| seen.insert(member.written())).collect();
    if members.len() > 1 { Some(Condition::Group { all, members }) } else { members.pop() }
}

fn condition(row: &Json, node: &Json) -> Option<Condition> {
    let kind = node["type"].as_str()?;
    if kind == "prereq_list" {
        let all = node["all"] == true;
        let mut nodes: Vec<&Json> = items_of(&node["prereqs"]).iter().collect();
        let magery = if all { None } else { take_either_magery(row, &mut nodes) };
        let others = nodes.into_iter().filter_map(|member| condition(row, member));
        let group = group(all, magery.into_iter().chain(others).collect())?;
        return Some(match criterion(row, &node["when_tl"]) {
            Some((compare, level)) => {
                Condition::Words(format!("at a tech level {} {level}: {}", compare.replace('_', " "), group.written()))
            }
            None => group,
        });
    }
    let code = match kind {
        "spell_prereq" => of_spells(row, node),
        "trait_prereq" | "advantage_prereq" => of_trait(row, node),
        "attribute_prereq" => of_attribute(node),
        _ => None,
    };
    let not = if node["has"] == true { "" } else { "not " };
    Some(match code {
        Some(code) if code.contains(" and ") && !not.is_empty() => Condition::Code(format!("not ({code})")),
        Some(code) => Condition::Code(format!("{not}{code}")),
        None => Condition::Words(format!("{not}{}", in_words(row, kind, node))),
    })
}

/// How something is compared, and with what; nothing if any value will do.
fn criterion<'a>(row: &Json, json: &'a Json) -> Option<(&'a str, String)> {
    let compare = json["compare"].as_str().filter(|compare| !matches!(*compare, "" | "any" | "is_anything"))?;
    Some((compare, tidy(&filled(row, &json["qualifier"]))))
}

/// Such as ">= 2". GCS leaves out a figure of 0.
fn comparison(json: &Json) -> Option<String> {
    let sign = match json["compare"].as_str()? {
        "at_least" => ">=",
        "at_most" => "<=",
        "is" => "==",
        "is_not" => "!=",
        _ => return None,
    };
    Some(format!("{sign} {}", json.get("qualifier").map_or(Some(0), whole)?))
}

/// GCS keeps most of these names in small letters.
fn name(text: &str) -> String {
    literal(&capitalized(text))
}

fn capitalized(text: &str) -> String {
    let mut starts_word = true;
    let capital = |letter: char| {
        let letter = if starts_word { letter.to_ascii_uppercase() } else { letter };
        starts_word = matches!(letter, ' ' | '(' | '-' | '/');
        letter
    };
    text.chars().map(capital).collect()
}

fn of_spells(row: &Json, node: &Json) -> Option<String> {
    let count = node.get("quantity").map_or(Some(">= 1".into()), comparison)?;
    match (node["sub_type"].as_str()?, criterion(row, &node["qualifier"])) {
        ("college_count", _) => Some(format!("colleges {count}")),
        ("any", _) | (_, None) => Some(format!("count(knows) {count}")),
        ("name", Some(("is", spell))) if matches!(count.as_str(), ">= 1" | "== 1") && !spell.is_empty() => {
            Some(name(&spell))
        }
        ("college", Some(("is" | "contains", college))) => Some(format!("spells_of({}) {count}", name(&college))),
        _ => None,
    }
}

/// Nothing if any level will do.
fn level_of(node: &Json) -> Option<String> {
    comparison(&node["level"]).filter(|level| level != ">= 0")
}

/// Which Magery a prerequisite asks for.
#[derive(PartialEq)]
enum Magery {
    /// Whatever helps with the spell.
    Any,
    General,
    OneCollege(String),
}

fn is_magery(row: &Json, node: &Json) -> bool {
    let is_trait = matches!(node["type"].as_str(), Some("trait_prereq" | "advantage_prereq"));
    let is_named = |(compare, name): (&str, String)| matches!(compare, "is" | "contains") && fold(&name) == "magery";
    is_trait && criterion(row, &node["name"]).is_some_and(is_named)
}

/// GCS tells the kinds apart by the trait's notes, in which it lists the modifiers.
fn wanted_magery(row: &Json, node: &Json) -> Option<Magery> {
    let Some((compare, notes)) = criterion(row, &node["notes"]) else { return Some(Magery::Any) };
    let notes = fold(&notes);
    match (compare, notes.strip_prefix("one college")?) {
        ("does_not_contain", "") => Some(Magery::General),
        ("contains" | "is", rest) => {
            let college = rest.strip_prefix(" (")?.strip_suffix(')')?;
            let as_the_spell_has_it = colleges_of(row).into_iter().find(|own| fold(own) == college);
            Some(Magery::OneCollege(as_the_spell_has_it.unwrap_or_else(|| capitalized(college))))
        }
        _ => None,
    }
}

/// Takes "general Magery, or as much for this college" out of a list of alternatives, and gives it as one test.
fn take_either_magery(row: &Json, alternatives: &mut Vec<&Json>) -> Option<Condition> {
    let wanted = |node: &Json| (node["has"] == true && is_magery(row, node)).then(|| wanted_magery(row, node))?;
    let general = alternatives.iter().position(|node| wanted(node) == Some(Magery::General))?;
    let level = level_of(alternatives[general]);
    if level.as_ref().is_some_and(|level| !level.starts_with(">=")) {
        return None;
    }
    alternatives.remove(general);
    let mut colleges = Vec::new();
    alternatives.retain(|node| match wanted(node) {
        Some(Magery::OneCollege(college)) if level_of(node) == level => {
            colleges.push(college);
            false
        }
        _ => true,
    });
    Some(Condition::Code(magery::test(&colleges, level.as_deref())))
}

fn of_trait(row: &Json, node: &Json) -> Option<String> {
    let level = level_of(node);
    if is_magery(row, node) {
        return Some(match wanted_magery(row, node)? {
            Magery::Any => magery::test(&colleges_of(row), level.as_deref()),
            Magery::General => magery::test(&[], level.as_deref()),
            Magery::OneCollege(college) => {
                let has_it = format!("one_college[{}] is not none", literal(&college));
                match level {
                    Some(level) => format!("{has_it} and {}", magery::test(&[college], Some(&level))),
                    None => has_it,
                }
            }
        });
    }
    let ("is", wanted) = criterion(row, &node["name"])? else { return None };
    let notes = criterion(row, &node["notes"]);
    let wanted = name(&wanted);
    notes.is_none().then(|| match level.filter(|level| level != ">= 1") {
        Some(level) => format!("has({wanted}) and trait[{wanted}].level {level}"),
        None => format!("has({wanted})"),
    })
}

fn of_attribute(node: &Json) -> Option<String> {
    let field = |json: &Json| match text_of(json).to_lowercase().as_str() {
        "hp" => Some("max_hits".into()),
        "fp" => Some("max_fatigue".into()),
        score @ ("st" | "dx" | "iq" | "ht" | "will") => Some(score.to_owned()),
        _ => None,
    };
    let other = match text_of(&node["combined_with"]).is_empty() {
        true => String::new(),
        false => format!(" + {}", field(&node["combined_with"])?),
    };
    Some(format!("{}{other} {}", field(&node["which"])?, comparison(&node["qualifier"])?))
}

fn in_words(row: &Json, kind: &str, node: &Json) -> String {
    let subject = node["sub_type"].as_str().or(node["which"].as_str()).unwrap_or("value");
    let parts = ["name", "specialization", "qualifier", "level", "notes", "quantity"].into_iter().filter_map(|key| {
        let (compare, value) = criterion(row, &node[key])?;
        Some(format!("{} {} {value}", if key == "qualifier" { subject } else { key }, compare.replace('_', " ")))
    });
    format!("{} ({})", kind.trim_end_matches("_prereq").replace('_', " "), parts.collect::<Vec<_>>().join(", "))
}
