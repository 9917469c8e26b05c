//! Writing variables, and reading them from a copy on the game's side.

use std::marker::PhantomData;

use smallvec::SmallVec;
use spirant_vm::{Change, EmitterKey, Line, Verified};

use super::Engine;
use crate::capture::Record;
use crate::handles::Address;
use crate::protocol::{Batch, Call};
use crate::{Emitter, Error, Value, Variable, VariableType};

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
        let mut mirror =
            Self { world: Vec::new(), defaults: Vec::new(), rows: Vec::new(), frame: 0 };
        mirror.refit(program);
        mirror
    }

    /// Variables keep their slots through a reload, and new ones come after them.
    pub fn refit(&mut self, program: &Verified) {
        let defaults = |global| {
            let variables =
                program.variables.iter().filter(move |variable| variable.global == global);
            variables.flat_map(|variable| &variable.default).map(|&value| Line::flat(value))
        };
        self.world.extend(defaults(true).skip(self.world.len()));
        self.defaults = defaults(false).collect();
        for row in self.rows.iter_mut().filter(|row| !row.is_empty()) {
            row.extend_from_slice(&self.defaults[row.len()..]);
        }
    }

    fn row(&self, emitter: Option<EmitterKey>) -> &[Line] {
        emitter.map_or(&self.world, |key| {
            self.rows.get(key.slot as usize).filter(|row| !row.is_empty()).unwrap_or(&self.defaults)
        })
    }

    #[inline]
    pub fn note_change(&mut self, Change { emitter, slot, line }: Change) {
        let row = emitter.map_or(Some(&mut self.world), |key| self.rows.get_mut(key.slot as usize));
        match (row.and_then(|row| row.get_mut(slot as usize)), emitter) {
            (Some(held), _) => *held = line,
            (None, Some(key)) => self.begin_row(key)[slot as usize] = line,
            (None, None) => {}
        }
    }

    #[cold]
    fn begin_row(&mut self, key: EmitterKey) -> &mut [Line] {
        self.rows.resize_with(self.rows.len().max(key.slot as usize + 1), Vec::new);
        self.rows[key.slot as usize].clone_from(&self.defaults);
        &mut self.rows[key.slot as usize]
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
                            line: Line::flat(
                                variable.clamp((slot - variable.slot) as usize, *value),
                            ),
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
    /// Looks up an input or state, or an entry of a table as `target[combat]`. The handle outlasts reloads,
    /// also one that deletes the variable: only old code reads it then.
    pub fn variable<T: VariableType>(&self, name: &str) -> Result<Variable<T>, Error> {
        let address = self.catalogue.address(name)?;
        let kind = self.catalogue.kind_at(address);
        if !T::holds(&self.catalogue.value_kind(kind)) {
            let given = format!(
                "the type `{}`",
                std::any::type_name::<T>().rsplit("::").next().unwrap_or_default()
            );
            return Err(Error::WrongValue {
                name: name.into(),
                needed: self.catalogue.describe(kind),
                given,
            });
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
        let value = value.into();
        if emitter.engine == self.id
            && variable.engine == self.id
            && value
                .as_slot()
                .is_some_and(|slot| self.write_plainly(emitter.key, variable.address, slot))
        {
            return Ok(());
        }
        let (owner, address) = self.locate(Some(emitter), variable)?;
        self.write(owner, address, value.into())
    }

    /// Writes a global variable.
    pub fn set_global<T: VariableType>(
        &mut self,
        variable: Variable<T>,
        value: impl Into<T>,
    ) -> Result<(), Error> {
        let (owner, address) = self.locate(None, variable)?;
        self.write(owner, address, value.into().into())
    }

    /// A variable's value at the latest [`update`](Self::update) or [`events`](Self::events), or what the
    /// game has written since. A record or table reads as the name of a constant that equals it, or else
    /// as [`Value::None`](crate::Value::None).
    pub fn get<T: VariableType>(
        &self,
        emitter: Emitter,
        variable: Variable<T>,
    ) -> Result<T, Error> {
        self.locate(Some(emitter), variable).map(|(owner, address)| self.read(owner, address))
    }

    /// As [`get`](Self::get), for a global variable.
    pub fn get_global<T: VariableType>(&self, variable: Variable<T>) -> Result<T, Error> {
        self.locate(None, variable).map(|(owner, address)| self.read(owner, address))
    }

    /// The emitter whose row holds the variable, or `None` for the world, and its place there.
    pub(super) fn locate<T: VariableType>(
        &self,
        emitter: Option<Emitter>,
        variable: Variable<T>,
    ) -> Result<(Option<EmitterKey>, Address), Error> {
        self.check_owner(variable.engine)?;
        let catalogue = &self.catalogue;
        let moved = catalogue
            .moved(variable.address)
            .filter(|&moved| T::holds(&catalogue.value_kind(catalogue.kind_at(moved))));
        let (address, key) = (
            moved.unwrap_or(variable.address),
            emitter.map(|emitter| self.key_of(emitter)).transpose()?,
        );
        let declared = &catalogue.program.variables[address.id.index()];
        match key {
            _ if declared.global => Ok((None, address)),
            None => Err(Error::NotGlobal { name: declared.name.clone() }),
            key => Ok((key, address)),
        }
    }

    /// The usual case, which needs no conversion: a handle's type was checked when it was made. False for any other.
    #[inline]
    fn write_plainly(&mut self, emitter: EmitterKey, address: Address, value: f64) -> bool {
        let is_usual = self.recorder.is_none()
            && self.observer.is_none()
            && self.emitters.is_current(emitter)
            && !self.catalogue.is_retired(address.id);
        if is_usual {
            let (declared, first) = (
                &self.catalogue.program.variables[address.id.index()],
                self.outbox.open.slots.values.len(),
            );
            self.outbox.open.slots.push(value, false);
            self.outbox.write(
                (!declared.global).then_some(emitter),
                address,
                (declared.slot + address.offset) as usize,
                first,
            );
        }
        is_usual
    }

    pub(super) fn write(
        &mut self,
        owner: Option<EmitterKey>,
        address: Address,
        value: Value,
    ) -> Result<(), Error> {
        let (catalogue, first) = (self.catalogue.clone(), self.outbox.open.slots.values.len());
        self.encode(
            &catalogue.program.variables[address.id.index()].name,
            &value,
            catalogue.kind_at(address),
        )?;
        self.outbox.write(
            owner,
            address,
            (catalogue.program.variables[address.id.index()].slot + address.offset) as usize,
            first,
        );
        self.record(|scribe| {
            Record::Set(
                owner.map(|key| scribe.emitter(key)),
                scribe.variable(address),
                scribe.value(&value),
            )
        });
        self.note_games_write(owner, address, &value);
        Ok(())
    }

    pub(super) fn read<T: VariableType>(&self, owner: Option<EmitterKey>, address: Address) -> T {
        T::from_value(self.decode(&self.slots(owner, address), self.catalogue.kind_at(address)))
    }

    pub(super) fn slots(&self, owner: Option<EmitterKey>, address: Address) -> SmallVec<[f64; 8]> {
        let (program, kind) = (&self.catalogue.program, self.catalogue.kind_at(address));
        let (declared, row) = (&program.variables[address.id.index()], self.mirror.row(owner));
        let slot = |offset: usize| match self.outbox.written(owner, declared.slot as usize + offset)
        {
            Some(written) => declared.clamp(offset, written),
            None => row[declared.slot as usize + offset].at(self.mirror.frame),
        };
        (address.offset as usize..).take(program.width(kind)).map(slot).collect()
    }
}
