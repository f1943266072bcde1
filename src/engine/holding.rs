//! The list in which an owner holds a part or entry.

use super::{Eval, Outcome, Run, WORLD};
use crate::base::value::{RecordId, Value};
use crate::ir::slot;

pub(super) struct Holding {
    record: RecordId,
    owner: RecordId,
    pub slot: usize,
    /// A limit may count the list's items.
    moves_limits: bool,
}

impl Holding {
    pub fn of(eval: &Eval, record: RecordId) -> Self {
        let program = eval.program();
        let held = &eval.state()[record];
        let list = program[held.kind].holder.map(|(_, field)| &program[field]);
        let is_permanent = eval.is_spell_entry(record) && eval.state().value(record, slot::LENGTH).is_word("permanent");
        let slot = if is_permanent { slot::PERMANENT } else { list.map_or(slot::RUNNING, |list| list.slot) };
        Self { record, owner: held.owner, slot, moves_limits: list.is_some_and(|list| list.moves_limits) }
    }

    /// Adds a new record. The journal keeps the list as it was, so this is priced by memory.
    pub fn add(&self, run: &mut Run) -> Outcome<()> {
        run.spend(100 + 6 * run.state().value(self.owner, self.slot).items().len())?;
        self.append(run);
        Ok(())
    }

    fn append(&self, run: &mut Run) {
        let earlier = run.state().value(self.owner, self.slot).items().iter().cloned();
        let list = Value::list(earlier.chain([Value::Record(self.record)]));
        run.set(self.owner, self.slot, list);
    }

    pub fn remove(&self, run: &mut Run) {
        run.set(self.record, slot::PRESENT, Value::YesNo(false));
        self.update(run);
    }

    /// Makes the list agree with whether the record is present.
    pub fn update(&self, run: &mut Run) {
        if self.owner == WORLD {
            return;
        }
        let item = Value::Record(self.record);
        let list = run.state().value(self.owner, self.slot).items();
        match (run.state().is_present(self.record), list.contains(&item)) {
            (true, false) => self.append(run),
            (false, true) => {
                run.set(self.owner, self.slot, Value::list(list.iter().filter(|other| **other != item).cloned()))
            }
            _ => {}
        }
    }

    /// For after the record has come or gone.
    pub fn settle_limits(&self, run: &mut Run) -> Outcome<()> {
        if !self.moves_limits {
            return Ok(());
        }
        let journal = &run.state().journal;
        let listed =
            journal.iter().rposition(|change| change.record == self.owner && change.slot as usize == self.slot);
        run.settle_since(self.record, listed.unwrap_or(journal.len()))
    }
}
