//! The files under `spells/`, built into the binary.

use crate::base::source::Source;
use crate::base::value::Word;
use include_dir::{Dir, File, include_dir};
use rustc_hash::FxHashSet;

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

/// Tells whether the first release of a system used a word.
pub(super) fn first_words(system: &str) -> impl Fn(Word) -> bool + use<> {
    let list = SPELLS.get_file(format!("first_words/{system}.txt")).and_then(File::contents_utf8).unwrap_or_default();
    let words: FxHashSet<&str> =
        list.lines().filter(|line| !line.starts_with('#')).flat_map(str::split_whitespace).collect();
    move |word| words.contains(word.as_str())
}

pub(crate) fn system_names() -> impl Iterator<Item = &'static str> {
    SPELLS.get_dir("systems").into_iter().flat_map(Dir::dirs).filter_map(|folder| folder.path().file_name()?.to_str())
}

/// A spellbook or party, by the name that `include` gives it.
pub(super) fn book(name: &str) -> Option<Source> {
    SPELLS.get_file(format!("books/{}.spell", name.to_lowercase().replace(' ', "_"))).and_then(source)
}

pub(crate) fn book_names() -> impl Iterator<Item = String> {
    SPELLS
        .get_dir("books")
        .into_iter()
        .flat_map(Dir::files)
        .filter_map(|file| Some(file.path().file_stem()?.to_str()?.replace('_', " ")))
}

pub(crate) fn demo_source() -> Option<Source> {
    SPELLS.get_file("demo.spell").and_then(source)
}

/// The files that `new` writes for a system.
#[cfg(feature = "terminal")]
pub(crate) fn starter(system: &str) -> Vec<Source> {
    folder(&format!("starters/{system}"))
}

/// The system that the demo starts with.
#[cfg(feature = "terminal")]
pub(crate) fn usual_system() -> &'static str {
    let demo = SPELLS.get_file("demo.spell").and_then(File::contents_utf8).unwrap_or_default();
    system_names().min_by_key(|name| demo.find(name).unwrap_or(usize::MAX)).unwrap_or_default()
}
