//! One library in an editor: its files as they are being typed, and what is wrong with them.

use crate::app::files::{self, Shelf};
use crate::base::diagnostic::Diagnostic;
use crate::base::source::Source;
use crate::ide::{self, Analysis, Severity};
use indexmap::{IndexMap, IndexSet};
use std::ops::Range;
use std::path::{Path, PathBuf};

/// Below this many bytes, the full check is quick enough for every key.
const SMALL: usize = 100_000;

pub(super) struct Finding {
    pub severity: Severity,
    pub diagnostic: Diagnostic,
}

pub(super) struct Project {
    shelf: Shelf,
    /// The files that are open, by name. They stand in for those on disk.
    pub open: IndexMap<String, Source>,
    sources: Vec<Source>,
    pub analysis: Option<Analysis>,
    /// For each file that is open, or has any.
    pub findings: IndexMap<String, Vec<Finding>>,
    /// Something has changed since the last full check.
    pub is_stale: bool,
    /// The last edit, until some check has seen it.
    unchecked: Option<Edit>,
}

struct Edit {
    file: String,
    offset: usize,
}

impl Project {
    pub fn new(root: PathBuf) -> Self {
        Self {
            shelf: Shelf::new(vec![root]),
            open: IndexMap::new(),
            sources: Vec::new(),
            analysis: None,
            findings: IndexMap::new(),
            is_stale: true,
            unchecked: None,
        }
    }

    pub fn is_small(&self) -> bool {
        self.sources.iter().map(|source| source.text().len()).sum::<usize>() < SMALL
    }

    /// Whether it has read `path`, or a file under it.
    pub fn has_read(&self, path: &Path) -> bool {
        self.sources.iter().any(|source| Path::new(source.name()).starts_with(path))
    }

    fn script(&self, asker: &Source, name: &str) -> Result<Source, String> {
        self.shelf.script(Path::new(asker.name()), name)
    }

    pub fn check(&mut self) {
        self.findings = self.open.keys().map(|name| (name.clone(), Vec::new())).collect();
        self.read_sources();
        let (analysis, severity, found) = Analysis::new(self.sources.clone(), &|asker, name| self.script(asker, name));
        for mut diagnostic in found {
            // Shipped files have no path. What points only into them is shown at the top of an open file.
            diagnostic.locations.retain(|place| Path::new(&place.file).is_absolute());
            if let Some(file) = diagnostic.locations.first().map(|place| &place.file).or(self.open.keys().next()) {
                self.findings.entry(file.clone()).or_default().push(Finding { severity, diagnostic });
            }
        }
        self.analysis = Some(analysis);
        self.is_stale = false;
        self.unchecked = None;
    }

    fn read_sources(&mut self) {
        let paths = self.shelf.files().unwrap_or_default();
        let on_disk = paths.iter().map(|path| path.display().to_string());
        let names: IndexSet<String> = on_disk.chain(self.open.keys().cloned()).collect();
        // A link may have been made since a file was opened, and give it a second name.
        let open: Vec<PathBuf> = self.open.keys().map(|name| real_path(Path::new(name))).collect();
        self.sources.clear();
        for name in names {
            let path = Path::new(&name);
            if let Some(source) = self.open.get(&name) {
                self.sources.push(source.clone());
            } else if !open.contains(&real_path(path)) {
                match files::source(path) {
                    Ok(source) => self.sources.push(source),
                    Err(why) => {
                        let diagnostic = files::failure(path, "read", why);
                        self.findings.insert(name, vec![Finding { severity: Severity::Error, diagnostic }]);
                    }
                }
            }
        }
    }

    /// Replaces part of an open file, and keeps its findings beside what they point at. Gives the new text.
    pub fn edit(&mut self, before: &Source, range: Range<usize>, text: &str) -> Source {
        let name = before.name();
        let after = Source::new(name, [&before.text()[..range.start], text, &before.text()[range.end..]].concat());
        let moved = |offset: usize| {
            if offset >= range.end { offset - range.len() + text.len() } else { offset.min(range.start) }
        };
        let places = self.findings.values_mut().flatten().flat_map(|finding| &mut finding.diagnostic.locations);
        for place in places.filter(|place| place.file == name) {
            place.bytes = moved(place.bytes.start)..moved(place.bytes.end);
            place.source = after.clone();
        }
        if let Some(source) = self.sources.iter_mut().find(|source| source.name() == name) {
            *source = after.clone();
        }
        self.open.insert(name.into(), after.clone());
        self.is_stale = true;
        self.unchecked = Some(Edit { file: name.into(), offset: range.start });
        after
    }

    /// Brings the errors of the spell that was last edited up to date, if there is one. Gives its file.
    pub fn check_edited_spell(&mut self) -> Option<String> {
        let Edit { file, offset } = self.unchecked.take()?;
        let (spell, errors) =
            ide::check_spell(&self.sources, self.open.get(&file)?, offset, &|asker, name| self.script(asker, name))?;
        let findings = self.findings.entry(file.clone()).or_default();
        findings.retain(|old| {
            let is_elsewhere = old.diagnostic.locations.first().is_none_or(|place| !spell.contains(&place.bytes.start));
            old.severity == Severity::Warning || is_elsewhere
        });
        findings.extend(errors.into_iter().map(|diagnostic| Finding { severity: Severity::Error, diagnostic }));
        Some(file)
    }
}

/// With links resolved. A file that is not saved yet has its folder's resolved.
pub(super) fn real_path(path: &Path) -> PathBuf {
    let in_real_folder = || Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?));
    path.canonicalize().ok().or_else(in_real_folder).unwrap_or_else(|| path.into())
}
