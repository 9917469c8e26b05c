//! Errors and warnings about a project's files.

use std::fmt;

use crate::Name;

/// A place in a script.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Place {
    /// The script's path from the project's root, written with `/`.
    pub file: Name,
    /// The line, counted from 1.
    pub line: u32,
    /// The column in characters, counted from 1.
    pub column: u32,
    /// The length in bytes of the text that the place refers to.
    pub(crate) length: u32,
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}:{}:{}", self.file, self.line, self.column)
    }
}

/// Whether a diagnostic stops a project from being used.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Severity {
    /// The project cannot be used.
    Error,
    /// The project can be used, but something in it is odd.
    Warning,
}

/// One error or warning. Formatting it with `{}` shows its source line too, and `{:#}` adds a
/// terminal's colours.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Diagnostic {
    /// Whether it is an error or a warning.
    pub severity: Severity,
    /// What is wrong.
    pub message: String,
    /// What to write instead, if there is a suggestion.
    pub fix: Option<String>,
    /// Where the problem is, or `None` if it concerns a file or a folder as a whole.
    pub place: Option<Place>,
    /// The formatted text: first plain, and then in colour.
    pub(crate) shown: [String; 2],
    /// A text that all diagnostics of one kind share.
    pub(crate) kind: String,
    /// How many problems this stands for. That is 1, unless it counts those that are not listed.
    pub(crate) count: usize,
}

impl Diagnostic {
    /// Makes an error that has no place in a script.
    pub(crate) fn general(message: String) -> Self {
        let safe = message.replace(char::is_control, "\u{fffd}");
        let shown =
            [format!("error: {safe}"), format!("\x1b[1;91merror\x1b[0m\x1b[1m: {safe}\x1b[0m")];
        let kind = message.clone();
        Self { severity: Severity::Error, message, fix: None, place: None, shown, kind, count: 1 }
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.shown[usize::from(f.alternate())])
    }
}

/// Why a bank could not be compiled, loaded or built.
#[derive(Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct BankError {
    /// At least one error, and any warnings, in the order of their places.
    pub diagnostics: Vec<Diagnostic>,
}

impl BankError {
    pub(crate) fn general(message: String) -> Self {
        Self { diagnostics: vec![Diagnostic::general(message)] }
    }

    /// The errors, one to a line, each with its place.
    pub(crate) fn summary(&self) -> String {
        let line = |error: &Diagnostic| match &error.place {
            Some(place) => format!("{place}: {}", error.message),
            None => error.message.clone(),
        };
        let errors = self.diagnostics.iter().filter(|found| found.severity == Severity::Error);
        errors.map(line).collect::<Vec<_>>().join("\n")
    }
}

impl fmt::Display for BankError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        for (index, diagnostic) in self.diagnostics.iter().enumerate() {
            if index > 0 {
                f.write_str("\n\n")?;
            }
            diagnostic.fmt(f)?;
        }
        Ok(())
    }
}

/// `unwrap` and `?` in `main` print the `Debug` form, so it is made readable too.
impl fmt::Debug for BankError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "\n{self}")
    }
}

impl std::error::Error for BankError {}
