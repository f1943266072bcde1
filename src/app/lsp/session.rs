//! The server between `initialize` and `shutdown`: each method's handler, and the diagnostics that it has sent.

use super::answers::{self, Answers};
use super::client::{self, Client};
use super::transport::{self, failure, serve};
use super::workspace::Workspace;
use gen_lsp_types::{self as lsp, LspNotificationMethod as Told, LspRequestMethod as Asked, Uri};
use indexmap::IndexSet;
use lsp_server::{ErrorCode, Notification, ResponseError};
use serde::Deserialize;
use serde_json::{Value, from_value};
use std::io;
use std::path::PathBuf;

pub(super) struct Session {
    client: Client,
    workspace: Workspace,
    /// The files for which the editor is showing diagnostics.
    marked: IndexSet<Uri>,
}

/// `didOpen` or `didChange`. It asks for less than the protocol's types do, since to drop one would leave the text out
/// of step for good.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct TextUpdate {
    text_document: UpdatedDocument,
    #[serde(default)]
    content_changes: Vec<Change>,
}

#[derive(Deserialize)]
struct UpdatedDocument {
    uri: Uri,
    version: Option<i32>,
    #[serde(default)]
    text: String,
}

#[derive(Deserialize)]
struct Change {
    /// Without one, the whole text is replaced.
    range: Option<lsp::Range>,
    text: String,
}

impl Session {
    pub fn new(client: Client, folders: Vec<PathBuf>) -> Self {
        Self { client, workspace: Workspace::new(folders), marked: IndexSet::new() }
    }

    pub fn hear(&mut self, Notification { method, params }: Notification) -> io::Result<()> {
        let told = Told::from(method.as_str());
        if told == Told::Initialized && self.client.watches_files {
            return transport::request::<lsp::RegistrationRequest>(client::watch_files());
        }
        let Err(error) = self.update(told, params) else { return Ok(()) };
        let message = format!("`{method}` is malformed, and was ignored: {error}");
        transport::notify::<lsp::LogMessageNotification>(lsp::LogMessageParams {
            kind: lsp::MessageType::Error,
            message,
        })
    }

    fn update(&mut self, told: Told, params: Value) -> serde_json::Result<()> {
        match told {
            Told::TextDocumentDidOpen => {
                let TextUpdate { text_document: opened, .. } = from_value(params)?;
                self.workspace.open(opened.uri, opened.version, &opened.text);
            }
            Told::TextDocumentDidChange => self.edit(from_value(params)?),
            Told::TextDocumentDidClose => {
                let lsp::DidCloseTextDocumentParams { text_document } = from_value(params)?;
                self.workspace.close(&text_document.uri);
            }
            Told::TextDocumentDidSave => {
                let lsp::DidSaveTextDocumentParams { text_document, .. } = from_value(params)?;
                self.touch(&text_document.uri);
            }
            Told::WorkspaceDidChangeWatchedFiles => {
                let lsp::DidChangeWatchedFilesParams { changes } = from_value(params)?;
                for change in changes {
                    self.touch(&change.uri);
                }
            }
            Told::WorkspaceDidChangeWorkspaceFolders => {
                let lsp::DidChangeWorkspaceFoldersParams { event } = from_value(params)?;
                self.workspace.change_folders(client::paths(&event.added), &client::paths(&event.removed));
            }
            _ => {}
        }
        Ok(())
    }

    fn touch(&mut self, uri: &Uri) {
        if let Ok(path) = uri.to_file_path() {
            self.workspace.touch(&path);
        }
    }

    fn edit(&mut self, update: TextUpdate) {
        let Some(document) = self.workspace.documents.get_mut(&update.text_document.uri) else { return };
        let Some(project) = self.workspace.projects.get_mut(&document.root) else { return };
        document.version = update.text_document.version;
        for change in update.content_changes {
            let before = &document.source;
            let bytes = change.range.map_or(0..before.text().len(), |range| self.client.encoding.bytes(before, range));
            document.source = project.edit(before, bytes, &change.text);
        }
    }

    pub fn answer(&mut self, asked: Asked, params: Value) -> Result<Value, ResponseError> {
        // Completion comes at every key, and can do with the last check.
        if matches!(asked, Asked::TextDocumentHover | Asked::TextDocumentDefinition | Asked::TextDocumentCodeAction) {
            self.check_fully().map_err(|error| failure(ErrorCode::InternalError, error))?;
        } else if self.workspace.projects.values().any(|project| project.analysis.is_none()) {
            self.check_quickly().map_err(|error| failure(ErrorCode::InternalError, error))?;
        }
        let about =
            |document: &lsp::TextDocumentIdentifier| Answers::about(&self.workspace, self.client, &document.uri);
        match asked {
            Asked::TextDocumentHover => serve::<lsp::HoverRequest>(params, |params| {
                let at = params.text_document_position_params;
                about(&at.text_document)?.hover(at.position)
            }),
            Asked::TextDocumentDefinition => serve::<lsp::DefinitionRequest>(params, |params| {
                let at = params.text_document_position_params;
                about(&at.text_document)?.definition(at.position)
            }),
            Asked::TextDocumentCompletion => serve::<lsp::CompletionRequest>(params, |params| {
                let at = params.text_document_position_params;
                about(&at.text_document)?.completion(at.position)
            }),
            Asked::TextDocumentCodeAction => serve::<lsp::CodeActionRequest>(params, |params| {
                about(&params.text_document)?.quick_fixes(params.range, params.context.only.as_deref())
            }),
            Asked::TextDocumentDocumentSymbol => {
                serve::<lsp::DocumentSymbolRequest>(params, |params| Some(about(&params.text_document)?.outline()))
            }
            Asked::TextDocumentFormatting => {
                serve::<lsp::DocumentFormattingRequest>(params, |params| about(&params.text_document)?.formatting())
            }
            _ => Err(failure(ErrorCode::MethodNotFound, format!("`{asked}` is not served"))),
        }
    }

    /// Checks each small library that has changed, and of a large one only the spell being edited.
    pub fn check_quickly(&mut self) -> io::Result<()> {
        self.check(false)
    }

    pub fn check_fully(&mut self) -> io::Result<()> {
        self.check(true)
    }

    fn check(&mut self, includes_large: bool) -> io::Result<()> {
        let mut checked = IndexSet::new();
        for project in self.workspace.projects.values_mut().filter(|project| project.is_stale) {
            if includes_large || project.is_small() {
                project.check();
                checked.extend(project.findings.keys().cloned());
            } else if let Some(file) = project.check_edited_spell() {
                checked.insert(file);
            }
        }
        self.clear_old_marks()?;
        checked.iter().try_for_each(|file| self.publish(file))
    }

    /// Clears the files that no library reports on any more: mended, deleted, or closed outside every folder.
    fn clear_old_marks(&mut self) -> io::Result<()> {
        let files = self.workspace.projects.values().flat_map(|project| project.findings.keys());
        let current: IndexSet<Uri> = files.flat_map(|file| self.workspace.uris(file)).collect();
        for uri in self.marked.extract_if(.., |uri| !current.contains(uri)) {
            let cleared = lsp::PublishDiagnosticsParams { uri, version: None, diagnostics: Vec::new() };
            transport::notify::<lsp::PublishDiagnosticsNotification>(cleared)?;
        }
        Ok(())
    }

    fn publish(&mut self, file: &str) -> io::Result<()> {
        for uri in self.workspace.uris(file) {
            let document = self.workspace.documents.get(&uri);
            // Two libraries may share a file. The one in which it is open has its text as it now stands.
            let projects = self.workspace.projects.iter();
            let mut projects = projects.filter(|(root, _)| document.is_none_or(|document| document.root == **root));
            let findings = projects.find_map(|(_, project)| project.findings.get(file)).into_iter().flatten();
            let diagnostics: Vec<_> =
                findings.map(|finding| answers::diagnostic(&self.workspace, self.client.encoding, finding)).collect();
            if diagnostics.is_empty() {
                self.marked.swap_remove(&uri);
            } else {
                self.marked.insert(uri.clone());
            }
            let version = document.and_then(|document| document.version);
            transport::notify::<lsp::PublishDiagnosticsNotification>(lsp::PublishDiagnosticsParams {
                uri,
                version,
                diagnostics,
            })?;
        }
        Ok(())
    }
}
