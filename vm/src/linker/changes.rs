//! The results of linking.

use crate::op::{AudioId, FunctionId, VariableId};
use crate::program::Program;

/// What a machine has to do, beyond taking the new program. Every list is sorted.
#[derive(Debug, Default)]
pub struct Changes {
    /// Audio that has been freed. Its takes are cut short.
    pub lost_audio: Vec<AudioId>,
    /// Audio whose cues have changed.
    pub recued: Vec<AudioId>,
    /// Variables that were not there before, each with the one whose values it takes over.
    pub new_variables: Vec<(VariableId, Option<VariableId>)>,
    /// The machine fills this in.
    pub usage: Usage,
}

/// The code and audio that a machine's voices and takes were using when it took a link.
///
/// What a link has replaced can get no new users. So once it has none, it can be freed without any
/// effect on a script, however late this report arrives.
#[derive(Debug, Default)]
pub struct Usage {
    serial: u64,
    bodies: Vec<bool>,
    audio: Vec<bool>,
}

impl Usage {
    pub(super) fn new(serial: u64, program: &Program) -> Self {
        let bodies = vec![false; program.functions.len()];
        Self { serial, bodies, audio: vec![false; program.audio.len()] }
    }

    pub(crate) fn add_body(&mut self, body: FunctionId) {
        self.bodies[body.index()] = true;
    }

    pub(crate) fn add_audio(&mut self, audio: AudioId) {
        self.audio[audio.index()] = true;
    }

    /// Whether the report was made after the link with this serial number took effect.
    pub(super) fn follows(&self, serial: u64) -> bool {
        serial <= self.serial
    }

    pub(super) fn bodies(&self) -> impl Iterator<Item = FunctionId> {
        (0..self.bodies.len() as u32).map(FunctionId).filter(|&body| self.has_body(body))
    }

    pub(super) fn has_body(&self, body: FunctionId) -> bool {
        self.bodies.get(body.index()) == Some(&true)
    }

    pub(super) fn has_audio(&self, audio: AudioId) -> bool {
        self.audio.get(audio.index()) == Some(&true)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum LinkError {
    /// A unit that is added declares this differently from one that is there.
    Conflict { what: &'static str, name: String },
    /// The units together exceed a limit.
    Unverified(String),
}
