//! The text files that lie beside the scripts: tables, and cue tracks.

pub(crate) mod strings;
pub(crate) mod subtitles;
pub mod table;
