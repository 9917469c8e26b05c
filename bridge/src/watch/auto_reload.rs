//! Takes what the watcher has compiled into an engine.

use spirant_vm::linker::UnitId;

use super::project::{Validator, is_on_disk};
use super::watcher::Watcher;
use crate::Error;
use crate::controller::Controller;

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

    /// Has each save that has been compiled reloaded or refused. Saves wait while the audio thread
    /// is behind, so that they do not pile up.
    pub fn queue_saves(&self, controller: &mut Controller) {
        while controller.can_send() {
            let Some((unit, compiled)) = self.watcher.next_save() else { break };
            controller.reload_later(unit, compiled);
        }
    }
}

fn refusal(controller: &Controller, problem: String) -> Error {
    Error::Bank { bank: controller.banks().main().name().into(), problem }
}
