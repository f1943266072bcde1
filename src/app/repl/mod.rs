//! The prompt.

mod helper;

use crate::app::session::Session;
use crate::command::Command;
use crate::render::{self, Look, clean};
use crate::report::Decision;
use crate::report::InputKind;
use crate::{Error, ErrorKind, Report, Request};
use helper::Helper;
use rustyline::error::ReadlineError;
use rustyline::history::FileHistory;
use rustyline::{CompletionType, Config, Editor};
use std::cell::RefCell;
use std::io::{self, Write};
use std::ops::ControlFlow;
use std::path::Path;
use std::sync::atomic::Ordering;

const DROPPED: &str = "Nothing was changed. The same command will have the same dice.\n";

/// An option that a command lacks.
#[derive(Clone)]
struct Question {
    command: String,
    option: String,
    /// The byte of the command at which the answer goes.
    at: usize,
    candidates: Vec<String>,
}

struct Repl<'a> {
    editor: Editor<Helper<'a>, FileHistory>,
    session: &'a RefCell<Session>,
    look: Look,
}

/// Reads commands until the user leaves. `history` is where typed lines are kept between runs.
pub(crate) fn run(mut session: Session, look: Look, history: Option<&Path>) -> io::Result<()> {
    session.table.ask_decisions(true);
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
            match repl.obey(line)? {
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
    fn obey(&mut self, typed: &str) -> io::Result<ControlFlow<(), bool>> {
        let mut command = typed.trim().to_owned();
        let mut asked: Option<Question> = None;
        let mut deciding: Option<Box<Decision>> = None;
        loop {
            let answer = self.session.borrow_mut().command(&command);
            let error = match answer {
                Ok(Report::Request(Request::Quit)) => return Ok(ControlFlow::Break(())),
                Ok(Report::Nothing) if !self.is_blank(&command) => return self.say("It holds.\n", true),
                Ok(Report::Decision(decision)) => {
                    let earlier = deciding.replace(decision.clone());
                    io::stdout().write_all(render::question(&decision, earlier.as_deref(), self.look).as_bytes())?;
                    let Some(answered) = self.decide(&decision) else { return self.say(DROPPED, false) };
                    command = answered;
                    continue;
                }
                Ok(report) => return self.say(&render::text(&report, self.look), true),
                Err(error) => error,
            };
            if let Some(decision) = deciding.as_deref().filter(|_| error.kind != ErrorKind::Interrupted) {
                // Another answer may do, and the dice so far stand.
                writeln!(
                    io::stdout(),
                    "{}; answer again, or drop the command with Ctrl-C",
                    clean(error.diagnostic.message.trim_end_matches('.'))
                )?;
                let Some(answered) = self.decide(decision) else { return self.say(DROPPED, false) };
                command = answered;
                continue;
            }
            let Some(question) = self.question_after(&command, &error, asked.take()) else {
                let files = render::diagnostics(&self.session.borrow().load_errors, self.look);
                return self.say(&format!("{files}{}", render::error(&error, self.look)), false);
            };
            let way_out = if error.kind == ErrorKind::Mistake { "; an empty line drops the command" } else { "" };
            writeln!(io::stdout(), "{}{way_out}", clean(&error.diagnostic.message))?;
            let answer = self.ask(&question.option, &question.candidates).filter(|answer| !answer.trim().is_empty());
            let Some(value) = answer else { return Ok(ControlFlow::Continue(false)) };
            command = question.command.clone();
            command.insert_str(question.at, &format!(" {}={}", question.option, value.trim()));
            asked = Some(question);
        }
    }

    fn is_blank(&self, command: &str) -> bool {
        matches!(self.session.borrow().table.parse(command), Some(Command::Nothing))
    }

    /// What to ask after an error: for an option that is missing, or again for one whose answer will not do.
    fn question_after(&self, command: &str, error: &Error, asked: Option<Question>) -> Option<Question> {
        let table = &mut self.session.borrow_mut().table;
        let ErrorKind::Missing(option) = &error.kind else {
            let mut is_out_of_range = |option| table.gap(command, option).is_some_and(|gap| gap.is_out_of_range);
            let asked = asked?;
            return (error.kind == ErrorKind::Mistake || is_out_of_range(&asked.option)).then(|| asked.clone());
        };
        let gap = table.gap(command, option);
        let at = match (&gap, table.parse(command)?) {
            (Some(gap), _) => gap.at,
            (None, parsed) => parsed.actions().last()?.span.end as usize,
        };
        let candidates = gap.map(|gap| gap.input.candidates).unwrap_or_default();
        Some(Question { command: command.into(), option: option.clone(), at, candidates })
    }

    /// `None` if the user gives up.
    fn ask(&mut self, name: &str, candidates: &[String]) -> Option<String> {
        self.editor.helper_mut()?.answers = Some(candidates.to_vec());
        let answer = self.editor.readline(&format!("{}=", clean(name)));
        self.editor.helper_mut()?.answers = None;
        answer.ok()
    }

    /// The command with its answer in it.
    fn decide(&mut self, decision: &Decision) -> Option<String> {
        let typed = self.ask(&decision.input.name, &decision.input.candidates)?;
        let typed = typed.trim();
        let (first, rest) = typed.split_at(typed.find(' ').unwrap_or(typed.len()));
        let first = match (decision.input.kind, first) {
            (InputKind::YesNo, "y" | "Y") => "yes",
            (InputKind::YesNo, "n" | "N") => "no",
            _ => first,
        };
        Some(decision.answered(&format!("{first}{rest}")))
    }

    fn say(&self, text: &str, went_through: bool) -> io::Result<ControlFlow<(), bool>> {
        io::stdout().write_all(text.as_bytes()).map(|()| ControlFlow::Continue(went_through))
    }
}
