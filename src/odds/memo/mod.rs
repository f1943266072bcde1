//! What the engine has been seen to do, so that it does each thing once.
//!
//! An action is cut into tasks. The engine runs a task on plain values, along every path of its dice, with a log of
//! what it reads. That is a fact, and holds whenever the same is read again. A task is done on diagrams by looking up
//! a fact for each way that its inputs can fall together.

mod facts;
mod forms;
mod observe;
mod perform;
mod places;
mod pool;
mod reads;
mod registers;
mod staging;
mod task;
mod tree;

pub(super) use places::{Place, Variable};
pub(super) use pool::Slots;
pub(super) use registers::{Name, Register, Values};
pub(super) use task::{Code, Event, FrameId, Setting, TaskId, Work};

use super::budget::Budget;
use super::diagram::{Diagrams, Node};
use super::sample::Dice;
use crate::base::dice::Paths;
use crate::base::value::{RecordId, Value, Word};
use crate::engine::{self, Call, Engine, Frame, Machine, Mark, Run, Stored};
use crate::ir::{Program, RuleId, Sort, slot};
use indexmap::IndexSet;
use places::{Places, Reader, When};
use pool::Pool;
use registers::Registers;
use rustc_hash::{FxBuildHasher, FxHashSet};
use task::{Grain, OpenFrame, Task, Varying};
use tree::Tree;

/// A memo that holds more is started afresh.
pub(super) const LARGEST_MEMO: usize = 2_000_000;

pub(super) struct Memo<'a> {
    pub engine: &'a Engine,
    /// The table as it stands, and the pool's records after its own.
    pub machine: Machine,
    pub diagrams: Diagrams,
    pub registers: Registers,
    pub places: Places,
    pub pool: Pool,
    /// If there are any, each roll takes one path, and every value is a leaf.
    pub dice: Option<Dice>,
    start: Mark,
    frames: Vec<OpenFrame>,
    tasks: Vec<Task<'a>>,
    /// Each set of writes that a fact has.
    writes: IndexSet<Box<[(Register, Node)]>, FxBuildHasher>,
    /// The places that each spell has been seen to change until it ends.
    temporaries: FxHashSet<(RecordId, Place)>,
    /// How often something has been forgotten.
    pub forgettings: usize,
    /// How many facts and shortcuts have been kept.
    kept: usize,
    supplied: u32,
    /// Whether a value of an action has ever been read too soon.
    pub has_unknown_cells: bool,
    marks: reads::Marks,
    consulted: reads::Marks,
}

/// A spell's choices, as [`Register::CHOICES`] holds them.
pub(super) fn choices(choices: &[(Word, Value)]) -> Value {
    Value::Map(choices.iter().map(|(name, value)| (Value::Word(*name), value.clone())).collect())
}

impl AsMut<Diagrams> for Memo<'_> {
    fn as_mut(&mut self) -> &mut Diagrams {
        &mut self.diagrams
    }
}

impl<'a> Memo<'a> {
    /// `read` is as the pool has it.
    pub fn new(engine: &'a Engine, mut machine: Machine, read: Option<Slots>) -> Self {
        machine.dice.paths = Some(Paths::default());
        Self {
            engine,
            diagrams: Diagrams::new(Budget::new(machine.interrupt.clone())),
            registers: Default::default(),
            places: Places::default(),
            pool: Pool::new(machine.state.records.len(), read),
            dice: None,
            start: machine.state.mark(),
            frames: vec![OpenFrame::default()],
            tasks: Vec::new(),
            writes: IndexSet::default(),
            temporaries: FxHashSet::default(),
            forgettings: 0,
            kept: 0,
            supplied: 0,
            has_unknown_cells: false,
            marks: reads::Marks::default(),
            consulted: reads::Marks::default(),
            machine,
        }
    }

    /// The machine as it was lent.
    pub fn take_machine(&mut self) -> Machine {
        let mut machine = std::mem::take(&mut self.machine);
        machine.state.roll_back(self.start);
        machine.dice.paths = None;
        machine
    }

    pub fn program(&self) -> &'a Program {
        &self.engine.program
    }

    /// For reading the table as it stands.
    pub fn run(&mut self) -> Run<'_> {
        Run::new(self.engine, &mut self.machine)
    }

    /// How many things it holds.
    pub fn size(&self) -> usize {
        self.kept + self.diagrams.size() + self.registers.len() * self.places.variables.len() / 8
    }

    pub fn task(&mut self, work: Work<'a>, setting: Setting<'a>) -> TaskId {
        let grain = Grain::Unexamined;
        let (facts, shortcuts) = (Tree::default(), Tree::default());
        self.tasks.push(Task { work, setting, grain, inputs: None, facts, shortcuts });
        TaskId(self.tasks.len() as u32 - 1)
    }

    /// A register for [`crate::ir::ExprKind::Supplied`], with its number.
    pub fn new_supplied(&mut self, default: Node) -> (u32, Register) {
        self.supplied += 1;
        self.machine.supplied.resize(self.supplied as usize, Ok(Value::None));
        (self.supplied - 1, self.registers.starting_at(Name::Supplied(self.supplied - 1), default))
    }

    /// `prepare` may change the frame once it is open.
    pub fn open_frame(&mut self, call: &Call, prepare: impl FnOnce(&mut Frame)) -> FrameId {
        self.run().open(call);
        let mut frame = std::mem::take(&mut self.machine.frame);
        prepare(&mut frame);
        frame.watched_cells.resize(frame.cells.len(), None);
        self.frames.push(OpenFrame { call: call.clone(), typed: frame.cells.clone(), frame, ..OpenFrame::default() });
        FrameId(self.frames.len() as u32 - 1)
    }

    pub fn frame(&self, frame: FrameId) -> &Frame {
        &self.frames[frame.0 as usize].frame
    }

    /// The register of a value that the action is given, by a step or as an option that is varied.
    pub fn given_cell(&mut self, frame: FrameId, rule: RuleId) -> Register {
        let register = self.registers.named(Name::Cell(rule));
        let slot = self.program()[rule].slot;
        let open = &mut self.frames[frame.0 as usize];
        if open.varying.iter().all(|cell| cell.rule != rule) {
            open.frame.cells[slot] = None;
            open.typed[slot] = None;
            open.varying.push(Varying { rule, slot, register, task: None, installed: Node::UNSET });
        }
        register
    }

    /// For a value of the action that has turned out to read something that varies. Gives its place among those.
    fn derived_cell(&mut self, frame: FrameId, rule: RuleId) -> usize {
        let declared = &self.program()[rule];
        let work = match &declared.body {
            Some(body) if declared.sort == Sort::Derived => Work::Value(Code::Formula(body)),
            _ => Work::Default(rule),
        };
        let task = Some(self.task(work, Setting { is_as_opened: true, ..Setting::of(frame) }));
        let register = self.registers.named(Name::Derived(rule));
        let OpenFrame { varying, derivations, .. } = &mut self.frames[frame.0 as usize];
        derivations.resize(derivations.len().max(register.index() + 1), None);
        derivations[register.index()] = task;
        varying.push(Varying { rule, slot: declared.slot, register, task, installed: Node::UNSET });
        varying.len() - 1
    }

    /// The registers of the values that a frame works out when they are read.
    pub fn derived_cells(&self, frame: FrameId) -> impl Iterator<Item = Register> {
        self.frames[frame.0 as usize].varying.iter().filter(|cell| cell.task.is_some()).map(|cell| cell.register)
    }

    /// The number of the variable for a place that is written.
    pub fn vary(&mut self, place: Place) -> usize {
        if let Some(known) = self.places.index(place) {
            return known;
        }
        let Place { record, slot } = place;
        let state = &self.machine.state;
        let start = self.diagrams.leaves.of_stored(state.stored(record, slot).clone());
        let is_watched =
            self.program().listening.has_conditions && engine::is_watched(self.program(), state, record, slot);
        let now = self.registers.starting_at(Name::Field(place), start);
        let noticed = is_watched.then(|| self.registers.starting_at(Name::Noticed(place), start));
        if slot == slot::PRESENT && state.is_character(record) {
            self.places.presences.push(place);
            self.places.note_listed(place);
            self.places.note_need(place, None);
            self.forget_readers(Place::ROSTER, When::Now);
            self.forget_readers(Place::ROSTER, When::Opened);
        }
        self.forget_readers(place, When::Now);
        self.places.add(Variable { place, now, opened: None, noticed, start, need: Default::default() })
    }

    /// What a state has for a field that holds `stored`.
    pub fn entry(&mut self, place: Place, stored: Stored) -> (Register, Node) {
        let variable = self.vary(place);
        (self.places.variables[variable].now, self.diagrams.leaves.of_stored(stored))
    }

    /// The registers at the start of a play, for a state that is told as its differences from the table.
    pub fn load(&mut self, state: &[(Register, Node)], values: &mut Values) {
        self.registers.reset(values);
        for &(register, leaf) in state {
            values[register] = leaf;
            let Some(index) = self.places.of_register(register) else { continue };
            let opened = self.places.variables[index].opened.unwrap_or_else(|| self.vary_opened(index));
            self.registers.extend(values);
            values[opened] = leaf;
            if let Some(noticed) = self.places.variables[index].noticed {
                values[noticed] = leaf;
            }
        }
    }

    /// Drops from a state the records that nothing names.
    #[inline]
    pub fn tidy(&self, state: &mut Vec<(Register, Node)>) {
        self.pool.tidy(state, &self.registers, &self.diagrams.leaves, &self.machine.state)
    }

    #[cold]
    fn vary_opened(&mut self, index: usize) -> Register {
        let Variable { place, start, .. } = self.places.variables[index];
        let opened = self.registers.starting_at(Name::Opened(place), start);
        self.places.variables[index].opened = Some(opened);
        self.forget_readers(place, When::Opened);
        opened
    }

    fn forget_readers(&mut self, place: Place, when: When) {
        for reader in self.places.take_readers(place, when) {
            self.forgettings += 1;
            match reader {
                Reader::Task(task) => self.tasks[task.0 as usize].forget(),
                Reader::Frame(frame) => {
                    let open = &mut self.frames[frame.0 as usize];
                    open.frame.cells.clone_from(&open.typed);
                    self.tasks.iter_mut().filter(|task| task.setting.frame == frame).for_each(Task::forget);
                }
            }
        }
    }
}

impl Task<'_> {
    fn forget(&mut self) {
        self.facts = Tree::default();
        self.shortcuts = Tree::default();
    }
}
