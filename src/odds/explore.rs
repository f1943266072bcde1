//! Every way that one play can go. An action is stopped before each roll, and paths that stand alike there go on as one.

use super::change::Difference;
use super::plan::Plan;
use super::weight::{Shares, Weight};
use super::{Ending, KEEPING, Play, Question, check_interrupt, dice, outcome_locals, over_budget};
use crate::base::dice::Paths;
use crate::base::source::Span;
use crate::base::value::{RecordId, Value};
use crate::engine::{Call, Engine, Fault, FaultKind, Linked, Machine, Mark, Outcome, Run, WORLD, execute, if_known};
use crate::ir::{Expr, RuleId, Sort, Subject, slot};
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use std::collections::BTreeMap;
use std::hash::Hash;

pub(super) type Merged<T> = IndexMap<T, Weight, FxBuildHasher>;

/// How a play came out, for whoever looks at the machine afterwards.
pub(super) enum Verdict {
    Done,
    Refused,
    Failed(Box<Fault>),
}

/// Something that is asked of each ending.
struct Probe {
    read: Linked,
    span: Span,
    reads_action: bool,
}

impl Probe {
    /// `None` if it needs the values of an action that was refused.
    #[inline]
    fn value(&self, run: &mut Run, was_refused: bool) -> Outcome<Option<Value>> {
        let has_no_action = was_refused && self.reads_action;
        let value = match self.read.value(run) {
            Err(fault) if fault.kind != FaultKind::Halted && (has_no_action || self.excuses(&fault)) => Value::None,
            value => value?,
        };
        Ok(Some(without_records(run, value)).filter(|value| !has_no_action || *value != Value::None))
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
}

/// A question being answered, perhaps many times over as its options or the table are varied.
pub(crate) struct Explorer<'a> {
    pub(super) reader: Reader<'a>,
    plans: Vec<Option<Plan<'a>>>,
    paths: Paths,
    /// How much more work the exact answer may take.
    pub(super) budget: usize,
}

/// An action stopped between two instructions.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct Paused {
    cells: Vec<(usize, Value)>,
    locals: Vec<(usize, Value)>,
    running: Option<RecordId>,
    state: Difference,
}

#[inline]
pub(super) fn merge<T: Clone + Eq + Hash>(all: &mut Merged<T>, one: &T, weight: Weight) {
    match all.get_mut(one) {
        Some(known) => known.add(weight),
        None => _ = all.insert(one.clone(), weight),
    }
}

impl Reader<'_> {
    /// A call whose running spell or record is looked for only now, since an earlier play may have made it.
    fn with_subject(&self, call: &Call, machine: &Machine) -> Option<Option<Call>> {
        let (program, state) = (&self.engine.program, &machine.state);
        let Subject::Entry(_, kind) = program[call.action].subject else { return Some(None) };
        let list = state.value(call.caster, program[program[kind].holder?.1].slot);
        let is_it = |entry: &RecordId| {
            call.subject.map_or(
                call.spell.is_none_or(|spell| state.value(*entry, slot::SPELL).sheet() == Some(spell)),
                |known| known == *entry,
            )
        };
        Some(Some(Call { subject: Some(list.records().find(is_it)?), spell: None, ..call.clone() }))
    }

    /// Does one play from start to end, with whatever dice the machine has.
    pub fn play(&self, machine: &mut Machine, index: usize) -> Outcome<Verdict> {
        let total = outcome_locals(&self.engine.program)[0].0 as usize;
        let outcome = match (&self.question.plays[index].0, &self.rolls[index]) {
            (Play::Act(call), _) => {
                let Some(found) = self.with_subject(call, machine) else { return Ok(Verdict::Refused) };
                Run::new(self.engine, machine).transaction(|run| run.perform(found.as_ref().unwrap_or(call)))
            }
            (&Play::Wait { time, resting }, _) => {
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
        let (program, [_, refused, completed]) = (&self.engine.program, outcome_locals(&self.engine.program));
        machine.locals[refused.0 as usize] = Value::YesNo(refusals > 0);
        machine.locals[completed.0 as usize] = Value::whole(self.question.actions().saturating_sub(refusals) as i64);
        let mut run = Run::new(self.engine, machine);
        if let Some(call) = self.question.last_call().filter(|_| was_refused) {
            run.open(&Call { subject: None, ..call.clone() });
            run.machine.frame.cells.fill(Some(Value::None));
        }
        ending.refusals = refusals;
        ending.values.clear();
        for probe in &self.probes {
            ending.values.push(probe.value(&mut run, was_refused)?);
        }
        if self.question.with_fields {
            scratch.capture(run.state(), start);
            ending.fields.clear();
            for (record, slot, _) in scratch.fields.drain(..).filter(|(record, ..)| *record != WORLD) {
                let field = program[run.state()[record].kind].slots[slot as usize];
                if program[field].is_writable() {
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
pub(crate) fn without_records(run: &Run, value: Value) -> Value {
    if value.records().next().is_some() { Value::Text(run.spoken(&value).into()) } else { value }
}

/// For a fault in reading an ending, which is never a refusal.
pub(super) fn failure(fault: Box<Fault>) -> Outcome<Verdict> {
    if fault.kind == FaultKind::Halted { Err(fault) } else { Ok(Verdict::Failed(fault)) }
}

#[inline]
fn verdict(outcome: Outcome<()>) -> Outcome<Verdict> {
    match outcome {
        Ok(()) => Ok(Verdict::Done),
        Err(fault) if fault.is_by_the_rules() => Ok(Verdict::Refused),
        Err(fault) => failure(fault),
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
        let mut run = Run::new(engine, machine);
        run.reserve_locals(question.locals.max(engine.program.local_count as usize + 3));
        let prepare = |expr: &Expr| Linked::new(engine, expr);
        let probe =
            |expr: &Expr| Probe { read: prepare(expr), span: expr.span, reads_action: super::reads_action(expr) };
        let probes = question.probes.iter().map(probe).collect();
        let rolls = question
            .plays
            .iter()
            .map(|play| if let Play::Roll { rolled, .. } = &play.0 { Some(prepare(rolled)) } else { None })
            .collect();
        let plans = question.plays.iter().map(|_| None).collect();
        Self { reader: Reader { engine, question, probes, rolls }, plans, paths: Paths::default(), budget: 0 }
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
        let Some(call) = self.question().last_call() else { return Vec::new() };
        let spell = call.spell.or_else(|| machine.state.value(call.subject?, slot::SPELL).sheet());
        Plan::new(&self.reader.engine.program, call, spell, &self.question().probes).fixed_inputs()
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
            Play::Act(call) => match self.reader.with_subject(call, machine) {
                Some(found) => self.explore_action(machine, index, found, finish),
                None => finish(&self.reader, machine, Verdict::Refused, Weight::CERTAIN),
            },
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

    fn explore_action(
        &mut self,
        machine: &mut Machine,
        index: usize,
        found: Option<Call>,
        finish: Finish,
    ) -> Outcome<()> {
        let (reader, engine, mark) = (&self.reader, self.reader.engine, machine.state.mark());
        let Play::Act(call) = &reader.question.plays[index].0 else { return Ok(()) };
        match verdict(Run::new(engine, machine).begin(found.as_ref().unwrap_or(call)))? {
            Verdict::Done => {}
            stopped => return finish(reader, machine, stopped, Weight::CERTAIN),
        }
        // With an entry for its subject, the action's spell may differ from one state to the next.
        let plan = match (&mut self.plans[index], &found) {
            (Some(plan), None) => plan,
            (plan, _) => plan.insert(Plan::new(&engine.program, call, machine.frame.spell, &reader.question.probes)),
        };
        let (mut waiting, mut paused) = (BTreeMap::<usize, Merged<Paused>>::new(), Paused::default());
        let mut wave = (0, vec![(Paused { running: machine.frame.running, ..Paused::default() }, Weight::CERTAIN)]);
        loop {
            for (from, before) in &wave.1 {
                loop {
                    let mut run = Run::new(engine, machine);
                    from.resume(&mut run, plan, mark);
                    let stopped = run_to_next_roll(&mut run, plan, wave.0);
                    let (work, weight) = (run.machine.work_done() as usize, path_weight(run.machine, before));
                    self.budget = self.budget.checked_sub(8 + work + plan.changing.len()).ok_or_else(over_budget)?;
                    match stopped {
                        Ok(Some(at)) => {
                            paused.capture(&mut run, plan, at, mark)?;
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
            wave = (at, merged.into_iter().collect());
        }
    }
}

/// Runs from `at` through one roll. Returns where the next may come, or `None` at the end of the action.
#[inline]
fn run_to_next_roll(run: &mut Run, plan: &Plan, mut at: usize) -> Outcome<Option<usize>> {
    let rolls = run.machine.dice.rolls;
    while let Some(instruction) = plan.action.steps.code.get(at) {
        if plan.may_roll[at] && run.machine.dice.rolls != rolls {
            return Ok(Some(at));
        }
        at = execute(run, instruction)?.after(at);
    }
    run.conclude().map(|()| None)
}

impl Paused {
    /// About how many values it holds.
    fn size(&self) -> usize {
        4 + self.cells.len() + self.locals.len() + self.state.size()
    }

    #[inline]
    fn resume(&self, run: &mut Run, plan: &Plan, mark: Mark) {
        let (program, machine) = (run.program(), &mut *run.machine);
        machine.state.roll_back(mark);
        self.state.apply(&mut machine.state);
        plan.changing.iter().for_each(|&cell| machine.frame.cells[program[cell].slot] = None);
        self.cells.iter().for_each(|(slot, value)| machine.frame.cells[*slot] = Some(value.clone()));
        self.locals.iter().for_each(|(slot, value)| machine.locals[*slot] = value.clone());
        machine.frame.running = self.running;
    }

    fn capture(&mut self, run: &mut Run, plan: &mut Plan, at: usize, mark: Mark) -> Outcome<()> {
        let (program, needs) = (run.program(), plan.needs(at));
        self.locals.clear();
        self.locals
            .extend(needs.locals.iter().map(|local| (local.0 as usize, run.machine.locals[local.0 as usize].clone())));
        self.cells.clear();
        let mut needs_rolls = false;
        for &cell in &needs.cells {
            match if_known(run.cell(cell))? {
                Some(value) => self.cells.push((program[cell].slot, value)),
                // It may be guarded, and never read. If it is read, it must fail as it would in play.
                None => needs_rolls = true,
            }
        }
        if needs_rolls {
            let rolled = plan.changing.iter().map(|&cell| &program[cell]).filter(|cell| cell.sort == Sort::Rolled);
            self.cells.extend(rolled.filter_map(|cell| Some((cell.slot, run.machine.frame.cells[cell.slot].clone()?))));
        }
        self.running = run.machine.frame.running;
        self.state.capture(run.state(), mark);
        Ok(())
    }
}
