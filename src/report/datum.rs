//! Values, as they leave the engine.

use crate::base::value::{Measure, Value, with_counts};
use crate::engine::Run;
use indexmap::IndexMap;
use serde::Serialize;
use std::fmt;

/// A value, as JSON and receipts give it.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[serde(untagged)]
#[non_exhaustive]
pub enum Datum {
    /// `none`.
    #[default]
    None,
    /// `yes` or `no`.
    YesNo(bool),
    /// A whole number.
    Whole(i64),
    /// One of a system's words, such as `critical_success`.
    Word(String),
    /// Text, a name, or an exact figure as it is written: `3/5`, `10 min`, `2d6`.
    Text(String),
    /// Several values.
    List(Vec<Datum>),
    /// A map or structure.
    Map(IndexMap<String, Datum>),
}

impl Datum {
    #[inline]
    pub(crate) fn of(run: &Run, value: &Value) -> Self {
        match value {
            Value::Record(_) => Self::Text(run.spoken(value)),
            _ => Self::named(value, &|named| run.name_of(named)),
        }
    }

    #[inline]
    pub(crate) fn named(value: &Value, name: &dyn Fn(&Value) -> String) -> Self {
        match value {
            Value::None => Self::None,
            Value::YesNo(yes) => Self::YesNo(*yes),
            Value::Amount(amount, Measure::Plain) if amount.as_whole().is_some() => Self::Whole(amount.parts().0),
            Value::Word(word) => Self::Word(word.to_string()),
            Value::List(items) => Self::List(items.iter().map(|item| Self::named(item, name)).collect()),
            Value::Map(entries) => {
                Self::Map(entries.iter().map(|(key, value)| (Self::key(key, name), Self::named(value, name))).collect())
            }
            _ => Self::Text(value.spoken(name)),
        }
    }

    fn key(key: &Value, name: &dyn Fn(&Value) -> String) -> String {
        match key {
            Value::Word(word) => word.to_string(),
            _ => key.spoken(name),
        }
    }
}

impl fmt::Display for Datum {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::None => f.write_str("none"),
            Self::YesNo(yes) => f.write_str(if *yes { "yes" } else { "no" }),
            Self::Whole(whole) => write!(f, "{whole}"),
            Self::Word(word) => f.write_str(&word.replace('_', " ")),
            Self::Text(text) => f.write_str(text),
            Self::List(items) => {
                let told: Vec<String> = items.iter().map(Self::to_string).collect();
                if items.iter().all(|item| matches!(item, Self::Whole(_))) {
                    write!(f, "[{}]", told.join(", "))
                } else {
                    f.write_str(&with_counts(told))
                }
            }
            Self::Map(entries) => {
                let told: Vec<String> = entries.iter().map(|(key, value)| format!("{key}: {value}")).collect();
                write!(f, "[{}]", told.join(", "))
            }
        }
    }
}

impl From<i64> for Datum {
    fn from(whole: i64) -> Self {
        Self::Whole(whole)
    }
}

impl From<bool> for Datum {
    fn from(yes: bool) -> Self {
        Self::YesNo(yes)
    }
}

/// A value with its name.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Fact {
    /// A field, rule or option.
    pub name: String,
    /// What it is now.
    pub value: Datum,
}
