//! The measures that systems declare, such as weight.
//!
//! They are interned, like words, so that an amount stays small and can be spelled with no program at hand.

use super::{Number, Word};
use indexmap::IndexSet;
use std::sync::{Arc, LazyLock, PoisonError, RwLock};

/// A declared measure. Its number is never 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Scale(u16);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct DeclaredUnit {
    pub singular: Word,
    pub plural: Word,
    /// In the measure's first unit.
    pub size: Number,
}

#[derive(PartialEq, Eq, Hash)]
struct Definition {
    name: Word,
    /// The largest first.
    units: Vec<DeclaredUnit>,
}

static KNOWN: LazyLock<RwLock<IndexSet<Arc<Definition>>>> = LazyLock::new(RwLock::default);

impl Scale {
    /// `None` once all numbers are used up.
    pub(crate) fn new(name: Word, mut units: Vec<DeclaredUnit>) -> Option<Self> {
        units.sort_by_key(|unit| std::cmp::Reverse(unit.size));
        let mut known = KNOWN.write().unwrap_or_else(PoisonError::into_inner);
        let (index, _) = known.insert_full(Arc::new(Definition { name, units }));
        u16::try_from(index + 1).ok().map(Self)
    }

    pub(crate) fn numbered(number: u16) -> Option<Self> {
        (number > 0).then_some(Self(number))
    }

    pub(crate) fn number(self) -> u16 {
        self.0
    }

    fn definition(self) -> Option<Arc<Definition>> {
        KNOWN.read().unwrap_or_else(PoisonError::into_inner).get_index(usize::from(self.0) - 1).cloned()
    }

    pub(crate) fn name(self) -> &'static str {
        self.definition().map_or("measure", |definition| definition.name.as_str())
    }

    /// The unit that amounts are held in.
    pub(crate) fn base_unit(self) -> &'static str {
        let is_base = |unit: &&DeclaredUnit| unit.size == Number::ONE;
        let base = self.definition().and_then(|definition| Some(definition.units.iter().find(is_base)?.singular));
        base.map_or("", Word::as_str)
    }

    /// In the largest unit of which it is a whole number.
    pub(super) fn spell(self, amount: Number) -> String {
        let units = self.definition().map(|definition| definition.units.clone()).unwrap_or_default();
        let count_in = |unit: &DeclaredUnit| amount.over(unit.size)?.as_whole().filter(|&count| count != 0);
        match units.iter().find_map(|unit| Some((unit, count_in(unit)?))) {
            Some((unit, 1)) => format!("1 {}", unit.singular),
            Some((unit, count)) => format!("{count} {}", unit.plural),
            None => format!("{amount} {}", self.base_unit()),
        }
    }
}
