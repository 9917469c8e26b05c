//! Top-level declarations, in the order of the passes over them.
//!
//! `overrides` finds the library's declarations that the project replaces. `declare` gives every
//! item its name and id. `headers` and `curves` resolve everything but statements, and `routines`
//! then checks those. `definitions` describes the items for the editor's index.

pub mod curves;
mod declare;
mod definitions;
mod headers;
mod overrides;
mod routines;
