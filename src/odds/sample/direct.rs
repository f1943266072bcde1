//! Trials that the engine plays just as it would at the table.

use super::{Job, Trials};
use crate::base::dice::Generator;
use crate::base::value::Value;
use crate::engine::{Answers, Call, Engine, Fault, Frame, Linked, Machine, Mark, Outcome, Run};
use crate::ir::{Expr, Subject};
use crate::odds::answer::Answer;
use crate::odds::course::Stage;
use crate::odds::diagram::was_refused;
use crate::odds::figures::told_field;
use crate::odds::memo::Place;
use crate::odds::question::{IfRefused, Keep, Play, Question, Step, entry_of, lenient, slots};
use dashu_int::UBig;
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;
use std::sync::atomic::Ordering;

pub(super) struct Direct<'a> {
    engine: &'a Engine,
    question: &'a Question,
    machine: Machine,
    start: Mark,
    /// The question's expressions, by address.
    linked: FxHashMap<usize, Linked>,
}

impl Direct<'_> {
    fn value(&mut self, expr: &Expr) -> Outcome<Value> {
        let linked =
            self.linked.entry(std::ptr::from_ref(expr).addr()).or_insert_with(|| Linked::new(self.engine, expr));
        linked.value(&mut Run::new(self.engine, &mut self.machine))
    }

    fn holds(&mut self, condition: &Expr) -> Outcome<bool> {
        lenient(condition.span, self.value(condition)).map(|value| value.is_yes())
    }

    /// Says whether it went through.
    fn play(&mut self, play: &Play) -> Outcome<bool> {
        let before = self.machine.state.mark();
        let mut run = Run::new(self.engine, &mut self.machine);
        let outcome = match play {
            Play::Act(call) if matches!(run.program()[call.action].subject, Subject::Entry(..)) => {
                let Some(entry) = entry_of(&run, call) else { return Ok(false) };
                run.perform(&Call { subject: Some(entry), spell: None, ..call.clone() })
            }
            Play::Act(call) => run.perform(call),
            &Play::Wait { time, resting } => {
                run.machine.frame = Frame::default();
                run.machine.decisions.start(&Answers::default());
                run.pass(time, resting)
            }
            Play::Roll(dice) => self.value(dice).map(|total| self.machine.supplied[slots::TOTAL as usize] = Ok(total)),
        };
        match outcome {
            Err(fault) if fault.is_by_the_rules() => {
                self.machine.state.roll_back(before);
                Ok(false)
            }
            outcome => outcome.map(|()| true),
        }
    }

    fn keep(&mut self, step: &Step, keep: &Keep, went: bool) -> Outcome<()> {
        let kept = match (&keep.if_refused, step.call()) {
            _ if went && keep.is_lenient => lenient(keep.value.span, self.value(&keep.value)),
            _ if went => self.value(&keep.value),
            (IfRefused::Stays, _) => return Ok(()),
            (IfRefused::Becomes(value), _) => Ok(value.clone()),
            (_, None) => Err(was_refused()),
            (without_values, Some(call)) => {
                Run::new(self.engine, &mut self.machine).open(&Call { subject: None, ..call.clone() });
                without_values.blank(&self.engine.program, &mut self.machine.frame);
                IfRefused::judge(self.value(&keep.value))
            }
        };
        crate::engine::if_known(kept.clone())?;
        self.machine.supplied[keep.slot as usize] = kept;
        Ok(())
    }
}

impl<'a> Trials<'a> for Direct<'a> {
    fn new(job: &Job<'a>) -> Self {
        let mut machine = job.table.copy();
        Run::new(job.engine, &mut machine).reserve_locals(job.question.locals);
        let start = machine.state.mark();
        Self { engine: job.engine, question: job.question, machine, start, linked: FxHashMap::default() }
    }

    fn begin_batch(&mut self, _: &Job<'a>, dice: Generator, _: bool) {
        self.machine.dice.generator = dice;
    }

    fn begin(&mut self) {
        self.machine.state.roll_back(self.start);
        self.machine.supplied.clear();
        self.machine.supplied.extend(self.question.slots.iter().map(|slot| Ok(slot.start.clone())));
    }

    fn turn(&mut self, stage: &Stage) -> Outcome<bool> {
        if self.machine.interrupt.load(Ordering::Relaxed) {
            return Err(Fault::interrupted());
        }
        let step = &self.question.steps[stage.step];
        if !step.condition.as_ref().map_or(Ok(true), |condition| self.holds(condition))? {
            return Ok(true);
        }
        let went = self.play(&step.play)?;
        stage.keeps.iter().try_for_each(|&keep| self.keep(step, &step.keeps[keep], went))?;
        step.until.as_ref().filter(|_| went).map_or(Ok(true), |until| self.holds(until))
    }

    fn end(&mut self, answer: &mut Answer) -> Outcome<()> {
        for (probe, tally) in self.question.probes.iter().zip(&mut answer.probes) {
            let value = self.value(probe);
            tally.count(&Run::new(self.engine, &mut self.machine), probe.span, value, &UBig::ONE)?;
        }
        if self.machine.supplied[slots::REFUSED as usize].as_ref().is_ok_and(Value::is_yes) {
            answer.refused += UBig::ONE;
        }
        let changes = self.machine.state.journal.iter().filter(|_| self.question.with_fields);
        let places: BTreeSet<_> =
            changes.map(|change| Place { record: change.record, slot: change.slot as usize }).collect();
        let mut run = Run::new(self.engine, &mut self.machine);
        for place in places {
            if let Some(field) = told_field(&run, self.start.records, place) {
                let value = run.get(&Value::Record(place.record), field);
                let tally = answer.fields.entry((place.record, place.slot)).or_default();
                tally.count(&run, crate::base::source::Span::NOWHERE, value, &UBig::ONE)?;
            }
        }
        Ok(())
    }
}
