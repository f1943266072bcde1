//! The prompt.

mod helper;

use crate::app::session::Session;
use crate::render::{self, Look, clean};
use crate::{ErrorKind, Report, Request};
use helper::Helper;
use rustyline::error::ReadlineError;
use rustyline::history::FileHistory;
use rustyline::{CompletionType, Config, Editor};
use std::cell::RefCell;
use std::io::{self, Write};
use std::ops::ControlFlow;
use std::path::Path;
use std::sync::atomic::Ordering;

struct Repl<'a> {
    editor: Editor<Helper<'a>, FileHistory>,
    session: &'a RefCell<Session>,
    look: Look,
}

/// Reads commands until the user leaves. `history` is where typed lines are kept between runs.
pub(crate) fn run(session: Session, look: Look, history: Option<&Path>) -> io::Result<()> {
    let interrupt = session.interrupt.clone();
    ctrlc::set_handler(move || interrupt.store(true, Ordering::Relaxed)).map_err(io::Error::other)?;
    let session = RefCell::new(session);
    let config =
        Config::builder().completion_type(CompletionType::List).max_history_size(5_000).map_err(io::Error::other)?;
    let mut repl =
        Repl { editor: Editor::with_config(config.build()).map_err(io::Error::other)?, session: &session, look };
    repl.editor.set_helper(Some(Helper::new(&session, look)));
    // History is a convenience: a missing or unwritable file must not stop a game.
    _ = history.map(|path| repl.editor.load_history(path));
    loop {
        let prompt = format!("{}> ", clean(session.borrow().table.actor_name().unwrap_or_default()));
        let block = match repl.editor.readline(&prompt) {
            Ok(block) => block,
            Err(ReadlineError::Interrupted) => continue,
            Err(ReadlineError::Eof) => return Ok(()),
            Err(error) => return Err(io::Error::other(error)),
        };
        // A pasted block arrives whole.
        let mut lines = block.lines().filter(|line| !line.trim().is_empty());
        while let Some(line) = lines.next() {
            _ = repl.editor.add_history_entry(line);
            _ = history.map(|path| repl.editor.append_history(path));
            match repl.obey(line.into())? {
                ControlFlow::Break(()) => return Ok(()),
                ControlFlow::Continue(true) => {}
                ControlFlow::Continue(false) if lines.next().is_none() => {}
                ControlFlow::Continue(false) => {
                    writeln!(io::stdout(), "The rest of what was pasted was not run.")?;
                    break;
                }
            }
        }
    }
}

impl Repl<'_> {
    /// Runs a command, asking for any choice that it lacks. Says whether it went through.
    fn obey(&mut self, mut command: String) -> io::Result<ControlFlow<(), bool>> {
        let mut asked: Option<(String, String)> = None;
        loop {
            let answer = self.session.borrow_mut().command(&command);
            let error = match answer {
                Ok(Report::Request(Request::Quit)) => return Ok(ControlFlow::Break(())),
                Ok(Report::Nothing) if command.trim_start().starts_with("expect") => {
                    return self.say("It holds.\n", true);
                }
                Ok(report) => return self.say(&render::text(&report, self.look), true),
                Err(error) => error,
            };
            let is_about = |option: &str| {
                error.diagnostic.message.starts_with(&format!("{option} is ")) || error.kind == ErrorKind::Mistake
            };
            let (option, before) = match (&error.kind, asked.take()) {
                (ErrorKind::Missing(option), _) => (option.clone(), command),
                (_, Some(again)) if is_about(&again.0) => again,
                _ => {
                    let files = render::diagnostics(&self.session.borrow().load_errors, self.look);
                    return self.say(&format!("{files}{}", render::error(&error, self.look)), false);
                }
            };
            let way_out = if error.kind == ErrorKind::Mistake { "; an empty line drops the command" } else { "" };
            writeln!(io::stdout(), "{}{way_out}", clean(&error.diagnostic.message))?;
            match self.editor.readline(&format!("{option}=")) {
                Ok(value) if !value.trim().is_empty() => command = with_option(&before, &option, &value),
                _ => return Ok(ControlFlow::Continue(false)),
            }
            asked = Some((option, before));
        }
    }

    fn say(&self, text: &str, went_through: bool) -> io::Result<ControlFlow<(), bool>> {
        io::stdout().write_all(text.as_bytes()).map(|()| ControlFlow::Continue(went_through))
    }
}

/// Options come before `rolled`.
fn with_option(command: &str, option: &str, value: &str) -> String {
    let (before, after) = command.split_at(command.to_ascii_lowercase().rfind(" rolled ").unwrap_or(command.len()));
    format!("{before} {option}={}{after}", value.trim())
}
