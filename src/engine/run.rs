//! The transaction: a reader that may also write, through the journal, and draw on the source of chance.

use super::budget::with_stack;
use super::clock::Clock;
use super::entry::Entry;
use super::holding::Holding;
use super::place::{Family, Place};
use super::records::{NewPart, NewRecord};
use super::roster::Roster;
use super::{Engine, Eval, Frame, Machine, Outcome, Stored, WORLD, Write, conditions};
use super::{Newcomers, Pattern};
use crate::base::problem::Problem;
use crate::base::value::{Number, RecordId, SheetId, Value};
use crate::ir::{KindId, RuleId};
use std::ops::{Deref, DerefMut};
use std::sync::Arc;

pub(crate) struct Run<'a>(Eval<'a>);

impl<'a> Deref for Run<'a> {
    type Target = Eval<'a>;
    #[inline(always)]
    fn deref(&self) -> &Eval<'a> {
        &self.0
    }
}

impl DerefMut for Run<'_> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.0
    }
}

impl<'a> Run<'a> {
    /// Starts a command, with a fresh budget.
    #[inline]
    pub fn new(engine: &'a Engine, machine: &'a mut Machine) -> Self {
        Self(Eval::new(engine, machine))
    }

    /// Goes on with the command that the machine is in the middle of.
    #[cfg(feature = "hooks")]
    pub fn resume(engine: &'a Engine, machine: &'a mut Machine) -> Self {
        Self(Eval { engine, machine })
    }

    #[inline]
    pub fn spend(&mut self, work: usize) -> Outcome<()> {
        self.0.spend(work)
    }

    /// Keeps all that `work` does, or none of it.
    #[inline]
    pub fn transaction<T>(&mut self, work: impl FnOnce(&mut Self) -> Outcome<T>) -> Outcome<T> {
        let mark = self.state().mark();
        let dice = self.machine.dice.position();
        let note_count = self.machine.note_count();
        let watched_to = self.machine.watched_to;
        work(self).inspect_err(|_| {
            self.machine.state.roll_back(mark);
            self.machine.dice.seek(dice);
            self.machine.watched_to = watched_to;
            if let Some(notes) = &mut self.machine.notes {
                notes.truncate(note_count);
            }
        })
    }

    /// Runs `work` in a frame of its own, in the middle of something else.
    pub fn nested<T>(&mut self, frame: Frame, work: impl FnOnce(&mut Self) -> Outcome<T>) -> Outcome<T> {
        self.spend(50)?;
        let outer = std::mem::replace(&mut self.machine.frame, frame);
        let reason = self.machine.reason;
        let outcome = self.deeper(work);
        self.machine.frame = outer;
        self.machine.reason = reason;
        outcome
    }

    pub(super) fn deeper<T>(&mut self, work: impl FnOnce(&mut Self) -> Outcome<T>) -> Outcome<T> {
        self.machine.budget.descend()?;
        let outcome = with_stack(|| work(self));
        self.machine.budget.ascend();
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
    pub fn as_opened<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let opened = self.machine.frame.opened;
        let outer = std::mem::replace(&mut self.machine.as_of, opened);
        let result = work(self);
        self.machine.as_of = outer;
        result
    }

    /// Journals a write, with no checks.
    #[inline(always)]
    pub(super) fn store(&mut self, record: RecordId, slot: usize, stored: Stored) {
        self.0.machine.state.set(record, slot, stored, self.0.machine.reason);
    }

    #[inline]
    pub(super) fn set(&mut self, record: RecordId, slot: usize, value: Value) {
        self.store(record, slot, Stored::Own(value));
    }

    pub fn set_world(&mut self, slot: usize, value: Value) {
        self.set(WORLD, slot, value);
    }

    /// For a record made in this transaction only.
    pub fn preset(&mut self, record: RecordId, slot: usize, value: Value) {
        self.machine.state.records[record.0 as usize].fields[slot] = Stored::Own(value);
    }
}

/// What the layers above may ask for. Each is the work of a pass.
impl Run<'_> {
    pub fn assign(&mut self, write: Write) -> Outcome<()> {
        write.apply(self)
    }

    /// Runs whatever waits for a condition that has come to hold since this was last done.
    #[inline]
    pub fn notice(&mut self) -> Outcome<()> {
        if self.program().listening.has_conditions { conditions::notice(self) } else { Ok(()) }
    }

    /// Gives what the procedure returns.
    #[cfg(feature = "hooks")]
    pub fn call_procedure(&mut self, procedure: &crate::ir::Procedure, arguments: Vec<Value>) -> Outcome<Value> {
        self.deeper(|run| super::steps::run_procedure(run, procedure, arguments))
    }

    /// Pulls a field's own value within its limits, for good. Says whether it had to.
    pub fn clamp(&mut self, record: RecordId, field: RuleId) -> Outcome<bool> {
        Place { record, field }.clamp(self)
    }

    /// When a maximum falls, what it limits falls with it.
    pub fn keep_within_limits(&mut self, changed: RecordId) -> Outcome<()> {
        Family::around(self, changed).settle(self)
    }

    /// The same, for changes made since the journal was `since` long. Fields that move with their defaults move first.
    pub fn settle_since(&mut self, changed: RecordId, since: usize) -> Outcome<()> {
        super::moving::follow_defaults(self, changed, since)?;
        self.keep_within_limits(changed)
    }

    pub fn pass(&mut self, time: Number, resting: bool) -> Outcome<()> {
        Clock::new(self, resting).pass(time)
    }

    /// Goes to the next moment at which a spell is due or ticks.
    pub fn pass_to_next(&mut self, resting: bool) -> Outcome<()> {
        Clock::new(self, resting).pass_to_next()
    }

    /// Ends a running spell or record, or takes a part from its owner.
    pub fn end(&mut self, record: RecordId, with_hooks: bool, why: Option<Problem>) -> Outcome<()> {
        match self.program()[self.state()[record].kind].role {
            crate::ir::Role::Entry => Entry(record).end(self, with_hooks, why),
            _ => super::records::take_part(self, record),
        }
    }

    /// Makes the world, each scene, and every character. Returns what is wrong with their sheets.
    pub fn lay_table(&mut self) -> Vec<Problem> {
        Roster::new(self).lay_table()
    }

    pub fn arrive(&mut self, pattern: &Pattern, name: Arc<str>, fields: &[(RuleId, Value)]) -> Outcome<RecordId> {
        Roster::new(self).arrive(pattern, name, fields)
    }

    pub fn add_creatures(&mut self, newcomers: &Newcomers) -> Outcome<Vec<RecordId>> {
        Roster::new(self).add_creatures(newcomers)
    }

    pub fn dismiss(&mut self, character: RecordId, with_hooks: bool) -> Outcome<()> {
        Roster::new(self).dismiss(character, with_hooks)
    }

    pub fn bring_back(&mut self, character: RecordId) -> Outcome<()> {
        Roster::new(self).bring_back(character)
    }

    pub fn new_record(&mut self, kind: KindId, name: Arc<str>, owner: RecordId, sheet: Option<SheetId>) -> RecordId {
        NewRecord::blank(self, kind, name, owner, sheet).0
    }

    /// Gives a character a part that their sheet does not have.
    pub fn add_part(
        &mut self,
        owner: RecordId,
        kind: KindId,
        name: &Value,
        fields: Vec<(RuleId, Value)>,
    ) -> Outcome<RecordId> {
        NewPart { owner, kind, name, fields }.add(self)
    }

    /// Makes its owner's list agree with whether a part or entry is present.
    pub fn enlist(&mut self, record: RecordId) {
        Holding::of(self, record).update(self);
    }
}
