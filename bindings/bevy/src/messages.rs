//! The engine's events, as Bevy messages.

use bevy_ecs::prelude::*;
use spirant::{Command, EventKind};

use crate::Audio;

/// Any of the engine's events.
#[derive(Message, Clone, Debug)]
pub struct SoundEvent {
    /// The entity of the event's emitter, if it still exists.
    pub entity: Option<Entity>,
    /// The event itself.
    pub event: spirant::Event,
}

/// A command that a script has sent. Each also arrives as a [`SoundEvent`].
#[derive(Message, Clone, Debug)]
pub struct SoundCommand {
    /// The entity of the command's emitter, if it still exists.
    pub entity: Option<Entity>,
    /// The whole event, which also has the voice and the time until it is heard.
    pub event: spirant::Event,
}

impl SoundCommand {
    /// Returns the command with its arguments, if it is the one of this name.
    pub fn named(&self, name: &str) -> Option<&Command> {
        self.event.command(name)
    }
}

pub(crate) fn deliver(
    mut audio: ResMut<Audio>,
    mut events: MessageWriter<SoundEvent>,
    mut commands: MessageWriter<SoundCommand>,
) {
    while let Some(event) = audio.engine().next_event() {
        let entity = event.origin.as_ref().and_then(|origin| audio.entity(origin.emitter));
        if let EventKind::Command(_) = event.kind {
            commands.write(SoundCommand { entity, event: event.clone() });
        }
        events.write(SoundEvent { entity, event });
    }
}
