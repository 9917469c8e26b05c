//! Positions, buses and loudness.

use std::ffi::c_char;

use crate::handles::{Bus, Emitter, Engine};
use crate::outcome::{Failure, Fallible, Outcome};
use crate::pointers::{read_slice, read_string, write_out};

/// Where an emitter or the listener is, in the `axes` and the unit of the engine's settings. A
/// direction of all zeros leaves the direction as it was, which at first is forward.
#[repr(C)]
pub struct Pose {
    pub position: [f32; 3],
    /// The velocity is in units a second. It only causes the doppler shift, and moves nothing.
    pub velocity: [f32; 3],
    pub forward: [f32; 3],
    pub up: [f32; 3],
}

pub unsafe fn read_pose(pose: *const Pose) -> Fallible<spirant::Pose> {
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

/// Moves one of up to four listeners for a split screen, and adds it if it is not there. The index
/// 0 is the listener of spirant_place_listener. Each emitter is heard by the nearest listener.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spirant_place_split_listener(
    engine: Engine,
    index: u32,
    pose: *const Pose,
) -> Outcome {
    engine.call(|state| Ok(state.engine.place_split_listener(index as usize, read_pose(pose)?)?))
}

/// Takes away the listener 1, 2 or 3, if it is there.
#[unsafe(no_mangle)]
pub extern "C" fn spirant_remove_split_listener(engine: Engine, index: u32) -> Outcome {
    engine.call(|state| Ok(state.engine.remove_split_listener(index as usize)?))
}

/// Switches between headphones and speakers, without a click. For headphones, placed takes are
/// filtered as a head would, into the two front channels. A mono engine stays as it is.
#[unsafe(no_mangle)]
pub extern "C" fn spirant_set_headphones(engine: Engine, is_on: bool) -> Outcome {
    engine.call(|state| Ok(state.engine.set_headphones(is_on)?))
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

/// How loud a bus is. A figure is negative infinity for silence.
#[repr(C)]
pub struct Loudness {
    /// The loudness of the last 400 ms, in LUFS.
    pub momentary: f32,
    /// The loudness of the last 3 s, in LUFS.
    pub short_term: f32,
    /// The loudness of all that has been measured, without its silences, in LUFS.
    pub integrated: f32,
    /// The highest peak so far, between the samples too, in dBTP.
    pub true_peak: f32,
}

/// Begins to measure a bus's loudness with the next update, or begins anew. Up to 16 buses can be
/// measured at once.
#[unsafe(no_mangle)]
pub extern "C" fn spirant_measure_loudness(engine: Engine, bus: Bus) -> Outcome {
    engine.call(|state| Ok(state.engine.measure_loudness(state.bus(bus)?)?))
}

/// Ends the measurement of a bus's loudness, if there is one.
#[unsafe(no_mangle)]
pub extern "C" fn spirant_stop_measuring_loudness(engine: Engine, bus: Bus) -> Outcome {
    engine.call(|state| Ok(state.engine.stop_measuring_loudness(state.bus(bus)?)?))
}

/// Gets the loudness of a bus that is being measured, after its own volume. That of "master" is the
/// output's, after the limiter. The figures change ten times a second.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spirant_loudness(
    engine: Engine,
    bus: Bus,
    loudness: *mut Loudness,
) -> Outcome {
    engine.call(|state| {
        let Some(reading) = state.engine.loudness(state.bus(bus)?)? else {
            return Err(Failure::argument(
                "the bus is not being measured; call spirant_measure_loudness",
            ));
        };
        let spirant::Loudness { momentary, short_term, integrated, true_peak, .. } = reading;
        write_out(loudness, Loudness { momentary, short_term, integrated, true_peak });
        Ok(())
    })
}
