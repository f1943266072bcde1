//! A table with its files: saves after every command, and does what commands ask of the disk.

use crate::app::AppError;
use crate::app::campaign::Campaign;
use crate::app::files::{self, Shelf, failure};
use crate::base::diagnostic::Diagnostic;
use crate::render::{self, Look};
use crate::{Error, ErrorKind, Library, Recap, Receipt, Report, Request, Source, Table};
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

pub(crate) struct Session {
    pub table: Table,
    pub campaign: Option<Campaign>,
    pub interrupt: Arc<AtomicBool>,
    /// The mistakes that made the last `reload` fail.
    pub load_errors: Vec<Diagnostic>,
    /// Each log that this session wrote, with its text. It may be written again while nobody else has changed it.
    logs: HashMap<PathBuf, String>,
    shelf: Shelf,
    library: Library,
}

fn mistake(diagnostic: Diagnostic) -> Error {
    Error { kind: ErrorKind::Mistake, diagnostic: Box::new(diagnostic) }
}

impl Session {
    pub fn open(
        shelf: Shelf,
        library: Library,
        seed: u64,
        campaign: Option<&Path>,
    ) -> Result<(Self, Option<Recap>), Diagnostic> {
        let (campaign, mut table, recap) = match campaign {
            Some(path) => {
                Campaign::open(path, &library, seed).map(|(campaign, table, recap)| (Some(campaign), table, recap))?
            }
            None => (None, Table::new(&library, seed), None),
        };
        let interrupt = Arc::<AtomicBool>::default();
        table.stop_on(interrupt.clone());
        Ok((Self { table, campaign, interrupt, load_errors: Vec::new(), logs: HashMap::new(), shelf, library }, recap))
    }

    /// Answers only once what the command changed is on the disk.
    pub fn command(&mut self, text: &str) -> Result<Report, Error> {
        self.interrupt.store(false, Ordering::Relaxed);
        self.load_errors.clear();
        let report = self.table.command(text)?;
        if let Some(campaign) = &mut self.campaign
            && let Err(failed) = campaign.save(&mut self.table)
        {
            let saved = self.table.save()[..campaign.saved_bytes()].to_owned();
            self.reopen(self.library.clone(), &saved).map_err(mistake)?;
            self.table.note_failed(text);
            return Err(mistake(AppError::TakenBack { why: failed.message }.into()));
        }
        match report {
            Report::Request(Request::Reload) => self
                .shelf
                .load()
                .map_err(|errors| self.rejected(errors))
                .and_then(|library| self.take_in(library, "Reloaded".into())),
            Report::Request(Request::Export { file, report }) => self.export(Path::new(&file), &report),
            Report::Request(Request::WriteSpell { name, system, text, file, home }) => {
                self.write_spell(&name, &system, &text, file.or(home))
            }
            report => Ok(report),
        }
        .map_err(mistake)
    }

    fn rejected(&mut self, errors: Vec<Diagnostic>) -> Diagnostic {
        let count = errors.len();
        self.load_errors = errors;
        AppError::LibraryHasErrors { count }.into()
    }

    fn reopen(&mut self, library: Library, saved: &str) -> Result<Recap, Diagnostic> {
        let (table, recap) = Table::open(&library, saved).map_err(AppError::NotCarriedOver)?;
        let party = self.table.party().map(<[String]>::to_vec);
        self.table = table.with_settings_of(&self.table);
        if let Some(party) = party {
            self.table.set_party(party);
        }
        self.library = library;
        Ok(recap)
    }

    fn take_in(&mut self, library: Library, headline: String) -> Result<Report, Diagnostic> {
        let saved = self.table.save().to_owned();
        let recap = self.reopen(library, &saved)?;
        if let Some(campaign) = &mut self.campaign {
            // If this fails, the next command says so, and at worst these notices are told twice.
            _ = campaign.save(&mut self.table);
        }
        let warnings = self.library.warnings().into_iter().map(|warning| warning.message);
        let events =
            std::iter::once(self.library.summary()).chain(render::notices(&recap.notices)).chain(warnings).collect();
        Ok(Receipt { headline, events, ..Receipt::default() }.into())
    }

    /// Adds to the end of a file, and only if the library still checks with it there.
    fn write_spell(
        &mut self,
        name: &str,
        system: &str,
        spell: &str,
        file: Option<String>,
    ) -> Result<Report, Diagnostic> {
        let no_file = || AppError::NoFileForSpell { spell: name.into() };
        let path = PathBuf::from(file.ok_or_else(no_file)?);
        let existing =
            path.exists().then(|| files::read_text(&path)).transpose().map_err(|why| failure(&path, "read", why))?;
        let before = existing.as_ref().map_or("", |(text, _)| text);
        let last_use = before
            .lines()
            .filter_map(|line| line.trim_start().strip_prefix("use ")?.split_whitespace().next())
            .next_back();
        let heading = if last_use == Some(system) { String::new() } else { format!("use {system}\n\n") };
        let gap = if before.is_empty() {
            ""
        } else if before.ends_with('\n') {
            "\n"
        } else {
            "\n\n"
        };
        let added = format!("{gap}{heading}{spell}").replace('\n', if before.contains("\r\n") { "\r\n" } else { "\n" });

        let is_it = |source: &Source| {
            Path::new(source.name())
                .canonicalize()
                .is_ok_and(|known| path.canonicalize().is_ok_and(|path| path == known))
        };
        let mut sources = self.shelf.sources().map_err(|errors| self.rejected(errors))?;
        let at = sources.iter().position(is_it);
        let edited = Source::new(path.display().to_string(), format!("{before}{added}"));
        match at {
            Some(at) => sources[at] = edited,
            None => sources.push(edited),
        }
        let library = self.shelf.compile(sources).map_err(|errors| self.rejected(errors))?;
        match existing {
            Some((_, encoding)) => files::rewrite(&path, &format!("{before}{added}"), encoding)?,
            None => files::write(&path, added.as_bytes())?,
        }
        let is_loaded = at.is_some()
            || self
                .shelf
                .files()
                .is_ok_and(|files| files.iter().any(|file| is_it(&Source::new(file.display().to_string(), ""))));
        self.shelf.also.extend((!is_loaded).then(|| path.clone()));
        let reminder = if is_loaded { "" } else { "; name that file when you next start" };
        self.take_in(library, format!("{name} is written in {}{reminder}", path.display()))
    }

    fn export(&mut self, path: &Path, report: &Report) -> Result<Report, Diagnostic> {
        let is_log = matches!(report, Report::Page(_));
        let is_as_written = |written: &String| std::fs::read(path).is_ok_and(|now| now == written.as_bytes());
        let replaces_own_log = is_log && self.logs.get(path).is_some_and(is_as_written);
        if path.symlink_metadata().is_ok() && !replaces_own_log {
            return Err(AppError::AnswerExists { path: path.into() }.into());
        }
        let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        let text = match (extension.as_str(), report) {
            ("html", Report::Comparison(comparison)) => render::html(comparison),
            ("csv", Report::Comparison(comparison)) => render::csv(comparison),
            ("md", _) => render::markdown(report),
            ("txt", _) => render::text(report, Look::Plain),
            ("json", _) => render::to_json(report),
            _ => return Err(AppError::AnswerExtension { path: path.into() }.into()),
        };
        files::write(path, text.as_bytes())?;
        if is_log {
            self.logs.insert(path.into(), text);
        }
        Ok(Report::saying(format!("Wrote {}", path.display())))
    }
}
