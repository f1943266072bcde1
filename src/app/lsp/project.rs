//! One library in an editor: its files as they are being typed, and what is wrong with them.

use crate::app::files::{self, Shelf};
use crate::base::diagnostic::Diagnostic;
use crate::base::source::Source;
use crate::ide::{self, Analysis, Severity};
use indexmap::IndexMap;
use std::ops::Range;
use std::path::{Path, PathBuf};

/// Below this many bytes, the full check is quick enough for every key.
const SMALL: usize = 100_000;

pub(super) struct Project {
    shelf: Shelf,
    /// The files that are open, by name. They stand in for those on disk.
    pub open: IndexMap<String, Source>,
    sources: Vec<Source>,
    pub analysis: Option<Analysis>,
    /// By file. A file stays listed once it is clean, so that the editor hears of that.
    pub findings: IndexMap<String, Vec<(Severity, Diagnostic)>>,
    /// Edited since the last full check.
    pub is_stale: bool,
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
        }
    }

    pub fn is_small(&self) -> bool {
        self.sources.iter().map(|source| source.text().len()).sum::<usize>() < SMALL
    }

    fn script(&self, asker: &Source, name: &str) -> Result<Source, String> {
        self.shelf.script(Path::new(asker.name()), name)
    }

    pub fn check(&mut self) {
        let paths = self.shelf.files().unwrap_or_default();
        let names: indexmap::IndexSet<String> =
            paths.iter().map(|path| path.display().to_string()).chain(self.open.keys().cloned()).collect();
        let mut unread = Vec::new();
        let read = |name: &String| {
            let path = Path::new(name);
            self.open
                .get(name)
                .cloned()
                .map_or_else(|| files::source(path), Ok)
                .map_err(|why| unread.push(files::failure(path, "read", why)))
                .ok()
        };
        self.sources = names.iter().filter_map(read).collect();
        let (analysis, severity, found) = Analysis::new(self.sources.clone(), &|asker, name| self.script(asker, name));
        self.findings.values_mut().for_each(Vec::clear);
        self.findings.extend(self.open.keys().map(|name| (name.clone(), Vec::new())));
        for (severity, mut diagnostic) in found
            .into_iter()
            .map(|found| (severity, found))
            .chain(unread.into_iter().map(|error| (Severity::Error, error)))
        {
            // Shipped files have no path. What points only into them is shown at the top of an open file.
            diagnostic.locations.retain(|place| Path::new(&place.file).is_absolute());
            if let Some(file) = diagnostic.locations.first().map(|place| &place.file).or(self.open.keys().next()) {
                self.findings.entry(file.clone()).or_default().push((severity, diagnostic));
            }
        }
        (self.analysis, self.is_stale) = (Some(analysis), false);
    }

    /// Replaces part of an open file, and keeps its findings beside what they point at.
    pub fn edit(&mut self, before: &Source, range: Range<usize>, text: &str) {
        let after =
            Source::new(before.name(), [&before.text()[..range.start], text, &before.text()[range.end..]].concat());
        let moved = |offset: usize| {
            if offset >= range.end { offset - range.len() + text.len() } else { offset.min(range.start) }
        };
        let places = self.findings.values_mut().flatten().flat_map(|(_, diagnostic)| &mut diagnostic.locations);
        for place in places.filter(|place| place.file == before.name()) {
            (place.bytes, place.source) = (moved(place.bytes.start)..moved(place.bytes.end), after.clone());
        }
        self.sources
            .iter_mut()
            .filter(|source| source.name() == before.name())
            .for_each(|source| *source = after.clone());
        self.open.insert(before.name().into(), after);
        self.is_stale = true;
    }

    /// Brings the errors of the spell at one place up to date.
    pub fn check_spell(&mut self, file: &str, offset: usize) -> Option<()> {
        let (spell, errors) =
            ide::check_spell(&self.sources, self.open.get(file)?, offset, &|asker, name| self.script(asker, name))?;
        let findings = self.findings.entry(file.into()).or_default();
        findings.retain(|(severity, old)| {
            *severity == Severity::Warning
                || old.locations.first().is_none_or(|place| !spell.contains(&place.bytes.start))
        });
        findings.extend(errors.into_iter().map(|error| (Severity::Error, error)));
        Some(())
    }
}
