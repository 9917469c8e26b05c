//! Loads a bank again with other languages in memory.

use spirant_vm::LanguageId;

use super::contents::Bank;
use super::load::{OpenOptions, load_error};
use crate::BankError;
use crate::catalogue::language_position;

impl Bank {
    /// Whether the bank has only some of its languages in memory.
    pub(crate) fn lacks_languages(&self) -> bool {
        self.file().is_some_and(|file| file.languages().is_some())
    }

    /// Returns the bank with these languages in memory, or with `None` all. Its first language
    /// stands in for one that it does not have. A bank that cannot choose is returned as it is.
    pub(crate) fn in_languages(&self, codes: Option<&[String]>) -> Result<Self, BankError> {
        let Some(file) = self.file() else { return Ok(self.clone()) };
        let languages = codes.map(|codes| {
            let find = |code: &String| language_position(&self.program().languages, code);
            let id = |code| LanguageId(find(code).unwrap_or(0) as u32);
            let mut ids: Vec<LanguageId> = codes.iter().map(id).collect();
            ids.dedup();
            ids
        });
        if file.languages() == languages.as_deref() {
            return Ok(self.clone());
        }
        let contents = file.read_again(self, languages);
        let contents = contents.map_err(|cause| load_error(self.name(), &cause))?;
        Ok(contents.beginning_in(Some(self.first_language())).into())
    }

    /// Applies the options about languages to a bank that has been opened or compiled already.
    pub(super) fn with(&self, options: &OpenOptions) -> Result<Self, BankError> {
        let known = &self.program().languages;
        let language = options.language_among(known);
        let language = language.map_err(|cause| load_error(self.name(), &cause))?;
        let bank = language.map_or_else(|| self.clone(), |language| self.beginning_in(language));

        let first = known.get(bank.first_language().index()).filter(|_| options.one_language);
        bank.in_languages(first.map(std::slice::from_ref))
    }
}
