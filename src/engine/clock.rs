//! Passing time, as a discrete-event simulation: the clock jumps from event to event, so a wait costs only as much as
//! happens in it.
//!
//! Recoveries, ticks and periodic rules happen when the clock reaches their moment.
//! A due entry is renewed or ends only when the clock passes its moment.

use super::entry::Entry;
use super::schedule::{Event, EventKind, Schedule, fits, timed_records};
use super::{Call, Fault, Frame, Note, Outcome, Refusal, Run, WORLD, world};
use crate::base::problem::Problem;
use crate::base::value::{Number, RecordId, Value};
use crate::ir::slot;
use rustc_hash::FxHashMap;

/// One wait.
pub(super) struct Clock<'r, 'a> {
    run: &'r mut Run<'a>,
    resting: bool,
    /// Entries whose last renewal changed nothing but their due moment, and how far it moved that.
    /// They will go on so until something else happens, so their renewals are counted and not run.
    idle: FxHashMap<RecordId, Number>,
}

enum Renewal {
    Renewed,
    /// With the reason, if there is more to say than that time is up.
    Lapsed(Option<Problem>),
}

impl<'r, 'a> Clock<'r, 'a> {
    pub fn new(run: &'r mut Run<'a>, resting: bool) -> Self {
        Self { run, resting, idle: FxHashMap::default() }
    }

    pub fn pass(&mut self, time: Number) -> Outcome<()> {
        let end = fits(self.run.state().clock().plus(time))?;
        self.idle.clear();
        self.run.machine.resting = self.resting;
        let outcome = self.pass_until(end);
        self.run.machine.resting = false;
        outcome
    }

    pub fn pass_to_next(&mut self) -> Outcome<()> {
        let now = self.run.state().clock();
        let was_due = self.settle_dues()?;
        let events = Schedule::of(self.run)?.events;
        let of_spells = events.iter().filter(|event| matches!(event.kind, EventKind::Due | EventKind::Tick(_)));
        match of_spells.map(|event| event.at).min() {
            Some(next) => self.pass(fits(next.minus(now))?),
            None if was_due => self.pass(Number::ONE),
            None => Err(Fault::refused(Problem::of(Refusal::NothingDue))),
        }
    }

    fn pass_until(&mut self, end: Number) -> Outcome<()> {
        while self.run.state().clock() < end {
            self.settle_dues()?;
            let events = Schedule::of(self.run)?.events;
            let is_idle = |event: &Event| matches!(event.kind, EventKind::Due) && self.idle.contains_key(&event.record);
            let next = events.iter().filter(|event| !is_idle(event)).map(|event| event.at).fold(end, Number::min);
            self.advance(&events, next)?;
            let changes = self.run.state().journal.len();
            for event in events.iter().filter(|event| event.at == next) {
                event.happen(self.run)?;
                self.run.notice()?;
            }
            self.run.notice()?;
            if self.run.state().journal.len() > changes {
                self.idle.clear();
            }
        }
        Ok(())
    }

    /// Moves the clock to `next`, before which nothing happens but idle renewals and progress towards recoveries.
    fn advance(&mut self, events: &[Event], next: Number) -> Outcome<()> {
        let elapsed = fits(next.minus(self.run.state().clock()))?;
        for event in events {
            match (&event.kind, self.idle.get(&event.record)) {
                (EventKind::Due, Some(&period)) if event.at < next => {
                    let times = fits(next.minus(event.at).and_then(|gap| gap.over(period)))?.ceil();
                    let due = fits(period.times(Number::whole(times)).and_then(|gap| event.at.plus(gap)))?;
                    self.run.set(event.record, slot::DUE, Value::seconds(due));
                    self.run.machine.note(|| Note::Renewed(event.record, times));
                }
                (EventKind::Regain(recovery, interval), _) => {
                    let earned =
                        fits(elapsed.over(*interval).and_then(|earned| earned.plus(recovery.progress(self.run))))?;
                    recovery.set_progress(self.run, if event.at == next { Number::ZERO } else { earned });
                }
                _ => {}
            }
        }
        self.run.set(WORLD, world::CLOCK, Value::seconds(next));
        Ok(())
    }

    /// Renews or ends all that is due, because the clock is about to pass it. Says whether anything was.
    fn settle_dues(&mut self) -> Outcome<bool> {
        let now = self.run.state().clock();
        let mut entries = timed_records(self.run)?;
        entries.retain(|&entry| Entry(entry).due(self.run).is_some_and(|due| due <= now));
        entries.sort();
        for &entry in &entries {
            while self.run.state().is_present(entry)
                && let Some(due) = Entry(entry).due(self.run).filter(|&due| due <= now)
            {
                self.settle(entry, due)?;
            }
        }
        Ok(!entries.is_empty())
    }

    fn settle(&mut self, entry: RecordId, due: Number) -> Outcome<()> {
        let changes = self.run.state().journal.len();
        let rolls = self.run.machine.dice.rolls;
        let asked = self.run.machine.decisions.asked;
        self.run.machine.clock_was_read = false;
        match self.renew(entry, due)? {
            Renewal::Lapsed(why) => self.run.end(entry, true, why)?,
            Renewal::Renewed => self.run.machine.note(|| Note::Renewed(entry, 1)),
        }
        self.run.notice()?;
        let machine = &self.run.machine;
        let is_idle = !machine.clock_was_read
            && rolls == machine.dice.rolls
            && asked == machine.decisions.asked
            && self.only_due_moved(entry, changes);
        match Entry(entry).due(self.run).and_then(|later| later.minus(due)).filter(|_| is_idle) {
            Some(period) => _ = self.idle.insert(entry, period),
            None => self.idle.clear(),
        }
        Ok(())
    }

    fn only_due_moved(&self, entry: RecordId, since: usize) -> bool {
        let state = self.run.state();
        state.journal[since..].iter().all(|change| {
            (change.record, change.slot as usize) == (entry, slot::DUE)
                || *state.stored(change.record, change.slot as usize) == change.other
        })
    }

    /// Tries the entry's renewing action.
    fn renew(&mut self, entry: RecordId, due: Number) -> Outcome<Renewal> {
        let held = &self.run.state()[entry];
        let caster = held.owner;
        let Some((action, condition)) = &self.run.program()[held.kind].renewal else {
            return Ok(Renewal::Lapsed(None));
        };
        if !self.run.with_this(Value::Record(entry), |run| run.holds(condition))? {
            return Ok(Renewal::Lapsed(None));
        }
        let call = Call { action: *action, caster, subject: Some(entry), unasked: true, ..Call::default() };
        let renewed = self.run.transaction(|run| {
            run.nested(Frame::default(), |run| run.perform(&call))?;
            let is_stuck = run.state().is_present(entry) && Entry(entry).due(run).is_some_and(|later| later <= due);
            if is_stuck { Err(Fault::refused(Problem::of(Refusal::RenewalAddsNoTime))) } else { Ok(()) }
        });
        match renewed {
            Ok(()) => Ok(Renewal::Renewed),
            Err(fault) if fault.is_refusal() => Ok(Renewal::Lapsed(Some(fault.problem))),
            Err(fault) => Err(fault),
        }
    }
}
