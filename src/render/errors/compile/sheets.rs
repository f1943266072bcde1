//! Mistakes in spells and characters.

use super::{quoted, twice};
use crate::base::code::Code;
use crate::base::diagnostic::series;
use crate::base::problem::{ProblemKind, Words};
use crate::compile::errors::{Dispute, SheetError, SpellEntry};
use crate::syntax::ast::SheetKind;

impl ProblemKind for SheetError {
    fn words(&self) -> Words {
        match self {
            Self::NoName(kind) => Words::new(Code::NoName, format!("a {} needs a name", noun(*kind))),
            Self::NothingToAmend(kind, name) => {
                Words::new(Code::UnknownName, format!("there is no {} \"{name}\" to amend", noun(*kind)))
            }
            Self::DefinedTwice { kind, name, dispute } => {
                let noun = noun(*kind);
                let help = dispute.as_ref().map_or("rename one".into(), |dispute| settling(noun, dispute));
                twice(Words::new(Code::Duplicate, format!("the {noun} \"{name}\" is defined twice"))).help(help)
            }
            Self::WrittenTwice(name) => {
                twice(Words::new(Code::Duplicate, format!("`{name}` is written twice"))).help("keep one of them")
            }
            Self::PartWrittenTwice { kind, name } => {
                twice(Words::new(Code::Duplicate, format!("{kind} \"{name}\" is written twice")))
            }
            Self::UnknownField { kind, field, system } => {
                Words::new(Code::UnknownField, format!("a {kind} has no field `{field}` in {system}"))
            }
            Self::UnknownPart { kind, part, is_field } => {
                let words = Words::new(Code::UnknownField, format!("a {kind} has no part `{part}`"));
                if *is_field { words.help(format!("`{part}` is a field: write `{part}: ...`")) } else { words }
            }
            Self::PartAsField(part) => Words::new(Code::NotWritable, format!("`{part}` is a part, not a field"))
                .help(format!("write `{part} \"Name\": ...`")),
            Self::WorkedOut(name) => {
                Words::new(Code::NotWritable, format!("`{name}` is worked out by the rules, so it cannot be written"))
            }
            Self::TakesNoValue(kind) => Words::new(Code::UnknownField, format!("a {kind} takes no value")),
            Self::MissingFields { sheet, fields, may_ask } => {
                let words = Words::new(Code::MissingField, format!("{sheet} has no {}", series(quoted(fields), "or")));
                match fields.first() {
                    Some(first) if *may_ask => {
                        words.help(format!("add `{first}: ...`, or `{first}: ask` to give it at each cast"))
                    }
                    Some(first) => words.help(format!("add `{first}: ...`")),
                    None => words,
                }
            }
            Self::OutOfRange { field, sheet, value, allowed } => {
                let field = field.spoken();
                Words::new(Code::OutOfRange, format!("the {field} of {sheet} is {value}, and must be {allowed}"))
            }
            Self::FormulaInCharacter => {
                Words::new(Code::NotConstant, "a character's field is a plain value, not a formula")
            }
            Self::OnlyInSpells(entry) => {
                let entry = match entry {
                    SpellEntry::Ask => "`ask`",
                    SpellEntry::Choose => "`choose`",
                    SpellEntry::Requires => "`requires`",
                    SpellEntry::Handler => "a hook or effect",
                    SpellEntry::Table => "a table",
                };
                Words::new(Code::Misplaced, format!("{entry} belongs in a spell"))
            }
            Self::NobodyLearns(system) => {
                Words::new(Code::Misplaced, format!("nobody learns spells in {system}, so none can be required"))
                    .help("the system needs a part such as `part knows of spell`")
            }
        }
    }
}

fn noun(kind: SheetKind) -> &'static str {
    if kind == SheetKind::Spell { "spell" } else { "character" }
}

fn settling(noun: &str, Dispute { written_name, entries, settlements }: &Dispute) -> String {
    let entries = series(entries.iter().map(|entry| format!("`{entry}`")), "and");
    let ways = series(settlements.iter().map(|body| format!("`amend {noun} {written_name} {{ {body} }}`")), "or");
    let colon = if ways.is_empty() { "" } else { ": " };
    format!("they differ in {entries}. Rename one, or settle that with an `amend` in any file{colon}{ways}")
}
