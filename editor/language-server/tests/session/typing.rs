//! Keystrokes that come faster than a project can be analysed.

use std::path::Path;

use lsp_server::Request;
use serde_json::{Value, json};
use spirant_tests::folder_with;

use crate::editor::Editor;

const SCRIPT: &str = "record Body { rise: time = 1s }\nsound s(body: Body) {\n\n}";

/// Opens [`SCRIPT`] in a project that is too large to be waited for.
fn open_large(folder: &Path) -> Editor {
    let constants: String = (0..5000).map(|number| format!("const wind_{number} = 1\n")).collect();
    std::fs::write(folder.join("many.scr"), constants).unwrap();
    let editor = Editor::open(folder, SCRIPT);
    assert_eq!(editor.next_diagnostics(), [""; 0]);
    editor
}

fn with_line(line: &str) -> String {
    SCRIPT.replace("\n\n", &format!("\n{line}\n"))
}

fn ask(editor: &Editor, id: i32, method: &str, params: Value) {
    editor.send(Request::new(id.into(), format!("textDocument/{method}"), params));
}

#[test]
fn completion_does_not_wait_for_an_analysis() {
    let folder = folder_with(&[("main.scr", b"")]);
    let editor = open_large(folder.path());
    editor.at_once(|| {
        editor.type_text(&with_line("wait body.r"));
        ask(&editor, 2, "completion", editor.place(2, 11));
    });

    // An answer that had waited would come after the diagnostics.
    let answer = editor.receive();
    assert_eq!(answer["result"]["isIncomplete"], true);
    let range = json!({
        "start": { "line": 2, "character": 10 },
        "end": { "line": 2, "character": 11 },
    });
    let edit = &answer["result"]["items"][0]["textEdit"];
    assert_eq!(*edit, json!({ "newText": "rise", "range": range }));
    editor.shut_down();
}

#[test]
fn in_a_small_project_completion_knows_the_newest_declarations() {
    let folder = folder_with(&[("main.scr", b"")]);
    let editor = Editor::open(folder.path(), "");
    assert_eq!(editor.next_diagnostics(), [""; 0]);
    editor.at_once(|| {
        editor.type_text(&with_line("wait body.r"));
        ask(&editor, 2, "completion", editor.place(2, 11));
    });
    assert_eq!(editor.response(2)["result"][0]["label"], "rise");
    editor.shut_down();
}

#[test]
fn only_the_last_of_many_keystrokes_gets_diagnostics() {
    let folder = folder_with(&[("main.scr", b"")]);
    let editor = open_large(folder.path());
    editor.at_once(|| {
        for spaces in 1..=50 {
            editor.type_text(&with_line(&format!("{}wait nothing", " ".repeat(spaces))));
        }
    });
    let published = &editor.receive()["params"];
    assert_eq!(published["version"], 50);
    assert_eq!(published["diagnostics"][0]["range"]["start"]["character"], 55);
    editor.shut_down();
}

#[test]
fn exact_answers_are_for_the_text_that_they_were_asked_about() {
    let folder = folder_with(&[("main.scr", b"")]);
    let editor = open_large(folder.path());
    editor.at_once(|| {
        editor.type_text(&with_line("wait body.rise"));
        ask(&editor, 2, "references", editor.place(2, 5));
        editor.type_text(&with_line("  wait body.rise"));
        let mut rename = editor.place(2, 7);
        rename["newName"] = "torso".into();
        ask(&editor, 3, "rename", rename);
        editor.type_text("");
    });

    let start = |character: u32| json!({ "line": 2, "character": character });
    assert_eq!(editor.response(2)["result"][0]["range"]["start"], start(5));
    assert_eq!(editor.response(3)["result"]["changes"][&editor.uri][1]["range"]["start"], start(7));
    editor.shut_down();
}

#[test]
fn every_request_is_answered_before_the_server_ends() {
    let folder = folder_with(&[("main.scr", b"")]);
    let editor = open_large(folder.path());
    editor.at_once(|| {
        for id in 2..20 {
            editor.type_text(&with_line(&" ".repeat(id as usize)));
            ask(&editor, id, "documentSymbol", editor.place(0, 0));
            if id % 2 == 0 {
                editor.notify("$/cancelRequest", json!({ "id": id }));
            }
        }
        editor.send(Request::new(99.into(), "shutdown".into(), Value::Null));
    });

    let mut answered = Vec::new();
    while answered.last() != Some(&99) {
        let message = editor.receive();
        let Some(id) = message["id"].as_i64() else { continue };
        let is_cancelled = id % 2 == 0 && message["error"]["code"] == -32800;
        assert!(id == 99 || is_cancelled || message["result"][1]["name"] == "s", "{message}");
        answered.push(id);
    }
    answered.sort();
    assert_eq!(answered, (2..20).chain([99]).collect::<Vec<_>>());
    editor.notify("exit", Value::Null);
}
