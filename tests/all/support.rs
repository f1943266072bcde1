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
