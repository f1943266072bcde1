//! The event list: the next moment of everything that is under way.

use super::entry::Entry;
use super::handlers::Handling;
use super::steps::run_nested;
use super::{Eval, Fault, Frame, Outcome, Refusal, Run, Write};
use crate::base::problem::Problem;
use crate::base::source::Span;
use crate::base::value::{Arithmetic, AssignMode, Number, RecordId, Value};
use crate::ir::{Formula, Handler, Periodic, Regain, Role, RuleId, Sort, Trigger, slot};

pub(super) struct Event<'a> {
    pub at: Number,
    pub record: RecordId,
    pub kind: EventKind<'a>,
}

pub(super) enum EventKind<'a> {
    /// With the time that one point takes.
    Regain(Recovery<'a>, Number),
    Periodic(&'a Periodic),
    Tick(&'a Handler),
    Due,
}

impl Event<'_> {
    pub fn happen(&self, run: &mut Run) -> Outcome<()> {
        if !run.state().is_present(self.record) {
            return Ok(());
        }
        run.with_this(Value::Record(self.record), |run| match self.kind {
            EventKind::Due => Ok(()),
            EventKind::Tick(handler) => Entry(self.record).tick(run, handler),
            EventKind::Periodic(periodic) => run.nested(Frame::default(), |run| run_nested(run, &periodic.routine)),
            EventKind::Regain(recovery, _) => recovery.earn_point(run),
        })
    }
}

pub(super) struct Schedule<'a> {
    now: Number,
    pub events: Vec<Event<'a>>,
}

impl<'a> Schedule<'a> {
    pub fn of(run: &mut Run<'a>) -> Outcome<Self> {
        let mut schedule = Self { now: run.state().clock(), events: Vec::new() };
        for record in timed_records(run)? {
            run.with_this(Value::Record(record), |run| schedule.add_timers(run, record))?;
            if run.program()[run.state()[record].kind].role == Role::Entry {
                schedule.add_entry(run, Entry(record))?;
            }
        }
        Ok(schedule)
    }

    fn add_timers(&mut self, run: &mut Run<'a>, record: RecordId) -> Outcome<()> {
        let kind = &run.program()[run.state()[record].kind];
        for regain in &kind.regains {
            let recovery = Recovery { record, regain };
            if let Some(interval) = recovery.pace(run)? {
                let left = Number::ONE.minus(recovery.progress(run)).and_then(|left| left.times(interval));
                let at = fits(left.and_then(|left| self.now.plus(left)))?;
                self.events.push(Event { at, record, kind: EventKind::Regain(recovery, interval) });
            }
        }
        for periodic in &kind.periodics {
            if run.allows(periodic.condition.as_ref())? {
                let at = fits(next_beat(Number::ZERO, interval(run, &periodic.every)?, run.moment()))?;
                self.events.push(Event { at, record, kind: EventKind::Periodic(periodic) });
            }
        }
        Ok(())
    }

    fn add_entry(&mut self, eval: &mut Eval<'a>, entry: Entry) -> Outcome<()> {
        let record = entry.0;
        entry.check_not_stalled(eval)?;
        if let Some(at) = entry.due(eval).filter(|&due| due > self.now) {
            self.events.push(Event { at, record, kind: EventKind::Due });
        }
        for handler in eval.handlers_of(record).filter(|handler| matches!(handler.trigger, Trigger::Every(_))) {
            let interval =
                |eval: &mut Eval| eval.with_this(Value::Record(record), |eval| Handling(handler).interval(eval));
            if let Some(interval) = eval.in_frame(entry.frame(eval), interval)? {
                let began = eval.state().value(record, slot::BEGAN).amount().unwrap_or(self.now);
                let at = fits(next_beat(began, interval, eval.moment()))?;
                self.events.push(Event { at, record, kind: EventKind::Tick(handler) });
            }
        }
        Ok(())
    }
}

/// One `regain` of one record.
#[derive(Clone, Copy)]
pub(super) struct Recovery<'a> {
    record: RecordId,
    regain: &'a Regain,
}

impl Recovery<'_> {
    /// The fraction of a point already earned.
    pub fn progress(self, eval: &Eval) -> Number {
        eval.state().value(self.record, self.regain.progress).amount().unwrap_or(Number::ZERO)
    }

    pub fn set_progress(self, run: &mut Run, progress: Number) {
        run.set(self.record, self.regain.progress, Value::number(progress));
    }

    /// How long one point takes, if it is being regained at all. What is full saves nothing up.
    fn pace(self, run: &mut Run) -> Outcome<Option<Number>> {
        let condition = self.regain.condition.as_ref();
        match self.regain.field {
            Some(field) if self.has_room(run, field)? => {
                return run.allows(condition)?.then(|| interval(run, &self.regain.every)).transpose();
            }
            None if run.allows(condition)? => return interval(run, &self.regain.every).map(Some),
            _ => {}
        }
        if self.progress(run) != Number::ZERO {
            self.set_progress(run, Number::ZERO);
        }
        Ok(None)
    }

    fn has_room(self, eval: &mut Eval, field: RuleId) -> Outcome<bool> {
        let Self { record, regain } = self;
        let shown = eval.get(&Value::Record(record), field)?.amount();
        // Someone whom a bonus has filled up still recovers beneath it.
        let own = eval.state().stored(record, eval.program()[field].slot).own().and_then(Value::amount);
        let current = shown.map(|shown| own.map_or(shown, |own| own.min(shown)));
        let [_, high] = eval.field_limits(record, field)?;
        let is_under = |limit: Option<Number>| current.is_some_and(|current| limit.is_none_or(|limit| current < limit));
        Ok(is_under(high) && is_under(regain.ceiling.as_ref().map(|ceiling| eval.amount(ceiling)).transpose()?))
    }

    fn earn_point(self, run: &mut Run) -> Outcome<()> {
        let Self { record, regain } = self;
        if let Some(field) = regain.field {
            // Another recovery may have reached the ceiling at this same moment.
            if !self.has_room(run, field)? {
                return Ok(());
            }
            run.machine.reason = regain.reason;
            let operator = Some(Arithmetic::Add);
            let span = regain.every.expr.span;
            run.assign(Write { record, field, operator, value: Value::whole(1), mode: AssignMode::Clamped, span })?;
        }
        run.nested(Frame::default(), |run| run_nested(run, &regain.then))
    }
}

/// The records that time can touch, parts before their owners.
pub(super) fn timed_records(eval: &mut Eval) -> Outcome<Vec<RecordId>> {
    let program = eval.program();
    let state = eval.state();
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
    eval.spend(state.headcount() + 4 * records.len())?;
    Ok(records)
}

pub(super) fn interval(eval: &mut Eval, every: &Formula) -> Outcome<Number> {
    let interval = eval.amount(every)?;
    if interval > Number::ZERO {
        Ok(interval)
    } else {
        Err(Fault::refused(Problem::of(Refusal::EmptyInterval).at(every.expr.span)))
    }
}

pub(super) fn fits(result: Option<Number>) -> Outcome<Number> {
    result.ok_or_else(|| Fault::overflow(Span::NOWHERE))
}

/// The first moment after `now` that is a whole number of intervals from `start`.
fn next_beat(start: Number, interval: Number, now: Number) -> Option<Number> {
    start.plus(interval.times(Number::whole(now.minus(start)?.over(interval)?.floor().checked_add(1)?))?)
}
