//! The registers of a run, and transactions over them.

use super::rolling::{Dice, Rolled};
use super::{Engine, Fault, FaultKind, Outcome, State};
use crate::base::code::Code;
use crate::base::limits;
use crate::base::problem::Problem;
use crate::base::value::{Number, RecordId, SheetId, Value, Word};
use crate::ir::{ActionId, Program, ReasonId, RuleId};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

/// `as_of` for reading the state as it is now.
const LIVE: usize = usize::MAX;

/// One action, or one event of a running spell.
#[derive(Clone, Debug, Default)]
pub(crate) struct Frame {
    pub action: Option<ActionId>,
    pub caster: RecordId,
    pub spell: Option<SheetId>,
    pub subject: Option<RecordId>,
    /// The running spell that summons and bonuses belong to.
    pub running: Option<RecordId>,
    pub targets: Value,
    /// Those whom the event being handled reaches, if not all the targets.
    pub reached: Option<Value>,
    pub aim: Option<Value>,
    pub unasked: bool,
    /// The action's values, each worked out at most once.
    pub cells: Vec<Option<Value>>,
    pub typed: Vec<RuleId>,
    pub choices: Vec<(Word, Value)>,
    /// The length of the journal when the action began. Its rules read the state as it was then.
    pub opened: usize,
}

/// Something that a receipt tells, other than a change to a field.
#[derive(Clone, Debug)]
pub(crate) enum Note {
    Rolled(Box<Rolled>),
    Said(String, ReasonId),
    /// An effect speaks of `target`, and none was named.
    NoTarget(ReasonId),
    Started(RecordId),
    Renewed(RecordId, i64),
    Ended {
        entry: RecordId,
        at: Number,
        why: Option<Problem>,
    },
    Joined(RecordId, ReasonId),
    Left(RecordId),
    Offered(ActionId, RuleId),
}

/// All that a run changes. It owns its parts, so that a hook can be lent the whole of it.
#[derive(Default)]
pub(crate) struct Machine {
    pub state: State,
    pub frame: Frame,
    pub locals: Vec<Value>,
    pub dice: Dice,
    /// `None` when nobody will read a receipt.
    pub notes: Option<Vec<Note>>,
    pub interrupt: Arc<AtomicBool>,
    /// Fields are read as if no change were in force on them.
    pub reads_own_values: bool,
    /// The changed fields whose limits are being read.
    pub(super) being_limited: Vec<(RecordId, RuleId)>,
    /// While it is set, only some spells' changes are read.
    pub(super) filter: Option<Box<super::temporary::Filter>>,
    pub(super) this: Value,
    pub(super) as_of: usize,
    pub(super) reason: ReasonId,
    /// What a roll made now would be for: the item of a loop, say.
    pub(super) about: Value,
    pub(super) resting: bool,
    pub(super) clock_was_read: bool,
    pub(super) depth: usize,
    work: u64,
    next_look: u64,
}

impl Machine {
    pub fn work_done(&self) -> u64 {
        self.work
    }

    /// The same table with no history, for another thread.
    pub fn copy(&self) -> Self {
        let state = self.state.without_history();
        Self { state, locals: self.locals.clone(), interrupt: self.interrupt.clone(), ..Self::default() }
    }
}

/// A machine running a program.
pub(crate) struct Run<'a> {
    pub engine: &'a Engine,
    pub machine: &'a mut Machine,
}

impl<'a> Run<'a> {
    /// Starts a command, with a fresh allowance of work.
    #[inline]
    pub fn new(engine: &'a Engine, machine: &'a mut Machine) -> Self {
        (machine.work, machine.next_look, machine.depth, machine.as_of) = (0, 1024, 0, LIVE);
        machine.reason = ReasonId::default();
        if machine.notes.is_some() {
            machine.about = Value::None;
        }
        let mut run = Self { engine, machine };
        run.reserve_locals(engine.program.local_count as usize);
        run
    }

    #[inline]
    pub fn reserve_locals(&mut self, count: usize) {
        if self.machine.locals.len() < count {
            self.machine.locals.resize(count, Value::None);
        }
    }

    #[inline]
    pub fn program(&self) -> &'a Program {
        &self.engine.program
    }

    #[inline]
    pub fn state(&self) -> &State {
        &self.machine.state
    }

    #[inline]
    pub fn spend(&mut self, work: usize) -> Outcome<()> {
        self.machine.work += work as u64;
        if self.machine.work > self.machine.next_look { self.look_up() } else { Ok(()) }
    }

    /// The step or hook that is running.
    pub fn reason(&self) -> ReasonId {
        self.machine.reason
    }

    #[cold]
    fn look_up(&mut self) -> Outcome<()> {
        let problem = if self.machine.work > limits::WORK {
            Problem::new(Code::Limit, format!("this command is over the limit of {} steps of work", limits::WORK))
                .help("do it in smaller pieces")
        } else if self.machine.interrupt.load(Ordering::Relaxed) {
            return Err(Fault::interrupted());
        } else {
            self.machine.next_look = self.machine.work + 1024;
            return Ok(());
        };
        Err(Fault::new(FaultKind::Halted, problem))
    }

    #[inline]
    pub fn note(&mut self, note: impl FnOnce() -> Note) {
        if let Some(notes) = &mut self.machine.notes {
            notes.push(note());
        }
    }

    /// Keeps all that `work` does, or none of it.
    #[inline]
    pub fn transaction<T>(&mut self, work: impl FnOnce(&mut Self) -> Outcome<T>) -> Outcome<T> {
        let (mark, dice) = (self.state().mark(), self.machine.dice.position());
        let notes = self.machine.notes.as_ref().map_or(0, Vec::len);
        work(self).inspect_err(|_| {
            self.machine.state.roll_back(mark);
            self.machine.dice.seek(dice);
            self.machine.notes.iter_mut().for_each(|kept| kept.truncate(notes));
        })
    }

    /// Runs `work` in a frame of its own, in the middle of something else.
    pub fn nested<T>(&mut self, frame: Frame, work: impl FnOnce(&mut Self) -> Outcome<T>) -> Outcome<T> {
        self.spend(50)?;
        let outer = (std::mem::replace(&mut self.machine.frame, frame), self.machine.reason);
        let outcome = self.deeper(work);
        (self.machine.frame, self.machine.reason) = outer;
        outcome
    }

    pub(super) fn deeper<T>(&mut self, work: impl FnOnce(&mut Self) -> Outcome<T>) -> Outcome<T> {
        if self.machine.depth >= limits::CHAIN {
            return Err(Fault::failed(Problem::new(
                Code::Limit,
                format!("one thing sets off another past the limit of {}", limits::CHAIN),
            )));
        }
        self.machine.depth += 1;
        let outcome = stacker::maybe_grow(256 << 10, 8 << 20, || work(self));
        self.machine.depth -= 1;
        outcome
    }

    #[inline]
    pub fn with_this<T>(&mut self, this: Value, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.machine.this, this);
        let result = work(self);
        self.machine.this = outer;
        result
    }

    /// Reads the state as the action found it.
    #[inline]
    pub fn as_opened<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        self.as_of(self.machine.frame.opened, work)
    }

    /// Reads the state as it was when the journal was `length` long.
    #[inline]
    pub fn as_of<T>(&mut self, length: usize, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.machine.as_of, length);
        let result = work(self);
        self.machine.as_of = outer;
        result
    }

    pub fn name_of(&self, value: &Value) -> String {
        match value {
            Value::Record(record) => self.state()[*record].name.to_string(),
            Value::Sheet(sheet) => self.program()[*sheet].name.to_string(),
            _ => self.spoken(value),
        }
    }

    pub fn spoken(&self, value: &Value) -> String {
        value.spoken(&|named| {
            let subjects = named
                .record()
                .filter(|&record| self.is_spell_entry(record))
                .map(|entry| self.state().value(entry, crate::ir::slot::SUBJECTS).items());
            match subjects {
                Some([only]) => format!("{} on {}", self.name_of(named), self.name_of(only)),
                _ => self.name_of(named),
            }
        })
    }

    pub fn written(&self, value: &Value) -> String {
        value.written(&|named| self.name_of(named))
    }
}
