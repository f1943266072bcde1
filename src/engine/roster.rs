//! Who is at the table: their coming and going.

use super::records::NewRecord;
use super::{Fault, LimitError, Note, Outcome, Record, Run, Stored, WORLD, world};
use crate::base::limits;
use crate::base::problem::Problem;
use crate::base::value::{RecordId, SheetId, Value, Word};
use crate::ir::{KindId, Program, Role, RuleId, slot};
use rustc_hash::FxHashSet;
use std::sync::Arc;

/// What a newcomer is made from.
#[derive(Clone)]
pub(crate) enum Pattern {
    Sheet(SheetId),
    /// A system's defaults, and what they are called.
    Blank(KindId, Arc<str>),
}

pub(crate) struct Newcomers {
    pub pattern: Pattern,
    pub count: usize,
    /// One alone has just this name. Several have it before their numbers.
    pub name: Option<Arc<str>>,
    /// In place of the pattern's own.
    pub fields: Vec<(RuleId, Value)>,
}

pub(crate) struct Roster<'r, 'a> {
    run: &'r mut Run<'a>,
    program: &'a Program,
}

impl<'r, 'a> Roster<'r, 'a> {
    pub fn new(run: &'r mut Run<'a>) -> Self {
        Self { program: run.program(), run }
    }

    pub(super) fn lay_table(&mut self) -> Vec<Problem> {
        let program = self.program;
        let fields = vec![Stored::Default; world::SLOTS].into();
        let world = Record {
            kind: KindId(0),
            name: "".into(),
            key: Word::new(""),
            owner: WORLD,
            is_character: false,
            sheet: None,
            fields,
        };
        self.run.machine.state.push(world);
        for system in &program.systems {
            NewRecord::blank(self.run, system.scene, system.name.as_str().into(), WORLD, None);
        }
        for &sheet in program.people.values().filter(|&&sheet| program[sheet].at_table) {
            NewRecord::from_sheet(self.run, sheet, program[sheet].name.clone(), WORLD);
        }
        let mut problems = Vec::new();
        self.run.machine.is_laying_table = true;
        for record in (1..self.run.state().records.len() as u32).map(RecordId) {
            self.run.machine.reset();
            if let Err(fault) = NewRecord(record).initialise(self.run) {
                problems.push(fault.problem);
            }
        }
        self.run.machine.is_laying_table = false;
        // A creature's sheet is checked the same way, on a copy that is thrown away.
        let mark = self.run.state().mark();
        for &sheet in program.people.values().filter(|&&sheet| !program[sheet].at_table) {
            self.run.machine.reset();
            if let Err(fault) = self.arrive(&Pattern::Sheet(sheet), program[sheet].name.clone(), &[]) {
                problems.push(fault.problem);
            }
            self.run.machine.state.roll_back(mark);
        }
        self.run.machine.state.journal.clear();
        problems
    }

    pub(super) fn arrive(
        &mut self,
        pattern: &Pattern,
        name: Arc<str>,
        fields: &[(RuleId, Value)],
    ) -> Outcome<RecordId> {
        let new = match *pattern {
            Pattern::Sheet(sheet) => NewRecord::from_sheet(self.run, sheet, name, WORLD),
            Pattern::Blank(kind, _) => NewRecord::blank(self.run, kind, name, WORLD, None),
        };
        new.fill(self.run, fields.to_vec());
        let creature = new.0;
        // Through the journal, so that rules reading the state as it was do not see the newcomer.
        self.run.machine.state.records[creature.0 as usize].fields[slot::PRESENT] = Stored::Default;
        self.run.set(creature, slot::PRESENT, Value::YesNo(true));
        for record in (creature.0..self.run.state().records.len() as u32).map(RecordId) {
            self.run.spend(100)?;
            NewRecord(record).initialise(self.run)?;
        }
        Ok(creature)
    }

    /// Brings copies to the table, under the lowest free numbers.
    pub(super) fn add_creatures(&mut self, newcomers: &Newcomers) -> Outcome<Vec<RecordId>> {
        let program = self.program;
        let &Newcomers { ref pattern, count, ref name, ref fields } = newcomers;
        if let &Pattern::Blank(kind, _) = pattern {
            super::records::check_complete(program, kind, fields)
                .map_err(|refusal| Fault::refused(Problem::of(refusal)))?;
        }
        self.run.spend(self.run.state().headcount() / 8)?;
        let state = self.run.state();
        let is_added = |record: &Record| record.sheet.is_none_or(|sheet| program[sheet].name != record.name);
        let added = state.present().filter(|&creature| is_added(&state[creature])).count();
        if added.saturating_add(count) > limits::CREATURES {
            return Err(Fault::failed(Problem::of(LimitError::Creatures)));
        }
        let called = name.as_ref().unwrap_or(match pattern {
            Pattern::Sheet(sheet) => &program[*sheet].name,
            Pattern::Blank(_, name) => name,
        });
        let stem = format!("{} ", Word::new(called));
        let keys = state.present().map(|character| state[character].key).chain(program.people.keys().copied());
        let taken: FxHashSet<usize> = keys.filter_map(|key| key.as_str().strip_prefix(&stem)?.parse().ok()).collect();
        let reason = self.run.machine.reason;
        let mut creatures = Vec::new();
        for number in (1..).filter(|number| !taken.contains(number)).take(count) {
            let own_name = name.clone().filter(|_| count == 1).unwrap_or_else(|| format!("{called} {number}").into());
            let creature = self.arrive(pattern, own_name, fields)?;
            self.run.machine.note(|| Note::Joined(creature, reason));
            creatures.push(creature);
        }
        Ok(creatures)
    }

    /// Adds a creature that is the caster's, and leaves when the running spell ends.
    #[cfg(feature = "hooks")]
    pub fn summon(&mut self, sheet: SheetId) -> Outcome<RecordId> {
        let creature = self.add_creatures(&Newcomers {
            pattern: Pattern::Sheet(sheet),
            count: 1,
            name: None,
            fields: Vec::new(),
        })?[0];
        self.run.preset(creature, slot::SUMMONER, Value::Record(self.run.machine.frame.caster));
        if let Some(entry) = self.run.machine.frame.running.filter(|&entry| self.run.state().is_present(entry)) {
            self.run.preset(creature, slot::SUMMONED_BY, Value::Record(entry));
        }
        Ok(creature)
    }

    /// A character leaves the table, and the spells that they cast end.
    pub(super) fn dismiss(&mut self, character: RecordId, with_hooks: bool) -> Outcome<()> {
        if !self.run.state().is_present(character) {
            return Ok(());
        }
        self.run.set(character, slot::PRESENT, Value::YesNo(false));
        self.run.machine.note(|| Note::Left(character));
        if self.run.state().value(WORLD, world::ACTOR).record() == Some(character) {
            self.run.set(WORLD, world::ACTOR, Value::None);
        }
        for record in self.run.family(character) {
            if self.program[self.run.state()[record].kind].role == Role::Entry {
                self.run.end(record, with_hooks, None)?;
            }
        }
        Ok(())
    }

    pub(super) fn bring_back(&mut self, character: RecordId) -> Outcome<()> {
        self.run.set(character, slot::PRESENT, Value::YesNo(true));
        self.run.keep_within_limits(character)
    }
}
