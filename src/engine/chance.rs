//! The source of chance: what the user typed, then the generator; or every path, for exact odds.

use super::{ChanceError, Fault, Outcome};
use crate::base::dice::{Generator, Keep, Paths, Shown, Term, TypedRollError, typed};
use crate::base::problem::Problem;
use crate::base::value::Value;
use crate::ir::{ReasonId, RuleId};

/// One term's roll, for a receipt.
#[derive(Clone, Debug)]
pub(crate) struct Rolled {
    pub term: Term,
    /// What was drawn or picked, if these were no dice. The term then says how many, and of how many.
    pub drawn: Option<Value>,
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
    /// Rolls and draws that could have been typed, since any were supplied.
    chances: usize,
    /// Dice that took the first of several totals which could as well be their faces.
    doubtful: Option<(Term, Vec<i64>)>,
}

impl Dice {
    /// Rolls to use before any from the generator.
    pub fn supply(&mut self, typed: Vec<Shown>) {
        self.typed = typed;
        self.used = 0;
        self.chances = 0;
        self.doubtful = None;
    }

    /// `rolled 6, 5, 6` for 3d6, with two left over, is more likely 17 than 6.
    pub fn check_leftovers(&self) -> Outcome<()> {
        let Some((term, faces)) = self.doubtful.as_ref().filter(|own| self.used + own.1.len() == self.typed.len() + 1)
        else {
            return Ok(());
        };
        Err(Fault::refused(Problem::of(ChanceError::Ambiguous { term: term.clone(), faces: faces.clone() })))
    }

    pub fn take_unused(&mut self) -> Vec<Shown> {
        let unused = self.typed.split_off(self.used);
        self.supply(Vec::new());
        unused
    }

    /// Whether every roll simply comes from the generator.
    #[inline(always)]
    pub(super) fn is_plain(&self) -> bool {
        self.typed.is_empty() && self.paths.is_none()
    }

    /// What the user typed for this term, or else faces from the generator; and what is read from either.
    pub(super) fn throw<T: Default>(
        &mut self,
        term: &Term,
        read_typed: fn(&Term, &Shown) -> Result<T, TypedRollError>,
        read_thrown: impl FnOnce(&mut dyn FnMut() -> Option<i64>) -> Option<T>,
    ) -> Outcome<(Shown, T)> {
        if let Some(shown) = self.take_typed_roll(term) {
            let read = read_typed(term, &shown)
                .map_err(|error| Fault::refused(Problem::of(ChanceError::Impossible(error))))?;
            return Ok((shown, read));
        }
        let mut faces = Vec::new();
        let read = read_thrown(&mut || {
            let face = self.generator.face(&term.die);
            faces.push(face);
            Some(face)
        });
        Ok((Shown::Faces(faces), read.unwrap_or_default()))
    }

    /// How many rolls or draws the generator has made after the last that was typed.
    pub fn untyped(&self) -> usize {
        self.chances.saturating_sub(self.typed.len())
    }

    /// The next thing that was typed, unless that leaves it to chance.
    pub(super) fn take_typed(&mut self) -> Option<Shown> {
        self.chances += 1;
        let typed = self.typed.get(self.used)?.clone();
        self.used += 1;
        Some(typed).filter(|typed| *typed != Shown::Chance)
    }

    fn take_typed_roll(&mut self, term: &Term) -> Option<Shown> {
        // A pool of no dice shows nothing, so it takes a typed roll only if that is empty too.
        if term.count == 0 && self.typed.get(self.used) != Some(&Shown::Faces(Vec::new())) {
            return None;
        }
        let as_total = |shown: &Shown| match shown {
            Shown::Total(total) => Some(*total),
            _ => None,
        };
        let totals: Option<Vec<i64>> =
            self.typed[self.used..].iter().take(term.count as usize + 1).map(as_total).collect();
        let could_be_faces = |all: &Vec<i64>| all.len() > 1 && typed::total(term, &Shown::Faces(all.clone())).is_ok();
        if let Some(totals) = totals.filter(could_be_faces) {
            self.doubtful = Some((term.clone(), totals));
        }
        self.take_typed()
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
