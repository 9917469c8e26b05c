//! What Spirant stores in files. `docs/formats.md` is the specification.
//!
//! No type that the engine runs on is serialised. Each version of a format has frozen types of
//! its own, in a module such as [`v1`], and they are converted when a file is read or written. The
//! running types can therefore be renamed and rearranged without breaking anyone's files.
//!
//! To store something new, add `v2` beside `v1`. It declares only the types that differ and reuses
//! the others. Then let [`bank`] choose between the two by the version in the file's header. The
//! types of `v1` stay as they are, and only their conversions follow the running types.

pub(crate) mod bank;
mod frozen;
pub(crate) mod index;
pub(crate) mod v1;

pub(crate) use frozen::Frozen;
