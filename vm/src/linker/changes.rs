//! The results of linking.

use crate::op::{AudioId, FunctionId, VariableId};

/// What a machine has to do, beyond taking the new program. Every list is sorted.
#[derive(Debug, Default)]
pub struct Changes {
    /// Functions that have been freed. Their voices are cut short.
    pub lost_code: Vec<FunctionId>,
    /// Audio that has been freed. Its takes are cut short.
    pub lost_audio: Vec<AudioId>,
    /// Audio whose cues have changed.
    pub recued: Vec<AudioId>,
    /// Variables that were not there before, each with the one whose values it takes over.
    pub new_variables: Vec<(VariableId, Option<VariableId>)>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum LinkError {
    /// A unit that is added declares this differently from one that is there.
    Conflict { what: &'static str, name: String },
    /// The units together exceed a limit.
    Unverified(String),
}
