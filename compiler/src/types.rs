//! Types as the checker knows them: the machine's kinds, and those that never reach it.

use std::rc::Rc;

use spirant_vm::program::{Keys, Kind, Unit};
use spirant_vm::{EnumId, RecordId};

use crate::source::Span;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Type {
    /// Of a value that has had its error. It fits everywhere, so that the error stays one.
    Unknown,
    /// Of a call that gives no value.
    Nothing,
    /// Of a `none` whose surroundings have not yet said what it is none of.
    None,
    Bool,
    Int,
    Measure(Unit),
    Enum(EnumId),
    Take,
    Bucket,
    Curve(Unit, Unit),
    /// Of the annotation `curve` at this place, until a curve that reaches it tells its units.
    OpenCurve(Span),
    Sound,
    Voice,
    Emitter,
    Record(RecordId),
    Table(EnumId, Rc<Type>),
    Keyed(Keys, Rc<Type>),
}

impl Type {
    pub const NUMBER: Self = Self::Measure(Unit::Number);
    pub const TIME: Self = Self::Measure(Unit::Time);
    pub const GAIN: Self = Self::Measure(Unit::Gain);
    pub const PITCH: Self = Self::Measure(Unit::Pitch);

    pub fn unit(&self) -> Option<Unit> {
        match *self {
            Self::Int => Some(Unit::Number),
            Self::Measure(unit) => Some(unit),
            _ => None,
        }
    }

    pub fn of_keys(keys: Keys) -> Self {
        if keys.are_emitters { Self::Emitter } else { Self::Int }
    }

    pub fn has_none(&self) -> bool {
        matches!(
            self,
            Self::Take | Self::Bucket | Self::Sound | Self::Voice | Self::Emitter | Self::Record(_)
        )
    }

    /// The type of a table's innermost entries, or else the type itself.
    pub fn innermost(&self) -> &Self {
        match self {
            Self::Table(_, entry) | Self::Keyed(_, entry) => entry.innermost(),
            _ => self,
        }
    }

    /// Types that only exist beside an error stand as numbers.
    pub fn kind(&self) -> Kind {
        match *self {
            Self::Unknown | Self::Nothing | Self::None => Kind::Measure(Unit::Number),
            Self::Bool => Kind::Bool,
            Self::Int => Kind::Int,
            Self::Measure(unit) => Kind::Measure(unit),
            Self::Enum(id) => Kind::Enum(id),
            Self::Take => Kind::Take,
            Self::Bucket => Kind::Bucket,
            Self::Curve(x, y) => Kind::Curve { x, y },
            Self::OpenCurve(_) => Kind::Curve { x: Unit::Number, y: Unit::Number },
            Self::Sound => Kind::Sound,
            Self::Voice => Kind::Voice,
            Self::Emitter => Kind::Emitter,
            Self::Record(id) => Kind::Record(id),
            Self::Keyed(keys, ref entry) => Kind::Keyed { keys, entry: entry.kind().into() },
            Self::Table(key, ref entry) => Kind::Table { key, entry: entry.kind().into() },
        }
    }
}
