//! The text files beside the scripts.

pub(crate) mod strings;
pub(crate) mod subtitles;
pub mod table;
