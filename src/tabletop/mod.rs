//! The public face: a library, a state, commands and undo.

mod acting;
mod advise;
mod asking;
mod book;
mod chances;
mod clauses;
mod compare;
mod completion;
mod correcting;
mod error;
mod expect;
mod help;
mod history;
mod learn;
mod line;
mod odds;
mod offers;
mod options;
mod parse_action;
mod people;
mod phrases;
mod portable;
mod prepared;
mod receipt;
mod report;
mod running;
mod saved;
mod setting;
mod show;
mod spell_list;
mod supposing;
mod testing;
mod writing;

pub use book::{Book, Card, Prospect};
pub use chances::{Advice, Comparison, ComparisonRow, Distribution, Figure, MeanOver, Measured, Odds};
pub use completion::Completions;
pub use error::{Error, ErrorKind};
pub use prepared::{Action, Prepared, Reading};
pub use report::*;
#[cfg(feature = "terminal")]
pub(crate) use saved::{Facts, PARTY};
pub use saved::{Notice, OpenError, Recap};
pub use testing::{TestOutcome, run_tests};

use crate::base::code::Code;
use crate::base::dice::Generator;
use crate::base::problem::Problem;
use crate::base::source::{Source, Sources, Span};
use crate::base::value::{RecordId, Value};
use crate::compile::command::{COMMANDS, CommandChecker, Context, Place};
use crate::engine::{Machine, Run, State, WORLD, world};
use crate::ir::{Program, SystemId, Type};
use crate::library::{Library, Rulebook, Rules};
use crate::syntax::command::tokens;
use error::{Attempt, Trouble};
use line::Line;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

/// One game: who is at the table, what has happened to them, and the dice.
pub struct Table {
    library: Library,
    rules: Rules,
    rulebook: Arc<Rulebook>,
    machine: Machine,
    history: history::History,
    ledger: saved::Ledger,
    roster: people::Roster,
    last: Last,
    was_refused: bool,
    progress: Option<Arc<dyn Fn(usize, usize) + Send + Sync>>,
    /// The command being run.
    typed: Source,
    /// Changes whenever what a [`Prepared`] resolved may have gone.
    epoch: u64,
}

/// What `expect` and `why` read first.
#[derive(Clone, Default)]
enum Last {
    #[default]
    Nothing,
    /// Its values are in the machine's frame.
    Action,
    Roll(Value, Type),
    Odds(Arc<asking::Asked>),
}

impl Table {
    /// A fresh table. The same seed and commands always give the same game.
    pub fn new(library: &Library, seed: u64) -> Self {
        let rulebook = library.default_rulebook();
        Self::under(library, library.default_rules().clone(), rulebook.start.clone(), rulebook, seed)
    }

    fn under(library: &Library, rules: Rules, start: State, rulebook: Arc<Rulebook>, seed: u64) -> Self {
        let mut machine = Machine::default();
        machine.state = start;
        machine.dice.generator = Generator::new(seed);
        Self {
            library: library.clone(),
            ledger: saved::Ledger::new(seed, &machine.state),
            history: history::History::new(rules.clone(), library.needed_rules()),
            rules,
            rulebook,
            machine,
            roster: Default::default(),
            last: Last::Nothing,
            was_refused: false,
            progress: None,
            typed: Source::new("command", ""),
            epoch: prepared::next_epoch(),
        }
    }

    /// Runs one command. It either happens whole, or changes nothing.
    pub fn command(&mut self, text: &str) -> Result<Report, Error> {
        self.typing(text, Self::dispatch).map_err(|error| correcting::verified(self, error))
    }

    /// Setting this flag, from any thread, stops the running command with nothing changed. Clear it to go on.
    pub fn stop_on(&mut self, flag: Arc<AtomicBool>) {
        self.machine.interrupt = flag;
    }

    /// For a table that takes over from `other`: it stops and reports progress as that does, and `again` retries the
    /// action that it refused.
    pub fn with_settings_of(mut self, other: &Self) -> Self {
        self.history.failed.clone_from(&other.history.failed);
        (self.machine.interrupt, self.progress) = (other.machine.interrupt.clone(), other.progress.clone());
        self
    }

    /// `tell` hears how much of a long command is done and how much there is, and then 0 of 0 when it is over.
    pub fn on_progress(&mut self, tell: impl Fn(usize, usize) + Send + Sync + 'static) {
        self.progress = Some(Arc::new(tell));
    }

    /// Makes `again` retry a command that went through but could not be kept.
    #[cfg(feature = "terminal")]
    pub(crate) fn note_failed(&mut self, command: &str) {
        self.history.failed = Some(command.into());
    }

    /// The seed of its dice.
    pub fn seed(&self) -> u64 {
        self.machine.dice.generator.seed()
    }

    /// The name of the character who acts, if one was chosen.
    pub fn actor_name(&self) -> Option<&str> {
        self.actor().map(|actor| &*self.machine.state[actor].name)
    }

    fn typing<T>(&mut self, text: &str, work: impl FnOnce(&mut Self, Span) -> Attempt<T>) -> Result<T, Error> {
        let span = self.retype(text);
        work(self, span).map_err(|trouble| trouble.locate(self.sources()))
    }

    /// `span` is the command as typed, or a line of a test.
    fn dispatch(&mut self, span: Span) -> Attempt<Report> {
        let tokens = self.tokens(span)?;
        let Some((first, rest)) = Line::new(&tokens, span).split_first() else { return Ok(Report::Nothing) };
        let verb = first.text.to_lowercase();
        let outcome = match verb.as_str() {
            // A system may have an action of this name.
            "learn" | "exit" if self.is_actors_action(first) => self.act(Line::new(&tokens, span)),
            "expect" => return self.expect(rest),
            "as" => self.act_as(rest),
            "rules" => self.choose_rules(rest),
            "set" => self.set(rest),
            "add" => self.add(rest),
            "remove" => self.remove(rest),
            "quote" => self.quote(rest),
            "odds" => self.odds(rest, None),
            "simulate" => self.simulate(rest),
            "compare" => self.compare(rest),
            "advise" => self.advise(rest),
            "roll" => self.roll(rest),
            "wait" | "rest" => self.wait(rest, verb == "rest"),
            "end" => self.end(rest),
            "show" => self.show(rest),
            "spells" => self.spells(rest),
            "learn" => self.learn(rest),
            "why" => self.why(rest),
            "log" => self.log(rest),
            "undo" => self.undo(rest),
            "redo" => rest.nothing().and_then(|()| self.redo()),
            "again" => self.again(rest),
            "write" => self.write_spell(rest),
            "help" | "?" => self.help(rest),
            "reload" => rest.nothing().map(|()| Report::Request(Request::Reload)),
            "quit" | "exit" => rest.nothing().map(|()| Report::Request(Request::Quit)),
            _ if !self.is_action(first) && first.starts_with_dice() => self.roll(Line::new(&tokens, span)),
            _ => self.act(Line::new(&tokens, span)).inspect_err(|trouble| {
                if trouble.problem.code() != Code::UnknownCommand {
                    self.history.failed = Some(self.text(span).into());
                }
            }),
        };
        self.was_refused = outcome.as_ref().is_err_and(Trouble::is_refusal);
        outcome
    }

    fn tokens(&self, span: Span) -> Attempt<Vec<crate::syntax::command::Token>> {
        Ok(tokens(self.text(span), span)?)
    }

    fn sources(&self) -> Sources<'_> {
        Sources { command: Some(&self.typed), ..self.library.sources() }
    }

    fn text(&self, span: Span) -> &str {
        self.sources().text(span)
    }

    fn program(&self) -> &Program {
        &self.rulebook.engine.program
    }

    #[inline]
    fn run(&mut self) -> Run<'_> {
        Run::new(&self.rulebook.engine, &mut self.machine)
    }

    /// Reads something in a frame of its own, so that the last action's values stay.
    fn aside<T>(&mut self, work: impl FnOnce(&mut Run) -> crate::engine::Outcome<T>) -> Attempt<T> {
        Ok(self.run().nested(Default::default(), work)?)
    }

    /// The one who was chosen, or the only one there is.
    fn actor(&self) -> Option<RecordId> {
        let state = &self.machine.state;
        let mut present = state.present();
        state.value(WORLD, world::ACTOR).record().or_else(|| present.next().filter(|_| present.next().is_none()))
    }

    fn system_of(&self, record: RecordId) -> SystemId {
        self.program()[self.machine.state[record].kind].system
    }

    /// The actor's system, or else the first.
    fn system(&self) -> Attempt<SystemId> {
        let none = || {
            Problem::new(Code::NoSystem, "no magic system is loaded")
                .help("start a file with `use` and the name of a system")
        };
        Ok(self.actor().map(|actor| self.system_of(actor)).or(self.program().system_ids().next()).ok_or_else(none)?)
    }

    fn checker(&self, context: Context) -> CommandChecker<'_> {
        CommandChecker { program: self.program(), sources: self.sources(), context, people: self }
    }

    fn context(&self) -> Attempt<Context> {
        Ok(Context::new(self.system()?, Place::Command))
    }

    /// For expressions that may read an action's values.
    fn context_of(&self, action: crate::ir::ActionId, spell: Option<crate::base::value::SheetId>) -> Context {
        let program = self.program();
        let choices = spell
            .iter()
            .flat_map(|&spell| &program[spell].choices)
            .filter(|choice| program.value(action, choice.name).is_none())
            .map(|choice| (choice.name, choice.domain.ty.clone()));
        Context {
            action: Some(action),
            choices: choices.collect(),
            ..Context::new(program[action].system, Place::Command)
        }
    }

    fn last_context(&self) -> Attempt<Context> {
        match (&self.last, self.machine.frame.action) {
            (Last::Action, Some(action)) => Ok(self.context_of(action, self.machine.frame.spell)),
            (Last::Odds(asked), _) => self.context_after(&asked.question),
            _ => self.context(),
        }
    }

    fn expression(&self, line: Line, wanted: &str) -> Attempt<crate::syntax::ast::Expr> {
        let span = line.something(wanted)?;
        Ok(crate::syntax::parse_values(self.text(span), span)?)
    }

    fn dice(&self, line: Line) -> Attempt<crate::syntax::ast::Expr> {
        let span = line.something("dice, as in `roll 3d6`")?;
        Ok(crate::syntax::parse_roll(self.text(span), span)?)
    }

    /// Every word that may start a command.
    fn verbs(&self) -> Vec<&'static str> {
        let systems = self
            .program()
            .system_ids()
            .filter(|&system| self.actor().is_none_or(|actor| self.system_of(actor) == system));
        let actions = systems.flat_map(|system| self.program()[system].actions.keys().map(|name| name.as_str()));
        actions.chain(COMMANDS).chain(["learn"]).collect::<indexmap::IndexSet<_>>().into_iter().collect()
    }
}
