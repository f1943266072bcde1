//! Every way that one play can go. An action is stopped before each roll, and paths that stand alike there go on as one.

use super::paused::Paused;
use super::plan::{Plan, Point};
use super::reader::{Found, Reader, Verdict, verdict};
use super::slice::DeadFields;
use super::weight::{Shares, Weight};
use super::{KEEPING, Play, Question, check_interrupt, dice, outcome_locals, over_budget};
use crate::base::dice::Paths;
use crate::base::value::Value;
use crate::engine::{Call, Engine, Eval, FaultKind, Machine, Outcome, Run};
use crate::ir::{RuleId, slot};
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use std::collections::BTreeMap;
use std::hash::Hash;

pub(super) type Merged<T> = IndexMap<T, Weight, FxBuildHasher>;

/// A question being answered, perhaps many times over as its options or the table are varied.
pub(crate) struct Explorer<'a> {
    pub(super) reader: Reader<'a>,
    plans: Vec<Option<Plan<'a>>>,
    paths: Paths,
    /// How much more work the exact answer may take.
    pub(super) budget: usize,
}

#[inline]
pub(super) fn merge<T: Clone + Eq + Hash>(all: &mut Merged<T>, one: &T, weight: Weight) {
    match all.get_mut(one) {
        Some(known) => known.add(weight),
        None => _ = all.insert(one.clone(), weight),
    }
}

/// The weight of the path just taken from a point of weight `before`.
#[inline]
pub(super) fn path_weight(machine: &Machine, before: &Weight) -> Weight {
    let rolls = machine.dice.paths.iter().flat_map(Paths::weights);
    rolls.fold(before.clone(), |weight, (of, over)| Weight { of: weight.of * of, over: weight.over * over })
}

#[inline]
pub(super) fn next_path(machine: &mut Machine) -> bool {
    machine.dice.paths.as_mut().is_some_and(Paths::advance)
}

/// Sees the machine at the end of each path.
type Finish<'f> = &'f mut dyn FnMut(&Reader, &mut Machine, Verdict, Weight) -> Outcome<()>;

impl<'a> Explorer<'a> {
    pub fn new(engine: &'a Engine, machine: &mut Machine, question: Question) -> Self {
        Eval::new(engine, machine).reserve_locals(question.locals.max(engine.program.local_count as usize + 3));
        let plans = question.plays.iter().map(|_| None).collect();
        Self { reader: Reader::new(engine, question), plans, paths: Paths::default(), budget: 0 }
    }

    pub fn question(&self) -> &Question {
        &self.reader.question
    }

    pub fn into_question(self) -> Question {
        self.reader.question
    }

    /// The calls, for their options to be varied.
    pub fn calls(&mut self) -> impl Iterator<Item = &mut Call> {
        self.reader.question.calls_mut()
    }

    /// The values that settle the odds of a question of one action.
    pub fn fixed_inputs(&self, machine: &Machine) -> Vec<RuleId> {
        self.question().last_call().map(|call| self.plan(machine, call).fixed_inputs()).unwrap_or_default()
    }

    pub(super) fn plan(&self, machine: &Machine, call: &Call) -> Plan<'a> {
        let spell = call.spell.or_else(|| machine.state.value(call.subject?, slot::SPELL).sheet());
        Plan::new(&self.reader.engine.program, call, spell, self.reader.accesses())
    }

    #[inline]
    pub(super) fn spend(&mut self, machine: &Machine, work: usize) -> Outcome<()> {
        self.budget = self.budget.checked_sub(work).ok_or_else(over_budget)?;
        check_interrupt(machine)
    }

    /// Calls `finish` at the end of every path of a play, and leaves the state as it was.
    pub(super) fn explore(&mut self, machine: &mut Machine, index: usize, finish: Finish) -> Outcome<()> {
        let mark = machine.state.mark();
        machine.dice.paths = Some(std::mem::take(&mut self.paths));
        let outcome = match &self.reader.question.plays[index].0 {
            Play::Act(_) => self.explore_action(machine, index, finish),
            Play::Roll { unrolled: Some(dice), .. } => {
                match dice::totals(self.reader.engine, machine, dice, &mut self.budget) {
                    Ok(totals) => self.finish_rolls(machine, totals, finish),
                    Err(fault) if fault.kind == FaultKind::Halted => Err(fault),
                    // Only following each path tells whether play would meet this fault.
                    Err(_) => self.replay(machine, index, finish),
                }
            }
            _ => self.replay(machine, index, finish),
        };
        self.paths = machine.dice.paths.take().unwrap_or_default();
        self.paths.start_over();
        machine.state.roll_back(mark);
        outcome
    }

    fn replay(&mut self, machine: &mut Machine, index: usize, finish: Finish) -> Outcome<()> {
        let mark = machine.state.mark();
        loop {
            let verdict = self.reader.play(machine, index)?;
            self.spend(machine, 8 + machine.work_done() as usize)?;
            finish(&self.reader, machine, verdict, path_weight(machine, &Weight::CERTAIN))?;
            machine.state.roll_back(mark);
            if !next_path(machine) {
                return Ok(());
            }
        }
    }

    fn finish_rolls(&mut self, machine: &mut Machine, totals: Shares<Value>, finish: Finish) -> Outcome<()> {
        let local = outcome_locals(&self.reader.engine.program)[0].0 as usize;
        for (total, of) in totals.parts {
            machine.locals[local] = total;
            finish(&self.reader, machine, Verdict::Done, Weight { of, over: totals.over.clone() })?;
        }
        Ok(())
    }

    /// Forward propagation of weights: the earliest point is always taken next, so that all the paths which reach a
    /// point have been merged before any goes on from it.
    fn explore_action(&mut self, machine: &mut Machine, index: usize, finish: Finish) -> Outcome<()> {
        let reader = &self.reader;
        let engine = reader.engine;
        let mark = machine.state.mark();
        let Play::Act(typed) = &reader.question.plays[index].0 else { return Ok(()) };
        let found = reader.with_subject(typed, machine);
        let Some(call) = found.call(typed) else { return finish(reader, machine, Verdict::Refused, Weight::CERTAIN) };
        match verdict(Run::new(engine, machine).begin(call))? {
            Verdict::Done => {}
            stopped => return finish(reader, machine, stopped, Weight::CERTAIN),
        }
        // With an entry for its subject, the action's spell may differ from one state to the next.
        let plan = match (&mut self.plans[index], &found) {
            (Some(plan), Found::AsTyped) => plan,
            (plan, _) => plan.insert(Plan::new(&engine.program, call, machine.frame.spell, reader.accesses())),
        };
        let mut dead_fields = DeadFields::default();
        let mut waiting = BTreeMap::<Point, Merged<Paused>>::new();
        let mut paused = Paused::default();
        let mut point = Point::default();
        let mut wave = vec![(Paused::at_start(machine), Weight::CERTAIN)];
        loop {
            for (from, before) in &wave {
                loop {
                    let mut run = Run::new(engine, machine);
                    from.restore(&mut run, plan, mark);
                    let stopped = from.run_to_next_roll(&mut run, plan, point, &mut paused.occasion);
                    let work = run.machine.work_done() as usize;
                    let weight = path_weight(run.machine, before);
                    self.budget = self.budget.checked_sub(8 + work + plan.changing.len()).ok_or_else(over_budget)?;
                    match stopped {
                        Ok(Some(at)) => {
                            paused.capture(&mut run, plan, at, mark)?;
                            if let Some(slice) = &reader.slice {
                                dead_fields.forget(
                                    &mut paused.state.fields,
                                    slice,
                                    plan,
                                    at,
                                    paused.occasion.reached.as_ref(),
                                    &run,
                                );
                            }
                            let merged = waiting.entry(at).or_default();
                            let known = merged.len();
                            merge(merged, &paused, weight);
                            let price = if merged.len() > known { KEEPING } else { 1 };
                            self.budget = self.budget.saturating_sub(price * paused.size());
                        }
                        Ok(None) => finish(reader, machine, Verdict::Done, weight)?,
                        Err(fault) => {
                            let stopped = verdict(Err(fault))?;
                            machine.state.roll_back(mark);
                            let frame = machine.frame.clone();
                            finish(reader, machine, stopped, weight)?;
                            machine.frame = frame;
                        }
                    }
                    check_interrupt(machine)?;
                    if !next_path(machine) {
                        break;
                    }
                }
            }
            let Some((at, merged)) = waiting.pop_first() else { return Ok(()) };
            point = at;
            wave = merged.into_iter().collect();
        }
    }
}
