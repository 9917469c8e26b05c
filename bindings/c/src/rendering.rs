//! The audio thread's side, for a host that pulls the audio itself.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

use crate::outcome::{Fallible, Outcome, guard};
use crate::registry::Registry;

static RENDERERS: Registry<RendererState, 256> = Registry::new("renderer");

struct RendererState {
    renderer: spirant::Renderer,
    channels: usize,
}

/// Produces the audio of a detached engine.
#[derive(Clone, Copy, Default, PartialEq)]
#[repr(C)]
pub struct Renderer {
    pub id: u32,
}

impl Renderer {
    pub fn register(renderer: spirant::Renderer, channels: usize) -> Fallible<Self> {
        let id = RENDERERS.add(|_| RendererState { renderer, channels })?;
        Ok(Self { id })
    }
}

/// Fills `samples` with the next `frames` frames. The samples are interleaved, with one for each
/// channel of the layout. The audio is the same whatever the size of the buffers.
///
/// This is safe in an audio callback. An error leaves the buffer as it was, and sets no message.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spirant_render(
    renderer: Renderer,
    samples: *mut f32,
    frames: u32,
) -> Outcome {
    if samples.is_null() || !samples.is_aligned() || frames > 1 << 24 {
        return Outcome::SpirantBadArgument;
    }
    let render = |state: &mut RendererState| {
        let count = frames as usize * state.channels;
        // SAFETY: the caller promises room for this many samples, and they are initialised before
        // they are borrowed.
        let samples = unsafe {
            samples.write_bytes(0, count);
            std::slice::from_raw_parts_mut(samples, count)
        };
        state.renderer.render(samples);
    };
    catch_unwind(AssertUnwindSafe(|| RENDERERS.without_waiting(renderer.id, render)))
        .unwrap_or(Outcome::SpirantInternal)
}

/// Tells the engine how long after a call to spirant_render its first frame is heard. Times until a
/// frame is heard then follow the wall clock.
///
/// This is safe in an audio callback. An error sets no message.
#[unsafe(no_mangle)]
pub extern "C" fn spirant_set_latency(renderer: Renderer, seconds: f64) -> Outcome {
    let Ok(latency) = Duration::try_from_secs_f64(seconds) else {
        return Outcome::SpirantBadArgument;
    };
    RENDERERS.without_waiting(renderer.id, |state| state.renderer.set_latency(latency))
}

/// Destroys a renderer, after waiting for a spirant_render that is under way. Do not call this in
/// the audio callback, because it frees memory.
#[unsafe(no_mangle)]
pub extern "C" fn spirant_renderer_destroy(renderer: Renderer) -> Outcome {
    guard(|| RENDERERS.remove(renderer.id))
}
