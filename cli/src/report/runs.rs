//! What all parts of a report know about its runs and their events.

use serde_json::{Map, Value};

/// One capture or event log.
pub struct Run {
    pub name: String,
    pub seconds: f64,
    pub events: u64,
    pub lost_events: u64,
}

/// Where and when an event happened.
#[derive(Clone)]
pub struct Occurrence {
    /// An index into the report's runs.
    pub run: usize,
    pub seconds: f64,
    pub emitter: String,
    pub sound: String,
}

/// A command's arguments, in their declared order.
pub type Arguments = Map<String, Value>;

/// Whether `wanted` is this name, or this library name without its module.
pub fn is_called(name: &str, wanted: &str) -> bool {
    name == wanted || name.split_once('.').is_some_and(|(_, short)| short == wanted)
}
