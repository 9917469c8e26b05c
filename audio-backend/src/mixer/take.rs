//! One take in the mixer: its playhead, gains, fades and filters.

use std::ops::Range;
use std::sync::Arc;

use super::buffer::PlanarBuffer;
use super::fades::Fades;
use super::filters::FilterChain;
use super::settings::{Mix, MixerSettings, Start};
use crate::clip::Clip;
use crate::layout::{Frame, Layout};
use crate::resample::{MAX_STEP, MemoryChannel};

/// How much of a take's samples is prefetched: about what one quantum reads.
const PREFETCHED_CACHE_LINES: usize = 10;
const SAMPLES_PER_CACHE_LINE: usize = 16;

/// The fields are laid out in the order that rendering reads them, so that a plain take touches as
/// few cache lines as possible.
#[derive(Clone, Default)]
#[repr(C, align(64))]
pub(super) struct Take {
    /// The take holds its own reference, since a reload may remove the clip from the mixer's table.
    clip: Option<Arc<Clip>>,
    /// The playhead in the clip, with 32 bits of fraction.
    position: u64,
    step: u64,
    /// The first frame on which the take no longer sounds.
    end: u64,
    /// The frames that the take has played in earlier passes of its loop.
    looped_frames: u64,
    bus: usize,
    channels: usize,
    /// The quanta until `gains` reach `target_gains`.
    ramp_quanta_left: u32,
    looped: bool,
    is_released: bool,
    is_filtered: bool,
    /// Whether the gain is 0, or is ramping there.
    is_muted: bool,
    stream_slot: Option<usize>,
    fades: Fades,
    /// The gain from each of the take's channels to each speaker.
    gains: [Frame; 2],
    target_gains: [Frame; 2],
    filters: [FilterChain; 2],
    panning: Option<Panning>,
}

/// The gains that a pan and direction give. They are cached, since most changes are of volume only.
#[derive(Clone, Copy)]
struct Panning {
    pan: f32,
    direction: [f32; 2],
    gains: [Frame; 2],
}

impl Take {
    pub fn new(
        start: Start,
        clip: &Arc<Clip>,
        stream_slot: Option<usize>,
        settings: &MixerSettings,
    ) -> Self {
        let mut take = Self {
            clip: Some(clip.clone()),
            position: start.position,
            bus: start.bus,
            channels: clip.channels().len().min(2),
            looped: start.looped,
            stream_slot,
            fades: Fades::new(start.frame, start.attack),
            ..Self::default()
        };
        take.adjust(start.mix, settings, 0);
        take
    }

    pub fn clip(&self) -> Option<&Clip> {
        self.clip.as_deref()
    }

    pub fn position(&self) -> u64 {
        self.position
    }

    pub fn step(&self) -> u64 {
        self.step
    }

    pub fn looped_frames(&self) -> u64 {
        self.looped_frames
    }

    pub fn bus(&self) -> usize {
        self.bus
    }

    pub fn channels(&self) -> usize {
        self.channels
    }

    pub fn stream_slot(&self) -> Option<usize> {
        self.stream_slot
    }

    pub fn fades(&self) -> &Fades {
        &self.fades
    }

    pub fn is_filtered(&self) -> bool {
        self.is_filtered
    }

    pub fn filters(&self, channel: usize) -> &FilterChain {
        &self.filters[channel]
    }

    pub fn filters_mut(&mut self, channel: usize) -> &mut FilterChain {
        &mut self.filters[channel]
    }

    /// Sets a new mix, which gains and cutoffs reach after `ramp_quanta`.
    pub fn adjust(&mut self, mix: Mix, settings: &MixerSettings, ramp_quanta: u32) {
        self.step = mix.step.min(MAX_STEP);
        self.end = mix.end.min(self.fades.end());

        let mut targets = self.pan_gains(mix.pan, mix.direction, settings.layout);
        for gain in targets.as_flattened_mut() {
            *gain *= mix.gain;
        }
        if targets != self.target_gains {
            self.target_gains = targets;
            self.ramp_quanta_left = ramp_quanta;
        }
        if ramp_quanta == 0 {
            self.gains = targets;
        }
        self.is_muted = mix.gain == 0.0;

        self.is_filtered = mix.cutoffs != [0.0; 4];
        if self.is_filtered {
            for chain in &mut self.filters[..self.channels] {
                chain.set_cutoffs(mix.cutoffs, settings.rate, ramp_quanta);
            }
        }
    }

    fn pan_gains(&mut self, pan: f32, direction: [f32; 2], layout: Layout) -> [Frame; 2] {
        if let Some(cached) = &self.panning
            && cached.pan == pan
            && cached.direction == direction
        {
            return cached.gains;
        }
        let gains = layout.pan_gains(pan, direction, self.channels > 1);
        self.panning = Some(Panning { pan, direction, gains });
        gains
    }

    pub fn fade_out(&mut self, frame: u64, length: u64) {
        self.fades.fade_out(frame, length);
        self.end = self.end.min(self.fades.end());
    }

    /// Notes that nothing refers to the take any more, so that its slot is freed when it ends.
    pub fn release(&mut self) {
        self.is_released = true;
    }

    /// Lets go of the clip, so that an idle slot keeps no audio alive.
    pub fn drop_clip(&mut self) {
        self.clip = None;
    }

    /// Prefetches the samples that the take will read next, while another take is being mixed.
    #[inline]
    pub fn prefetch_samples(&self) {
        let Some(clip) = &self.clip else { return };
        let first = (self.position >> 32) as usize;
        for line in 0..PREFETCHED_CACHE_LINES {
            prefetch_index::prefetch_index(clip.channel(0), first + SAMPLES_PER_CACHE_LINE * line);
        }
    }

    /// The frames on which the take sounds, within the quantum that begins on `first`.
    pub fn frames_in_quantum(&self, first: u64, quantum: usize) -> Range<u64> {
        let quantum_end = first + quantum as u64;
        let start = self.fades.start().clamp(first, quantum_end);
        start..self.end.clamp(start, quantum_end)
    }

    /// The source frame that the playhead reaches after `frames` more, counted along the take.
    pub fn source_frame_after(&self, frames: u64) -> u64 {
        self.looped_frames + ((self.position + frames * self.step) >> 32)
    }

    /// One channel of the take's clip, which must not be streamed, for the resampler to read.
    #[inline]
    pub fn memory_channel<'a>(&self, clip: &'a Clip, channel: usize) -> MemoryChannel<'a> {
        let samples = clip.channel(channel);
        if self.looped {
            MemoryChannel::looping(samples, clip.loop_points(), self.looped_frames > 0)
        } else {
            MemoryChannel::once(samples)
        }
    }

    pub fn is_audible(&self) -> bool {
        !self.is_muted || self.ramp_quanta_left > 0
    }

    /// Whether the slot can be freed. The filters ring out first, because two filtered takes that
    /// follow each other would otherwise click where they join.
    pub fn is_over(&self, frame: u64) -> bool {
        self.is_released && self.end <= frame && !self.has_ringing_filters()
    }

    fn has_ringing_filters(&self) -> bool {
        self.is_filtered && self.is_audible() && self.filters.iter().any(FilterChain::is_ringing)
    }

    /// Pans one channel's samples and adds them to a bus, from the frame `offset` of the quantum.
    #[inline]
    pub fn mix_into(
        &self,
        bus: &mut PlanarBuffer,
        channel: usize,
        samples: &[f32],
        offset: usize,
        settings: &MixerSettings,
    ) {
        let ramp_frames = (self.ramp_quanta_left.max(1) as usize * settings.quantum) as f32;
        let speakers = bus.channels_mut().zip(&self.gains[channel]);
        for ((out, &gain), &target) in speakers.zip(&self.target_gains[channel]) {
            if gain != 0.0 || target != 0.0 {
                let slope = if gain == target { 0.0 } else { (target - gain) / ramp_frames };
                settings.simd.accumulate(&mut out[offset..], samples, gain, slope);
            }
        }
    }

    /// Moves the gains one quantum toward their targets.
    pub fn advance_ramp(&mut self) {
        let Some(quanta_left) = self.ramp_quanta_left.checked_sub(1) else { return };
        let share_left = quanta_left as f32 / self.ramp_quanta_left as f32;

        let targets = self.target_gains.as_flattened();
        for (gain, target) in self.gains.as_flattened_mut().iter_mut().zip(targets) {
            // A tiny gap is closed at once. A ramp that is restarted again and again would only
            // approach its target, and so become denormal.
            let gap = (target - *gain) * share_left;
            *gain = if gap.abs() < 1e-7 { *target } else { target - gap };
        }
        self.ramp_quanta_left = quanta_left;
    }

    /// Moves the playhead on by `frames` of output, and wraps it round the loop.
    pub fn advance(&mut self, frames: u64) {
        self.position += frames * self.step;
        let Some(loop_points) = self.clip().map(Clip::loop_points) else { return };

        let frame = self.position >> 32;
        if self.looped && frame >= loop_points.end as u64 {
            let length = loop_points.len() as u64;
            let wrapped_frames = (frame - loop_points.start as u64) / length * length;
            self.position -= wrapped_frames << 32;
            self.looped_frames += wrapped_frames;
        }
    }
}
