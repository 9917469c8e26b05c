//! Measures the language server, as an editor sees it.

use std::io::BufReader;
use std::path::Path;
use std::process::{ChildStdin, ChildStdout, Stdio};
use std::time::{Duration, Instant};

use lsp_server::{Message, Notification, Request};
use serde_json::{Value, json};
use spirant_tests::large_game::LargeGame;

use super::command::Commands;
use super::median_and_longest;

struct Editor {
    to_server: ChildStdin,
    from_server: BufReader<ChildStdout>,
}

impl Editor {
    fn notify(&mut self, method: &str, params: Value) {
        Message::from(Notification::new(method.into(), params)).write(&mut self.to_server).unwrap();
    }

    fn request(&mut self, method: &str, params: Value) -> Value {
        Message::from(Request::new(1.into(), method.into(), params))
            .write(&mut self.to_server)
            .unwrap();
        self.wait_for(|message| message["id"] == 1)["result"].take()
    }

    fn wait_for(&mut self, is_wanted: impl Fn(&Value) -> bool) -> Value {
        loop {
            let message = json!(Message::read(&mut self.from_server).unwrap().unwrap());
            if is_wanted(&message) {
                return message;
            }
        }
    }
}

pub fn run(commands: &Commands, project: &Path) {
    let mut command = commands.command(&["lsp"]);
    let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let from_server = BufReader::new(server.stdout.take().unwrap());
    let mut editor = Editor { to_server: server.stdin.take().unwrap(), from_server };
    let path = project.join(LargeGame::script_path(100));
    let [root, uri] = [project, &path].map(|path| format!("file://{}", path.display()));
    editor.request("initialize", json!({ "rootUri": root, "capabilities": {} }));
    editor.notify("initialized", json!({}));

    // The script has an unknown name, so that there are diagnostics to wait for.
    let script = std::fs::read_to_string(&path).unwrap();
    let text = |typed: &str| format!("{script}sound new {{\nplay {typed}\n}}\n");
    let names = |typed: &str| {
        let quoted = format!("`{typed}`");
        move |message: &Value| message["params"]["diagnostics"].to_string().contains(&quoted)
    };
    let began = Instant::now();
    editor.notify(
        "textDocument/didOpen",
        json!({ "textDocument": { "uri": uri, "text": text("zz") } }),
    );
    editor.wait_for(names("zz"));
    println!("the language server opens the game in {:.1?}", began.elapsed());

    let mut times = Vec::new();
    let words = "cloth_12".char_indices().map(|(index, _)| &"cloth_12"[..=index]);
    for (version, typed) in words.cycle().take(40).chain(["qq"]).enumerate() {
        std::thread::sleep(Duration::from_millis(120));
        let began = Instant::now();
        let document = json!({ "uri": uri, "version": version + 1 });
        let change =
            json!({ "textDocument": document, "contentChanges": [{ "text": text(typed) }] });
        editor.notify("textDocument/didChange", change);
        let position = json!({ "line": script.lines().count() + 1, "character": 5 + typed.len() });
        let place = json!({ "textDocument": { "uri": uri }, "position": position });
        let completions = editor.request("textDocument/completion", place);
        times.push(began.elapsed());
        assert_eq!(completions.to_string().contains("cloth_12"), typed != "qq", "after `{typed}`");
    }
    println!("a keystroke and its completion: {}", median_and_longest(times));

    let began = Instant::now();
    editor.wait_for(names("qq"));
    println!("the last keystroke's errors follow after {:.0?}", began.elapsed());
    server.kill().unwrap();
    server.wait().unwrap();
}
