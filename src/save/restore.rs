//! Applies one saved turn to the table. What no longer fits is left in the text, and reported.

use super::facts::Facts;
use super::format::{Change, InForce, Made, SavedTurn, Set, TABLE_FIELDS};
use super::known::Known;
use super::losses::{LostChange, LostSpell};
use super::portable::{Finding, Portable};
use crate::base::source::{Sources, Span};
use crate::base::value::{Arithmetic, AssignMode, Measure, Number, RecordId, SheetId, Value, Word};
use crate::engine::{Changes, Mark, Pattern, Run, Stored, Temporary, WORLD, Write, remove_changes, reset, world};
use crate::ir::{Role, RuleId, Sort, Type, rearranged, slot};
use crate::report::Lost;

pub(super) struct Restorer<'a, 't> {
    run: Run<'a>,
    sources: Sources<'a>,
    known: &'a mut Known<'t>,
    facts: &'a mut Facts,
    format: u32,
    /// Made in this turn, and not yet in their owners' lists: which list is known only once their fields are.
    unlisted: Vec<RecordId>,
}

impl Finding for Restorer<'_, '_> {
    fn record(&mut self, address: &[String]) -> Option<RecordId> {
        let mut record = WORLD;
        for pair in address.chunks_exact(2) {
            let kind = Word::new(&pair[0]);
            let name = &pair[1];
            if kind == "made" {
                let made = self.known.made.get(name).copied().flatten();
                record = made.filter(|made| (made.0 as usize) < self.run.state().records.len())?;
                continue;
            }
            let found = self.known.first.get(&(record, kind, Word::new(name))).copied();
            record = found.or_else(|| self.part_of(record, kind, name)).or_else(|| {
                let owner = (record != WORLD).then(|| self.run.state()[record].name.to_string());
                self.lose(Lost::Thing { owner, kind: kind.to_string(), name: name.clone() })
            })?;
        }
        Some(record)
    }

    fn unit(&mut self, name: &str) -> Option<(Number, Measure)> {
        match self.run.program().systems.iter().find_map(|system| system.units.get(&Word::new(name))) {
            Some(&Value::Amount(size, measure)) => Some((size, measure)),
            _ => self.lose(Lost::Thing { owner: None, kind: "unit".into(), name: name.into() }),
        }
    }

    fn spell(&mut self, system: &str, name: &str) -> Option<SheetId> {
        let program = self.run.program();
        let found =
            program.system_named(Word::new(system)).and_then(|system| program[system].spells.get(&Word::new(name)));
        found.copied().or_else(|| self.lose(Lost::Thing { owner: None, kind: "spell".into(), name: name.into() }))
    }
}

impl<'a, 't> Restorer<'a, 't> {
    pub fn new(
        run: Run<'a>,
        sources: Sources<'a>,
        known: &'a mut Known<'t>,
        facts: &'a mut Facts,
        format: u32,
    ) -> Self {
        Self { run, sources, known, facts, format, unlisted: Vec::new() }
    }

    /// The record for each thing that the turn made. `None` if the line is damaged.
    pub fn restore(mut self, turn: &SavedTurn) -> Option<Vec<Option<RecordId>>> {
        let mark = self.run.state().mark();
        self.known.losses.begin_turn(turn.turn);
        let made: Vec<_> = turn.made.iter().map(|made| self.make(made)).collect();
        self.unlisted = made.iter().flatten().copied().collect();
        for set in &turn.set {
            match set {
                Set::To(address, name, value) => self.set(address, name, Some(value))?,
                Set::Default(address, name) => self.set(address, name, None)?,
                Set::Temporary(spell, address, name, change) => {
                    self.change_of_format_1(spell, address, name, change)?
                }
            }
        }
        self.enlist();
        turn.temporary.iter().try_for_each(|in_force| self.put_in_force(in_force))?;
        self.clamp(mark);
        Some(made)
    }

    fn enlist(&mut self) {
        for record in std::mem::take(&mut self.unlisted) {
            self.run.enlist(record);
        }
    }

    /// Brings what a turn set within the limits that the library now has. The text keeps the figure as it was.
    fn clamp(&mut self, mark: Mark) {
        for index in mark.changes..self.run.state().journal.len() {
            let change = &self.run.state().journal[index];
            let record = change.record;
            if record == WORLD {
                continue;
            }
            let field = self.run.program()[self.run.state()[record].kind].slots[change.slot as usize];
            match self.run.clamp(record, field) {
                Ok(false) => {}
                Ok(true) => {
                    let played = self.run.state().journal.last().and_then(|clamping| clamping.other.own());
                    self.known.limited.insert((record, field), played.cloned().unwrap_or_default());
                }
                Err(fault) => _ = self.known.losses.missing.insert(Lost::Limit { why: fault.problem.words().message }),
            }
        }
    }

    fn lose<T>(&mut self, what: Lost) -> Option<T> {
        self.known.losses.missing.insert(what);
        None
    }

    fn lose_field<T>(&mut self, record: RecordId, name: &str) -> Option<T> {
        self.lose(Lost::Field { owner: self.run.state()[record].name.to_string(), field: name.into() })
    }

    fn part_of(&self, owner: RecordId, kind: Word, name: &str) -> Option<RecordId> {
        let program = self.run.program();
        let state = self.run.state();
        let list = program
            .field(state[owner].kind, kind)
            .filter(|&list| owner != WORLD && matches!(program[list].sort, Sort::Holds(_)))?;
        self.run.part(state.value(owner, program[list].slot), &Value::Text(name.into())).record()
    }

    fn make(&mut self, made: &Made) -> Option<RecordId> {
        let record = self.try_to_make(made);
        if let Some(record) = record {
            self.known.renamed.remove(&record);
        }
        self.known.made.insert(made.id.clone(), record);
        if record.is_none() && made.kind == "running" {
            let caster = match made.owner.as_deref() {
                Some([kind, name]) if kind != "made" => Some(name.clone()),
                _ => None,
            };
            let began = self.known.losses.turn;
            let spell = LostSpell { name: made.name.clone(), caster, began, ended: None, changes: Vec::new() };
            self.known.losses.spells.insert(made.id.clone(), spell);
        }
        record
    }

    fn try_to_make(&mut self, made: &Made) -> Option<RecordId> {
        let program = self.run.program();
        if let Some(from) = &made.from {
            let &sheet = program
                .people
                .get(&Word::new(from))
                .or_else(|| self.lose(Lost::Thing { owner: None, kind: "creature".into(), name: from.clone() }))?;
            let name = self.known.name_for(program, self.facts, made, &program[sheet].name);
            return Run::new(self.run.engine, self.run.machine).arrive(&Pattern::Sheet(sheet), name.into(), &[]).ok();
        }
        if let Some(system) = &made.system {
            let found = program.system_named(Word::new(system));
            let system = found
                .or_else(|| self.lose(Lost::Thing { owner: None, kind: "system".into(), name: system.clone() }))?;
            let name = self.known.name_for(program, self.facts, made, &made.name);
            let record = RecordId(self.run.state().records.len() as u32);
            // Its fields follow in the turn, so until then it may lack some that it needs.
            _ = Run::new(self.run.engine, self.run.machine).arrive(
                &Pattern::Blank(program[system].character, "".into()),
                name.into(),
                &[],
            );
            return Some(record);
        }
        let owner = self.record(made.owner.as_ref()?).filter(|&owner| owner != WORLD)?;
        let name = Word::new(&made.kind);
        let holds = program
            .field(self.run.state()[owner].kind, name)
            .and_then(|list| if let Sort::Holds(kind) = program[list].sort { Some(kind) } else { None });
        let kind = holds.or_else(|| self.lose(Lost::Kind { name: name.to_string() }))?;
        if program[kind].role == (Role::Part { of_spell: true }) {
            self.spell(program[program[kind].system].name.as_str(), &made.name)?;
        }
        // A part that was added in play may since have been written into the file.
        let written = self.part_of(owner, name, &made.name).filter(|_| program[kind].role != Role::Entry);
        Some(written.unwrap_or_else(|| self.run.new_record(kind, made.name.as_str().into(), owner, None)))
    }

    /// `None` if the line is damaged. A field that is gone, or no longer takes the value, is only reported.
    fn set(&mut self, address: &[String], name: &str, saved: Option<&Portable>) -> Option<()> {
        let Some(record) = self.record(address) else {
            let turn = self.known.losses.turn;
            if let Some(spell) = self.known.losses.spell_at(address).filter(|_| name == "is present") {
                spell.ended = Some(turn);
            }
            return Some(());
        };
        let is_entry = record != WORLD && self.run.program()[self.run.state()[record].kind].role == Role::Entry;
        if let Some(Portable::Spell(system, spell)) = saved.filter(|_| is_entry && name == "spell") {
            self.follow_spell(record, system, spell);
            return Some(());
        }
        let value = match saved {
            Some(saved) => Some(saved.value(self)?),
            None => None,
        };
        if record == WORLD {
            return self.set_on_table(name, value);
        }
        let Some(field) = self.field_taking(record, name, value.as_ref()) else { return Some(()) };
        let value = value.map(|value| rearranged(&self.run.program()[field].domain.ty, value));
        let slot = self.run.program()[field].slot;
        let role = self.run.program()[self.run.state()[record].kind].role;
        if !self.known.limited.is_empty() {
            self.known.limited.swap_remove(&(record, field));
        }
        match (role, slot, value) {
            // A summoned creature is away for as long as its spell is.
            (Role::Character, slot::SUMMONED_BY, Some(Value::None)) => {
                self.store(record, slot::PRESENT, Some(Value::YesNo(false)));
            }
            (Role::Character, slot::SUMMONED_BY, Some(Value::Record(entry))) => {
                self.known.summoners.insert(entry);
                self.store(record, slot, Some(Value::Record(entry)));
            }
            (.., Some(shown)) if self.format == 1 => self.shown_in_format_1(record, field, shown),
            (.., value) => self.store(record, slot, value.or_else(|| reset::on_sheet(&self.run, record, slot))),
        }
        if slot == slot::PRESENT {
            self.enlist();
            self.run.enlist(record);
        }
        if slot == slot::PRESENT && role == Role::Entry && !self.run.state().is_present(record) {
            self.end(record);
        }
        Some(())
    }

    /// The text says nothing of a summoned creature that the library lacked when its spell ended.
    fn end(&mut self, entry: RecordId) {
        remove_changes(&mut self.run, entry);
        if !self.known.summoners.contains(&entry) {
            return;
        }
        for creature in self.run.summons(entry).collect::<Vec<_>>() {
            self.store(creature, slot::PRESENT, Some(Value::YesNo(false)));
        }
    }

    fn store(&mut self, record: RecordId, slot: usize, own: Option<Value>) {
        let stored = self.run.state().stored(record, slot).with_own(own);
        self.run.machine.state.set(record, slot, stored, Default::default());
    }

    fn set_on_table(&mut self, name: &str, value: Option<Value>) -> Option<()> {
        let slot = TABLE_FIELDS.iter().position(|field| *field == name)?;
        let named = value.as_ref().and_then(Value::record);
        if slot == world::ACTOR && named.is_some_and(|actor| !self.run.state().is_character(actor)) {
            return None;
        }
        self.store(WORLD, slot, value);
        Some(())
    }

    fn field_taking(&mut self, record: RecordId, name: &str, value: Option<&Value>) -> Option<RuleId> {
        let program = self.run.program();
        let fits = |&field: &RuleId| {
            let rule = &program[field];
            let ty = &program[field].domain.ty;
            match (&rule.sort, value) {
                (Sort::Field | Sort::Starting, Some(value)) => ty.admits(value) && self.is_of_kind(value, ty),
                (Sort::Kept, Some(value)) => rule.is_hidden() || self.is_of_kind(value, ty),
                (sort, _) => matches!(sort, Sort::Field | Sort::Starting | Sort::Kept),
            }
        };
        match (program.field(self.run.state()[record].kind, Word::new(name)), value) {
            (Some(field), _) if fits(&field) => Some(field),
            (Some(field), Some(value)) if program[field].is_writable() => {
                let owner = self.run.state()[record].name.to_string();
                self.lose(Lost::Value { owner, field: name.into(), value: self.run.written(value) })
            }
            _ => self.lose_field(record, name),
        }
    }

    /// Gives an entry its spell: the one of that name, or the one that it has been renamed to.
    fn follow_spell(&mut self, entry: RecordId, system: &str, name: &str) {
        let program = self.run.program();
        let own = program[self.run.state()[entry].kind].system;
        let named = program[own].spells.get(&Word::new(name)).copied();
        let spell = named.or_else(|| self.facts.renamed(program, self.sources, own, name));
        self.store(entry, slot::SPELL, Some(spell.map_or(Value::None, Value::Sheet)));
        match (named, spell) {
            (Some(_), _) => {}
            (None, Some(spell)) => {
                let record = &mut self.run.machine.state.records[entry.0 as usize];
                record.key = program[spell].key;
                self.known.renamed.insert(entry, std::mem::replace(&mut record.name, program[spell].name.clone()));
            }
            (None, None) => {
                self.lose::<()>(Lost::Thing { owner: None, kind: "spell".into(), name: name.into() });
                if self.run.is_spell_entry(entry) && self.facts.acted_later(system, name) {
                    self.store(entry, slot::STALLED, Some(Value::YesNo(true)));
                }
            }
        }
    }

    /// The record and field that a spell changes until it ends, if the library still has them.
    fn changeable(&mut self, address: &[String], name: &str) -> Option<(RecordId, RuleId)> {
        let program = self.run.program();
        let record = self.record(address).filter(|&record| record != WORLD)?;
        let kind = self.run.state()[record].kind;
        let is_due = |field: RuleId| program[kind].role == Role::Entry && program[field].slot == slot::DUE;
        let field =
            program.field(kind, Word::new(name)).filter(|&field| program[field].is_writable() && !is_due(field));
        Some((record, field.or_else(|| self.lose_field(record, name))?))
    }

    fn running_spell(&mut self, address: &[String]) -> Option<RecordId> {
        let is_running =
            |run: &Run, entry| entry != WORLD && run.is_spell_entry(entry) && run.state().is_present(entry);
        self.record(address).filter(|&entry| is_running(&self.run, entry))
    }

    fn note_lost_change(&mut self, spell: &[String], record: RecordId, field: RuleId, added: Number) {
        let turn = self.known.losses.turn;
        let place = self.run.place_name(record, field);
        if let Some(spell) = self.known.losses.spell_at(spell) {
            spell.changes.push(LostChange { turn, record, field, place, added });
        }
    }

    fn read_change(&mut self, change: &Change) -> Option<(Option<Arithmetic>, Value)> {
        Some(match change {
            Change::Add(value) => (Some(Arithmetic::Add), value.value(self)?),
            Change::Take(value) => (Some(Arithmetic::Subtract), value.value(self)?),
            Change::Set(value) => (None, value.value(self)?),
        })
    }

    /// The changes of spells that the line does not name stay: their casters were missing when it was written.
    fn put_in_force(&mut self, InForce(address, name, saved): &InForce) -> Option<()> {
        let Some((record, field)) = self.changeable(address, name) else { return Some(()) };
        let rule = &self.run.program()[field];
        let stored = self.run.state().stored(record, rule.slot).clone();
        let mut kept = stored.changes().0;
        let mut named = Vec::new();
        for (spell_address, change) in saved {
            let Some(spell) = self.running_spell(spell_address) else {
                self.note_lost_change(spell_address, record, field, Number::ZERO);
                continue;
            };
            kept.retain(|earlier| earlier.spell != spell);
            let Some(change) = change else { continue };
            let (operator, value) = self.read_change(change)?;
            let ty = &rule.domain.ty;
            match (ty.admits(&value) || operator.is_some() && ty.items().admits(&value)) && self.is_of_kind(&value, ty)
            {
                true => named.push(Temporary { spell, operator, value }),
                false => _ = self.lose_field::<()>(record, name),
            }
        }
        kept.extend(named);
        let stored = Stored::new(stored.own().cloned(), Changes(kept));
        self.run.machine.state.set(record, rule.slot, stored, Default::default());
        Some(())
    }

    /// Format 1 saved each temporary change as it was made.
    fn change_of_format_1(&mut self, spell: &[String], address: &[String], name: &str, change: &Change) -> Option<()> {
        let Some((record, field)) = self.changeable(address, name) else { return Some(()) };
        let (operator, value) = self.read_change(change)?;
        let Some(entry) = self.running_spell(spell) else {
            self.note_lost_change(spell, record, field, operator.and(value.amount()).unwrap_or(Number::ZERO));
            return Some(());
        };
        self.enlist();
        let fits = self.is_of_kind(&value, &self.run.program()[field].domain.ty);
        let write = Write { record, field, operator, value, mode: AssignMode::UntilItEnds, span: Span::NOWHERE };
        self.run.machine.frame.running = Some(entry);
        if !fits || self.write_for_anyone(write).is_none() {
            self.lose_field::<()>(record, name);
        }
        Some(())
    }

    /// Format 1 saved what a field showed, with the changes in force added in.
    fn shown_in_format_1(&mut self, record: RecordId, field: RuleId, mut shown: Value) {
        let slot = self.run.program()[field].slot;
        if let Value::Amount(amount, _) = &mut shown {
            *amount =
                self.known.losses.added_to(record, field).and_then(|added| amount.minus(added)).unwrap_or(*amount);
        }
        let stored = self.run.state().stored(record, slot).clone();
        let mut changes = stored.changes();
        let added_since = changes.0.iter().rev().take_while(|change| change.operator.is_some());
        let beneath = added_since.fold(shown.clone(), |beneath, change| {
            Arithmetic::Subtract.apply(&beneath, &change.value).unwrap_or(beneath)
        });
        let stored = match changes.last_replacement() {
            // In that format, what was done to a replacement ended with it.
            Some(replacement) => {
                *replacement = beneath;
                Stored::new(stored.own().cloned(), changes)
            }
            None if stored.temporaries().is_empty() => Stored::Own(shown),
            None => {
                let write = Write {
                    record,
                    field,
                    operator: None,
                    value: shown,
                    mode: AssignMode::Clamped,
                    span: Span::NOWHERE,
                };
                if self.write_for_anyone(write).is_none() {
                    self.lose_field::<()>(record, self.run.program()[field].name.as_str());
                }
                return;
            }
        };
        self.run.machine.state.set(record, slot, stored, Default::default());
    }

    /// Play does not write to someone who is away, but a turn that is read again may have.
    fn write_for_anyone(&mut self, write: Write) -> Option<()> {
        self.run.machine.frame.caster = self.run.state().head_of(write.record);
        self.run.assign(write).ok()
    }

    /// The engine trusts the kinds of the records in a field, so a file must not be able to mix them up.
    fn is_of_kind(&self, value: &Value, ty: &Type) -> bool {
        value.items().iter().all(|item| match item {
            Value::Record(record) => *record != WORLD && ty.items().kind == Some(self.run.state()[*record].kind),
            Value::Sheet(sheet) => ty.items().kind == Some(self.run.program()[*sheet].kind),
            Value::List(_) => self.is_of_kind(item, &ty.items()),
            _ => true,
        })
    }
}
