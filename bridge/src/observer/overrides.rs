//! Values that an observer holds in the place of the game's.
//!
//! The game's writes pass through `Engine`, which reports them here. An override writes straight
//! to the controller, which is how the two are told apart.

use std::collections::HashMap;

use spirant_vm::EmitterKey;
use spirant_vm::program::Kind;

use super::lookup::to_value;
use crate::call::{Call, Location, Write};
use crate::catalogue::Catalogue;
use crate::controller::Controller;
use crate::handles::Address;
use crate::observation::PlainValue;
use crate::{Emitter, Error, Value, Variable};

/// The key is the variable's owner and its name, which unlike its id lasts through every reload.
#[derive(Default)]
pub(super) struct Overrides(HashMap<(Option<EmitterKey>, String), Override>);

struct Override {
    /// `None` for a global variable, whose override outlives the emitter that it was set through.
    emitter: Option<Emitter>,
    variable: Variable<Value>,
    value: Value,
    /// The writes that give the game its own value back, in order.
    game_writes: Vec<(Address, Value)>,
}

impl Overrides {
    /// Holds a variable at a value, or releases it if there is no value.
    pub fn set(
        &mut self,
        controller: &mut Controller,
        emitter: &str,
        name: &str,
        value: Option<&PlainValue>,
    ) -> Result<(), Error> {
        let emitter = controller.emitters().find(emitter)?;
        let variable = controller.variables().find::<Value>(name)?;
        let location = controller.variables().locate(Some(emitter), variable)?;
        let key = (location.owner, controller.catalogue().name_of(location.address));
        let Some(value) = value else {
            if let Some(held) = self.0.remove(&key) {
                held.release(controller);
            }
            return Ok(());
        };

        let mut game_writes = Vec::new();
        if !self.0.contains_key(&key) {
            add_restoring_writes(controller, location, &mut game_writes)?;
        }
        let kind = controller.catalogue().kind_at(location.address);
        let value = to_value(controller, value, Some(kind))?;
        write(controller, location, value)?;

        // The value is read back, because the write may have clamped it.
        let value = controller.variables().read(location);
        if let Some(held) = self.0.get_mut(&key) {
            held.value = value;
        } else {
            let emitter = location.owner.is_some().then_some(emitter);
            self.0.insert(key, Override { emitter, variable, value, game_writes });
        }
        Ok(())
    }

    /// Remembers a write of the game's, to repeat it when the variable is released.
    pub fn note_game_write(&mut self, catalogue: &Catalogue, write: &Write) {
        let Location { owner, address } = write.location;
        for held in self.0.values_mut() {
            let held_address =
                catalogue.moved(held.variable.address).unwrap_or(held.variable.address);
            let held_owner = held.emitter.map(|emitter| emitter.key);
            if held_owner == owner && held_address.id == address.id {
                held.game_writes.retain(|(earlier, _)| *earlier != address);
                held.game_writes.push((address, write.value.clone()));
            }
        }
    }

    /// Writes each held value again where it has been changed. An override that no longer works,
    /// as when its emitter has been removed, is released.
    pub fn enforce(&mut self, controller: &mut Controller) {
        let broken: Vec<_> =
            self.0.extract_if(|_, held| held.enforce(controller).is_err()).collect();
        for (_, held) in broken {
            held.release(controller);
        }
    }

    pub fn release_all(&mut self, controller: &mut Controller) {
        for (_, held) in self.0.drain() {
            held.release(controller);
        }
    }
}

impl Override {
    fn enforce(&self, controller: &mut Controller) -> Result<(), Error> {
        let location = controller.variables().locate(self.emitter, self.variable)?;
        if let Value::Emitter(emitter) = self.value {
            controller.emitters().key_of(emitter)?;
        }
        if controller.variables().read(location) != self.value {
            write(controller, location, self.value.clone())?;
        }
        Ok(())
    }

    fn release(self, controller: &mut Controller) {
        for (address, value) in self.game_writes {
            let variable = Variable::<Value>::new(self.variable.engine, address);
            let Ok(location) = controller.variables().locate(self.emitter, variable) else {
                continue;
            };
            // If the value is an emitter that has been removed meanwhile, it now equals `none`.
            let written = write(controller, location, value);
            if written.is_err() {
                _ = write(controller, location, Value::None);
            }
        }
    }
}

fn write(controller: &mut Controller, location: Location, value: Value) -> Result<(), Error> {
    controller.submit(&Call::Set(Write { location, value }))?;
    Ok(())
}

/// Adds the writes that would give a variable its present value again.
///
/// A table or a record can only be written as a constant. A table that equals no constant is
/// written entry by entry, but such a record cannot be written at all, so it cannot be overridden.
fn add_restoring_writes(
    controller: &Controller,
    location: Location,
    writes: &mut Vec<(Address, Value)>,
) -> Result<(), Error> {
    let catalogue = controller.catalogue();
    let address = location.address;
    let kind = catalogue.kind_at(address);
    let is_absent_record = || controller.variables().read_slots(location)[0] == 0.0;
    match (controller.variables().read(location), kind) {
        (Value::None, Kind::Table { entry, .. }) => {
            let offsets = (address.offset..).take(catalogue.program.width(kind));
            for offset in offsets.step_by(catalogue.program.width(entry)) {
                let address = Address { offset, depth: address.depth + 1, ..address };
                add_restoring_writes(controller, Location { address, ..location }, writes)?;
            }
        }
        (Value::None, Kind::Record(_)) if is_absent_record() => writes.push((address, Value::None)),
        (Value::None, Kind::Record(_) | Kind::Keyed { .. }) => {
            let name = catalogue.name_of(address);
            let problem =
                format!("could not give `{name}` its value back; declare that as a `const`");
            return Err(Error::Link { problem });
        }
        (value, _) => writes.push((address, value)),
    }
    Ok(())
}
