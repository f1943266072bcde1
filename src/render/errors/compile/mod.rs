//! The errors of `compile`.

mod declarations;
mod expressions;
mod sheets;

use crate::base::problem::{Hint, Words};
use crate::base::value::{Measure, Word, unit};
use crate::compile::errors::Advice;

/// For an error that points at a repeat, and then at the original.
pub(super) fn twice(words: Words) -> Words {
    words.label("again here").label("first here")
}

fn quoted(names: &[Word]) -> impl Iterator<Item = String> {
    names.iter().map(|name| format!("`{name}`"))
}

impl Hint for Advice {
    fn words(&self) -> String {
        match self {
            Self::RuleBelongsTo(home) => format!("it belongs to `{home}`: write this inside `in {home} {{ ... }}`"),
            Self::SayWhoseRule => {
                "say whose rule it is: put it inside `in ACTION { ... }` or `character { ... }`".into()
            }
            Self::DeclareEvent(event) => format!("a new one is declared with `events {event}`"),
            Self::RollInStep => "dice are rolled in a step, with `rolled`".into(),
            Self::WriteFigure(figure, Measure::Time) => {
                format!("write `{figure} s`, `{figure} min` or `{figure} hours`")
            }
            Self::WriteFigure(figure, Measure::Length) => format!("write `{figure} yd`, `{figure} ft` or `{figure} m`"),
            Self::WriteFigure(figure, Measure::Declared(scale)) => format!("write `{figure} {}`", scale.base_unit()),
            Self::WriteFigure(figure, Measure::Plain) => format!("write `{figure}`, with no unit"),
            Self::GiveUnit(written, measure) => format!("give it a unit: `({written}) * 1 {}`", unit::base(*measure)),
            Self::Quote(written) => format!("put it in quotes: `\"{written}\"`"),
            Self::Unquote => "write it without quotes".into(),
            Self::YesOrNo => "write `yes` or `no`".into(),
            Self::AddChoice(word) => format!("to let the caster pick it, add `choose {word}: 1..5`"),
            Self::DeclareWord(word) => {
                format!("if it is a word of your own, declare it: `type my_words = {word} | ...`")
            }
            Self::IsType(word) => {
                format!(
                    "`{word}` is a type; a table for any value of it is written `table NAME(key: {word}) {{ ... }}`"
                )
            }
            Self::ReadWithDot { owner, field } => format!("a field is read with a dot: `{owner}.{field}`"),
            Self::WritePart { owner: Some(owner), kind, name } => format!("write `{owner}.{kind}[\"{name}\"]`"),
            Self::WritePart { owner: None, kind, name } => format!("write `{kind}[\"{name}\"]`"),
            Self::SayWhoseField(word) => format!("say whose it is: `target.{word}` or `caster.{word}`"),
            Self::FieldOfCaster(word) => format!("did you mean `caster.{word}`?"),
            Self::FieldOfSpell(word) => format!("did you mean `spell.{word}`?"),
            Self::OptionBarred(option) => format!("`{option}` cannot be used here."),
            Self::LeaveOut(option) => format!("leave out `{option}`"),
        }
    }
}
