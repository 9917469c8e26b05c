//! A bank: compiled scripts and their audio, ready to play.
//!
//! `contents` defines [`Bank`], and `listing` answers a game's questions about it. `load` reads one
//! from a file. With the compiler, `compile` makes one from sources and `build` writes it out. The
//! file's layout is in [`crate::format`].

pub(crate) mod audio;
#[cfg(feature = "compiler")]
pub(crate) mod build;
#[cfg(feature = "compiler")]
pub(crate) mod compile;
mod contents;
#[cfg(feature = "compiler")]
pub(crate) mod footprint;
mod info;
mod listing;
mod load;
#[cfg(feature = "compiler")]
pub(crate) mod loader;
pub(crate) mod parallel;
#[cfg(feature = "compiler")]
pub(crate) mod project;
#[cfg(feature = "compiler")]
pub(crate) mod takes;
#[cfg(feature = "compiler")]
pub(crate) mod text;
#[cfg(feature = "compiler")]
pub(crate) mod trees;

pub(crate) use audio::{Audio, AudioTable};
pub use contents::Bank;
pub use info::{TestInfo, VariableInfo};
