//! Takes what the watcher has compiled into an engine.

use spirant_vm::linker::UnitId;

use super::project::{Validator, is_on_disk};
use super::watcher::Watcher;
use crate::controller::Controller;
use crate::{Diagnostic, Error, Severity};

pub(crate) struct AutoReload {
    watcher: Watcher,
}

impl AutoReload {
    /// Checks that at least one of the engine's banks can be watched.
    pub fn check_sources(controller: &Controller) -> Result<(), Error> {
        if controller.banks().iter().any(|(_, bank)| is_on_disk(bank)) {
            return Ok(());
        }
        let problem = "has no sources on disk to watch; compile the project instead of loading a \
                       built bank";
        Err(refusal(controller, problem.into()))
    }

    /// Starts watching all of the engine's banks.
    pub fn start(controller: &Controller, validator: Validator) -> Result<Self, Error> {
        let watcher = Watcher::start(validator)
            .map_err(|error| refusal(controller, format!("cannot be watched: {error}")))?;
        for (unit, bank) in controller.banks().iter() {
            watcher.follow(unit, Some(bank.clone()));
        }
        Ok(Self { watcher })
    }

    /// Catches up with a unit that the game has added, reloaded or dropped.
    pub fn follow(&self, controller: &Controller, unit: UnitId) {
        self.watcher.follow(unit, controller.banks().get(unit).cloned());
    }

    /// Reloads or refuses each save that has been compiled. Saves wait while the audio thread is
    /// behind, so that swaps do not pile up.
    pub fn apply_saves(&self, controller: &mut Controller) {
        while controller.can_send() {
            let Some((unit, compiled)) = self.watcher.next_save() else { break };
            let diagnostics = match compiled {
                Ok(bank) => match controller.reload(unit, &bank) {
                    // The game may have dropped the bank while it was being compiled.
                    Ok(()) | Err(Error::StaleBank) => Vec::new(),
                    Err(error) => vec![Diagnostic::general(error.to_string())],
                },
                Err(error) => error.diagnostics,
            };

            let errors = diagnostics.iter().filter(|found| found.severity == Severity::Error);
            let lines: Vec<String> = errors.map(one_line).collect();
            if !lines.is_empty() {
                controller.refuse_reload(lines.join("\n"), diagnostics);
            }
            controller.send_swaps();
        }
    }
}

fn refusal(controller: &Controller, problem: String) -> Error {
    Error::Bank { bank: controller.banks().main().name().into(), problem }
}

fn one_line(error: &Diagnostic) -> String {
    match &error.place {
        Some(place) => format!("{place}: {}", error.message),
        None => error.message.clone(),
    }
}
