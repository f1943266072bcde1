//! Arrays, maps and text. Rhai's own packages are left out: several of their functions allocate before any limit is looked at.

use super::convert::{from_rhai, is_same};
use super::error::{HookError, HookLimit};
use super::host::{Reply, refusal, with_host};
use super::{maps, order};
use crate::base::limits;
use crate::base::value::Value;
use crate::ir::Type;
use rhai::{Array, Dynamic, Engine, INT, ImmutableString, Map};

pub(super) const FUNCTIONS: [&str; 24] = [
    "len",
    "is_empty",
    "contains",
    "push",
    "pop",
    "shift",
    "remove",
    "append",
    "reverse",
    "sort",
    "keys",
    "values",
    "to_string",
    "to_upper",
    "to_lower",
    "starts_with",
    "ends_with",
    "replace",
    "range",
    "abs",
    "sign",
    "is_even",
    "is_odd",
    "type_of",
];

fn comparable(items: &Array) -> Reply<Vec<Value>> {
    with_host(|host| {
        host.charge(64 * items.len())?;
        items.iter().map(|item| from_rhai(&host.run(), item, &Type::default())).collect()
    })
}

/// Words of one type stand for their places in it.
fn sort_keys(items: &Array) -> Reply<Vec<Value>> {
    let keys = comparable(items)?;
    let texts: Option<Vec<&str>> =
        keys.iter().map(|key| if let Value::Text(text) = key { Some(&**text) } else { None }).collect();
    let ranks = texts.map(|texts| with_host(|host| order::ranks(host, &texts))).transpose()?.flatten();
    Ok(ranks.map_or(keys, |ranks| ranks.into_iter().map(|rank| Value::whole(rank as i64)).collect()))
}

/// Charges for text before it is made or searched.
fn text_of(length: usize) -> Reply<()> {
    with_host(|host| match length {
        0..=limits::HOOK_TEXT => host.charge(4 * length),
        _ => Err(refusal(HookError::OverLimit(HookLimit::Text))),
    })
}

fn replace(text: &mut ImmutableString, find: &str, with: &str) -> Reply<()> {
    text_of(text.len())?;
    text_of(text.len() + text.matches(find).count() * with.len().saturating_sub(find.len()))?;
    *text = text.replace(find, with).into();
    Ok(())
}

pub(super) fn register(rhai: &mut Engine) {
    rhai.register_iterator::<Array>();
    rhai.register_fn("len", |items: Array| items.len() as INT)
        .register_get("len", |items: &mut Array| items.len() as INT);
    rhai.register_fn("is_empty", |items: Array| items.is_empty());
    rhai.register_fn("contains", |items: Array, item: Dynamic| -> Reply<bool> {
        let wanted = comparable(&vec![item])?;
        let items = comparable(&items)?;
        // The rules compare two maps key against key, which is too slow for large ones.
        let is_plain = !maps::has_map(&wanted[0]);
        with_host(|host| {
            Ok(items.iter().any(|each| is_plain && each.same(&wanted[0]) || is_same(&host.run(), each, &wanted[0])))
        })
    });
    for (operator, if_same) in [("==", true), ("!=", false)] {
        rhai.register_fn(operator, move |a: Array, b: Array| -> Reply<bool> {
            let a = Value::list(comparable(&a)?);
            let b = Value::list(comparable(&b)?);
            with_host(|host| Ok(is_same(&host.run(), &a, &b) == if_same))
        });
        rhai.register_fn(operator, move |a: Map, b: Map| -> Reply<bool> {
            let both = comparable(&vec![a.into(), b.into()])?;
            with_host(|host| Ok(is_same(&host.run(), &both[0], &both[1]) == if_same))
        });
    }
    rhai.register_fn("+", |a: Array, b: Array| [a, b].concat());
    rhai.register_fn("push", |items: &mut Array, item: Dynamic| items.push(item));
    rhai.register_fn("append", |items: &mut Array, more: Array| items.extend(more));
    rhai.register_fn("pop", |items: &mut Array| items.pop().unwrap_or_default());
    let remove = |items: &mut Array, index: INT| match usize::try_from(index) {
        Ok(index) if index < items.len() => items.remove(index),
        _ => Dynamic::UNIT,
    };
    rhai.register_fn("remove", remove).register_fn("shift", move |items: &mut Array| remove(items, 0));
    rhai.register_fn("reverse", |items: &mut Array| items.reverse());
    rhai.register_fn("sort", |items: &mut Array| -> Reply<()> {
        let mut keyed: Vec<_> = sort_keys(items)?.into_iter().zip(std::mem::take(items)).collect();
        keyed.sort_by_cached_key(|(key, _)| {
            (key.amount(), if let Value::Text(text) = key { Some(text.clone()) } else { None })
        });
        *items = keyed.into_iter().map(|(_, item)| item).collect();
        Ok(())
    });

    rhai.register_fn("len", |map: Map| map.len() as INT).register_fn("is_empty", |map: Map| map.is_empty());
    rhai.register_fn("contains", |map: Map, key: &str| map.contains_key(key));
    rhai.register_fn("remove", |map: &mut Map, key: &str| map.remove(key).unwrap_or_default());
    rhai.register_fn("keys", |map: Map| {
        map.into_keys().map(|key| Dynamic::from(ImmutableString::from(key))).collect::<Array>()
    });
    rhai.register_fn("values", |map: Map| map.into_values().collect::<Array>());

    rhai.register_fn("len", |text: &str| text_of(text.len()).map(|()| text.chars().count() as INT));
    rhai.register_fn("is_empty", |text: &str| text.is_empty());
    rhai.register_fn("contains", |text: &str, piece: &str| text_of(text.len()).map(|()| text.contains(piece)));
    rhai.register_fn("starts_with", |text: &str, piece: &str| text.starts_with(piece));
    rhai.register_fn("ends_with", |text: &str, piece: &str| text.ends_with(piece));
    rhai.register_fn("to_upper", |text: &str| text_of(text.len()).map(|()| text.to_uppercase()));
    rhai.register_fn("to_lower", |text: &str| text_of(text.len()).map(|()| text.to_lowercase()));
    rhai.register_fn("replace", replace);
    let spoken = |value: &Dynamic| -> Reply<String> {
        let text =
            with_host(|host| from_rhai(&host.run(), value, &Type::default()).map(|value| host.run().spoken(&value)))?;
        text_of(text.len()).map(|()| text)
    };
    rhai.register_fn("to_string", move |items: Array| spoken(&items.into()));
    rhai.register_fn("+", move |text: &str, value: Dynamic| spoken(&value).map(|value| format!("{text}{value}")));
    rhai.register_fn("+", move |value: Dynamic, text: &str| spoken(&value).map(|value| format!("{value}{text}")));
}
