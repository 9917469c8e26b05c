//! Variables, constants, commands and the types that scripts declare.

use std::ops::Range;

use super::kind::Kind;
use super::leaves::Move;
use crate::op::{ConstantId, VariableId};

/// What has become of a sound, variable or bus. Only the linker changes it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Presence {
    #[default]
    Declared,
    /// A reload has deleted it or given it another type. It stays for the code that still runs.
    Retired,
    /// Its bank has been dropped. Little but its name is kept, so that it gets its id back if the
    /// bank returns.
    Gone,
}

/// A parameter of a sound or command, or a field of a record.
#[derive(Clone, Debug, PartialEq)]
pub struct Param {
    pub name: String,
    pub kind: Kind,
    pub default: Option<ConstantId>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Variable {
    pub name: String,
    pub kind: Kind,
    pub global: bool,
    pub input: bool,
    /// Its first slot in an emitter's row, or among the global variables.
    pub slot: u32,
    /// One value for each of its slots. A variable that is gone has none.
    pub default: Vec<f64>,
    pub low: f64,
    pub high: f64,
    /// Where its slots are in the variables that have had its name with other types. The linker
    /// fills this in.
    pub mirrors: Vec<(VariableId, Move)>,
    pub presence: Presence,
}

impl Variable {
    /// Returns its slots in an emitter's row, or among the global variables.
    pub fn slots(&self) -> Range<usize> {
        self.slot as usize..self.slot as usize + self.default.len()
    }

    /// Returns the range of one slot. The keys and stamps of a keyed table have none.
    #[inline]
    pub fn bounds(&self, offset: usize) -> (f64, f64) {
        match self.kind {
            Kind::Keyed { keys, .. } if offset < keys.head() => (f64::MIN, f64::MAX),
            _ => (self.low, self.high),
        }
    }

    #[inline]
    pub fn clamp(&self, offset: usize, value: f64) -> f64 {
        let (low, high) = self.bounds(offset);
        value.clamp(low, high)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Constant {
    pub name: String,
    pub kind: Kind,
    pub value: Vec<f64>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Enum {
    pub name: String,
    pub members: Vec<String>,
}

/// A list, and a table that is keyed by `bool`, are tables over enums that no script declares. No
/// declared enum can have their members.
impl Enum {
    pub fn of_bools() -> Self {
        Self { name: "bool".into(), members: vec!["false".into(), "true".into()] }
    }

    pub fn of_indices(count: usize) -> Self {
        let members = (0..count).map(|index| index.to_string()).collect();
        Self { name: count.to_string(), members }
    }

    pub fn is_of_bools(&self) -> bool {
        self.members.first().is_some_and(|first| first == "false")
    }

    pub fn is_of_indices(&self) -> bool {
        self.members.first().is_some_and(|first| first == "0")
    }

    pub fn is_declared(&self) -> bool {
        !self.is_of_bools() && !self.is_of_indices()
    }
}

/// A record's first slot is a flag that tells it from `none`, and its fields follow.
#[derive(Clone, Debug, PartialEq)]
pub struct Record {
    pub name: String,
    pub fields: Vec<Param>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Command {
    pub name: String,
    /// Each parameter is sent as one value, so a take is sent as its recording.
    pub params: Vec<Param>,
}

/// An `expect`, with the text and type of each value that a failure reports.
///
/// That of a `print` has the text before each value in `parts`, and the rest in `text`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Expectation {
    pub text: String,
    pub parts: Vec<(String, Kind)>,
}

impl Expectation {
    /// Stands for a part that `and` or `or` skipped. No arithmetic gives this NaN.
    pub const SKIPPED: f64 = f64::from_bits(0x7FF8_0000_0000_0001);
}
