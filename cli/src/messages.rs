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
            ErrorKind::NotFound => {
                Self::BadInput(format!("`{}` cannot be written: its folder does not exist", path.display()))
            }
            kind => Self::BadInput(format!("`{}` cannot be written: {kind}", path.display())),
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
    text.to_string().replace(|character: char| character.is_control() && character != '\n', "\u{fffd}")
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
    writeln!(io::stdout(), "{text}").map_err(|error| Failure::writing(Path::new("standard output"), &error))
}

/// "1 take", "2 takes"
pub fn counted(count: impl TryInto<u64>, noun: &str) -> String {
    let count = count.try_into().unwrap_or(u64::MAX);
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
