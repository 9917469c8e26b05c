//! Places and buses.

use std::ffi::c_char;

use crate::engines::{Engine, Game};
use crate::outcome::{Done, Outcome};
use crate::pointers::{give, items, text};
use crate::values::Emitter;

/// Metres, right-handed, with y up. A direction of all zeros stays as it was, which at first is facing -z.
#[repr(C)]
pub struct Pose {
    pub position: [f32; 3],
    /// In metres a second. It only sets the doppler shift.
    pub velocity: [f32; 3],
    pub forward: [f32; 3],
    pub up: [f32; 3],
}

/// A bus of the mix.
#[derive(Clone, Copy, Default, PartialEq)]
#[repr(C)]
pub struct Bus {
    pub engine: u32,
    pub slot: u32,
}

unsafe fn pose_from(pose: *const Pose) -> Done<spirant::Pose> {
    let pose = &items(pose, 1, "pose")?[0];
    Ok(spirant::Pose::at(pose.position).moving(pose.velocity).facing(pose.forward, pose.up))
}

impl Game {
    fn bus(&self, Bus { engine, slot }: Bus) -> Done<spirant::Bus> {
        self.find(&self.buses, [engine, slot], "bus").copied()
    }
}

/// Moves an emitter. Until its first placing it has no direction or falloff.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spirant_place(
    engine: Engine,
    emitter: Emitter,
    pose: *const Pose,
) -> Outcome {
    engine.call(|game| Ok(game.engine.place(game.emitter(emitter)?, pose_from(pose)?)?))
}

/// Moves the listener.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spirant_place_listener(engine: Engine, pose: *const Pose) -> Outcome {
    engine.call(|game| Ok(game.engine.place_listener(pose_from(pose)?)?))
}

/// Makes an emitter's voices outrank all others'. It is meant for the player.
#[unsafe(no_mangle)]
pub extern "C" fn spirant_favour(engine: Engine, emitter: Emitter, is_favoured: bool) -> Outcome {
    engine.call(|game| Ok(game.engine.favour(game.emitter(emitter)?, is_favoured)?))
}

/// Looks up a bus. "master" is always there.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spirant_bus(
    engine: Engine,
    name: *const c_char,
    bus: *mut Bus,
) -> Outcome {
    engine.call(|game| {
        let found = game.engine.bus(text(name, "name")?)?;
        let slot = game.buses.iter().position(|&known| known == found).unwrap_or(game.buses.len());
        game.buses.extend((slot == game.buses.len()).then_some(found));
        give(bus, Bus { engine: game.id, slot: slot as u32 });
        Ok(())
    })
}

/// Pauses a bus and those below it, with their scripts' time.
#[unsafe(no_mangle)]
pub extern "C" fn spirant_pause(engine: Engine, bus: Bus) -> Outcome {
    engine.call(|game| Ok(game.engine.pause(game.bus(bus)?)?))
}

/// Lets it go on.
#[unsafe(no_mangle)]
pub extern "C" fn spirant_resume(engine: Engine, bus: Bus) -> Outcome {
    engine.call(|game| Ok(game.engine.resume(game.bus(bus)?)?))
}

/// A bus's level, with 1 for full scale.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spirant_meter(
    engine: Engine,
    bus: Bus,
    peak: *mut f32,
    rms: *mut f32,
) -> Outcome {
    engine.call(|game| {
        let meter = game.engine.meter(game.bus(bus)?)?;
        give(peak, meter.peak);
        give(rms, meter.rms);
        Ok(())
    })
}
