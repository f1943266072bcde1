//! An editor's end of the protocol. The benchmark uses it too.

use lsp_server::{Message, Notification, Request};
use serde_json::{Value, json};
use std::io::BufReader;
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};

pub struct Editor {
    server: Child,
    from_server: BufReader<ChildStdout>,
    pub uri: String,
}

impl Editor {
    /// Opens `file`, with its folder as the workspace.
    pub fn open(file: &Path) -> Self {
        let folder = file.parent().unwrap();
        let mut command = Command::new(env!("CARGO_BIN_EXE_spellwright"));
        command.arg("lsp").env("HOME", folder).env("XDG_CACHE_HOME", folder.join(".cache"));
        let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let [uri, root] = [file, folder].map(|path| url::Url::from_file_path(path).unwrap().to_string());
        let mut editor = Self { from_server: BufReader::new(server.stdout.take().unwrap()), server, uri };
        editor.ask("initialize", json!({ "rootUri": root, "capabilities": {} }));
        editor.tell("initialized", json!({}));
        editor.tell(
            "textDocument/didOpen",
            json!({ "textDocument": { "uri": editor.uri, "text": std::fs::read_to_string(file).unwrap() } }),
        );
        editor
    }

    fn tell(&mut self, method: &str, params: Value) {
        Message::from(Notification::new(method.into(), params)).write(self.server.stdin.as_mut().unwrap()).unwrap();
    }

    fn next(&mut self) -> Value {
        json!(Message::read(&mut self.from_server).unwrap().expect("the server is still there"))
    }

    /// The result, or else the error.
    pub fn ask(&mut self, method: &str, mut params: Value) -> Value {
        params["textDocument"] = json!({ "uri": self.uri });
        Message::from(Request::new(1.into(), method.into(), params))
            .write(self.server.stdin.as_mut().unwrap())
            .unwrap();
        let reply = std::iter::repeat_with(|| self.next()).find(|message| message["id"] == 1).unwrap();
        reply.get("error").unwrap_or(&reply["result"]).clone()
    }

    pub fn replace(&mut self, line: usize, columns: std::ops::Range<usize>, text: &str) {
        let range = json!({ "start": { "line": line, "character": columns.start }, "end": { "line": line, "character": columns.end } });
        self.tell(
            "textDocument/didChange",
            json!({ "textDocument": { "uri": self.uri }, "contentChanges": [{ "range": range, "text": text }] }),
        );
    }

    /// Waits for the next diagnostics of the file whose name ends so.
    pub fn diagnostics(&mut self, file: &str) -> Value {
        let is_wanted = |message: &Value| message["params"]["uri"].as_str().is_some_and(|uri| uri.ends_with(file));
        std::iter::repeat_with(|| self.next()).find(is_wanted).unwrap()["params"]["diagnostics"].clone()
    }

    pub fn close(mut self) {
        self.ask("shutdown", json!({}));
        self.tell("exit", Value::Null);
        assert!(self.server.wait().unwrap().success());
    }
}
