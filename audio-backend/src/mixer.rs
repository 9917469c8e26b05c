//! Mixes takes into a tree of buses, one quantum at a time.
//!
//! The mixer decides nothing: it is told when each take starts and ends and how loud it is. Each
//! channel of a take is resampled, faded, filtered, panned and added to its bus. The buses then run
//! from the leaves up to the master. Nothing here allocates once the mixer is made.

mod buffer;
mod bus;
mod bus_tree;
mod fades;
mod filters;
mod limiter;
mod meter;
mod ramp;
mod reverb;
mod send;
mod settings;
mod swap;
mod take;

use std::mem;
use std::ops::Range;
use std::sync::Arc;

pub use buffer::PlanarBuffer;
pub use limiter::Limiter;
pub use meter::Meter;
pub use settings::{BusMix, Mix, MixerSettings, Start};
pub use swap::MixerSwap;

use crate::clip::Clip;
use crate::kernels::FILTER_LANES;
use crate::resample::Resampler;
use crate::stream::StreamPool;
use crate::units::MAX_QUANTUM;
use bus_tree::BusTree;
use filters::FilterBatch;
use take::Take;

/// A take's slot in the mixer. The slot is reserved until this is given to [`Mixer::release`].
#[derive(Debug)]
pub struct TakeId(u32);

/// One channel of the take in a slot.
#[derive(Clone, Copy)]
struct TakeChannel {
    slot: u32,
    channel: usize,
}

pub struct Mixer {
    settings: MixerSettings,
    clips: Vec<Option<Arc<Clip>>>,
    resampler: Resampler,
    /// One slot for each take that can sound at once.
    takes: Vec<Take>,
    /// The slots in use, in the order their takes started, so that sums always round the same way.
    sounding: Vec<u32>,
    free: Vec<u32>,
    buses: BusTree,
    filter_batch: FilterBatch,
    /// What each SIMD lane of `filter_batch` holds.
    batched: Vec<TakeChannel>,
    streams: StreamPool,
    starved_frames: u64,
    /// The first frame of the next quantum.
    frame: u64,
}

impl Mixer {
    /// Makes a mixer with only the master bus. It has no clips until the first [`Self::swap`].
    pub fn new(mut settings: MixerSettings) -> Self {
        settings.quantum = settings.quantum.clamp(1, MAX_QUANTUM);
        Self {
            clips: Vec::new(),
            resampler: Resampler::new(settings.quality, settings.simd),
            takes: vec![Take::default(); settings.takes],
            sounding: Vec::with_capacity(settings.takes),
            free: (0..settings.takes as u32).rev().collect(),
            buses: BusTree::new(&[0], &settings),
            filter_batch: FilterBatch::default(),
            batched: Vec::with_capacity(FILTER_LANES),
            streams: StreamPool::default(),
            starved_frames: 0,
            frame: 0,
            settings,
        }
    }

    pub fn settings(&self) -> MixerSettings {
        self.settings
    }

    /// How many takes are being mixed.
    pub fn sounding(&self) -> usize {
        self.sounding.len()
    }

    /// How many frames of streams have been played before their data arrived.
    pub fn starved_frames(&self) -> u64 {
        self.starved_frames
    }

    /// Each bus's meter, the master's first.
    pub fn meters(&self) -> impl Iterator<Item = Meter> {
        self.buses.meters()
    }

    /// Installs new clips and buses, and leaves the old ones in `swap`, to be freed on another
    /// thread. Everything that is sounding carries on.
    pub fn swap(&mut self, swap: &mut MixerSwap) {
        mem::swap(&mut self.clips, &mut swap.clips);

        swap.buses.take_state_from(&mut self.buses);
        mem::swap(&mut self.buses, &mut swap.buses);

        if !self.streams.has_slots() {
            mem::swap(&mut self.streams, &mut swap.streams);
        }
    }

    /// Starts a take. Returns `None` if the mixer lacks the clip, a free slot or a stream slot.
    pub fn start(&mut self, start: Start) -> Option<TakeId> {
        let clip = self.clips.get(start.clip)?.as_ref()?;
        let slot = *self.free.last()?;
        let stream_slot = if clip.is_streamed() {
            Some(self.streams.acquire(clip, start.position >> 32, start.looped)?)
        } else {
            None
        };

        self.free.pop();
        self.takes[slot as usize] = Take::new(start, clip, stream_slot, &self.settings);
        self.sounding.push(slot);
        Some(TakeId(slot))
    }

    /// Changes a take's mix from the next quantum on. Its speed jumps, and the rest ramps.
    pub fn adjust(&mut self, id: &TakeId, mix: Mix) {
        self.takes[id.0 as usize].adjust(mix, &self.settings, self.settings.ramp_quanta());
    }

    /// Changes a bus's mix from the next quantum on.
    pub fn adjust_bus(&mut self, bus: usize, mix: BusMix) {
        self.buses.adjust(bus, mix, &self.settings);
    }

    /// Fades a take out over `length` frames, from whatever level it has on `frame`. It still ends
    /// sooner if it would have anyway.
    pub fn fade(&mut self, id: &TakeId, frame: u64, length: u64) {
        self.takes[id.0 as usize].fade_out(frame, length);
    }

    /// Gives up control of a take. Its slot becomes free once it has ended.
    pub fn release(&mut self, id: TakeId) {
        self.takes[id.0 as usize].release();
    }

    /// Renders the next quantum. Returns the master's output, or `None` if that is silent.
    pub fn render(&mut self) -> Option<&PlanarBuffer> {
        for index in 0..self.sounding.len() {
            // A take's state is prefetched two takes ahead, and its samples one take ahead.
            if let Some(&slot) = self.sounding.get(index + 2) {
                prefetch_index::prefetch_index(&self.takes, slot as usize);
            }
            if let Some(&slot) = self.sounding.get(index + 1) {
                self.takes[slot as usize].prefetch_samples();
            }
            self.render_take(self.sounding[index]);
        }
        self.flush_filter_batch();

        self.frame += self.settings.quantum as u64;
        self.finish_takes();
        self.buses.render(&mut self.filter_batch, &self.settings)
    }

    fn render_take(&mut self, slot: u32) {
        let take = &self.takes[slot as usize];
        let frames = take.frames_in_quantum(self.frame, self.settings.quantum);
        let count = frames.end - frames.start;

        if let Some(stream_slot) = take.stream_slot() {
            let has_arrived = self.streams.fetch(stream_slot, take.source_frame_after(count));
            if !has_arrived {
                self.starved_frames += count;
            }
        }
        if take.is_audible() {
            for channel in 0..take.channels() {
                self.render_channel(TakeChannel { slot, channel }, frames.clone());
            }
        }
        self.takes[slot as usize].advance(count);
    }

    /// Resamples and fades one channel. Then it is added to its bus, or queued for filtering.
    #[inline]
    fn render_channel(&mut self, which: TakeChannel, frames: Range<u64>) {
        if self.batched.len() == FILTER_LANES {
            self.flush_filter_batch();
        }
        let TakeChannel { slot, channel } = which;
        let take = &self.takes[slot as usize];
        let Some(clip) = take.clip() else { return };
        let offset = (frames.start - self.frame) as usize;
        let count = (frames.end - frames.start) as usize;

        // These are declared here because `samples` may borrow from any of them.
        let streamed;
        let in_memory;
        let faded;

        let mut samples = if let Some(stream_slot) = take.stream_slot() {
            streamed = self.streams.channel(stream_slot, clip, channel, take.looped_frames());
            self.resampler.read(&streamed, take.position(), take.step(), count)
        } else {
            in_memory = take.memory_channel(clip, channel);
            self.resampler.read(&in_memory, take.position(), take.step(), count)
        };
        if take.fades().are_active_from(frames.start) {
            faded = take.fades().apply(samples, frames.start);
            samples = &faded[..samples.len()];
        }

        if take.is_filtered() {
            self.filter_batch.load(self.batched.len(), take.filters(channel), offset, samples);
            self.batched.push(which);
        } else {
            take.mix_into(self.buses.input(take.bus()), channel, samples, offset, &self.settings);
        }
    }

    /// Filters the queued channels side by side, one in each SIMD lane, and adds them to their
    /// buses.
    fn flush_filter_batch(&mut self) {
        let quantum = self.settings.quantum;
        self.filter_batch.run(self.batched.len(), quantum, self.settings.simd);

        for (lane, TakeChannel { slot, channel }) in self.batched.drain(..).enumerate() {
            let take = &mut self.takes[slot as usize];
            let samples = &self.filter_batch.unload(lane, take.filters_mut(channel))[..quantum];
            take.mix_into(self.buses.input(take.bus()), channel, samples, 0, &self.settings);
        }
    }

    /// Advances each take's gain ramp, and frees the slots of those that are over.
    fn finish_takes(&mut self) {
        self.sounding.retain(|&slot| {
            let take = &mut self.takes[slot as usize];
            take.advance_ramp();
            if !take.is_over(self.frame) {
                return true;
            }

            if let Some(stream_slot) = take.stream_slot() {
                self.streams.release(stream_slot);
            }
            take.drop_clip();
            self.free.push(slot);
            false
        });
    }
}
