//! Values that an observer holds in the place of the game's.

use super::Engine;
use super::observing::Observer;
use crate::observation::Reading;
use crate::{Emitter, Error, Value, Variable};

pub(crate) struct Override {
    emitter: Emitter,
    variable: Variable<Value>,
    value: Value,
    /// What the game wrote last, and gets back.
    games: Value,
}

impl Engine {
    pub(super) fn set_override(
        &mut self,
        observer: &mut Observer,
        emitter: &str,
        name: &str,
        reading: Option<Reading>,
    ) -> Result<(), Error> {
        let (emitter, variable) = (self.emitter_called(emitter)?, self.variable::<Value>(name)?);
        let (owner, kind) = (
            self.locate(Some(emitter), variable)?.0,
            self.catalogue.value_kind(self.catalogue.kind_at(variable.address)),
        );
        let key = (owner, self.catalogue.written(variable.address).into());
        observer.overrides.get_mut(&key).into_iter().for_each(|held| _ = self.hold_override(held));
        let Some(reading) = reading else {
            observer.overrides.remove(&key).into_iter().for_each(|held| self.release_override(held));
            return Ok(());
        };
        let games = self.get(emitter, variable)?;
        self.set(emitter, variable, self.value_of(&reading, Some(kind))?)?;
        let value = self.get(emitter, variable)?;
        observer.overrides.entry(key).and_modify(|held| held.value = value.clone()).or_insert(Override {
            emitter,
            variable,
            value,
            games,
        });
        Ok(())
    }

    /// Last in each update, so that it wins.
    pub(super) fn enforce_overrides(&mut self) {
        if let Some(mut observer) = self.observer.take() {
            observer.overrides.retain(|_, held| self.hold_override(held).is_ok());
            self.observer = Some(observer);
        }
    }

    fn hold_override(&mut self, held: &mut Override) -> Result<(), Error> {
        let present = self.get(held.emitter, held.variable)?;
        if present != held.value {
            held.games = present;
            self.set(held.emitter, held.variable, held.value.clone())?;
        }
        Ok(())
    }

    pub(super) fn release_override(&mut self, mut held: Override) {
        _ = self.hold_override(&mut held).and_then(|()| self.set(held.emitter, held.variable, held.games));
    }
}
