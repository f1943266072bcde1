//! Running spells and other entries, from their start to their end.

use super::handlers::{Firing, Handling, Occasion};
use super::holding::Holding;
use super::records::NewRecord;
use super::steps::run_nested;
use super::{Eval, Fault, Frame, Memory, Note, Outcome, Read, Refusal, Run, WORLD, remove_changes, world};
use crate::base::problem::Problem;
use crate::base::source::Span;
use crate::base::value::{Number, RecordId, Value};
use crate::ir::{Handler, HandlerBody, KindId, ReasonId, Role, RuleId, slot};

/// What a `start` was given.
pub(super) struct NewEntry {
    pub owner: RecordId,
    pub kind: KindId,
    pub subjects: Value,
    pub length: Value,
    pub fields: Vec<(RuleId, Value)>,
    pub span: Span,
}

impl NewEntry {
    pub fn start(self, run: &mut Run) -> Outcome<()> {
        let Self { owner, kind, subjects, length, fields, span } = self;
        if length.amount().is_some_and(|length| length < Number::ZERO) {
            return Err(Fault::refused(Problem::of(Refusal::NegativeLength { length }).at(span)));
        }
        let program = run.program();
        let now = run.moment();
        let due = length.amount().map(|length| now.plus(length).ok_or_else(|| Fault::overflow(span))).transpose()?;
        let is_spell = program.is_running_spell(kind);
        // A spell that is started in answer to the action's own has nothing of that cast.
        let other_spell = fields.iter().find(|(field, _)| program[*field].slot == slot::SPELL);
        let other_spell = other_spell.and_then(|(_, value)| value.sheet());
        let memory = if other_spell.is_some() { Value::None } else { Memory::of_cast(run)?.into_value() };
        let spell = other_spell.or(run.machine.frame.spell);
        let name = match spell {
            Some(spell) => program[spell].name.clone(),
            None if is_spell => "Improvised spell".into(),
            None => program[kind].name.spoken().into(),
        };
        let new = NewRecord::blank(run, kind, name, owner, None);
        let entry = new.0;
        run.preset(entry, slot::SPELL, spell.map_or(Value::None, Value::Sheet));
        run.preset(entry, slot::SUBJECTS, Value::list(subjects.items().iter().cloned()));
        run.preset(entry, slot::LENGTH, length);
        run.preset(entry, slot::DUE, due.map_or(Value::None, Value::seconds));
        run.preset(entry, slot::BEGAN, Value::seconds(now));
        run.preset(entry, slot::MEMORY, memory);
        new.fill(run, fields);
        new.initialise(run)?;
        let holding = Holding::of(run, entry);
        holding.add(run)?;
        if is_spell && other_spell.is_none() {
            run.machine.frame.running = Some(entry);
        }
        if is_spell && holding.slot == slot::RUNNING {
            let number = Entry(entry).next_number(run);
            run.preset(entry, slot::NUMBER, number);
        }
        holding.settle_limits(run)
    }
}

#[derive(Clone, Copy)]
pub(super) struct Entry(pub RecordId);

impl Entry {
    /// The frame in which its handlers run.
    pub fn frame(self, eval: &Eval) -> Frame {
        let state = eval.state();
        Frame {
            caster: state[self.0].owner,
            spell: state.value(self.0, slot::SPELL).sheet(),
            subject: Some(self.0),
            running: eval.is_spell_entry(self.0).then_some(self.0),
            targets: state.value(self.0, slot::SUBJECTS).clone(),
            opened: state.journal.len(),
            ..Frame::default()
        }
    }

    /// `None` too for a record that is no entry.
    pub fn due(self, eval: &Eval) -> Option<Number> {
        let is_entry = eval.program()[eval.state()[self.0].kind].role == Role::Entry;
        let due = if is_entry { eval.state().value(self.0, slot::DUE).amount() } else { None };
        due.inspect(|_| eval.state().log(|| Read::Moment))
    }

    fn next_number(self, run: &mut Run) -> Value {
        let last = run.state().value(WORLD, world::LAST_NUMBER).as_whole().unwrap_or(0);
        let number = Value::whole(last.saturating_add(1));
        run.set(WORLD, world::LAST_NUMBER, number.clone());
        run.machine.note(|| Note::Started(self.0));
        number
    }

    /// For the end of the action that started it.
    pub fn complete(self, run: &mut Run) -> Outcome<()> {
        // Values that were rolled after the spell started are remembered too.
        if run.machine.frame.spell.is_some() && run.handlers_of(self.0).next().is_some() {
            let before = Memory::of(run.state(), self.0);
            Memory::of_cast(run)?.keeping(before.kept()).store(run, self.0);
        }
        for handler in run.handlers_of(self.0) {
            run.with_this(Value::Record(self.0), |run| Handling(handler).interval(run))?;
        }
        let is_unnumbered = run.state().is_present(self.0) && Holding::of(run, self.0).slot == slot::PERMANENT;
        // A permanent spell is remembered only if there is something to end.
        if is_unnumbered && self.has_something_to_end(run) {
            let number = self.next_number(run);
            run.set(self.0, slot::NUMBER, number);
        } else if is_unnumbered {
            Holding::of(run, self.0).remove(run);
        }
        Ok(())
    }

    fn has_something_to_end(self, eval: &Eval) -> bool {
        eval.state().changed_by(self.0).next().is_some()
            || eval.summons(self.0).next().is_some()
            || eval
                .state()
                .value(self.0, slot::SPELL)
                .sheet()
                .is_some_and(|spell| eval.program()[spell].handlers.iter().any(Handler::acts_later))
    }

    /// A spell does not tick for those who have left the table.
    pub fn tick(self, run: &mut Run, handler: &Handler) -> Outcome<()> {
        let mut frame = self.frame(run);
        let present: Vec<_> = frame.targets.records().filter(|&subject| run.state().is_present(subject)).collect();
        let needs_a_target = match handler.body {
            HandlerBody::Script(hook) => run.program()[hook].mentions_target,
            HandlerBody::Once(_) => false,
            HandlerBody::ForEachTarget(_) => true,
        };
        if needs_a_target && present.is_empty() && !frame.targets.items().is_empty() {
            return Ok(());
        }
        frame.targets = Value::list(present.into_iter().map(Value::Record));
        run.nested(frame, |run| Handling(handler).run(run))
    }

    /// Time cannot pass over a spell whose effects the library has lost, and it cannot end with them.
    pub fn check_not_stalled(self, eval: &Eval) -> Outcome<()> {
        let state = eval.state();
        if !state.value(self.0, slot::STALLED).is_yes() {
            return Ok(());
        }
        let number = state.value(self.0, slot::NUMBER).clone();
        Err(Fault::refused(Problem::of(Refusal::Stalled { spell: state[self.0].name.clone(), number })))
    }

    /// Its hooks run while its summons and bonuses are still there.
    pub fn end(self, run: &mut Run, with_hooks: bool, why: Option<Problem>) -> Outcome<()> {
        let entry = self.0;
        if !run.state().is_present(entry) {
            return Ok(());
        }
        if with_hooks {
            self.check_not_stalled(run)?;
        }
        let at = run.state().clock();
        let holding = Holding::of(run, entry);
        holding.remove(run);
        run.machine.note(|| Note::Ended { entry, at, why });
        run.nested(self.frame(run), |run| {
            if with_hooks
                && run.is_spell_entry(entry)
                && let Some(firing) = Firing::of(run.program(), &run.machine.frame, "end")
            {
                firing.run(run, &Occasion::default())?;
            }
            let own = run.program()[run.state()[entry].kind].handlers.iter();
            for handler in own.filter(|handler| with_hooks && handler.handles("end")) {
                run.with_this(Value::Record(entry), |run| Handling(handler).run(run))?;
            }
            for routine in &run.program()[run.state()[entry].kind].when_ended {
                run.with_this(Value::Record(entry), |run| run_nested(run, routine))?;
            }
            run.machine.reason = ReasonId::ENDED;
            let since = run.state().journal.len();
            for record in remove_changes(run, entry) {
                run.settle_since(record, since)?;
            }
            holding.settle_limits(run)?;
            run.spend(run.state().headcount())?;
            let summons: Vec<_> = run.summons(entry).collect();
            summons.into_iter().try_for_each(|creature| run.dismiss(creature, with_hooks))
        })
    }
}
