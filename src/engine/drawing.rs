//! Picking one thing by weight, and drawing several with none put back.
//!
//! Things that are alike are one group, and what is drawn comes in the order of the groups. So a draw tells nothing but
//! its counts, and exact odds take one path for each hand: each group's share of what is left to draw is hypergeometric.

use super::{ChanceError, Eval, Fault, FaultKind, Outcome};
use crate::base::dice::{DiceError, Die, Paths, Shown, Term};
use crate::base::limits;
use crate::base::problem::Problem;
use crate::base::source::Span;
use crate::base::value::{Trouble, Value, fold, map};
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

pub(crate) struct Bag {
    /// Each thing, with how many of it there are.
    groups: IndexMap<Value, u64, FxBuildHasher>,
    size: u64,
    span: Span,
}

impl Bag {
    /// The items of a list, or the keys of a map by their weights.
    pub fn of(eval: &mut Eval, things: &Value, span: Span) -> Outcome<Self> {
        eval.spend(8 + 2 * things.size())?;
        let mut groups = IndexMap::<Value, u64, FxBuildHasher>::default();
        if let Value::Map(weights) = things {
            for (thing, weight) in weights.iter() {
                groups
                    .insert(thing.clone(), map::count(weight).map_err(|trouble| Fault::trouble(span, trouble))? as u64);
            }
        } else {
            for thing in things.items() {
                *groups.entry(thing.clone()).or_default() += 1;
            }
        }
        let size = groups.values().fold(0, |size: u64, &count| size.saturating_add(count));
        if size > limits::SIDES as u64 {
            return Err(Fault::trouble(
                span,
                Trouble::Dice(DiceError::TooManySides(size.try_into().unwrap_or(i64::MAX))),
            ));
        }
        Ok(Self { groups, size, span })
    }

    /// `none` if there is nothing to pick.
    pub fn pick(self, eval: &mut Eval) -> Outcome<Value> {
        if self.size == 0 {
            return Ok(Value::None);
        }
        eval.machine.dice.rolls += 1;
        if let Some(paths) = &mut eval.machine.dice.paths {
            let group = paths.pick(self.groups.values().copied());
            return Ok(self.groups.get_index(group).map(|(thing, _)| thing.clone()).unwrap_or_default());
        }
        let counts = self.take(eval, 1)?;
        let picked = self.things(&counts).next().unwrap_or_default();
        self.note(eval, 1, &picked);
        Ok(picked)
    }

    pub fn draw(self, eval: &mut Eval, count: i64) -> Outcome<Value> {
        let Some(count) = u64::try_from(count).ok().filter(|&count| count <= self.size) else {
            return Err(self.refusal(ChanceError::Overdrawn { count, size: self.size }));
        };
        if count == 0 {
            return Ok(Value::list([]));
        }
        eval.spend(count as usize * self.groups.len())?;
        eval.machine.dice.rolls += 1;
        let counts = match &mut eval.machine.dice.paths {
            Some(paths) => self.along(paths, count)?,
            None => self.take(eval, count)?,
        };
        let drawn = Value::list(self.things(&counts));
        self.note(eval, count, &drawn);
        Ok(drawn)
    }

    fn things(&self, counts: &[u64]) -> impl Iterator<Item = Value> {
        self.groups.keys().zip(counts).flat_map(|(thing, &count)| std::iter::repeat_n(thing.clone(), count as usize))
    }

    fn note(&self, eval: &mut Eval, count: u64, drawn: &Value) {
        eval.machine.note_roll(&Term::plain(count as i64, Die::Sides(self.size as i64)), Vec::new(), 0);
        eval.machine.amend_last_roll(|roll| roll.drawn = Some(drawn.clone()));
    }

    fn refusal(&self, error: ChanceError) -> Box<Fault> {
        Fault::refused(Problem::of(error).at(self.span))
    }

    /// How many of each group the current path has.
    fn along(&self, paths: &mut Paths, mut wanted: u64) -> Outcome<Vec<u64>> {
        let mut left = self.size;
        let mut counts = Vec::new();
        for &alike in self.groups.values() {
            if wanted == 0 {
                break;
            }
            let too_many = || Fault::new(FaultKind::Halted, Problem::of(ChanceError::TooManyPaths));
            let count = paths.share_of_a_draw(alike, wanted, left).ok_or_else(too_many)?;
            counts.push(count);
            wanted -= count;
            left -= alike;
        }
        Ok(counts)
    }

    /// How many of each group were typed, or else come from the generator.
    fn take(&self, eval: &mut Eval, count: u64) -> Outcome<Vec<u64>> {
        let mut taken = vec![0; self.groups.len()];
        let names = match eval.machine.dice.take_typed() {
            Some(Shown::Things(names)) => names,
            Some(Shown::Faces(numbers)) => numbers.iter().map(i64::to_string).collect(),
            Some(Shown::Total(number)) => vec![number.to_string()],
            Some(Shown::Chance) | None => {
                for left in (self.size - count + 1..=self.size).rev() {
                    let place = eval.machine.dice.generator.face(&Die::Sides(left as i64));
                    let group = self.group_at(place as u64, &taken);
                    taken[group] += 1;
                }
                return Ok(taken);
            }
        };
        if names.len() as u64 != count {
            let example = self.groups.keys().next().map(|first| eval.spoken(first)).unwrap_or_default();
            return Err(self.refusal(ChanceError::WrongNumberDrawn { needed: count, given: names.len(), example }));
        }
        let known: Vec<String> = self.groups.keys().map(|thing| eval.spoken(thing)).collect();
        for name in names {
            let spelled = |name: &str| fold(&name.replace('_', " "));
            let has_one_left =
                |&group: &usize| spelled(&known[group]) == spelled(&name) && taken[group] < self.groups[group];
            match (0..known.len()).find(has_one_left) {
                Some(group) => taken[group] += 1,
                None => {
                    let counted = known.into_iter().zip(self.groups.values().copied());
                    let left = counted.filter(|&(_, count)| count > 0).take(SHOWN).collect();
                    return Err(self.refusal(ChanceError::NotInTheBag { name, left }));
                }
            }
        }
        Ok(taken)
    }

    /// The group of the thing in some place, counted from 1, among those that are not taken.
    fn group_at(&self, mut place: u64, taken: &[u64]) -> usize {
        let is_here = |(&count, taken): (&u64, &u64)| {
            let is_here = place <= count - taken;
            place = place.saturating_sub(count - taken);
            is_here
        };
        self.groups.values().zip(taken).position(is_here).unwrap_or(0)
    }
}

/// How many things an error lists.
const SHOWN: usize = 60;
