//! Every command through the library, `run` and the prompt, and every subcommand, at three sizes.

use crate::world::{CAST, SPELL_FILE, World};
use crate::{measured, time};
use rexpect::process::PtyProcess;
use spellwright::{Table, render};
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::time::Instant;

/// Each command, with what must come just before it and what puts the table back.
const COMMANDS: [(&str, &str, &str); 33] = [
    ("", "as Brenna", "undo"),
    ("", "cast Light", "undo"),
    ("", "maintain Shield", "undo"),
    ("", "quote cast Light", ""),
    (CAST, "why energy", "undo"),
    (CAST, "again bonus=2", "undo"),
    ("", "set Brenna.hits -= 1", "undo"),
    ("", "set mana=low", "undo"),
    ("", "add 4 Goblin", "undo"),
    ("", "remove Goblin 1", "undo"),
    ("", "roll 4d6kh3", "undo"),
    ("", "wait 10 s", "undo"),
    ("", "rest 8 hours", "undo"),
    ("", "wait 1 year", "undo"),
    ("", "end Shield", "undo"),
    ("", "rules gurps with skill_costs", "undo"),
    ("", "undo", "redo"),
    ("undo", "redo", ""),
    ("", "show", ""),
    ("", "show Aldric", ""),
    ("", "spells", ""),
    ("", "spells ember", ""),
    ("", "spells all", ""),
    ("", "learn Ember Storm", ""),
    ("", "log", ""),
    ("", "help cast", ""),
    ("", "expect Brenna.hits > 0", ""),
    ("", "odds cast Light", ""),
    ("", "odds 10 times cast Light", ""),
    ("", "simulate 10000 trials of cast Light", ""),
    ("", "compare cast Light vs gurps with margin_costs over modifier=-5..5", ""),
    ("", "advise cast Light", ""),
    ("", "reload", ""),
];

const SUBCOMMANDS: [&str; 9] = [
    "run library.spell --campaign start.campaign -c show",
    "check library.spell",
    "test library.spell",
    "fmt --check library.spell",
    "export library.spell -o book.html",
    "export library.spell -o book.html --character Aldric",
    "export library.spell -o book.md",
    "export library.spell -o book.json",
    "import sheet.csv --system gurps --force -o sheet.txt",
];

/// A way to give commands. It returns once the whole answer has come back.
trait Interface {
    fn give(&mut self, command: &str);

    /// Once only, since a user waits for the first time too.
    fn time(&mut self, (before, command, after): (&str, &str, &str)) -> f64 {
        (!before.is_empty()).then(|| self.give(before));
        let began = Instant::now();
        self.give(command);
        let seconds = began.elapsed().as_secs_f64();
        (!after.is_empty()).then(|| self.give(after));
        seconds
    }
}

impl Interface for Table {
    fn give(&mut self, command: &str) {
        let report = self.command(command).unwrap_or_else(|error| panic!("{command}: {error}"));
        std::hint::black_box((render::text(&report, Default::default()), self.take_unsaved()));
    }
}

fn program(world: &World, arguments: &[&str], campaign: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_spellwright"));
    command.current_dir(world.folder.path()).args(arguments).arg("--campaign").arg(world.campaign(campaign));
    command.env("XDG_DATA_HOME", world.folder.path()).env("TERM", "xterm");
    command
}

struct Run(Child, BufReader<std::process::ChildStdout>);

impl Run {
    fn open(world: &World) -> Self {
        let mut command = program(world, &["run", SPELL_FILE, "--json"], "run.campaign");
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let answers = BufReader::new(child.stdout.take().unwrap());
        Self(child, answers)
    }

    /// The most memory that it has held since the last call, in MB.
    fn peak(&self) -> u64 {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.0.id())).unwrap();
        std::fs::write(format!("/proc/{}/clear_refs", self.0.id()), "5").unwrap();
        status.split("VmHWM:").nth(1).and_then(|rest| rest.split_whitespace().next()?.parse::<u64>().ok()).unwrap()
            >> 10
    }
}

impl Interface for Run {
    fn give(&mut self, command: &str) {
        let mut answer = String::new();
        writeln!(self.0.stdin.as_mut().unwrap(), "{command}").unwrap();
        self.1.read_line(&mut answer).unwrap();
        assert!(answer.contains("\"ok\":true"), "{answer}");
    }
}

struct Prompt {
    screen: BufReader<std::fs::File>,
    _process: PtyProcess,
}

impl Prompt {
    fn open(world: &World) -> Self {
        let process = PtyProcess::new(program(world, &[SPELL_FILE], "prompt.campaign")).unwrap();
        let mut prompt = Self { screen: BufReader::new(process.get_file_handle().unwrap()), _process: process };
        prompt.wait();
        prompt
    }

    /// The editor turns bracketed paste on when it is ready for keys.
    fn wait(&mut self) {
        let mut seen = Vec::new();
        while !seen.ends_with(b"\x1b[?2004h") {
            assert!(self.screen.read_until(b'h', &mut seen).unwrap() > 0);
        }
    }
}

impl Interface for Prompt {
    fn give(&mut self, command: &str) {
        self.screen.get_mut().write_all(format!("{command}\r").as_bytes()).unwrap();
        self.wait();
    }
}

/// The library's, `run`'s and the prompt's time for each command, and the peak memory of `run`.
fn column(world: &World) -> Vec<String> {
    let (mut table, mut run, mut prompt) =
        (Table::open(&world.library, &world.saved).unwrap().0, Run::open(world), Prompt::open(world));
    run.give("show clock");
    run.peak();
    let cell = |entry| {
        let [library, run_time, prompt] = [table.time(entry), run.time(entry), prompt.time(entry)].map(time);
        format!("{} / {run_time} / {prompt}, {} MB", if entry.1 == "reload" { "-" } else { &library }, run.peak())
    };
    let cells = COMMANDS.map(cell).into();
    drop(run.0.stdin.take());
    run.0.wait().unwrap();
    cells
}

pub fn commands() {
    let worlds = [(World::demo(), 100), (World::generated(1), 1_000), (World::generated(10), 10_000)];
    let columns = worlds.each_ref().map(|(world, _)| column(world));
    println!("\n| Command | Demo | Usual | Ten times |\n|---|--:|--:|--:|");
    for (index, (_, command, _)) in COMMANDS.iter().enumerate() {
        println!("| `{command}` | {} |", columns.each_ref().map(|column| column[index].as_str()).join(" | "));
    }
    for (world, rows) in &worlds {
        let sheet =
            (0..*rows).map(|n| format!("Spell {n},College {},{},Half,{} sec,1 min\n", n % 24, 1 + n % 9, 1 + n % 5));
        let header = String::from("Name,College,Cost,Maintain,Time,Duration\n");
        std::fs::write(world.folder.path().join("sheet.csv"), header + sheet.collect::<String>().as_str()).unwrap();
        world.campaign("start.campaign");
        measured(world.folder.path(), &["fmt", SPELL_FILE]);
    }
    println!("\n| Subcommand | Demo | Usual | Ten times |\n|---|--:|--:|--:|");
    for call in SUBCOMMANDS {
        let cell = |(world, _): &(World, usize)| {
            let runs = (0..3).map(|_| measured(world.folder.path(), &call.split(' ').collect::<Vec<_>>()));
            let best = runs.min_by(|a, b| a.seconds.total_cmp(&b.seconds)).unwrap();
            assert_eq!(best.status, Some(0), "{call}: {}", best.said);
            best.to_string()
        };
        println!("| `{call}` | {} |", worlds.each_ref().map(cell).join(" | "));
    }
}
