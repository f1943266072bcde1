//! A Rhai map as a map, bag or structure of the rules. Rhai's keys are all text, and are kept in alphabetical order.

use super::convert::from_rhai;
use super::error::HookError;
use super::host::refusal;
use crate::base::source::Span;
use crate::base::value::{Value, Word, fold, map};
use crate::engine::{Fault, Outcome, Run};
use crate::ir::{Collection, Shape, Type};
use rhai::{Dynamic, Map};
use rustc_hash::{FxHashMap, FxHashSet};

/// A key as a hook sees it.
pub(super) fn key_name(run: &Run, key: &Value) -> String {
    match key {
        Value::Text(text) => text.to_string(),
        Value::Record(_) | Value::Sheet(_) => run.name_of(key),
        other => other.to_string(),
    }
}

pub(super) fn from_map(run: &Run, written: &Map, expected: &Type) -> Outcome<Value> {
    let one = expected.items();
    match one.entries.as_deref() {
        Some(entries) if entries.fields.is_empty() => {
            typed(run, written, &entries.key, &entries.value).map(|entries| Value::Map(entries.into()))
        }
        Some(entries) => structure(run, written, &entries.fields),
        None if expected.collection == Collection::Bag => {
            let counts = typed(run, written, &one, &Shape::WHOLE.into())?;
            let things = map::spread(&counts).map_err(|trouble| Fault::trouble(Span::NOWHERE, trouble))?;
            Ok(expected.arranged(things))
        }
        None => {
            let entry = |(key, value): (&str, _)| Ok((Value::Text(key.into()), from_rhai(run, value, &one)?));
            written.iter().map(|(key, value)| entry((key, value))).collect::<Outcome<_>>().map(Value::Map)
        }
    }
}

fn typed(run: &Run, written: &Map, keys: &Type, values: &Type) -> Outcome<Vec<(Value, Value)>> {
    let of_the_kind =
        keys.kind.into_iter().flat_map(|kind| run.present().filter(move |&one| run.state()[one].kind == kind));
    let characters = of_the_kind.map(Value::Record).map(|one| (fold(&run.name_of(&one)), one)).collect();
    let mut seen = FxHashSet::default();
    let mut entries = Vec::new();
    for (name, value) in written.iter().filter(|(_, value)| !value.is_unit()) {
        if !seen.insert(fold(name)) {
            return Err(refusal(HookError::KeyTwice { key: name.to_string() }));
        }
        entries.push((key(run, name, keys, &characters)?, fitting(run, name, value, values)?));
    }
    Ok(entries)
}

/// A name that stands for nothing of the type stays text, for the check of the whole value to report.
fn key(run: &Run, name: &str, expected: &Type, characters: &FxHashMap<String, Value>) -> Outcome<Value> {
    let whole = name.parse().ok().map(Value::whole);
    let answer = ["no", "yes"].iter().position(|answer| *answer == name).map(|place| Value::YesNo(place == 1));
    let character = characters.get(&fold(name)).cloned();
    let named = [whole, answer, character].into_iter().flatten().find(|key| expected.admits(key));
    named.map_or_else(|| from_rhai(run, &name.into(), expected), Ok)
}

fn structure(run: &Run, written: &Map, fields: &[(Word, Type)]) -> Outcome<Value> {
    if let Some(stray) = written.keys().find(|key| fields.iter().all(|(name, _)| name.as_str() != key.as_str())) {
        let fields = fields.iter().map(|&(name, _)| name).collect();
        return Err(refusal(HookError::NotInStructure { key: stray.to_string(), fields }));
    }
    let mut entries = Vec::new();
    for (name, ty) in fields {
        let value = fitting(run, name.as_str(), written.get(name.as_str()).unwrap_or(&Dynamic::UNIT), ty)?;
        entries.extend((value != Value::None).then_some((Value::Word(*name), value)));
    }
    Ok(Value::Map(entries.into()))
}

fn fitting(run: &Run, key: &str, value: &Dynamic, expected: &Type) -> Outcome<Value> {
    let value = from_rhai(run, value, expected)?;
    if expected.admits(&value) {
        return Ok(value);
    }
    let expected = expected.describe(run.program());
    Err(refusal(HookError::WrongEntry { key: key.into(), value: run.written(&value), expected }))
}

/// Gives back what the trip through Rhai took from the maps of `before`: their order, and keys that are not text.
pub(super) fn restored(run: &Run, before: &Value, after: Value) -> Value {
    match (before, &after) {
        (Value::List(old), Value::List(new)) => {
            let old = old.iter().chain(std::iter::repeat(&Value::None));
            Value::list(old.zip(new.iter()).map(|(old, new)| restored(run, old, new.clone())))
        }
        (Value::Map(old), Value::Map(new)) => {
            let places: FxHashMap<String, usize> = old.iter().map(|(key, _)| key_name(run, key)).zip(0..).collect();
            let placed = |entry: &(Value, Value)| match places.get(&key_name(run, &entry.0)) {
                Some(&place) => (place, (old[place].0.clone(), restored(run, &old[place].1, entry.1.clone()))),
                None => (old.len(), entry.clone()),
            };
            let mut entries: Vec<_> = new.iter().map(placed).collect();
            entries.sort_by_key(|&(place, _)| place);
            Value::Map(entries.into_iter().map(|(_, entry)| entry).collect())
        }
        _ => after,
    }
}

/// How deeply it nests in a saved game, where a map takes three levels.
pub(super) fn saved_depth(value: &Value) -> usize {
    match value {
        Value::List(items) => 1 + items.iter().map(saved_depth).max().unwrap_or(0),
        Value::Map(entries) => 3 + entries.iter().map(|(_, value)| saved_depth(value)).max().unwrap_or(0),
        _ => 0,
    }
}

pub(super) fn has_map(value: &Value) -> bool {
    match value {
        Value::List(items) => items.iter().any(has_map),
        other => matches!(other, Value::Map(_)),
    }
}
