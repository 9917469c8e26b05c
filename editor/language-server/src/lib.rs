//! The language server. Internal: editors run `spirant lsp`, and nothing here is promised to stay.
//!
//! | Module | Job |
//! |---|---|
//! | `server` | The main loop: notifications, and the loading of takes in the background |
//! | `requests`, `diagnostics` | Answers and diagnostics in the protocol's types |
//! | `convert`, `params` | Places, URIs and parameters, to and from the protocol |
//! | `workspace` | The open files and their projects |
//! | `completion`, `hover`, `rename` | Answers from an analysis alone, which Studio uses too |

mod completion;
mod convert;
mod cursor;
mod diagnostics;
mod hover;
mod params;
mod rename;
mod requests;
mod server;
mod workspace;

pub use completion::{Completion, complete};
pub use hover::{Hover, hover};
pub use rename::rename;
pub use server::{serve, serve_on};
