//! Loads a bank again with other languages in memory.

use super::contents::Bank;
use super::load::{OpenOptions, OpenedFile, load_error};
use crate::BankError;

impl Bank {
    /// Whether the bank has in memory what it needs in this language.
    pub(crate) fn can_speak(&self, code: Option<&str>) -> bool {
        let needed = OpenOptions::for_level(code, true).language_among(&self.program().languages);
        self.file().and_then(OpenedFile::language).is_none_or(|own| needed == Ok(Some(own)))
    }

    /// Applies the options about languages to a bank that has been opened or compiled already. One
    /// that has no file to read from keeps all its languages.
    pub(crate) fn with(&self, options: &OpenOptions) -> Result<Self, BankError> {
        let failed = |cause: String| load_error(self.name(), &cause);
        let first = options.language_among(&self.program().languages).map_err(failed)?;
        let first = first.unwrap_or(self.first_language());
        let keeps_one = options.one_language || self.keeps_one_language();
        if first == self.first_language() && keeps_one == self.keeps_one_language() {
            return Ok(self.clone());
        }
        let contents = match self.file() {
            Some(file) if keeps_one => file.read_again(self, first).map_err(failed)?,
            _ => self.contents(),
        };
        Ok(contents.beginning_in(Some(first)).keeping_one_language(keeps_one).into())
    }
}
