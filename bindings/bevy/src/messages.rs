use bevy_ecs::prelude::*;
use spirant::{Command, EventKind};

use crate::Audio;

/// Any of the engine's events.
#[derive(Message, Clone, Debug)]
pub struct SoundEvent {
    /// That of its emitter, if it is still there.
    pub entity: Option<Entity>,
    /// The event itself.
    pub event: spirant::Event,
}

/// A command that a script has sent. It comes as a [`SoundEvent`] too.
#[derive(Message, Clone, Debug)]
pub struct SoundCommand {
    /// That of its emitter, if it is still there.
    pub entity: Option<Entity>,
    /// With its voice, and how long until it is heard.
    pub event: spirant::Event,
}

impl SoundCommand {
    /// Its arguments, if it is the command of this name.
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
