//! The resource through which systems call the engine.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};

use bevy_ecs::prelude::*;
use spirant::{Argument, Emitter, Engine, Error, Variable, VariableType, Voice};

/// The engine, and the emitter of each entity.
#[derive(Resource)]
pub struct Audio {
    /// The mutex is never locked. It is only there to make the resource `Sync`.
    engine: Mutex<Engine>,
    emitters: HashMap<Entity, Result<Emitter, Error>>,
    entities: HashMap<Emitter, Entity>,
}

impl Audio {
    pub(crate) fn new(engine: Engine) -> Self {
        Self { engine: engine.into(), emitters: HashMap::new(), entities: HashMap::new() }
    }

    /// Returns the engine, for the calls that have no shortcut here. Leave updating it and reading
    /// its events to the plugin.
    pub fn engine(&mut self) -> &mut Engine {
        self.engine.get_mut().unwrap_or_else(PoisonError::into_inner)
    }

    /// Returns the emitter of an entity that has a [`SoundEmitter`](crate::SoundEmitter), or the
    /// reason why it has none.
    pub fn emitter(&self, entity: Entity) -> Result<Emitter, Error> {
        self.emitters.get(&entity).cloned().unwrap_or(Err(Error::StaleEmitter))
    }

    /// Returns the entity that an emitter belongs to.
    pub fn entity(&self, emitter: Emitter) -> Option<Entity> {
        self.entities.get(&emitter).copied()
    }

    /// Starts a sound on an entity, as [`Engine::start`] does on an emitter.
    pub fn start(
        &mut self,
        entity: Entity,
        sound: &str,
        arguments: &[Argument],
    ) -> Result<Voice, Error> {
        let emitter = self.emitter(entity)?;
        self.engine().start(emitter, sound, arguments)
    }

    /// Writes an entity's variable, as [`Engine::set`] does an emitter's.
    pub fn set<T: VariableType>(
        &mut self,
        entity: Entity,
        variable: Variable<T>,
        value: impl Into<T>,
    ) -> Result<(), Error> {
        let emitter = self.emitter(entity)?;
        self.engine().set(emitter, variable, value)
    }

    /// Reads an entity's variable, as [`Engine::get`] does an emitter's.
    pub fn get<T: VariableType>(
        &mut self,
        entity: Entity,
        variable: Variable<T>,
    ) -> Result<T, Error> {
        let emitter = self.emitter(entity)?;
        self.engine().get(emitter, variable)
    }

    /// Gives an entity its emitter. If another entity has the name already, the emitter gets no
    /// name, so that neither entity removes the other's.
    pub(crate) fn add(&mut self, entity: Entity, name: Option<&str>) {
        let emitter = match name {
            Some(name) => match self.engine().emitter(name) {
                Ok(emitter) if self.entities.contains_key(&emitter) => self.engine().new_emitter(),
                named => named,
            },
            None => self.engine().new_emitter(),
        };
        if let Ok(emitter) = emitter {
            self.entities.insert(emitter, entity);
        }
        self.emitters.insert(entity, emitter);
    }

    pub(crate) fn remove(&mut self, entity: Entity) {
        if let Some(Ok(emitter)) = self.emitters.remove(&entity) {
            self.entities.remove(&emitter);
            _ = self.engine().remove(emitter);
        }
    }
}
