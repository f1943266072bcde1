//! The operations that may have dice for operands. Such an operation waits, and is itself dice.

use super::{Arithmetic, Comparison, DiceSum, Measure, Number, Trouble, Value};
use crate::base::dice::{Keep, Parameter, Reading, Term};
use serde::{Deserialize, Serialize};
use std::sync::Arc;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum Builtin {
    Floor,
    Ceil,
    Round,
    Abs,
    IsWhole,
    Count,
    Sum,
    Highest,
    Lowest,
    First,
    Take,
    Sorted,
    Distinct,
    Range,
    Nth,
    /// The part with a name.
    Part,
    Distance,
    StartsWith,
    Name,
    Owner,
    Summons,
    /// The spells that are running on a character.
    SpellsOn,
    /// A list of keys and a list of values, as a map.
    Map,
    Entry,
    /// A map, with the key and value of a list of two.
    WithEntry,
    Keys,
    Values,
    /// A map of counts, as a list.
    Spread,
    /// How often a list holds a thing.
    Copies,
    /// The items of a list's items.
    Flatten,
    /// The place of a word, or of each word of a list, in a list of words.
    Rank,
    /// The reverse of `Rank`.
    Ranked,
    /// A list in the one order of a bag, given the words of its type.
    AsBag,
    /// The same, without repeats.
    AsSet,
    DoubleDice,
}

impl Builtin {
    /// For the three functions that round. Halves go up.
    pub fn rounded(self, number: Number) -> Option<Number> {
        Some(Number::whole(match self {
            Self::Floor => number.floor(),
            Self::Ceil => number.ceil(),
            Self::Round => number.plus(Number::ratio(1, 2)?)?.floor(),
            _ => return None,
        }))
    }

    /// What a file calls it, for writing out dice that it waits for. Any function of numbers or lists of numbers needs
    /// one: with `None`, the checker refuses dice as its argument.
    pub fn name(self) -> Option<&'static str> {
        Some(match self {
            Self::Floor => "round_down",
            Self::Ceil => "round_up",
            Self::Round => "round",
            Self::Abs => "abs",
            Self::IsWhole => "is_whole",
            Self::Count => "count",
            Self::Sum => "sum",
            Self::Highest => "highest",
            Self::Lowest => "lowest",
            Self::First | Self::Take => "first",
            Self::Sorted => "sorted",
            Self::Distinct => "distinct",
            Self::Nth => "",
            _ => return None,
        })
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Operation {
    Arithmetic(Arithmetic),
    Compare(Comparison),
    Function(Builtin),
    In,
    List,
    /// A condition and two results, of which only the chosen one is rolled.
    Choose,
    /// Dice like the term, with each operand for one of its figures.
    Dice(Arc<Term>, Vec<Parameter>),
    /// The kept faces of one term.
    Faces(Reading),
    /// The sum of some of the operands.
    Keep(Keep),
}

impl Operation {
    /// How many of `operands`, from the first, are rolled before it applies.
    pub fn rolled_first(&self, operands: usize) -> usize {
        match self {
            Self::Choose => operands.min(1),
            Self::Faces(_) => 0,
            _ => operands,
        }
    }

    /// Its result, if that is dice: because it must wait for some, or because it makes them.
    pub fn as_dice(&self, operands: &[Value], measure: Measure) -> Result<Option<Value>, Trouble> {
        let first = &operands[..self.rolled_first(operands.len())];
        let must_wait = matches!(self, Self::Faces(_)) || first.iter().any(|operand| operand.dice().is_some());
        let dice = match self {
            _ if must_wait => DiceSum::pending(self.clone(), operands.into(), measure)?,
            Self::Dice(model, parameters) => DiceSum::of(filled(model, parameters, operands)?),
            _ => return Ok(None),
        };
        Ok(Some(Value::Dice(Arc::new(dice))))
    }

    /// As a file would have it, in a form that can stand beside any operator.
    pub fn written(&self, operands: &[Value]) -> String {
        let bare = |index: usize| operands.get(index).map(Value::to_string).unwrap_or_default();
        let closed = |index: usize| match bare(index) {
            text if text.contains([' ', '/', '-']) => format!("({text})"),
            text => text,
        };
        let all = || operands.iter().map(Value::to_string).collect::<Vec<_>>().join(", ");
        let infix = |sign: &str| format!("({} {sign} {})", closed(0), closed(1));
        match self {
            Self::Arithmetic(operator @ (Arithmetic::Min | Arithmetic::Max)) => {
                format!("{}({})", operator.sign(), all())
            }
            Self::Arithmetic(operator) => infix(operator.sign()),
            Self::Compare(comparison) => infix(comparison.sign()),
            Self::In => infix("in"),
            Self::Function(Builtin::Nth) => format!("{}[{}]", closed(0), bare(1)),
            Self::Function(Builtin::Sum) => format!("sum({})", bare(0)),
            Self::Function(function) => format!("{}({})", function.name().unwrap_or_default(), all()),
            Self::List => format!("[{}]", all()),
            Self::Choose => format!("(if {} then {} else {})", bare(0), bare(1), bare(2)),
            Self::Faces(_) => bare(0),
            Self::Keep(keep) => format!("{{{}}}{keep}", all()),
            Self::Dice(model, parameters) => {
                crate::base::dice::words::with_formulas(model, parameters, operands.iter().map(Value::to_string))
            }
        }
    }
}

fn filled(model: &Term, parameters: &[Parameter], figures: &[Value]) -> Result<Term, Trouble> {
    let mut term = model.clone();
    for (parameter, figure) in parameters.iter().zip(figures) {
        term.set(*parameter, figure.as_whole().ok_or_else(|| Trouble::NotWhole(figure.clone()))?);
    }
    term.check().map_err(Trouble::Dice)?;
    Ok(term)
}
