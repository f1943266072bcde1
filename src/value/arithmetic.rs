//! Operators on values. The compiler folds constants and the engine runs rules through the same code.

use super::{Handful, Measure, Number, Value};
use crate::limits;
use std::cmp::Ordering;
use std::sync::Arc;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Arithmetic {
    Add,
    Subtract,
    Multiply,
    Divide,
    Power,
    Min,
    Max,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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
    /// `raise` and `lower` stop at the field's limits.
    Clamped,
    UntilItEnds,
}

/// Why an operator has no result.
#[derive(Clone, Debug, thiserror::Error)]
pub(crate) enum Trouble {
    #[error("this number is past the limit of 64-bit arithmetic")]
    Overflow,
    #[error("this divides by zero")]
    DivisionByZero,
    #[error("this list is over the limit of {} items", limits::LIST_ITEMS)]
    LongList,
    #[error("this is `{0}`, and a number is needed")]
    NotANumber(Value),
    #[error("`{0}` and `{1}` cannot be combined this way")]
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
            (Self::Add | Self::Subtract | Self::Min | Self::Max, ..) if left == right => Some(left),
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
            Self::Divide | Self::Power => None,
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
                    Self::Divide if *b == Number::ZERO => return Err(Trouble::DivisionByZero),
                    Self::Divide => a.over(*b),
                    Self::Power => a.power(b.as_whole().ok_or_else(mismatch)?),
                    Self::Min => Some(*a.min(b)),
                    Self::Max => Some(*a.max(b)),
                };
                Ok(Value::Amount(result.ok_or(Trouble::Overflow)?, measure))
            }
            (Value::List(_), _) | (_, Value::List(_)) => match self {
                Self::Add if left.size() + right.size() > limits::LIST_ITEMS => Err(Trouble::LongList),
                Self::Add => Ok(Value::list(left.items().iter().chain(right.items()).cloned())),
                Self::Subtract => {
                    Ok(Value::list(left.items().iter().filter(|a| !right.items().iter().any(|b| a.same(b))).cloned()))
                }
                _ => Err(mismatch()),
            },
            (Value::Dice(_) | Value::Amount(..), Value::Dice(_) | Value::Amount(..)) => {
                self.on_dice(left, right).map(|dice| Value::Dice(Arc::new(dice))).ok_or_else(mismatch)
            }
            (Value::Amount(..) | Value::Dice(_), other) | (other, _) => Err(Trouble::NotANumber(other.clone())),
        }
    }

    fn on_dice(self, left: &Value, right: &Value) -> Option<Handful> {
        let handful = |value: &Value| match value {
            Value::Dice(dice) => Some(Handful::clone(dice)),
            Value::Amount(amount, measure) => Some(Handful::fixed(*amount, *measure)),
            _ => None,
        };
        let (a, b) = (handful(left)?, handful(right)?);
        let measure = self.measure(a.measure, b.measure)?;
        match (self, left.amount(), right.amount()) {
            (Self::Add, ..) => a.joined(&b),
            (Self::Subtract, ..) => a.joined(&b.scaled(Number::whole(-1), measure)?),
            (Self::Multiply, _, Some(factor)) => a.scaled(factor, measure),
            (Self::Multiply, Some(factor), _) => b.scaled(factor, measure),
            (Self::Divide, _, Some(divisor)) => a.scaled(Number::ONE.over(divisor)?, measure),
            _ => None,
        }
    }
}

impl Comparison {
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
