//! Where totals come from: what the user typed, then the generator; or every path, for exact odds.

use super::{Fault, FaultKind, Note, Outcome, Run};
use crate::diagnostic::Problem;
use crate::dice::{Generator, Paths, Shown, Term};
use crate::source::Span;
use crate::value::{Handful, Number, Value};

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
            Problem::new("ambiguous_roll", format!("these could be the faces of {term}, or {} totals", faces.len()));
        Err(Fault::refused(problem.help(format!("write `{faces:?}` for faces, or only `{}` for the total", faces[0]))))
    }

    pub fn take_unused(&mut self) -> Vec<Shown> {
        let unused = self.typed.split_off(self.used);
        self.supply(Vec::new());
        unused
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

impl Run<'_> {
    #[inline(always)]
    pub fn roll_term(&mut self, term: &Term) -> Outcome<i64> {
        self.spend(term.count as usize * (1 + term.explosions as usize))?;
        let dice = &mut self.machine.dice;
        dice.rolls += 1;
        if self.machine.notes.is_none() && dice.typed.is_empty() && dice.paths.is_none() {
            return Ok(term.total(|| dice.generator.face(term.die)));
        }
        self.roll_slowly(term)
    }

    fn roll_slowly(&mut self, term: &Term) -> Outcome<i64> {
        let dice = &mut self.machine.dice;
        let mut faces = Vec::new();
        // A pool of no dice shows nothing, so it takes a typed roll only if that is empty too.
        let typed = dice.typed.get(dice.used).filter(|typed| term.count > 0 || **typed == Shown::Faces(Vec::new()));
        let total = match (typed, &mut dice.paths) {
            (Some(typed), _) => {
                let totals = dice.typed[dice.used..].iter().map(|shown| match shown {
                    Shown::Total(total) => Some(*total),
                    Shown::Faces(_) => None,
                });
                let totals = totals.take(term.count as usize + 1).collect::<Option<Vec<_>>>();
                if let Some(totals) =
                    totals.filter(|all| all.len() > 1 && term.read(&Shown::Faces(all.clone())).is_ok())
                {
                    dice.doubtful = Some((term.clone(), totals));
                }
                dice.used += 1;
                if let Shown::Faces(shown) = typed {
                    faces.clone_from(shown);
                }
                let help = "give the total that the dice showed, before any addition, or each face, as in `rolled [3, 4, 2]`; a comma separates two rolls";
                term.read(typed).map_err(|fault| Fault::refused(Problem::new("impossible_roll", fault).help(help)))?
            }
            (None, Some(paths)) => {
                let too_many = || {
                    Fault::new(
                        FaultKind::Halted,
                        Problem::new("too_many_paths", format!("{term} has too many totals to list")),
                    )
                };
                paths.total(term).ok_or_else(too_many)?
            }
            (None, None) => term.total(|| {
                faces.push(dice.generator.face(term.die));
                faces[faces.len() - 1]
            }),
        };
        let (reason, about, order) = (self.machine.reason, self.machine.about.clone(), self.machine.dice.rolls);
        self.note(|| Note::Rolled { term: term.clone(), faces, total, reason, value: None, about, order });
        Ok(total)
    }

    /// Rolls dice, and passes anything else through.
    pub fn roll(&mut self, value: Value, span: Span) -> Outcome<Value> {
        let Value::Dice(dice) = value else { return Ok(value) };
        let Handful { terms, plus, measure } = &*dice;
        let mut sum = *plus;
        for (term, factor) in terms {
            let total = self.roll_term(term)?;
            if term.counting.len() > 1 {
                return Ok(Value::list(term.counts(total).map(Value::whole)));
            }
            sum = factor
                .times(Number::whole(total))
                .and_then(|rolled| sum.plus(rolled))
                .ok_or_else(|| Fault::overflow(span))?;
        }
        Ok(Value::Amount(sum, *measure))
    }
}
