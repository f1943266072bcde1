//! The types of sets, bags, maps and structures.

use super::{Program, Type};
use crate::base::value::{Value, Word, fold, map};

/// A set or bag is a list that is kept in one order, so that it says nothing but what it holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub(crate) enum Collection {
    #[default]
    List,
    Set,
    Bag,
}

impl Collection {
    pub fn arrange(self, words: &[Word], value: Value) -> Value {
        let Value::List(items) = &value else { return value };
        let mut items = sorted(words, items);
        if self == Self::Set {
            items.dedup_by(|a, b| a.same(b));
        }
        Value::list(items)
    }
}

/// Words in the order of their type, and numbers and texts rising.
pub(crate) fn sorted(words: &[Word], items: &[Value]) -> Vec<Value> {
    let mut items = items.to_vec();
    items.sort_by_cached_key(|item| {
        let rank = words.iter().position(|&word| *item == Value::Word(word));
        let text = (rank.is_none() && item.amount().is_none()).then(|| fold(&item.to_string()));
        (rank, item.amount(), item.record(), item.sheet(), text)
    });
    items
}

/// [`Type::arranged`] at every depth, for a value that was made when its words had another order.
pub(crate) fn rearranged(ty: &Type, value: Value) -> Value {
    let value = match (&value, &ty.item, &ty.entries) {
        (Value::List(items), Some(item), _) => Value::list(items.iter().map(|one| rearranged(item, one.clone()))),
        (Value::Map(pairs), _, Some(entries)) => {
            let entry = |(key, value): &(Value, Value)| {
                let field = if let Value::Word(name) = key { entries.field(*name) } else { None };
                (rearranged(&entries.key, key.clone()), rearranged(field.unwrap_or(&entries.value), value.clone()))
            };
            Value::Map(pairs.iter().map(entry).collect())
        }
        _ => value,
    };
    ty.arranged(value)
}

pub(super) fn has_repeats(items: &[Value]) -> bool {
    sorted(&[], items).windows(2).any(|pair| pair[0].same(&pair[1]))
}

/// What a map or structure holds.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Entries {
    pub key: Type,
    pub value: Type,
    /// Empty for a map.
    pub fields: Vec<(Word, Type)>,
}

impl Entries {
    pub fn map(key: Type, value: Type) -> Self {
        Self { key, value, fields: Vec::new() }
    }

    pub fn structure(fields: Vec<(Word, Type)>) -> Self {
        let key = Type { words: fields.iter().map(|&(name, _)| name).collect(), ..Type::default() };
        let value = fields.iter().fold(Type::default(), |all, (_, ty)| all.union(ty));
        Self { key, value, fields }
    }

    pub fn field(&self, name: Word) -> Option<&Type> {
        self.fields.iter().find(|(own, _)| *own == name).map(|(_, ty)| ty)
    }

    fn has_fields_of(&self, other: &Self) -> bool {
        self.fields.len() == other.fields.len() && other.fields.iter().all(|&(name, _)| self.field(name).is_some())
    }

    pub(super) fn union(&self, other: &Self) -> Self {
        if self.fields.is_empty() || !self.has_fields_of(other) {
            return Self::map(self.key.union(&other.key), self.value.union(&other.value));
        }
        let joined = |(name, ty): &(Word, Type)| (*name, ty.union(other.field(*name).unwrap_or(ty)));
        Self::structure(self.fields.iter().map(joined).collect())
    }

    pub(super) fn overlaps(&self, other: &Self) -> bool {
        if self.fields.is_empty() || other.fields.is_empty() {
            return self.key.overlaps(&other.key) && self.value.overlaps(&other.value);
        }
        let fits = |(name, ty): &(Word, Type)| other.field(*name).is_some_and(|other| ty.overlaps(other));
        self.has_fields_of(other) && self.fields.iter().all(fits)
    }

    pub(super) fn admit(&self, entries: &[(Value, Value)]) -> bool {
        let has_its_fields = self.fields.iter().all(|(name, ty)| ty.admits(map::get(entries, &Value::Word(*name))));
        has_its_fields && entries.iter().all(|(key, value)| self.key.admits(key) && self.value.admits(value))
    }

    pub(super) fn describe(&self, program: &Program) -> String {
        if self.fields.is_empty() {
            return format!("a map (from {} to {})", self.key.describe(program), self.value.describe(program));
        }
        let fields: Vec<String> = self.fields.iter().map(|(name, _)| format!("{name}: ...")).collect();
        format!("`[{}]`", fields.join(", "))
    }
}
