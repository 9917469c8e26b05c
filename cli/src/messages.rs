//! The command's messages and its kinds of failure.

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
    /// The causes have been shown already.
    Shown,
    /// The reader of standard output has closed it, as `head` does.
    BrokenPipe,
}

impl Failure {
    /// Shows the message, and returns the exit status.
    pub fn report(self) -> ExitCode {
        if let Self::BadInput(message) | Self::WrongCall(message) = &self {
            error(message);
        }
        ExitCode::from(match self {
            Self::BrokenPipe => 0,
            Self::BadInput(_) | Self::Shown => 1,
            Self::WrongCall(_) => 2,
        })
    }

    pub fn writing(path: &Path, error: &io::Error) -> Self {
        match error.kind() {
            ErrorKind::BrokenPipe => Self::BrokenPipe,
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

/// Replaces control characters, since names from users' files must not steer the terminal.
pub fn printable(text: impl Display) -> String {
    text.to_string()
        .replace(|character: char| character.is_control() && character != '\n', "\u{fffd}")
}

/// Ignores errors, since a closed standard error is no reason to stop.
fn to_stderr(text: impl Display) {
    _ = writeln!(io::stderr(), "{text}");
}

pub fn say(text: impl Display) {
    to_stderr(printable(text));
}

pub fn error(text: impl Display) {
    to_stderr(format!("{}: {}", style("error").for_stderr().red().bold(), printable(text)));
}

pub fn warn(text: impl Display) {
    to_stderr(format!("{}: {}", style("warning").for_stderr().yellow().bold(), printable(text)));
}

pub fn show(diagnostic: &Diagnostic) {
    if console::colors_enabled_stderr() {
        to_stderr(format!("{diagnostic:#}\n"));
    } else {
        to_stderr(format!("{diagnostic}\n"));
    }
}

pub fn show_all(diagnostics: &[Diagnostic]) {
    for diagnostic in diagnostics {
        show(diagnostic);
    }
}

/// Writes a line of the command's result to standard output.
pub fn print(text: impl Display) -> Outcome {
    writeln!(io::stdout(), "{text}")
        .map_err(|error| Failure::writing(Path::new("standard output"), &error))
}

/// Turns a closed standard output into success, for a command that has more to do than print.
pub fn ignore_broken_pipe(outcome: Outcome) -> Outcome {
    match outcome {
        Err(Failure::BrokenPipe) => Ok(()),
        other => other,
    }
}

/// Formats a count with its noun, as in "1 take" or "2 takes".
pub fn counted(count: impl TryInto<u64>, noun: &str) -> String {
    let count = count.try_into().unwrap_or(u64::MAX);
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Formats a size, as in "950 B" or "1.2 MB".
pub fn bytes(count: impl TryInto<u64>) -> String {
    match count.try_into().unwrap_or(u64::MAX) {
        count @ ..1000 => format!("{count} B"),
        count @ ..999_950 => format!("{:.1} kB", count as f64 / 1e3),
        count @ ..999_950_000 => format!("{:.1} MB", count as f64 / 1e6),
        count => format!("{:.1} GB", count as f64 / 1e9),
    }
}

/// Formats an amplitude, of which 1 is full scale.
pub fn decibels(level: f64) -> String {
    if level > 0.0 { format!("{:.1} dB", 20.0 * level.log10()) } else { "silence".into() }
}
