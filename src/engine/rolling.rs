//! Where totals come from: what the user typed, then the generator; or every path, for exact odds.

use super::{Fault, FaultKind, Note, Outcome, Run};
use crate::base::code::Code;
use crate::base::dice::{self, Generator, Keep, Paths, Reading, Shown, Term, typed};
use crate::base::problem::Problem;
use crate::base::source::Span;
use crate::base::value::{Addend, DiceSum, Measure, Number, Operation, Pending, Trouble, Value};
use crate::ir::{ReasonId, RuleId};

/// One term's roll, for a receipt.
#[derive(Clone, Debug)]
pub(crate) struct Rolled {
    pub term: Term,
    /// As they were thrown. Empty if only a total was typed.
    pub faces: Vec<i64>,
    pub total: i64,
    /// What the total is multiplied by, unless that is 1.
    pub factor: Option<Value>,
    /// What is added to the roll that this term ends.
    pub bonus: Option<Value>,
    /// What is added to the result of the formula that this term ends.
    pub later_bonus: Option<Value>,
    /// It ends a group of so many totals, of which some are kept.
    pub kept_among: Option<(Keep, usize)>,
    pub reason: ReasonId,
    /// The value that it was rolled for.
    pub value: Option<RuleId>,
    /// Whom or what it was rolled for, within its step.
    pub about: Value,
    /// Counts up through the rolls.
    pub order: u64,
}

#[derive(Default)]
pub(crate) struct Dice {
    pub generator: Generator,
    pub paths: Option<Paths>,
    /// Terms rolled so far, from any source.
    pub rolls: u64,
    typed: Vec<Shown>,
    used: usize,
    /// Dice that took the first of several totals which could as well be their faces.
    doubtful: Option<(Term, Vec<i64>)>,
}

impl Dice {
    /// Rolls to use before any from the generator.
    pub fn supply(&mut self, typed: Vec<Shown>) {
        (self.typed, self.used, self.doubtful) = (typed, 0, None);
    }

    /// `rolled 6, 5, 6` for 3d6, with two left over, is more likely 17 than 6.
    pub fn check_leftovers(&self) -> Outcome<()> {
        let Some((term, faces)) = self.doubtful.as_ref().filter(|own| self.used + own.1.len() == self.typed.len() + 1)
        else {
            return Ok(());
        };
        let problem =
            Problem::new(Code::AmbiguousRoll, format!("these could be the faces of {term}, or {} totals", faces.len()));
        Err(Fault::refused(problem.help(format!("write `{faces:?}` for faces, or only `{}` for the total", faces[0]))))
    }

    pub fn take_unused(&mut self) -> Vec<Shown> {
        let unused = self.typed.split_off(self.used);
        self.supply(Vec::new());
        unused
    }

    /// The next typed roll, if there is one for this term.
    fn take_typed(&mut self, term: &Term) -> Option<Shown> {
        // A pool of no dice shows nothing, so it takes a typed roll only if that is empty too.
        let is_for_it = |typed: &&Shown| term.count > 0 || **typed == Shown::Faces(Vec::new());
        let typed = self.typed.get(self.used).filter(is_for_it)?.clone();
        let as_total = |shown: &Shown| match shown {
            Shown::Total(total) => Some(*total),
            Shown::Faces(_) => None,
        };
        let totals: Option<Vec<i64>> =
            self.typed[self.used..].iter().take(term.count as usize + 1).map(as_total).collect();
        let could_be_faces = |all: &Vec<i64>| all.len() > 1 && typed::total(term, &Shown::Faces(all.clone())).is_ok();
        if let Some(totals) = totals.filter(could_be_faces) {
            self.doubtful = Some((term.clone(), totals));
        }
        self.used += 1;
        Some(typed)
    }

    #[inline]
    pub(super) fn position(&self) -> (u64, usize) {
        (self.generator.position(), self.used)
    }

    pub(super) fn seek(&mut self, (generator, used): (u64, usize)) {
        self.generator.seek(generator);
        self.used = used;
    }
}

fn impossible(fault: String) -> Box<Fault> {
    let help = "give the total that the dice showed, before any addition, or each face, as in `rolled [3, 4, 2]`; a comma separates two rolls";
    Fault::refused(Problem::new(Code::ImpossibleRoll, fault).help(help))
}

fn too_many_paths(term: &Term) -> Box<Fault> {
    Fault::new(FaultKind::Halted, Problem::new(Code::TooManyPaths, format!("{term} has too many totals to list")))
}

impl Run<'_> {
    #[inline(always)]
    pub fn roll_term(&mut self, term: &Term) -> Outcome<i64> {
        self.spend(term.work())?;
        let dice = &mut self.machine.dice;
        dice.rolls += 1;
        if self.machine.notes.is_none() && dice.typed.is_empty() && dice.paths.is_none() {
            return Ok(dice::total(term, || Some(dice.generator.face(&term.die))).unwrap_or_default());
        }
        self.roll_slowly(term)
    }

    fn roll_slowly(&mut self, term: &Term) -> Outcome<i64> {
        if let Some(paths) = &mut self.machine.dice.paths {
            return paths.total(term).ok_or_else(|| too_many_paths(term));
        }
        let (shown, total) = self.throw(term, typed::total, |next| dice::total(term, next))?;
        self.note_roll(term, shown, total);
        Ok(total)
    }

    /// What the user typed for this term, or else faces from the generator; and what is read from either.
    fn throw<T: Default>(
        &mut self,
        term: &Term,
        read_typed: fn(&Term, &Shown) -> Result<T, String>,
        read_thrown: impl FnOnce(&mut dyn FnMut() -> Option<i64>) -> Option<T>,
    ) -> Outcome<(Shown, T)> {
        let dice = &mut self.machine.dice;
        if let Some(shown) = dice.take_typed(term) {
            let read = read_typed(term, &shown).map_err(impossible)?;
            return Ok((shown, read));
        }
        let mut faces = Vec::new();
        let read = read_thrown(&mut || {
            let face = dice.generator.face(&term.die);
            faces.push(face);
            Some(face)
        });
        Ok((Shown::Faces(faces), read.unwrap_or_default()))
    }

    fn note_roll(&mut self, term: &Term, shown: Shown, total: i64) {
        let faces = match shown {
            Shown::Faces(faces) => faces,
            Shown::Total(_) => Vec::new(),
        };
        let reason = self.machine.reason;
        let about = self.machine.about.clone();
        let order = self.machine.dice.rolls;
        self.note(|| {
            Note::Rolled(Box::new(Rolled {
                term: term.clone(),
                faces,
                total,
                factor: None,
                bonus: None,
                later_bonus: None,
                kept_among: None,
                reason,
                value: None,
                about,
                order,
            }))
        });
    }

    /// Tells the receipt more of the roll that was just made.
    #[inline]
    pub(super) fn amend_last_roll(&mut self, amend: impl FnOnce(&mut Rolled)) {
        if let Some(Note::Rolled(roll)) = self.machine.notes.as_mut().and_then(|notes| notes.last_mut()) {
            amend(roll);
        }
    }

    /// Rolls dice, and passes anything else through.
    pub fn roll(&mut self, value: Value, span: Span) -> Outcome<Value> {
        let Value::Dice(dice) = value else { return Ok(value) };
        match dice.lone() {
            Some(Addend::Term(term)) if term.has_several_counts() => {
                Ok(Value::list(term.counts(self.roll_term(term)?).map(Value::whole)))
            }
            Some(Addend::Pending(pending)) => self.roll_pending(pending, span),
            _ => self.roll_sum(&dice, span),
        }
    }

    fn roll_sum(&mut self, dice: &DiceSum, span: Span) -> Outcome<Value> {
        let mut sum = dice.plus;
        for (place, (addend, factor)) in dice.addends.iter().enumerate() {
            let is_last = place + 1 == dice.addends.len();
            let bonus = (is_last && dice.plus != Number::ZERO).then_some(Value::Amount(dice.plus, dice.measure));
            let rolled = match addend {
                Addend::Term(term) => {
                    let total = self.roll_term(term)?;
                    let is_scaled = *factor != Number::ONE || dice.measure != Measure::Plain;
                    self.amend_last_roll(|roll| {
                        roll.factor = is_scaled.then_some(Value::Amount(*factor, dice.measure));
                        roll.bonus = bonus;
                    });
                    Number::whole(total)
                }
                Addend::Pending(pending) => {
                    let result = self.roll_pending(pending, span)?;
                    self.amend_last_roll(|roll| roll.later_bonus = bonus.or(roll.later_bonus.take()));
                    result.amount().ok_or_else(|| Fault::trouble(span, Trouble::NotANumber(result)))?
                }
            };
            sum = factor.times(rolled).and_then(|rolled| sum.plus(rolled)).ok_or_else(|| Fault::overflow(span))?;
        }
        Ok(Value::Amount(sum, dice.measure))
    }

    fn roll_pending(&mut self, pending: &Pending, span: Span) -> Outcome<Value> {
        if let (Operation::Faces(reading), [dice]) = (&pending.operation, &pending.operands[..]) {
            return self.roll_faces(dice.clone(), *reading, span);
        }
        let result = self.resolve(pending, span)?;
        self.roll(result, span)
    }

    /// Rolls what an operation waits for, and applies it. The result may be dice in its turn.
    fn resolve(&mut self, pending: &Pending, span: Span) -> Outcome<Value> {
        let mut operands = pending.operands.clone();
        for operand in &mut operands[..pending.operation.rolled_first(pending.operands.len())] {
            *operand = self.roll(std::mem::take(operand), span)?;
        }
        self.operate(&pending.operation, &operands, pending.measure, span)
    }

    /// The kept faces of one term. A plain number is its own only face.
    fn roll_faces(&mut self, dice: Value, reading: Reading, span: Span) -> Outcome<Value> {
        let Value::Dice(sum) = &dice else { return Ok(Value::list(dice.items().iter().cloned())) };
        let term = match sum.lone() {
            Some(Addend::Term(term)) if term.counting.is_empty() => term,
            Some(Addend::Pending(pending)) if matches!(pending.operation, Operation::Dice(..)) => {
                let dice = self.resolve(pending, span)?;
                return self.roll_faces(dice, reading, span);
            }
            _ => return Err(Fault::broken(span, format!("`{dice}` is one total, and faces are needed here"))),
        };
        self.spend(term.work())?;
        self.machine.dice.rolls += 1;
        let mut faces = match &mut self.machine.dice.paths {
            Some(paths) => paths.faces(term, reading).ok_or_else(|| too_many_paths(term))?,
            None => {
                let (shown, faces) = self.throw(term, typed::kept_faces, |next| dice::kept_faces(term, next))?;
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
