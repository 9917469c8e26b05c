//! Converts between the stored types and the running types.
//!
//! Each row has the frozen name on the left of `<=>` and the running name on the right. When a
//! running type is renamed, change the right side only.

mod capture;
mod index;
mod op;
mod program;
mod sections;
