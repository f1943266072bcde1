//! The engine's log of a run, as the registers that the result depends on.

use super::Memo;
use super::places::{Place, Reader, When};
use super::registers::{Name, Register};
use super::staging::{Guess, Stage};
use super::task::{FrameId, TaskId, Work};
use crate::base::value::Value;
use crate::engine::{Outcome, Read, WORLD, world};
use crate::ir::{Op, Role, RuleId, slot};
use crate::odds::budget::over_budget;
use crate::odds::diagram::Node;
use rustc_hash::FxHashSet;

const CLOCK: Place = Place { record: WORLD, slot: world::CLOCK };
const LAST_NUMBER: Place = Place { record: WORLD, slot: world::LAST_NUMBER };

/// A set of registers that is emptied at no cost.
#[derive(Default)]
pub(super) struct Marks {
    marks: Vec<u64>,
    current: u64,
}

impl Marks {
    pub fn clear(&mut self) {
        self.current += 1;
    }

    /// Says whether it is new.
    #[inline]
    pub fn insert(&mut self, register: Register) -> bool {
        if self.marks.len() <= register.index() {
            self.marks.resize(register.index() + 64, 0);
        }
        std::mem::replace(&mut self.marks[register.index()], self.current) != self.current
    }
}

/// Keeps the log of many paths short. A value of the action is worked out only once, so its reads all stay.
pub(super) fn drop_repeats(log: &mut Vec<Read>, from: usize, seen: &mut FxHashSet<(u32, usize, usize)>) {
    let mut depth = 0;
    let mut is_repeat = |read: &mut Read| {
        let key = match *read {
            Read::Entered(_) | Read::Left(_) => {
                depth += if matches!(read, Read::Entered(_)) { 1 } else { -1 };
                return false;
            }
            Read::Field { record, slot, as_of } => (record.0, slot, as_of),
            Read::Roster { as_of } => (u32::MAX, 0, as_of),
            Read::Cell(rule) => (u32::MAX, 1, rule.0 as usize),
            Read::Supplied(index) => (u32::MAX, 2, index as usize),
            Read::Aim => (u32::MAX, 3, 0),
            Read::Reached => (u32::MAX, 4, 0),
            Read::Choices => (u32::MAX, 5, 0),
            Read::Temporaries => (u32::MAX, 6, 0),
            Read::Unnoticed => (u32::MAX, 7, 0),
            Read::Moment => (u32::MAX, 8, 0),
        };
        depth == 0 && !seen.insert(key)
    };
    log.extract_if(from.., &mut is_repeat).for_each(drop);
}

/// In the order of their first reading. `is_sure` is of a write that would go through whatever its field held.
pub(super) fn interpret(
    memo: &mut Memo,
    task: TaskId,
    stage: &Stage,
    guess: &Guess,
    log: Vec<Read>,
    is_sure: bool,
) -> Outcome<Vec<(Register, Node)>> {
    let own = &memo.tasks[task.0 as usize];
    let only_changed = match own.work {
        Work::Write(instruction) if is_sure && let Op::Write { field, .. } = instruction.op => {
            stage.operands.holder.record().map(|record| Place { record, slot: memo.program()[field].slot })
        }
        _ => None,
    };
    let mut reading = Reading {
        frame: own.setting.frame,
        figure: own.setting.figure,
        is_admission: matches!(own.work, Work::Admit),
        guesses_subjects: matches!(own.work, Work::StartOn(_)),
        only_changed,
        memo,
        stage,
        guess,
        registers: Vec::new(),
        constants: Vec::new(),
        entered: Vec::new(),
        trouble: Ok(()),
    };
    stage.inputs.registers.iter().for_each(|&register| reading.register(register));
    log.into_iter().for_each(|read| reading.note(read));
    let Reading { mut registers, constants, trouble, .. } = reading;
    for (place, when) in constants {
        memo.places.note_constant(place, when, Reader::Task(task));
    }
    memo.marks.clear();
    registers.retain(|&(register, _)| memo.marks.insert(register));
    trouble.map(|()| registers)
}

struct Reading<'m, 'a> {
    memo: &'m mut Memo<'a>,
    stage: &'m Stage,
    guess: &'m Guess<'m>,
    frame: FrameId,
    figure: Option<usize>,
    is_admission: bool,
    /// The new record's subjects are not its real ones.
    guesses_subjects: bool,
    /// A field that is read for nothing but to change it.
    only_changed: Option<Place>,
    registers: Vec<(Register, Node)>,
    constants: Vec<(Place, When)>,
    /// The values of the action that are being worked out, each with how many of those two there were before it.
    entered: Vec<(RuleId, usize, usize)>,
    trouble: Outcome<()>,
}

impl Reading<'_, '_> {
    fn note(&mut self, read: Read) {
        match read {
            Read::Field { record, slot, as_of } => self.field(Place { record, slot }, self.stage.when(as_of)),
            Read::Roster { as_of } => {
                let when = self.stage.when(as_of);
                self.constants.push((Place::ROSTER, when));
                let known = |place: &Place| (place.record.0 as usize) < self.stage.start.records;
                let presences: Vec<Place> = self.memo.places.presences.iter().copied().filter(known).collect();
                presences.into_iter().for_each(|place| self.field(place, when));
            }
            Read::Temporaries => self.constants.push((Place::TEMPORARIES, When::Now)),
            Read::Unnoticed => {
                self.register(Register::UNNOTICED);
                for &index in &self.stage.unnoticed {
                    let place = self.memo.places.variables[index].place;
                    self.field(place, When::Noticed);
                    self.field(place, When::Now);
                }
            }
            Read::Moment => self.need(CLOCK),
            Read::Aim => self.register(Register::AIM),
            Read::Reached => self.register(Register::REACHED),
            Read::Choices => self.register(Register::CHOICES),
            Read::Supplied(index) => {
                let register = self.memo.registers.named(Name::Supplied(index));
                self.register(register)
            }
            Read::Cell(rule) => {
                if let Some(at) = self.varying(rule) {
                    self.cell(at);
                }
            }
            Read::Entered(rule) => self.entered.push((rule, self.registers.len(), self.constants.len())),
            Read::Left(value) => self.leave(value),
        }
    }

    fn register(&mut self, register: Register) {
        let leaf = match self.guess.values.has(register) {
            true => self.guess.of(register, &self.memo.diagrams),
            false => self.memo.registers.default(register),
        };
        self.registers.push((register, leaf));
    }

    fn need(&mut self, place: Place) {
        // The values of an action serve play, whoever reads them first.
        self.memo.places.note_need(place, self.figure.filter(|_| self.entered.is_empty()));
    }

    fn field(&mut self, place: Place, when: When) {
        let is_new = place.record.0 as usize >= self.stage.start.records;
        if is_new && place.slot == slot::SUBJECTS && self.guesses_subjects {
            self.trouble = Err(over_budget());
        }
        if self.memo.pool.has(place.record) {
            let kind = (!is_new).then(|| self.memo.machine.state[place.record].kind);
            if place.slot == slot::NUMBER && kind.is_none_or(|kind| self.memo.program()[kind].role == Role::Entry) {
                self.need(LAST_NUMBER);
            }
            let Some(kind) = kind else { return };
            self.memo.pool.note_read(kind, place.slot);
        }
        if self.figure.is_none() {
            self.memo.places.note_touch(place);
        }
        // The clock and the count of spells matter only where a moment or a number is read.
        if ![Some(CLOCK), Some(LAST_NUMBER), self.only_changed].contains(&Some(place)) {
            self.need(place);
        }
        let register = self.memo.places.index(place).and_then(|index| {
            let variable = &self.memo.places.variables[index];
            match when {
                When::Opened => variable.opened,
                When::Noticed if self.stage.unnoticed.contains(&index) => variable.noticed,
                When::Noticed | When::Now => Some(variable.now),
            }
        });
        match register {
            Some(register) => self.register(register),
            None => self.constants.push((place, when)),
        }
    }

    fn varying(&self, rule: RuleId) -> Option<usize> {
        self.memo.frames[self.frame.0 as usize].varying.iter().position(|cell| cell.rule == rule)
    }

    fn cell(&mut self, at: usize) {
        let cell = &self.memo.frames[self.frame.0 as usize].varying[at];
        if cell.task.is_none() || cell.installed != Node::UNSET {
            self.registers.push((cell.register, cell.installed));
        }
    }

    /// A value that read nothing that varies is a constant from now on. One that did is a register, and what it read
    /// is its own affair.
    fn leave(&mut self, value: Outcome<Value>) {
        let Some((rule, registers, constants)) = self.entered.pop() else { return };
        let slot = self.memo.program()[rule].slot;
        let known = self.varying(rule);
        let open = &mut self.memo.frames[self.frame.0 as usize];
        let is_given = known.is_some_and(|at| open.varying[at].task.is_none());
        let is_constant = known.is_none() && self.registers.len() == registers;
        if is_given || is_constant || self.is_admission {
            open.frame.watched_cells[slot] = None;
        }
        match (known, value) {
            (Some(at), _) if is_given => self.cell(at),
            _ if self.is_admission => {}
            (_, Ok(value)) if is_constant => {
                open.frame.cells[slot] = Some(value);
                for (place, when) in self.constants.drain(constants..) {
                    self.memo.places.note_constant(place, when, Reader::Frame(self.frame));
                }
            }
            _ if is_constant => {}
            (known, value) => match self.memo.diagrams.leaves.of_outcome(value) {
                Ok(leaf) => {
                    self.registers.truncate(registers);
                    self.constants.truncate(constants);
                    let at = known.unwrap_or_else(|| self.memo.derived_cell(self.frame, rule));
                    self.memo.frames[self.frame.0 as usize].varying[at].installed = leaf;
                    self.cell(at);
                }
                Err(halt) => {
                    self.memo.frames[self.frame.0 as usize].frame.watched_cells[slot] = None;
                    self.trouble = Err(halt);
                }
            },
        }
    }
}
