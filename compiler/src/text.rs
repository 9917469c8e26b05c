//! The text files that lie beside the scripts: tables, and cue tracks.

mod columns;
pub(crate) mod languages;
pub(crate) mod strings;
pub(crate) mod subtitles;
pub mod table;
mod times;
