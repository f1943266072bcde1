//! The campaign file. It is only ever added to, so a crash can cost no more than the line being written.

use crate::diagnostic::Diagnostic;
use crate::files::{complaint, failure, folder_of};
use crate::{Library, OpenError, Recap, Table};
use std::fs::{File, OpenOptions, TryLockError};
use std::io::{Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

pub(crate) struct Campaign {
    pub path: PathBuf,
    /// Locked for as long as it is open. It is never renamed over, so it can carry its own lock.
    file: File,
    /// The bytes that are known to be whole.
    length: u64,
}

impl Campaign {
    /// The game in the file, or a new one if the file is new.
    pub fn open(path: &Path, library: &Library, seed: u64) -> Result<(Self, Table, Option<Recap>), Diagnostic> {
        let elsewhere = Some("name another file with `--campaign FILE`, or play without saving with `--scratch`");
        let refuse = |why: &dyn std::fmt::Display| {
            complaint("campaign", format!("cannot use {}: {why}", path.display()), elsewhere)
        };
        let mut file = OpenOptions::new()
            .read(true)
            .write(true)
            .create(true)
            .truncate(false)
            .open(path)
            .map_err(|error| refuse(&error))?;
        if !file.metadata().is_ok_and(|about| about.is_file()) {
            return Err(refuse(&"it is not an ordinary file"));
        }
        file.try_lock().map_err(|error| match error {
            TryLockError::WouldBlock => refuse(&"another Spellwright has it open"),
            TryLockError::Error(error) => refuse(&error),
        })?;
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes).map_err(|error| refuse(&error))?;
        // A write may have been cut off in the middle of a character.
        let text = match std::str::from_utf8(&bytes) {
            Err(cut) if cut.error_len().is_none() => std::str::from_utf8(&bytes[..cut.valid_up_to()]),
            text => text,
        };
        let text = text.map_err(|_| refuse(&"it is damaged, or no campaign: it is not UTF-8 text"))?;
        let (mut table, recap) = match Table::open(library, text) {
            Ok((table, recap)) => (table, Some(recap)),
            Err(OpenError::Unfinished) => (Table::new(library, seed), None),
            Err(error) => return Err(refuse(&format!("{error}; it was left as it is"))),
        };
        let mut campaign =
            Self { path: path.into(), file, length: recap.as_ref().map_or(0, |recap| recap.whole_bytes as u64) };
        campaign.cut_back().map_err(|error| refuse(&error))?;
        campaign.save(&mut table)?;
        // A new file's name must reach the disk too. Not every system lets a folder be synced.
        _ = recap.is_none().then(|| File::open(folder_of(path)).and_then(|folder| folder.sync_all()));
        Ok((campaign, table, recap))
    }

    fn cut_back(&mut self) -> std::io::Result<()> {
        if self.file.metadata()?.len() != self.length {
            self.file.set_len(self.length)?;
        }
        self.file.seek(SeekFrom::Start(self.length)).map(drop)
    }

    /// Adds what has happened since the last call, and waits for the disk.
    pub fn save(&mut self, table: &mut Table) -> Result<(), Diagnostic> {
        let unsaved = table.take_unsaved();
        if unsaved.is_empty() {
            return Ok(());
        }
        let written =
            self.cut_back().and_then(|()| self.file.write_all(unsaved.as_bytes())).and_then(|()| self.file.sync_data());
        match written {
            Ok(()) => self.length += unsaved.len() as u64,
            // If this fails as well, the next write tries again, and a reader takes the rest for a torn line.
            Err(_) => _ = self.cut_back(),
        }
        written.map_err(|error| failure(&self.path, "save to", error))
    }

    /// How much of the table's text is safely in the file.
    pub fn saved_bytes(&self) -> usize {
        self.length as usize
    }
}
