//! What the editor and the server agree on at the start.

use super::positions::Encoding;
use gen_lsp_types as lsp;
use std::path::PathBuf;

/// What the editor can do.
#[derive(Clone, Copy)]
pub(super) struct Client {
    pub encoding: Encoding,
    pub watches_files: bool,
    pub nests_symbols: bool,
    pub applies_fixes: bool,
}

impl Client {
    pub fn new(capabilities: &lsp::ClientCapabilities) -> Self {
        let encodings = capabilities.general.as_ref().and_then(|general| general.position_encodings.as_deref());
        let watching =
            capabilities.workspace.as_ref().and_then(|workspace| workspace.did_change_watched_files.as_ref());
        let document = capabilities.text_document.as_ref();
        let symbols = document.and_then(|document| document.document_symbol.as_ref());
        let actions = document.and_then(|document| document.code_action.as_ref());
        Self {
            encoding: encodings.unwrap_or_default().iter().find_map(Encoding::named).unwrap_or(Encoding::Utf16),
            watches_files: watching.is_some_and(|watching| watching.dynamic_registration == Some(true)),
            nests_symbols: symbols.is_some_and(|symbols| symbols.hierarchical_document_symbol_support == Some(true)),
            applies_fixes: actions.is_some_and(|actions| actions.code_action_literal_support.is_some()),
        }
    }

    pub fn greeting(self) -> lsp::InitializeResult {
        let sync = lsp::TextDocumentSyncOptions {
            open_close: Some(true),
            change: Some(lsp::TextDocumentSyncKind::Incremental),
            save: Some(true.into()),
            ..Default::default()
        };
        let completion = lsp::CompletionOptions { trigger_characters: Some(vec!["\"".into()]), ..Default::default() };
        let folders =
            lsp::WorkspaceFoldersServerCapabilities { supported: Some(true), change_notifications: Some(true.into()) };
        let capabilities = lsp::ServerCapabilities {
            position_encoding: Some(self.encoding.name()),
            text_document_sync: Some(sync.into()),
            completion_provider: Some(completion),
            hover_provider: Some(true.into()),
            definition_provider: Some(true.into()),
            document_symbol_provider: Some(true.into()),
            document_formatting_provider: Some(true.into()),
            code_action_provider: Some(self.applies_fixes.into()),
            workspace: Some(lsp::WorkspaceOptions { workspace_folders: Some(folders), ..Default::default() }),
            ..Default::default()
        };
        let server = lsp::ServerInfo { name: "spellwright".into(), version: Some(env!("CARGO_PKG_VERSION").into()) };
        lsp::InitializeResult { capabilities, server_info: Some(server) }
    }
}

/// Asks to hear of every path, since a folder that moves is reported without the files in it.
pub(super) fn watch_files() -> lsp::RegistrationParams {
    let watcher = lsp::FileSystemWatcher { glob_pattern: lsp::GlobPattern::Pattern("**/*".into()), kind: None };
    let options = lsp::DidChangeWatchedFilesRegistrationOptions { watchers: vec![watcher] };
    let registration = lsp::Registration {
        id: "files".into(),
        method: lsp::LspNotificationMethod::WorkspaceDidChangeWatchedFiles.into(),
        register_options: serde_json::to_value(options).ok(),
    };
    lsp::RegistrationParams { registrations: vec![registration] }
}

/// The folders that are open at the start.
#[expect(deprecated, reason = "an editor that has no workspace folders sends only `rootUri`")]
pub(super) fn folders(params: lsp::InitializeParams) -> Vec<PathBuf> {
    match params.workspace_folders_initialize_params.workspace_folders {
        Some(lsp::WorkspaceFolders::WorkspaceFolderList(folders)) if !folders.is_empty() => paths(&folders),
        _ => params.root_uri.iter().filter_map(|uri| uri.to_file_path().ok()).collect(),
    }
}

pub(super) fn paths(folders: &[lsp::WorkspaceFolder]) -> Vec<PathBuf> {
    folders.iter().filter_map(|folder| folder.uri.to_file_path().ok()).collect()
}
