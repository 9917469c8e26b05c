//! Positions and buses.

use std::ffi::c_char;

use crate::handles::{Bus, Emitter, Engine};
use crate::outcome::{Fallible, Outcome};
use crate::pointers::{read_slice, read_string, write_out};

/// Where an emitter or the listener is. Distances are in metres, and the axes are right-handed,
/// with y up. A direction of all zeros leaves the direction as it was, which at first is facing -z.
#[repr(C)]
pub struct Pose {
    pub position: [f32; 3],
    /// The velocity is in metres a second. It only causes the doppler shift, and moves nothing.
    pub velocity: [f32; 3],
    pub forward: [f32; 3],
    pub up: [f32; 3],
}

unsafe fn read_pose(pose: *const Pose) -> Fallible<spirant::Pose> {
    let pose = &read_slice(pose, 1, "pose")?[0];
    Ok(spirant::Pose::at(pose.position).moving(pose.velocity).facing(pose.forward, pose.up))
}

/// Moves an emitter. An emitter that has never been placed has no direction and no falloff.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spirant_place(
    engine: Engine,
    emitter: Emitter,
    pose: *const Pose,
) -> Outcome {
    engine.call(|state| Ok(state.engine.place(state.emitter(emitter)?, read_pose(pose)?)?))
}

/// Moves the listener, who starts at the origin.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spirant_place_listener(engine: Engine, pose: *const Pose) -> Outcome {
    engine.call(|state| Ok(state.engine.place_listener(read_pose(pose)?)?))
}

/// Makes an emitter's voices outrank those of all other emitters, whatever their priorities. It is
/// meant for the player.
#[unsafe(no_mangle)]
pub extern "C" fn spirant_favour(engine: Engine, emitter: Emitter, is_favoured: bool) -> Outcome {
    engine.call(|state| Ok(state.engine.favour(state.emitter(emitter)?, is_favoured)?))
}

/// Looks up a bus by its name. The bus "master" always exists.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spirant_bus(
    engine: Engine,
    name: *const c_char,
    bus: *mut Bus,
) -> Outcome {
    engine.call(|state| {
        write_out(bus, state.find_bus(read_string(name, "name")?)?);
        Ok(())
    })
}

/// Pauses a bus and the buses below it. Time stands still for their scripts too.
#[unsafe(no_mangle)]
pub extern "C" fn spirant_pause(engine: Engine, bus: Bus) -> Outcome {
    engine.call(|state| Ok(state.engine.pause(state.bus(bus)?)?))
}

/// Lets a bus go on from where it was paused, unless a bus above it is paused too.
#[unsafe(no_mangle)]
pub extern "C" fn spirant_resume(engine: Engine, bus: Bus) -> Outcome {
    engine.call(|state| Ok(state.engine.resume(state.bus(bus)?)?))
}

/// Gets a bus's peak and RMS levels, as amplitudes with 1 for full scale.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spirant_meter(
    engine: Engine,
    bus: Bus,
    peak: *mut f32,
    rms: *mut f32,
) -> Outcome {
    engine.call(|state| {
        let meter = state.engine.meter(state.bus(bus)?)?;
        write_out(peak, meter.peak);
        write_out(rms, meter.rms);
        Ok(())
    })
}
