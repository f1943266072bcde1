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
use std::collections::HashSet;
use std::io::{self, Write};
use std::ops::ControlFlow;
use std::path::Path;
use std::sync::atomic::Ordering;

const DROPPED: &str = "Nothing was changed. The same command will have the same dice.\n";

const WAITING: &str = "A question is waiting: answer it, press Enter for its default, or drop the command with Ctrl-C.";

/// The questions of one command.
#[derive(Default)]
struct Asking {
    /// The last that was put to the user, whose receipt they have seen.
    shown: Option<Box<Decision>>,
    /// The last that was answered, by the user or for them.
    answered: Option<Box<Decision>>,
    answer_was_a_command: bool,
    takes_defaults: bool,
}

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
    /// The decisions that take their defaults unasked, each with whose it is.
    silenced: HashSet<(Option<String>, String)>,
}

/// Reads commands until the user leaves. `history` is where typed lines are kept between runs.
pub(crate) fn run(mut session: Session, look: Look, history: Option<&Path>) -> io::Result<()> {
    session.table.ask_decisions(true);
    let interrupt = session.interrupt.clone();
    ctrlc::set_handler(move || interrupt.store(true, Ordering::Relaxed)).map_err(io::Error::other)?;
    let session = RefCell::new(session);
    let config =
        Config::builder().completion_type(CompletionType::List).max_history_size(5_000).map_err(io::Error::other)?;
    let editor = Editor::with_config(config.build()).map_err(io::Error::other)?;
    let mut repl = Repl { editor, session: &session, look, silenced: HashSet::new() };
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

/// Whose a decision is, and its name, which are the same whoever acts.
fn identity(decision: &Decision) -> (Option<String>, String) {
    (decision.character.clone(), decision.input.name.rsplit('.').next().unwrap_or_default().into())
}

impl Repl<'_> {
    /// Runs a command, asking for any choice that it lacks. Says whether it went through.
    fn obey(&mut self, typed: &str) -> io::Result<ControlFlow<(), bool>> {
        let mut command = typed.trim().to_owned();
        let mut asked: Option<Question> = None;
        let mut asking = Asking::default();
        loop {
            let answer = self.session.borrow_mut().command(&command);
            let error = match answer {
                Ok(Report::Request(Request::Quit)) => return Ok(ControlFlow::Break(())),
                Ok(Report::Nothing) if !self.is_blank(&command) => return self.say("It holds.\n", true),
                Ok(Report::Decision(decision)) => {
                    asking.answered = Some(decision.clone());
                    asking.answer_was_a_command = false;
                    if asking.takes_defaults || self.silenced.contains(&identity(&decision)) {
                        command = decision.answered("");
                        continue;
                    }
                    self.put(&decision, &mut asking)?;
                    let Some(answered) = self.decide(&decision, &mut asking) else { return self.say(DROPPED, false) };
                    command = answered;
                    continue;
                }
                Ok(report) => return self.say(&render::text(&report, self.look), true),
                Err(error) => error,
            };
            if let Some(decision) = asking.answered.clone().filter(|_| error.kind != ErrorKind::Interrupted) {
                // Another answer may do, and the dice so far stand.
                if asking.answer_was_a_command {
                    writeln!(io::stdout(), "{WAITING}")?;
                } else {
                    let why = clean(error.diagnostic.message.trim_end_matches('.'));
                    writeln!(io::stdout(), "{why}; answer again, or drop the command with Ctrl-C")?;
                }
                if asking.shown.as_ref() != Some(&decision) {
                    self.put(&decision, &mut asking)?;
                }
                let Some(answered) = self.decide(&decision, &mut asking) else { return self.say(DROPPED, false) };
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

    /// Shows what is new since the last question, and then this one.
    fn put(&self, decision: &Decision, asking: &mut Asking) -> io::Result<()> {
        let earlier = asking.shown.replace(Box::new(decision.clone()));
        io::stdout().write_all(render::question(decision, earlier.as_deref(), self.look).as_bytes())?;
        let name = clean(&decision.input.name);
        writeln!(io::stdout(), "  `!` takes this command's defaults; `!!` stops asking `{name}`")
    }

    /// The command with its answer in it.
    fn decide(&mut self, decision: &Decision, asking: &mut Asking) -> Option<String> {
        let typed = self.ask(&decision.input.name, &decision.input.candidates)?;
        let typed = typed.trim();
        let (first, rest) = typed.split_at(typed.find(' ').unwrap_or(typed.len()));
        asking.answer_was_a_command = self.session.borrow().table.is_verb(first)
            && !decision.input.candidates.iter().any(|own| own.eq_ignore_ascii_case(first));
        // These are signs, since any word could be a real answer.
        let first = match (decision.input.kind, first) {
            (_, "!") => {
                asking.takes_defaults = true;
                ""
            }
            (_, "!!") => {
                self.silenced.insert(identity(decision));
                ""
            }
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
