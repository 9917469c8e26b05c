//! The controller's steps for measuring loudness. They change no sound, so no capture has them.

use super::Controller;
use crate::{Bus, Error, Loudness};

impl Controller {
    pub fn measure_loudness(&mut self, bus: Bus, is_wanted: bool) -> Result<(), Error> {
        self.id.check_owns(bus.engine)?;
        let message = if is_wanted {
            Some(self.loudness.begin(bus.id, &self.settings)?)
        } else {
            self.loudness.end(bus.id)
        };
        if let Some(message) = message {
            self.outbox.push_to_swaps(message);
        }
        Ok(())
    }

    pub fn loudness(&self, bus: Bus) -> Result<Option<Loudness>, Error> {
        self.id.check_owns(bus.engine)?;
        Ok(self.loudness.of(bus.id))
    }
}
