//! Files that change on disk while nobody types.

use std::fs;
use std::path::Path;

use lsp_server::Response;
use serde_json::{Value, json};
use spirant_tests::{folder_with, wav};

use crate::editor::{Editor, assert_one_with, uri_of};

fn take() -> Vec<u8> {
    wav(&[0.5; 480], 48_000, 1)
}

/// Writes a file in one step, because the server may be looking at it.
fn replace(path: &Path, bytes: impl AsRef<[u8]>) {
    let draft = path.with_extension("tmp");
    fs::write(&draft, bytes).unwrap();
    fs::rename(draft, path).unwrap();
}

/// Passes over other lists until one has these words. No words stand for an empty list.
fn wait_for(editor: &Editor, words: &str) {
    loop {
        let messages = editor.next_diagnostics().join("\n");
        if messages.contains(words) && messages.is_empty() == words.is_empty() {
            return;
        }
    }
}

/// Starts a session whose editor offers to watch files. Returns it with the server's request.
fn start_offering_to_watch(folder: &Path) -> (Editor, Value) {
    let offer = json!({ "didChangeWatchedFiles": { "dynamicRegistration": true } });
    let editor = Editor::start(folder, json!({ "workspace": offer }));
    let request = editor.receive();
    assert_eq!(request["method"], "client/registerCapability");
    (editor, request)
}

#[test]
fn a_take_that_is_mended_damaged_deleted_or_made_is_noticed() {
    let folder = folder_with(&[("main.scr", b""), ("takes/step.wav", b"not audio")]);
    let path = folder.path().join("takes/step.wav");
    let editor = Editor::open(folder.path(), "sound s { play \"takes/step.wav\" }");
    wait_for(&editor, "step.wav` is not WAV");

    replace(&path, take());
    wait_for(&editor, "");
    replace(&path, "not audio again");
    wait_for(&editor, "step.wav` is not WAV");
    fs::remove_file(&path).unwrap();
    wait_for(&editor, "there is no file");
    replace(&path, take());
    wait_for(&editor, "");
    editor.shut_down();
}

#[test]
fn a_script_or_table_that_is_not_open_is_noticed() {
    let folder = folder_with(&[("main.scr", b""), ("lines.csv", b"key,en\nhi,Hello\n")]);
    let editor = Editor::open(
        folder.path(),
        "strings \"lines.csv\"\nsound s { caption: \"hi\"; wait rest }",
    );
    assert_one_with(&editor.next_diagnostics(), "`rest`");

    fs::create_dir_all(folder.path().join("new/deep")).unwrap();
    replace(&folder.path().join("new/deep/rest.scr"), "const rest = 1s");
    wait_for(&editor, "");
    replace(&folder.path().join("new/deep/rest.scr"), "const other = 1s");
    wait_for(&editor, "`rest`");
    replace(&folder.path().join("lines.csv"), "key,en\nhi,Hello\nhi,Again\n");
    wait_for(&editor, "the key `hi` has two rows");
    editor.shut_down();
}

#[test]
fn a_folder_that_is_replaced_is_still_watched() {
    let folder = folder_with(&[("main.scr", b""), ("takes/a.wav", b"bad"), ("new/b.wav", b"bad")]);
    let takes = folder.path().join("takes");
    let editor = Editor::open(folder.path(), "bucket b { \"takes/*\" }");
    wait_for(&editor, "a.wav` is not WAV");

    fs::remove_dir_all(&takes).unwrap();
    fs::rename(folder.path().join("new"), &takes).unwrap();
    wait_for(&editor, "b.wav` is not WAV");
    replace(&takes.join("b.wav"), take());
    wait_for(&editor, "");
    editor.shut_down();
}

#[test]
fn an_editor_that_offers_to_watch_is_asked_to_and_is_believed() {
    let folder = folder_with(&[("main.scr", b""), ("takes/step.wav", b"not audio")]);
    let (editor, request) = start_offering_to_watch(folder.path());
    let registration = &request["params"]["registrations"][0];
    assert_eq!(registration["method"], "workspace/didChangeWatchedFiles");
    editor.open_script("sound s { play \"takes/step.wav\" }");
    wait_for(&editor, "step.wav` is not WAV");

    let path = folder.path().join("takes/step.wav");
    let report = |kind: u32| {
        let changes = json!([{ "uri": uri_of(&path), "type": kind }]);
        editor.notify("workspace/didChangeWatchedFiles", json!({ "changes": changes }));
    };
    replace(&path, take());
    report(2);
    wait_for(&editor, "");
    fs::remove_dir_all(folder.path().join("takes")).unwrap();
    report(3);
    wait_for(&editor, "there is no file");
    editor.shut_down();
}

#[test]
fn a_save_shows_changes_that_nobody_reported() {
    let folder = folder_with(&[("main.scr", b""), ("takes/step.wav", b"not audio")]);
    let (editor, _) = start_offering_to_watch(folder.path());
    editor.open_script("sound s { play \"takes/step.wav\" }");
    wait_for(&editor, "step.wav` is not WAV");

    replace(&folder.path().join("takes/step.wav"), take());
    editor.notify("textDocument/didSave", json!({ "textDocument": { "uri": editor.uri } }));
    wait_for(&editor, "");
    editor.shut_down();
}

#[test]
fn the_server_watches_what_the_editor_cannot_or_will_not() {
    for (path, refuses) in [("../outside/step.wav", false), ("step.wav", true)] {
        let folder = folder_with(&[("game/main.scr", b""), ("outside/notes.md", b"")]);
        let game = folder.path().join("game");
        fs::write(game.join(path), "not audio").unwrap();
        let (editor, request) = start_offering_to_watch(&game);
        if refuses {
            let id = serde_json::from_value(request["id"].clone()).unwrap();
            editor.send(Response::new_err(id, -32603, "no".into()));
        }
        editor.open_script(&format!("sound s {{ play \"{path}\" }}"));
        wait_for(&editor, "step.wav` is not WAV");

        replace(&game.join(path), take());
        wait_for(&editor, "");
        editor.shut_down();
    }
}
