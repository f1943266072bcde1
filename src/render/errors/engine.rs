//! The words of the engine's errors, and of the reasons that it gives for a value.

use crate::base::code::Code;
use crate::base::limits;
use crate::base::problem::{ProblemKind, Words};
use crate::base::value::{Arithmetic, Word, unit};
use crate::engine::{
    Asker, ChanceError, Example, HandlerFailed, LimitError, Needed, Provenance, Refusal, RuleError, Undecided,
};
use std::fmt;

impl fmt::Display for Provenance {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(match self {
            Self::Rolled => "rolled",
            Self::Typed => "typed",
            Self::Default => "default",
            Self::Played => "as play left it",
            Self::Own => "own value",
            Self::Change(None) => "in its place until the spell ends",
            Self::Change(Some(Arithmetic::Subtract)) => "taken away until the spell ends",
            Self::Change(Some(_)) => "added until the spell ends",
        })
    }
}

impl ProblemKind for RuleError {
    fn words(&self) -> Words {
        let message = match self {
            Self::FieldOutsideCast { field, spell } => {
                format!("the {} of {spell} is known only while it is being cast", field.spoken())
            }
            Self::ValueOutsideCast { name } => format!("`{name}` is known only while the spell is being cast"),
            Self::NotRolled { name } => {
                return Words::new(Code::NotRolled, format!("`{name}` is not known until its step has run"));
            }
            Self::OfRefusedAction => "an action that is refused has no values".into(),
            Self::NoCase => "none of these cases fits, and there is no `else`".into(),
            Self::NoRow { key } => format!("this table has no row for `{key}`"),
            Self::Unexpected { found, needed: Needed::Whole } => {
                format!("this is `{found}`, and a whole number is needed")
            }
            Self::Unexpected { found, needed: Needed::YesNo } => format!("this is `{found}`, and yes or no is needed"),
            Self::NoRecord => "this is `none`, so there is nothing to change".into(),
            Self::DefaultOutOfRange { name, value, allowed } => {
                format!("the default of `{name}` comes to {value}, and must be {allowed}")
            }
            Self::NobodyToAsk => "this is `none`, so there is nobody to ask".into(),
            Self::Unpacking { values, names } => format!("this gives {values} values, for {names} names"),
            Self::FacesOfTotal { dice } => format!("`{dice}` is one total, and faces are needed here"),
        };
        Words::new(Code::RuleFailed, message)
    }
}

impl ProblemKind for Refusal {
    fn words(&self) -> Words {
        let out_of_range = |message: String| Words::new(Code::OutOfRange, message);
        match self {
            Self::ByRule { code, message, help, rule, house_rule } => {
                let words = Words::new(*code, message).label(format!("rule `{rule}`{}", of(house_rule)));
                Words { help: help.clone(), ..words }
            }
            Self::FormulaOutOfRange { field, spell, value, allowed } => {
                out_of_range(format!("the {} of {spell} comes to {value}, and must be {allowed}", field.spoken()))
            }
            Self::WriteOutOfRange { place, value, allowed, could_clamp } => {
                let words = out_of_range(format!("{place} cannot be {value}: it must be {allowed}"));
                if *could_clamp {
                    words.help("to stop at the limit, write `raise ... by` or `lower ... by`")
                } else {
                    words
                }
            }
            Self::SheetOutOfRange { place, value, allowed, upper_limit } => {
                let help = upper_limit.map(|limit| format!("its upper limit is `{limit}`"));
                Words { help, ..out_of_range(format!("{place} is {value}, and must be {allowed}")) }
            }
            Self::OptionOutOfRange { name, value, allowed, example } => Words {
                help: write_it_like(*name, example),
                ..out_of_range(format!("{name} is {value}, and must be {allowed}"))
            },
            Self::MissingOption { asker, name, allowed, hint, example } => {
                let asker = match asker {
                    Asker::Action(action) => format!("`{action}`"),
                    Asker::Spell(spell) => spell.to_string(),
                };
                let hint = hint.as_ref().map(|hint| format!(" ({hint})")).unwrap_or_default();
                let words = Words::new(Code::MissingOption, format!("{asker} needs `{name}`: {allowed}{hint}"));
                Words { help: write_it_like(*name, example), ..words }
            }
            Self::OffLadder { name, key, last } => {
                let name = name.map_or("this", |name| name.as_str());
                out_of_range(format!("{name} is {key}, which is off its ladder: the last rung is {last}"))
                    .help(format!("write `{name}={last}` or less"))
            }
            Self::NeedsOneTarget { action } => {
                Words::new(Code::OneTarget, format!("`{action}` needs one target")).help("name them with `on NAME`")
            }
            Self::RolledForACharacter { character, field } => Words::new(
                Code::MissingField,
                format!("{character} needs `{field}`: it is rolled only for those who join in play"),
            )
            .help(format!("write `{field}: ...` on the sheet, or make {character} a `creature`")),
            Self::SpellNotRunning => {
                let help = "the spell needs a `duration`, and its action must `start caster.running` before it fires `success`";
                Words::new(Code::NotRunning, "this change lasts until the spell ends, but the spell is not running")
                    .help(help)
            }
            Self::TemporaryDue => Words::new(Code::NotWritable, "`due` can be changed only for good"),
            Self::TemporaryMap => Words::new(Code::NotWritable, "a map or structure can be changed only for good")
                .help("keep what changes for a time in a field of its own"),
            Self::NegativeLength { length } => out_of_range(format!("nothing can last {length}")),
            Self::NothingDue => {
                Words::new(Code::NothingDue, "nothing is due").help("say how long, as in `wait 10 min`")
            }
            Self::EmptyInterval => out_of_range("this interval must be longer than 0 s".into()),
            Self::RenewalAddsNoTime => Words::new(Code::Refused, "renewing it adds no time"),
            Self::Stalled { spell, number } => {
                let message = format!("#{number} {spell} is running, and the library no longer has its effects");
                let help =
                    format!("put \"{spell}\" back and `reload`, or end it without them: `end {number} hooks=no`");
                Words::new(Code::Stalled, message).help(help)
            }
            Self::DuplicatePart { owner, kind, name } => {
                Words::new(Code::NewPart, format!("{owner} already has {kind} \"{name}\""))
            }
            Self::PartLacksField { kind, field } => {
                Words::new(Code::NewPart, format!("a new {kind} needs its `{field}`"))
            }
            Self::PartOfUnknownSpell { name } => {
                Words::new(Code::NewPart, format!("there is no spell called \"{name}\""))
            }
        }
    }
}

fn of(owner: &Option<String>) -> String {
    owner.as_ref().map(|owner| format!(" of {owner}")).unwrap_or_default()
}

fn write_it_like(name: Word, example: &Option<Example>) -> Option<String> {
    Some(match example.as_ref()? {
        Example::Value(value) => format!("write it like `{name}={value}`"),
        Example::Anything => format!("write it like `{name}=...`"),
    })
}

impl ProblemKind for ChanceError {
    fn words(&self) -> Words {
        match self {
            Self::Ambiguous { term, faces } => {
                let message = format!("these could be the faces of {term}, or {} totals", faces.len());
                let help = format!("write `{faces:?}` for faces, or only `{}` for the total", faces[0]);
                Words::new(Code::AmbiguousRoll, message).help(help)
            }
            Self::Impossible(error) => {
                let help = "give the total that the dice showed, before any addition, or each face, as in `rolled [3, 4, 2]`; a comma separates two rolls";
                Words::new(Code::ImpossibleRoll, error.to_string()).help(help)
            }
            Self::Overdrawn { count, size } => {
                Words::new(Code::OutOfRange, format!("{count} cannot be drawn from {size}"))
            }
            Self::WrongNumberDrawn { needed, given, example } => {
                Words::new(Code::ImpossibleRoll, format!("this draws {needed}, not {given}")).help(format!(
                    "name each in one pair of brackets, as in `rolled [{example}, ...]`; `_` leaves the draw to chance"
                ))
            }
            Self::NotInTheBag { name, left } => {
                let counted = |(thing, count): &(String, u64)| {
                    if *count == 1 { thing.clone() } else { format!("{thing} ×{count}") }
                };
                let left = left.iter().map(counted).collect::<Vec<_>>().join(", ");
                Words::new(Code::ImpossibleRoll, format!("there is no {name} left to draw"))
                    .help(format!("it is drawn from {left}"))
            }
            Self::TooManyTotals(term) => Words::new(Code::TooManyPaths, format!("{term} has too many totals to list")),
            Self::TooManyPaths => Words::new(Code::TooManyPaths, "there are too many ways for this to go"),
        }
    }
}

impl ProblemKind for LimitError {
    fn words(&self) -> Words {
        let limit = |message: String| Words::new(Code::Limit, message);
        match self {
            Self::Work => limit(format!("this command is over the limit of {} steps of work", limits::WORK))
                .help("do it in smaller pieces"),
            Self::Chain => limit(format!("one thing sets off another past the limit of {}", limits::CHAIN)),
            Self::Creatures => limit(format!("play may add at most {} creatures to the table", limits::CREATURES)),
            Self::Text => limit(format!("this text is over the limit of {} bytes", limits::TEXT_BYTES)),
            Self::Interrupted => Words::new(Code::Interrupted, "stopped; nothing was changed"),
        }
    }
}

impl ProblemKind for HandlerFailed {
    fn words(&self) -> Words {
        let mut words = self.cause.words();
        let mut lead = format!("`{}`{} failed", self.label, of(&self.owner));
        if let Some(running) = &self.running {
            lead += &format!(" at {}", unit::moment(running.clock));
            words = words
                .help(format!("mend the file, or end the spell without its hooks: `end {} hooks=no`", running.number));
        }
        let code = if self.is_halt { words.code } else { Code::HookFailed };
        Words { code, message: format!("{lead}: {}", words.message), ..words }
    }
}

impl ProblemKind for Undecided {
    fn words(&self) -> Words {
        Words::new(Code::Decision, "a decision is waiting for its answer")
    }
}
