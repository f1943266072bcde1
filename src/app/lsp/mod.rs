//! The language server. A workspace folder is one library, and a file outside any is a library of its own.

mod answers;
mod positions;
mod project;

use crate::base::source::Source;
use indexmap::IndexMap;
use lsp_server::{Connection, ErrorCode, Message, Notification, Request, Response};
use positions::{Position, Range};
use project::Project;
use serde::Deserialize;
use serde_json::{Value, json};
use std::io;
use std::path::PathBuf;
use std::time::Duration;
use url::Url;

/// A large library gets its full check when typing has paused for this long.
const PAUSE: Duration = Duration::from_millis(400);

struct Server<'a> {
    connection: &'a Connection,
    folders: Vec<PathBuf>,
    projects: IndexMap<PathBuf, Project>,
}

/// The parts of a message about one document that any method here reads.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct About {
    text_document: Document,
    #[serde(default)]
    position: Position,
    #[serde(default)]
    range: Range,
    #[serde(default)]
    content_changes: Vec<Change>,
}

#[derive(Deserialize)]
struct Document {
    uri: String,
    text: Option<String>,
}

#[derive(Deserialize)]
struct Change {
    range: Option<Range>,
    text: String,
}

fn path_of(uri: &str) -> Option<PathBuf> {
    Url::parse(uri).ok()?.to_file_path().ok()
}

fn uri_of(path: &str) -> String {
    Url::from_file_path(path).map(String::from).unwrap_or_default()
}

/// True if the editor asked it to shut down before it left.
pub(crate) fn serve() -> io::Result<bool> {
    let (connection, threads) = Connection::stdio();
    let capabilities = json!({
        "textDocumentSync": { "openClose": true, "change": 2, "save": true },
        "completionProvider": { "triggerCharacters": ["\""] },
        "hoverProvider": true,
        "definitionProvider": true,
        "documentSymbolProvider": true,
        "documentFormattingProvider": true,
        "codeActionProvider": true,
    });
    let client = connection.initialize(capabilities).map_err(io::Error::other)?;
    let folders = client["workspaceFolders"]
        .as_array()
        .into_iter()
        .flatten()
        .map(|folder| &folder["uri"])
        .chain([&client["rootUri"]]);
    let folders = folders.filter_map(|uri| path_of(uri.as_str()?)).collect();
    let was_shut_down = Server { connection: &connection, folders, projects: IndexMap::new() }.run()?;
    drop(connection);
    threads.join().map(|()| was_shut_down)
}

impl Server<'_> {
    fn run(&mut self) -> io::Result<bool> {
        loop {
            let is_due = |project: &Project| project.is_stale && project.is_small();
            if self.connection.receiver.is_empty() && self.projects.values().any(is_due) {
                self.check_stale();
            }
            match self.connection.receiver.recv_timeout(PAUSE) {
                Ok(Message::Request(request))
                    if self.connection.handle_shutdown(&request).map_err(io::Error::other)? =>
                {
                    return Ok(true);
                }
                Ok(Message::Request(request)) => _ = self.connection.sender.send(self.answer(request).into()),
                Ok(Message::Notification(notice)) => _ = self.hear(notice),
                Ok(Message::Response(_)) => {}
                Err(error) if error.is_timeout() => self.check_stale(),
                Err(_) => return Ok(false),
            }
        }
    }

    fn check_stale(&mut self) {
        for project in self.projects.values_mut().filter(|project| project.is_stale) {
            project.check();
            project.findings.keys().for_each(|file| publish(self.connection, project, file));
        }
    }

    fn project(&mut self, uri: &str) -> Option<(&mut Project, String)> {
        let path = path_of(uri)?;
        let root = self.folders.iter().find(|folder| path.starts_with(folder)).unwrap_or(&path);
        Some((
            self.projects.entry(root.clone()).or_insert_with(|| Project::new(root.clone())),
            path.display().to_string(),
        ))
    }

    fn hear(&mut self, notice: Notification) -> Option<()> {
        let (about, connection) = (serde_json::from_value::<About>(notice.params).ok()?, self.connection);
        let (project, file) = self.project(&about.text_document.uri)?;
        project.is_stale = true;
        match notice.method.as_str() {
            "textDocument/didOpen" => {
                project.open.insert(file.clone(), Source::new(file, about.text_document.text?));
                self.check_stale();
            }
            "textDocument/didClose" => _ = project.open.shift_remove(&file),
            "textDocument/didChange" => {
                let mut edited_at = 0;
                for change in about.content_changes {
                    let before = project.open.get(&file)?.clone();
                    let range = change.range.map_or(0..before.text().len(), |range| range.bytes(&before));
                    edited_at = range.start;
                    project.edit(&before, range, &change.text);
                }
                if !project.is_small() && project.check_spell(&file, edited_at).is_some() {
                    publish(connection, project, &file);
                }
            }
            _ => {}
        }
        Some(())
    }

    fn answer(&mut self, request: Request) -> Response {
        type Answer = fn(&Project, &Source, &About) -> Option<Value>;
        fn meaning(project: &Project, source: &Source, about: &About) -> Option<crate::ide::Meaning> {
            project.analysis.as_ref()?.meaning(source.text(), about.position.offset(source))
        }
        let answer: Answer = match request.method.as_str() {
            "textDocument/hover" => |project, source, about| answers::hover(meaning(project, source, about)?),
            "textDocument/definition" => |project, source, about| answers::definition(meaning(project, source, about)?),
            "textDocument/documentSymbol" => |_, source, _| Some(answers::outline(source)),
            "textDocument/formatting" => |_, source, _| answers::formatting(source),
            "textDocument/completion" => |project, source, about| {
                let offset = about.position.offset(source);
                Some(answers::completion(source, offset, project.analysis.as_ref()?.offers(source.text(), offset)))
            },
            "textDocument/codeAction" => |project, source, about| {
                let (findings, asked) = (project.findings.get(source.name())?, about.range.bytes(source));
                Some(
                    findings
                        .iter()
                        .filter_map(|finding| answers::quick_fix(finding, &about.text_document.uri, &asked))
                        .collect(),
                )
            },
            method => {
                return Response::new_err(
                    request.id,
                    ErrorCode::MethodNotFound as i32,
                    format!("`{method}` is not served"),
                );
            }
        };
        let about: About = match serde_json::from_value(request.params) {
            Ok(about) => about,
            Err(error) => return Response::new_err(request.id, ErrorCode::InvalidParams as i32, error.to_string()),
        };
        // Only completion comes at every key, and it can do with the last check.
        if request.method != "textDocument/completion" {
            self.check_stale();
        }
        let found = self
            .project(&about.text_document.uri)
            .and_then(|(project, file)| answer(project, project.open.get(&file)?, &about));
        Response::new_ok(request.id, found)
    }
}

fn publish(connection: &Connection, project: &Project, file: &str) {
    let diagnostics: Vec<_> = project.findings.get(file).into_iter().flatten().map(answers::diagnostic).collect();
    let notice = Notification::new(
        "textDocument/publishDiagnostics".into(),
        json!({ "uri": uri_of(file), "diagnostics": diagnostics }),
    );
    // If the editor has gone, the main loop learns of it next.
    _ = connection.sender.send(notice.into());
}
