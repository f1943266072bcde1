//! The values that rules compute with.

mod arithmetic;
mod dice;
pub(crate) mod map;
mod number;
mod operation;
mod scale;
pub(crate) mod unit;
mod word;

pub(crate) use arithmetic::{Arithmetic, AssignMode, Comparison, Quantifier, Trouble};
pub(crate) use dice::{Addend, DiceSum, Pending, with_dice_doubled};
pub use number::Number;
pub(crate) use operation::{Builtin, Operation};
pub(crate) use scale::{DeclaredUnit, Scale};
pub use unit::Measure;
pub use word::Word;
pub(crate) use word::fold;

use std::sync::Arc;

/// Something at the table that play can change: a character, a part of one, a running spell.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct RecordId(pub u32);

/// Something as a file has it: a spell, a character before play, or a part of either.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct SheetId(pub u32);

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) enum Value {
    #[default]
    None,
    YesNo(bool),
    Amount(Number, Measure),
    Word(Word),
    Record(RecordId),
    Sheet(SheetId),
    Text(Arc<str>),
    /// An open-ended duration: `until "awakened"`.
    Until(Arc<str>),
    Dice(Arc<DiceSum>),
    List(Arc<[Value]>),
    /// Keys with their values, each key once. A structure is a map whose keys are its fields' names.
    Map(Arc<[(Value, Value)]>),
}

impl Value {
    #[inline]
    pub fn whole(n: i64) -> Self {
        Self::Amount(Number::whole(n), Measure::Plain)
    }

    pub fn number(n: Number) -> Self {
        Self::Amount(n, Measure::Plain)
    }

    pub fn seconds(n: Number) -> Self {
        Self::Amount(n, Measure::Time)
    }

    pub fn list(items: impl IntoIterator<Item = Self>) -> Self {
        Self::List(items.into_iter().collect())
    }

    #[inline]
    pub fn as_whole(&self) -> Option<i64> {
        self.amount()?.as_whole()
    }

    #[inline]
    pub fn amount(&self) -> Option<Number> {
        match self {
            Self::Amount(amount, _) => Some(*amount),
            _ => None,
        }
    }

    #[inline]
    pub fn record(&self) -> Option<RecordId> {
        match self {
            Self::Record(id) => Some(*id),
            _ => None,
        }
    }

    pub fn sheet(&self) -> Option<SheetId> {
        match self {
            Self::Sheet(id) => Some(*id),
            _ => None,
        }
    }

    pub fn dice(&self) -> Option<&DiceSum> {
        match self {
            Self::Dice(dice) => Some(dice),
            _ => None,
        }
    }

    pub fn is_word(&self, word: &str) -> bool {
        matches!(self, Self::Word(own) if *own == word)
    }

    pub fn is_yes(&self) -> bool {
        matches!(self, Self::YesNo(true))
    }

    /// The value as a list: one value is a list of one, and `none` is empty.
    pub fn items(&self) -> &[Self] {
        match self {
            Self::List(items) => items,
            Self::None => &[],
            one => std::slice::from_ref(one),
        }
    }

    /// Empty for anything but a map.
    pub fn entries(&self) -> &[(Self, Self)] {
        match self {
            Self::Map(entries) => entries,
            _ => &[],
        }
    }

    /// How many values it holds, at any depth.
    pub fn size(&self) -> usize {
        match self {
            Self::List(items) => 1 + items.iter().map(Self::size).sum::<usize>(),
            Self::Map(entries) => 1 + entries.iter().map(|(key, value)| key.size() + value.size()).sum::<usize>(),
            _ => 1,
        }
    }

    pub fn records(&self) -> impl Iterator<Item = RecordId> + '_ {
        self.items().iter().filter_map(Self::record)
    }

    /// The records that it names, at any depth.
    pub fn visit_records(&self, visit: &mut impl FnMut(RecordId)) {
        match self {
            Self::Record(record) => visit(*record),
            Self::List(items) => items.iter().for_each(|item| item.visit_records(visit)),
            Self::Map(entries) => {
                entries.iter().flat_map(|(key, value)| [key, value]).for_each(|part| part.visit_records(visit))
            }
            _ => {}
        }
    }

    /// The same, with other numbers for those records.
    pub fn renumbered(&self, renumber: &impl Fn(RecordId) -> RecordId) -> Self {
        let entry = |(key, value): &(Self, Self)| (key.renumbered(renumber), value.renumbered(renumber));
        match self {
            Self::Record(record) => Self::Record(renumber(*record)),
            Self::List(items) => Self::list(items.iter().map(|item| item.renumbered(renumber))),
            Self::Map(entries) => Self::Map(entries.iter().map(entry).collect()),
            other => other.clone(),
        }
    }

    /// Equality as rules see it: texts ignore letter case, and one value is a list of one.
    #[inline]
    pub fn same(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Word(a), Self::Word(b)) => a == b,
            (Self::Text(a), Self::Text(b)) => a == b || fold(a) == fold(b),
            (Self::Map(a), Self::Map(b)) => map::same(a, b),
            (Self::None, Self::List(_)) | (Self::List(_), Self::None) => false,
            (Self::List(_), _) | (_, Self::List(_)) => {
                let a = self.items();
                let b = other.items();
                a.len() == b.len() && a.iter().zip(b).all(|(a, b)| a.same(b))
            }
            _ => self == other,
        }
    }

    /// As it would be written in a file, with `name` asked for records and sheets.
    pub fn written(&self, name: &dyn Fn(&Self) -> String) -> String {
        match self {
            Self::None => "none".into(),
            Self::YesNo(yes) => if *yes { "yes" } else { "no" }.into(),
            Self::Amount(amount, measure) => unit::spell(*amount, *measure),
            Self::Word(word) => word.to_string(),
            Self::Record(_) | Self::Sheet(_) => quoted(&name(self)),
            Self::Text(text) => quoted(text),
            Self::Until(text) => format!("until {}", quoted(text)),
            Self::Dice(dice) => dice.to_string(),
            Self::List(items) => {
                format!("[{}]", items.iter().map(|item| item.written(name)).collect::<Vec<_>>().join(", "))
            }
            Self::Map(entries) => format!("[{}]", map::joined(entries, |value| value.written(name))),
        }
    }

    /// As it would be said in a sentence.
    pub fn spoken(&self, name: &dyn Fn(&Self) -> String) -> String {
        match self {
            Self::Word(word) => word.spoken(),
            Self::Record(_) | Self::Sheet(_) => name(self),
            Self::Text(text) => text.to_string(),
            Self::Until(text) => format!("until {text}"),
            Self::List(items) if items.iter().any(|item| item.amount().is_none()) => {
                with_counts(items.iter().map(|item| item.spoken(name)).collect())
            }
            Self::Map(entries) => format!("[{}]", map::joined(entries, |value| value.spoken(name))),
            _ => self.written(name),
        }
    }
}

/// For values that hold no record or sheet, or where their names do not matter.
impl std::fmt::Display for Value {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(&self.written(&|_| "…".into()))
    }
}

/// "crow ×3, key": a bag is told by its counts.
pub(crate) fn with_counts(items: Vec<String>) -> String {
    let counted = |alike: &[String]| match alike.len() {
        1 => alike[0].clone(),
        count => format!("{} ×{count}", alike[0]),
    };
    items.chunk_by(String::eq).map(counted).collect::<Vec<_>>().join(", ")
}

/// A text as it would be written in a file.
pub(crate) fn quoted(text: &str) -> String {
    let mut written = String::with_capacity(text.len() + 2);
    written.push('"');
    for letter in text.chars() {
        match letter {
            '\\' | '"' => written.extend(['\\', letter]),
            '\n' => written.push_str("\\n"),
            '\r' => {}
            _ => written.push(letter),
        }
    }
    written + "\""
}
