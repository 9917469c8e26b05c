//! Values, and the handles that events bring too.

use std::ffi::c_char;

use crate::engines::Game;
use crate::outcome::{Done, Failure};
use crate::pointers::{Lent, text};

/// A thing in the game that makes sound. Two handles of the same one have equal fields.
#[derive(Clone, Copy, Default, PartialEq)]
#[repr(C)]
pub struct Emitter {
    pub engine: u32,
    pub slot: u32,
    pub serial: u64,
}

/// One running sound on one emitter. `serial` is its number in the event log.
#[derive(Clone, Copy, Default, PartialEq)]
#[repr(C)]
pub struct Voice {
    pub engine: u32,
    pub slot: u32,
    pub serial: u64,
}

#[repr(C)]
pub enum ValueKind {
    SpirantValueNone,
    /// `integer` is 0 or 1.
    SpirantValueBool,
    /// In `integer`. It also serves as a number.
    SpirantValueInt,
    /// In `number`: seconds, decibels, semitones or hertz.
    SpirantValueNumber,
    /// In `name`: an enum's member, a bucket, curve, sound or constant, or a take's path.
    SpirantValueName,
    /// In `emitter`.
    SpirantValueEmitter,
}

/// In one that you are given, a bool or int is in `number` too, and `name` is never NULL.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Value {
    /// A SpirantValueKind.
    pub kind: u32,
    pub integer: i64,
    pub number: f64,
    pub name: *const c_char,
    pub emitter: Emitter,
}

/// Of a sound or a command. For a sound, a `name` of NULL goes by its place.
#[repr(C)]
pub struct Argument {
    pub name: *const c_char,
    pub value: Value,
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

impl Value {
    pub fn of(engine: u32, value: &spirant::Value, lent: &mut Lent) -> Self {
        let kind = match value {
            spirant::Value::Bool(_) => ValueKind::SpirantValueBool,
            spirant::Value::Int(_) => ValueKind::SpirantValueInt,
            spirant::Value::Number(_) => ValueKind::SpirantValueNumber,
            spirant::Value::Name(_) => ValueKind::SpirantValueName,
            spirant::Value::Emitter(_) => ValueKind::SpirantValueEmitter,
            _ => ValueKind::SpirantValueNone,
        };
        let integer = value.as_int().or(value.as_bool().map(i64::from)).unwrap_or(0);
        Self {
            kind: kind as u32,
            integer,
            number: value.as_number().unwrap_or(integer as f64),
            name: value.as_name().map_or(c"".as_ptr(), |name| lent.lend(name)),
            emitter: value
                .as_emitter()
                .map(|emitter| Emitter::of(engine, emitter))
                .unwrap_or_default(),
        }
    }
}

impl Game {
    pub fn emitter(&self, Emitter { engine, slot, serial }: Emitter) -> Done<spirant::Emitter> {
        spirant::Emitter::from_numbers(&self.engine, slot, serial)
            .filter(|_| engine == self.id)
            .ok_or_else(|| Failure::handle("emitter"))
    }

    /// `None` for the null handle.
    pub fn optional_emitter(&self, emitter: Emitter) -> Done<Option<spirant::Emitter>> {
        (emitter != Emitter::default()).then(|| self.emitter(emitter)).transpose()
    }

    pub fn voice(&self, Voice { engine, slot, serial }: Voice) -> Done<spirant::Voice> {
        spirant::Voice::from_numbers(&self.engine, slot, serial)
            .filter(|_| engine == self.id)
            .ok_or_else(|| Failure::handle("voice"))
    }

    pub unsafe fn value(&self, value: &Value) -> Done<spirant::Value> {
        Ok(match value.kind {
            0 => spirant::Value::None,
            1 => (value.integer != 0).into(),
            2 => value.integer.into(),
            3 => value.number.into(),
            4 => text(value.name, "name")?.into(),
            5 => self.optional_emitter(value.emitter)?.map_or(spirant::Value::None, Into::into),
            other => return Err(Failure::argument(format!("a value's kind cannot be {other}"))),
        })
    }
}
