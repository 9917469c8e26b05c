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
mod streams;
mod swap;
mod take;

use std::mem;
use std::ops::Range;
use std::sync::Arc;

pub use buffer::PlanarBuffer;
pub use limiter::Limiter;
pub use meter::Meter;
pub use settings::{BusMix, FadeOut, Mix, MixerSettings, Start};
pub use streams::HeldStream;
pub use swap::MixerSwap;

use crate::clip::{Clip, ClipChannel};
use crate::codec::adpcm::Windows;
use crate::kernels::FILTER_LANES;
use crate::resample::Resampler;
use crate::stream::{Pools, ReadError};
use crate::units::MAX_QUANTUM;
use bus_tree::BusTree;
use filters::FilterBatch;
use ramp::Segment;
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
    pools: Pools,
    /// The decoded ADPCM of each slot of `takes`.
    windows: Windows,
    /// The read errors of the latest quantum, each with the tag of its take.
    read_errors: Vec<(u32, ReadError)>,
    starved_frames: u64,
    /// The first frame of the next quantum.
    frame: u64,
}

impl Mixer {
    /// Makes a mixer with only the master bus.
    pub fn new(mut settings: MixerSettings) -> Self {
        settings.quantum = settings.quantum.clamp(1, MAX_QUANTUM);
        Self {
            resampler: Resampler::new(settings.quality, settings.simd),
            takes: vec![Take::default(); settings.takes],
            sounding: Vec::with_capacity(settings.takes),
            free: (0..settings.takes as u32).rev().collect(),
            buses: BusTree::new(&[0], &settings),
            filter_batch: FilterBatch::default(),
            batched: Vec::with_capacity(FILTER_LANES),
            pools: Pools::default(),
            windows: Windows::new(settings.takes),
            read_errors: Vec::with_capacity(settings.streams),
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

    /// How many frames of streams have been silenced or faded because their data was late.
    pub fn starved_frames(&self) -> u64 {
        self.starved_frames
    }

    /// Returns a take whose file could not be read in the latest quantum, by its tag.
    pub fn next_read_error(&mut self) -> Option<(u32, ReadError)> {
        self.read_errors.pop()
    }

    /// Each bus's meter, the master's first.
    pub fn meters(&self) -> impl Iterator<Item = Meter> {
        self.buses.meters()
    }

    /// Installs new buses, and leaves the old ones in `swap`, to be freed on another
    /// thread. Everything that is sounding carries on.
    pub fn swap(&mut self, swap: &mut MixerSwap) {
        swap.buses.take_state_from(&mut self.buses);
        mem::swap(&mut self.buses, &mut swap.buses);

        if !self.pools.streams.has_slots() {
            mem::swap(&mut self.pools.streams, &mut swap.pools.streams);
        }
        if !self.pools.decoders.has_slots() {
            mem::swap(&mut self.pools.decoders, &mut swap.pools.decoders);
        }
        self.pools.streams.take_decoders(&mut swap.head_decoders);
    }

    /// Starts a take, with the stream that was `held` or prepared for it, if any. Returns `None` if
    /// every slot has a take that has not been released.
    ///
    /// The take keeps its clip. The caller must hold on to the clip until nothing else does, or the
    /// audio thread will be the one to free it.
    pub fn start(
        &mut self,
        clip: &Arc<Clip>,
        start: Start,
        held: Option<HeldStream>,
    ) -> Option<TakeId> {
        if self.free.is_empty() {
            self.free_released_slots();
        }
        let Some(&slot) = self.free.last() else {
            self.release_stream(held);
            return None;
        };

        let stream = self.open_stream(clip, &start, held);
        self.windows.clear(slot as usize);
        self.free.pop();
        self.takes[slot as usize] = Take::new(start, clip, stream, &self.settings);
        self.sounding.push(slot);
        Some(TakeId(slot))
    }

    /// Frees the slots of the released takes that have nothing left to play, or else that of the
    /// quietest. Only a flood of fades gets here, in which one that ends abruptly is not heard.
    #[cold]
    fn free_released_slots(&mut self) {
        let frame = self.frame;
        self.free_slots(|_, take| take.is_released() && take.frames_left(frame) == 0);
        if self.free.is_empty() {
            let quietest = self.quietest(Take::is_released);
            self.free_slots(|slot, _| Some(slot) == quietest);
        }
    }

    fn quietest(&self, is_candidate: impl Fn(&Take) -> bool) -> Option<u32> {
        let takes = self.sounding.iter().map(|&slot| (slot, &self.takes[slot as usize]));
        let gains = takes
            .filter(|(_, take)| is_candidate(take))
            .map(|(slot, take)| (slot, take.gain_at(self.frame)));
        gains.min_by(|(_, one), (_, other)| one.total_cmp(other)).map(|(slot, _)| slot)
    }

    /// Changes a take's mix from the next quantum on. Its speed jumps, and the rest ramps.
    pub fn adjust(&mut self, id: &TakeId, mix: Mix) {
        self.takes[id.0 as usize].adjust(mix, &self.settings, self.settings.ramp_quanta());
    }

    /// Changes a bus's mix from the next quantum on.
    pub fn adjust_bus(&mut self, bus: usize, mix: BusMix) {
        self.buses.adjust(bus, mix, &self.settings);
    }

    /// Fades a take out. It still ends sooner if it would have anyway.
    pub fn fade(&mut self, id: &TakeId, fade: FadeOut) {
        self.takes[id.0 as usize].fade_out(fade);
    }

    /// Gives up control of a take. Its slot becomes free once it has ended.
    pub fn release(&mut self, id: TakeId) {
        self.takes[id.0 as usize].release();
    }

    /// Renders the next quantum. Returns the master's output, or `None` if that is silent.
    pub fn render(&mut self) -> Option<&PlanarBuffer> {
        self.read_errors.clear();
        self.pools.streams.send_late_requests();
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
        self.relieve_pools();
        self.buses.render(&mut self.filter_batch, &self.settings)
    }

    fn render_take(&mut self, slot: u32) {
        let take = &self.takes[slot as usize];
        let frames = take.frames_in_quantum(self.frame, self.settings.quantum);
        let count = frames.end - frames.start;

        let level = if take.stream().is_some() { self.fetch(slot, count) } else { Segment::ONE };
        let take = &self.takes[slot as usize];
        if take.is_audible() {
            for channel in 0..take.channels() {
                self.render_channel(TakeChannel { slot, channel }, frames.clone(), level);
            }
        }
        self.takes[slot as usize].advance(count);
    }

    /// Resamples and fades one channel. Then it is added to its bus, or queued for filtering.
    #[inline]
    fn render_channel(&mut self, which: TakeChannel, frames: Range<u64>, level: Segment) {
        if self.batched.len() == FILTER_LANES {
            self.flush_filter_batch();
        }
        let TakeChannel { slot, channel } = which;
        let take = &self.takes[slot as usize];
        let Some(clip) = take.clip() else { return };
        let offset = (frames.start - self.frame) as usize;
        let count = (frames.end - frames.start) as usize;

        // These are declared here because `samples` may borrow from any of them.
        let mut streamed;
        let mut in_memory;
        let mut faded;

        let window = self.windows.get(slot as usize, channel);
        let own = ClipChannel::new(clip, channel, self.settings.simd, window);
        let mut samples = if let Some(stream) = take.stream() {
            let pool = self.pools.for_clip(clip);
            streamed = stream.channel(pool, clip, own, take.is_looped(), take.looped_frames());
            self.resampler.read(&mut streamed, take.position(), take.step(), count)
        } else {
            in_memory = take.memory_channel(clip, own);
            self.resampler.read(&mut in_memory, take.position(), take.step(), count)
        };
        if take.fades().are_active_from(frames.start) || level != Segment::ONE {
            faded = take.fades().apply(samples, frames.start);
            level.scale(&mut faded[..samples.len()]);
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
        let frame = self.frame;
        self.free_slots(|_, take| {
            take.advance_ramp();
            take.is_over(frame)
        });
    }

    #[inline]
    fn free_slots(&mut self, mut is_over: impl FnMut(u32, &mut Take) -> bool) {
        self.sounding.retain(|&slot| {
            let take = &mut self.takes[slot as usize];
            if !is_over(slot, take) {
                return true;
            }
            take.clear(&mut self.pools);
            self.free.push(slot);
            false
        });
    }
}
