//! Running spells and other entries: starting them, firing their events, and ending them.

use super::{Fault, FaultKind, Frame, Note, Outcome, Run, WORLD, world};
use crate::base::code::Code;
use crate::base::problem::Problem;
use crate::base::source::Span;
use crate::base::value::{Number, RecordId, Value, Word};
use crate::ir::{Contextual, Handler, HandlerBody, KindId, RuleId, Trigger, slot};

impl<'a> Run<'a> {
    /// Every running or remembered permanent spell at the table.
    pub fn running_spells(&self) -> Vec<RecordId> {
        let lists = self
            .state()
            .present()
            .flat_map(|character| [slot::RUNNING, slot::PERMANENT].map(|slot| self.state().value(character, slot)));
        lists.flat_map(Value::records).collect()
    }

    pub fn is_spell_entry(&self, entry: RecordId) -> bool {
        let kind = self.state()[entry].kind;
        self.program()[self.program()[kind].system].running == kind
    }

    /// The slot of its owner that lists a part or entry.
    pub(super) fn list_of(&self, entry: RecordId) -> usize {
        match self.program()[self.state()[entry].kind].holder {
            _ if self.is_spell_entry(entry) && self.state().value(entry, slot::LENGTH).is_word("permanent") => {
                slot::PERMANENT
            }
            holder => holder.map_or(slot::RUNNING, |(_, field)| self.program()[field].slot),
        }
    }

    pub(super) fn start(
        &mut self,
        owner: RecordId,
        kind: KindId,
        subjects: Value,
        length: Value,
        fields: Vec<(RuleId, Value)>,
        span: Span,
    ) -> Outcome<()> {
        let (program, now, spell) = (self.program(), self.state().clock(), self.machine.frame.spell);
        if length.amount().is_some_and(|length| length < Number::ZERO) {
            return Err(Fault::refused(Problem::new(Code::OutOfRange, format!("nothing can last {length}")).at(span)));
        }
        let due = length.amount().map(|length| now.plus(length).ok_or_else(|| Fault::overflow(span))).transpose()?;
        let (memory, is_spell) = (self.memory()?, program[program[kind].system].running == kind);
        let name = spell.map_or_else(
            || if is_spell { "Improvised spell".into() } else { program[kind].name.spoken().into() },
            |spell| program[spell].name.clone(),
        );
        let entry = self.new_record(kind, name, owner, None);
        let builtin = [
            (slot::SPELL, spell.map_or(Value::None, Value::Sheet)),
            (slot::SUBJECTS, Value::list(subjects.items().iter().cloned())),
            (slot::LENGTH, length),
            (slot::DUE, due.map_or(Value::None, Value::seconds)),
            (slot::BEGAN, Value::seconds(now)),
            (slot::MEMORY, memory),
        ];
        for (slot, value) in
            builtin.into_iter().chain(fields.into_iter().map(|(field, value)| (program[field].slot, value)))
        {
            self.preset(entry, slot, value);
        }
        self.initialise(entry)?;
        let list = self.list_of(entry);
        self.spend_on_adding(owner, list)?;
        self.append(owner, list, Value::Record(entry));
        if is_spell {
            self.machine.frame.running = Some(entry);
        }
        if is_spell && list == slot::RUNNING {
            self.number(entry);
        }
        self.list_changed(entry)
    }

    fn number(&mut self, entry: RecordId) {
        let number =
            Value::whole(self.state().value(WORLD, world::LAST_NUMBER).as_whole().unwrap_or(0).saturating_add(1));
        self.preset(entry, slot::NUMBER, number.clone());
        self.set(WORLD, world::LAST_NUMBER, number);
        self.note(|| Note::Started(entry));
    }

    /// Values that were rolled after the spell started are remembered too.
    pub(super) fn complete_memory(&mut self, entry: RecordId) -> Outcome<()> {
        if self.machine.frame.spell.is_some_and(|spell| !self.program()[spell].handlers.is_empty()) {
            let (memory, own) = (self.memory()?, self.state().value(entry, slot::MEMORY).clone());
            let own = own.items().iter().filter(|pair| matches!(pair.items(), [Value::Text(_), _]));
            self.set(entry, slot::MEMORY, Value::list(memory.items().iter().chain(own).cloned()));
        }
        Ok(())
    }

    /// A permanent spell is remembered only if there is something to end.
    pub(super) fn keep_or_forget(&mut self, entry: RecordId) {
        if !self.state().is_present(entry) || self.state().get(entry, slot::NUMBER).is_some() {
            return;
        }
        if !self.state().changed_by(entry).is_empty()
            || self.summons(entry).next().is_some()
            || self.handlers_of(entry).iter().any(Handler::acts_later)
        {
            self.number(entry);
        } else {
            self.detach(entry);
        }
    }

    /// The spell's choices, and the cast's values that its hooks and effects read.
    fn memory(&mut self) -> Outcome<Value> {
        let Some(sheet) = self.machine.frame.spell.map(|spell| &self.program()[spell]) else { return Ok(Value::None) };
        let read = sheet.handlers.iter().flat_map(|handler| handler.reads.iter().copied());
        let names: indexmap::IndexSet<Word> = sheet.choices.iter().map(|choice| choice.name).chain(read).collect();
        let mut pairs = Vec::new();
        for name in names {
            match self.recall(name) {
                Ok(value) => pairs.push(Value::list([Value::Word(name), value])),
                Err(fault) if fault.kind == FaultKind::Halted => return Err(fault),
                // A script may only happen to use the word, for a value that this cast does not have.
                Err(_) => {}
            }
        }
        Ok(Value::list(pairs))
    }

    /// A script's own pairs are keyed by text, beside the cast's values, which are keyed by word.
    pub fn keep_script_memory(&mut self, entry: RecordId, own: &[Value]) {
        let before = self.state().value(entry, slot::MEMORY);
        let of_the_cast = before.items().iter().filter(|pair| matches!(pair.items(), [Value::Word(_), _]));
        let after = Value::list(of_the_cast.chain(own).cloned());
        if after != *before {
            self.set(entry, slot::MEMORY, after);
        }
    }

    pub(super) fn handlers_of(&self, entry: RecordId) -> &'a [Handler] {
        let spell = self.state().value(entry, slot::SPELL).sheet().filter(|_| self.is_spell_entry(entry));
        spell.map_or(&[], |spell| &self.program()[spell].handlers)
    }

    /// The frame in which an entry's hooks run.
    pub(super) fn frame_of(&self, entry: RecordId) -> Frame {
        let state = self.state();
        Frame {
            caster: state[entry].owner,
            spell: state.value(entry, slot::SPELL).sheet(),
            subject: Some(entry),
            running: self.is_spell_entry(entry).then_some(entry),
            targets: state.value(entry, slot::SUBJECTS).clone(),
            opened: state.journal.len(),
            ..Frame::default()
        }
    }

    /// A spell does not tick for those who have left the table.
    pub(super) fn tick(&mut self, entry: RecordId, handler: &Handler) -> Outcome<()> {
        let mut frame = self.frame_of(entry);
        let present: Vec<_> = frame.targets.records().filter(|&subject| self.state().is_present(subject)).collect();
        let needs_a_target = match handler.body {
            HandlerBody::Script(hook) => self.program()[hook].mentions_target,
            HandlerBody::Once(_) => false,
            HandlerBody::ForEachTarget(_) => true,
        };
        if needs_a_target && present.is_empty() && !frame.targets.items().is_empty() {
            return Ok(());
        }
        frame.targets = Value::list(present.into_iter().map(Value::Record));
        self.nested(frame, |run| run.handle(handler))
    }

    /// Time cannot pass over a spell whose effects the library has lost, and it cannot end with them.
    pub(super) fn check_not_stalled(&self, entry: RecordId) -> Outcome<()> {
        let state = self.state();
        if !state.value(entry, slot::STALLED).is_yes() {
            return Ok(());
        }
        let (name, number) = (&state[entry].name, state.value(entry, slot::NUMBER));
        let message = format!("#{number} {name} is running, and the library no longer has its effects");
        let help = format!("put \"{name}\" back and `reload`, or end it without them: `end {number} hooks=no`");
        Err(Fault::refused(Problem::new(Code::Stalled, message).help(help)))
    }

    /// Runs the spell's handlers for `event`, then the action's.
    #[inline]
    pub(super) fn fire(&mut self, event: &str, reached: Option<Value>) -> Outcome<()> {
        let (program, frame) = (self.program(), &self.machine.frame);
        let of_spell = frame.spell.map_or(&[][..], |spell| &program[spell].handlers);
        let of_action = frame.action.map_or(&[][..], |action| &program[action].handlers);
        for handler in of_spell.iter().chain(of_action) {
            if matches!(&handler.trigger, Trigger::Events(events) if events.iter().any(|own| *own == event)) {
                self.machine.frame.reached.clone_from(&reached);
                let outcome = self.handle(handler);
                self.machine.frame.reached = None;
                outcome?;
            }
        }
        Ok(())
    }

    pub(super) fn handle(&mut self, handler: &Handler) -> Outcome<()> {
        self.machine.reason = handler.reason;
        let outcome = match &handler.body {
            HandlerBody::Script(hook) => match self.engine.itself.upgrade() {
                Some(engine) => self.deeper(|run| run.engine.scripts.run(*hook, engine, run.machine)),
                None => Ok(()),
            },
            HandlerBody::Once(routine) => self.run_nested(routine),
            HandlerBody::ForEachTarget(routine) => {
                let reached = self.contextual(Contextual::Reached)?;
                if reached.items().is_empty() {
                    self.note(|| Note::NoTarget(handler.reason));
                }
                reached.items().iter().try_for_each(|target| self.aimed(target.clone(), |run| run.run_nested(routine)))
            }
        };
        outcome.map_err(|fault| self.blame(fault, handler))
    }

    #[cold]
    pub(super) fn blame(&self, mut fault: Box<Fault>, handler: &Handler) -> Box<Fault> {
        if fault.kind == FaultKind::Halted && fault.problem.code() != Code::Limit
            || fault.problem.code() == Code::HookFailed
        {
            return fault;
        }
        let (program, frame) = (self.program(), &self.machine.frame);
        let reason = &program[handler.reason];
        let owner = program.house_rule(reason.origin).or(frame.spell.map(|spell| program[spell].name.to_string()));
        let mut lead =
            format!("`{}`{} failed", reason.label, owner.map(|owner| format!(" of {owner}")).unwrap_or_default());
        if let (None, Some(entry)) = (frame.action, frame.running) {
            lead += &format!(" at {}", crate::base::value::unit::moment(self.state().clock()));
            let number = self.state().value(entry, slot::NUMBER);
            fault
                .problem
                .set_help(format!("mend the file, or end the spell without its hooks: `end {number} hooks=no`"));
        }
        if fault.problem.marks.is_empty() {
            fault.problem.lead_with(handler.span, None);
        }
        let message = format!("{lead}: {}", fault.problem.words().message);
        let mut code = fault.problem.code();
        if fault.kind != FaultKind::Halted {
            let was_meant = fault.kind == FaultKind::Refused && fault.problem.code() == Code::Refused;
            fault.kind = if was_meant { FaultKind::Refused } else { FaultKind::Failed };
            code = Code::HookFailed;
        }
        fault.problem.reword(code, message);
        fault
    }

    /// Ends an entry. Its hooks run while its summons and bonuses are still there.
    pub fn end(&mut self, entry: RecordId, with_hooks: bool, why: Option<Problem>) -> Outcome<()> {
        if !self.state().is_present(entry) {
            return Ok(());
        }
        if with_hooks {
            self.check_not_stalled(entry)?;
        }
        let at = self.state().clock();
        self.detach(entry);
        self.note(|| Note::Ended { entry, at, why });
        self.nested(self.frame_of(entry), |run| {
            if with_hooks && run.is_spell_entry(entry) {
                run.fire("end", None)?;
            }
            for routine in &run.program()[run.state()[entry].kind].when_ended {
                run.with_this(Value::Record(entry), |run| run.run_nested(routine))?;
            }
            run.machine.reason = crate::ir::ReasonId::ENDED;
            for record in super::remove_changes(run, entry) {
                run.keep_within_limits(record)?;
            }
            run.list_changed(entry)?;
            run.spend(run.state().headcount())?;
            let summons: Vec<_> = run.summons(entry).collect();
            summons.into_iter().try_for_each(|creature| run.dismiss(creature, with_hooks))
        })
    }

    pub(super) fn has_event(handlers: &[Handler], event: Word) -> bool {
        handlers.iter().any(|handler| matches!(&handler.trigger, Trigger::Events(events) if events.contains(&event)))
    }
}
