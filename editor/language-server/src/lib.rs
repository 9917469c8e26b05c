//! The language server. Internal: editors run `spirant lsp`, and nothing here is promised to stay.
//!
//! `server` speaks the protocol and `workspace` keeps the projects. The rest answer from an analysis alone, and Studio
//! uses them too.

mod completion;
mod hover;
mod places;
mod rename;
mod server;
mod workspace;

pub use completion::{Completion, complete};
pub use hover::{Hover, hover};
pub use rename::rename;
pub use server::serve;
