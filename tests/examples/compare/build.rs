//! Runs commands with one build, and reports what they did.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{fs, io};

use miniz_oxide::inflate::decompress_to_vec;
use xxhash_rust::xxh3::xxh3_64;

use crate::case::Case;
use crate::files;

/// A binary file gets a digest for each stretch of this size, to show where it first differs.
const DIGEST_BYTES: usize = 1 << 16;

/// What `spirant disasm` of release 0.1 prints, and what stands for it now. Instructions' names are
/// padded to one width.
const RENAMED_IN_BYTECODE: [(&str, &str); 4] = [
    ("Lodge         ", "InsertKey     "),
    ("JoinCrowd     ", "CountInstance "),
    ("SetTrait      ", "SetInherited  "),
    (" terms=", " args="),
];

/// The programs of one revision.
pub struct Build {
    pub spirant: PathBuf,
    pub worlds: PathBuf,
}

impl Build {
    /// Runs the commands in `folder`, and returns each one's exit status, output and new files.
    pub fn report(&self, case: &Case, commands: &[String], folder: &Path) -> io::Result<String> {
        let mut report = String::new();
        for command in commands {
            fs::create_dir_all(folder.join("stored"))?;
            fs::create_dir_all(folder.join("out"))?;
            let old_files = files::list(folder)?;

            report += &self.run(command, folder)?;
            for path in files::list(folder)?.iter().filter(|path| !old_files.contains(path)) {
                let bytes = fs::read(folder.join(path))?;
                report += &format!("> {path}\n{}", describe(case, path, bytes)?);
            }
            fs::remove_dir_all(folder.join("out"))?;
        }
        Ok(report)
    }

    fn run(&self, command: &str, folder: &Path) -> io::Result<String> {
        let mut words = command.split_whitespace();
        let program = if words.next() == Some("worlds") { &self.worlds } else { &self.spirant };
        let output =
            Command::new(program).args(words).current_dir(folder).stdin(Stdio::null()).output()?;
        let mut stdout = String::from_utf8_lossy(&output.stdout).into_owned();
        if command.starts_with("spirant disasm") {
            for (old, new) in RENAMED_IN_BYTECODE {
                stdout = stdout.replace(old, new);
            }
        }
        let stderr = String::from_utf8_lossy(&output.stderr);
        Ok(format!("$ {command}\n{stdout}{stderr}{}\n", output.status))
    }
}

/// Returns a text file as it is, and digests of any other.
fn describe(case: &Case, path: &str, mut bytes: Vec<u8>) -> io::Result<String> {
    if path.ends_with(".capture") {
        bytes = unpack_capture(&bytes).ok_or(io::Error::other(format!("{path} is damaged")))?;
    }
    Ok(match str::from_utf8(&bytes) {
        Ok(text) if case.ignores_lines => without_line_numbers(text),
        Ok(text) => text.into(),
        Err(_) => digests(&bytes),
    })
}

fn digests(bytes: &[u8]) -> String {
    let mut lines = String::new();
    for (index, stretch) in bytes.chunks(DIGEST_BYTES).enumerate() {
        let first = index * DIGEST_BYTES;
        lines += &format!("bytes {first}..{}: {:016x}\n", first + stretch.len(), xxh3_64(stretch));
    }
    lines
}

fn without_line_numbers(log: &str) -> String {
    let pieces = log.split("\"line\":");
    pieces.map(|piece| piece.trim_start_matches(|c: char| c.is_ascii_digit())).collect()
}

/// Returns a capture's header and its records. Where one block ends and the next begins depends on
/// the wall clock, so only these bytes are the same in every run.
fn unpack_capture(bytes: &[u8]) -> Option<Vec<u8>> {
    let (header, mut blocks) = bytes.split_at_checked(12)?;
    let mut unpacked = header.to_vec();
    while !blocks.is_empty() {
        let (length, rest) = blocks.split_first_chunk()?;
        let (_checksum, rest) = rest.split_at_checked(8)?;
        let (packed, rest) = rest.split_at_checked(u32::from_le_bytes(*length) as usize)?;
        unpacked.extend(decompress_to_vec(packed).ok()?);
        blocks = rest;
    }
    Some(unpacked)
}
