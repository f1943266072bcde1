//! Doing a question's plays, and reading how they ended.

use super::change::Difference;
use super::slice::Slice;
use super::{Ending, Play, Question, outcome_locals};
use crate::base::source::Span;
use crate::base::value::{RecordId, Value};
use crate::engine::Answers;
use crate::engine::{Call, Engine, Eval, Fault, FaultKind, Linked, Machine, Mark, Outcome, Run, WORLD};
use crate::ir::{Access, Expr, Subject, slot};

/// How a play came out, for whoever looks at the machine afterwards.
pub(super) enum Verdict {
    Done,
    Refused,
    Failed(Box<Fault>),
}

/// The subject of a call, at the moment that it is played.
pub(super) enum Found {
    /// It is no entry.
    AsTyped,
    Entry(Call),
    Nothing,
}

impl Found {
    pub fn call<'c>(&'c self, typed: &'c Call) -> Option<&'c Call> {
        match self {
            Self::AsTyped => Some(typed),
            Self::Entry(call) => Some(call),
            Self::Nothing => None,
        }
    }
}

/// Something that is asked of each ending.
struct Probe {
    read: Linked,
    span: Span,
    access: Access,
    reads_action: bool,
}

impl Probe {
    /// `None` if it needs the values of an action that was refused.
    #[inline]
    fn value(&self, eval: &mut Eval, was_refused: bool) -> Outcome<Option<Value>> {
        let has_no_action = was_refused && self.reads_action;
        let value = match self.read.value(eval) {
            Err(fault) if fault.kind != FaultKind::Halted && (has_no_action || self.excuses(&fault)) => Value::None,
            value => value?,
        };
        Ok(Some(without_records(eval, value)).filter(|value| !has_no_action || *value != Value::None))
    }

    /// `damage > 5` is `none` where there is no damage, and so is a figure that a receipt would leave out. But a rule
    /// that is asked for by name, and cannot be worked out, is an error.
    fn excuses(&self, fault: &Fault) -> bool {
        let is_own = |place: Span| place.source == self.span.source && self.span.range().contains(&place.range().start);
        match fault.kind {
            FaultKind::Unknown => true,
            FaultKind::MetNone => self.span == Span::NOWHERE || fault.problem.place().is_some_and(is_own),
            _ => false,
        }
    }
}

/// Reads a question's endings off a machine. Threads share it.
pub(super) struct Reader<'a> {
    pub engine: &'a Engine,
    pub question: Question,
    probes: Vec<Probe>,
    rolls: Vec<Option<Linked>>,
    /// The part of the question that is being read, if not all of it.
    pub slice: Option<Slice>,
}

impl<'a> Reader<'a> {
    pub fn new(engine: &'a Engine, question: Question) -> Self {
        let probe = |expr: &Expr| Probe {
            read: Linked::new(engine, expr),
            span: expr.span,
            access: Access::of(expr),
            reads_action: super::reads_action(expr),
        };
        let probes = question.probes.iter().map(probe).collect();
        let roll = |(play, _): &(Play, usize)| match play {
            Play::Roll { rolled, .. } => Some(Linked::new(engine, rolled)),
            _ => None,
        };
        let rolls = question.plays.iter().map(roll).collect();
        Self { engine, question, probes, rolls, slice: None }
    }

    /// What each probe reads.
    pub fn accesses(&self) -> impl Iterator<Item = &Access> {
        self.probes.iter().map(|probe| &probe.access)
    }

    /// A call whose running spell or record is looked for only now, since an earlier play may have made it.
    pub fn with_subject(&self, call: &Call, machine: &Machine) -> Found {
        let program = &self.engine.program;
        let state = &machine.state;
        let Subject::Entry(_, kind) = program[call.action].subject else { return Found::AsTyped };
        let Some((_, field)) = program[kind].holder else { return Found::Nothing };
        let list = state.value(call.caster, program[field].slot);
        let is_it = |entry: &RecordId| {
            call.subject.map_or(
                call.spell.is_none_or(|spell| state.value(*entry, slot::SPELL).sheet() == Some(spell)),
                |known| known == *entry,
            )
        };
        match list.records().find(is_it) {
            Some(entry) => Found::Entry(Call { subject: Some(entry), spell: None, ..call.clone() }),
            None => Found::Nothing,
        }
    }

    /// Does one play from start to end, with whatever dice the machine has.
    pub fn play(&self, machine: &mut Machine, index: usize) -> Outcome<Verdict> {
        let total = outcome_locals(&self.engine.program)[0].0 as usize;
        let outcome = match (&self.question.plays[index].0, &self.rolls[index]) {
            (Play::Act(call), _) => {
                let found = self.with_subject(call, machine);
                let Some(call) = found.call(call) else { return Ok(Verdict::Refused) };
                Run::new(self.engine, machine).transaction(|run| run.perform(call))
            }
            (&Play::Wait { time, resting }, _) => {
                machine.decisions.start(&Answers::default());
                Run::new(self.engine, machine).transaction(|run| run.pass(time, resting))
            }
            (Play::Roll { .. }, Some(roll)) => {
                roll.value(&mut Run::new(self.engine, machine)).map(|rolled| machine.locals[total] = rolled)
            }
            (Play::Roll { .. }, None) => Ok(()),
        };
        verdict(outcome)
    }

    /// Fills `ending` from the machine as it stands. `was_refused` is of the last play, if its frame is still there.
    #[inline]
    pub fn read(
        &self,
        machine: &mut Machine,
        start: Mark,
        was_refused: bool,
        refusals: usize,
        scratch: &mut Difference,
        ending: &mut Ending,
    ) -> Outcome<()> {
        let program = &self.engine.program;
        let [_, refused, completed] = outcome_locals(program);
        machine.locals[refused.0 as usize] = Value::YesNo(refusals > 0);
        machine.locals[completed.0 as usize] = Value::whole(self.question.actions().saturating_sub(refusals) as i64);
        let mut run = Run::new(self.engine, machine);
        if let Some(call) = self.question.last_call().filter(|_| was_refused) {
            run.open(&Call { subject: None, ..call.clone() });
            run.machine.frame.cells.fill(Some(Value::None));
        }
        ending.refusals = refusals;
        ending.values.clear();
        for (index, probe) in self.probes.iter().enumerate() {
            let is_asked = self.slice.as_ref().is_none_or(|slice| slice.probes[index]);
            ending.values.push(if is_asked { probe.value(&mut run, was_refused)? } else { None });
        }
        if self.question.with_fields {
            scratch.capture(run.state(), start);
            ending.fields.clear();
            for (record, slot, _) in scratch.fields.drain(..).filter(|(record, ..)| *record != WORLD) {
                let field = program[run.state()[record].kind].slots[slot as usize];
                if program[field].is_writable()
                    && self.slice.as_ref().is_none_or(|slice| slice.reports(run.state(), record))
                {
                    let value = run.get(&Value::Record(record), field)?;
                    ending.fields.push((record, slot, without_records(&run, value)));
                }
            }
        }
        Ok(())
    }
}

/// A record that a path made is gone once the path is taken back, so an ending holds its name.
#[inline]
pub(crate) fn without_records(eval: &Eval, value: Value) -> Value {
    let is_record = |value: &Value| value.records().next().is_some();
    if is_record(&value) || value.entries().iter().any(|(key, value)| is_record(key) || is_record(value)) {
        Value::Text(eval.spoken(&value).into())
    } else {
        value
    }
}

/// For a fault in reading an ending, which is never a refusal.
pub(super) fn failure(fault: Box<Fault>) -> Outcome<Verdict> {
    if fault.kind == FaultKind::Halted { Err(fault) } else { Ok(Verdict::Failed(fault)) }
}

#[inline]
pub(super) fn verdict(outcome: Outcome<()>) -> Outcome<Verdict> {
    match outcome {
        Ok(()) => Ok(Verdict::Done),
        Err(fault) if fault.is_by_the_rules() => Ok(Verdict::Refused),
        Err(fault) => failure(fault),
    }
}
