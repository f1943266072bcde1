//! What the tests share.

use spellwright::render::{self, Look};
use spellwright::{Library, Source, Table};
use std::path::{Path, PathBuf};

pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// What is directly inside a folder of the project, in order.
pub fn entries(folder: impl AsRef<Path>) -> Vec<PathBuf> {
    let mut paths: Vec<_> =
        std::fs::read_dir(root().join(folder)).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths
}

pub fn program() -> assert_cmd::Command {
    let mut command = assert_cmd::Command::new(env!("CARGO_BIN_EXE_spellwright"));
    command.current_dir(root());
    command
}

pub fn library(text: &str) -> Library {
    Library::load(vec![Source::new("test.spell", text)])
        .unwrap_or_else(|errors| panic!("{}", render::diagnostics(&errors, Look::Plain)))
}

/// What the prompt would print.
pub fn answer(table: &mut Table, command: &str) -> String {
    table
        .command(command)
        .map_or_else(|error| render::error(&error, Look::Plain), |report| render::text(&report, Look::Plain))
}

/// Runs commands that must all go through.
pub fn play(table: &mut Table, commands: &str) {
    for command in commands.split(['\n', ';']) {
        table.command(command).unwrap_or_else(|error| panic!("{command}\n{}", render::error(&error, Look::Plain)));
    }
}

/// A table whose library is `text`.
pub fn table(text: &str) -> Table {
    Table::new(&library(text), 1)
}

/// The errors of a library that must have some, as the terminal would print them.
pub fn errors(text: &str) -> String {
    let errors = Library::load(vec![Source::new("test.spell", text)]).err().expect("the library has no errors");
    render::diagnostics(&errors, Look::Plain)
}

/// Wherever the lines of `text` were broken.
#[track_caller]
pub fn assert_says(text: &str, words: &str) {
    assert!(text.split_whitespace().collect::<Vec<_>>().join(" ").contains(words), "no {words:?} in\n{text}");
}

pub fn whole(table: &mut Table, expression: &str) -> i64 {
    match table.value(expression) {
        Ok(spellwright::Datum::Whole(whole)) => whole,
        other => panic!("{expression} is {other:?}"),
    }
}

pub fn seeded(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config { cases, rng_seed, failure_persistence: None, ..Default::default() }
}

/// A folder to run the program in.
pub struct Folder(pub tempfile::TempDir);

/// What a run of the program came to.
pub struct Ran {
    pub status: i32,
    pub out: String,
    pub errors: String,
}

impl Folder {
    pub fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        files.iter().for_each(|(name, text)| folder.write(name, text));
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), bytes).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn command(&self, arguments: &str) -> std::process::Command {
        let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_spellwright"));
        command
            .current_dir(self.0.path())
            .env("XDG_DATA_HOME", self.path(".data"))
            .env("HOME", self.0.path())
            .args(arguments.split_whitespace());
        command
    }

    /// The same, after a shell has run `setup`, which may set limits.
    pub fn limited(&self, setup: &str, arguments: &str) -> std::process::Command {
        let mut command = std::process::Command::new("sh");
        command.current_dir(self.0.path()).args([
            "-c",
            &format!("{setup}; exec \"$0\" {arguments}"),
            env!("CARGO_BIN_EXE_spellwright"),
        ]);
        command
    }

    pub fn run(&self, arguments: &str, input: &str) -> Ran {
        ran(self.command(arguments), input)
    }
}

pub fn ran(command: std::process::Command, input: &str) -> Ran {
    let output = assert_cmd::Command::from_std(command).write_stdin(input).output().unwrap();
    let [out, errors] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    Ran { status: output.status.code().unwrap_or_else(|| panic!("killed by a signal\n{errors}")), out, errors }
}

impl Ran {
    #[track_caller]
    pub fn ok(self) -> String {
        assert_eq!(self.status, 0, "{}{}", self.out, self.errors);
        self.out
    }

    #[track_caller]
    pub fn fails_with(self, words: &str) {
        let all = format!("{}{}", self.out, self.errors);
        assert!(
            self.status == 1 && all.split_whitespace().collect::<Vec<_>>().join(" ").contains(words),
            "status {}, and no {words:?} in\n{all}",
            self.status
        );
    }
}

/// A small table that many tests play at.
pub const PARTY: &str = r#"use gurps
creature "Wolf" { st: 9; stone "Collar": 2 }
spell "Shield" { choose bonus: 1..5; cost: 2 * bonus; maintain: half; duration: 1 min }
spell "Might" { cost: 1; duration: 1 hour; effect { target.st += 3 until it ends } }
spell "Pack" { cost: 2; duration: 10 min; hook success { summon("Wolf"); memory.calls = 1; }; hook end { caster.hits -= memory.calls; } }
character "Aldric" { st: 12; magery: 1; knows "Shield": 13; knows "Might": 14; knows "Pack": 14; stone "Staff": 10 }
character "Brenna" { st: 11 }
"#;
