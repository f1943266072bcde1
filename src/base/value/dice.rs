//! Dice that have not been rolled yet: `2d6 + 3`, `2d days`, `max(1, 1d6 - 4)`.

use super::{Arithmetic, Measure, Number, Operation, Trouble, Value, unit};
use crate::base::dice::{Keep, Term};
use crate::base::limits;
use std::fmt;
use std::sync::Arc;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct DiceSum {
    /// Each with its multiplier, in the order in which they are rolled.
    pub addends: Vec<(Addend, Number)>,
    pub plus: Number,
    pub measure: Measure,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Addend {
    Term(Arc<Term>),
    Pending(Arc<Pending>),
}

impl Addend {
    fn measure(&self) -> Measure {
        match self {
            Self::Term(_) => Measure::Plain,
            Self::Pending(pending) => pending.measure,
        }
    }

    fn doubled(&self) -> Result<Self, Trouble> {
        match self {
            Self::Term(term) => {
                let (kept, _) = term.keep.of(term.count);
                let named =
                    if matches!(term.keep, Keep::Highest(_) | Keep::Lowest(_)) { kept } else { term.count - kept };
                let term = Term { count: 2 * term.count, keep: term.keep.with_number(2 * named), ..(**term).clone() };
                term.check().map_err(Trouble::Dice)?;
                Ok(Self::Term(Arc::new(term)))
            }
            Self::Pending(pending) => {
                let operands = pending.operands.iter().map(with_dice_doubled).collect::<Result<_, _>>()?;
                Ok(Self::Pending(Arc::new(Pending { operation: pending.operation.clone(), operands, ..**pending })))
            }
        }
    }
}

/// An operation that waits for dice among its operands.
#[derive(Debug, PartialEq, Eq, Hash)]
pub(crate) struct Pending {
    pub operation: Operation,
    pub operands: Vec<Value>,
    /// Of its result.
    pub measure: Measure,
    /// Of the whole tree, which shares its branches and so could otherwise double without end.
    size: usize,
    depth: usize,
}

impl DiceSum {
    pub fn of(term: Term) -> Self {
        Self::alone(Addend::Term(Arc::new(term)), Measure::Plain)
    }

    pub fn pending(operation: Operation, operands: Vec<Value>, measure: Measure) -> Result<Self, Trouble> {
        let size = 1 + operands.iter().map(operand_size).sum::<usize>();
        let depth = 1 + operands.iter().map(operand_depth).max().unwrap_or(0);
        if size > limits::TERMS || depth > limits::DICE_NESTING {
            return Err(Trouble::LongDice);
        }
        Ok(Self::alone(Addend::Pending(Arc::new(Pending { operation, operands, measure, size, depth })), measure))
    }

    fn alone(addend: Addend, measure: Measure) -> Self {
        Self { addends: vec![(addend, Number::ONE)], plus: Number::ZERO, measure }
    }

    pub fn fixed(plus: Number, measure: Measure) -> Self {
        Self { addends: Vec::new(), plus, measure }
    }

    /// Its only addend, if nothing is added to that or multiplies it.
    pub fn lone(&self) -> Option<&Addend> {
        match &self.addends[..] {
            [(addend, Number::ONE)] if self.plus == Number::ZERO && self.measure == addend.measure() => Some(addend),
            _ => None,
        }
    }

    /// Whether it is sure to come to a whole number.
    pub fn is_whole(&self) -> bool {
        let is_whole =
            |(addend, factor): &(Addend, Number)| matches!(addend, Addend::Term(_)) && factor.as_whole().is_some();
        self.plus.as_whole().is_some() && self.addends.iter().all(is_whole)
    }

    pub fn scaled(&self, factor: Number, measure: Measure) -> Result<Self, Trouble> {
        let times = |own: Number| own.times(factor).ok_or(Trouble::Overflow);
        let addends = self.addends.iter().map(|(addend, own)| Ok((addend.clone(), times(*own)?)));
        Ok(Self { addends: addends.collect::<Result<_, _>>()?, plus: times(self.plus)?, measure })
    }

    pub fn joined(&self, other: &Self) -> Result<Self, Trouble> {
        if self.size() + other.size() > limits::TERMS {
            return Err(Trouble::LongDice);
        }
        Ok(Self {
            addends: [&self.addends[..], &other.addends[..]].concat(),
            plus: self.plus.plus(other.plus).ok_or(Trouble::Overflow)?,
            measure: self.measure,
        })
    }

    fn size(&self) -> usize {
        let size = |(addend, _): &(Addend, Number)| match addend {
            Addend::Term(_) => 1,
            Addend::Pending(pending) => pending.size,
        };
        self.addends.iter().map(size).sum()
    }

    /// Its terms, at any depth, in the order in which they are written.
    pub fn terms(&self) -> Vec<&Term> {
        let mut terms = Vec::new();
        for (addend, _) in &self.addends {
            match addend {
                Addend::Term(term) => terms.push(&**term),
                Addend::Pending(pending) => {
                    terms.extend(pending.operands.iter().filter_map(Value::dice).flat_map(Self::terms));
                }
            }
        }
        terms
    }

    /// The least and the most that it can come to, where interval arithmetic can tell.
    pub fn extremes(&self) -> Option<(Number, Number)> {
        let mut least = self.plus;
        let mut most = self.plus;
        for (addend, factor) in &self.addends {
            let (low, high) = match addend {
                Addend::Term(term) => {
                    let (low, high) = term.extremes();
                    (Number::whole(low), Number::whole(high))
                }
                Addend::Pending(pending) => pending.extremes()?,
            };
            let low = low.times(*factor)?;
            let high = high.times(*factor)?;
            least = least.plus(low.min(high))?;
            most = most.plus(low.max(high))?;
        }
        Some((least, most))
    }
}

/// Twice as many dice in each term, at any depth. Fixed figures stay as they are.
pub(crate) fn with_dice_doubled(value: &Value) -> Result<Value, Trouble> {
    let Some(dice) = value.dice() else { return Ok(value.clone()) };
    let addends = dice.addends.iter().map(|(addend, factor)| Ok((addend.doubled()?, *factor)));
    let addends = addends.collect::<Result<_, Trouble>>()?;
    Ok(Value::Dice(Arc::new(DiceSum { addends, plus: dice.plus, measure: dice.measure })))
}

fn operand_size(operand: &Value) -> usize {
    operand.dice().map_or(operand.size(), DiceSum::size)
}

fn operand_depth(operand: &Value) -> usize {
    let depth = |(addend, _): &(Addend, Number)| match addend {
        Addend::Term(_) => 0,
        Addend::Pending(pending) => pending.depth,
    };
    let of_dice = operand.dice().and_then(|dice| dice.addends.iter().map(depth).max());
    let of_list =
        matches!(operand, Value::List(_)).then(|| 1 + operand.items().iter().map(operand_depth).max().unwrap_or(0));
    of_dice.or(of_list).unwrap_or(0)
}

impl Pending {
    /// For the operations that only rise or only fall with each operand, the extremes are at the corners.
    fn extremes(&self) -> Option<(Number, Number)> {
        let ends = |operand: &Value| match operand {
            Value::Dice(dice) => dice.extremes(),
            _ => operand.amount().map(|amount| (amount, amount)),
        };
        let ends: Vec<_> = self.operands.iter().map(ends).collect::<Option<_>>()?;
        let corners: Vec<Number> = match (&self.operation, &ends[..]) {
            (Operation::Arithmetic(Arithmetic::Min), [a, b]) => vec![a.0.min(b.0), a.1.min(b.1)],
            (Operation::Arithmetic(Arithmetic::Max), [a, b]) => vec![a.0.max(b.0), a.1.max(b.1)],
            (Operation::Arithmetic(Arithmetic::Multiply), [a, b]) => {
                vec![a.0.times(b.0)?, a.0.times(b.1)?, a.1.times(b.0)?, a.1.times(b.1)?]
            }
            (Operation::Function(function), [only]) => vec![function.rounded(only.0)?, function.rounded(only.1)?],
            _ => return None,
        };
        Some((*corners.iter().min()?, *corners.iter().max()?))
    }
}

impl fmt::Display for DiceSum {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let signed = |amount: Number| match amount.negated() {
            Some(opposite) if amount < Number::ZERO => (true, opposite),
            _ => (false, amount),
        };
        for (index, (addend, factor)) in self.addends.iter().enumerate() {
            let (is_negative, factor) = signed(*factor);
            f.write_str(match (index, is_negative) {
                (0, false) => "",
                (0, true) => "-",
                (_, false) => " + ",
                (_, true) => " - ",
            })?;
            match addend {
                Addend::Term(term) => write!(f, "{term}")?,
                Addend::Pending(pending) => f.write_str(&pending.operation.written(&pending.operands))?,
            }
            match (addend.measure(), self.measure) {
                (own, whole) if own == whole && factor == Number::ONE => {}
                (own, whole) if own == whole => write!(f, " * {factor}")?,
                (Measure::Plain, whole) => write!(f, " * {}", unit::spell(factor, whole))?,
                (own, whole) => write!(f, " / {} * {}", unit::spell(Number::ONE, own), unit::spell(factor, whole))?,
            }
        }
        match signed(self.plus) {
            (_, Number::ZERO) => Ok(()),
            (is_negative, plus) => {
                write!(f, " {} {}", if is_negative { '-' } else { '+' }, unit::spell(plus, self.measure))
            }
        }
    }
}
