//! Passing time. The clock jumps from event to event, so a wait costs only as much as happens in it.
//!
//! Recoveries, ticks and periodic rules happen when the clock reaches their moment.
//! A due entry is renewed or ends only when the clock passes its moment.

use super::{Call, Fault, Frame, Note, Outcome, Run, WORLD, Write, world};
use crate::base::code::Code;
use crate::base::problem::Problem;
use crate::base::source::Span;
use crate::base::value::{Arithmetic, AssignMode, Number, RecordId, Value};
use crate::ir::{Formula, Handler, Periodic, Regain, Role, RuleId, Sort, Trigger, slot};
use rustc_hash::FxHashMap;

enum Event<'a> {
    /// With the time that one point takes.
    Regain(&'a Regain, Number),
    Periodic(&'a Periodic),
    Tick(&'a Handler),
    Due,
}

/// Entries whose last renewal changed nothing but their due moment, and how far it moved that.
/// They will go on so until something else happens, so their renewals are counted and not run.
type Idle = FxHashMap<RecordId, Number>;

fn fits(result: Option<Number>) -> Outcome<Number> {
    result.ok_or_else(|| Fault::overflow(Span::NOWHERE))
}

/// The first moment after `now` that is a whole number of intervals from `start`.
fn next_beat(start: Number, interval: Number, now: Number) -> Option<Number> {
    start.plus(interval.times(Number::whole(now.minus(start)?.over(interval)?.floor().checked_add(1)?))?)
}

impl<'a> Run<'a> {
    pub fn pass(&mut self, time: Number, resting: bool) -> Outcome<()> {
        let end = fits(self.state().clock().plus(time))?;
        self.machine.resting = resting;
        let outcome = self.pass_until(end);
        self.machine.resting = false;
        outcome
    }

    /// Goes to the next moment at which a spell is due or ticks.
    pub fn pass_to_next(&mut self, resting: bool) -> Outcome<()> {
        let now = self.state().clock();
        let was_due = self.settle_dues(&mut Idle::default())?;
        let events = self.events()?;
        let next = events
            .iter()
            .filter(|(_, _, event)| matches!(event, Event::Due | Event::Tick(_)))
            .map(|event| event.0)
            .min();
        match next {
            Some(next) => self.pass(fits(next.minus(now))?, resting),
            None if was_due => self.pass(Number::ONE, resting),
            None => Err(Fault::refused(
                Problem::new(Code::NothingDue, "nothing is due").help("say how long, as in `wait 10 min`"),
            )),
        }
    }

    fn pass_until(&mut self, end: Number) -> Outcome<()> {
        let mut idle = Idle::default();
        while self.state().clock() < end {
            self.settle_dues(&mut idle)?;
            let (now, events) = (self.state().clock(), self.events()?);
            let is_idle = |record: &RecordId, event: &Event| matches!(event, Event::Due) && idle.contains_key(record);
            let next = events
                .iter()
                .filter(|(_, record, event)| !is_idle(record, event))
                .map(|event| event.0)
                .fold(end, Number::min);
            let elapsed = fits(next.minus(now))?;
            for (at, record, event) in &events {
                match (event, idle.get(record)) {
                    (Event::Due, Some(&period)) if *at < next => {
                        let times = fits(next.minus(*at).and_then(|gap| gap.over(period)))?.ceil();
                        self.set(
                            *record,
                            slot::DUE,
                            Value::seconds(fits(period.times(Number::whole(times)).and_then(|gap| at.plus(gap)))?),
                        );
                        self.note(|| Note::Renewed(*record, times));
                    }
                    (Event::Regain(regain, interval), _) => {
                        let earned = fits(
                            elapsed.over(*interval).and_then(|earned| earned.plus(self.progress(*record, regain))),
                        )?;
                        self.set(
                            *record,
                            regain.progress,
                            Value::number(if *at == next { Number::ZERO } else { earned }),
                        );
                    }
                    _ => {}
                }
            }
            self.set(WORLD, world::CLOCK, Value::seconds(next));
            let changes = self.state().journal.len();
            for (_, record, event) in events.iter().filter(|event| event.0 == next) {
                self.happen(*record, event)?;
            }
            if self.state().journal.len() > changes {
                idle.clear();
            }
        }
        Ok(())
    }

    fn progress(&self, record: RecordId, regain: &Regain) -> Number {
        self.state().value(record, regain.progress).amount().unwrap_or(Number::ZERO)
    }

    /// The records that time can touch, parts before their owners.
    fn timed_records(&mut self) -> Outcome<Vec<RecordId>> {
        let (program, state) = (self.program(), self.state());
        let mut records = Vec::new();
        for head in program.system_ids().map(|system| system.scene()).chain(state.present()) {
            for field in program[state[head].kind].slots.iter().map(|&field| &program[field]) {
                if let Sort::Holds(kind) = field.sort
                    && (program[kind].role == Role::Entry
                        || !program[kind].regains.is_empty()
                        || !program[kind].periodics.is_empty())
                {
                    records.extend(state.value(head, field.slot).records());
                }
            }
            records.push(head);
        }
        self.spend(state.headcount() + 4 * records.len())?;
        Ok(records)
    }

    fn due(&self, record: RecordId) -> Option<Number> {
        (self.program()[self.state()[record].kind].role == Role::Entry)
            .then(|| self.state().value(record, slot::DUE).amount())?
    }

    fn interval(&mut self, every: &Formula) -> Outcome<Number> {
        let interval = self.amount(every)?;
        let too_short = || Problem::new(Code::OutOfRange, "this interval must be longer than 0 s").at(every.expr.span);
        if interval > Number::ZERO { Ok(interval) } else { Err(Fault::refused(too_short())) }
    }

    pub(super) fn tick_interval(&mut self, handler: &Handler) -> Outcome<Option<Number>> {
        let Trigger::Every(every) = &handler.trigger else { return Ok(None) };
        self.interval(every).map(Some).map_err(|fault| self.blame(fault, handler))
    }

    /// The next moment of everything that is under way.
    fn events(&mut self) -> Outcome<Vec<(Number, RecordId, Event<'a>)>> {
        let (now, mut events) = (self.state().clock(), Vec::new());
        for record in self.timed_records()? {
            let kind = &self.program()[self.state()[record].kind];
            self.with_this(Value::Record(record), |run| -> Outcome<()> {
                for regain in &kind.regains {
                    if let Some(interval) = run.pace(record, regain)? {
                        let left =
                            Number::ONE.minus(run.progress(record, regain)).and_then(|left| left.times(interval));
                        events.push((
                            fits(left.and_then(|left| now.plus(left)))?,
                            record,
                            Event::Regain(regain, interval),
                        ));
                    }
                }
                for periodic in &kind.periodics {
                    if run.allows(periodic.condition.as_ref())? {
                        events.push((
                            fits(next_beat(Number::ZERO, run.interval(&periodic.every)?, now))?,
                            record,
                            Event::Periodic(periodic),
                        ));
                    }
                }
                Ok(())
            })?;
            if kind.role != Role::Entry {
                continue;
            }
            self.check_not_stalled(record)?;
            events.extend(self.due(record).filter(|&due| due > now).map(|due| (due, record, Event::Due)));
            for handler in
                self.handlers_of(record).iter().filter(|handler| matches!(handler.trigger, Trigger::Every(_)))
            {
                if let Some(interval) = self.nested(self.frame_of(record), |run| run.tick_interval(handler))? {
                    let began = self.state().value(record, slot::BEGAN).amount().unwrap_or(now);
                    events.push((fits(next_beat(began, interval, now))?, record, Event::Tick(handler)));
                }
            }
        }
        Ok(events)
    }

    /// How long one point takes, if it is being regained at all. What is full saves nothing up.
    fn pace(&mut self, record: RecordId, regain: &Regain) -> Outcome<Option<Number>> {
        match regain.field {
            Some(field) if self.has_room(record, field, regain)? => {
                return self.allows(regain.condition.as_ref())?.then(|| self.interval(&regain.every)).transpose();
            }
            None if self.allows(regain.condition.as_ref())? => return self.interval(&regain.every).map(Some),
            _ => {}
        }
        if self.progress(record, regain) != Number::ZERO {
            self.set(record, regain.progress, Value::whole(0));
        }
        Ok(None)
    }

    fn has_room(&mut self, record: RecordId, field: RuleId, regain: &Regain) -> Outcome<bool> {
        let shown = self.get(&Value::Record(record), field)?.amount();
        // Someone whom a bonus has filled up still recovers beneath it.
        let own = self.state().stored(record, self.program()[field].slot).own().and_then(Value::amount);
        let current = shown.map(|shown| own.map_or(shown, |own| own.min(shown)));
        let [_, high] = self.field_limits(record, field)?;
        let is_under = |limit: Option<Number>| current.is_some_and(|current| limit.is_none_or(|limit| current < limit));
        Ok(is_under(high) && is_under(regain.ceiling.as_ref().map(|ceiling| self.amount(ceiling)).transpose()?))
    }

    fn happen(&mut self, record: RecordId, event: &Event) -> Outcome<()> {
        if !self.state().is_present(record) {
            return Ok(());
        }
        self.with_this(Value::Record(record), |run| match event {
            Event::Due => Ok(()),
            Event::Tick(handler) => run.tick(record, handler),
            Event::Periodic(periodic) => run.nested(Frame::default(), |run| run.run_nested(&periodic.routine)),
            Event::Regain(regain, _) => {
                if let Some(field) = regain.field {
                    // Another recovery may have reached the ceiling at this same moment.
                    if !run.has_room(record, field, regain)? {
                        return Ok(());
                    }
                    run.machine.reason = regain.reason;
                    run.assign(Write {
                        record,
                        field,
                        operator: Some(Arithmetic::Add),
                        value: Value::whole(1),
                        mode: AssignMode::Clamped,
                        span: regain.every.expr.span,
                    })?;
                }
                run.nested(Frame::default(), |run| run.run_nested(&regain.then))
            }
        })
    }

    /// Renews or ends all that is due, because the clock is about to pass it. Says whether anything was.
    fn settle_dues(&mut self, idle: &mut Idle) -> Outcome<bool> {
        let now = self.state().clock();
        let mut entries = self.timed_records()?;
        entries.retain(|&entry| self.due(entry).is_some_and(|due| due <= now));
        entries.sort();
        for &entry in &entries {
            while self.state().is_present(entry)
                && let Some(due) = self.due(entry).filter(|&due| due <= now)
            {
                let (changes, dice) = (self.state().journal.len(), self.machine.dice.rolls);
                self.machine.clock_was_read = false;
                match self.renew(entry, due)? {
                    Err(why) => self.end(entry, true, why)?,
                    Ok(()) => self.note(|| Note::Renewed(entry, 1)),
                }
                let is_idle = !self.machine.clock_was_read
                    && dice == self.machine.dice.rolls
                    && self.only_due_moved(entry, changes);
                match self.due(entry).and_then(|later| later.minus(due)).filter(|_| is_idle) {
                    Some(period) => _ = idle.insert(entry, period),
                    None => idle.clear(),
                }
            }
        }
        Ok(!entries.is_empty())
    }

    fn only_due_moved(&self, entry: RecordId, since: usize) -> bool {
        let state = self.state();
        state.journal[since..].iter().all(|change| {
            (change.record, change.slot as usize) == (entry, slot::DUE)
                || *state.stored(change.record, change.slot as usize) == change.other
        })
    }

    /// Tries the entry's renewing action. The inner error is why it lapses, if there is more to say than that time is up.
    fn renew(&mut self, entry: RecordId, due: Number) -> Outcome<Result<(), Option<Problem>>> {
        let Some((action, condition)) = &self.program()[self.state()[entry].kind].renewal else { return Ok(Err(None)) };
        if !self.with_this(Value::Record(entry), |run| run.holds(condition))? {
            return Ok(Err(None));
        }
        let call = Call {
            action: *action,
            caster: self.state()[entry].owner,
            subject: Some(entry),
            unasked: true,
            ..Call::default()
        };
        let renewed = self.transaction(|run| {
            run.nested(Frame::default(), |run| run.perform(&call))?;
            let is_stuck = run.state().is_present(entry) && run.due(entry).is_some_and(|later| later <= due);
            if is_stuck { Err(Fault::refused(Problem::new(Code::Refused, "renewing it adds no time"))) } else { Ok(()) }
        });
        match renewed {
            Err(fault) if fault.is_refusal() => Ok(Err(Some(fault.problem))),
            other => other.map(Ok),
        }
    }
}
