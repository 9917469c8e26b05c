//! The language server. Internal: editors run `spirant lsp`, and nothing here is promised to stay.
//!
//! | Module | Job |
//! |---|---|
//! | `server` | The main loop: the present text, and answers that need no new analysis |
//! | `worker` | The thread that analyses, and that has takes loaded in the background |
//! | `watcher` | Changes on disk that the editor does not report |
//! | `requests`, `diagnostics` | Answers and diagnostics in the protocol's types |
//! | `convert`, `params` | Places, URIs and parameters, to and from the protocol |
//! | `workspace`, `project` | The open files and their projects |
//! | `completion`, `hover`, `rename` | Answers from an analysis alone |
//! | `cursor`, `edit` | What is in scope at a place, even in text that is newer than the analysis |

mod completion;
mod convert;
mod cursor;
mod diagnostics;
mod edit;
mod hover;
mod params;
mod project;
mod rename;
mod requests;
mod server;
mod watcher;
mod worker;
mod workspace;

pub use completion::{Completion, Completions, complete, complete_edited};
pub use hover::{Hover, hover};
pub use rename::rename;
pub use server::{serve, serve_on};
