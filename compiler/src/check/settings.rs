//! The `name: value` lines at the top of a sound and in a bus.
//!
//! `sound` and `bus` each have a table of their settings. `common` has what all settings share,
//! and `cues` the settings that tie a script to the timing of its takes.

pub mod bus;
mod common;
mod cues;
pub mod sound;
