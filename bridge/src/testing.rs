//! Helpers for the unit tests of this crate.

use spirant_vm::{EmitterKey, Event, EventKind, SoundId, VoiceKey};

use crate::Bank;

pub(crate) fn compile(script: &str) -> Bank {
    Bank::compile_from_memory([("test.scr", script)]).unwrap()
}

/// The first emitter to have this slot.
pub(crate) fn emitter_key(slot: u32) -> EmitterKey {
    EmitterKey { slot, generation: 0 }
}

/// An event that can be recognised by its frame.
pub(crate) fn event_on(frame: u64) -> Event {
    Event {
        frame,
        generation: 0,
        emitter: emitter_key(0),
        sound: SoundId(0),
        voice: VoiceKey::default(),
        kind: EventKind::Resume,
    }
}
