//! Version 1 of the stored formats.
//!
//! These types are frozen. CBOR stores a field or variant by its name, and a bank's digest also
//! depends on the order of fields, so no name, order or type here may change. They contain no type
//! of the other crates. Only `convert` knows the running types, and it changes when those do.

pub(crate) mod capture;
mod convert;
mod digest;
mod index;
mod op;
mod program;
#[cfg(test)]
mod tests;

pub(crate) use digest::digest;
pub(crate) use index::Index;
pub(crate) use program::Program;
