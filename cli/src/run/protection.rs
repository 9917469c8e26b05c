//! No output takes the place of an input, of another output, or of a file of another kind.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use crate::messages::{Failure, Outcome};

/// What a file holds.
#[derive(Clone, Copy, PartialEq)]
pub enum Content {
    Audio,
    Bank,
    Capture,
    Log,
    Script,
    CueTrack,
    Table,
    /// Plots, reports and typed names, which can all be made again.
    Other,
}

impl Content {
    fn of(path: &Path) -> Self {
        let mut head = Vec::new();
        // Reading a pipe would wait.
        if path.is_file() {
            _ = File::open(path).and_then(|file| file.take(8).read_to_end(&mut head));
        }
        let ending = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        match (&head[..], ending.as_str()) {
            (b"" | b"<svg xml" | b"<!doctyp", _) => Self::Other,
            (b"SPIRBANK", _) => Self::Bank,
            (b"SPIRCAPT", _) => Self::Capture,
            (br#"{"frame""#, _) => Self::Log,
            ([b'R', b'I', b'F', b'F', ..], _) => Self::Audio,
            (_, "wav" | "aif" | "aiff" | "flac" | "ogg" | "mp3" | "m4a" | "aac") => Self::Audio,
            (_, "scr") => Self::Script,
            (_, "srt" | "vtt") => Self::CueTrack,
            (_, "csv" | "tsv") => Self::Table,
            _ => Self::Other,
        }
    }

    fn name(self) -> Option<&'static str> {
        Some(match self {
            Self::Audio => "audio",
            Self::Bank => "a bank",
            Self::Capture => "a capture",
            Self::Log => "an event log",
            Self::Script => "a script",
            Self::CueTrack => "a cue track",
            Self::Table => "a table",
            Self::Other => return None,
        })
    }
}

/// The file that a path leads to, whether or not it exists yet.
fn resolved(path: &Path) -> Option<PathBuf> {
    let folder =
        path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    path.canonicalize().ok().or_else(|| Some(folder.canonicalize().ok()?.join(path.file_name()?)))
}

pub fn protect<'a>(
    inputs: impl Iterator<Item = &'a Path>,
    outputs: impl IntoIterator<Item = (&'a Path, Content)>,
) -> Outcome {
    let inputs: Vec<PathBuf> = inputs.filter_map(|input| input.canonicalize().ok()).collect();
    let mut earlier = Vec::new();
    for (output, content) in
        outputs.into_iter().filter(|(output, _)| !super::outputs::is_stdout(output))
    {
        let (Some(file), shown) = (resolved(output), output.display()) else { continue };
        let held = Content::of(&file);
        if inputs.contains(&file) {
            return Err(Failure::BadInput(format!(
                "`{shown}` is one of the files that are read; choose another name"
            )));
        } else if earlier.contains(&file) && (file.is_file() || !file.exists()) {
            return Err(Failure::WrongCall(format!("two outputs both name `{shown}`")));
        } else if let Some(held) = held.name().filter(|_| held != content) {
            return Err(Failure::BadInput(format!(
                "`{shown}` holds {held}, which would be lost; choose another name, or remove it first"
            )));
        }
        earlier.push(file);
    }
    Ok(())
}
