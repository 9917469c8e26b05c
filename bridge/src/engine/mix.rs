//! Buses, pausing, and where things are.

use super::Engine;
use super::outbox::Replaceable;
use crate::capture::Record;
use crate::protocol::Call;
use crate::{Bus, Emitter, Error, Meter, Pose};

impl Engine {
    /// Looks up a bus. `master` is always there, with all others below it.
    pub fn bus(&self, name: &str) -> Result<Bus, Error> {
        Ok(Bus { engine: self.id, id: self.catalogue.bus(name)? })
    }

    /// Pauses a bus and those below it; the master pauses the world. Their takes fade out at once, and their
    /// scripts' waits, glides and `now` stand still. They can still be stopped.
    pub fn pause(&mut self, bus: Bus) -> Result<(), Error> {
        self.hold_bus(bus, true)
    }

    /// Lets a bus go on from where it was paused, unless one above it is paused too.
    pub fn resume(&mut self, bus: Bus) -> Result<(), Error> {
        self.hold_bus(bus, false)
    }

    /// The level of a bus after its own volume. The master's is before the limiter.
    pub fn meter(&self, bus: Bus) -> Result<Meter, Error> {
        self.check_owner(bus.engine).map(|()| self.linking.meters[bus.id.index()].load())
    }

    /// Moves an emitter. Until its first placing it has no direction or falloff. It gets there within
    /// 20 ms, so that a move each game frame is smooth; a move of 50 m or more is a jump.
    pub fn place(&mut self, emitter: Emitter, pose: Pose) -> Result<(), Error> {
        self.send_pose(Some(self.key_of(emitter)?), pose)
    }

    /// Moves the listener, who starts at the origin facing -z.
    pub fn place_listener(&mut self, pose: Pose) -> Result<(), Error> {
        self.send_pose(None, pose)
    }

    /// Makes an emitter's voices outrank all others', whatever their priorities: no other steals them or
    /// crowds them out of the mix. It is meant for the player.
    pub fn favour(&mut self, emitter: Emitter, is_favoured: bool) -> Result<(), Error> {
        let key = self.key_of(emitter)?;
        self.outbox.replace(Replaceable::Favour(key), Call::Favour(key, is_favoured));
        self.record(|scribe| Record::Favour(scribe.emitter(key), is_favoured));
        Ok(())
    }

    pub(super) fn hold_bus(&mut self, bus: Bus, is_held: bool) -> Result<(), Error> {
        self.check_owner(bus.engine)?;
        // A bus that is gone comes back running, as it does if it was paused before it went.
        if is_held
            && self.catalogue.bus(&self.catalogue.program.buses[bus.id.index()].name) != Ok(bus.id)
        {
            return Ok(());
        }
        self.outbox.replace(Replaceable::Pause(bus.id), Call::Pause(bus.id, is_held));
        self.record(|scribe| {
            Record::Pause(scribe.catalogue.program.buses[bus.id.index()].name.clone(), is_held)
        });
        Ok(())
    }

    fn send_pose(
        &mut self,
        emitter: Option<spirant_vm::EmitterKey>,
        pose: Pose,
    ) -> Result<(), Error> {
        let mut parts = ["position", "velocity", "forward", "up"].into_iter().zip(pose.vectors);
        if let Some((name, vector)) =
            parts.find(|(_, vector)| !vector.iter().all(|part| part.is_finite()))
        {
            return Err(Error::WrongValue {
                name: name.into(),
                needed: "finite numbers".into(),
                given: format!("`{vector:?}`"),
            });
        }
        self.outbox.replace(Replaceable::Place(emitter), Call::Place(emitter, pose));
        self.record(|scribe| Record::Place(emitter.map(|key| scribe.emitter(key)), pose.vectors));
        Ok(())
    }
}
