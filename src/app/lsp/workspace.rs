//! Which library each open file belongs to. A workspace folder is one library, and a file outside any is its own.

use super::project::{Project, real_path};
use crate::app::files::Shelf;
use crate::base::source::Source;
use gen_lsp_types::Uri;
use indexmap::IndexMap;
use std::path::{Path, PathBuf};

pub(super) struct Workspace {
    folders: Vec<PathBuf>,
    /// By the address that the editor uses, which may be a link.
    pub documents: IndexMap<Uri, Document>,
    /// By root. A folder becomes a project when a file in it is first opened.
    pub projects: IndexMap<PathBuf, Project>,
}

pub(super) struct Document {
    pub root: PathBuf,
    /// Named as its library names it.
    pub source: Source,
    pub version: Option<i32>,
}

/// Where a file is in a library.
struct Place {
    root: PathBuf,
    path: PathBuf,
}

impl Workspace {
    pub fn new(folders: Vec<PathBuf>) -> Self {
        Self { folders, documents: IndexMap::new(), projects: IndexMap::new() }
    }

    /// Of folders that lie in one another the outermost counts, since it has all that the file may need.
    fn place(&self, path: PathBuf) -> Place {
        let real = real_path(&path);
        let mut folders = self.folders.clone();
        folders.sort_by_key(|folder| real_path(folder).components().count());
        for root in folders {
            let files = Shelf::new(vec![root.clone()]).files().unwrap_or_default();
            if let Some(listed) = files.into_iter().find(|file| real_path(file) == real) {
                return Place { root, path: listed };
            }
            if let Ok(below) = real.strip_prefix(real_path(&root)) {
                return Place { path: root.join(below), root };
            }
            if path.starts_with(&root) {
                return Place { root, path };
            }
        }
        Place { root: path.clone(), path }
    }

    pub fn open(&mut self, uri: Uri, version: Option<i32>, text: &str) {
        let Ok(path) = uri.to_file_path() else { return };
        let Place { root, path } = self.place(path);
        let source = Source::new(path.display().to_string(), text);
        let project = self.projects.entry(root.clone()).or_insert_with(|| Project::new(root.clone()));
        project.open.insert(source.name().into(), source.clone());
        project.is_stale = true;
        self.documents.insert(uri, Document { root, source, version });
    }

    pub fn close(&mut self, uri: &Uri) {
        let Some(Document { root, source, .. }) = self.documents.shift_remove(uri) else { return };
        let Some(project) = self.projects.get_mut(&root) else { return };
        // The same file may still be open through a link.
        match self.documents.values().find(|other| other.source.name() == source.name()) {
            Some(other) => project.open.insert(source.name().into(), other.source.clone()),
            None => project.open.shift_remove(source.name()),
        };
        project.is_stale = true;
        if project.open.is_empty() && !self.folders.contains(&root) {
            self.projects.shift_remove(&root);
        }
    }

    /// Every open file finds its library anew.
    pub fn change_folders(&mut self, added: Vec<PathBuf>, removed: &[PathBuf]) {
        self.folders.retain(|folder| !removed.contains(folder));
        self.folders.extend(added);
        self.projects.clear();
        for (uri, document) in std::mem::take(&mut self.documents) {
            self.open(uri, document.version, document.source.text());
        }
    }

    /// Takes note that a file or folder was made, written or deleted. A link can bring it into any library.
    pub fn touch(&mut self, path: &Path) {
        let is_source = path.extension().is_some_and(|end| end.eq_ignore_ascii_case("spell") || end == "rhai");
        for (root, project) in &mut self.projects {
            let is_visible = |below: &Path| below.iter().all(|step| !step.to_string_lossy().starts_with('.'));
            let is_its_folder = path.strip_prefix(root).is_ok_and(is_visible) && path.is_dir();
            project.is_stale |= is_source || is_its_folder || project.has_read(path);
        }
    }

    /// The addresses under which a library's file is open, or else its own.
    pub fn uris(&self, file: &str) -> Vec<Uri> {
        let open = self.documents.iter().filter(|(_, document)| document.source.name() == file);
        let open: Vec<Uri> = open.map(|(uri, _)| uri.clone()).collect();
        if open.is_empty() { Uri::from_file_path(file).into_iter().collect() } else { open }
    }
}
