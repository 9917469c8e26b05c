//! Writing variables, and reading them from a copy on the game's side.

use std::marker::PhantomData;

use smallvec::SmallVec;
use spirant_vm::{Change, EmitterKey, Line, Verified};

use super::Engine;
use crate::handles::Address;
use crate::protocol::{Batch, Call};
use crate::{Emitter, Error, Variable, VariableType};

/// The values as the audio thread last reported them. A glide is kept as its line, so it costs nothing on
/// the way.
pub(super) struct Mirror {
    world: Vec<Line>,
    defaults: Vec<Line>,
    /// By an emitter's slot. A row that was never written is empty.
    rows: Vec<Vec<Line>>,
    /// The frame at which lines are read.
    pub frame: u64,
}

impl Mirror {
    pub fn new(program: &Verified) -> Self {
        let row = |global| {
            program
                .variables
                .iter()
                .filter(|variable| variable.global == global)
                .flat_map(|variable| &variable.default)
                .map(|&value| Line::flat(value))
                .collect()
        };
        Self { world: row(true), defaults: row(false), rows: Vec::new(), frame: 0 }
    }

    fn row(&self, emitter: Option<EmitterKey>) -> &[Line] {
        emitter.map_or(&self.world, |key| {
            self.rows.get(key.slot as usize).filter(|row| !row.is_empty()).unwrap_or(&self.defaults)
        })
    }

    pub fn note_change(&mut self, Change { emitter, slot, line }: Change) {
        let row = emitter.map_or(&mut self.world, |key| {
            self.rows.resize_with(self.rows.len().max(key.slot as usize + 1), Vec::new);
            &mut self.rows[key.slot as usize]
        });
        if row.is_empty() {
            row.extend(&self.defaults);
        }
        row[slot as usize] = line;
    }

    pub fn note_writes(&mut self, batch: &Batch, program: &Verified) {
        for call in &batch.calls {
            match call {
                Call::Set { emitter, variable, offset, values } => {
                    let variable = &program.variables[variable.index()];
                    for (slot, value) in
                        (variable.slot + *offset as u32..).zip(&batch.slots.values[values.clone()])
                    {
                        self.note_change(Change {
                            emitter: *emitter,
                            slot,
                            line: Line::flat(value.clamp(variable.low, variable.high)),
                        });
                    }
                }
                Call::Remove(key) => self.forget(*key),
                _ => {}
            }
        }
    }

    pub fn forget(&mut self, key: EmitterKey) {
        self.rows.get_mut(key.slot as usize).into_iter().for_each(Vec::clear);
    }
}

impl Engine {
    /// Looks up an input or state, or an entry of a table as `target[combat]`.
    pub fn variable<T: VariableType>(&self, name: &str) -> Result<Variable<T>, Error> {
        let address = self.bank.address(name)?;
        let kind = self.bank.kind_at(address);
        if !T::holds(&self.bank.value_kind(kind)) {
            let given =
                format!("the type `{}`", std::any::type_name::<T>().rsplit("::").next().unwrap_or_default());
            return Err(Error::WrongValue { name: name.into(), needed: self.bank.describe(kind), given });
        }
        Ok(Variable { engine: self.id, address, held_as: PhantomData })
    }

    /// Writes a variable, clamped to its range. The last write of an update wins, and none is refused for
    /// want of room. A global variable is written through any emitter.
    pub fn set<T: VariableType>(
        &mut self,
        emitter: Emitter,
        variable: Variable<T>,
        value: impl Into<T>,
    ) -> Result<(), Error> {
        let owner = self.owner(Some(emitter), variable)?;
        self.write(owner, variable.address, value.into())
    }

    /// Writes a global variable.
    pub fn set_global<T: VariableType>(
        &mut self,
        variable: Variable<T>,
        value: impl Into<T>,
    ) -> Result<(), Error> {
        let owner = self.owner(None, variable)?;
        self.write(owner, variable.address, value.into())
    }

    /// A variable's value at the latest [`update`](Self::update) or [`events`](Self::events), or what the
    /// game has written since. A record or table reads as the name of a constant that equals it, or else
    /// as [`Value::None`](crate::Value::None).
    pub fn get<T: VariableType>(&self, emitter: Emitter, variable: Variable<T>) -> Result<T, Error> {
        Ok(self.read(self.owner(Some(emitter), variable)?, variable.address))
    }

    /// As [`get`](Self::get), for a global variable.
    pub fn get_global<T: VariableType>(&self, variable: Variable<T>) -> Result<T, Error> {
        Ok(self.read(self.owner(None, variable)?, variable.address))
    }

    /// The emitter whose row holds the variable, or `None` for the world.
    fn owner<T>(&self, emitter: Option<Emitter>, variable: Variable<T>) -> Result<Option<EmitterKey>, Error> {
        self.check_owner(variable.engine)?;
        let (key, declared) = (
            emitter.map(|emitter| self.key_of(emitter)).transpose()?,
            &self.bank.program().variables[variable.address.id.index()],
        );
        match key {
            _ if declared.global => Ok(None),
            None => Err(Error::NotGlobal { name: declared.name.clone() }),
            key => Ok(key),
        }
    }

    fn write(
        &mut self,
        owner: Option<EmitterKey>,
        address: Address,
        value: impl VariableType,
    ) -> Result<(), Error> {
        let (bank, first) = (self.bank.clone(), self.outbox.open.slots.values.len());
        self.encode(
            &bank.program().variables[address.id.index()].name,
            &value.into(),
            bank.kind_at(address),
        )?;
        self.outbox.write(owner, address, first);
        Ok(())
    }

    fn read<T: VariableType>(&self, owner: Option<EmitterKey>, address: Address) -> T {
        let (program, kind) = (self.bank.program(), self.bank.kind_at(address));
        let (declared, row) = (&program.variables[address.id.index()], self.mirror.row(owner));
        let slot = |offset: usize| match self.outbox.written(owner, address.id, offset) {
            Some(written) => written.clamp(declared.low, declared.high),
            None => row[declared.slot as usize + offset].at(self.mirror.frame),
        };
        let slots: SmallVec<[f64; 8]> =
            (address.offset as usize..).take(program.width(kind)).map(slot).collect();
        T::from_value(self.decode(&slots, kind))
    }
}
