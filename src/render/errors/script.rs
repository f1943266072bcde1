//! The words of errors in hooks.

use crate::base::code::Code;
use crate::base::diagnostic::{counted, series};
use crate::base::limits;
use crate::base::problem::{Hint, ProblemKind, Words};
use crate::script::{Habit, HookError, HookLimit, ScriptError};

impl ProblemKind for ScriptError {
    fn words(&self) -> Words {
        match self {
            Self::UnknownInSharedFunction { name } => {
                Words::new(Code::UnknownName, format!("nothing here is called `{name}`"))
                    .help("a shared function sees only what is passed to it")
            }
            Self::UnknownVariable { name } => {
                Words::new(Code::UnknownName, format!("nothing in this hook is called `{name}`"))
            }
            Self::UnknownFunction { name } => {
                Words::new(Code::UnknownName, format!("a hook has no function called `{name}`"))
            }
            Self::UnknownField { kind, name } => Words::new(Code::UnknownField, format!("a {kind} has no `{name}`")),
            Self::UnknownCreature { name } => {
                Words::new(Code::UnknownCharacter, format!("there is no creature called \"{name}\""))
                    .help(format!("declare it: `creature \"{name}\" {{ ... }}`"))
            }
            Self::Barred { word } => {
                let words = Words::new(Code::NotAllowed, format!("`{word}` cannot be used in a hook"));
                if matches!(word.as_str(), "print" | "debug") { words.help("write `say(...)`") } else { words }
            }
            Self::Closure => {
                Words::new(Code::NotAllowed, "a hook cannot have closures").help("write a `for` loop, or a named `fn`")
            }
            Self::LongLiteral { most } => {
                Words::new(Code::Limit, format!("this is over the limit of {most} bytes for a text written in a hook"))
            }
            Self::TooDeep => {
                Words::new(Code::Limit, format!("this hook is nested past the limit of {} levels", limits::NESTING))
            }
            Self::NotAssignable => {
                Words::new(Code::HookSyntax, "this cannot be assigned to").help("give it a name with `let` first")
            }
            Self::Unreadable { reason } => Words::new(Code::HookSyntax, format!("this hook cannot be read: {reason}")),
            Self::StatementInSharedScript => Words::new(Code::Misplaced, "a shared script holds only functions"),
            Self::DuplicateFunction { name } => Words::new(Code::Duplicate, format!("two scripts define `{name}`")),
            Self::WrongCount { name, takes } => {
                Words::new(Code::WrongCount, format!("`{name}` takes {}", counted(*takes, "value")))
            }
            Self::SwitchOnVariable { name } => {
                Words::new(Code::WrongType, format!("`switch` cannot tell one `{name}` from another"))
                    .help(format!("write `switch {name}.name`"))
            }
            Self::SwitchOnThing { name } => {
                Words::new(Code::WrongType, format!("`switch` cannot tell {name} from another"))
                    .help("switch on its `.name`")
            }
            Self::NeverEqual { rule, text } => Words::new(Code::WrongType, format!("`{rule}` is never \"{text}\"")),
            Self::ProcedureNeedsAction { name, cause } => {
                Words::new(Code::NotAllowed, format!("a hook cannot call `{name}`: {}", cause.words().message))
                    .help("pass it the action's values as parameters")
            }
            Self::BadDice { text, cause } => {
                Words::new(Code::ImpossibleDice, format!("\"{text}\" cannot be rolled: {}", cause.words().message))
            }
        }
    }
}

impl Hint for Habit {
    fn words(&self) -> String {
        match self {
            Self::LogicWords => "in a hook, write `&&` for and, `||` for or, and `!` for not".into(),
            Self::CurlyQuotes => "a hook needs straight quotes".into(),
            Self::BareDice => "in a hook, dice are rolled with `roll(\"1d6\")`".into(),
        }
    }
}

impl ProblemKind for HookError {
    fn words(&self) -> Words {
        let message = match self {
            Self::Thrown { text } => text.clone(),
            Self::Other { text } => text.replace("i64", "number"),
            Self::NoOverload { call } => format!("`{}` does not take these values", plain_signature(call)),
            Self::FieldOfNothing { has_target } => {
                let lead = if *has_target { "" } else { "`target` is nothing if none was named with `on`, and " };
                let help = format!("{lead}a part that a character lacks is nothing; test it with `!= ()`");
                return Words::new(Code::Refused, "this reads or writes a field of nothing").help(help);
            }
            Self::AssignsCastValue { name } => format!("`{name}` is a value of the cast, and cannot be changed"),
            Self::NoCastValue { name } => format!("the cast has no value called `{name}`"),
            Self::NotWritable { field, owner } => format!("`{field}` of {owner} cannot be changed"),
            Self::NotAPart { name } => format!("`{name}` is not a part"),
            Self::NotACharacter { name } => format!("{name} is not a character"),
            Self::NotARunningSpell { name } => format!("{name} is not a running spell"),
            Self::NotAPlace { value } => format!("{value} is neither a character nor a place"),
            Self::WrongKind { name, expected } => format!("{name} is not {expected}"),
            Self::WrongArgument { name, value, expected } => format!("`{name}` needs {expected}, and is given {value}"),
            Self::WrongEntry { key, value, expected } => format!("`{key}` cannot be {value}: it must be {expected}"),
            Self::NotInStructure { key, fields } => {
                let fields = series(fields.iter().map(|field| format!("`{field}`")), "and");
                format!("this structure has no `{key}`: it has {fields}")
            }
            Self::KeyTwice { key } => format!("this map has `{key}` twice, since the rules ignore letter case"),
            Self::NoOrder { texts } => {
                let texts = series(texts.iter().map(|text| format!("\"{text}\"")), "and");
                format!("{texts} have no order: they must be words of one type")
            }
            Self::CannotBeKept => {
                "only numbers, text, true and false, things at the table and arrays and maps of these can be kept"
                    .into()
            }
            Self::NeedsDistance => "`within` needs a distance, such as `yards(5)`".into(),
            Self::NothingToPick => format!(
                "there must be something to pick, with weights of 0 or more that add up to at most {}",
                limits::SIDES
            ),
            Self::BadWeightedRow => "each row of the table is `[weight, result]`".into(),
            Self::OverLimit(limit) => over(limit),
        };
        Words::new(Code::Refused, message)
    }
}

fn over(limit: &HookLimit) -> String {
    match limit {
        HookLimit::Operations => format!("it is over the limit of {} operations", limits::HOOK_OPERATIONS),
        HookLimit::Calls => format!("its functions call one another past the limit of {}", limits::HOOK_CALLS),
        HookLimit::ValueSize => {
            format!("a value is over the limit of {} items or {} bytes of text", limits::HOOK_ITEMS, limits::HOOK_TEXT)
        }
        HookLimit::Bytes => format!("it is over the limit of {} MB of data made or copied", limits::HOOK_BYTES >> 20),
        HookLimit::Nesting => format!("a value is nested past the limit of {} levels", limits::NESTING),
        HookLimit::Text => format!("this text would be over the limit of {} bytes", limits::HOOK_TEXT),
        HookLimit::Summons => format!("it is over the limit of {} summons", limits::HOOK_SUMMONS),
    }
}

fn plain_signature(call: &str) -> String {
    call.replace("&str | ImmutableString | String", "text")
        .replace("i64", "number")
        .replace(" ()", "()")
        .replace("(())", "(nothing)")
        .replace(", ())", ", nothing)")
}
