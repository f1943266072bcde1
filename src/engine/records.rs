//! Making and removing characters and their parts.

use super::{Fault, Note, Outcome, Record, Run, Stored, WORLD, world};
use crate::base::code::Code;
use crate::base::limits;
use crate::base::problem::Problem;
use crate::base::source::Span;
use crate::base::value::{RecordId, SheetId, Value, Word};
use crate::ir::{KindId, Role, RuleId, Sort, Written, slot};
use std::sync::Arc;

impl Run<'_> {
    /// Sets the table: the world, each scene, and every character. Returns what is wrong with their sheets.
    pub fn lay_table(&mut self) -> Vec<Problem> {
        let program = self.program();
        let world = Record {
            kind: KindId(0),
            name: "".into(),
            key: Word::new(""),
            owner: WORLD,
            sheet: None,
            fields: vec![Stored::Default; world::SLOTS].into(),
        };
        self.machine.state.push(world);
        for system in &program.systems {
            self.new_record(system.scene, system.name.as_str().into(), WORLD, None);
        }
        for &sheet in program.people.values().filter(|&&sheet| program[sheet].at_table) {
            self.copy_sheet(sheet, program[sheet].name.clone(), WORLD);
        }
        let mut problems = Vec::new();
        for record in (1..self.state().records.len() as u32).map(RecordId) {
            problems.extend(Run::new(self.engine, self.machine).initialise(record).err().map(|fault| fault.problem));
        }
        // A creature's sheet is checked the same way, on a copy that is thrown away.
        let mark = self.state().mark();
        for &sheet in program.people.values().filter(|&&sheet| !program[sheet].at_table) {
            problems.extend(
                Run::new(self.engine, self.machine)
                    .arrive(sheet, program[sheet].name.clone())
                    .err()
                    .map(|fault| fault.problem),
            );
            self.machine.state.roll_back(mark);
        }
        self.machine.state.journal.clear();
        problems
    }

    pub fn new_record(&mut self, kind: KindId, name: Arc<str>, owner: RecordId, sheet: Option<SheetId>) -> RecordId {
        let mut fields: Box<[_]> = vec![Stored::Default; self.program()[kind].slots.len()].into();
        fields[slot::PRESENT] = Stored::Own(Value::YesNo(true));
        let key = sheet
            .filter(|&sheet| self.program()[sheet].name == name)
            .map_or_else(|| Word::new(&name), |sheet| self.program()[sheet].key);
        self.machine.state.push(Record { kind, key, name, owner, sheet, fields })
    }

    /// For a record made in this transaction only.
    pub fn preset(&mut self, record: RecordId, slot: usize, value: Value) {
        self.machine.state.records[record.0 as usize].fields[slot] = Stored::Own(value);
    }

    fn copy_sheet(&mut self, sheet: SheetId, name: Arc<str>, owner: RecordId) -> RecordId {
        let program = self.program();
        let record = self.new_record(program[sheet].kind, name, owner, Some(sheet));
        for setting in &program[sheet].settings {
            let Written::Constant(value) = &setting.written else { continue };
            let value = match program[program[program[sheet].kind].slots[setting.slot]].sort {
                Sort::Holds(_) => {
                    let parts = value.items().iter().filter_map(Value::sheet);
                    Value::list(
                        parts.map(|part| Value::Record(self.copy_sheet(part, program[part].name.clone(), record))),
                    )
                }
                _ => value.clone(),
            };
            self.preset(record, setting.slot, value);
        }
        record
    }

    /// Fills the fields that start at something, and checks what was written against its limits.
    pub(super) fn initialise(&mut self, record: RecordId) -> Outcome<()> {
        let program = self.program();
        for &field in &program[self.state()[record].kind].slots {
            let rule = &program[field];
            if rule.sort == Sort::Starting && self.state().get(record, rule.slot).is_none() {
                let value = self.get(&Value::Record(record), field)?;
                self.preset(record, rule.slot, value);
            }
            if rule.is_writable()
                && let Some(value) = self.state().get(record, rule.slot).cloned()
                && let Some(allowed) =
                    self.with_this(Value::Record(record), |run| run.objection(&rule.domain, &value))?
            {
                let sheet = self.state()[record].sheet.map(|sheet| &program[sheet]);
                let span = sheet
                    .map_or(Span::NOWHERE, |sheet| sheet.setting(rule.slot).map_or(sheet.span, |setting| setting.span));
                let message =
                    format!("{} is {}, and must be {allowed}", self.place_name(record, field), self.written(&value));
                let problem = Problem::new(Code::OutOfRange, message).at(span);
                let limit =
                    rule.domain.high.as_ref().and_then(|high| high.expr.rule()).map(|limit| program[limit].name);
                return Err(Fault::refused(
                    problem.maybe_help(limit.map(|limit| format!("its upper limit is `{limit}`"))),
                ));
            }
        }
        Ok(())
    }

    pub fn arrive(&mut self, sheet: SheetId, name: Arc<str>) -> Outcome<RecordId> {
        let creature = self.copy_sheet(sheet, name, WORLD);
        // Through the journal, so that rules reading the state as it was do not see the newcomer.
        self.machine.state.records[creature.0 as usize].fields[slot::PRESENT] = Stored::Default;
        self.set(creature, slot::PRESENT, Value::YesNo(true));
        for record in (creature.0..self.state().records.len() as u32).map(RecordId) {
            self.spend(100)?;
            self.initialise(record)?;
        }
        Ok(creature)
    }

    /// Brings copies of a sheet to the table, under the lowest free numbers.
    pub fn add_creatures(&mut self, sheet: SheetId, count: usize) -> Outcome<Vec<RecordId>> {
        let program = self.program();
        self.spend(self.state().headcount() / 8)?;
        let is_added = |record: &Record| record.sheet.is_none_or(|sheet| program[sheet].name != record.name);
        if self.state().present().filter(|&creature| is_added(&self.state()[creature])).count().saturating_add(count)
            > limits::CREATURES
        {
            return Err(Fault::failed(Problem::new(
                Code::Limit,
                format!("play may add at most {} creatures to the table", limits::CREATURES),
            )));
        }
        let stem = format!("{} ", program[sheet].key);
        let numbered =
            self.state().present().map(|character| self.state()[character].key).chain(program.people.keys().copied());
        let taken: rustc_hash::FxHashSet<usize> =
            numbered.filter_map(|key| key.as_str().strip_prefix(&stem)?.parse().ok()).collect();
        let numbers = (1..).filter(|number| !taken.contains(number)).take(count);
        let creatures = numbers
            .map(|number| self.arrive(sheet, format!("{} {number}", program[sheet].name).into()))
            .collect::<Outcome<Vec<_>>>()?;
        let reason = self.machine.reason;
        creatures.iter().for_each(|&creature| self.note(|| Note::Joined(creature, reason)));
        Ok(creatures)
    }

    /// Adds a creature that is the caster's, and leaves when the running spell ends.
    pub fn summon(&mut self, sheet: SheetId) -> Outcome<RecordId> {
        let creature = self.add_creatures(sheet, 1)?[0];
        self.preset(creature, slot::SUMMONER, Value::Record(self.machine.frame.caster));
        if let Some(entry) = self.machine.frame.running.filter(|&entry| self.state().is_present(entry)) {
            self.preset(creature, slot::SUMMONED_BY, Value::Record(entry));
        }
        Ok(creature)
    }

    /// A character leaves the table, and the spells that they cast end.
    pub fn dismiss(&mut self, character: RecordId, with_hooks: bool) -> Outcome<()> {
        if !self.state().is_present(character) {
            return Ok(());
        }
        self.set(character, slot::PRESENT, Value::YesNo(false));
        self.note(|| Note::Left(character));
        if self.state().value(WORLD, world::ACTOR).record() == Some(character) {
            self.set(WORLD, world::ACTOR, Value::None);
        }
        for record in self.family(character) {
            if self.program()[self.state()[record].kind].role == Role::Entry {
                self.end(record, with_hooks, None)?;
            }
        }
        Ok(())
    }

    pub fn bring_back(&mut self, character: RecordId) -> Outcome<()> {
        self.set(character, slot::PRESENT, Value::YesNo(true));
        self.keep_within_limits(character)
    }

    pub fn set_world(&mut self, slot: usize, value: Value) {
        self.set(WORLD, slot, value);
    }

    /// The journal keeps the list as it was, so this is priced by memory.
    pub(super) fn spend_on_adding(&mut self, record: RecordId, slot: usize) -> Outcome<()> {
        self.spend(100 + 6 * self.state().value(record, slot).items().len())
    }

    pub fn append(&mut self, record: RecordId, slot: usize, item: Value) {
        let list = Value::list(self.state().value(record, slot).items().iter().cloned().chain([item]));
        self.set(record, slot, list);
    }

    pub(super) fn detach(&mut self, record: RecordId) {
        self.set(record, slot::PRESENT, Value::YesNo(false));
        self.enlist(record);
    }

    /// Makes its owner's list agree with whether a part or entry is present.
    pub fn enlist(&mut self, record: RecordId) {
        let owner = self.state()[record].owner;
        if owner == WORLD {
            return;
        }
        let (slot, item) = (self.list_of(record), Value::Record(record));
        let list = self.state().value(owner, slot).items();
        match (self.state().is_present(record), list.contains(&item)) {
            (true, false) => self.append(owner, slot, item),
            (false, true) => self.set(owner, slot, Value::list(list.iter().filter(|other| **other != item).cloned())),
            _ => {}
        }
    }

    /// Gives a character a part that their sheet does not have.
    pub fn add_part(
        &mut self,
        owner: RecordId,
        kind: KindId,
        name: &Value,
        fields: Vec<(RuleId, Value)>,
    ) -> Outcome<RecordId> {
        let program = self.program();
        let (declared, shown) = (&program[kind], self.name_of(name));
        let refuse = |message: String| Err(Fault::refused(Problem::new(Code::NewPart, message)));
        let list = declared.holder.map_or(0, |(_, field)| program[field].slot);
        self.spend_on_adding(owner, list)?;
        let spell = self.key_of(name).and_then(|key| program[declared.system].spells.get(&key));
        let is_missing = |field: &&RuleId| {
            program[**field].is_writable()
                && program[**field].body.is_none()
                && fields.iter().all(|own| own.0 != **field)
        };
        if self.part(self.state().value(owner, list), name) != Value::None {
            return refuse(format!("{} already has {} \"{shown}\"", self.state()[owner].name, declared.name));
        } else if let Some(&missing) = declared.slots.iter().find(is_missing) {
            return refuse(format!("a new {} needs its `{}`", declared.name, program[missing].name));
        }
        let part = match (declared.role, spell) {
            (Role::Part { of_spell: true }, None) => return refuse(format!("there is no spell called \"{shown}\"")),
            (Role::Part { of_spell: true }, Some(&spell)) => {
                let part = self.new_record(kind, program[spell].name.clone(), owner, None);
                self.preset(part, slot::SPELL, Value::Sheet(spell));
                part
            }
            _ => self.new_record(kind, shown.into(), owner, None),
        };
        fields.into_iter().for_each(|(field, value)| self.preset(part, program[field].slot, value));
        self.append(owner, list, Value::Record(part));
        self.initialise(part)?;
        self.list_changed(part)?;
        let reason = self.machine.reason;
        self.note(|| Note::Joined(part, reason));
        Ok(part)
    }
}
