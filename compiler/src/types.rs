//! Types as the checker knows them: the machine's kinds, and some that never reach the machine.

use std::rc::Rc;

use spirant_vm::program::{Keys, Kind, Unit};
use spirant_vm::{EnumId, RecordId};

use crate::source::Span;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Type {
    /// The type of a value whose error has been reported. It is accepted everywhere, so that one
    /// mistake gives one error.
    Error,
    /// The type of a call that gives no value.
    Nothing,
    /// The type of a `none`, until its surroundings say which type it is the `none` of.
    None,
    Bool,
    Int,
    /// A number with a unit, which may be that of plain numbers.
    Measure(Unit),
    Enum(EnumId),
    Take,
    Bucket,
    /// A curve from the first unit to the second.
    Curve(Unit, Unit),
    /// The annotation `curve` at this place, while its units are still to be inferred.
    OpenCurve(Span),
    Sound,
    Bus,
    Voice,
    Emitter,
    Record(RecordId),
    /// A table with an entry for each member of an enum. A list is one too, and so is a table
    /// that is keyed by `bool`: see `Declarations::key_type`.
    Table(EnumId, Rc<Type>),
    /// A table that is keyed by ints or emitters.
    Keyed(Keys, Rc<Type>),
}

impl Type {
    pub const NUMBER: Self = Self::Measure(Unit::Number);
    pub const TIME: Self = Self::Measure(Unit::Time);
    pub const GAIN: Self = Self::Measure(Unit::Gain);
    pub const PITCH: Self = Self::Measure(Unit::Pitch);
    pub const FREQ: Self = Self::Measure(Unit::Freq);

    pub fn of_keys(keys: Keys) -> Self {
        if keys.are_emitters { Self::Emitter } else { Self::Int }
    }

    /// The unit, if this is a numeric type.
    pub fn unit(&self) -> Option<Unit> {
        match *self {
            Self::Int => Some(Unit::Number),
            Self::Measure(unit) => Some(unit),
            _ => None,
        }
    }

    /// The type of a result that has this type's unit, but need not be a whole number.
    pub fn to_measure(&self) -> Self {
        self.unit().map_or(Self::Error, Self::Measure)
    }

    /// Whether `none` is a value of this type.
    pub fn has_none(&self) -> bool {
        matches!(
            self,
            Self::Take
                | Self::Bucket
                | Self::Sound
                | Self::Bus
                | Self::Voice
                | Self::Emitter
                | Self::Record(_)
        )
    }

    /// Whether values of this type may be compared with `<`.
    pub fn is_ordered(&self) -> bool {
        matches!(self, Self::Int | Self::Measure(_) | Self::Enum(_) | Self::Error)
    }

    pub fn is_curve(&self) -> bool {
        matches!(self, Self::Curve(..) | Self::OpenCurve(_))
    }

    pub fn is_record_or_table(&self) -> bool {
        matches!(self, Self::Record(_) | Self::Table(..) | Self::Keyed(..))
    }

    /// The type of a table's innermost entries. Any other type is its own innermost type.
    pub fn innermost(&self) -> &Self {
        match self {
            Self::Table(_, entry) | Self::Keyed(_, entry) => entry.innermost(),
            _ => self,
        }
    }

    /// The machine's kind for this type. The types that the machine lacks are given as numbers, but
    /// a program in which they are stored has an error and never runs.
    pub fn kind(&self) -> Kind {
        match self {
            Self::Error | Self::Nothing | Self::None => Kind::Measure(Unit::Number),
            Self::Bool => Kind::Bool,
            Self::Int => Kind::Int,
            Self::Measure(unit) => Kind::Measure(*unit),
            Self::Enum(id) => Kind::Enum(*id),
            Self::Take => Kind::Take,
            Self::Bucket => Kind::Bucket,
            Self::Curve(x, y) => Kind::Curve { x: *x, y: *y },
            Self::OpenCurve(_) => Kind::Curve { x: Unit::Number, y: Unit::Number },
            Self::Sound => Kind::Sound,
            Self::Bus => Kind::Bus,
            Self::Voice => Kind::Voice,
            Self::Emitter => Kind::Emitter,
            Self::Record(id) => Kind::Record(*id),
            Self::Keyed(keys, entry) => Kind::Keyed { keys: *keys, entry: entry.kind().into() },
            Self::Table(key, entry) => Kind::Table { key: *key, entry: entry.kind().into() },
        }
    }
}
