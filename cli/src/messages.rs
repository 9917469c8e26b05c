//! What the command says, and how it fails.

use std::fmt::Display;
use std::io::{self, ErrorKind, Write};
use std::path::Path;
use std::process::ExitCode;

use console::style;
use spirant::Diagnostic;

pub type Outcome<T = ()> = Result<T, Failure>;

#[derive(Debug)]
pub enum Failure {
    BadInput(String),
    WrongCall(String),
    /// Its causes have been shown already.
    Shown,
    /// Whoever read standard output has gone, as `head` does.
    ReaderLeft,
}

impl Failure {
    pub fn report(self) -> ExitCode {
        if let Self::BadInput(message) | Self::WrongCall(message) = &self {
            error(message);
        }
        ExitCode::from(match self {
            Self::ReaderLeft => 0,
            Self::BadInput(_) | Self::Shown => 1,
            Self::WrongCall(_) => 2,
        })
    }

    pub fn writing(path: &Path, error: &io::Error) -> Self {
        match error.kind() {
            ErrorKind::BrokenPipe => Self::ReaderLeft,
            _ => Self::BadInput(format!(
                "`{}` {}",
                path.display(),
                spirant::tooling::unwritable(error)
            )),
        }
    }
}

impl From<spirant::Error> for Failure {
    fn from(error: spirant::Error) -> Self {
        Self::BadInput(error.to_string())
    }
}

/// Names come from users' files, and must not steer the terminal.
pub fn plain(text: impl Display) -> String {
    text.to_string()
        .replace(|character: char| character.is_control() && character != '\n', "\u{fffd}")
}

/// A closed standard error is no reason to stop.
fn to_stderr(text: impl Display) {
    _ = writeln!(io::stderr(), "{text}");
}

pub fn say(text: impl Display) {
    to_stderr(plain(text));
}

pub fn error(text: impl Display) {
    to_stderr(format!("{}: {}", style("error").for_stderr().red().bold(), plain(text)));
}

pub fn warn(text: impl Display) {
    to_stderr(format!("{}: {}", style("warning").for_stderr().yellow().bold(), plain(text)));
}

pub fn show(diagnostic: &Diagnostic) {
    to_stderr(if console::colors_enabled_stderr() {
        format!("{diagnostic:#}\n")
    } else {
        format!("{diagnostic}\n")
    });
}

/// A line of the command's result.
pub fn print(text: impl Display) -> Outcome {
    writeln!(io::stdout(), "{text}")
        .map_err(|error| Failure::writing(Path::new("standard output"), &error))
}

/// "1 take", "2 takes"
pub fn counted(count: impl TryInto<u64>, noun: &str) -> String {
    let count = count.try_into().unwrap_or(u64::MAX);
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// "950 B", "1.2 MB"
pub fn bytes(count: impl TryInto<u64>) -> String {
    match count.try_into().unwrap_or(u64::MAX) {
        count @ ..1000 => format!("{count} B"),
        count @ ..999_950 => format!("{:.1} kB", count as f64 / 1e3),
        count @ ..999_950_000 => format!("{:.1} MB", count as f64 / 1e6),
        count => format!("{:.1} GB", count as f64 / 1e9),
    }
}

/// An amplitude.
pub fn decibels(level: f64) -> String {
    if level > 0.0 { format!("{:.1} dB", 20.0 * level.log10()) } else { "silence".into() }
}
