//! A temporary folder in which to run the command, and the result of a run.

use std::path::PathBuf;
use std::process::Command;

use serde_json::Value;

pub struct Folder(tempfile::TempDir);

pub struct Output {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Folder {
    /// The folder holds `project/main.scr`, and `project/a.wav` with a level of 0.5 for 100 ms.
    pub fn with_script(script: &str) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        folder.write("project/main.scr", script);
        folder.write("project/a.wav", spirant_tests::wav(&[0.5; 4800], 48_000, 1));
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), content).unwrap();
    }

    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_spirant"));
        command.args(arguments.split(' ')).current_dir(self.0.path());
        command.env("SPIRANT_HOME", self.path(".home"));
        command
    }

    pub fn run(&self, arguments: &str) -> Output {
        Output::of(&mut self.command(arguments))
    }

    /// Returns the left channel of a stereo WAV file.
    pub fn audio(&self, name: &str) -> Vec<f32> {
        let reader = hound::WavReader::open(self.path(name)).unwrap();
        reader.into_samples().step_by(2).map(Result::unwrap).collect()
    }
}

impl Output {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        Self {
            status: output.status.code().unwrap(),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }

    /// Asserts the exit status, and that standard error holds each of the phrases.
    #[track_caller]
    pub fn exits(self, status: i32, phrases: &[&str]) -> Self {
        assert_eq!(self.status, status, "{}", self.stderr);
        for phrase in phrases {
            assert!(self.stderr.contains(phrase), "{phrase:?} is not in: {}", self.stderr);
        }
        self
    }

    /// Returns [`logged_field`] of a log on standard output.
    pub fn field(&self, event: &str, field: &str) -> Vec<String> {
        logged_field(&self.stdout, event, field)
    }
}

/// Returns one field of each event of a kind, as JSON with sorted keys.
pub fn logged_field(log: &str, event: &str, field: &str) -> Vec<String> {
    let mut values = Vec::new();
    for line in log.lines() {
        let mut line: Value = serde_json::from_str(line).unwrap();
        if line["event"] == event {
            line.sort_all_objects();
            values.push(line[field].to_string());
        }
    }
    values
}
