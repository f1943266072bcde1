//! The fast way in for programs: resolve an action once, then perform it with no parsing and no receipt.

use super::Table;
use crate::command::resolve::action;
use crate::command::{self, CommandError, Wanted};
use crate::engine::{Call, Fault, Kept, Linked};
use crate::game::{Last, Turn};
use crate::ir::ActionId;
use crate::query::value::run_for;
use crate::render;
use crate::report::{Datum, Error, ErrorKind};
use std::sync::{Arc, Mutex, PoisonError};

/// An action resolved for one caster at one table.
#[derive(Clone, Debug)]
pub struct Prepared {
    command: Arc<str>,
    epoch: u64,
    call: Call,
    kept: Arc<Mutex<Kept>>,
}

/// An expression resolved for one table, and for the values of one action.
pub struct Reading {
    text: String,
    epoch: u64,
    action: Option<ActionId>,
    locals: usize,
    read: Linked,
}

impl Table {
    /// Resolves an action, such as `cast Shield bonus=2`, for whoever acts now.
    pub fn prepare(&mut self, command: &str) -> Result<Prepared, Error> {
        self.with_text(command, |table, typed| {
            let line = command::parse_action(typed.source.text(), typed.whole(), &table.game)?;
            if let Some(rolls) = line.rolls.span {
                return Err(CommandError::LeftOver.at(rolls).into());
            }
            let call = action::call(table.scope(typed), &line)?;
            Ok(Prepared { command: typed.source.text().into(), epoch: table.game.epoch(), call, kept: Arc::default() })
        })
    }

    /// Performs it with no receipt. It is a turn like any other, and gives the same result as its command.
    /// After an undo or a change of rules it is resolved again, for whoever acts then.
    #[inline]
    pub fn perform(&mut self, prepared: &Prepared) -> Result<(), Error> {
        let call = &prepared.call;
        let is_here = |record| self.game.state().is_present(record);
        let still_holds = prepared.epoch == self.game.epoch()
            && is_here(call.caster)
            && call.subject.is_none_or(is_here)
            && call.targets.records().all(is_here);
        if !still_holds {
            return self.command(&prepared.command).map(drop);
        }
        let mut kept = prepared.kept.lock().unwrap_or_else(PoisonError::into_inner);
        match self.game.perform(call, &mut kept) {
            Ok(extent) => {
                self.history.push(Turn { command: prepared.command.clone(), told: None, extent });
                self.conversation.note_turn();
                self.conversation.last = Last::Action;
                self.conversation.was_refused = false;
                Ok(())
            }
            Err(fault) => {
                self.conversation.last = Last::Nothing;
                self.conversation.was_refused = ErrorKind::of(&fault).is_refusal();
                Err(self.error(*fault))
            }
        }
    }

    /// Resolves an expression, such as `energy` or `Aldric.fatigue`, as `expect` would read it now.
    pub fn reading(&mut self, expression: &str) -> Result<Reading, Error> {
        self.with_text(expression, |table, typed| {
            if typed.source.text().is_empty() {
                return Err(CommandError::Lacks(Wanted::Expression).at(typed.whole()).into());
            }
            let checked = table.scope(typed).value_at(typed.whole())?;
            table.reader().settle_statistics(&checked.value, checked.locals)?;
            let reads_action =
                crate::odds::reads_action(&checked.value) && matches!(table.conversation.last, Last::Action);
            Ok(Reading {
                text: expression.into(),
                epoch: table.game.epoch(),
                action: table.game.frame().action.filter(|_| reads_action),
                locals: checked.locals,
                read: Linked::new(table.game.engine(), &checked.value),
            })
        })
    }

    /// Its value now.
    #[inline]
    pub fn read(&mut self, reading: &Reading) -> Result<Datum, Error> {
        let last = &self.conversation.last;
        let is_stale =
            reading.action.is_some() && (reading.action != self.game.frame().action || !matches!(last, Last::Action));
        if reading.epoch != self.game.epoch() || is_stale {
            return self.value(&reading.text);
        }
        let mut run = run_for(&mut self.game, last, reading.locals);
        let value = match &reading.read {
            Linked::Whole(whole) => whole.get(&mut run).map(Datum::Whole),
            Linked::Flag(yes) => yes.get(&mut run).map(Datum::YesNo),
            Linked::Any(any) => any.get(&mut run).map(|value| Datum::of(&run, &value)),
        };
        value.map_err(|fault| self.error(*fault))
    }

    #[cold]
    fn error(&self, fault: Fault) -> Error {
        Error::of(fault, self.game.library().sources())
    }

    /// The value of an expression, as `expect` would read it.
    pub fn value(&mut self, expression: &str) -> Result<Datum, Error> {
        self.reading(expression).and_then(|reading| self.read(&reading))
    }

    /// Folds the turns since the last save into one, so that memory stays flat over millions of casts.
    /// They can then be undone only together.
    pub fn fold_history(&mut self) {
        if self.history.fold(self.save_log.turns_written(), render::FOLDED_TURNS, &mut self.game) {
            self.conversation.last = Last::Nothing;
        }
    }
}
