//! The files under `spells/`, built into the binary.

use crate::source::Source;
use include_dir::{Dir, File, include_dir};

static SPELLS: Dir = include_dir!("$CARGO_MANIFEST_DIR/spells");

fn source(file: &File) -> Option<Source> {
    Some(Source::new(format!("spells/{}", file.path().display()), file.contents_utf8()?))
}

fn folder(path: &str) -> Vec<Source> {
    SPELLS.get_dir(path).into_iter().flat_map(Dir::files).filter_map(source).collect()
}

/// Groups that any system may include.
pub(super) fn groups() -> Vec<Source> {
    folder("systems")
}

/// A system and its house rules.
pub(super) fn system(name: &str) -> Vec<Source> {
    folder(&format!("systems/{name}"))
}

pub(super) fn system_names() -> impl Iterator<Item = &'static str> {
    SPELLS.get_dir("systems").into_iter().flat_map(Dir::dirs).filter_map(|folder| folder.path().file_name()?.to_str())
}

/// A spellbook or party, by the name that `include` gives it.
pub(super) fn book(name: &str) -> Option<Source> {
    SPELLS.get_file(format!("books/{}.spell", name.to_lowercase().replace(' ', "_"))).and_then(source)
}

pub(super) fn book_names() -> impl Iterator<Item = String> {
    SPELLS
        .get_dir("books")
        .into_iter()
        .flat_map(Dir::files)
        .filter_map(|file| Some(file.path().file_stem()?.to_str()?.replace('_', " ")))
}

pub(crate) fn demo_source() -> Option<Source> {
    SPELLS.get_file("demo.spell").and_then(source)
}
