//! What an edit has done to a saved game, in sentences.

use super::phrases::record_title;
use crate::base::diagnostic::series;
use crate::report::{Lost, Notice, OpenError, RuleText};
use crate::save::{Damage, FORMAT};
use indexmap::IndexMap;
use std::fmt;

/// Past this many, things of one sort are counted and not named.
const NAMED: usize = 8;

fn some_of(things: &[String]) -> String {
    let more = (things.len() > NAMED).then(|| format!("{} more", things.len() - NAMED));
    series(things.iter().take(NAMED).cloned().chain(more), "and")
}

fn rules(system: &str, on: &[String]) -> String {
    if on.is_empty() { system.into() } else { format!("{system} with {}", on.join(", ")) }
}

/// A sentence with a gap, and what this notice puts in it. Notices with the same sentence are told together.
fn sentence(notice: &Notice) -> ((String, &'static str), String) {
    let listed = |before: &str, thing: &str, after: &'static str| ((before.to_owned(), after), thing.to_owned());
    let alone = |text: String| ((text, ""), String::new());
    match notice {
        Notice::Missing { what } => listed(
            "The library no longer has ",
            &lost(what),
            ". What play did to them is kept, and comes back when they do.",
        ),
        Notice::Back { what } => listed("The library has ", &lost(what), " again."),
        Notice::Joined { name } => listed("New at the table: ", name, "."),
        Notice::Gone { name } => listed("No longer at the table: ", name, "."),
        Notice::Limited { place, from, to } => listed(
            "Held within the limits that the library now sets: ",
            &format!("{place} ({from} -> {to})"),
            ". Play's value comes back if they allow it again.",
        ),
        Notice::Unlimited { place, value } => listed("Within the limits again: ", &format!("{place} is {value}"), "."),
        Notice::Edited { sort, name } => {
            let sort = match sort {
                RuleText::System => "system",
                RuleText::HouseRule => "house rule",
                RuleText::Group => "group",
                RuleText::Script => "script",
                RuleText::RunningSpell => "running spell",
            };
            listed("Edited, and in force from now on: ", &format!("the {sort} {name}"), ".")
        }
        Notice::SheetEdited { name, field, from, to } => {
            let [from, to] = [from, to].map(|value| value.as_deref().unwrap_or("not written"));
            listed("Edited on sheets: ", &format!("{name}'s {field} ({from} -> {to})"), ".")
        }
        Notice::Hidden { name, field, stays } => listed(
            "Play has changed what was edited, and its value stays: ",
            &format!("{name}'s {field} is {stays}"),
            ". `set` changes that.",
        ),
        Notice::Suspended { spell, caster, fields } => {
            let changes = if fields.is_empty() { String::new() } else { format!(" (on {})", some_of(fields)) };
            let caster = caster.as_deref().unwrap_or("a missing creature");
            listed(&format!("Until {caster} is back, the game goes on without "), &format!("{spell}{changes}"), ".")
        }
        Notice::Renamed { spell, to } => {
            alone(format!("{} goes on as \"{to}\", which is written just as it was.", record_title(spell)))
        }
        Notice::Stalled { spell } => listed(
            "No time can pass while these run without their effects: ",
            &record_title(spell),
            ". Put each back in the library, or `end` it with `hooks=no`.",
        ),
        Notice::Renumbered { from, to } => {
            alone(format!("The {from} that play added is now {to}, since the library has a character of that name."))
        }
        Notice::RulesKept { system, playing, asked, files } => {
            let cause = if files.is_empty() { String::new() } else { format!(" ({})", some_of(files)) };
            let playing = rules(system, playing);
            let asked = rules(system, asked);
            alone(format!(
                "The files now ask for {asked}{cause}. This game stays under {playing}, until you type `rules {asked}`."
            ))
        }
        Notice::RulesChanged { why, playing } => alone(format!(
            "This game's house rules no longer work with the library: {why}. It goes on under {}.",
            playing.join("; ")
        )),
    }
}

/// The sentences for [`Recap::notices`](crate::Recap::notices).
pub fn notices(notices: &[Notice]) -> Vec<String> {
    let mut sentences = IndexMap::<_, Vec<String>>::new();
    for (frame, thing) in notices.iter().map(sentence) {
        sentences.entry(frame).or_default().extend(Some(thing).filter(|thing| !thing.is_empty()));
    }
    sentences.into_iter().map(|((before, after), things)| format!("{before}{}{after}", some_of(&things))).collect()
}

pub(crate) fn lost(lost: &Lost) -> String {
    match lost {
        Lost::Thing { owner: Some(owner), kind, name } => format!("{owner}'s {kind} \"{name}\""),
        Lost::Thing { owner: None, kind, name } => format!("the {kind} \"{name}\""),
        Lost::Kind { name } => format!("the part `{name}`"),
        Lost::Field { owner, field } => format!("the {field} of {owner}"),
        Lost::Value { owner, field, value } => format!("`{value}` as a value for {owner}'s {field}"),
        Lost::HouseRule { name } => format!("the house rule {name}"),
        Lost::Limit { why } => format!("a limit that can be worked out ({why})"),
    }
}

impl fmt::Display for OpenError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Unrelated => f.write_str("it is not a Spellwright campaign"),
            Self::Unfinished => f.write_str("nothing was saved in it"),
            Self::Newer(format) => {
                write!(
                    f,
                    "it has format {format}, and this release reads format {FORMAT}; upgrade Spellwright to open it"
                )
            }
            Self::Damaged { line, why } => write!(f, "line {line} is damaged: {why}"),
        }
    }
}

impl std::error::Error for OpenError {}

impl fmt::Display for Damage {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::NoSeed => f.write_str("it has no seed"),
            Self::NotJson(error) => f.write_str(&error.to_string().replace("at line 1 ", "at ")),
            Self::TooManyUndone => f.write_str("it undoes or redoes more than there is"),
            Self::OutOfOrder { turn, after } => write!(f, "turn {turn} follows turn {after}"),
            Self::Senseless => f.write_str("a value in it makes no sense"),
        }
    }
}
