use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};

use bevy_ecs::prelude::*;
use spirant::{Argument, Emitter, Engine, Error, Variable, VariableType, Voice};

/// The engine, with the emitters of entities.
#[derive(Resource)]
pub struct Audio {
    /// Never locked: it only makes the resource `Sync`.
    engine: Mutex<Engine>,
    emitters: HashMap<Entity, Result<Emitter, Error>>,
    entities: HashMap<Emitter, Entity>,
}

impl Audio {
    pub(crate) fn new(engine: Engine) -> Self {
        Self { engine: engine.into(), emitters: HashMap::new(), entities: HashMap::new() }
    }

    /// For all that has no shorter way here. The plugin updates it and takes its events.
    pub fn engine(&mut self) -> &mut Engine {
        self.engine.get_mut().unwrap_or_else(PoisonError::into_inner)
    }

    /// That of an entity with a [`SoundEmitter`](crate::SoundEmitter), or why it has none.
    pub fn emitter(&self, entity: Entity) -> Result<Emitter, Error> {
        self.emitters.get(&entity).cloned().unwrap_or(Err(Error::StaleEmitter))
    }

    /// The entity that has this emitter.
    pub fn entity(&self, emitter: Emitter) -> Option<Entity> {
        self.entities.get(&emitter).copied()
    }

    /// As [`Engine::start`].
    pub fn start(
        &mut self,
        entity: Entity,
        sound: &str,
        arguments: &[Argument],
    ) -> Result<Voice, Error> {
        self.emitter(entity).and_then(|emitter| self.engine().start(emitter, sound, arguments))
    }

    /// As [`Engine::set`].
    pub fn set<T: VariableType>(
        &mut self,
        entity: Entity,
        variable: Variable<T>,
        value: impl Into<T>,
    ) -> Result<(), Error> {
        self.emitter(entity).and_then(|emitter| self.engine().set(emitter, variable, value))
    }

    /// As [`Engine::get`].
    pub fn get<T: VariableType>(
        &mut self,
        entity: Entity,
        variable: Variable<T>,
    ) -> Result<T, Error> {
        self.emitter(entity).and_then(|emitter| self.engine().get(emitter, variable))
    }

    /// An entity whose name another has gets an emitter without one, so that neither removes the other's.
    pub(crate) fn add(&mut self, entity: Entity, name: Option<&str>) {
        let named = name.map(|name| self.engine().emitter(name));
        let named = named.filter(|named| {
            !named.as_ref().is_ok_and(|emitter| self.entities.contains_key(emitter))
        });
        let emitter = named.unwrap_or_else(|| self.engine().new_emitter());
        self.entities.extend(emitter.as_ref().map(|&emitter| (emitter, entity)));
        self.emitters.insert(entity, emitter);
    }

    pub(crate) fn remove(&mut self, entity: Entity) {
        if let Some(Ok(emitter)) = self.emitters.remove(&entity) {
            self.entities.remove(&emitter);
            _ = self.engine().remove(emitter);
        }
    }
}
