//! One play of a question, from the registers as a state has them: its condition, its script, and what it keeps.

use super::budget::over_budget;
use super::course::Stage;
use super::diagram::Node;
use super::memo::{self, Code, FrameId, Memo, Register, Setting, TaskId, Values, Work};
use super::question::{IfRefused, Play, Question, Step, lenient, slots};
use super::runner;
use super::script::{Move, Script};
use crate::base::source::Span;
use crate::base::value::Value;
use crate::engine::{Call, Outcome};
use crate::ir::{Expr, Subject};
use std::rc::Rc;

/// A step's play, for one subject.
struct Version<'a> {
    /// What [`Work::Subject`] gave.
    subject: Node,
    script: Script<'a>,
    /// What the registers hold when the script starts.
    entry: Vec<(Register, Node)>,
    /// For each of the step's keeps.
    keeps: Vec<Option<TaskId>>,
}

#[derive(Default)]
struct StepTasks<'a> {
    condition: Option<TaskId>,
    until: Option<TaskId>,
    subject: Option<TaskId>,
    versions: Vec<Version<'a>>,
    /// For each keep, after a refusal.
    refused_keeps: Vec<Option<TaskId>>,
    /// For [`IfRefused::HasNoValues`] and [`IfRefused::HasNotHappened`].
    refused_frames: [Option<FrameId>; 2],
}

pub(super) struct Player<'a> {
    pub memo: Memo<'a>,
    pub question: Rc<Question>,
    /// The register of each slot.
    pub slots: Vec<Register>,
    /// Typed options are registers, so that what is learned holds for other values too.
    varies_options: bool,
    steps: Vec<StepTasks<'a>>,
}

impl<'a> Player<'a> {
    pub fn new(mut memo: Memo<'a>, question: Rc<Question>, varies_options: bool) -> Self {
        memo.run().reserve_locals(question.locals);
        let mut slots = Vec::new();
        for slot in &question.slots {
            let start = memo.diagrams.leaves.of(slot.start.clone());
            slots.push(memo.new_supplied(start).1);
        }
        let program = memo.program();
        let mut steps = Vec::new();
        for step in &question.steps {
            let mut task = |work| memo.task(work, Setting::of(FrameId::NONE));
            let has_subject = |call: &&Call| matches!(program[call.action].subject, Subject::Entry(..));
            steps.push(StepTasks {
                condition: step.condition.clone().map(|expr| task(Work::Value(Code::owned(expr)))),
                until: step.until.clone().map(|expr| task(Work::Value(Code::owned(expr)))),
                subject: step.call().filter(has_subject).map(|call| task(Work::Subject(Rc::new(call.clone())))),
                refused_keeps: vec![None; step.keeps.len()],
                ..StepTasks::default()
            });
        }
        Self { memo, question, slots, varies_options, steps }
    }

    /// Takes the same question with other values for its options. Says whether it could.
    pub fn vary(&mut self, question: Rc<Question>) -> bool {
        let outline = |call: &Call| {
            let options: Vec<_> = call.options.iter().map(|(option, _)| *option).collect();
            (options, Call { options: Vec::new(), choices: Vec::new(), ..call.clone() })
        };
        if !self.varies_options || !self.question.calls().map(outline).eq(question.calls().map(outline)) {
            return false;
        }
        for (step, tasks) in question.steps.iter().zip(&mut self.steps) {
            for (version, call) in tasks.versions.iter_mut().zip(std::iter::repeat(step.call())) {
                version.entry = call.map_or(Vec::new(), |call| entry(&mut self.memo, version.script.frame, call, true));
            }
        }
        self.question = question;
        true
    }

    /// Gives yes, but for the paths on which a rule or hook fails. A refusal leaves the fields as they were.
    pub fn turn(&mut self, stage: &Stage, values: &mut Values) -> Outcome<Node> {
        if stage.is_again && values[Register::LEFT_LOOP] == Node::YES {
            return Ok(Node::YES);
        }
        self.memo.places.step = stage.step;
        let question = self.question.clone();
        let step = &question.steps[stage.step];
        let tasks = &self.steps[stage.step];
        let (condition, until) = (tasks.condition.zip(step.condition.as_ref()), tasks.until.zip(step.until.as_ref()));
        values[Register::LEFT_LOOP] = if until.is_some() { Node::YES } else { Node::UNSET };
        match condition.map_or(Ok(Node::YES), |(task, expr)| self.test(task, expr, values))? {
            Node::YES => {}
            Node::NO => return Ok(Node::YES),
            fault => return Ok(fault),
        }

        let version = self.version(stage.step, step, values)?;
        let verdict = match version {
            Some(version) => {
                let version = &self.steps[stage.step].versions[version];
                self.memo.registers.extend(values);
                version.entry.iter().for_each(|&(register, leaf)| values[register] = leaf);
                runner::run(&mut self.memo, &version.script, values)?
            }
            None => Node::REFUSED,
        };
        let (went, mut failure) = (self.take_back(verdict, values)?, self.errors(verdict)?);
        for &keep in &stage.keeps {
            self.keep(stage.step, version, keep, went, values)?;
        }
        if let Some((task, expr)) = until {
            let holds = self.test(task, expr, values)?;
            let diagrams = &mut self.memo.diagrams;
            let is_over = diagrams.choose(went, holds, Node::YES)?;
            let faults = diagrams.faults(is_over)?;
            failure = diagrams.and(failure, faults)?;
            values[Register::LEFT_LOOP] = diagrams.choose(is_over, Node::YES, Node::UNSET)?;
        }
        Ok(failure)
    }

    /// Yes, no or an error.
    fn test(&mut self, task: TaskId, expr: &Expr, values: &mut Values) -> Outcome<Node> {
        let value = self.memo.perform(task, values)?;
        if value == Node::YES || value == Node::NO {
            return Ok(value);
        }
        let value = self.leniently(expr.span, value)?;
        self.memo.diagrams.choose(value, Node::YES, Node::NO)
    }

    fn leniently(&mut self, asked: Span, value: Node) -> Outcome<Node> {
        let value = self.memo.diagrams.whole(value)?;
        if !value.may_fail() {
            return Ok(value);
        }
        self.memo.diagrams.map(&[value], |leaves, leaf| match leaf[0].may_fail() {
            true if lenient(asked, leaves.outcome(leaf[0])).is_ok() => Node::NONE,
            _ => leaf[0],
        })
    }

    fn errors(&mut self, verdict: Node) -> Outcome<Node> {
        if verdict == Node::YES || verdict == Node::REFUSED {
            return Ok(Node::YES);
        }
        self.memo.diagrams.map(&[verdict], |leaves, leaf| match leaves.fault(leaf[0]) {
            Some(fault) if leaf[0] != Node::REFUSED && !fault.is_by_the_rules() => leaf[0],
            _ => Node::YES,
        })
    }

    /// Puts the fields back where the play did not go through. Gives where it did.
    fn take_back(&mut self, verdict: Node, values: &mut Values) -> Outcome<Node> {
        if verdict == Node::YES {
            return Ok(Node::YES);
        }
        let Memo { diagrams, places, registers, .. } = &mut self.memo;
        registers.extend(values);
        let went = diagrams.is(verdict, Node::YES)?;
        for variable in &places.variables {
            let before = variable.opened.map_or(variable.start, |opened| values[opened]);
            values[variable.now] = diagrams.blend(went, values[variable.now], before)?;
        }
        Ok(went)
    }

    fn keep(
        &mut self,
        step: usize,
        version: Option<usize>,
        index: usize,
        went: Node,
        values: &mut Values,
    ) -> Outcome<()> {
        let question = self.question.clone();
        let keep = &question.steps[step].keeps[index];
        let register = self.slots[keep.slot as usize];
        let mut kept = Node::NONE;
        if let Some(version) = version.filter(|_| went != Node::NO) {
            let version = &mut self.steps[step].versions[version];
            let setting = Setting::of(version.script.frame);
            let task = *version.keeps[index]
                .get_or_insert_with(|| self.memo.task(Work::Value(Code::owned(keep.value.clone())), setting));
            kept = self.memo.perform(task, values)?;
            if keep.is_lenient {
                kept = self.leniently(keep.value.span, kept)?;
            }
        }
        if went != Node::YES {
            let instead = match &keep.if_refused {
                IfRefused::Stays => values[register],
                IfRefused::Becomes(value) => self.memo.diagrams.leaves.of(value.clone()),
                IfRefused::HasNoValues | IfRefused::HasNotHappened => self.without_values(step, index, values)?,
            };
            kept = self.memo.diagrams.blend(went, kept, instead)?;
        }
        values[register] = kept;
        Ok(())
    }

    fn without_values(&mut self, step: usize, index: usize, values: &mut Values) -> Outcome<Node> {
        let (memo, tasks) = (&mut self.memo, &mut self.steps[step]);
        let own = &self.question.steps[step];
        let keep = &own.keeps[index];
        let Some(call) = own.call() else { return Ok(Node::REFUSED) };
        let task = *tasks.refused_keeps[index].get_or_insert_with(|| {
            let program = memo.program();
            let frame = tasks.refused_frames[usize::from(matches!(keep.if_refused, IfRefused::HasNotHappened))]
                .get_or_insert_with(|| {
                    memo.open_frame(&Call { subject: None, ..call.clone() }, |frame| {
                        keep.if_refused.blank(program, frame)
                    })
                });
            memo.task(Work::Value(Code::owned(keep.value.clone())), Setting::of(*frame))
        });
        let value = memo.perform(task, values)?;
        let value = memo.diagrams.whole(value)?;
        memo.diagrams
            .map(&[value], |leaves, leaf| IfRefused::judge(leaves.outcome(leaf[0])).map_or(Node::REFUSED, |_| leaf[0]))
    }

    /// `None` if its action has nothing to be about.
    fn version(&mut self, index: usize, step: &Step, values: &mut Values) -> Outcome<Option<usize>> {
        let subject = self.steps[index].subject.map_or(Ok(Node::UNSET), |task| self.memo.perform(task, values))?;
        if subject == Node::NONE {
            return Ok(None);
        }
        let versions = &self.steps[index].versions;
        if let Some(known) = versions.iter().position(|version| version.subject == subject) {
            return Ok(Some(known));
        }
        let memo = &mut self.memo;
        let mut outside = |work| memo.task(work, Setting::of(FrameId::NONE));
        let (script, entry) = match &step.play {
            &Play::Wait { time, resting } => {
                (Script::of_one(Move::Do(outside(Work::Wait { time, resting }))), Vec::new())
            }
            Play::Roll(dice) => {
                let roll = outside(Work::Value(Code::owned(dice.clone())));
                (Script::of_one(Move::Set(self.slots[slots::TOTAL as usize], roll)), Vec::new())
            }
            Play::Act(_) if !subject.is_leaf() => return Err(over_budget()),
            Play::Act(call) => {
                let frame = match memo.diagrams.leaves.value(subject).items() {
                    [found, _, subjects] => {
                        let call = Call { subject: found.record(), spell: None, ..call.clone() };
                        let has_own_targets = memo.program()[call.action].targets.is_some();
                        memo.open_frame(&call, |frame| {
                            frame.targets = if has_own_targets { call.targets.clone() } else { subjects.clone() }
                        })
                    }
                    _ => memo.open_frame(call, |_| {}),
                };
                let entry = entry(memo, frame, call, self.varies_options);
                (Script::of_action(memo, frame, &memo.program()[call.action]), entry)
            }
        };
        memo.diagrams.budget.spend(8 * script.moves.len())?;
        let versions = &mut self.steps[index].versions;
        versions.push(Version { subject, script, entry, keeps: vec![None; step.keeps.len()] });
        Ok(Some(versions.len() - 1))
    }
}

fn entry(memo: &mut Memo, frame: FrameId, call: &Call, varies_options: bool) -> Vec<(Register, Node)> {
    let mut entry = vec![(Register::CHOICES, memo::choices(&call.choices))];
    if let Some(subject) = memo.frame(frame).subject.filter(|&subject| memo.run().is_spell_entry(subject)) {
        entry.push((Register::RUNNING, Value::Record(subject)));
    }
    for (option, value) in call.options.iter().filter(|_| varies_options) {
        entry.push((memo.given_cell(frame, *option), value.clone()));
    }
    entry.into_iter().map(|(register, value)| (register, memo.diagrams.leaves.of(value))).collect()
}
