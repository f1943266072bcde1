//! The built-in functions.

use super::{Eval, Fault, Outcome, collections};
use crate::base::limits;
use crate::base::source::Span;
use crate::base::value::{Arithmetic, Measure, Number, Operation, Trouble, Value, fold, with_dice_doubled};
use crate::ir::Builtin;

impl Eval<'_> {
    #[inline]
    pub fn apply(&mut self, operator: Arithmetic, left: &Value, right: &Value, span: Span) -> Outcome<Value> {
        if matches!(left, Value::List(_)) || matches!(right, Value::List(_)) {
            let left = left.size();
            let right = right.size();
            self.spend(if operator == Arithmetic::Add { left + right } else { left.saturating_mul(right) })?;
        }
        operator.apply(left, right).map_err(|trouble| Fault::trouble(span, trouble))
    }

    pub fn builtin(&mut self, builtin: Builtin, first: &Value, second: &Value, span: Span) -> Outcome<Value> {
        let number =
            |value: &Value| value.amount().ok_or_else(|| Fault::trouble(span, Trouble::NotANumber(value.clone())));
        let fits = |result: Option<Number>| result.ok_or_else(|| Fault::overflow(span));
        let items = first.items();
        let amounts = || items.iter().filter(|item| item.amount().is_some());
        self.spend(items.len() / 4)?;
        Ok(match builtin {
            Builtin::Floor | Builtin::Ceil | Builtin::Round => Value::number(fits(builtin.rounded(number(first)?))?),
            Builtin::Abs if number(first)? < Number::ZERO => {
                self.apply(Arithmetic::Multiply, &Value::whole(-1), first, span)?
            }
            Builtin::Abs => first.clone(),
            Builtin::IsWhole => Value::YesNo(first.as_whole().is_some()),
            Builtin::DoubleDice => with_dice_doubled(first).map_err(|trouble| Fault::trouble(span, trouble))?,
            Builtin::Count => Value::whole(items.len() as i64),
            Builtin::Sum => {
                amounts().try_fold(second.clone(), |sum, item| self.apply(Arithmetic::Add, &sum, item, span))?
            }
            Builtin::Highest => amounts().max_by_key(|item| item.amount()).cloned().unwrap_or_default(),
            Builtin::Lowest => amounts().min_by_key(|item| item.amount()).cloned().unwrap_or_default(),
            Builtin::First => items.first().cloned().unwrap_or_default(),
            Builtin::Take => Value::list(
                items.iter().take(usize::try_from(number(second)?.floor().max(0)).unwrap_or(usize::MAX)).cloned(),
            ),
            Builtin::Sorted => {
                let mut sorted = items.to_vec();
                sorted.sort_by_key(Value::amount);
                Value::list(sorted)
            }
            Builtin::Distinct => {
                self.spend(8 * items.len())?;
                let mut seen = rustc_hash::FxHashSet::default();
                let key = |item: &Value| {
                    if let Value::Text(text) = item { Value::Text(fold(text).into()) } else { item.clone() }
                };
                Value::list(items.iter().filter(|item| seen.insert(key(item))).cloned())
            }
            Builtin::Range => {
                let from = number(first)?.ceil();
                let to = number(second)?.floor();
                if to.saturating_sub(from) >= limits::LIST_ITEMS as i64 {
                    return Err(Fault::trouble(span, Trouble::LongList));
                }
                self.spend(to.saturating_sub(from).max(0) as usize)?;
                Value::list((from..=to).map(Value::whole))
            }
            Builtin::Nth => {
                let index = number(second)?.as_whole().and_then(|place| usize::try_from(place).ok()?.checked_sub(1));
                index.and_then(|index| items.get(index)).cloned().unwrap_or_default()
            }
            Builtin::Part => self.part(first, second),
            Builtin::Distance => {
                let mut square = Number::ZERO;
                for axis in 0..2 {
                    let [a, b] = [first, second].map(|place| number(place.items().get(axis).unwrap_or(&Value::None)));
                    square = fits(a?.minus(b?).and_then(|side| side.times(side)?.plus(square)))?;
                }
                Value::Amount(Number::whole(square.ceil_root()), Measure::Length)
            }
            Builtin::StartsWith => Value::YesNo(match (first, second) {
                (Value::Text(text), Value::Text(start)) => {
                    self.spend(text.len() / 4)?;
                    fold(text).starts_with(&*fold(start))
                }
                _ => false,
            }),
            Builtin::Name if *first == Value::None => Value::None,
            Builtin::Name => Value::Text(self.name_of(first).into()),
            Builtin::Owner => match first {
                Value::Record(record) => Value::Record(self.state()[*record].owner),
                _ => first.sheet().and_then(|sheet| self.program()[sheet].owner).map_or(Value::None, Value::Sheet),
            },
            Builtin::Summons => {
                self.spend(self.state().headcount())?;
                Value::list(first.record().into_iter().flat_map(|owner| self.summons(owner)).map(Value::Record))
            }
            Builtin::SpellsOn => Value::list(self.spells_on(first)?.into_iter().map(Value::Record)),
            Builtin::Map
            | Builtin::Entry
            | Builtin::WithEntry
            | Builtin::Keys
            | Builtin::Values
            | Builtin::Spread
            | Builtin::Copies
            | Builtin::Flatten
            | Builtin::Rank
            | Builtin::Ranked
            | Builtin::AsBag
            | Builtin::AsSet => {
                let work = if builtin == Builtin::Map { items.len().pow(2) } else { first.size() };
                let result =
                    collections::apply(builtin, first, second).map_err(|trouble| Fault::trouble(span, trouble))?;
                self.spend(work + result.size())?;
                result
            }
        })
    }

    /// An operation that waits if it meets dice.
    pub fn operate(
        &mut self,
        operation: &Operation,
        operands: &[Value],
        measure: Measure,
        span: Span,
    ) -> Outcome<Value> {
        let trouble = |trouble| Fault::trouble(span, trouble);
        if let Some(dice) = operation.as_dice(operands, measure).map_err(trouble)? {
            self.spend(8 * operands.len())?;
            return Ok(dice);
        }
        let operand = |place: usize| operands.get(place).unwrap_or(&Value::None);
        let first = operand(0);
        let second = operand(1);
        match operation {
            Operation::Arithmetic(operator) => self.apply(*operator, first, second, span),
            Operation::Compare(comparison) => comparison.holds(first, second).map(Value::YesNo).map_err(trouble),
            Operation::Function(function) => self.builtin(*function, first, second, span),
            Operation::In => Ok(Value::YesNo(second.items().iter().any(|item| item.same(first)))),
            Operation::List => Ok(Value::list(operands.iter().cloned())),
            Operation::Choose => Ok(operand(if first.is_yes() { 1 } else { 2 }).clone()),
            Operation::Keep(keep) => {
                self.machine.amend_last_roll(|roll| roll.kept_among = Some((*keep, operands.len())));
                let (kept, is_highest) = keep.of(operands.len() as i64);
                let mut totals = operands.to_vec();
                totals.sort_by_key(Value::amount);
                if is_highest {
                    totals.reverse();
                }
                let zero = Value::Amount(Number::ZERO, measure);
                totals[..kept as usize]
                    .iter()
                    .try_fold(zero, |sum, total| self.apply(Arithmetic::Add, &sum, total, span))
            }
            Operation::Dice(..) | Operation::Faces(_) => unreachable!("these always give dice"),
        }
    }
}
