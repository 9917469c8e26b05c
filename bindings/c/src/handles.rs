//! The handles of an engine and of the things in it, as C sees them.

/// The game's side of a running world.
#[derive(Clone, Copy, Default, PartialEq)]
#[repr(C)]
pub struct Engine {
    pub id: u32,
}

/// A level's bank that has been added to an engine.
#[derive(Clone, Copy, Default, PartialEq)]
#[repr(C)]
pub struct Level {
    pub engine: u32,
    pub slot: u32,
}

/// Something in the game that makes sound. Each emitter has its own variables. Two handles are of
/// the same emitter if all their fields are equal.
#[derive(Clone, Copy, Default, PartialEq)]
#[repr(C)]
pub struct Emitter {
    pub engine: u32,
    pub slot: u32,
    pub serial: u64,
}

/// One running sound on one emitter. `serial` is the voice's number in the event log.
#[derive(Clone, Copy, Default, PartialEq)]
#[repr(C)]
pub struct Voice {
    pub engine: u32,
    pub slot: u32,
    pub serial: u64,
}

/// An input, a state, or one entry of a table.
///
/// The handle stays valid through reloads. If a reload deletes the variable or gives it a type that
/// the game's values do not fit, a write may still succeed, but only old code reads it. While its
/// level is dropped, it reads as 0 and ignores writes.
#[derive(Clone, Copy, Default, PartialEq)]
#[repr(C)]
pub struct Variable {
    pub engine: u32,
    pub slot: u32,
}

/// A bus of the mix.
#[derive(Clone, Copy, Default, PartialEq)]
#[repr(C)]
pub struct Bus {
    pub engine: u32,
    pub slot: u32,
}

impl Emitter {
    pub fn of(engine: u32, emitter: spirant::Emitter) -> Self {
        let (slot, serial) = emitter.to_numbers();
        Self { engine, slot, serial }
    }
}

impl Voice {
    pub fn of(engine: u32, voice: spirant::Voice) -> Self {
        let (slot, serial) = voice.to_numbers();
        Self { engine, slot, serial }
    }
}
