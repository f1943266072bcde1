//! Operators on values. The compiler folds constants and the engine runs rules through the same code.

use super::{DiceSum, Measure, Number, Operation, Value};
use crate::base::dice::DiceError;
use crate::base::limits;
use serde::{Deserialize, Serialize};
use std::cmp::Ordering;
use std::sync::Arc;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum Arithmetic {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Power,
    Min,
    Max,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum Comparison {
    Equal,
    NotEqual,
    Less,
    AtMost,
    Greater,
    AtLeast,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Quantifier {
    Each,
    Any,
    All,
    First,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum AssignMode {
    Exact,
    /// The same, for a value that is worked out from the field itself: `x = max(1, x - 2)`.
    FromItself,
    /// `raise` and `lower` stop at the field's limits.
    Clamped,
    UntilItEnds,
}

/// Why an operator has no result.
#[derive(Clone, Debug)]
pub(crate) enum Trouble {
    Overflow,
    DivisionByZero,
    LongList,
    LongDice,
    Dice(DiceError),
    NotWhole(Value),
    NotANumber(Value),
    NotACount(Value),
    KeyTwice(Value),
    Mismatch(Value, Value),
}

impl Arithmetic {
    /// What the result measures, if the operands go together.
    pub fn measure(self, left: Measure, right: Measure) -> Option<Measure> {
        use Measure::Plain;
        match (self, left, right) {
            (Self::Multiply, Plain, other) | (Self::Multiply | Self::Divide, other, Plain) => Some(other),
            (Self::Divide, ..) if left == right => Some(Plain),
            (Self::Power, Plain, Plain) => Some(Plain),
            (Self::Add | Self::Subtract | Self::Remainder | Self::Min | Self::Max, ..) if left == right => Some(left),
            _ => None,
        }
    }

    /// `None` on overflow, and for operators whose result need not be whole.
    #[inline(always)]
    pub fn on_wholes(self, left: i64, right: i64) -> Option<i64> {
        match self {
            Self::Add => left.checked_add(right),
            Self::Subtract => left.checked_sub(right),
            Self::Multiply => left.checked_mul(right),
            Self::Min => Some(left.min(right)),
            Self::Max => Some(left.max(right)),
            Self::Divide | Self::Remainder | Self::Power => None,
        }
    }

    pub fn apply(self, left: &Value, right: &Value) -> Result<Value, Trouble> {
        let mismatch = || Trouble::Mismatch(left.clone(), right.clone());
        match (left, right) {
            (Value::Amount(a, left_measure), Value::Amount(b, right_measure)) => {
                let measure = self.measure(*left_measure, *right_measure).ok_or_else(mismatch)?;
                let result = match self {
                    Self::Add => a.plus(*b),
                    Self::Subtract => a.minus(*b),
                    Self::Multiply => a.times(*b),
                    Self::Divide | Self::Remainder if *b == Number::ZERO => return Err(Trouble::DivisionByZero),
                    Self::Divide => a.over(*b),
                    Self::Remainder => a.remainder(*b),
                    Self::Power => a.power(b.as_whole().ok_or_else(mismatch)?),
                    Self::Min => Some(*a.min(b)),
                    Self::Max => Some(*a.max(b)),
                };
                Ok(Value::Amount(result.ok_or(Trouble::Overflow)?, measure))
            }
            (Value::List(_), _) | (_, Value::List(_)) => match self {
                Self::Add if left.size() + right.size() > limits::LIST_ITEMS => Err(Trouble::LongList),
                Self::Add => Ok(Value::list(left.items().iter().chain(right.items()).cloned())),
                Self::Subtract => Ok(without(left.items(), right.items())),
                _ => Err(mismatch()),
            },
            (Value::Dice(_) | Value::Amount(..), Value::Dice(_) | Value::Amount(..)) => {
                self.on_dice(left, right).map(|dice| Value::Dice(Arc::new(dice)))
            }
            (Value::Amount(..) | Value::Dice(_), other) | (other, _) => Err(Trouble::NotANumber(other.clone())),
        }
    }

    fn on_dice(self, left: &Value, right: &Value) -> Result<DiceSum, Trouble> {
        let as_dice = |value: &Value| match value {
            Value::Dice(dice) => Ok(dice.clone()),
            Value::Amount(amount, measure) => Ok(Arc::new(DiceSum::fixed(*amount, *measure))),
            other => Err(Trouble::NotANumber(other.clone())),
        };
        let a = as_dice(left)?;
        let b = as_dice(right)?;
        let measure =
            self.measure(a.measure, b.measure).ok_or_else(|| Trouble::Mismatch(left.clone(), right.clone()))?;
        match (self, left.amount(), right.amount()) {
            (Self::Add, ..) => a.joined(&b),
            (Self::Subtract, ..) => a.joined(&b.scaled(Number::whole(-1), measure)?),
            (Self::Multiply, _, Some(factor)) => a.scaled(factor, measure),
            (Self::Multiply, Some(factor), _) => b.scaled(factor, measure),
            (Self::Divide, _, Some(divisor)) => {
                a.scaled(Number::ONE.over(divisor).ok_or(Trouble::DivisionByZero)?, measure)
            }
            _ => DiceSum::pending(Operation::Arithmetic(self), vec![left.clone(), right.clone()], measure),
        }
    }

    pub fn sign(self) -> &'static str {
        match self {
            Self::Add => "+",
            Self::Subtract => "-",
            Self::Multiply => "*",
            Self::Divide => "/",
            Self::Remainder => "mod",
            Self::Power => "^",
            Self::Min => "min",
            Self::Max => "max",
        }
    }
}

/// Each thing that is taken removes the first of its like.
fn without(items: &[Value], taken: &[Value]) -> Value {
    let mut left = items.to_vec();
    for thing in taken {
        if let Some(place) = left.iter().position(|item| item.same(thing)) {
            left.remove(place);
        }
    }
    Value::list(left)
}

impl Comparison {
    pub fn sign(self) -> &'static str {
        match self {
            Self::Equal => "==",
            Self::NotEqual => "!=",
            Self::Less => "<",
            Self::AtMost => "<=",
            Self::Greater => ">",
            Self::AtLeast => ">=",
        }
    }

    #[inline]
    pub fn accepts(self, ordering: Ordering) -> bool {
        match self {
            Self::Equal => ordering.is_eq(),
            Self::NotEqual => ordering.is_ne(),
            Self::Less => ordering.is_lt(),
            Self::AtMost => ordering.is_le(),
            Self::Greater => ordering.is_gt(),
            Self::AtLeast => ordering.is_ge(),
        }
    }

    #[inline]
    pub fn holds(self, left: &Value, right: &Value) -> Result<bool, Trouble> {
        match (self, left, right) {
            (_, Value::Amount(a, first), Value::Amount(b, second)) if first == second => Ok(self.accepts(a.cmp(b))),
            (Self::Equal, ..) => Ok(left.same(right)),
            (Self::NotEqual, ..) => Ok(!left.same(right)),
            (_, Value::Amount(..), Value::Amount(..)) => Err(Trouble::Mismatch(left.clone(), right.clone())),
            (_, Value::Amount(..), other) | (_, other, _) => Err(Trouble::NotANumber(other.clone())),
        }
    }
}
