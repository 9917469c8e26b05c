//! What the game holds. Handles are plain copies, and only work with the engine that made them.

use std::marker::PhantomData;

use spirant_vm::{EmitterKey, VariableId, VoiceKey};

/// Tells engines apart.
pub(crate) type EngineId = u32;

/// A thing in the game that makes sound, with its own variables.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Emitter {
    pub(crate) engine: EngineId,
    pub(crate) key: EmitterKey,
}

/// A bus of the mix.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Bus {
    pub(crate) engine: EngineId,
    pub(crate) id: spirant_vm::BusId,
}

/// A level's bank, while it is in an engine.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct AddedBank {
    pub(crate) engine: EngineId,
    pub(crate) unit: spirant_vm::link::UnitId,
}

/// One running sound on one emitter.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Voice {
    pub(crate) engine: EngineId,
    pub(crate) key: VoiceKey,
}

impl Voice {
    /// Its number in the event log, which no other voice of the engine ever has.
    pub fn number(self) -> u64 {
        self.key.number
    }
}

/// An input or state, or one entry of a table, that is read and written as `T`.
#[derive(Debug)]
pub struct Variable<T> {
    pub(crate) engine: EngineId,
    pub(crate) address: Address,
    pub(crate) held_as: PhantomData<fn(T) -> T>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Address {
    pub id: VariableId,
    pub offset: u32,
    /// How many keys lead to it.
    pub depth: u8,
}

impl<T> Clone for Variable<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Variable<T> {}

macro_rules! as_numbers {
    ($handle:ident, $key:ident, $serial:ident) => {
        /// For Spirant's own bindings. An engine checks these as it does any handle.
        #[doc(hidden)]
        impl $handle {
            pub fn to_numbers(self) -> (u32, u64) {
                (self.key.slot, self.key.$serial.into())
            }

            pub fn from_numbers(engine: &crate::Engine, slot: u32, serial: u64) -> Option<Self> {
                Some(Self {
                    engine: engine.id,
                    key: $key { slot, $serial: serial.try_into().ok()? },
                })
            }
        }
    };
}

as_numbers!(Emitter, EmitterKey, generation);
as_numbers!(Voice, VoiceKey, number);
