//! The language of subtitles and dialogue.

use super::Engine;
use super::outbox::Replaceable;
use crate::capture::Record;
use crate::protocol::Call;
use crate::{Error, Name};

impl Engine {
    /// Chooses one of the bank's [`languages`](crate::Bank::languages), in any letter case, for the subtitles
    /// and takes that begin from the next update on.
    pub fn set_language(&mut self, code: &str) -> Result<(), Error> {
        self.language = self.catalogue.language(code)?;
        self.outbox.replace(Replaceable::Language, Call::Language(self.language));
        self.record(|_| Record::Language(code.into()));
        Ok(())
    }

    /// The chosen language, or `None` if the bank has no strings table.
    pub fn language(&self) -> Option<&str> {
        self.catalogue.languages().nth(self.language.index())
    }

    /// A key's text in the chosen language, or else in the first that has one. Use it to redraw a subtitle
    /// that is showing when the language changes.
    pub fn text(&self, key: &str) -> Option<Name> {
        self.catalogue.translate(key, self.language).cloned()
    }
}
