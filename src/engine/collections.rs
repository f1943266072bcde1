//! The built-in functions on maps, bags and ordered words. They read nothing of the table.

use crate::base::limits;
use crate::base::value::{Trouble, Value, map};
use crate::ir::{Builtin, Collection};

pub(super) fn apply(builtin: Builtin, first: &Value, second: &Value) -> Result<Value, Trouble> {
    let entries = first.entries();
    let result = match (builtin, second.items()) {
        (Builtin::Map, values) => map::of(first.items(), values)?,
        (Builtin::Entry, _) => map::get(entries, second).clone(),
        (Builtin::WithEntry, [key, value]) => map::with(entries, key, value),
        (Builtin::Keys, _) => Value::list(entries.iter().map(|(key, _)| key.clone())),
        (Builtin::Values, _) => Value::list(entries.iter().map(|(_, value)| value.clone())),
        (Builtin::Spread, _) => map::spread(entries)?,
        (Builtin::Copies, _) => Value::whole(first.items().iter().filter(|item| item.same(second)).count() as i64),
        (Builtin::Flatten, _) => Value::list(first.items().iter().flat_map(Value::items).cloned()),
        (Builtin::Rank, order) => for_each(first, |word| {
            let rank = order.iter().position(|known| known == word);
            rank.map_or(Value::None, |rank| Value::whole(rank as i64))
        }),
        (Builtin::Ranked, order) => for_each(first, |rank| {
            let word = rank.as_whole().and_then(|rank| order.get(usize::try_from(rank).ok()?));
            word.cloned().unwrap_or_default()
        }),
        (Builtin::AsBag, words) => arranged(Collection::Bag, words, first),
        (Builtin::AsSet, words) => arranged(Collection::Set, words, first),
        _ => Value::None,
    };
    if result.size() > limits::LIST_ITEMS + 1 { Err(Trouble::LongList) } else { Ok(result) }
}

fn arranged(collection: Collection, words: &[Value], list: &Value) -> Value {
    let words: Vec<_> =
        words.iter().filter_map(|word| if let Value::Word(word) = word { Some(*word) } else { None }).collect();
    collection.arrange(&words, list.clone())
}

/// Of one value, or of each item of a list.
fn for_each(value: &Value, convert: impl Fn(&Value) -> Value) -> Value {
    match value {
        Value::List(items) => Value::list(items.iter().map(convert)),
        one => convert(one),
    }
}
