//! Values as Rhai sees them, and back.

use super::error::HookError;
use super::host::refusal;
use super::maps;
use crate::base::value::{Measure, Value, Word, fold};
use crate::engine::{Outcome, Run};
use crate::ir::{Role, Type};
use rhai::Dynamic;

/// A character, part, scene, spell or running spell.
#[derive(Clone)]
pub(super) struct Thing(pub Value);

/// Parts, which are found by name.
#[derive(Clone)]
pub(super) struct Parts(pub Value);

/// A fraction, an amount with a unit, or dice.
#[derive(Clone)]
pub(super) struct Amount(pub Value);

/// The cast's values, even those whose names a hook uses for something else.
#[derive(Clone)]
pub(super) struct Cast;

impl IntoIterator for Parts {
    type Item = Thing;
    type IntoIter = std::vec::IntoIter<Thing>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.items().iter().cloned().map(Thing).collect::<Vec<_>>().into_iter()
    }
}

pub(super) fn to_rhai(run: &Run, value: Value) -> Dynamic {
    match value {
        Value::None => Dynamic::UNIT,
        Value::YesNo(yes) => yes.into(),
        Value::Amount(amount, Measure::Plain) if amount.as_whole().is_some() => amount.floor().into(),
        Value::Word(word) => word.as_str().into(),
        Value::Text(text) => (*text).into(),
        Value::Record(_) | Value::Sheet(_) => Dynamic::from(Thing(value)),
        Value::List(items) => Dynamic::from_array(items.iter().map(|item| to_rhai(run, item.clone())).collect()),
        Value::Map(entries) => {
            let entry = |(key, value): &(Value, Value)| (maps::key_name(run, key).into(), to_rhai(run, value.clone()));
            Dynamic::from_map(entries.iter().map(entry).collect())
        }
        Value::Amount(..) | Value::Dice(_) | Value::Until(_) => Dynamic::from(Amount(value)),
    }
}

/// Equality, where a thing at the table also equals its name.
pub(super) fn is_same(run: &Run, a: &Value, b: &Value) -> bool {
    match (a, b) {
        (thing @ (Value::Record(_) | Value::Sheet(_)), Value::Text(name))
        | (Value::Text(name), thing @ (Value::Record(_) | Value::Sheet(_))) => fold(&run.name_of(thing)) == fold(name),
        (Value::List(a), Value::List(b)) => {
            a.len() == b.len() && a.iter().zip(b.iter()).all(|(a, b)| is_same(run, a, b))
        }
        (Value::Map(a), Value::Map(b)) => {
            a.len() == b.len() && a.iter().zip(b.iter()).all(|(a, b)| a.0 == b.0 && is_same(run, &a.1, &b.1))
        }
        _ => a == b,
    }
}

/// Text becomes a word or a spell where `expected` asks for one.
pub(super) fn from_rhai(run: &Run, value: &Dynamic, expected: &Type) -> Outcome<Value> {
    if let Ok(text) = value.as_immutable_string_ref() {
        let spells = expected.kind.map(|kind| &run.program()[kind]).filter(|kind| kind.role == Role::Spell);
        let word = expected.words.iter().find(|word| word.as_str().eq_ignore_ascii_case(&text));
        let spell = spells.and_then(|kind| run.program()[kind.system].spells.get(&Word::new(&text)));
        let is_none = *text == "none" && !expected.words.is_empty();
        let named = word
            .map(|&word| Value::Word(word))
            .or(spell.map(|&spell| Value::Sheet(spell)))
            .or(is_none.then_some(Value::None));
        return Ok(named.unwrap_or_else(|| Value::Text(text.as_str().into())));
    } else if let Ok(items) = value.as_array_ref() {
        let item = expected.items();
        let items = items.iter().map(|each| from_rhai(run, each, &item)).collect::<Outcome<_>>()?;
        return Ok(expected.arranged(Value::List(items)));
    } else if let Ok(map) = value.as_map_ref() {
        return maps::from_map(run, &map, expected);
    } else if let Some(thing) = value.read_lock::<Thing>() {
        let kind = thing
            .0
            .record()
            .map(|record| run.state()[record].kind)
            .or(thing.0.sheet().map(|sheet| run.program()[sheet].kind));
        let is_wrong = expected.kind.is_some() && kind != expected.kind;
        return if is_wrong {
            Err(refusal(HookError::WrongKind {
                name: run.name_of(&thing.0),
                expected: expected.describe(run.program()),
            }))
        } else {
            Ok(thing.0.clone())
        };
    }
    let wrapped = value
        .read_lock::<Amount>()
        .map(|amount| amount.0.clone())
        .or_else(|| Some(value.read_lock::<Parts>()?.0.clone()));
    let plain = value
        .as_int()
        .map(Value::whole)
        .or(value.as_bool().map(Value::YesNo))
        .or(value.as_char().map(|letter| Value::Text(letter.to_string().into())))
        .or(value.as_unit().map(|()| Value::None));
    wrapped.or(plain.ok()).ok_or_else(|| refusal(HookError::CannotBeKept))
}
