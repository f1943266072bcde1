//! The public face. It takes each command through the layers below, and owns nothing but their four parts.

mod again;
mod asking;
mod correcting;
mod dispatch;
mod prepared;
mod saving;
mod testing;
mod timeline;
mod whose;

pub use prepared::{Prepared, Reading};
pub use testing::{TestOutcome, run_tests};

use crate::base::source::{Source, SourceId, Sources, Span};
use crate::base::value::SheetId;
use crate::command::resolve::{self, Scope};
use crate::command::tree::Name;
use crate::command::{self, Action, Completions};
use crate::engine::Outcome;
use crate::game::{Conversation, Game, History, Last};
use crate::library::Library;
use crate::query;
use crate::render;
use crate::report::{Book, Error, ErrorKind, Form, Report, View};
use crate::save::SaveLog;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

/// One game: who is at the table, what has happened to them, and the dice.
pub struct Table {
    game: Game,
    history: History,
    save_log: SaveLog,
    conversation: Conversation,
    progress: Arc<dyn Fn(usize, usize) + Send + Sync>,
    asks_decisions: bool,
}

/// The text that a command's spans point into.
struct CommandText {
    library: Library,
    source: Source,
}

impl CommandText {
    const NAME: &str = "command";

    fn new(game: &Game, text: &str) -> Self {
        Self { library: game.library().clone(), source: Source::new(Self::NAME, text.trim()) }
    }

    fn sources(&self) -> Sources<'_> {
        Sources { command: Some(&self.source), ..self.library.sources() }
    }

    fn whole(&self) -> Span {
        Span::new(SourceId::COMMAND, 0, self.source.text().len())
    }

    fn text(&self, span: Span) -> &str {
        self.sources().text(span)
    }
}

impl Table {
    /// A fresh table. The same seed and commands always give the same game.
    pub fn new(library: &Library, seed: u64) -> Self {
        Self::of(Game::new(library, seed))
    }

    fn of(game: Game) -> Self {
        Self::resuming(SaveLog::new(&game), game, History::default())
    }

    fn resuming(save_log: SaveLog, game: Game, history: History) -> Self {
        Self {
            game,
            history,
            save_log,
            conversation: Conversation::default(),
            progress: Arc::new(|_, _| {}),
            asks_decisions: false,
        }
    }

    /// Runs one command. It either happens whole, or changes nothing.
    pub fn command(&mut self, text: &str) -> Result<Report, Error> {
        self.run(text).map_err(|error| correcting::verified(&self.game, &self.conversation.last, error))
    }

    fn run(&mut self, text: &str) -> Result<Report, Error> {
        self.with_text(text, |table, typed| table.dispatch(typed, typed.whole()))
    }

    fn with_text<T>(
        &mut self,
        text: &str,
        work: impl FnOnce(&mut Self, &mut CommandText) -> Outcome<T>,
    ) -> Result<T, Error> {
        let mut typed = CommandText::new(&self.game, text);
        work(self, &mut typed).map_err(|fault| Error::of(*fault, typed.sources()))
    }

    fn scope<'a>(&'a self, typed: &'a CommandText) -> Scope<'a> {
        Scope { game: &self.game, sources: typed.sources(), last: &self.conversation.last }
    }

    /// Performs an action for whoever acts, with a receipt.
    pub fn act_on(&mut self, action: &Action) -> Result<Report, Error> {
        // A decision is answered in the text of its command.
        if self.asks_decisions && !self.game.program().decisions.is_empty() {
            return self.command(&action.to_string());
        }
        self.with_text("", |table, typed| {
            let outcome = table.act(typed, &action.0, &action.to_string());
            table.conversation.was_refused = outcome.as_ref().is_err_and(|fault| ErrorKind::of(fault).is_refusal());
            outcome
        })
    }

    /// The action's options and its spell's choices, as they stand for whoever acts and with what it gives already.
    pub fn form(&mut self, action: &Action) -> Result<Form, Error> {
        self.with_text("", |table, typed| {
            let call = resolve::action::call(table.scope(typed), &action.0)?;
            table.game.read(|run| query::form::of_call(run, &call))
        })
    }

    /// Ways to finish `text`, which is a command up to the cursor.
    pub fn complete(&mut self, text: &str) -> Completions {
        let last_action = match &self.conversation.last {
            Last::Action => self.game.frame().action,
            Last::Odds(asked) => asked.question.last_call().map(|call| call.action),
            Last::Nothing | Last::Roll(..) => None,
        };
        let earlier = self.correctable().cloned();
        command::complete(&mut self.game, text, last_action, earlier.as_deref())
    }

    /// The command that `again` would correct.
    fn correctable(&self) -> Option<&Arc<str>> {
        self.conversation.failed.as_ref().or(self.history.turns().last().map(|turn| &turn.command))
    }

    /// Every spell; or with `character`, those of their system, with their costs and odds as the table stands.
    pub fn book(&mut self, character: Option<&str>) -> Result<Book, Error> {
        self.with_text("", |table, typed| {
            let character = character.map(|name| table.scope(typed).character(&Name::built(name))).transpose()?;
            query::book::book(&mut table.game, character, &*table.progress).map(render::worded_book)
        })
    }

    /// A spell as it is written, and what it would take of the first few who can cast it. For an editor.
    pub(crate) fn spell_summary(&mut self, spell: SheetId) -> Report {
        render::page(View::Sheet(query::sheet::with_casters(&mut self.game, spell)))
    }

    /// Setting this flag, from any thread, stops the running command with nothing changed. Clear it to go on.
    pub fn stop_on(&mut self, flag: Arc<AtomicBool>) {
        self.game.stop_on(flag);
    }

    /// With `true`, a decision that has no answer does not take its default: the command changes nothing, and gives a
    /// [`Report::Decision`].
    pub fn ask_decisions(&mut self, asks: bool) {
        self.asks_decisions = asks;
    }

    /// `tell` hears how much of a long command is done and how much there is, and then 0 of 0 when it is over.
    pub fn on_progress(&mut self, tell: impl Fn(usize, usize) + Send + Sync + 'static) {
        self.progress = Arc::new(tell);
    }

    /// For a table that takes over from `other`: it stops, asks and reports progress as that does, and `again` retries the
    /// action that it refused.
    pub fn with_settings_of(mut self, other: &Self) -> Self {
        self.conversation.failed.clone_from(&other.conversation.failed);
        self.game.stop_on(other.game.interrupt());
        self.progress = other.progress.clone();
        self.asks_decisions = other.asks_decisions;
        self
    }

    /// Whether a command may start with this word.
    #[cfg(feature = "terminal")]
    pub(crate) fn is_verb(&self, word: &str) -> bool {
        crate::command::verbs(&self.game).contains(word.trim_start_matches('/').to_lowercase().as_str())
    }

    /// The seed of its dice.
    pub fn seed(&self) -> u64 {
        self.game.seed()
    }

    /// The name of the character who acts, if one was chosen.
    pub fn actor_name(&self) -> Option<&str> {
        self.game.actor().map(|actor| &*self.game.state()[actor].name)
    }
}

/// What the prompt needs to ask for an option that a command lacks.
#[cfg(feature = "terminal")]
pub(crate) struct Gap {
    pub input: crate::report::Input,
    /// The byte of the command at which the option goes.
    pub at: usize,
    /// The command does give it, but a value that it does not take.
    pub is_out_of_range: bool,
}

#[cfg(feature = "terminal")]
impl Table {
    /// `text` must have no space before it.
    pub(crate) fn parse(&self, text: &str) -> Option<command::Command> {
        command::parse(text, Span::new(SourceId::COMMAND, 0, text.len()), &self.game).ok()
    }

    /// Where `option` belongs in a command: with the first action that has it and lacks a good value.
    pub(crate) fn gap(&mut self, text: &str, option: &str) -> Option<Gap> {
        let typed = CommandText::new(&self.game, text);
        self.parse(typed.source.text())?.actions().into_iter().find_map(|line| {
            let call = resolve::action::call(self.scope(&typed), line).ok()?;
            let gap = self.game.read(|run| {
                let Some(parameter) =
                    crate::game::form::Parameter::named(run.program(), &call, crate::base::value::Word::new(option))
                else {
                    return Ok(None);
                };
                let is_out_of_range = query::form::is_out_of_range(run, &call, parameter);
                let is_open = is_out_of_range || parameter.given(&call).is_none();
                let input = query::form::as_it_stands(run, &call, parameter)?;
                Ok(is_open.then_some(Gap { input, at: line.span.end as usize, is_out_of_range }))
            });
            gap.ok()?
        })
    }

    /// Makes `again` retry a command that went through but could not be kept.
    pub(crate) fn note_failed(&mut self, command: &str) {
        self.conversation.failed = Some(command.into());
    }
}
