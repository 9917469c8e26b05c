//! The `name: value` lines at the top of a sound and in a bus.
//!
//! `sound` and `bus` each have a table of their settings. `common` has what all settings share,
//! `cues` the settings that tie a script to the timing of its takes, and `patch` the effects and
//! sends, which both can have.

pub mod bus;
mod common;
mod cues;
pub mod effect;
mod patch;
mod presets;
pub mod sound;
