//! The audio thread's side, for a host that pulls the audio itself.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

use crate::outcome::{Done, Outcome, guard};
use crate::registry::Registry;

/// Each with the samples in a frame.
static RENDERERS: Registry<(spirant::Renderer, usize), 256> = Registry::new("renderer");

/// Makes the audio of a detached engine.
#[derive(Clone, Copy, Default, PartialEq)]
#[repr(C)]
pub struct Renderer {
    pub id: u32,
}

impl Renderer {
    pub fn new(renderer: spirant::Renderer, channels: usize) -> Done<Self> {
        RENDERERS.add((renderer, channels)).map(|id| Self { id })
    }
}

/// Fills `frames` frames of interleaved samples, one for each channel of the layout. Any size gives the same audio.
/// An error leaves the buffer as it was, and sets no message.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spirant_render(
    renderer: Renderer,
    samples: *mut f32,
    frames: u32,
) -> Outcome {
    if samples.is_null() || !samples.is_aligned() || frames > 1 << 24 {
        return Outcome::SpirantBadArgument;
    }
    let render = |(renderer, channels): &mut (spirant::Renderer, usize)| {
        let count = frames as usize * *channels;
        // SAFETY: the caller promises room for so many frames, and they are initialised before they are borrowed.
        renderer.render(unsafe {
            samples.write_bytes(0, count);
            std::slice::from_raw_parts_mut(samples, count)
        });
    };
    catch_unwind(AssertUnwindSafe(|| RENDERERS.without_waiting(renderer.id, render)))
        .unwrap_or(Outcome::SpirantInternal)
}

/// How long after a call to spirant_render its first frame is heard. It makes `seconds_until_heard` follow the clock.
#[unsafe(no_mangle)]
pub extern "C" fn spirant_set_latency(renderer: Renderer, seconds: f64) -> Outcome {
    Duration::try_from_secs_f64(seconds).map_or(Outcome::SpirantBadArgument, |latency| {
        RENDERERS.without_waiting(renderer.id, |(renderer, _)| renderer.set_latency(latency))
    })
}

/// Not in the audio callback, since it frees memory. It waits for a render that is under way.
#[unsafe(no_mangle)]
pub extern "C" fn spirant_renderer_destroy(renderer: Renderer) -> Outcome {
    guard(|| RENDERERS.remove(renderer.id))
}
