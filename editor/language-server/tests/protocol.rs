//! A session with the server, over a connection in memory.

use std::path::Path;
use std::thread::JoinHandle;
use std::time::Duration;

use lsp_server::{Connection, Message, Notification, Request};
use serde_json::{Value, json};
use spirant_tests::{folder_with, wav};

struct Editor {
    connection: Connection,
    server: JoinHandle<()>,
    /// The URI of `main.scr`, with nothing in it escaped.
    uri: String,
}

impl Editor {
    /// Starts a server, and opens `main.scr` in `folder` with the text `script`.
    fn open(folder: &Path, script: &str) -> Self {
        let (connection, server_end) = Connection::memory();
        let server = std::thread::spawn(|| spirant_lsp::serve_on(server_end).unwrap());
        let path = folder.display().to_string().replace('\\', "/");
        let root = format!("file:///{}", path.trim_start_matches('/'));
        let editor = Self { connection, server, uri: format!("{root}/main.scr") };

        editor.request("initialize", json!({ "rootUri": root, "capabilities": {} }));
        editor.notify("initialized", json!({}));
        let document = json!({ "uri": editor.uri, "text": script });
        editor.notify("textDocument/didOpen", json!({ "textDocument": document }));
        editor
    }

    fn notify(&self, method: &str, params: Value) {
        self.connection.sender.send(Notification::new(method.into(), params).into()).unwrap();
    }

    fn receive(&self) -> Value {
        let message: Message =
            self.connection.receiver.recv_timeout(Duration::from_secs(60)).unwrap();
        serde_json::to_value(message).unwrap()
    }

    /// Returns the whole response, with its `result` or its `error`.
    fn request(&self, method: &str, params: Value) -> Value {
        self.connection.sender.send(Request::new(1.into(), method.into(), params).into()).unwrap();
        loop {
            let message = self.receive();
            if message["id"] == 1 {
                return message;
            }
        }
    }

    fn type_text(&self, script: &str) {
        let params =
            json!({ "textDocument": { "uri": self.uri }, "contentChanges": [{ "text": script }] });
        self.notify("textDocument/didChange", params);
    }

    /// The messages in the next list of diagnostics that the server publishes.
    fn next_diagnostics(&self) -> Vec<String> {
        let message = self.receive();
        assert_eq!(message["method"], "textDocument/publishDiagnostics");
        let diagnostics = message["params"]["diagnostics"].as_array().unwrap();
        diagnostics.iter().map(|found| found["message"].as_str().unwrap().into()).collect()
    }

    fn shut_down(self) {
        self.request("shutdown", Value::Null);
        self.notify("exit", Value::Null);
        self.server.join().unwrap();
    }
}

#[track_caller]
fn assert_one_with(messages: &[String], words: &str) {
    assert_eq!(messages.len(), 1, "{messages:?}");
    assert!(messages[0].contains(words), "{messages:?}");
}

#[test]
fn an_edit_is_checked_before_its_new_takes_are_loaded() {
    let folder = folder_with(&[("main.scr", b""), ("bad.wav", b"not audio")]);
    let editor = Editor::open(folder.path(), "sound s { }");
    assert_eq!(editor.next_diagnostics(), [""; 0]);

    editor.type_text("sound s { play \"bad.wav\" }");
    assert_eq!(editor.next_diagnostics(), [""; 0]);
    assert_one_with(&editor.next_diagnostics(), "bad.wav`");

    // From now on the take is remembered, so its error does not flicker while the user types.
    editor.type_text("sound renamed { play \"bad.wav\" }");
    assert_one_with(&editor.next_diagnostics(), "bad.wav`");
    editor.shut_down();
}

#[test]
fn a_damaged_take_is_reported_on_opening_and_cleared_once_it_is_mended() {
    let folder = folder_with(&[("main.scr", b""), ("step.wav", b"not audio")]);
    let editor = Editor::open(folder.path(), "sound s { play \"step.wav\" }");
    assert_one_with(&editor.next_diagnostics(), "step.wav`");

    // The file is replaced in one step, because the server may be looking at it.
    let mended = folder.path().join("mended.tmp");
    std::fs::write(&mended, wav(&[0.5; 480], 48_000, 1)).unwrap();
    std::fs::rename(&mended, folder.path().join("step.wav")).unwrap();
    editor.notify("workspace/didChangeWatchedFiles", json!({ "changes": [] }));

    // The first list may still come from what the server remembers.
    if !editor.next_diagnostics().is_empty() {
        assert_eq!(editor.next_diagnostics(), [""; 0]);
    }
    editor.shut_down();
}

#[test]
fn an_unescaped_uri_is_understood_and_a_bad_request_gets_an_error() {
    let folder = folder_with(&[("på [vej]/main.scr", b"")]);
    let editor = Editor::open(&folder.path().join("på [vej]"), "input speed: number = 0");
    let document = json!({ "uri": editor.uri });

    let at = json!({ "textDocument": document, "position": { "line": 0, "character": 7 } });
    let references = editor.request("textDocument/references", at.clone());
    assert_eq!(references["result"], json!([]));
    let hover = editor.request("textDocument/hover", at);
    assert_eq!(hover["result"]["contents"]["value"], "```scr\ninput speed: number = 0\n```");

    let without_position =
        editor.request("textDocument/hover", json!({ "textDocument": document }));
    assert_eq!(without_position["error"]["code"], -32602);
    assert_eq!(editor.request("no/such/method", json!({}))["error"]["code"], -32601);
    editor.shut_down();
}
