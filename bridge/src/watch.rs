//! Watches a project's sources, and compiles and reloads what is saved.

mod auto_reload;
mod project;
mod watcher;

pub(crate) use auto_reload::AutoReload;
pub(crate) use project::Validator;
pub(crate) use watcher::Watcher;
