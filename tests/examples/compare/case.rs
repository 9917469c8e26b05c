//! One thing to compare.

use spirant_tests::worlds::Files;

/// A command is `spirant` or `worlds` with its arguments, none of which holds a space. It writes
/// files that later commands need into `stored/`, and others into `out/`.
#[derive(Default, Hash)]
pub struct Case {
    pub name: String,
    /// What the folder holds at the start.
    pub files: Files,
    pub commands: Vec<String>,
    /// Commands that each build runs on what the other has stored.
    pub readers: Vec<String>,
    /// Whether line numbers are left out of event logs.
    pub ignores_lines: bool,
}

/// The flags that keep the audio and the events of a render or a replay.
pub const OUTPUTS: &str = "--out out/audio.wav --events out/events.jsonl";
