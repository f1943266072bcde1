//! The errors of `app`.

use crate::app::{AppError, Unusable};
use crate::base::code::Code;
use crate::base::diagnostic::{counted, series};
use crate::base::problem::{ProblemKind, Words};
use std::path::Path;

const NAME_A_CAMPAIGN: &str = "name one with `--campaign FILE`";

fn cannot(verb: &str, path: &Path, why: &str) -> Words {
    Words::new(Code::File, format!("cannot {verb} {}: {why}", path.display()))
}

impl ProblemKind for AppError {
    fn words(&self) -> Words {
        match self {
            Self::Cannot { verb, path, why } => cannot(verb, path, why),
            Self::CampaignAsLibrary { path } => {
                cannot("use", path, "it is a saved game; name its spell files, and then it after `--campaign`")
            }
            Self::NoSpellFiles { path } => cannot("use", path, "there is no .spell file in it"),
            Self::AnswerExists { path } => {
                cannot("write", path, "it exists already").help("choose another name, or remove that file first")
            }
            Self::AnswerExtension { path } => {
                cannot("write", path, "its name must end in .md, .txt or .json, or for `compare` in .html or .csv")
            }
            Self::BookExists { path } => {
                Words::new(Code::File, format!("{} already exists, and is no earlier export", path.display()))
                    .help("choose another name, or add `--force`")
            }
            Self::BookExtension { path } => {
                cannot("export to", path, "its name must end in .html, .md or .json, unless `--to` gives the form")
            }
            Self::ImportExists { path } => Words::new(Code::File, format!("{} already exists", path.display()))
                .help("add `--force` to write over it; changes of your own are safe in another file, as `amend`"),
            Self::ImportOverItself { path } => cannot("write", path, "it is the file to import"),
            Self::FolderNotEmpty { path } => cannot("start a library in", path, "it is not empty"),
            Self::NoStarter { system, shipped } => {
                Words::new(Code::UnknownSystem, format!("no system called `{system}` is shipped"))
                    .help(format!("choose from {}", series(shipped, "or")))
            }
            Self::NoFileForSpell { spell } => Words::new(Code::NoFile, "this character is in none of your files")
                .help(format!("say where: `write {spell} to my_spells.spell`")),
            Self::LibraryHasErrors { count } => Words::new(
                Code::Reload,
                format!("the files have {}, so the library stays as it was", counted(*count, "error")),
            ),
            Self::UnusableCampaign { path, why } => {
                let why = match why {
                    Unusable::System(why) => why.clone(),
                    Unusable::NotText => "it is damaged, or no campaign: it is not UTF-8 text".into(),
                    Unusable::Contents(error) => format!("{error}; it was left as it is"),
                };
                Words::new(Code::Campaign, format!("cannot use {}: {why}", path.display()))
                    .help("name another file with `--campaign FILE`, or play without saving with `--scratch`")
            }
            Self::NotCarriedOver(error) => {
                Words::new(Code::Campaign, format!("the game cannot be carried over: {error}"))
            }
            Self::TakenBack { why } => {
                Words::new(Code::File, why).help("the command was taken back; type it again once that is mended")
            }
            Self::NoPlaceForCampaign => {
                Words::new(Code::Campaign, "each usual place holds another party's game").help(NAME_A_CAMPAIGN)
            }
            Self::SeveralCampaigns { files } => {
                let files = series(files.iter().map(|file| file.display()), "or");
                Words::new(Code::Campaign, format!("this could be the game in {files}")).help(NAME_A_CAMPAIGN)
            }
        }
    }
}
