//! Speaks the protocol to the program.

use crate::editor::Editor;
use crate::support::Folder;
use lsp_server::Message;
use serde_json::{Value, json};
use std::io::{BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};

const BOOK: &str =
    "use gurps\r\nspell \"🔥 Dart\" { cots: 2 }\r\nspell \"Glow\" {\r\n  cost: 3\r\n  class: area\r\n  \r\n}\r\n";
const PEOPLE: &str = "use gurps\ncharacter \"Ada\" { magery: 1; knows \"Glow\": 12 }\n";

fn at(editor: &mut Editor, method: &str, line: usize, character: usize) -> Value {
    let params = json!({ "position": { "line": line, "character": character }, "options": { "tabSize": 2, "insertSpaces": true } });
    editor.ask(&format!("textDocument/{method}"), params)
}

fn labels(completion: Value) -> Vec<String> {
    completion["items"].as_array().unwrap().iter().map(|item| item["label"].as_str().unwrap().into()).collect()
}

#[test]
fn mistakes_are_shown_and_followed_across_files() {
    let folder = Folder::with(&[("my book.spell", BOOK), ("people.spell", PEOPLE)]);
    let mut editor = Editor::open(&folder.path("my book.spell"));
    let found = editor.diagnostics("book.spell");
    let slip = found
        .as_array()
        .unwrap()
        .iter()
        .find(|found| found["message"].as_str().unwrap().contains("did you mean `cost`"))
        .unwrap();
    // The flame is two UTF-16 units.
    let range = json!({ "start": { "line": 1, "character": 18 }, "end": { "line": 1, "character": 22 } });
    assert_eq!(slip["range"], range);
    editor.replace(1, 18..22, "cost");
    assert_eq!(editor.diagnostics("book.spell"), json!([]));
    editor.replace(5, 2..2, "hook success { caster.fatige -= 1; }");
    assert!(editor.diagnostics("book.spell")[0]["message"].as_str().unwrap().contains("fatigue"));
    editor.replace(2, 7..11, "Gleam");
    assert_eq!(editor.diagnostics("people.spell")[0]["range"]["start"]["line"], 1);
    assert_eq!(editor.ask("textDocument/rename", json!({}))["code"], -32601);
    editor.close();
}

#[test]
fn names_are_completed_explained_and_found() {
    let folder = Folder::with(&[
        ("book.spell", &(BOOK.replace("cots", "cost") + "spell \"Beam\"{cost:1;requires \"Glow\"}")),
        ("people.spell", PEOPLE),
    ]);
    let mut editor = Editor::open(&folder.path("book.spell"));
    let fields = labels(at(&mut editor, "completion", 5, 2));
    assert!(fields.contains(&"duration".into()) && !fields.contains(&"fatigue".into()), "{fields:?}");
    let words = labels(at(&mut editor, "completion", 4, 9));
    assert!(words.contains(&"missile".into()) && !words.contains(&"duration".into()), "{words:?}");
    assert!(labels(at(&mut editor, "completion", 7, 30)).contains(&"🔥 Dart".into()));
    let price = at(&mut editor, "hover", 7, 31)["contents"]["value"].to_string();
    assert!(price.contains("for Ada") && price.contains("skill 12, planned 3"), "{price}");
    assert!(at(&mut editor, "hover", 3, 3)["contents"]["value"].as_str().unwrap().to_lowercase().contains("energy"));
    assert_eq!(at(&mut editor, "definition", 7, 31)["range"]["start"]["line"], 2);
    let field = at(&mut editor, "definition", 3, 3);
    let shipped =
        std::fs::read_to_string(url::Url::parse(field["uri"].as_str().unwrap()).unwrap().to_file_path().unwrap())
            .unwrap();
    assert!(
        shipped
            .lines()
            .nth(field["range"]["start"]["line"].as_u64().unwrap() as usize)
            .unwrap()
            .trim()
            .starts_with("cost:")
    );
    assert_eq!(at(&mut editor, "documentSymbol", 0, 0)[1]["name"], "spell \"Glow\"");
    assert!(
        at(&mut editor, "formatting", 0, 0)[0]["newText"]
            .as_str()
            .unwrap()
            .ends_with("spell \"Beam\" { cost: 1; requires \"Glow\" }\r\n")
    );
    for (line, character) in (0..9).flat_map(|line| (0..40).map(move |character| (line, character))) {
        assert!(
            ["completion", "hover"].iter().all(|method| at(&mut editor, method, line, character).get("code").is_none())
        );
    }
    editor.close();
}

#[test]
fn the_quick_check_of_a_large_library_agrees_with_the_full_one() {
    let spells: String =
        (0..3_000).map(|number| format!("spell \"Spell {number}\" {{ cost: 1; duration: 1 min }}\n")).collect();
    let folder = Folder::with(&[("book.spell", &format!("use gurps\n{spells}"))]);
    let mut editor = Editor::open(&folder.path("book.spell"));
    assert_eq!(editor.diagnostics("book.spell"), json!([]));
    editor.replace(2_001, 21..25, "cots");
    let quick = editor.diagnostics("book.spell");
    assert_eq!(quick[0]["range"]["start"]["line"], 2_001);
    assert_eq!(quick, editor.diagnostics("book.spell"));
    editor.close();
}

/// A client that says only what a test tells it to. It holds its messages back until it listens, so they come at once.
struct Client {
    server: Child,
    from_server: BufReader<ChildStdout>,
    unsent: Vec<u8>,
    /// What the server said unasked.
    heard: Vec<Value>,
}

fn uri(path: &Path) -> String {
    url::Url::from_file_path(path).unwrap().into()
}

fn workspace_folder(path: &Path) -> Value {
    json!({ "uri": uri(path), "name": "spells" })
}

impl Client {
    fn start() -> Self {
        let mut command = Command::new(env!("CARGO_BIN_EXE_spellwright"));
        let mut server = command.args(["lsp", "--stdio"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        Self {
            from_server: BufReader::new(server.stdout.take().unwrap()),
            server,
            unsent: Vec::new(),
            heard: Vec::new(),
        }
    }

    fn initialize(&mut self, folders: &[&Path], capabilities: Value) -> Value {
        let folders: Vec<Value> = folders.iter().map(|folder| workspace_folder(folder)).collect();
        let params =
            json!({ "processId": null, "rootUri": null, "workspaceFolders": folders, "capabilities": capabilities });
        let greeting = self.ask("initialize", params);
        self.tell("initialized", json!({}));
        greeting["result"]["capabilities"].clone()
    }

    fn in_folder(folder: &Folder) -> Self {
        let mut client = Self::start();
        client.initialize(&[&folder.path("")], json!({}));
        client
    }

    fn send(&mut self, message: impl ToString) {
        let text = message.to_string();
        write!(self.unsent, "Content-Length: {}\r\n\r\n{text}", text.len()).unwrap();
    }

    fn flush(&mut self) {
        self.server.stdin.as_mut().unwrap().write_all(&std::mem::take(&mut self.unsent)).unwrap();
    }

    fn tell(&mut self, method: &str, params: Value) {
        self.send(json!({ "jsonrpc": "2.0", "method": method, "params": params }));
    }

    fn until(&mut self, is_wanted: impl Fn(&Value) -> bool) -> Value {
        self.flush();
        loop {
            let message = json!(Message::read(&mut self.from_server).unwrap().expect("the server is still there"));
            if is_wanted(&message) {
                return message;
            }
            self.heard.push(message);
        }
    }

    fn ask(&mut self, method: &str, params: Value) -> Value {
        self.send(json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params }));
        self.until(|message| message["id"] == 1)
    }

    fn open(&mut self, path: &Path) {
        let text = std::fs::read_to_string(path).unwrap();
        let document = json!({ "uri": uri(path), "languageId": "spellwright", "version": 0, "text": text });
        self.tell("textDocument/didOpen", json!({ "textDocument": document }));
    }

    fn rewrite(&mut self, path: &Path, version: i32, text: &str) {
        let document = json!({ "uri": uri(path), "version": version });
        self.tell("textDocument/didChange", json!({ "textDocument": document, "contentChanges": [{ "text": text }] }));
    }

    /// How many diagnostics the editor shows for a file, once the server has dealt with all that it was told.
    fn shown(&mut self, path: &Path) -> usize {
        self.ask("textDocument/hover", start_of(path));
        let last = self.heard.iter().rfind(|message| message["params"]["uri"] == uri(path));
        last.map_or(0, |message| message["params"]["diagnostics"].as_array().unwrap().len())
    }

    fn exit(mut self) -> Option<i32> {
        self.tell("exit", Value::Null);
        self.flush();
        self.server.wait().unwrap().code()
    }
}

fn start_of(path: &Path) -> Value {
    json!({ "textDocument": { "uri": uri(path) }, "position": { "line": 0, "character": 0 } })
}

const GLOW: &str = "use gurps\nspell \"Glow\" { cost: 1 }\n";

#[test]
fn the_life_cycle_follows_the_specification() {
    let folder = Folder::with(&[("book.spell", BOOK)]);
    let book = folder.path("book.spell");
    let mut client = Client::start();
    client.open(&book);
    assert_eq!(client.ask("textDocument/hover", start_of(&book))["error"]["code"], -32002);
    assert_eq!(client.ask("initialize", json!(3))["error"]["code"], -32602);
    assert_eq!(client.initialize(&[], json!({}))["positionEncoding"], "utf-16");
    assert_eq!(client.ask("initialize", json!({ "capabilities": {} }))["error"]["code"], -32600);
    assert_eq!(client.ask("shutdown", Value::Null), json!({ "id": 1, "result": null }));
    client.open(&book);
    assert_eq!(client.ask("textDocument/hover", start_of(&book))["error"]["code"], -32600);
    assert_eq!(client.ask("shutdown", Value::Null)["error"]["code"], -32600);
    assert_eq!(client.heard, [] as [Value; 0]);
    assert_eq!(client.exit(), Some(0));

    assert_eq!(Client::start().exit(), Some(1));
    assert_eq!(Client::in_folder(&folder).exit(), Some(1));
}

#[test]
fn unknown_and_malformed_messages_are_answered_and_survived() {
    let folder = Folder::with(&[("book.spell", GLOW)]);
    let mut client = Client::in_folder(&folder);
    client.tell("$/unheardOf", json!({}));
    client.tell("$/cancelRequest", json!({ "id": 99 }));
    client.tell("textDocument/didOpen", json!({ "textDocument": 3 }));
    assert_eq!(client.ask("$/unheardOf", json!({}))["error"]["code"], -32601);
    assert_eq!(client.heard[0]["method"], "window/logMessage");
    assert_eq!(client.ask("textDocument/hover", json!({ "position": "here" }))["error"]["code"], -32602);
    assert_eq!(
        client.ask("textDocument/hover", start_of(&folder.path("shut.spell"))),
        json!({ "id": 1, "result": null })
    );
    client.send("{ no JSON");
    client.flush();
    assert!(Message::read(&mut client.from_server).unwrap_err().to_string().contains("-32700"));
    client.ask("shutdown", Value::Null);
    assert_eq!(client.exit(), Some(0));
}

#[test]
fn a_waiting_request_is_cancelled() {
    let spells: String = (0..2_000).map(|number| format!("spell \"Spell {number}\" {{ cost: 1 }}\n")).collect();
    let folder = Folder::with(&[("book.spell", GLOW), ("many.spell", &format!("use gurps\n{spells}"))]);
    let book = folder.path("book.spell");
    let mut client = Client::in_folder(&folder);
    client.open(&book);
    // The first has the library checked, and the second waits for that.
    for id in ["first", "second"] {
        client.send(json!({ "jsonrpc": "2.0", "id": id, "method": "textDocument/hover", "params": start_of(&book) }));
    }
    client.tell("$/cancelRequest", json!({ "id": "second" }));
    assert_eq!(client.until(|message| message["id"] == "second")["error"]["code"], -32800);
    client.exit();
}

#[test]
fn queued_edits_share_a_check() {
    let folder = Folder::with(&[("book.spell", GLOW)]);
    let book = folder.path("book.spell");
    let mut client = Client::in_folder(&folder);
    client.open(&book);
    for version in 1..=200 {
        client.rewrite(&book, version, &GLOW.replace('1', &version.to_string()));
    }
    client.until(|message| message["params"]["version"] == 200);
    assert!(client.heard.len() < 20, "{} checks", client.heard.len());
    client.exit();
}

#[test]
fn files_are_watched_and_a_deleted_one_loses_its_diagnostics() {
    let folder = Folder::with(&[("people.spell", PEOPLE)]);
    let people = folder.path("people.spell");
    let book = folder.path("books/book.spell");
    let mut client = Client::start();
    client.initialize(
        &[&folder.path("")],
        json!({ "workspace": { "didChangeWatchedFiles": { "dynamicRegistration": true } } }),
    );
    let request = client.until(|message| message["method"] == "client/registerCapability");
    assert_eq!(request["params"]["registrations"][0]["method"], "workspace/didChangeWatchedFiles");
    client.send(json!({ "jsonrpc": "2.0", "id": request["id"], "result": null }));
    client.open(&people);
    assert_eq!(client.shown(&people), 1);

    std::fs::create_dir(folder.path("books")).unwrap();
    std::fs::write(&book, BOOK).unwrap();
    client.tell("workspace/didChangeWatchedFiles", json!({ "changes": [{ "uri": uri(&book), "type": 1 }] }));
    assert_eq!(client.shown(&people), 0);
    assert!(client.shown(&book) > 0);

    std::fs::remove_dir_all(folder.path("books")).unwrap();
    client.tell(
        "workspace/didChangeWatchedFiles",
        json!({ "changes": [{ "uri": uri(&folder.path("books")), "type": 3 }] }),
    );
    assert_eq!(client.shown(&book), 0);
    assert_eq!(client.shown(&people), 1);
    client.exit();
}

#[test]
fn folders_come_and_go_and_a_closed_file_loses_its_diagnostics() {
    let folder = Folder::with(&[("book.spell", GLOW), ("people.spell", PEOPLE)]);
    let people = folder.path("people.spell");
    let root = workspace_folder(&folder.path(""));
    let mut client = Client::start();
    assert_eq!(client.initialize(&[], json!({}))["workspace"]["workspaceFolders"]["changeNotifications"], true);
    client.open(&people);
    assert_eq!(client.shown(&people), 1);
    client.tell("workspace/didChangeWorkspaceFolders", json!({ "event": { "added": [root], "removed": [] } }));
    assert_eq!(client.shown(&people), 0);
    client.tell("workspace/didChangeWorkspaceFolders", json!({ "event": { "added": [], "removed": [root] } }));
    assert_eq!(client.shown(&people), 1);
    client.tell("textDocument/didClose", start_of(&people));
    assert_eq!(client.shown(&people), 0);
    client.exit();
}

#[test]
fn closing_a_file_gives_up_its_unsaved_text() {
    let folder = Folder::with(&[("book.spell", GLOW), ("people.spell", PEOPLE)]);
    let book = folder.path("book.spell");
    let people = folder.path("people.spell");
    let mut client = Client::in_folder(&folder);
    client.open(&book);
    client.rewrite(&book, 1, "use gurps");
    assert_eq!(client.shown(&people), 1);
    client.tell("textDocument/didClose", start_of(&book));
    assert_eq!(client.shown(&people), 0);
    client.exit();
}

#[cfg(unix)]
#[test]
fn a_linked_file_is_loaded_once_by_whichever_name_it_is_opened() {
    let outside = Folder::with(&[("real.spell", GLOW)]);
    let folder = Folder::with(&[("people.spell", PEOPLE)]);
    let names = [outside.path("real.spell"), folder.path("a.spell"), folder.path("b.spell")];
    for link in &names[1..] {
        std::os::unix::fs::symlink(&names[0], link).unwrap();
    }
    for name in &names {
        let mut client = Client::in_folder(&folder);
        client.open(name);
        assert!(names.iter().all(|name| client.shown(name) == 0), "{:?}", client.heard);
        client.rewrite(name, 1, "use gurps\n!");
        assert_eq!(client.shown(name), 1);
        client.rewrite(name, 2, "use gurps");
        assert_eq!(client.shown(&folder.path("people.spell")), 1);
        client.exit();
    }
}

#[test]
fn columns_and_quick_fixes_are_in_the_encoding_that_the_editor_prefers() {
    let folder = Folder::with(&[("book.spell", BOOK)]);
    let book = folder.path("book.spell");
    for (encoding, start) in [("utf-8", 20), ("utf-16", 18), ("utf-32", 17)] {
        let mut client = Client::start();
        let capabilities = json!({
            "general": { "positionEncodings": ["ebcdic", encoding, "utf-16"] },
            "textDocument": { "codeAction": { "codeActionLiteralSupport": { "codeActionKind": { "valueSet": ["quickfix"] } } } },
        });
        assert_eq!(client.initialize(&[], capabilities)["positionEncoding"], encoding);
        client.open(&book);
        let document = json!({ "uri": uri(&book), "version": 1 });
        let range = json!({ "start": { "line": 1, "character": start }, "end": { "line": 1, "character": start + 4 } });
        let actions = client.ask(
            "textDocument/codeAction",
            json!({ "textDocument": document, "range": range, "context": { "diagnostics": [] } }),
        );
        assert_eq!(actions["result"][0]["edit"]["changes"][uri(&book)], json!([{ "range": range, "newText": "cost" }]));
        client.tell(
            "textDocument/didChange",
            json!({ "textDocument": document, "contentChanges": [{ "range": range, "text": "cost" }] }),
        );
        assert_eq!(client.shown(&book), 0);
        client.exit();
    }
}

#[test]
fn the_outline_is_nested_for_an_editor_that_can_show_that() {
    let folder = Folder::with(&[("book.spell", "spell \"Glow\" {\n  effect {\n  }\n}\n")]);
    let book = folder.path("book.spell");
    let mut client = Client::start();
    client.initialize(
        &[],
        json!({ "textDocument": { "documentSymbol": { "hierarchicalDocumentSymbolSupport": true } } }),
    );
    client.open(&book);
    assert_eq!(
        client.ask("textDocument/documentSymbol", start_of(&book))["result"][0]["children"][0]["name"],
        "effect"
    );
    client.exit();
}
