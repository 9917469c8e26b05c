//! Values and voices in the form that tools send and receive.

use serde::{Deserialize, Serialize};
use spirant_vm::VoiceKey;

use crate::name::Name;

/// A variable's value or an argument, holding no handle.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum PlainValue {
    Bool(bool),
    Number(f64),
    /// The name of an enum's member, an asset, a constant or an emitter, or `none`.
    Name(Name),
}

/// Identifies a voice within one engine.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct VoiceId {
    /// The voice's number in the event log: odd if the game started it, and even otherwise.
    pub number: u64,
    pub slot: u32,
}

impl From<VoiceKey> for VoiceId {
    fn from(key: VoiceKey) -> Self {
        Self { number: key.number, slot: key.slot }
    }
}

impl From<VoiceId> for VoiceKey {
    fn from(id: VoiceId) -> Self {
        Self { number: id.number, slot: id.slot }
    }
}
