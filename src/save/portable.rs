//! Values as JSON that names what it refers to, so that they outlive any edit of the library.

use crate::base::dice::Term;
use crate::base::value::{Addend, DiceSum, Measure, Number, Operation, RecordId, SheetId, Value, Word};
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// Whole numbers, yes and no, text and lists are themselves; the rest say what they are.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Portable {
    Number(String),
    Seconds(String),
    Yards(String),
    /// So many of a unit that the system declares.
    Measured(String, String),
    Map(Vec<(Portable, Portable)>),
    Word(String),
    Until(String),
    Dice(Vec<(PortableAddend, String)>, Box<Portable>),
    /// A system and one of its spells.
    Spell(String, String),
    Thing(Address),
    #[serde(untagged)]
    None,
    #[serde(untagged)]
    YesNo(bool),
    #[serde(untagged)]
    Whole(i64),
    #[serde(untagged)]
    Text(String),
    #[serde(untagged)]
    List(Vec<Portable>),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(untagged)]
pub(super) enum PortableAddend {
    Term(Box<Term>),
    Pending { operation: Operation, operands: Vec<Portable>, measure: PortableMeasure },
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(untagged)]
pub(super) enum PortableMeasure {
    BuiltIn(Measure),
    Declared { unit: String },
}

impl PortableAddend {
    fn of(addend: &Addend, names: &impl Naming) -> Self {
        match addend {
            Addend::Term(term) => Self::Term(Box::new(Term::clone(term))),
            Addend::Pending(pending) => Self::Pending {
                operation: pending.operation.clone(),
                operands: pending.operands.iter().map(|operand| Portable::of(operand, names)).collect(),
                measure: match pending.measure {
                    Measure::Declared(scale) => PortableMeasure::Declared { unit: scale.base_unit().into() },
                    built_in => PortableMeasure::BuiltIn(built_in),
                },
            },
        }
    }

    fn dice(&self, finder: &mut impl Finding) -> Option<DiceSum> {
        match self {
            Self::Term(term) => term.check().ok().map(|()| DiceSum::of(Term::clone(term))),
            Self::Pending { operation: Operation::Function(function), .. } if function.name().is_none() => None,
            Self::Pending { operation: Operation::Faces(_), operands, .. } if operands.len() != 1 => None,
            Self::Pending { operation, operands, measure } => {
                let operands = operands.iter().map(|operand| operand.value(finder)).collect::<Option<_>>()?;
                let measure = match measure {
                    PortableMeasure::BuiltIn(measure) => *measure,
                    PortableMeasure::Declared { unit } => finder.unit(unit)?.1,
                };
                DiceSum::pending(operation.clone(), operands, measure).ok()
            }
        }
    }
}

/// `["table"]`, `["scene", system]`, `["character", name]` or `["made", id]`; then, for a part, its kind and name.
pub(super) type Address = Vec<String>;

/// How records and spells are named, in one direction or the other.
pub(super) trait Naming {
    fn address(&self, record: RecordId) -> Address;
    fn spell_name(&self, spell: SheetId) -> (String, String);
}

pub(super) trait Finding {
    fn record(&mut self, address: &[String]) -> Option<RecordId>;
    fn spell(&mut self, system: &str, name: &str) -> Option<SheetId>;
    fn unit(&mut self, name: &str) -> Option<(Number, Measure)>;
}

fn number(text: &str) -> Option<Number> {
    let (top, bottom) = text.split_once('/').unwrap_or((text, "1"));
    Number::ratio(top.parse::<i64>().ok()?.into(), bottom.parse::<i64>().ok()?.into())
}

impl Portable {
    pub fn of(value: &Value, names: &impl Naming) -> Self {
        match value {
            Value::None => Self::None,
            Value::YesNo(yes) => Self::YesNo(*yes),
            Value::Amount(amount, Measure::Plain) => {
                amount.as_whole().map_or_else(|| Self::Number(amount.to_string()), Self::Whole)
            }
            Value::Amount(amount, Measure::Time) => Self::Seconds(amount.to_string()),
            Value::Amount(amount, Measure::Length) => Self::Yards(amount.to_string()),
            Value::Amount(amount, Measure::Declared(scale)) => {
                Self::Measured(amount.to_string(), scale.base_unit().into())
            }
            Value::Map(entries) => {
                Self::Map(entries.iter().map(|(key, value)| (Self::of(key, names), Self::of(value, names))).collect())
            }
            Value::Word(word) => Self::Word(word.to_string()),
            Value::Text(text) => Self::Text(text.to_string()),
            Value::Until(text) => Self::Until(text.to_string()),
            Value::Record(record) => Self::Thing(names.address(*record)),
            Value::Sheet(spell) => {
                let (system, name) = names.spell_name(*spell);
                Self::Spell(system, name)
            }
            Value::Dice(dice) => Self::Dice(
                dice.addends
                    .iter()
                    .map(|(addend, factor)| (PortableAddend::of(addend, names), factor.to_string()))
                    .collect(),
                Box::new(Self::of(&Value::Amount(dice.plus, dice.measure), names)),
            ),
            Value::List(items) => Self::List(items.iter().map(|item| Self::of(item, names)).collect()),
        }
    }

    /// What can no longer be found is `none`. The result is `None` only if the value makes no sense.
    pub fn value(&self, finder: &mut impl Finding) -> Option<Value> {
        Some(match self {
            Self::None => Value::None,
            Self::YesNo(yes) => Value::YesNo(*yes),
            Self::Whole(whole) => Value::whole(*whole),
            Self::Number(text) => Value::number(number(text)?),
            Self::Seconds(text) => Value::seconds(number(text)?),
            Self::Yards(text) => Value::Amount(number(text)?, Measure::Length),
            Self::Measured(count, unit) => match finder.unit(unit) {
                Some((size, measure)) => Value::Amount(number(count)?.times(size)?, measure),
                None => Value::None,
            },
            Self::Map(entries) => {
                let entry = |(key, value): &(Self, Self)| Some((key.value(finder)?, value.value(finder)?));
                let entries: Vec<_> = entries.iter().map(entry).collect::<Option<_>>()?;
                Value::Map(entries.into_iter().filter(|(key, _)| *key != Value::None).collect())
            }
            Self::Word(word) => Value::Word(Word::new(word)),
            Self::Text(text) => Value::Text(text.as_str().into()),
            Self::Until(text) => Value::Until(text.as_str().into()),
            Self::Thing(address) => finder.record(address).map_or(Value::None, Value::Record),
            Self::Spell(system, name) => finder.spell(system, name).map_or(Value::None, Value::Sheet),
            Self::Dice(addends, plus) => {
                let Value::Amount(plus, measure) = plus.value(finder)? else { return None };
                let mut sum = DiceSum::fixed(plus, measure);
                for (addend, factor) in addends {
                    sum = sum.joined(&addend.dice(finder)?.scaled(number(factor)?, measure).ok()?).ok()?;
                }
                Value::Dice(Arc::new(sum))
            }
            Self::List(items) => Value::List(items.iter().map(|item| item.value(finder)).collect::<Option<_>>()?),
        })
    }
}
