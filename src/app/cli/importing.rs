//! `import`.

use super::Stop;
use crate::app::AppError;
use crate::app::files::{self, Shelf, failure};
use crate::import::{self, Options};
use crate::render::clean;
use crate::{Source, limits};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub(super) struct Import {
    /// A GCS spell list or character, the spells of the 5e SRD as JSON, or a spreadsheet as CSV
    file: PathBuf,
    /// The spell file to write; without it, the text goes to standard output
    #[arg(short, long, value_name = "OUT.spell")]
    output: Option<PathBuf>,
    /// Write over the output file if it exists
    #[arg(long)]
    force: bool,
    /// The system that a spreadsheet's spells belong to, as after `use`
    #[arg(long, value_name = "SYSTEM")]
    system: Option<String>,
    /// Give a spreadsheet's column to a field, or to `skip`; as often as you like
    #[arg(long, value_name = "COLUMN=FIELD", value_parser = pair)]
    map: Vec<(String, String)>,
    /// The fields of a spreadsheet that has no header, in order
    #[arg(long, value_name = "FIELD,...", value_delimiter = ',')]
    columns: Vec<String>,
    /// Spell files that you already have: their systems can be used, and their spells are not written again
    #[arg(long, value_name = "PATH")]
    beside: Vec<PathBuf>,
}

fn pair(typed: &str) -> Result<(String, String), &'static str> {
    let (column, field) = typed.rsplit_once('=').ok_or("write it as COLUMN=FIELD")?;
    Ok((column.into(), field.into()))
}

pub(super) fn import(request: Import) -> Result<bool, Stop> {
    let Import { file, output, force, system, map, columns, beside } = request;
    let is_output = |path: &Path| {
        let real = output.as_ref().and_then(|output| output.canonicalize().ok());
        real.is_some() && real == path.canonicalize().ok()
    };
    if is_output(&file) {
        return Err(AppError::ImportOverItself { path: file }.into());
    }
    if let Some(output) = output.as_ref().filter(|output| !force && output.symlink_metadata().is_ok()) {
        return Err(AppError::ImportExists { path: output.clone() }.into());
    }
    let (text, _) = files::read_text_within(&file, limits::IMPORT_BYTES).map_err(|why| failure(&file, "read", why))?;
    let mut beside = Shelf::new(beside).sources()?;
    beside.retain(|source| !is_output(Path::new(source.name())));
    let source = Source::new(file.display().to_string(), text);
    let imported = import::import(&source, &Options { system, map, columns, beside })?;

    let summary: String = imported.summary.to_string().lines().map(|line| format!("{}\n", clean(line))).collect();
    match output {
        Some(output) => {
            files::write(&output, imported.text.as_bytes())?;
            write!(io::stdout(), "Wrote {}.\n{summary}", clean(&output.display().to_string()))?;
        }
        None => {
            io::stdout().write_all(imported.text.as_bytes())?;
            io::stderr().write_all(summary.as_bytes())?;
        }
    }
    Ok(true)
}
