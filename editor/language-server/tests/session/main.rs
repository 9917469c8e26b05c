//! Sessions with the server, over a connection in memory.

mod editor;
mod typing;
mod watching;

use editor::{Editor, assert_one_with};
use serde_json::json;
use spirant_tests::folder_with;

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
fn a_project_opens_without_waiting_for_its_takes() {
    let folder = folder_with(&[("main.scr", b""), ("step.wav", b"not audio")]);
    let editor = Editor::open(folder.path(), "sound s { play \"step.wav\" }");
    assert_eq!(editor.next_diagnostics(), [""; 0]);
    assert_one_with(&editor.next_diagnostics(), "step.wav`");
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
