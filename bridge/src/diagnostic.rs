//! Errors and warnings about a project's files.

use std::fmt;

use crate::Name;

/// A place in a script.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Place {
    /// The script's path from the project's root, with `/`.
    pub file: Name,
    /// From 1.
    pub line: u32,
    /// In characters, from 1.
    pub column: u32,
    /// Of what is meant there, in bytes.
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
    /// It does.
    Error,
    /// It does not.
    Warning,
}

/// One error or warning. It displays with its source line, and with `{:#}` in a terminal's colours.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Diagnostic {
    /// Error or warning.
    pub severity: Severity,
    /// The cause.
    pub message: String,
    /// What to write instead.
    pub fix: Option<String>,
    /// `None` if it is about a file or folder as a whole.
    pub place: Option<Place>,
    /// Plain, and in colour.
    pub(crate) shown: [String; 2],
}

impl Diagnostic {
    /// An error with no place in a script.
    pub(crate) fn general(message: String) -> Self {
        let safe = message.replace(char::is_control, "\u{fffd}");
        let shown =
            [format!("error: {safe}"), format!("\x1b[1;91merror\x1b[0m\x1b[1m: {safe}\x1b[0m")];
        Self { severity: Severity::Error, message, fix: None, place: None, shown }
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.shown[usize::from(f.alternate())])
    }
}

/// Why there is no bank.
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
}

impl fmt::Display for BankError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        for (index, diagnostic) in self.diagnostics.iter().enumerate() {
            f.write_str(if index == 0 { "" } else { "\n\n" })?;
            diagnostic.fmt(f)?;
        }
        Ok(())
    }
}

/// `unwrap` and `?` in `main` print this form, so it is the readable one too.
impl fmt::Debug for BankError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "\n{self}")
    }
}

impl std::error::Error for BankError {}
