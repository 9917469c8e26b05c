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
    /// It also serves as a number, and as an enum's member counted from 0.
    Int(i64),
    /// Times are in seconds, gains in decibels, pitches in semitones and frequencies in hertz.
    Number(f64),
    /// An enum's member, a bucket, curve, sound or constant, or a take's path.
    Name(Name),
    /// An emitter.
    Emitter(Emitter),
}

/// What a variable holds.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "they are the language's types")]
pub enum ValueKind {
    Bool,
    Int,
    Number,
    Time,
    Gain,
    Pitch,
    Freq,
    /// With its members.
    Enum(Vec<String>),
    Take,
    Bucket,
    Curve,
    Sound,
    Voice,
    Emitter,
    Record,
    Table,
}

impl Value {
    /// `None` unless it is a bool.
    pub fn as_bool(&self) -> Option<bool> {
        if let Self::Bool(truth) = *self { Some(truth) } else { None }
    }

    /// `None` unless it is an int.
    #[inline]
    pub fn as_int(&self) -> Option<i64> {
        if let Self::Int(whole) = *self { Some(whole) } else { None }
    }

    /// `None` unless it is a number or an int.
    #[inline]
    pub fn as_number(&self) -> Option<f64> {
        if let Self::Number(number) = *self {
            Some(number)
        } else {
            self.as_int().map(|whole| whole as f64)
        }
    }

    /// `None` unless it is a name.
    pub fn as_name(&self) -> Option<&str> {
        if let Self::Name(name) = self { Some(name) } else { None }
    }

    /// `None` unless it is an emitter.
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

/// An argument of a sound: `0.8.into()`, or with its parameter's name, `("effort", 0.8).into()`.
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

/// What a [`Variable`](crate::Variable) can be held as: `bool`, `i64`, `f64` or `f32`, or [`Value`] for any type.
pub trait VariableType: Into<Value> + sealed::Held {}

pub(crate) mod sealed {
    use super::{Value, ValueKind};

    pub trait Held {
        fn holds(kind: &ValueKind) -> bool;
        fn from_value(value: Value) -> Self;
        /// If it is plain, and needs no further check.
        fn as_slot(&self) -> Option<f64>;
    }
}

macro_rules! variable_types {
    ($($held:ty: $kinds:pat => $convert:expr, $slot:expr);*) => {$(
        impl VariableType for $held {}

        impl sealed::Held for $held {
            fn holds(kind: &ValueKind) -> bool {
                use ValueKind::*;
                matches!(kind, $kinds)
            }

            fn from_value(value: Value) -> Self {
                $convert(value)
            }

            #[inline]
            fn as_slot(&self) -> Option<f64> {
                $slot(self)
            }
        }
    )*};
}

variable_types! {
    bool: Bool => |value: Value| value.as_bool().unwrap_or_default(), |&truth: &bool| Some(f64::from(truth));
    i64: Int => |value: Value| value.as_int().unwrap_or_default(), |&whole: &i64| i32::try_from(whole).ok().map(f64::from);
    f64: Number | Time | Gain | Pitch | Freq => |value: Value| value.as_number().unwrap_or_default(),
        |&number: &f64| number.is_finite().then_some(number);
    f32: Number | Time | Gain | Pitch | Freq => |value: Value| value.as_number().unwrap_or_default() as f32,
        |&number: &f32| number.is_finite().then_some(number.into());
    Value: Bool | Int | Number | Time | Gain | Pitch | Freq | Enum(_) | Take | Bucket | Curve | Sound | Emitter | Record | Table
        => std::convert::identity, |_| None
}
