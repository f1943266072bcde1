//! Maps, which are small, and so are searched in the order in which their keys came.

use super::{Trouble, Value};
use crate::base::limits;

type Entries = [(Value, Value)];

/// `none` for a key that is not there.
pub(crate) fn get<'v>(entries: &'v Entries, key: &Value) -> &'v Value {
    entries.iter().find(|(own, _)| own.same(key)).map_or(&Value::None, |(_, value)| value)
}

/// The map with one key set. Setting it to `none` takes it out.
pub(crate) fn with(entries: &Entries, key: &Value, value: &Value) -> Value {
    let mut entries = entries.to_vec();
    match (entries.iter().position(|(own, _)| own.same(key)), value) {
        (Some(at), Value::None) => _ = entries.remove(at),
        (Some(at), _) => entries[at].1 = value.clone(),
        (None, Value::None) => {}
        (None, _) => entries.push((key.clone(), value.clone())),
    }
    Value::Map(entries.into())
}

/// A map of each key to the value in the same place.
pub(crate) fn of(keys: &[Value], values: &[Value]) -> Result<Value, Trouble> {
    for (at, key) in keys.iter().enumerate() {
        if keys[..at].iter().any(|earlier| earlier.same(key)) {
            return Err(Trouble::KeyTwice(key.clone()));
        }
    }
    let entries = keys.iter().cloned().zip(values.iter().cloned());
    Ok(Value::Map(entries.filter(|(_, value)| *value != Value::None).collect()))
}

/// How many there are of a thing, or its weight.
pub(crate) fn count(value: &Value) -> Result<i64, Trouble> {
    value.as_whole().filter(|&count| count >= 0).ok_or_else(|| Trouble::NotACount(value.clone()))
}

/// Each key as many times as its value says: `[a: 2, b: 1]` gives `[a, a, b]`.
pub(crate) fn spread(entries: &Entries) -> Result<Value, Trouble> {
    let mut things = Vec::new();
    for (thing, copies) in entries {
        let copies = usize::try_from(count(copies)?).unwrap_or(usize::MAX);
        if copies.saturating_mul(thing.size()) > limits::LIST_ITEMS.saturating_sub(things.len()) {
            return Err(Trouble::LongList);
        }
        things.extend(std::iter::repeat_n(thing.clone(), copies));
    }
    Ok(Value::list(things))
}

pub(super) fn same(a: &Entries, b: &Entries) -> bool {
    a.len() == b.len() && a.iter().all(|(key, value)| get(b, key).same(value))
}

pub(super) fn joined(entries: &Entries, written: impl Fn(&Value) -> String) -> String {
    let entries = entries.iter().map(|(key, value)| format!("{}: {}", written(key), written(value)));
    entries.collect::<Vec<_>>().join(", ")
}
