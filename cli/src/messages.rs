//! The command's messages and its kinds of failure.

use std::fmt::Display;
use std::io::{self, ErrorKind, Write};
use std::path::Path;
use std::process::ExitCode;

use console::style;
use spirant::Diagnostic;
use spirant::tooling::figures::told_apart;
use spirant::tooling::{DiagnosticGroup, group_diagnostics};

/// Up to this many warnings of one kind are each shown in full.
const MAX_UNGROUPED: usize = 3;
/// Of a larger group, this many are listed after the first, on a line each.
const MAX_LISTED: usize = 5;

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

pub fn show_each(diagnostics: &[Diagnostic]) {
    for diagnostic in diagnostics {
        show(diagnostic);
    }
}

/// Shows every error, and the warnings with those of one kind cut down to a few lines.
pub fn show_all(diagnostics: &[Diagnostic]) {
    for DiagnosticGroup { members, count } in group_diagnostics(diagnostics) {
        if count <= MAX_UNGROUPED {
            for member in members {
                show(member);
            }
            continue;
        }

        show(members[0]);
        let mut lines = vec![format!("there are {count} of this kind, and the others are")];
        for other in members[1..].iter().take(MAX_LISTED) {
            let place = other.place.as_ref().map(|place| format!("{place}: ")).unwrap_or_default();
            lines.push(format!("{place}{}", other.message.replace('\n', " ")));
        }
        if count > lines.len() {
            lines.push(format!("and {} more; see `spirant check --all`", count - lines.len()));
        }
        warn(lines.join("\n  ") + "\n");
    }
}

/// Shows the first few of some warnings of one kind, and counts the rest.
pub fn warn_of_many(warnings: &[String]) {
    let (shown, rest) = warnings.split_at(warnings.len().min(1 + MAX_LISTED));
    for warning in shown {
        warn(warning);
    }
    match rest {
        [] => {}
        [last] => warn(last),
        _ => warn(format!("and {} more of this kind", rest.len())),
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

pub use spirant::tooling::show_bytes as bytes;

/// Formats an amplitude, of which 1 is full scale.
pub fn decibels(level: f64) -> String {
    if level > 0.0 { format!("{:.1} dB", 20.0 * level.log10()) } else { "silence".into() }
}

/// Formats two amplitudes that a message compares, so that they look alike only if they are.
pub fn compared_decibels(levels: [f64; 2]) -> [String; 2] {
    if levels.iter().any(|&level| level <= 0.0) {
        return levels.map(decibels);
    }
    told_apart(levels.map(|level| 20.0 * level.log10()), 1).map(|figure| figure + " dB")
}

/// Shows what a script has printed. It goes beside the messages, since the output may be a log.
pub fn show_print(seconds: f64, place: &spirant::Place, text: &str) {
    let source =
        style(format!("{seconds:.3} s, {}:{}:", place.file, place.line)).for_stderr().dim();
    _ = writeln!(std::io::stderr(), "{source} {}", printable(text));
}
