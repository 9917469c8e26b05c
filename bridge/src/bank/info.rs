//! Descriptions of what a bank declares.

use std::ops::RangeInclusive;

use crate::{Place, ValueKind};

/// Describes an input or a state variable.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct VariableInfo {
    /// The name to pass to [`Engine::variable`](crate::Engine::variable). A library's variable has
    /// its module in front.
    pub name: String,
    /// The type of its value.
    pub kind: ValueKind,
    /// Whether the game writes it, rather than scripts.
    pub is_input: bool,
    /// Whether there is one for the whole world, rather than one for each emitter.
    pub is_global: bool,
    /// The range to which it is clamped, if it declares one.
    pub range: Option<RangeInclusive<f64>>,
}

/// Describes a `test` block.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TestInfo {
    /// The text after `test`.
    pub name: String,
    /// Where it is declared.
    pub place: Place,
}
