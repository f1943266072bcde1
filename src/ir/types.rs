//! Types. A type is a set: of shapes, of words, and perhaps of records and lists.

use super::collections::{Collection, Entries, has_repeats};
use super::{Formula, KindId, Program};
use crate::base::diagnostic::series;
use crate::base::value::{Measure, Number, Scale, Value, Word};

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub(crate) struct Shape: u64 {
        const NONE = 1;
        const YES_NO = 1 << 1;
        const WHOLE = 1 << 2;
        const FRACTION = 1 << 3;
        const DURATION = 1 << 4;
        const DISTANCE = 1 << 5;
        const TEXT = 1 << 6;
        const DICE = 1 << 7;
        const DICE_OF_TIME = 1 << 8;
        const DICE_OF_LENGTH = 1 << 9;
        const UNTIL = 1 << 10;
        /// Its list holds exactly two numbers.
        const POINT = 1 << 11;
        /// Set on an expression that may give a word, a record or a list.
        const OTHER = 1 << 12;
        /// An error was reported, so anything goes.
        const UNKNOWN = 1 << 13;
        /// Not flags: the number of a declared measure, for an amount of it and for dice of it.
        const DECLARED = 0xFFFF << 16;
        const DICE_OF_DECLARED = 0xFFFF << 32;

        const NUMBER = Self::WHOLE.bits() | Self::FRACTION.bits();
        const AMOUNT = Self::NUMBER.bits() | Self::DURATION.bits() | Self::DISTANCE.bits() | Self::DECLARED.bits();
        const ANY_DICE = Self::DICE.bits() | Self::DICE_OF_TIME.bits() | Self::DICE_OF_LENGTH.bits() | Self::DICE_OF_DECLARED.bits();
    }
}

impl Shape {
    pub fn amount(measure: Measure) -> Self {
        match measure {
            Measure::Plain => Self::NUMBER,
            Measure::Time => Self::DURATION,
            Measure::Length => Self::DISTANCE,
            Measure::Declared(scale) => Self::from_bits_retain(u64::from(scale.number()) << 16),
        }
    }

    pub fn dice(measure: Measure) -> Self {
        match measure {
            Measure::Plain => Self::DICE,
            Measure::Time => Self::DICE_OF_TIME,
            Measure::Length => Self::DICE_OF_LENGTH,
            Measure::Declared(scale) => Self::from_bits_retain(u64::from(scale.number()) << 32),
        }
    }

    pub fn measure(self) -> Option<Measure> {
        let measures = [Measure::Plain, Measure::Time, Measure::Length];
        let built_in =
            measures.into_iter().find(|&measure| self.intersects(Self::amount(measure) | Self::dice(measure)));
        built_in.or(self.scale().map(Measure::Declared))
    }

    fn scale(self) -> Option<Scale> {
        Scale::numbered((self.bits() >> 16 | self.bits() >> 32) as u16)
    }

    /// What it has in common with `other`. Two declared measures have nothing, whatever bits their numbers share.
    #[inline]
    fn shared_with(self, other: Self) -> Self {
        let shared = self & other;
        if self.scale() == other.scale() { shared } else { shared - Self::DECLARED - Self::DICE_OF_DECLARED }
    }

    /// A shape holds one declared measure at most, and keeps the first.
    fn joined(self, other: Self) -> Self {
        match self.scale().zip(other.scale()) {
            Some((first, second)) if first != second => self | (other - Self::DECLARED - Self::DICE_OF_DECLARED),
            _ => self | other,
        }
    }

    #[inline]
    pub fn of(value: &Value) -> Self {
        match value {
            Value::None => Self::NONE,
            Value::YesNo(_) => Self::YES_NO,
            Value::Amount(amount, Measure::Plain) if amount.as_whole().is_some() => Self::WHOLE,
            Value::Amount(_, Measure::Plain) => Self::FRACTION,
            Value::Amount(_, measure) => Self::amount(*measure),
            Value::Text(_) => Self::TEXT,
            Value::Until(_) => Self::UNTIL,
            Value::Dice(dice) => Self::dice(dice.measure),
            Value::Word(_) | Value::Record(_) | Value::Sheet(_) | Value::List(_) | Value::Map(_) => Self::OTHER,
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Type {
    pub shape: Shape,
    pub words: Vec<Word>,
    pub kind: Option<KindId>,
    pub item: Option<Box<Type>>,
    /// What sort of list it is, if it has items.
    pub collection: Collection,
    pub entries: Option<Box<Entries>>,
}

impl From<Shape> for Type {
    fn from(shape: Shape) -> Self {
        Self { shape, ..Self::default() }
    }
}

impl From<KindId> for Type {
    fn from(kind: KindId) -> Self {
        Self { kind: Some(kind), ..Self::default() }
    }
}

impl Type {
    pub fn unknown() -> Self {
        Shape::UNKNOWN.into()
    }

    pub fn point() -> Self {
        Self::from(Shape::NUMBER).list().or(Shape::POINT)
    }

    /// How long a spell may last.
    pub fn lasting() -> Self {
        let words = vec![Word::new("instant"), Word::new("permanent")];
        Self { words, ..(Shape::DURATION | Shape::DICE_OF_TIME | Shape::UNTIL).into() }
    }

    /// The type of a value that holds no record or sheet.
    pub fn of(value: &Value) -> Self {
        match value {
            Value::Word(word) => Self { words: vec![*word], ..Self::default() },
            Value::List(items) => items.iter().fold(Self::default(), |all, item| all.union(&Self::of(item))).list(),
            Value::Map(entries) => {
                let entries = entries.iter().map(|(key, value)| Entries::map(Self::of(key), Self::of(value)));
                entries.fold(Entries::default(), |all, entry| all.union(&entry)).into()
            }
            _ => Shape::of(value).into(),
        }
    }

    pub fn list(self) -> Self {
        Self { item: Some(Box::new(self)), ..Self::default() }
    }

    pub fn or(mut self, shape: Shape) -> Self {
        self.shape |= shape;
        self
    }

    pub fn without(mut self, shape: Shape) -> Self {
        self.shape -= shape;
        self
    }

    pub fn has(&self, shape: Shape) -> bool {
        self.shape.intersects(shape)
    }

    pub fn is_unknown(&self) -> bool {
        self.has(Shape::UNKNOWN)
    }

    /// What a loop over a value of this type sees: one value is a list of one.
    pub fn items(&self) -> Self {
        let single =
            Self { item: None, collection: Collection::List, ..self.clone() }.without(Shape::NONE | Shape::POINT);
        self.item.as_ref().map_or(single.clone(), |item| item.union(&single))
    }

    /// The value as a place of this type keeps it: a set or bag in its one order, and a set without repeats.
    #[inline]
    pub fn arranged(&self, value: Value) -> Value {
        if self.collection == Collection::List { value } else { self.collection.arrange(&self.items().words, value) }
    }

    /// A map that is no structure.
    pub fn map(&self) -> Option<&Entries> {
        self.entries.as_deref().filter(|entries| entries.fields.is_empty())
    }

    /// Whether its values are words, and perhaps `none`.
    pub fn is_words(&self) -> bool {
        !self.words.is_empty() && (self.shape - Shape::NONE).is_empty() && self.kind.is_none() && self.item.is_none()
    }

    /// All that the engine needs to know of the type.
    pub fn outline(&self) -> Shape {
        let other = !self.words.is_empty() || self.kind.is_some() || self.item.is_some() || self.entries.is_some();
        if other { self.shape | Shape::OTHER } else { self.shape }
    }

    pub fn union(&self, other: &Self) -> Self {
        let new_words = other.words.iter().filter(|word| !self.words.contains(word));
        Self {
            shape: self.shape.joined(other.shape),
            words: self.words.iter().chain(new_words).copied().collect(),
            kind: self.kind.or(other.kind),
            item: match (&self.item, &other.item) {
                (Some(a), Some(b)) => Some(Box::new(a.union(b))),
                (a, b) => a.clone().or(b.clone()),
            },
            collection: match (&self.item, &other.item) {
                (None, _) => other.collection,
                (_, Some(_)) if self.collection != other.collection => Collection::List,
                _ => self.collection,
            },
            entries: match (&self.entries, &other.entries) {
                (Some(a), Some(b)) => Some(Box::new(a.union(b))),
                (a, b) => a.clone().or(b.clone()),
            },
        }
    }

    /// Whether one value could be of both types. The engine checks the rest as it runs.
    pub fn overlaps(&self, other: &Self) -> bool {
        let widened = |ty: &Self| if ty.has(Shape::NUMBER) { ty.shape | Shape::NUMBER } else { ty.shape };
        let only_none = |ty: &Self| ty.outline() == Shape::NONE;
        self.is_unknown()
            || other.is_unknown()
            || self.outline().is_empty()
            || other.outline().is_empty()
            || !(widened(self) - Shape::NONE).shared_with(widened(other)).is_empty()
            || ((only_none(self) || only_none(other)) && (self.shape & other.shape).contains(Shape::NONE))
            || self.words.iter().any(|word| other.words.contains(word))
            || (self.kind.is_some() && self.kind == other.kind)
            || self.item.as_ref().zip(other.item.as_ref()).is_some_and(|(a, b)| a.overlaps(b))
            || self.entries.as_ref().zip(other.entries.as_ref()).is_some_and(|(a, b)| a.overlaps(b))
    }

    /// Whether this very value is of the type. The compiler vouches for the kinds of records.
    #[inline]
    pub fn admits(&self, value: &Value) -> bool {
        let fits = match value {
            Value::Word(word) => self.words.contains(word),
            Value::Record(_) | Value::Sheet(_) => self.kind.is_some(),
            Value::List(items) if self.has(Shape::POINT) && items.len() != 2 => false,
            Value::List(items) => self.item.as_ref().is_some_and(|item| items.iter().all(|each| item.admits(each))),
            Value::Map(entries) => self.entries.as_ref().is_some_and(|own| own.admit(entries)),
            _ => !self.shape.shared_with(Shape::of(value)).is_empty(),
        };
        fits || self.is_unknown()
    }

    pub fn describe(&self, program: &Program) -> String {
        let shapes = [
            (Shape::YES_NO, "yes or no"),
            (if self.has(Shape::FRACTION) { Shape::empty() } else { Shape::WHOLE }, "a whole number"),
            (Shape::FRACTION, "a number"),
            (Shape::DURATION, "a length of time"),
            (Shape::DISTANCE, "a distance"),
            (Shape::TEXT, "a text"),
            (if self.has(Shape::DURATION) { Shape::DICE | Shape::DICE_OF_LENGTH } else { Shape::ANY_DICE }, "dice"),
            (Shape::UNTIL, "`until \"...\"`"),
            (Shape::POINT, "a place such as `[3, 4]`"),
        ];
        let mut parts: Vec<String> =
            shapes.iter().filter(|(shape, _)| self.has(*shape)).map(|(_, text)| (*text).into()).collect();
        if self.has(Shape::DECLARED) {
            parts.extend(self.shape.scale().map(|scale| format!("a {}", scale.name())));
        }
        parts.extend(self.kind.map(|kind| match program[kind].role {
            super::Role::Character | super::Role::Spell => format!("a {}", program[kind].name),
            _ => format!("the name of one `{}`", program[kind].name),
        }));
        parts.extend(self.item.iter().filter(|_| !self.has(Shape::POINT)).map(|item| {
            match item.describe(program).as_str() {
                "" => format!("a {}", self.collection),
                item => format!("a {} (each {item})", self.collection),
            }
        }));
        parts.extend(self.entries.as_ref().map(|entries| entries.describe(program)));
        parts.extend(self.words.iter().map(|word| format!("`{word}`")));
        parts.extend(self.has(Shape::NONE).then(|| "`none`".into()));
        series(parts, "or")
    }
}

impl From<Entries> for Type {
    fn from(entries: Entries) -> Self {
        Self { entries: Some(Box::new(entries)), ..Self::default() }
    }
}

/// A declared type: the values that a field, option or choice allows.
#[derive(Debug, Default)]
pub(crate) struct Domain {
    pub ty: Type,
    pub low: Option<Formula>,
    pub high: Option<Formula>,
    /// The only numbers or texts allowed, if any are listed.
    pub only: Vec<Value>,
    /// As it was written, for `help`.
    pub written: String,
}

impl From<Type> for Domain {
    fn from(ty: Type) -> Self {
        Self { ty, ..Self::default() }
    }
}

impl Domain {
    /// Whether a whole number is allowed, where that needs no limit to be worked out.
    #[inline(always)]
    pub fn plainly_allows(&self, whole: i64) -> bool {
        let holds = |limit: &Option<Formula>, test: fn(&i64, &i64) -> bool| {
            limit.as_ref().is_none_or(|limit| {
                limit.expr.constant().and_then(Value::as_whole).is_some_and(|limit| test(&whole, &limit))
            })
        };
        self.ty.has(Shape::WHOLE) && self.only.is_empty() && holds(&self.low, i64::ge) && holds(&self.high, i64::le)
    }

    /// What is allowed, in words, if `value` is not. `low` and `high` are the limits as they stand now.
    #[inline]
    pub fn objection(
        &self,
        value: &Value,
        low: Option<Number>,
        high: Option<Number>,
        program: &Program,
    ) -> Option<String> {
        let allowed = |item: &Value| {
            let listed = self.only.is_empty()
                || matches!(item, Value::Word(_) | Value::Map(_))
                || self.only.iter().any(|only| only.same(item));
            listed
                && item
                    .amount()
                    .is_none_or(|amount| low.is_none_or(|low| amount >= low) && high.is_none_or(|high| amount <= high))
        };
        let admitted = self.ty.admits(value);
        if admitted && self.ty.collection == Collection::Set && has_repeats(value.items()) {
            return Some("a set, which has each thing once".into());
        }
        let is_within = value.entries().iter().all(|(_, value)| allowed(value)) && value.items().iter().all(allowed);
        (!admitted || !is_within).then(|| self.allowed(low.filter(|_| admitted), high.filter(|_| admitted), program))
    }

    #[cold]
    pub fn allowed(&self, low: Option<Number>, high: Option<Number>, program: &Program) -> String {
        let limit = |limit: Number| Value::Amount(limit, self.ty.items().shape.measure().unwrap_or(Measure::Plain));
        match (low.map(limit), high.map(limit)) {
            _ if !self.only.is_empty() => series(&self.only, "or"),
            (Some(low), Some(high)) if low == high => low.to_string(),
            (Some(low), Some(high)) => format!("from {low} to {high}"),
            (Some(low), None) => format!("at least {low}"),
            (None, Some(high)) => format!("at most {high}"),
            (None, None) => self.ty.describe(program),
        }
    }
}
