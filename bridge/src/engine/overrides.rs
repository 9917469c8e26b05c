//! Values that an observer holds in the place of the game's.
//!
//! The observer is out of the engine while it writes, which is how its writes are told from the game's.

use spirant_vm::EmitterKey;
use spirant_vm::program::Kind;

use super::Engine;
use super::observing::Observer;
use crate::handles::Address;
use crate::observation::PlainValue;
use crate::{Emitter, Error, Value, Variable};

pub(crate) struct Override {
    /// `None` for a global variable, which outlives the emitter through which it was held.
    emitter: Option<Emitter>,
    variable: Variable<Value>,
    value: Value,
    /// The writes that give the game its value back, in their order.
    games: Vec<(Address, Value)>,
}

impl Engine {
    pub(super) fn set_override(
        &mut self,
        observer: &mut Observer,
        emitter: &str,
        name: &str,
        reading: Option<PlainValue>,
    ) -> Result<(), Error> {
        let (emitter, variable) = (self.emitter_called(emitter)?, self.variable::<Value>(name)?);
        let (owner, address) = self.locate(Some(emitter), variable)?;
        let key = (owner, self.catalogue.written(address).into());
        let Some(reading) = reading else {
            observer
                .overrides
                .remove(&key)
                .into_iter()
                .for_each(|held| self.release_override(held));
            return Ok(());
        };
        let mut games = Vec::new();
        if !observer.overrides.contains_key(&key) {
            self.describe_value(owner, address, &mut games)?;
        }
        let kind = self.catalogue.value_kind(self.catalogue.kind_at(address));
        self.write(owner, address, self.value_of(&reading, Some(kind))?)?;
        let (emitter, value) = (owner.and(Some(emitter)), self.read::<Value>(owner, address));
        let held = Override { emitter, variable, value: Value::None, games };
        observer.overrides.entry(key).or_insert(held).value = value;
        Ok(())
    }

    /// Adds the writes that would make a variable what it is now.
    fn describe_value(
        &self,
        owner: Option<EmitterKey>,
        address: Address,
        writes: &mut Vec<(Address, Value)>,
    ) -> Result<(), Error> {
        let (program, kind) = (&self.catalogue.program, self.catalogue.kind_at(address));
        match (self.read(owner, address), kind) {
            (Value::None, Kind::Table { entry, .. }) => {
                for offset in
                    (address.offset..).take(program.width(kind)).step_by(program.width(entry))
                {
                    self.describe_value(
                        owner,
                        Address { offset, depth: address.depth + 1, ..address },
                        writes,
                    )?;
                }
            }
            (Value::None, Kind::Record(_)) if self.slots(owner, address)[0] == 0.0 => {
                writes.push((address, Value::None))
            }
            (Value::None, Kind::Record(_) | Kind::Keyed { .. }) => {
                let name = self.catalogue.written(address);
                let problem =
                    format!("could not give `{name}` its value back; declare that as a `const`");
                return Err(Error::Link { problem });
            }
            (value, _) => writes.push((address, value)),
        }
        Ok(())
    }

    pub(super) fn note_games_write(
        &mut self,
        owner: Option<EmitterKey>,
        address: Address,
        value: &Value,
    ) {
        for held in self.observer.iter_mut().flat_map(|observer| observer.overrides.values_mut()) {
            let place =
                self.catalogue.moved(held.variable.address).unwrap_or(held.variable.address);
            if (held.emitter.map(|emitter| emitter.key), place.id) == (owner, address.id) {
                held.games.retain(|(earlier, _)| *earlier != address);
                held.games.push((address, value.clone()));
            }
        }
    }

    /// Last in each update, so that it wins.
    pub(super) fn enforce_overrides(&mut self) {
        if let Some(mut observer) = self.observer.take() {
            let broken = Vec::from_iter(
                observer.overrides.extract_if(|_, held| self.hold_override(held).is_err()),
            );
            broken.into_iter().for_each(|(_, held)| self.release_override(held));
            self.observer = Some(observer);
        }
    }

    fn hold_override(&mut self, held: &Override) -> Result<(), Error> {
        let (owner, address) = self.locate(held.emitter, held.variable)?;
        if let Value::Emitter(emitter) = held.value {
            self.key_of(emitter)?;
        }
        if self.read::<Value>(owner, address) != held.value {
            self.write(owner, address, held.value.clone())?;
        }
        Ok(())
    }

    pub(super) fn release_override(&mut self, held: Override) {
        for (address, value) in held.games {
            if let Ok((owner, address)) =
                self.locate(held.emitter, Variable { address, ..held.variable })
            {
                // An emitter that has been removed meanwhile equals `none`.
                _ = self
                    .write(owner, address, value)
                    .or_else(|_| self.write(owner, address, Value::None));
            }
        }
    }
}
