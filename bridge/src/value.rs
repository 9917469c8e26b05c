//! Values as they cross between the game and scripts.

use std::fmt;
use std::time::Duration;

use crate::{Emitter, Name};

/// A variable's value, or an argument of a sound or command.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Value {
    /// No take, bucket, sound, emitter or record.
    None,
    /// True or false.
    Bool(bool),
    /// A whole number. It is also accepted as a number, and as the index of an enum's member,
    /// counted from 0.
    Int(i64),
    /// A number. Times are in seconds, gains in decibels, pitches in semitones and frequencies in
    /// hertz.
    Number(f64),
    /// The name of an enum's member, a bucket, a curve, a sound or a constant, or the path of a
    /// take.
    Name(Name),
    /// An emitter.
    Emitter(Emitter),
}

/// The type of a variable.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[expect(missing_docs, reason = "they are the language's types")]
pub enum ValueKind {
    Bool,
    Int,
    Number,
    Time,
    Gain,
    Pitch,
    Freq,
    /// An enum, with the names of its members.
    Enum(Vec<String>),
    Take,
    Bucket,
    Curve,
    Sound,
    Voice,
    Emitter,
    Record,
    Table,
    Bus,
}

impl Value {
    /// Returns the value, if it is a bool.
    pub fn as_bool(&self) -> Option<bool> {
        if let Self::Bool(truth) = *self { Some(truth) } else { None }
    }

    /// Returns the value, if it is an int.
    #[inline]
    pub fn as_int(&self) -> Option<i64> {
        if let Self::Int(whole) = *self { Some(whole) } else { None }
    }

    /// Returns the value, if it is a number or an int.
    #[inline]
    pub fn as_number(&self) -> Option<f64> {
        if let Self::Number(number) = *self {
            Some(number)
        } else {
            self.as_int().map(|whole| whole as f64)
        }
    }

    /// Returns the value, if it is a name.
    pub fn as_name(&self) -> Option<&str> {
        if let Self::Name(name) = self { Some(name) } else { None }
    }

    /// Returns the value, if it is an emitter.
    pub fn as_emitter(&self) -> Option<Emitter> {
        if let Self::Emitter(emitter) = *self { Some(emitter) } else { None }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::None => f.pad("none"),
            Self::Bool(truth) => truth.fmt(f),
            Self::Int(whole) => whole.fmt(f),
            Self::Number(number) => number.fmt(f),
            Self::Name(name) => f.pad(name),
            Self::Emitter(_) => f.pad("an emitter"),
        }
    }
}

macro_rules! into_value {
    ($($from:ty => $convert:expr),*) => {$(
        impl From<$from> for Value {
            fn from(value: $from) -> Self {
                $convert(value)
            }
        }
    )*};
}

into_value! {
    bool => Value::Bool,
    i64 => Value::Int,
    i32 => |whole| Value::Int(i64::from(whole)),
    u32 => |whole| Value::Int(i64::from(whole)),
    f64 => Value::Number,
    f32 => |number| Value::Number(f64::from(number)),
    Duration => |time: Duration| Value::Number(time.as_secs_f64()),
    &str => |name: &str| Value::Name(name.into()),
    String => |name: String| Value::Name(name.into()),
    Name => Value::Name,
    Emitter => Value::Emitter
}

/// An argument of a sound. Write `0.8.into()` to pass it by position, or `("effort", 0.8).into()`
/// to pass it by its parameter's name.
#[derive(Clone, Debug, PartialEq)]
pub struct Argument<'a> {
    pub(crate) name: Option<&'a str>,
    pub(crate) value: Value,
}

impl<T: Into<Value>> From<T> for Argument<'_> {
    fn from(value: T) -> Self {
        Self { name: None, value: value.into() }
    }
}

impl<'a, T: Into<Value>> From<(&'a str, T)> for Argument<'a> {
    fn from((name, value): (&'a str, T)) -> Self {
        Self { name: Some(name), value: value.into() }
    }
}

/// A type that a [`Variable`](crate::Variable) can be read and written as: `bool`, `i64`, `f64` or
/// `f32`, or [`Value`] for a variable of any type.
pub trait VariableType: Into<Value> + sealed::Held {}

pub(crate) mod sealed {
    use super::{Value, ValueKind};

    pub trait Held {
        /// Whether a variable of this kind can be held as `Self`.
        fn holds(kind: &ValueKind) -> bool;
        fn from_value(value: Value) -> Self;
        /// The value as one slot of the machine, if it needs no further check or conversion.
        fn as_slot(&self) -> Option<f64>;
    }
}

fn is_measure(kind: &ValueKind) -> bool {
    matches!(
        kind,
        ValueKind::Number | ValueKind::Time | ValueKind::Gain | ValueKind::Pitch | ValueKind::Freq
    )
}

impl VariableType for bool {}

impl sealed::Held for bool {
    fn holds(kind: &ValueKind) -> bool {
        *kind == ValueKind::Bool
    }

    fn from_value(value: Value) -> Self {
        value.as_bool().unwrap_or_default()
    }

    #[inline]
    fn as_slot(&self) -> Option<f64> {
        Some(f64::from(*self))
    }
}

impl VariableType for i64 {}

impl sealed::Held for i64 {
    fn holds(kind: &ValueKind) -> bool {
        *kind == ValueKind::Int
    }

    fn from_value(value: Value) -> Self {
        value.as_int().unwrap_or_default()
    }

    #[inline]
    fn as_slot(&self) -> Option<f64> {
        i32::try_from(*self).ok().map(f64::from)
    }
}

impl VariableType for f64 {}

impl sealed::Held for f64 {
    fn holds(kind: &ValueKind) -> bool {
        is_measure(kind)
    }

    fn from_value(value: Value) -> Self {
        value.as_number().unwrap_or_default()
    }

    #[inline]
    fn as_slot(&self) -> Option<f64> {
        self.is_finite().then_some(*self)
    }
}

impl VariableType for f32 {}

impl sealed::Held for f32 {
    fn holds(kind: &ValueKind) -> bool {
        is_measure(kind)
    }

    fn from_value(value: Value) -> Self {
        value.as_number().unwrap_or_default() as f32
    }

    #[inline]
    fn as_slot(&self) -> Option<f64> {
        self.is_finite().then_some(f64::from(*self))
    }
}

impl VariableType for Value {}

impl sealed::Held for Value {
    fn holds(kind: &ValueKind) -> bool {
        *kind != ValueKind::Voice
    }

    fn from_value(value: Value) -> Self {
        value
    }

    #[inline]
    fn as_slot(&self) -> Option<f64> {
        None
    }
}
