//! The `spirant` command, run as a user runs it.

mod bindings;
#[cfg(target_os = "linux")]
mod device;
mod editors;
#[cfg(target_os = "linux")]
mod excess;
mod projects;
mod rendering;
mod report;
mod shipping;
#[cfg(target_os = "linux")]
mod sound_server;
mod traces;

use std::path::PathBuf;
use std::process::Command;

struct Folder(tempfile::TempDir);

struct Done {
    status: i32,
    stdout: String,
    stderr: String,
}

impl Folder {
    /// Holds `project/main.scr`, and `project/a.wav` with a level of 0.5 for 100 ms.
    fn with_script(script: &str) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        folder.write("project/main.scr", script);
        folder.write("project/a.wav", spirant_tests::wav(&[0.5; 4800], 48_000, 1));
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), content).unwrap();
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_spirant"));
        command.args(arguments.split(' ')).current_dir(self.0.path());
        command
    }

    fn run(&self, arguments: &str) -> Done {
        Done::of(&mut self.command(arguments))
    }

    /// The left channel.
    fn audio(&self, name: &str) -> Vec<f32> {
        hound::WavReader::open(self.path(name))
            .unwrap()
            .into_samples()
            .step_by(2)
            .map(Result::unwrap)
            .collect()
    }
}

impl Done {
    fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self {
            status: output.status.code().unwrap(),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }

    #[track_caller]
    fn ends(self, status: i32, words: &[&str]) -> Self {
        assert!(
            self.status == status && words.iter().all(|word| self.stderr.contains(word)),
            "exit {}: {}",
            self.status,
            self.stderr
        );
        self
    }

    /// One field of each event of a kind, from a log on standard output. An object has its keys sorted.
    fn field(&self, event: &str, field: &str) -> Vec<String> {
        let events = self
            .stdout
            .lines()
            .map(|line| serde_json::from_str::<serde_json::Value>(line).unwrap());
        events
            .filter(|line| line["event"] == event)
            .map(|mut line| {
                line.sort_all_objects();
                line[field].to_string()
            })
            .collect()
    }
}
