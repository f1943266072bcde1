//! `advise`: tries every way to choose an action's options, and keeps the Pareto front: the choices that no other
//! matches in every goal.

use super::QueryError;
use super::distribution::{self, answer, explore};
use crate::base::code::Code;
use crate::base::limits;
use crate::base::value::{Value, Word};
use crate::command::resolve::inquiry::Asked;
use crate::command::resolve::question::Search;
use crate::command::{Advice as Hint, print};
use crate::engine::{Call, Engine, Machine, Outcome, Run, if_known};
use crate::game::Game;
use crate::game::form::Parameter;
use crate::ir::{Collection, slot};
use crate::odds::{self, Explorer, Progress};
use crate::report::{Advice, Figure};
use rustc_hash::FxHashSet;
use std::cmp::Ordering;
use std::collections::BTreeSet;

const SHOWN: usize = 8;
/// How far a whole number is varied when it has only one limit.
const REACH: i64 = 16;
/// The most words of which every set is tried.
const LARGEST_SET: usize = 12;
/// What the budget is charged for looking at one call.
const WORK_OF_A_CALL: usize = 2048;

struct Candidate {
    call: Call,
    figures: Vec<Figure>,
    /// More is better in each.
    scores: Vec<f64>,
}

impl Candidate {
    fn matches(&self, other: &Self) -> bool {
        self.scores.iter().zip(&other.scores).all(|(own, other)| own >= other)
    }
}

#[derive(Default)]
struct Front {
    candidates: Vec<Candidate>,
    /// How many calls the rules allowed.
    allowed: usize,
}

impl Front {
    fn offer(&mut self, candidate: Candidate) {
        if !self.candidates.iter().any(|known| known.matches(&candidate)) {
            self.candidates.retain(|known| !candidate.matches(known));
            self.candidates.push(candidate);
        }
    }
}

struct Scales<'a, 'e> {
    explorer: Explorer<'e>,
    goals: &'a [Asked],
    /// For each goal, whether more is better.
    directions: &'a [bool],
    /// The probes that must be certain.
    conditions: &'a [usize],
}

pub(crate) fn advise(game: &mut Game, search: Search, progress: Progress) -> Outcome<Advice> {
    let Search { inquiry, call, directions, conditions, varied, mut left_alone, open_choice } = search;
    if let Some(choice) = open_choice {
        game.read(|run| run.begin(&call)).map_err(|mut fault| {
            fault.problem.set_help(Hint::GiveOrVary { choice });
            fault
        })?;
    }
    let direction = |more_is_better: bool| if more_is_better { "highest" } else { "lowest" };
    let goals = inquiry.asked.iter().zip(&directions).map(|(goal, &more)| format!("{} {}", direction(more), goal.name));
    let goals = goals.collect();
    explore(game, progress, |engine, machine| {
        let calls = every_call(engine, machine, call, &varied, &mut left_alone)?;
        let explorer = Explorer::new(engine, machine, inquiry.question);
        let (goals_asked, directions, conditions) = (&inquiry.asked, &directions, &conditions);
        let front = Scales { explorer, goals: goals_asked, directions, conditions }.front(calls, progress)?;
        let run = Run::new(engine, machine);
        let choices =
            spread_out(&front.candidates).map(|choice| (print::call(&run, &choice.call), choice.figures.clone()));
        Ok(Advice {
            question: inquiry.title,
            goals,
            tried: front.allowed,
            unbeaten: front.candidates.len(),
            choices: choices.collect(),
            not_tried: left_alone.iter().map(Word::to_string).collect(),
        })
    })
}

/// Every combination of the options, the simplest first. Each option's limits are read with those before it chosen.
/// One that has no other values to try joins those that are `left_alone`.
fn every_call(
    engine: &Engine,
    machine: &mut Machine,
    call: Call,
    options: &[Word],
    left_alone: &mut Vec<Word>,
) -> Outcome<Vec<Call>> {
    let mut calls = vec![call];
    for &name in options {
        let Some(option) = Parameter::named(&engine.program, &calls[0], name) else { continue };
        let before = calls.len();
        for call in std::mem::take(&mut calls) {
            let run = &mut Run::new(engine, machine);
            let variations = variations(run, &call, option)?;
            calls.push(call);
            calls.extend(variations);
            run.spend(WORK_OF_A_CALL)?;
            if calls.len() > limits::ADVICE {
                return Err(QueryError::TooManyChoices.refused());
            }
        }
        left_alone.extend((calls.len() == before).then_some(name));
    }
    calls.sort_by_key(|call| call.options.len());
    Ok(calls)
}

/// The call with each other value of one option.
fn variations(run: &mut Run, call: &Call, option: Parameter) -> Outcome<Vec<Call>> {
    let usual = option.default(run, call)?.filter(|_| option.choice.is_none());
    let is_bounded = matches!(if_known(run.limits(option.domain))?, Some([Some(_), Some(_)]));
    let reach = if is_bounded { limits::ADVICE as i64 } else { REACH };
    let ty = &option.domain.ty;
    let values = match ty.item.as_deref().filter(|item| item.is_words() && ty.collection != Collection::Bag) {
        Some(item) => Ok(subsets(&item.words)),
        None if ty.kind.is_some() => option.candidates(run),
        None => option.values(run, &Value::None, reach),
    };
    let values = if_known(values)?.unwrap_or_default();
    let mut calls = Vec::new();
    for value in values.into_iter().filter(|value| *value != Value::None && Some(value) != usual.as_ref()) {
        let mut varied = call.clone();
        option.give(&mut varied, value);
        // An option that is refused alone is not built on. That keeps the search to what can be cast.
        if !run.begin(&varied).is_err_and(|fault| matches!(fault.problem.code(), Code::OutOfRange | Code::Barred)) {
            calls.push(varied);
        }
    }
    Ok(calls)
}

/// The smallest first. There are none for a set of too many words.
fn subsets(words: &[Word]) -> Vec<Value> {
    let mut masks: Vec<u32> = (0..if words.len() > LARGEST_SET { 0 } else { 1 << words.len() }).collect();
    masks.sort_by_key(|mask| mask.count_ones());
    let subset = |mask: u32| words.iter().enumerate().filter(move |(at, _)| mask >> at & 1 == 1);
    masks.into_iter().map(|mask| Value::list(subset(mask).map(|(_, &word)| Value::Word(word)))).collect()
}

impl Scales<'_, '_> {
    fn front(&mut self, calls: Vec<Call>, progress: Progress) -> Outcome<Front> {
        // Casts that agree on these have the same odds, so only the simplest is weighed.
        let run = self.explorer.run();
        let spell =
            calls.first().and_then(|call| call.spell.or_else(|| run.state().value(call.subject?, slot::SPELL).sheet()));
        let inputs = odds::fixed_inputs(self.explorer.program(), self.explorer.question(), spell);
        let mut seen = FxHashSet::default();
        let mut front = Front::default();
        let mut first_refusal = None;
        let count = calls.len();
        for (index, call) in calls.into_iter().enumerate() {
            progress(index, count);
            let mut run = self.explorer.run();
            run.spend(WORK_OF_A_CALL)?;
            match run.begin(&call) {
                Ok(()) => front.allowed += 1,
                Err(fault) if fault.is_by_the_rules() => {
                    first_refusal.get_or_insert(fault);
                    continue;
                }
                Err(fault) => return Err(fault),
            }
            let values = inputs.iter().map(|&input| if_known(run.cell(input))).collect::<Outcome<Vec<_>>>()?;
            if seen.insert((values, call.choices.clone()))
                && let Some(candidate) = self.weigh(call)?
            {
                front.offer(candidate);
            }
        }
        front.candidates.sort_by(|a, b| b.scores.partial_cmp(&a.scores).unwrap_or(Ordering::Equal));
        match first_refusal {
            Some(refusal) if front.allowed == 0 => Err(refusal),
            _ => Ok(front),
        }
    }

    /// `None` if the call may be refused, may break a condition, or lacks a figure.
    fn weigh(&mut self, call: Call) -> Outcome<Option<Candidate>> {
        for own in self.explorer.calls() {
            own.clone_from(&call);
        }
        let found = answer(&mut self.explorer, None, &|_, _| {})?;
        let is_certain = |&probe: &usize| found.probes[probe].weights.keys().all(Value::is_yes);
        if !found.refused.is_zero() || !self.conditions.iter().all(is_certain) {
            return Ok(None);
        }
        let run = &mut self.explorer.run();
        let figures = self.goals.iter().map(|goal| Ok(distribution::told(run, goal, &found)?.expected));
        let Some(figures) = figures.collect::<Outcome<Option<Vec<_>>>>()? else { return Ok(None) };
        let score =
            |(figure, &more_is_better): (&Figure, &bool)| if more_is_better { figure.value() } else { -figure.value() };
        let scores = figures.iter().zip(self.directions).map(score).collect();
        Ok(Some(Candidate { call, figures, scores }))
    }
}

/// Farthest-point sampling by rank: the best for each goal, the simplest, and then each time the one least like those
/// already taken.
fn spread_out(all: &[Candidate]) -> impl Iterator<Item = &Candidate> {
    let goals = 0..all.first().map_or(0, |first| first.scores.len());
    let rank = |own: &Candidate, goal: usize| all.iter().filter(|other| other.scores[goal] > own.scores[goal]).count();
    let ranks: Vec<Vec<usize>> = all.iter().map(|own| goals.clone().map(|goal| rank(own, goal)).collect()).collect();
    let apart = |a: usize, b: usize| ranks[a].iter().zip(&ranks[b]).map(|(a, b)| a.abs_diff(*b)).sum::<usize>();

    let mut taken: BTreeSet<usize> =
        goals.filter_map(|goal| (0..all.len()).min_by_key(|&index| ranks[index][goal])).collect();
    taken.extend((0..all.len()).min_by_key(|&index| all[index].call.options.len()));
    while taken.len() < SHOWN.min(all.len()) {
        let others = (0..all.len()).filter(|index| !taken.contains(index));
        let farthest = others.max_by_key(|&index| taken.iter().map(|&other| apart(index, other)).min());
        taken.extend(farthest);
    }
    taken.into_iter().map(|index| &all[index])
}
