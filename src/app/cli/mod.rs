//! The command line.

mod authoring;
mod checking;
mod importing;
mod playing;

use crate::app::files::Shelf;
use crate::base::diagnostic::Diagnostic;
use crate::render::{self, Look};
use clap::{Args, CommandFactory, Parser, Subcommand};
use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;
use std::process::ExitCode;

/// A language for tabletop spells and magic systems. With no command, opens the prompt.
#[derive(Parser)]
#[command(name = "spellwright", version, args_conflicts_with_subcommands = true)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    game: Game,
    /// Play without saving
    #[arg(long, conflicts_with = "campaign")]
    scratch: bool,
}

#[derive(Args)]
struct Game {
    /// Spell files and folders, which together make one library; with none, the demo table
    paths: Vec<PathBuf>,
    /// The same seed and commands give the same game
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// The file that the game is saved in and resumed from
    #[arg(long, value_name = "FILE")]
    campaign: Option<PathBuf>,
}

#[derive(Args)]
struct Paths {
    /// Spell files and folders, which together make one library
    #[arg(required = true)]
    paths: Vec<PathBuf>,
}

#[derive(Subcommand)]
enum Command {
    /// Run commands from -c, or else from standard input
    Run {
        #[command(flatten)]
        game: Game,
        /// A command; give it as often as you like
        #[arg(short, long = "command", value_name = "COMMAND", allow_hyphen_values = true)]
        commands: Vec<String>,
        /// Print one line of JSON for each command
        #[arg(long)]
        json: bool,
    },
    /// Report every mistake in a library
    Check {
        #[command(flatten)]
        library: Paths,
        /// Print one line of JSON for each mistake
        #[arg(long)]
        json: bool,
    },
    /// Run a library's tests
    Test(Paths),
    /// Lay out spell files in the standard way
    Fmt {
        #[command(flatten)]
        library: Paths,
        /// Change nothing, and fail if a file is not formatted
        #[arg(long)]
        check: bool,
    },
    /// Write a spellbook for players
    Export(authoring::Export),
    /// Start a library in a new folder
    New {
        #[arg(value_name = "DIR")]
        folder: PathBuf,
        /// A shipped system
        #[arg(long, value_name = "NAME")]
        system: Option<String>,
    },
    /// Serve an editor over standard input and output
    Lsp {
        /// Accepted because many editors pass it; there is no other transport
        #[arg(long)]
        stdio: bool,
    },
    /// Turn a GCS file, the 5e SRD or a spreadsheet into a spell file
    Import(importing::Import),
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
}

/// Why the program stops early.
enum Stop {
    Faults(Vec<Diagnostic>),
    Io(io::Error),
}

impl From<Vec<Diagnostic>> for Stop {
    fn from(faults: Vec<Diagnostic>) -> Self {
        Self::Faults(faults)
    }
}

impl From<Diagnostic> for Stop {
    fn from(fault: Diagnostic) -> Self {
        Self::Faults(vec![fault])
    }
}

impl From<crate::app::AppError> for Stop {
    fn from(error: crate::app::AppError) -> Self {
        Diagnostic::from(error).into()
    }
}

impl From<io::Error> for Stop {
    fn from(error: io::Error) -> Self {
        Self::Io(error)
    }
}

fn look_of(stream: &impl IsTerminal) -> Look {
    let is_set = |name, to: fn(&str) -> bool| std::env::var(name).is_ok_and(|value| to(&value));
    let is_plain = !stream.is_terminal()
        || is_set("NO_COLOR", |value| !value.is_empty())
        || is_set("TERM", |value| value == "dumb");
    if is_plain { Look::Plain } else { Look::Colour }
}

/// Loads a library and tells its warnings.
fn load(shelf: &Shelf) -> Result<crate::Library, Stop> {
    let library = shelf.load()?;
    io::stderr().write_all(render::warnings(&library.warnings(), look_of(&io::stderr())).as_bytes())?;
    Ok(library)
}

/// Exits with 0 when all went well, 1 for a fault in the user's files or commands, and 2 for a wrong call.
pub fn main() -> ExitCode {
    let cli = Cli::parse();
    let all_went_well = match cli.command {
        None => playing::prompt(cli.game, cli.scratch),
        Some(Command::Run { game, commands, json }) => playing::run(game, commands, json),
        Some(Command::Check { library, json }) => checking::check(&Shelf::new(library.paths), json),
        Some(Command::Test(library)) => checking::test(&Shelf::new(library.paths)),
        Some(Command::Fmt { library, check }) => authoring::fmt(&Shelf::new(library.paths), check),
        Some(Command::Export(request)) => authoring::export(request),
        Some(Command::New { folder, system }) => authoring::new(&folder, system.as_deref()),
        Some(Command::Lsp { .. }) => crate::app::lsp::serve().map_err(Stop::Io),
        Some(Command::Import(request)) => importing::import(request),
        Some(Command::Completions { shell }) => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "spellwright", &mut script);
            io::stdout().write_all(&script).map(|()| true).map_err(Stop::Io)
        }
    };
    let complaint = match all_went_well {
        Ok(true) => return ExitCode::SUCCESS,
        Ok(false) => String::new(),
        // Whoever was reading has gone, and wants no more.
        Err(Stop::Io(error)) if error.kind() == io::ErrorKind::BrokenPipe => String::new(),
        Err(Stop::Io(error)) => format!("error: {error}\n"),
        Err(Stop::Faults(faults)) => render::diagnostics(&faults, look_of(&io::stderr())),
    };
    _ = io::stderr().write_all(complaint.as_bytes());
    ExitCode::FAILURE
}
