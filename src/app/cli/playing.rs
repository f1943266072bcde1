//! The prompt and `run`: setting up a session for each.

use super::{Game, Stop, load, look_of};
use crate::app::files::{Shelf, failure};
use crate::app::party::Party;
use crate::app::repl;
use crate::app::session::Session;
use crate::base::diagnostic::{counted, series};
use crate::render::{self, Look, clean};
use crate::{Error, Recap, Report, Request};
use indicatif::ProgressBar;
use rand::TryRng;
use std::io::{self, BufRead, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

/// What the demo's prompt suggests.
const FIRST_COMMANDS: [&str; 4] = ["as Hesper", "add 3 Goblins", "cast Cinder Storm on all Goblins radius 2", "show"];

/// Where a game is saved.
enum Saving {
    Nowhere,
    In(PathBuf),
    /// In the campaign of this party, which may be a new one.
    AsUsual,
}

fn open(game: Game, saving: Saving) -> Result<(Session, Option<Recap>), Stop> {
    let shelf = Shelf::new(game.paths.clone());
    let library = load(&shelf)?;
    let party = Party::of(&game.paths, &library);
    let mut notes = Vec::new();
    let campaign = match saving {
        Saving::Nowhere => None,
        Saving::In(file) => Some(file),
        Saving::AsUsual if game.paths.is_empty() => data_folder().map(|folder| folder.join("demo.campaign")),
        Saving::AsUsual => {
            let file = party.campaign()?;
            let others = if file.exists() { Vec::new() } else { party.campaigns_nearby() };
            if !others.is_empty() {
                let others = series(others.iter().map(|other| other.display()), "and");
                notes.push(format!("This is a new game. Others are saved in {others}; `--campaign FILE` opens one."));
            }
            Some(file)
        }
    };
    let seed = game
        .seed
        .map_or_else(|| rand::rngs::SysRng.try_next_u64().map_err(|error| io::Error::other(error.to_string())), Ok)?;
    let (mut session, recap) = Session::open(shelf, library, seed, campaign.as_deref())?;
    if let Some(file) = &campaign {
        party.record(file, &mut session.table);
    }
    session.table.on_progress(progress_bar());

    if let Some(aside) = session.campaign.as_ref().and_then(|campaign| campaign.kept_aside.as_ref()) {
        notes.push(format!(
            "The campaign's last line is damaged or cut short, so the game goes on from before it. The line is kept in {}.",
            aside.display()
        ));
    }
    notes.extend(recap.iter().flat_map(|recap| render::notices(&recap.notices)));
    if game.seed.is_some_and(|seed| seed != session.table.seed()) {
        notes.push("This campaign goes on with its own dice, so --seed is not used.".into());
    }
    for note in notes {
        write!(io::stderr(), "{}", render::text(&Report::saying(note), Look::Plain))?;
    }
    Ok((session, recap))
}

/// Draws on standard error, if that is a terminal, once a command has taken long enough to notice.
fn progress_bar() -> impl Fn(usize, usize) + Send + Sync {
    let shown = std::sync::Mutex::new(None::<(Instant, Option<ProgressBar>)>);
    move |done, all| {
        let Ok(mut shown) = shown.lock() else { return };
        let (began, bar) = shown.get_or_insert_with(|| (Instant::now(), None));
        if all == 0 {
            bar.iter().for_each(ProgressBar::finish_and_clear);
            *shown = None;
        } else if began.elapsed() > Duration::from_millis(300) {
            bar.get_or_insert_with(|| ProgressBar::new(all as u64)).set_position(done as u64);
        }
    }
}

fn data_folder() -> Option<PathBuf> {
    dirs::data_dir().map(|folder| folder.join("spellwright")).filter(|folder| std::fs::create_dir_all(folder).is_ok())
}

pub(super) fn prompt(game: Game, scratch: bool) -> Result<bool, Stop> {
    let is_demo = game.paths.is_empty();
    let look = look_of(&io::stdout());
    let saving = if scratch { Saving::Nowhere } else { game.campaign.clone().map_or(Saving::AsUsual, Saving::In) };
    let (session, recap) = open(game, saving)?;
    let mut greeting =
        format!("Spellwright {}. `help` lists the commands, and Tab completes them.\n", env!("CARGO_PKG_VERSION"));
    greeting += &match &session.campaign {
        Some(campaign) => format!("Saving to {}\n", clean(&campaign.path.display().to_string())),
        None => "This game is not saved.\n".into(),
    };
    match recap.filter(|recap| recap.turns > 0) {
        Some(recap) => {
            greeting += &format!(
                "\nResuming after {}; `undo to 0` starts over.\n{}",
                counted(recap.turns, "command"),
                render::text(&recap.recent, look)
            )
        }
        None if is_demo => {
            greeting += &format!(
                "\nThis is the demo table. Try:\n{}",
                FIRST_COMMANDS.map(|command| format!("  {command}\n")).concat()
            )
        }
        None => greeting += "\n`show` shows the table, and `as NAME` chooses who acts.\n",
    }
    writeln!(io::stdout(), "{greeting}")?;
    repl::run(session, look, data_folder().map(|folder| folder.join("history")).as_deref())?;
    Ok(true)
}

/// Goes on after a command that fails. A refusal that the next command expects is no failure.
pub(super) fn run(game: Game, commands: Vec<String>, json: bool) -> Result<bool, Stop> {
    let saving = game.campaign.clone().map_or(Saving::Nowhere, Saving::In);
    let mut session = match open(game, saving) {
        Ok((session, _)) => session,
        Err(Stop::Faults(faults)) if json => {
            writeln!(io::stdout(), "{}", render::json_of_errors(None, &faults))?;
            return Ok(false);
        }
        Err(stop) => return Err(stop),
    };
    let lines: Box<dyn Iterator<Item = io::Result<String>>> = match commands.is_empty() {
        true => Box::new(io::stdin().lock().lines()),
        false => Box::new(commands.into_iter().map(Ok)),
    };
    let lines = lines.flat_map(|text| {
        text.map_or_else(
            |error| vec![Err(error)],
            |text| text.split(['\n', '\r']).map(|line| Ok(line.to_owned())).collect(),
        )
    });
    let mut failures = 0;
    let mut was_refused = false;
    for line in lines {
        let line = line.map_err(|error| failure(Path::new("the commands"), "read", error))?;
        let command = line.trim_start_matches('\u{FEFF}').trim();
        if command.is_empty() || command.starts_with("//") {
            continue;
        }
        let answer = session.command(command);
        let is_expected = was_refused
            && answer.is_ok()
            && matches!(session.table.parse(command), Some(crate::command::Command::ExpectRefused(_)));
        failures += i64::from(answer.is_err()) - i64::from(is_expected);
        was_refused = answer.as_ref().is_err_and(|error| error.kind.is_refusal());
        tell(command, &answer, &session, json)?;
        if matches!(answer, Ok(Report::Request(Request::Quit))) {
            break;
        }
    }
    Ok(failures == 0)
}

fn tell(command: &str, answer: &Result<Report, Error>, session: &Session, json: bool) -> io::Result<()> {
    let mut out = io::stdout().lock();
    let mut errors = io::stderr();
    if !json {
        errors.write_all(render::diagnostics(&session.load_errors, look_of(&errors)).as_bytes())?;
    }
    match answer {
        _ if json && !session.load_errors.is_empty() => {
            writeln!(out, "{}", render::json_of_errors(Some((command, answer)), &session.load_errors))
        }
        _ if json => writeln!(out, "{}", render::json(command, answer)),
        Ok(report) => out.write_all(render::text(report, look_of(&out)).as_bytes()),
        Err(error) => errors.write_all(render::error(error, look_of(&errors)).as_bytes()),
    }?;
    out.flush()
}
