//! What can go wrong around the table: with files, campaigns and the command line.

use crate::base::diagnostic::Diagnostic;
use crate::base::problem::Problem;
use crate::base::source::Sources;
use crate::report::OpenError;
use std::path::PathBuf;

#[derive(Debug)]
pub(crate) enum AppError {
    /// The system's own reason why a file cannot be read or written.
    Cannot {
        verb: &'static str,
        path: PathBuf,
        why: String,
    },
    CampaignAsLibrary {
        path: PathBuf,
    },
    NoSpellFiles {
        path: PathBuf,
    },
    AnswerExists {
        path: PathBuf,
    },
    AnswerExtension {
        path: PathBuf,
    },
    BookExists {
        path: PathBuf,
    },
    BookExtension {
        path: PathBuf,
    },
    ImportExists {
        path: PathBuf,
    },
    ImportOverItself {
        path: PathBuf,
    },
    FolderNotEmpty {
        path: PathBuf,
    },
    NoStarter {
        system: String,
        shipped: Vec<String>,
    },
    NoFileForSpell {
        spell: String,
    },
    LibraryHasErrors {
        count: usize,
    },
    UnusableCampaign {
        path: PathBuf,
        why: Unusable,
    },
    NotCarriedOver(OpenError),
    /// A command went through, but could not be saved.
    TakenBack {
        why: String,
    },
    NoPlaceForCampaign,
    SeveralCampaigns {
        files: Vec<PathBuf>,
    },
}

#[derive(Debug)]
pub(crate) enum Unusable {
    System(String),
    NotText,
    Contents(OpenError),
}

impl From<AppError> for Diagnostic {
    fn from(error: AppError) -> Self {
        Problem::of(error).locate(Sources { files: &[], command: None })
    }
}
