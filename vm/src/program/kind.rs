//! Types, as far as the game's side needs them to pass and show values.

use super::keys::Keys;
use crate::op::{EnumId, RecordId};

/// The unit of a number. Registers hold seconds, decibels, semitones and hertz.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Unit {
    Number,
    Time,
    Gain,
    Pitch,
    Freq,
}

impl Unit {
    /// Every suffix, its unit, and the power of ten that takes it to what registers hold.
    pub const SUFFIXES: [(&str, Unit, i32); 7] = [
        ("ms", Unit::Time, -3),
        ("s", Unit::Time, 0),
        ("dB", Unit::Gain, 0),
        ("st", Unit::Pitch, 0),
        ("ct", Unit::Pitch, -2),
        ("Hz", Unit::Freq, 0),
        ("kHz", Unit::Freq, 3),
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Number => "number",
            Self::Time => "time",
            Self::Gain => "gain",
            Self::Pitch => "pitch",
            Self::Freq => "freq",
        }
    }

    /// Returns the suffix of the unit that registers hold, such as `s` and not `ms`.
    pub fn suffix(self) -> &'static str {
        Self::SUFFIXES
            .iter()
            .find(|&&(_, unit, power)| unit == self && power == 0)
            .map_or("", |found| found.0)
    }

    /// Reads decimal digits and a suffix in any letter case. The point is moved in the text, so
    /// that `1.1ms` and `0.0011s` are the same number.
    pub fn read(digits: &str, suffix: &str) -> Option<(f64, Unit)> {
        let known = Self::SUFFIXES.iter().find(|known| known.0.eq_ignore_ascii_case(suffix));
        let &(_, unit, power) = if suffix.is_empty() { &("", Unit::Number, 0) } else { known? };
        let (mantissa, exponent) = digits.split_once(['e', 'E']).unwrap_or((digits, "0"));
        let exponent = exponent.parse::<i32>().ok()?.saturating_add(power);
        Some((format!("{mantissa}e{exponent}").parse().ok()?, unit))
    }

    /// Returns a value as a script would write it.
    pub fn show(self, value: f64) -> String {
        let rounded = format!("{value:.9}").parse().unwrap_or(value);
        format!("{}{}", if rounded == 0.0 { value + 0.0 } else { rounded }, self.suffix())
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Bool,
    Int,
    Measure(Unit),
    Enum(EnumId),
    Take,
    Bucket,
    Curve { x: Unit, y: Unit },
    Sound,
    Bus,
    Voice,
    Emitter,
    Record(RecordId),
    Table { key: EnumId, entry: Box<Kind> },
    Keyed { keys: Keys, entry: Box<Kind> },
}
