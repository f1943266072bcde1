//! Which campaign the prompt opens. A game belongs to its party: the paths whose files have characters. So groups
//! that share a spellbook have a game each, and more spells or another order of paths never start a new one.

use crate::app::AppError;
use crate::app::files::folder_of;
use crate::base::diagnostic::Diagnostic;
use crate::save::{Facts, PARTY};
use crate::{Library, Table};
use indexmap::IndexSet;
use std::path::{Path, PathBuf};

pub(crate) struct Party<'a> {
    paths: &'a [PathBuf],
    /// Those with characters, or else the first.
    members: Vec<&'a PathBuf>,
}

type Members = IndexSet<PathBuf>;

fn real(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.into())
}

fn campaign_beside(path: &Path) -> PathBuf {
    if path.is_dir() { path.join("table.campaign") } else { path.with_extension("campaign") }
}

fn resolved(campaign: &Path, recorded: &[String]) -> Members {
    recorded.iter().map(|path| real(&folder_of(campaign).join(path))).collect()
}

impl<'a> Party<'a> {
    pub fn of(paths: &'a [PathBuf], library: &Library) -> Self {
        let has_characters =
            |path: &&PathBuf| library.files_with_characters().any(|file| Path::new(file).starts_with(path));
        let mut members: Vec<_> = paths.iter().filter(has_characters).collect();
        if members.is_empty() {
            members.extend(paths.first());
        }
        Self { paths, members }
    }

    fn members(&self) -> Members {
        self.members.iter().map(|path| real(path)).collect()
    }

    /// The campaign of this party; or of one that it has grown from or is part of; or else a new one.
    pub fn campaign(&self) -> Result<PathBuf, Diagnostic> {
        if let [only] = self.paths {
            return Ok(campaign_beside(only));
        }
        let now = self.members();
        let mut saved = indexmap::IndexMap::new();
        for (place, path) in self.paths.iter().enumerate() {
            let file = campaign_beside(path);
            let Ok(bytes) = std::fs::read(&file) else { continue };
            let party = match Facts::of_campaign(&String::from_utf8_lossy(&bytes)).names(PARTY) {
                Some(recorded) => resolved(&file, recorded),
                // Format 1 names no party, and lies beside the first path.
                None if place == 0 => now.clone(),
                None => Members::from([real(path)]),
            };
            saved.entry(real(&file)).or_insert((file, party));
        }
        let fitting = |fits: &dyn Fn(&Members) -> bool| -> Vec<&PathBuf> {
            saved.values().filter(|(_, party)| fits(party)).map(|(file, _)| file).collect()
        };
        let mut found = fitting(&|party| *party == now);
        if found.is_empty() {
            found = fitting(&|party| party.is_subset(&now) || party.is_superset(&now));
        }
        match found[..] {
            [only] => Ok(only.clone()),
            [] => {
                let free = self.members.iter().map(|path| campaign_beside(path)).find(|file| !file.exists());
                free.ok_or_else(|| AppError::NoPlaceForCampaign.into())
            }
            _ => Err(AppError::SeveralCampaigns { files: found.into_iter().cloned().collect() }.into()),
        }
    }

    /// The campaigns in the folders of the paths.
    pub fn campaigns_nearby(&self) -> Vec<PathBuf> {
        let folders: IndexSet<&Path> =
            self.paths.iter().map(|path| if path.is_dir() { path } else { folder_of(path) }).collect();
        let files = folders
            .into_iter()
            .filter_map(|folder| folder.read_dir().ok())
            .flatten()
            .flatten()
            .map(|entry| entry.path());
        let mut found: Vec<_> =
            files.filter(|file| file.extension().is_some_and(|extension| extension == "campaign")).collect();
        found.sort();
        found
    }

    /// Makes the game this party's. One that is only short of some members stays theirs too.
    pub fn record(&self, campaign: &Path, table: &mut Table) {
        let now = self.members();
        if now.is_empty() || table.party().is_some_and(|recorded| resolved(campaign, recorded).is_superset(&now)) {
            return;
        }
        let folder = real(folder_of(campaign));
        let relative = |path: &PathBuf| {
            let path = pathdiff::diff_paths(path, &folder).unwrap_or_else(|| path.clone());
            path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
        };
        table.set_party(now.iter().map(relative).collect());
    }
}
