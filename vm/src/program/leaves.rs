//! A value slot by slot, each with a name that outlasts edits to the value's type.

use super::kind::Kind;

/// One slot of a value.
#[derive(Clone, Debug, PartialEq)]
pub struct Leaf {
    /// The way to the slot, such as `.target[combat]`.
    pub path: String,
    /// This is never a record or table. A take's first slot is `Take`, and the others are what they
    /// hold.
    pub kind: Kind,
}

/// Where a slot goes in a value whose type has been edited.
#[derive(Clone, Debug, PartialEq)]
pub struct Move {
    pub from: u16,
    pub to: u16,
    /// For an enum, the number that each member has in the new one, if it is still there.
    pub members: Option<Vec<Option<f64>>>,
}

impl Move {
    /// Returns the slot's value in the new type, unless it is a member that has been deleted.
    pub fn convert(&self, value: f64) -> Option<f64> {
        match &self.members {
            None => Some(value),
            Some(members) => *members.get(value as usize)?,
        }
    }
}
