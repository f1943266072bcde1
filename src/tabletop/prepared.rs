//! The fast way in for programs: resolve an action once, then perform it with no parsing and no receipt.

use super::line::Line;
use super::{Datum, Error, Last, Report, Table};
use crate::base::value::Value;
use crate::engine::{Call, Linked};
use crate::ir::ActionId;
use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

pub(super) fn next_epoch() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(0);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

/// An action built from parts, so that no name or value can be mistaken for part of the command.
#[derive(Clone, Debug)]
pub struct Action {
    name: String,
    spell: Option<String>,
    targets: Vec<String>,
    options: Vec<(String, Datum)>,
    rolls: Vec<crate::base::dice::Shown>,
}

impl Action {
    /// An action of the system, such as `cast`.
    pub fn new(name: &str) -> Self {
        Self { name: name.into(), spell: None, targets: Vec::new(), options: Vec::new(), rolls: Vec::new() }
    }

    /// Its spell.
    pub fn spell(self, name: &str) -> Self {
        Self { spell: Some(name.into()), ..self }
    }

    /// Adds a target.
    pub fn on(mut self, target: &str) -> Self {
        self.targets.push(target.into());
        self
    }

    /// Sets an option. Give a word, a fraction or a figure with a unit as a [`Datum::Word`].
    pub fn option(mut self, name: &str, value: impl Into<Datum>) -> Self {
        self.options.push((name.into(), value.into()));
        self
    }

    /// Adds what real dice showed.
    pub fn rolled(mut self, shown: crate::base::dice::Shown) -> Self {
        self.rolls.push(shown);
        self
    }
}

impl From<i64> for Datum {
    fn from(whole: i64) -> Self {
        Self::Whole(whole)
    }
}

impl From<bool> for Datum {
    fn from(yes: bool) -> Self {
        Self::YesNo(yes)
    }
}

fn quoted(text: &str) -> String {
    Value::Text(text.into()).to_string()
}

fn typed(datum: &Datum) -> String {
    match datum {
        Datum::Text(text) => quoted(text),
        Datum::Word(word) => word.replace(['=', '"'], ""),
        Datum::List(items) => format!("[{}]", items.iter().map(typed).collect::<Vec<_>>().join(", ")),
        plain => plain.to_string(),
    }
}

/// As a command.
impl fmt::Display for Action {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.name)?;
        self.spell.iter().try_for_each(|spell| write!(f, " {}", quoted(spell)))?;
        self.targets
            .iter()
            .enumerate()
            .try_for_each(|(index, target)| write!(f, "{} {}", if index == 0 { " on" } else { "," }, quoted(target)))?;
        self.options.iter().try_for_each(|(name, value)| write!(f, " {name}={}", typed(value)))?;
        self.rolls
            .iter()
            .enumerate()
            .try_for_each(|(index, roll)| write!(f, "{} {roll}", if index == 0 { " rolled" } else { "," }))
    }
}

/// An action resolved for one caster at one table.
#[derive(Clone, Debug)]
pub struct Prepared {
    command: Arc<str>,
    epoch: u64,
    call: Call,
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
    /// Performs an action for whoever acts, with a receipt.
    pub fn act_on(&mut self, action: &Action) -> Result<Report, Error> {
        self.command(&action.to_string())
    }

    /// Resolves an action, such as `cast Shield bonus=2`, for whoever acts now.
    pub fn prepare(&mut self, command: &str) -> Result<Prepared, Error> {
        self.typing(command, |table, span| {
            let call = table.parse_call(Line::new(&table.tokens(span)?, span))?;
            Ok(Prepared { command: table.text(span).into(), epoch: table.epoch, call })
        })
    }

    /// Performs it with no receipt. It is a turn like any other, and gives the same result as its command.
    /// After an undo or a change of rules it is resolved again, for whoever acts then.
    #[inline]
    pub fn perform(&mut self, prepared: &Prepared) -> Result<(), Error> {
        let (state, call) = (&self.machine.state, &prepared.call);
        let is_here = |record| state.is_present(record);
        if prepared.epoch != self.epoch
            || !(is_here(call.caster) && call.subject.is_none_or(is_here) && call.targets.records().all(is_here))
        {
            return self.command(&prepared.command).map(drop);
        }
        let (mark, dice) = (state.mark(), self.machine.dice.generator.position());
        match self.run().transaction(|run| run.perform(call)) {
            Ok(()) => {
                self.commit(prepared.command.clone(), None, mark, dice);
                (self.last, self.was_refused) = (Last::Action, false);
                Ok(())
            }
            Err(fault) => {
                (self.last, self.was_refused) = (Last::Nothing, fault.is_refusal());
                Err(self.error(fault))
            }
        }
    }

    /// Resolves an expression, such as `energy` or `Aldric.fatigue`, as `expect` would read it now.
    pub fn reading(&mut self, expression: &str) -> Result<Reading, Error> {
        self.typing(expression, |table, span| {
            let question = table.question(Line::new(&table.tokens(span)?, span), "an expression")?;
            table.settle_questions(&question.value.expr, question.locals)?;
            let reads_action = crate::odds::reads_action(&question.value.expr) && matches!(table.last, Last::Action);
            let (action, read) = (
                table.machine.frame.action.filter(|_| reads_action),
                Linked::new(&table.rulebook.engine, &question.value.expr),
            );
            Ok(Reading { text: expression.into(), epoch: table.epoch, action, locals: question.locals, read })
        })
    }

    /// Its value now.
    #[inline]
    pub fn read(&mut self, reading: &Reading) -> Result<Datum, Error> {
        let is_stale = reading.action.is_some()
            && (reading.action != self.machine.frame.action || !matches!(self.last, Last::Action));
        if reading.epoch != self.epoch || is_stale {
            return self.value(&reading.text);
        }
        let mut run = self.run_for(reading.locals);
        match &reading.read {
            Linked::Whole(whole) => whole.get(&mut run).map(Datum::Whole),
            Linked::Flag(yes) => yes.get(&mut run).map(Datum::YesNo),
            Linked::Any(any) => any.get(&mut run).map(|value| Datum::of(&run, &value)),
        }
        .map_err(|fault| self.error(fault))
    }

    #[cold]
    fn error(&self, fault: Box<crate::engine::Fault>) -> Error {
        super::Trouble::from(fault).locate(self.sources())
    }

    /// The value of an expression, as `expect` would read it.
    pub fn value(&mut self, expression: &str) -> Result<Datum, Error> {
        self.reading(expression).and_then(|reading| self.read(&reading))
    }

    /// Folds the turns since the last save into one, so that memory stays flat over millions of casts.
    /// They can then be undone only together.
    pub fn fold_history(&mut self) {
        let (saved, turns) = (self.ledger.turns_written(), &mut self.history.turns);
        if let (Some(dice), Some(first)) = (turns.last().map(|last| last.dice[1]), turns.get_mut(saved)) {
            (first.command, first.told, first.dice[1]) = ("several commands".into(), None, dice);
            self.machine.state.compact(first.mark);
            turns.truncate(saved + 1);
            self.last = Last::Nothing;
        }
    }
}
