//! Reads a library from disk, and writes the files that commands ask for.

use crate::Library;
use crate::app::AppError;
use crate::base::diagnostic::Diagnostic;
use crate::base::limits;
use crate::base::source::Source;
use atomic_write_file::AtomicWriteFile;
use std::io::{Read, Write};
use std::path::{Component, Path, PathBuf};

pub(crate) fn failure(path: &Path, verb: &'static str, why: impl std::fmt::Display) -> Diagnostic {
    AppError::Cannot { verb, path: path.into(), why: why.to_string() }.into()
}

/// A file's text, and the encoding that its byte-order mark named.
pub(crate) fn read_text(path: &Path) -> Result<(String, &'static encoding_rs::Encoding), String> {
    read_text_within(path, limits::SOURCE_BYTES)
}

pub(crate) fn read_text_within(path: &Path, limit: usize) -> Result<(String, &'static encoding_rs::Encoding), String> {
    let mut bytes = Vec::new();
    let file = std::fs::File::open(path).map_err(|error| error.to_string())?;
    file.take(limit as u64 + 1).read_to_end(&mut bytes).map_err(|error| error.to_string())?;
    if bytes.len() > limit {
        return Err(format!("it is over the limit of {} MB for one file", limit >> 20));
    }
    let (text, encoding, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
    match if is_malformed { text.find('\u{FFFD}') } else { text.find('\0') } {
        Some(at) => Err(format!("line {} is not UTF-8; save the file as UTF-8", text[..at].matches('\n').count() + 1)),
        None => Ok((text.into_owned(), encoding)),
    }
}

pub(crate) fn source(path: &Path) -> Result<Source, String> {
    read_text(path).map(|(text, _)| Source::new(path.display().to_string(), text))
}

/// The paths that make up a library. With none, it is the demo.
#[derive(Clone)]
pub(crate) struct Shelf {
    paths: Vec<PathBuf>,
    /// Files that were written during play, outside those paths.
    pub also: Vec<PathBuf>,
}

impl Shelf {
    pub fn new(paths: Vec<PathBuf>) -> Self {
        Self { paths, also: Vec::new() }
    }

    /// Each file once, folders in order of name. Hidden files and links to folders are passed over.
    pub fn files(&self) -> Result<Vec<PathBuf>, Diagnostic> {
        let mut files = indexmap::IndexMap::new();
        for path in self.paths.iter().chain(&self.also) {
            let is_visible =
                |entry: &walkdir::DirEntry| entry.depth() == 0 || !entry.file_name().to_string_lossy().starts_with('.');
            if path.extension().is_some_and(|extension| extension == "campaign") {
                return Err(AppError::CampaignAsLibrary { path: path.clone() }.into());
            }
            let mut found = 0;
            for entry in walkdir::WalkDir::new(path).sort_by_file_name().into_iter().filter_entry(is_visible) {
                let entry = entry.map_err(|error| {
                    failure(
                        error.path().unwrap_or(path),
                        "read",
                        error.io_error().map_or(error.to_string(), ToString::to_string),
                    )
                })?;
                let is_spell =
                    entry.path().extension().is_some_and(|extension| extension.eq_ignore_ascii_case("spell"))
                        && entry.path().is_file();
                if is_spell || (entry.depth() == 0 && !entry.path().is_dir()) {
                    files
                        .entry(entry.path().canonicalize().unwrap_or(entry.path().into()))
                        .or_insert(entry.into_path());
                    found += 1;
                }
            }
            if found == 0 {
                return Err(AppError::NoSpellFiles { path: path.clone() }.into());
            }
        }
        Ok(files.into_values().collect())
    }

    pub fn sources(&self) -> Result<Vec<Source>, Vec<Diagnostic>> {
        let mut sources = Vec::new();
        let mut errors = Vec::new();
        for path in self.files().map_err(|error| vec![error])? {
            source(&path).map_or_else(|why| errors.push(failure(&path, "read", why)), |source| sources.push(source));
        }
        if errors.is_empty() { Ok(sources) } else { Err(errors) }
    }

    pub fn load(&self) -> Result<Library, Vec<Diagnostic>> {
        self.compile(self.sources()?)
    }

    pub fn compile(&self, mut sources: Vec<Source>) -> Result<Library, Vec<Diagnostic>> {
        sources.splice(0..0, self.paths.is_empty().then(crate::library::demo_source).flatten());
        Library::load_with_scripts(sources, &|asker, name| self.script(Path::new(asker.name()), name))
    }

    /// A script must lie inside the folder that was given, or beside the file that was, once links are resolved.
    pub fn script(&self, asker: &Path, name: &str) -> Result<Source, String> {
        let beside = folder_of(asker);
        let root =
            self.paths.iter().find(|path| path.is_dir() && asker.starts_with(path)).map_or(beside, PathBuf::as_path);
        let path = beside.join(name);
        // One message for every case, so that a stranger's file learns nothing of what lies outside.
        let is_inside = |real: &PathBuf| {
            root.canonicalize().is_ok_and(|root| real.starts_with(root))
                && real.is_file()
                && real.extension().is_some_and(|extension| extension == "rhai")
        };
        let mut depth = beside.strip_prefix(root).map_or(0, |below| below.components().count());
        let stays_inside = Path::new(name).components().all(|step| match step {
            Component::Normal(_) => {
                depth += 1;
                true
            }
            Component::ParentDir => depth.checked_sub(1).map(|above| depth = above).is_some(),
            other => other == Component::CurDir,
        });
        let real = path
            .canonicalize()
            .ok()
            .filter(|_| stays_inside)
            .filter(is_inside)
            .ok_or("there is no such .rhai file inside the library's folder")?;
        let inside =
            root.canonicalize().ok().and_then(|top| Some(root.join(real.strip_prefix(top).ok()?))).unwrap_or(path);
        source(&inside)
    }
}

pub(crate) fn folder_of(file: &Path) -> &Path {
    file.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// All of it or none of it. A link keeps pointing at the same file.
pub(crate) fn write(path: &Path, bytes: &[u8]) -> Result<(), Diagnostic> {
    let written = AtomicWriteFile::open(path.canonicalize().unwrap_or(path.into()))
        .and_then(|mut file| file.write_all(bytes).and_then(|()| file.commit()));
    written.map_err(|error| failure(path, "write", error))
}

/// Replaces a text file, in the encoding and with the byte-order mark that it has.
pub(crate) fn rewrite(path: &Path, text: &str, encoding: &'static encoding_rs::Encoding) -> Result<(), Diagnostic> {
    let before = std::fs::read(path).map_err(|error| failure(path, "read", error))?;
    let mark = &before[..encoding_rs::Encoding::for_bom(&before).map_or(0, |(_, length)| length)];
    let bytes: Vec<u8> = match encoding.name() {
        "UTF-16LE" => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        "UTF-16BE" => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        _ => text.into(),
    };
    write(path, &[mark, &bytes].concat())
}
