//! The campaign file. It is only ever added to, so a crash can cost no more than the line being written.

use crate::app::files::{failure, folder_of};
use crate::app::{AppError, Unusable};
use crate::base::diagnostic::Diagnostic;
use crate::{Library, OpenError, Recap, Table};
use same_file::Handle;
use std::fs::{File, OpenOptions, TryLockError};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

pub(crate) struct Campaign {
    pub path: PathBuf,
    /// Locked for as long as it is open. We never rename over it, so it can carry its own lock.
    file: Handle,
    /// How much of the table's text has been saved.
    length: usize,
    /// False once the file was found to hold some other game.
    is_ours: bool,
    /// Where its last line was put, if that was found damaged.
    pub kept_aside: Option<PathBuf>,
}

fn keep_aside(path: &Path, line: &[u8]) -> io::Result<()> {
    let mut file = OpenOptions::new().append(true).create(true).open(path)?;
    file.write_all(line.trim_ascii_end())?;
    file.write_all(b"\n")?;
    file.sync_data()
}

fn open_locked(path: &Path) -> io::Result<Handle> {
    let file = OpenOptions::new().read(true).write(true).create(true).truncate(false).open(path)?;
    if !file.metadata()?.is_file() {
        return Err(io::Error::other("it is not an ordinary file"));
    }
    file.try_lock().map_err(|error| match error {
        TryLockError::WouldBlock => io::Error::other("another Spellwright has it open"),
        TryLockError::Error(error) => error,
    })?;
    // A new file's name must reach the disk too. Not every system lets a folder be synced.
    _ = (file.metadata()?.len() == 0).then(|| File::open(folder_of(path)).and_then(|folder| folder.sync_all()));
    Handle::from_file(file)
}

fn contents(mut file: &File) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.rewind().and_then(|()| file.read_to_end(&mut bytes)).map(|_| bytes)
}

impl Campaign {
    /// The game in the file, or a new one if the file is new.
    pub fn open(path: &Path, library: &Library, seed: u64) -> Result<(Self, Table, Option<Recap>), Diagnostic> {
        let unusable = |why| Diagnostic::from(AppError::UnusableCampaign { path: path.into(), why });
        let refuse = |error: &io::Error| unusable(Unusable::System(error.to_string()));
        let file = open_locked(path).map_err(|error| refuse(&error))?;
        let bytes = contents(file.as_file()).map_err(|error| refuse(&error))?;
        let (text, unreadable) =
            bytes.utf8_chunks().next().map_or(("", &[][..]), |first| (first.valid(), &bytes[first.valid().len()..]));
        if unreadable.trim_ascii_end().contains(&b'\n') || (!unreadable.is_empty() && !text.contains('\n')) {
            return Err(unusable(Unusable::NotText));
        }
        let (mut table, recap) = match Table::open(library, text) {
            Ok((table, recap)) => (table, Some(recap)),
            Err(OpenError::Unfinished) => (Table::new(library, seed), None),
            Err(error) => return Err(unusable(Unusable::Contents(error))),
        };
        let length = recap.as_ref().map_or(0, |recap| recap.whole_bytes);
        let mut kept_aside = None;
        if length < bytes.len() {
            if recap.is_some() {
                let aside = path.with_added_extension("damaged");
                keep_aside(&aside, &bytes[length..]).map_err(|error| failure(&aside, "write", error))?;
                kept_aside = Some(aside);
            }
            file.as_file().set_len(length as u64).map_err(|error| refuse(&error))?;
        }
        let mut campaign = Self { path: path.into(), file, length, is_ours: true, kept_aside };
        campaign.save(&mut table)?;
        Ok((campaign, table, recap))
    }

    /// Adds what has happened since the last call, and waits for the disk.
    pub fn save(&mut self, table: &mut Table) -> Result<(), Diagnostic> {
        let text = table.save().as_bytes();
        if text.len() == self.length {
            return Ok(());
        }
        let kept = self.bytes_kept(text).map_err(|error| failure(&self.path, "save to", error))?;
        let mut file = self.file.as_file();
        let written = file
            .seek(SeekFrom::Start(kept as u64))
            .and_then(|_| file.write_all(&text[kept..]))
            .and_then(|()| file.sync_data());
        match written {
            Ok(()) => self.length = text.len(),
            // If this fails as well, a reader takes the rest for a torn line.
            Err(_) => _ = file.set_len(kept as u64),
        }
        written.map_err(|error| failure(&self.path, "save to", error))
    }

    /// How much of `text` the file holds. A syncing program or an editor may have replaced it, or the user removed it.
    fn bytes_kept(&mut self, text: &[u8]) -> io::Result<usize> {
        if !Handle::from_path(&self.path).is_ok_and(|named| named == self.file) {
            self.file = open_locked(&self.path)?;
        } else if self.is_ours && self.file.as_file().metadata()?.len() == self.length as u64 {
            return Ok(self.length);
        }
        let bytes = contents(self.file.as_file())?;
        self.is_ours = text.starts_with(&bytes);
        let changed = "another program has changed it; quit and start again to play on from the file as it is now";
        if self.is_ours { Ok(bytes.len()) } else { Err(io::Error::other(changed)) }
    }

    /// How much of the table's text is safely in the file.
    pub fn saved_bytes(&self) -> usize {
        self.length
    }
}
