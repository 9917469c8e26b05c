//! Values and arguments, as C sees them.

use std::ffi::c_char;

use crate::handles::Emitter;
use crate::pointers::StringPool;

/// The kind of a value, which says which of its fields holds it.
#[repr(C)]
pub enum ValueKind {
    /// No take, bucket, sound, emitter or record.
    SpirantValueNone,
    /// `integer` is 0 for false and 1 for true.
    SpirantValueBool,
    /// `integer` holds a whole number. It is also accepted where a number is needed.
    SpirantValueInt,
    /// `number` holds the value. Times are in seconds, gains in decibels, pitches in semitones and
    /// frequencies in hertz.
    SpirantValueNumber,
    /// `name` holds the name of an enum's member, a bucket, a curve, a sound or a constant, or the
    /// path of a take.
    SpirantValueName,
    /// `emitter` holds the value.
    SpirantValueEmitter,
}

/// A variable's value, or an argument's. In a value that the library gives you, a bool or an int is
/// also in `number`, and `name` is never NULL.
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

/// An argument of a sound or of a command. `name` is the parameter's. When you start a sound, it
/// may be NULL to pass the argument by its position.
#[repr(C)]
pub struct Argument {
    pub name: *const c_char,
    pub value: Value,
}

impl Value {
    pub fn of(engine: u32, value: &spirant::Value, strings: &mut StringPool) -> Self {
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
            name: value.as_name().map_or(c"".as_ptr(), |name| strings.add(name)),
            emitter: value
                .as_emitter()
                .map(|emitter| Emitter::of(engine, emitter))
                .unwrap_or_default(),
        }
    }
}
