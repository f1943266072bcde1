//! Opens a saved game against the library as it is now. What no longer fits is left in the text, and reported.

use super::{FORMAT, Header, Lent, MAGIC, Made, SavedTurn, Set, TABLE_FIELDS};
use crate::engine::{Run, WORLD, world};
use crate::ir::{Role, Sort, slot};
use crate::library::Library;
use crate::tabletop::portable::Finding;
use crate::tabletop::{Report, Table};
use crate::value::{Arithmetic, AssignMode, RecordId, SheetId, Value, Word};
use indexmap::IndexSet;
use rustc_hash::FxHashMap;
use serde::Deserialize;

/// Why a text cannot be opened as a game.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum OpenError {
    /// It is something else.
    #[error("it is not a Spellwright campaign")]
    Unrelated,
    /// It is empty, or stops inside its first line: no game was ever saved in it.
    #[error("nothing was saved in it")]
    Unfinished,
    /// A later release wrote it.
    #[error("it has format {0}, and this release reads format {FORMAT}; upgrade Spellwright to open it")]
    Newer(u32),
    /// A line in it makes no sense.
    #[error("line {line} is damaged: {why}")]
    Damaged {
        /// Counted from 1.
        line: usize,
        /// What is wrong with it.
        why: String,
    },
}

/// What was found on opening a game.
#[derive(Clone, Debug, PartialEq)]
pub struct Recap {
    /// The length of the log.
    pub turns: usize,
    /// The last few turns.
    pub recent: Report,
    /// What play changed that the library no longer has. It is kept, and comes back when they do.
    pub missing: Vec<String>,
    /// How many bytes of the text were whole. Anything after them is a write that was cut short.
    pub whole_bytes: usize,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Travel {
    undo: Option<usize>,
    redo: Option<usize>,
}

struct Restorer<'a> {
    run: Run<'a>,
    known: &'a mut Known,
    /// Made in this turn, and not yet in their owners' lists: which list is known only once their fields are.
    unlisted: Vec<RecordId>,
}

#[derive(Default)]
struct Known {
    /// By `id`; `None` for what could not be made again.
    made: FxHashMap<String, Option<RecordId>>,
    /// The table's first records, by owner, kind and name.
    first: FxHashMap<(RecordId, Word, Word), RecordId>,
    missing: IndexSet<String>,
}

impl Table {
    /// Goes on with a game from [`Table::save`], under a library that may have been edited since.
    pub fn open(library: &Library, text: &str) -> Result<(Self, Recap), OpenError> {
        let mut lines = text.split_inclusive('\n');
        let first = lines.next().unwrap_or_default();
        let opening = format!("{{\"spellwright\":\"{MAGIC}\",");
        if !first.contains('}') && first == text && (opening.starts_with(text) || text.starts_with(&opening)) {
            return Err(OpenError::Unfinished);
        }
        let header = serde_json::from_str::<Header>(first.trim_start_matches('\u{FEFF}'))
            .ok()
            .filter(|header| header.spellwright == MAGIC)
            .ok_or(OpenError::Unrelated)?;
        if header.format > FORMAT {
            return Err(OpenError::Newer(header.format));
        }
        let seed = header.seed.parse().map_err(|_| OpenError::Damaged { line: 1, why: "it has no seed".into() })?;
        let (mut table, mut known, mut whole_bytes) = (Self::new(library, seed), Known::default(), first.len());
        let records = (0..).map(RecordId).zip(&table.machine.state.records).skip(1);
        known.first =
            records.map(|(id, record)| ((record.owner, table.program()[record.kind].name, record.key), id)).collect();
        let mut chosen = Value::None;
        for (index, line) in lines.enumerate() {
            let is_torn = !line.ends_with('\n') && serde_json::from_str::<serde::de::IgnoredAny>(line).is_err();
            if is_torn {
                break;
            }
            table.restore_line(line.trim(), &mut known).map_err(|why| OpenError::Damaged { line: index + 2, why })?;
            whole_bytes += line.len();
            if *table.machine.state.value(WORLD, world::RULES) != chosen {
                chosen = table.machine.state.value(WORLD, world::RULES).clone();
                // If these rules no longer combine, that is reported below, provided that they are still the ones chosen.
                _ = table.switch_rules(table.rules_in_state());
            }
        }
        table.ledger.text = text[..whole_bytes].into();
        table.ledger.handed_over = whole_bytes;
        table.ledger.text.extend((!table.ledger.text.ends_with('\n')).then_some('\n'));
        table.ledger.turns = table.history.turns.len();
        table.settle_in(&mut known.missing);
        let recap = Recap {
            turns: table.history.turns.len(),
            recent: table.log_page(3),
            missing: known.missing.into_iter().collect(),
            whole_bytes,
        };
        Ok((table, recap))
    }

    fn restore_line(&mut self, line: &str, known: &mut Known) -> Result<(), String> {
        let turn = match (serde_json::from_str::<SavedTurn>(line), line) {
            (Ok(turn), _) => turn,
            (_, "") => return Ok(()),
            (Err(error), _) => {
                let Ok(Travel { undo, redo }) = serde_json::from_str(line) else {
                    return Err(error.to_string().replace("at line 1 ", "at "));
                };
                let moved = (0..undo.unwrap_or(0))
                    .try_for_each(|_| self.step_back())
                    .and((0..redo.unwrap_or(0)).try_for_each(|_| self.step_forward()));
                return moved.ok_or("it undoes or redoes more than there is".into());
            }
        };
        if turn.turn != self.history.turns.len() + 1 {
            return Err(format!("turn {} follows turn {}", turn.turn, self.history.turns.len()));
        }
        let (mark, dice) = (self.machine.state.mark(), self.machine.dice.generator.position());
        let mut restorer =
            Restorer { run: Run::new(&self.rulebook.engine, &mut self.machine), known, unlisted: Vec::new() };
        let made: Vec<_> = turn.made.iter().map(|made| restorer.make(made)).collect();
        restorer.unlisted = made.iter().flatten().copied().collect();
        turn.set.iter().try_for_each(|set| restorer.set(set)).ok_or("a value in it makes no sense")?;
        restorer.enlist();
        restorer.clamp(mark);
        for record in (mark.records as u32..self.machine.state.records.len() as u32).map(RecordId) {
            self.ledger.ids.remove(&record);
        }
        self.ledger.ids.extend(
            made.into_iter().zip(turn.made).filter_map(|(record, made)| {
                Some((record.filter(|record| record.0 as usize >= mark.records)?, made.id))
            }),
        );
        self.machine.dice.generator.seek(turn.dice);
        self.commit(turn.command.into(), turn.told.map(String::into_boxed_str), mark, dice);
        Ok(())
    }

    /// Takes up the saved house rules, and brings what play changed within the limits that the library now sets.
    fn settle_in(&mut self, missing: &mut IndexSet<String>) {
        for chosen in self.machine.state.value(WORLD, world::RULES).items() {
            let [Value::Word(system), variants @ ..] = chosen.items() else { continue };
            let known = self.program().system_named(*system).map(|system| &self.program()[system].variants);
            let is_gone = |variant: &&Value| !matches!(variant, Value::Word(name) if known.is_some_and(|known| known.contains_key(name)));
            missing.extend(variants.iter().filter(is_gone).map(|variant| format!("the house rule {variant}")));
        }
        if let Err(trouble) = self.switch_rules(self.rules_in_state()) {
            missing.insert(format!("the chosen house rules ({})", trouble.problem.message));
        }
        for system in self.program().system_ids() {
            missing.extend(self.run().keep_within_limits(system.scene()).err().map(|fault| fault.problem.message));
        }
    }
}

impl Finding for Restorer<'_> {
    fn record(&mut self, address: &[String]) -> Option<RecordId> {
        let mut record = WORLD;
        for pair in address.chunks_exact(2) {
            let (kind, name) = (Word::new(&pair[0]), &pair[1]);
            if kind == "made" {
                record = self
                    .known
                    .made
                    .get(name)
                    .copied()
                    .flatten()
                    .filter(|made| (made.0 as usize) < self.run.state().records.len())?;
                continue;
            }
            let found = self
                .known
                .first
                .get(&(record, kind, Word::new(name)))
                .copied()
                .or_else(|| self.part_of(record, kind, name));
            let owner = if record == WORLD { "the".into() } else { format!("{}'s", self.run.state()[record].name) };
            record = found.or_else(|| self.lose(format!("{owner} {kind} \"{name}\"")))?;
        }
        Some(record)
    }

    fn spell(&mut self, system: &str, name: &str) -> Option<SheetId> {
        let program = self.run.program();
        let found =
            program.system_named(Word::new(system)).and_then(|system| program[system].spells.get(&Word::new(name)));
        found.copied().or_else(|| self.lose(format!("the spell \"{name}\"")))
    }
}

impl Restorer<'_> {
    fn enlist(&mut self) {
        std::mem::take(&mut self.unlisted).into_iter().for_each(|record| self.run.enlist(record));
    }

    /// Brings what a turn set within the limits that the library now has. The text keeps the figure as it was.
    fn clamp(&mut self, mark: crate::engine::Mark) {
        for index in mark.changes..self.run.state().journal.len() {
            let (state, change) = (self.run.state(), &self.run.state().journal[index]);
            if change.record != WORLD {
                let (record, field) =
                    (change.record, self.run.program()[state[change.record].kind].slots[change.slot as usize]);
                self.known.missing.extend(self.run.clamp(record, field).err().map(|fault| fault.problem.message));
            }
        }
    }

    fn lend(&mut self, entry: &[String], thing: &[String], name: &str, lent: &Lent) -> Option<()> {
        let (Some(entry), Some(record)) = (self.record(entry), self.record(thing)) else { return Some(()) };
        let (operator, value) = match lent {
            Lent::Add(bonus) => (Some(Arithmetic::Add), bonus.value(self)?),
            Lent::Set(value) => (None, value.value(self)?),
        };
        (record != WORLD && entry != WORLD && self.run.is_spell_entry(entry)).then(|| self.enlist())?;
        self.run.machine.frame.running = Some(entry);
        let program = self.run.program();
        let field = program
            .field(self.run.state()[record].kind, Word::new(name))
            .filter(|&field| program[field].is_writable() && self.is_of_kind(&value, &program[field].domain.ty));
        let lent = field.and_then(|field| {
            self.run.assign(record, field, operator, value, AssignMode::UntilItEnds, crate::source::Span::NOWHERE).ok()
        });
        lent.or_else(|| self.lose(format!("the {name} of {}", self.run.state()[record].name))).or(Some(()))
    }

    fn lose<T>(&mut self, what: String) -> Option<T> {
        self.known.missing.insert(what);
        None
    }

    fn part_of(&self, owner: RecordId, kind: Word, name: &str) -> Option<RecordId> {
        let (program, state) = (self.run.program(), self.run.state());
        let list = program
            .field(state[owner].kind, kind)
            .filter(|&list| owner != WORLD && matches!(program[list].sort, Sort::Holds(_)))?;
        self.run.part(state.value(owner, program[list].slot), &Value::Text(name.into())).record()
    }

    fn make(&mut self, made: &Made) -> Option<RecordId> {
        let record = self.try_to_make(made);
        self.known.made.insert(made.id.clone(), record);
        record
    }

    fn try_to_make(&mut self, made: &Made) -> Option<RecordId> {
        let program = self.run.program();
        if let Some(from) = &made.from {
            let &sheet =
                program.people.get(&Word::new(from)).or_else(|| self.lose(format!("the creature \"{from}\"")))?;
            return Run::new(self.run.engine, self.run.machine).arrive(sheet, made.name.as_str().into()).ok();
        }
        let (owner, name) = (self.record(made.owner.as_ref()?).filter(|&owner| owner != WORLD)?, Word::new(&made.kind));
        let holds = program
            .field(self.run.state()[owner].kind, name)
            .and_then(|list| if let Sort::Holds(kind) = program[list].sort { Some(kind) } else { None });
        let kind = holds.or_else(|| self.lose(format!("the part `{name}`")))?;
        if program[kind].role == (Role::Part { of_spell: true }) {
            self.spell(program[program[kind].system].name.as_str(), &made.name)?;
        }
        // A part that was added in play may since have been written into the file.
        let written = self.part_of(owner, name, &made.name).filter(|_| program[kind].role != Role::Entry);
        Some(written.unwrap_or_else(|| self.run.new_record(kind, made.name.as_str().into(), owner, None)))
    }

    /// `None` if the line is damaged. A field that is gone, or no longer takes the value, is only reported.
    fn set(&mut self, set: &Set) -> Option<()> {
        let (address, name) = match set {
            Set::To(address, name, _) | Set::Default(address, name) => (address, name),
            Set::Lent(entry, thing, name, lent) => return self.lend(entry, thing, name, lent),
        };
        let program = self.run.program();
        let Some(record) = self.record(address) else { return Some(()) };
        let value = if let Set::To(_, _, value) = set { Some(value.value(self)?) } else { None };
        let slot = if record == WORLD {
            TABLE_FIELDS.iter().position(|field| field == name)?
        } else {
            let field = program.field(self.run.state()[record].kind, Word::new(name)).map(|field| &program[field]);
            let fits = |field: &&crate::ir::Rule| match (&field.sort, &value) {
                (Sort::Field | Sort::Starting, Some(value)) => {
                    field.domain.ty.admits(value) && self.is_of_kind(value, &field.domain.ty)
                }
                (Sort::Kept, Some(value)) => field.is_hidden() || self.is_of_kind(value, &field.domain.ty),
                (sort, _) => matches!(sort, Sort::Field | Sort::Starting | Sort::Kept),
            };
            match field.filter(fits) {
                Some(field) => field.slot,
                None => return self.lose(format!("the {name} of {}", self.run.state()[record].name)).or(Some(())),
            }
        };
        let is_nobody = |value: &Value| value.record().is_some_and(|actor| !self.run.state().is_character(actor));
        if record == WORLD && slot == world::ACTOR && value.as_ref().is_some_and(is_nobody) {
            return None;
        }
        let role = (record != WORLD).then(|| program[self.run.state()[record].kind].role);
        // A summoned creature is away for as long as its spell is.
        let is_stranded = role == Some(Role::Character) && slot == slot::SUMMONED_BY && value == Some(Value::None);
        let (slot, value) = if is_stranded { (slot::PRESENT, Some(Value::YesNo(false))) } else { (slot, value) };
        self.run.machine.state.set(record, slot, value, Default::default());
        if role.is_some() && slot == slot::PRESENT {
            self.enlist();
            self.run.enlist(record);
        }
        if role == Some(Role::Entry) && slot == slot::PRESENT && !self.run.state().is_present(record) {
            self.known.missing.extend(self.run.repay(record).err().map(|fault| fault.problem.message));
        }
        Some(())
    }

    /// The engine trusts the kinds of the records in a field, so a file must not be able to mix them up.
    fn is_of_kind(&self, value: &Value, ty: &crate::ir::Type) -> bool {
        value.items().iter().all(|item| match item {
            Value::Record(record) => *record != WORLD && ty.items().kind == Some(self.run.state()[*record].kind),
            Value::Sheet(sheet) => ty.items().kind == Some(self.run.program()[*sheet].kind),
            Value::List(_) => self.is_of_kind(item, &ty.items()),
            _ => true,
        })
    }
}
