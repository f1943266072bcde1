//! Running one task in the engine, along every path of its dice.

use super::places::Place;
use super::reads;
use super::registers::{Name, Register};
use super::staging::{Guess, Stage};
use super::task::{Setting, TaskId, Work};
use super::{Memo, facts};
use crate::base::value::{RecordId, Value};
use crate::compile::command::unrolled;
use crate::engine::{self, FaultKind, Outcome, Read, Record, Run, Stored};
use crate::ir::{Expr, slot};
use crate::odds::budget::over_budget;
use crate::odds::diagram::Node;
use crate::odds::dice::Convolver;
use crate::odds::weight::{Merged, Weight, merge};
use rustc_hash::FxHashSet;

/// What the budget is charged for one run of the engine, besides what the engine counts.
const RUN_PRICE: usize = 30;
/// Past this many paths, a formula's dice are convolved, if they can be.
const FEW_PATHS: usize = 48;
/// A task with more paths than this is not worth knowing for a sample.
const PATHS_FOR_A_SAMPLE: usize = 4096;

/// What one path of a task has done. Its new records have the numbers that the engine gave them.
#[derive(Default, PartialEq, Eq, Hash)]
pub(super) struct Deeds {
    pub fields: Vec<(Place, Stored)>,
    /// Watched fields, as they were when conditions were last looked at.
    pub noticed: Vec<(Place, Stored)>,
    pub registers: Vec<(Register, Value)>,
    pub records: Vec<Record>,
}

#[derive(PartialEq, Eq, Hash)]
pub(super) enum Ending {
    /// A value or a fault.
    Leaf(Node),
    Did(Box<Deeds>),
}

/// Adds a fact to the task's.
pub(super) fn observe(memo: &mut Memo, task: TaskId, guess: &Guess) -> Outcome<()> {
    let stage = Stage::set(memo, task, guess);
    let own = &memo.tasks[task.0 as usize];
    let (work, setting) = (own.work.clone(), own.setting);
    let mut observer = Observer { memo, stage, work, setting, log: Vec::new(), is_sure: true };
    let endings = observer.endings();
    let Observer { stage, log, is_sure, .. } = observer;
    stage.clear(memo, task);

    let newest = guess.values[Register::NEWEST].number();
    let fact = endings.and_then(|endings| facts::of(memo, endings, stage.start.records, newest));
    let read = reads::interpret(memo, task, &stage, guess, log, is_sure);
    let (fact, makes_records) = fact?;
    let mut read = read?;
    if makes_records {
        read.push((Register::NEWEST, guess.values[Register::NEWEST]));
    }
    memo.kept += 1 + read.len();
    memo.diagrams.budget.spend(RUN_PRICE + memo.places.variables.len() / 2 + 4 * read.len())?;
    memo.tasks[task.0 as usize].facts.insert(&read, fact);
    if memo.pool.is_stale { Err(over_budget()) } else { Ok(()) }
}

struct Observer<'m, 'a> {
    memo: &'m mut Memo<'a>,
    stage: Stage,
    work: Work<'a>,
    setting: Setting<'a>,
    log: Vec<Read>,
    /// It is a write that would go through whatever its field held.
    is_sure: bool,
}

impl Observer<'_, '_> {
    fn endings(&mut self) -> Outcome<Merged<Ending>> {
        let endings = self.every_path();
        self.memo.machine.dice.paths.get_or_insert_default().start_over();
        endings
    }

    fn every_path(&mut self) -> Outcome<Merged<Ending>> {
        let machine = &self.memo.machine;
        let (running, replies) = (machine.frame.running, machine.decisions.next.clone());
        let mut endings = Merged::default();
        let mut seen = FxHashSet::default();
        for count in 1.. {
            let logged = self.log.len();
            let ending = self.one_path(running, &replies)?;
            let work = self.memo.machine.work_done() as usize + self.log.len() - logged;
            self.memo.diagrams.budget.spend(RUN_PRICE + work)?;
            if count > 1 {
                reads::drop_repeats(&mut self.log, logged, &mut seen);
            }
            let paths = self.memo.machine.dice.paths.get_or_insert_default();
            merge(&mut endings, ending, Weight::of_path(paths));
            let is_many = count == 1 && paths.breadth() > FEW_PATHS;
            if !paths.advance() {
                break;
            }
            if is_many && let Some(convolved) = self.convolved()? {
                return Ok(convolved);
            }
            if count > PATHS_FOR_A_SAMPLE && self.memo.dice.is_some() {
                return Err(over_budget());
            }
            if count == FEW_PATHS {
                let breadth = self.memo.machine.dice.paths.get_or_insert_default().breadth();
                self.memo.diagrams.budget.expect(breadth.saturating_mul(RUN_PRICE))?;
            }
        }
        Ok(endings)
    }

    /// Runs `work`, or else the task's own, with its reads logged.
    fn watched(&mut self, work: Option<&Work>) -> Outcome<Value> {
        let mut run = Run::new(self.memo.engine, &mut self.memo.machine);
        run.machine.watched_to = self.stage.noticed;
        run.machine.state.is_watched = true;
        let outcome = match work {
            Some(work) => work.run(&mut run, &self.setting, &self.stage.operands),
            None => self.work.run(&mut run, &self.setting, &self.stage.operands),
        };
        self.memo.machine.state.is_watched = false;
        engine::take_reads(&mut self.log);
        outcome
    }

    fn one_path(&mut self, running: Option<RecordId>, replies: &[usize]) -> Outcome<Ending> {
        let outcome = self.watched(None);
        if self.work.is_pure() {
            return self.memo.diagrams.leaves.of_outcome(outcome).map(Ending::Leaf);
        }
        self.is_sure &= matches!(outcome, Ok(Value::YesNo(true)));
        let registers = self.take_registers(running, replies);
        let ending = match outcome {
            Ok(_) => Ok(Ending::Did(Box::new(Deeds { registers, ..self.changes() }))),
            Err(fault) if fault.is_by_the_rules() => Ok(Ending::Leaf(Node::REFUSED)),
            Err(fault) => self.memo.diagrams.leaves.of_outcome(Err(fault)).map(Ending::Leaf),
        };
        self.memo.machine.state.roll_back(self.stage.start);
        ending
    }

    /// What the path has left in the frame, which is put back as it was.
    fn take_registers(&mut self, running: Option<RecordId>, replies: &[usize]) -> Vec<(Register, Value)> {
        let Memo { machine, registers, engine, .. } = &mut *self.memo;
        let mut taken = Vec::new();
        if let Some(started) =
            std::mem::replace(&mut machine.frame.running, running).filter(|&own| Some(own) != running)
        {
            taken.push((Register::RUNNING, Value::Record(started)));
        }
        if machine.decisions.next != replies {
            let places = machine.decisions.next.iter().map(|&place| Value::whole(place as i64));
            taken.push((Register::REPLIES, Value::list(places)));
            machine.decisions.next.copy_from_slice(replies);
        }
        match self.work {
            Work::Admit => taken.push((Register::CHOICES, super::choices(&machine.frame.choices))),
            Work::Instruction(instruction) => {
                if let Some(local) = instruction.op.defined_local() {
                    taken.push((registers.named(Name::Local(local)), machine.locals[local.0 as usize].clone()));
                }
                for &cell in instruction.op.defined_cells() {
                    let slot = engine.program[cell].slot;
                    // An option may take its value from its spell, and so not be rolled.
                    let inherited = || machine.frame.watched_cells[slot].clone()?.ok();
                    let value = machine.frame.cells[slot].take().or_else(inherited);
                    taken.extend(value.map(|value| (registers.named(Name::Cell(cell)), value)));
                }
            }
            _ => {}
        }
        taken
    }

    fn changes(&self) -> Deeds {
        let machine = &self.memo.machine;
        let state = &machine.state;
        let start = self.stage.start;
        let place_of = |change: &engine::Change| Place { record: change.record, slot: change.slot as usize };
        let mut written: Vec<Place> = state.journal[start.changes..].iter().map(place_of).collect();
        let mut noticed = Vec::new();
        if let Some(seen) = state.journal.get(start.changes..machine.watched_to) {
            let earlier = self.stage.unnoticed.iter().map(|&index| self.memo.places.variables[index].place);
            noticed.extend(seen.iter().map(place_of).chain(earlier));
            noticed.retain(|place| engine::is_watched(self.memo.program(), state, place.record, place.slot));
        }
        let made = (start.records..state.records.len()).map(|index| RecordId(index as u32));
        if matches!(self.work, Work::StartOn(_)) {
            written.extend(made.clone().next().map(|record| Place { record, slot: slot::SUBJECTS }));
        }
        let as_of = |mut places: Vec<Place>, length: usize| {
            places.sort_unstable();
            places.dedup();
            let with_value = |place: Place| (place, state.stored_as_of(place.record, place.slot, length).clone());
            places.into_iter().map(with_value).collect()
        };
        let as_made = |record: RecordId| {
            let slots = 0..state[record].fields.len();
            let fields = slots.map(|slot| state.stored_as_of(record, slot, start.changes).clone()).collect();
            Record { fields, name: state[record].name.clone(), ..state[record] }
        };
        Deeds {
            fields: as_of(written, usize::MAX),
            noticed: as_of(noticed, machine.watched_to),
            registers: Vec::new(),
            records: made.map(as_made).collect(),
        }
    }

    /// `None` if only following each path can tell.
    fn convolved(&mut self) -> Outcome<Option<Merged<Ending>>> {
        let Some(dice): Option<Expr> = self.work.code().and_then(|code| unrolled(code.expr())) else { return Ok(None) };
        let span = dice.span;
        let is_condition = matches!(self.work, Work::Holds(_));
        let work = Work::Value(super::Code::owned(dice));
        let dice = self.watched(Some(&work));
        let Memo { engine, machine, diagrams, .. } = &mut *self.memo;
        let so_far = machine.dice.paths.replace(Default::default());
        let totals = dice.and_then(|dice| Convolver { engine, machine, budget: &mut diagrams.budget, span }.of(&dice));
        machine.dice.paths = so_far;
        match totals {
            Err(fault) if fault.kind == FaultKind::Halted => Err(fault),
            Ok(totals) if !is_condition || totals.parts.iter().all(|(value, _)| matches!(value, Value::YesNo(_))) => {
                let ending =
                    |(value, of)| (Ending::Leaf(diagrams.leaves.of(value)), Weight { of, over: totals.over.clone() });
                Ok(Some(totals.parts.into_iter().map(ending).collect()))
            }
            _ => Ok(None),
        }
    }
}
