//! The errors and warnings of `library`.

use super::compile::twice;
use crate::base::code::Code;
use crate::base::diagnostic::series;
use crate::base::limits;
use crate::base::problem::{Hint, ProblemKind, Words};
use crate::library::errors::{Gap, GiveSystemFile, LoadError, Warning};

impl ProblemKind for LoadError {
    fn words(&self) -> Words {
        match self {
            Self::TooLarge { file } => {
                let limit = limits::SOURCE_BYTES >> 20;
                Words::new(Code::Limit, format!("{file} is over the limit of {limit} MB for one file"))
            }
            Self::UnknownBook(name) => {
                Words::new(Code::UnknownBook, format!("no spellbook called \"{name}\" is shipped"))
            }
            Self::UnreadScript { name, why } => {
                let why = why.as_deref().unwrap_or("this library was loaded without its scripts");
                Words::new(Code::Script, format!("\"{name}\" cannot be used: {why}"))
            }
            Self::DefinedTwice(name) => twice(Words::new(Code::Duplicate, format!("`{name}` is defined twice"))),
            Self::UnknownSystem(name) => Words::new(Code::UnknownSystem, format!("there is no system called `{name}`")),
            Self::UnknownHouseRule { system, name } => {
                Words::new(Code::UnknownName, format!("{system} has no house rule called `{name}`"))
            }
            Self::NoSystem { sheet, systems } => {
                let lines = series(systems.iter().map(|name| format!("`use {name}`")), "or");
                Words::new(Code::NoSystem, format!("this file does not say which system \"{sheet}\" belongs to"))
                    .help(format!("start the file with {lines}"))
            }
        }
    }
}

impl Hint for GiveSystemFile {
    fn words(&self) -> String {
        "for a system of your own, give its file too, or the folder that holds both".into()
    }
}

impl ProblemKind for Warning {
    fn words(&self) -> Words {
        match self {
            Self::RulesDisagree { files: [first, second], system } => {
                let message =
                    format!("{first} and {second} choose different house rules, so a new table starts with neither");
                Words::new(Code::RulesDisagree, message)
                    .help(format!("choose at the prompt: `rules {system} with ...`"))
            }
            Self::CannotSwitchOn { house_rule, obstacle } => {
                let words = obstacle.words();
                Words { message: format!("{house_rule} cannot be switched on: {}", words.message), ..words }
            }
            Self::NameGivesWay { system, name, new_name } => {
                let message = format!("{system} has a `{name}` too, which is called `{new_name}` in this library");
                Words::new(Code::Shadowed, message)
                    .help(format!("to use only the system's `{name}`, take yours out; to keep both, rename yours"))
            }
            Self::Unused(name) => {
                Words::new(Code::Unused, format!("nothing uses `{name}`")).help("use it, `show` it, or take it out")
            }
            Self::NeverTriggered(event) => {
                Words::new(Code::NeverTriggered, format!("this never runs: no action triggers `{event}`"))
                    .help(format!("add `trigger {event}` to a step"))
            }
            Self::NeverFollowed(field) => {
                Words::new(Code::NeverTriggered, "nothing follows this table, so its statements never run")
                    .help(format!("write `follow spell.{field}` in a step, or in an effect"))
            }
            Self::Declared(message) => Words::new(Code::SystemWarning, message.clone()),
            Self::NeverRunning { spell, field } => {
                Words::new(Code::NeverRunning, format!("this needs {spell} to run on, but it is instant"))
                    .help(format!("add something like `{field}: 1 min`"))
            }
            Self::TableOverlap(value) => Words::new(Code::TableOverlap, format!("two rows of this table fit {value}"))
                .help("the first one wins; change one of them"),
            Self::TableGaps(gaps) => {
                let gaps = series(gaps.iter().map(gap), "or");
                Words::new(Code::TableGap, format!("this table has no row for {gaps}"))
                    .help("add one, or a last row `else: ...`")
            }
            Self::UnknownSpell(name) => Words::new(Code::UnknownSpell, format!("there is no spell called \"{name}\"")),
            Self::Unlearnable { spell, lacking } => {
                Words::new(Code::Unlearnable, format!("nobody could ever learn {spell}"))
                    .help(format!("it waits for {}, which cannot be had first", needs(lacking)))
            }
            Self::UnmetRequirement { character, spell, lacking } => {
                let lacking = needs(lacking);
                Words::new(Code::UnmetRequirement, format!("{character} knows {spell}, but does not meet {lacking}"))
            }
            Self::NoOrder { character, spell, lacking } => {
                Words::new(Code::NoOrder, format!("there is no order in which {character} could have learned {spell}"))
                    .help(format!("it waits for {}, which they could have had only afterwards", needs(lacking)))
            }
        }
    }
}

fn needs(lacking: &[String]) -> String {
    series(lacking.iter().map(|need| format!("`{need}`")), "and")
}

fn gap(gap: &Gap) -> String {
    match gap {
        Gap::Word(word) => format!("`{word}`"),
        Gap::Wholes { first, last } if first == last => first.to_string(),
        Gap::Wholes { first, last } => format!("{first} to {last}"),
        Gap::Between(low, high) => format!("what lies between {low} and {high}"),
    }
}
