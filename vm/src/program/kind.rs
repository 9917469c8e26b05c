//! Types, as far as the game's side needs them to pass and show values.

use super::{Keys, Program, take};
use crate::op::{EnumId, RecordId};

/// Registers hold times in seconds, gains in decibels, pitches in semitones and frequencies in hertz.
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

    /// The suffix of the values that registers hold.
    pub fn suffix(self) -> &'static str {
        Self::SUFFIXES
            .iter()
            .find(|&&(_, unit, power)| unit == self && power == 0)
            .map_or("", |found| found.0)
    }

    /// Reads decimal digits and a suffix in any letter case. The point is moved in the text, so that
    /// `1.1ms` and `0.0011s` are the same number.
    pub fn read(digits: &str, suffix: &str) -> Option<(f64, Unit)> {
        let known = Self::SUFFIXES.iter().find(|known| known.0.eq_ignore_ascii_case(suffix));
        let &(_, unit, power) = if suffix.is_empty() { &("", Unit::Number, 0) } else { known? };
        let (mantissa, exponent) = digits.split_once(['e', 'E']).unwrap_or((digits, "0"));
        let exponent = exponent.parse::<i32>().ok()?.saturating_add(power);
        Some((format!("{mantissa}e{exponent}").parse().ok()?, unit))
    }

    /// A value as a script would write it.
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
    Voice,
    Emitter,
    Record(RecordId),
    Table { key: EnumId, entry: Box<Kind> },
    Keyed { keys: Keys, entry: Box<Kind> },
}

/// These expect kinds that [`crate::verify`] has passed.
impl Program {
    /// How many slots a value takes.
    pub fn width(&self, kind: &Kind) -> usize {
        match kind {
            Kind::Take => take::WIDTH,
            Kind::Record(id) => {
                1 + self.records[id.index()]
                    .fields
                    .iter()
                    .map(|field| self.width(&field.kind))
                    .sum::<usize>()
            }
            Kind::Table { key, entry } => self.enums[key.index()].members.len() * self.width(entry),
            Kind::Keyed { keys, entry } => keys.width(self.width(entry)),
            _ => 1,
        }
    }

    /// The type as a script would write it.
    pub fn kind_name(&self, kind: &Kind) -> String {
        match kind {
            Kind::Bool => "bool".into(),
            Kind::Int => "int".into(),
            Kind::Measure(unit) => unit.name().into(),
            Kind::Enum(id) => self.enums[id.index()].name.clone(),
            Kind::Take => "take".into(),
            Kind::Bucket => "bucket".into(),
            Kind::Curve { x, y } => format!("curve from {} to {}", x.name(), y.name()),
            Kind::Sound => "sound".into(),
            Kind::Voice => "voice".into(),
            Kind::Emitter => "emitter".into(),
            Kind::Record(id) => self.records[id.index()].name.clone(),
            Kind::Table { .. } | Kind::Keyed { .. } => {
                let (mut keys, mut inner, mut capacity) = (Vec::new(), kind, String::new());
                if let Kind::Keyed { keys: first, entry } = kind {
                    keys.push(if first.are_emitters { "emitter" } else { "int" });
                    (inner, capacity) = (entry, format!("; {}", first.capacity));
                }
                while let Kind::Table { key, entry } = inner {
                    keys.push(self.enums[key.index()].name.as_str());
                    inner = entry;
                }
                format!("{}[{}{capacity}]", self.kind_name(inner), keys.join(", "))
            }
        }
    }
}
