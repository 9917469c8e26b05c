//! What a tool can ask of the engine that it observes.

use serde::{Deserialize, Serialize};

use super::values::{PlainValue, VoiceId};
use crate::name::Name;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Request {
    /// Selects the emitter whose variables are reported and whose voices are traced, however large
    /// the world is.
    Select(Name),
    /// Holds a variable at a value, whatever the game writes. Without a value, the variable goes
    /// back to what the game wrote last.
    Override {
        emitter: Name,
        variable: Name,
        value: Option<PlainValue>,
    },
    Start {
        emitter: Name,
        sound: Name,
        arguments: Vec<(Name, PlainValue)>,
    },
    StartScene(Name),
    StopSound {
        emitter: Name,
        sound: Name,
    },
    Stop(VoiceId),
    Restart(VoiceId),
    /// Stops every voice that was started by a request.
    StopOwn,
}

impl Request {
    pub fn start(emitter: Name, sound: Name, arguments: Vec<(Name, PlainValue)>) -> Self {
        Self::Start { emitter, sound, arguments }
    }

    pub fn start_scene(scene: Name) -> Self {
        Self::StartScene(scene)
    }

    pub fn stop_sound(emitter: Name, sound: Name) -> Self {
        Self::StopSound { emitter, sound }
    }

    pub fn stop(voice: VoiceId) -> Self {
        Self::Stop(voice)
    }

    pub fn restart(voice: VoiceId) -> Self {
        Self::Restart(voice)
    }
}
