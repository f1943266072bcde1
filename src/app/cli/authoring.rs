//! `fmt`, `export` and `new`.

use super::{Stop, load, look_of};
use crate::app::AppError;
use crate::app::files::{self, Shelf, failure};
use crate::library::shipped;
use crate::render::{self, clean};
use crate::{Book, Source, Table};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

#[derive(Clone, Copy, clap::ValueEnum)]
enum Form {
    Html,
    Markdown,
    Json,
}

pub(super) fn fmt(shelf: &Shelf, only_check: bool) -> Result<bool, Stop> {
    let mut all_went_well = true;
    for path in shelf.files()? {
        let formatted =
            files::read_text(&path).map_err(|why| vec![failure(&path, "read", why)]).and_then(|(text, encoding)| {
                let tidy = crate::format(&Source::new(path.display().to_string(), text.as_str()))?;
                if tidy != text && !only_check {
                    files::rewrite(&path, &tidy, encoding).map_err(|error| vec![error])?;
                }
                Ok(tidy != text)
            });
        all_went_well &= formatted.as_ref().is_ok_and(|&was_untidy| !(was_untidy && only_check));
        match formatted {
            Ok(true) => writeln!(
                io::stdout(),
                "{} {}",
                if only_check { "Not formatted:" } else { "Formatted" },
                clean(&path.display().to_string())
            )?,
            Ok(false) => {}
            Err(errors) => io::stderr().write_all(render::diagnostics(&errors, look_of(&io::stderr())).as_bytes())?,
        }
    }
    Ok(all_went_well)
}

#[derive(clap::Args)]
pub(super) struct Export {
    /// Spell files and folders; with none, the demo
    paths: Vec<PathBuf>,
    /// The file to write
    #[arg(short, long, value_name = "FILE")]
    out: PathBuf,
    /// The form, if the file's extension does not say
    #[arg(long, value_name = "FORM")]
    to: Option<Form>,
    /// Give this character's costs and odds
    #[arg(long, value_name = "NAME")]
    character: Option<String>,
    /// Write over the file even if it is no earlier export
    #[arg(long)]
    force: bool,
}

pub(super) fn export(Export { paths, out, to, character, force }: Export) -> Result<bool, Stop> {
    let out = out.as_path();
    let form = match (to, out.extension().unwrap_or_default().to_string_lossy().to_lowercase().as_str()) {
        (Some(form), _) => form,
        (_, "html" | "htm") => Form::Html,
        (_, "md") => Form::Markdown,
        (_, "json") => Form::Json,
        _ => return Err(AppError::BookExtension { path: out.into() }.into()),
    };
    let is_export =
        |(text, _): (String, _)| text.is_empty() || text.lines().take(6).any(|line| line.contains(Book::MAKER));
    if !force && out.exists() && !files::read_text(out).is_ok_and(is_export) {
        return Err(AppError::BookExists { path: out.into() }.into());
    }
    let book =
        Table::new(&load(&Shelf::new(paths))?, 0).book(character.as_deref()).map_err(|error| *error.diagnostic)?;
    let title = book.character.as_ref().map_or("Spellbook".into(), |name| format!("{name}'s spellbook"));
    let text = match form {
        Form::Html => render::book_html(&book, &title),
        Form::Markdown => render::book_markdown(&book, &title),
        Form::Json => render::to_json(&book) + "\n",
    };
    files::write(out, text.as_bytes())?;
    writeln!(
        io::stdout(),
        "Wrote {} to {}",
        crate::base::diagnostic::counted(book.spells.len(), "spell"),
        clean(&out.display().to_string())
    )?;
    Ok(true)
}

pub(super) fn new(folder: &Path, system: Option<&str>) -> Result<bool, Stop> {
    let system = system.unwrap_or(shipped::usual_system()).to_lowercase();
    let starter = shipped::starter(&system);
    if starter.is_empty() {
        let shipped = shipped::system_names().map(String::from).collect();
        return Err(AppError::NoStarter { system, shipped }.into());
    } else if folder.read_dir().is_ok_and(|mut inside| inside.next().is_some()) {
        return Err(AppError::FolderNotEmpty { path: folder.into() }.into());
    }
    std::fs::create_dir_all(folder).map_err(|error| failure(folder, "make", error))?;
    starter.iter().try_for_each(|source| {
        files::write(&folder.join(Path::new(source.name()).file_name().unwrap_or_default()), source.text().as_bytes())
    })?;
    let name = clean(&folder.display().to_string()).into_owned();
    let name = if name.contains([' ', '\'']) { format!("\"{name}\"") } else { name };
    writeln!(io::stdout(), "Started a library for {system}. Next:\n  spellwright test {name}\n  spellwright {name}")?;
    Ok(true)
}
