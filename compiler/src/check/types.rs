//! Type annotations, and the conversions between types.

pub mod annotations;
pub mod conversions;
