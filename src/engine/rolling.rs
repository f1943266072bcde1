//! Rolling dice: sums of terms, and the operations that wait on them.

use super::{ChanceError, Eval, Fault, FaultKind, Outcome, RuleError};
use crate::base::dice::{self, Reading, Shown, Term, typed};
use crate::base::problem::Problem;
use crate::base::source::Span;
use crate::base::value::{Addend, DiceSum, Measure, Number, Operation, Pending, Trouble, Value};

/// One `rolled`. It is the only way to the source of chance, and the compiler lets no rule contain one.
pub(crate) struct Roller<'e, 'a> {
    eval: &'e mut Eval<'a>,
    span: Span,
}

fn too_many_paths(term: &Term) -> Box<Fault> {
    Fault::new(FaultKind::Halted, Problem::of(ChanceError::TooManyTotals(term.clone())))
}

impl<'e, 'a> Roller<'e, 'a> {
    #[inline(always)]
    pub fn new(eval: &'e mut Eval<'a>, span: Span) -> Self {
        Self { eval, span }
    }

    #[inline(always)]
    pub fn roll_term(&mut self, term: &Term) -> Outcome<i64> {
        self.eval.spend(term.work())?;
        let machine = &mut *self.eval.machine;
        let dice = &mut machine.dice;
        dice.rolls += 1;
        if machine.notes.is_none() && dice.is_plain() {
            return Ok(dice::total(term, || Some(dice.generator.face(&term.die))).unwrap_or_default());
        }
        self.roll_slowly(term)
    }

    fn roll_slowly(&mut self, term: &Term) -> Outcome<i64> {
        if let Some(paths) = &mut self.eval.machine.dice.paths {
            return paths.total(term).ok_or_else(|| too_many_paths(term));
        }
        let (shown, total) = self.eval.machine.dice.throw(term, typed::total, |next| dice::total(term, next))?;
        self.note_roll(term, shown, total);
        Ok(total)
    }

    fn note_roll(&mut self, term: &Term, shown: Shown, total: i64) {
        let faces = match shown {
            Shown::Faces(faces) => faces,
            _ => Vec::new(),
        };
        self.eval.machine.note_roll(term, faces, total);
    }

    /// Rolls dice, and passes anything else through.
    pub fn roll(&mut self, value: Value) -> Outcome<Value> {
        let Value::Dice(dice) = value else { return Ok(value) };
        match dice.lone() {
            Some(Addend::Term(term)) if term.has_several_counts() => {
                Ok(Value::list(term.counts(self.roll_term(term)?).map(Value::whole)))
            }
            Some(Addend::Pending(pending)) => self.roll_pending(pending),
            _ => self.roll_sum(&dice),
        }
    }

    fn roll_sum(&mut self, dice: &DiceSum) -> Outcome<Value> {
        let mut sum = dice.plus;
        for (place, (addend, factor)) in dice.addends.iter().enumerate() {
            let is_last = place + 1 == dice.addends.len();
            let bonus = (is_last && dice.plus != Number::ZERO).then_some(Value::Amount(dice.plus, dice.measure));
            let rolled = match addend {
                Addend::Term(term) => {
                    let total = self.roll_term(term)?;
                    let is_scaled = *factor != Number::ONE || dice.measure != Measure::Plain;
                    self.eval.machine.amend_last_roll(|roll| {
                        roll.factor = is_scaled.then_some(Value::Amount(*factor, dice.measure));
                        roll.bonus = bonus;
                    });
                    Number::whole(total)
                }
                Addend::Pending(pending) => {
                    let result = self.roll_pending(pending)?;
                    self.eval.machine.amend_last_roll(|roll| roll.later_bonus = bonus.or(roll.later_bonus.take()));
                    result.amount().ok_or_else(|| Fault::trouble(self.span, Trouble::NotANumber(result)))?
                }
            };
            sum = factor.times(rolled).and_then(|rolled| sum.plus(rolled)).ok_or_else(|| Fault::overflow(self.span))?;
        }
        Ok(Value::Amount(sum, dice.measure))
    }

    fn roll_pending(&mut self, pending: &Pending) -> Outcome<Value> {
        if let (Operation::Faces(reading), [dice]) = (&pending.operation, &pending.operands[..]) {
            return self.roll_faces(dice.clone(), *reading);
        }
        let result = self.resolve(pending)?;
        self.roll(result)
    }

    /// Rolls what an operation waits for, and applies it. The result may be dice in its turn.
    fn resolve(&mut self, pending: &Pending) -> Outcome<Value> {
        let mut operands = pending.operands.clone();
        for operand in &mut operands[..pending.operation.rolled_first(pending.operands.len())] {
            *operand = self.roll(std::mem::take(operand))?;
        }
        self.eval.operate(&pending.operation, &operands, pending.measure, self.span)
    }

    /// The kept faces of one term. A plain number is its own only face.
    fn roll_faces(&mut self, dice: Value, reading: Reading) -> Outcome<Value> {
        let Value::Dice(sum) = &dice else { return Ok(Value::list(dice.items().iter().cloned())) };
        let term = match sum.lone() {
            Some(Addend::Term(term)) if term.counting.is_empty() => term,
            Some(Addend::Pending(pending)) if matches!(pending.operation, Operation::Dice(..)) => {
                let dice = self.resolve(pending)?;
                return self.roll_faces(dice, reading);
            }
            _ => return Err(Fault::broken(self.span, RuleError::FacesOfTotal { dice })),
        };
        self.eval.spend(term.work())?;
        self.eval.machine.dice.rolls += 1;
        let mut faces = match &mut self.eval.machine.dice.paths {
            Some(paths) => paths.faces(term, reading).ok_or_else(|| too_many_paths(term))?,
            None => {
                let (shown, faces) =
                    self.eval.machine.dice.throw(term, typed::kept_faces, |next| dice::kept_faces(term, next))?;
                self.note_roll(term, shown, faces.iter().sum());
                faces
            }
        };
        if reading != Reading::InOrder {
            faces.sort_unstable();
        }
        Ok(Value::list(faces.into_iter().map(Value::whole)))
    }
}
