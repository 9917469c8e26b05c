//! Spirant Studio, the editor. This crate is internal: run `spirant-studio`.
//!
//! Everything that Studio edits is the text of scripts. `project` holds that text and compiles it,
//! `session` plays it and gathers what happens, `workspace` connects the two, and `panels` draws
//! them. Without a game, Studio starts an engine of its own and attaches to that over the live
//! link, so the same code serves both cases.

mod curve_text;
mod document;
mod draft;
mod games;
mod panels;
mod project;
mod session;
mod studio;
mod workspace;

pub use studio::Studio;
pub use workspace::Options;
