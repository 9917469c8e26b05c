//! Takes in what the watcher has compiled.

use super::Engine;
use crate::watch::{Demand, Watcher};
use crate::{BankError, Diagnostic, Error, Severity};

impl Engine {
    /// Reloads whatever is saved from now on, in each bank that was compiled from files on disk.
    ///
    /// A thread of its own watches and compiles. [`update`](Self::update) takes the result in, and each save
    /// gives one [`Reload`](crate::EventKind::Reload) event. One that is refused changes nothing.
    pub fn watch(&mut self) -> Result<(), Error> {
        self.watch_for(Box::new(|_| Ok(())))
    }

    pub(crate) fn watch_for(&mut self, demand: Demand) -> Result<(), Error> {
        let refusal = |problem: String| Error::Bank { bank: self.bank.name().to_owned(), problem };
        if !self.linking.banks.values().any(crate::watch::is_on_disk) {
            return Err(refusal(
                "has no sources on disk to watch; compile the project instead of loading a built bank".into(),
            ));
        } else if self.watcher.is_none() {
            let watcher = Watcher::start(demand)
                .map_err(|error| refusal(format!("cannot be watched: {error}")))?;
            self.linking
                .banks
                .iter()
                .for_each(|(&unit, bank)| watcher.follow(unit, Some(bank.clone())));
            self.watcher = Some(watcher);
        }
        Ok(())
    }

    /// They wait while the audio thread is behind, so that no swaps pile up.
    pub(super) fn take_saves(&mut self) {
        while self.outbox.has_prompt_room()
            && let Some((unit, compiled)) = self.watcher.as_ref().and_then(Watcher::next_save)
        {
            let diagnostics = match compiled.map(|bank| self.replace_bank(unit, &bank)) {
                Ok(Ok(()) | Err(Error::StaleBank)) => Vec::new(),
                Ok(Err(error)) => vec![Diagnostic::general(error.to_string())],
                Err(BankError { diagnostics }) => diagnostics,
            };
            let line = |error: &Diagnostic| {
                error.place.as_ref().map_or(String::new(), |place| format!("{place}: "))
                    + &error.message
            };
            let errors = Vec::from_iter(
                diagnostics
                    .iter()
                    .filter(|diagnostic| diagnostic.severity == Severity::Error)
                    .map(line),
            );
            if !errors.is_empty() {
                self.refuse_reload(errors.join("\n"), diagnostics);
            }
            self.send_swaps();
        }
    }
}
