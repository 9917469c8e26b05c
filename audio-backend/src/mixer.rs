//! Mixes takes into a tree of buses, one quantum at a time. It is told when each take starts and ends,
//! and decides nothing.

mod buffer;
mod bus_tree;
mod fades;
mod filters;
mod limiter;
mod reverb;
mod swap;
mod take;

use std::sync::Arc;

pub use buffer::Planes;
pub use bus_tree::{BusMix, Meter};
pub use limiter::Limiter;
pub use swap::Fitting;

use crate::kernels::{FILTER_LANES, Simd};
use crate::resample::{Held, Quality, Resampler};
use crate::stream::{Lane, Streamer};
use crate::{Clip, Layout, MAX_QUANTUM};
use bus_tree::Buses;
use filters::Batch;
use take::Take;

/// A new gain, pan or cutoff is reached in about this time: too slow to click, too quick to lag.
const RAMP_SECONDS: f64 = 0.008;

#[derive(Clone, Copy, Debug)]
pub struct MixerSettings {
    pub rate: u32,
    /// At most [`MAX_QUANTUM`].
    pub quantum: usize,
    pub quality: Quality,
    pub simd: Simd,
    pub layout: Layout,
    /// How many takes there is room for, with those that are fading out.
    pub takes: usize,
    pub streams: usize,
}

impl MixerSettings {
    fn ramp_quanta(&self) -> u32 {
        (RAMP_SECONDS * f64::from(self.rate) / self.quantum as f64).round().max(1.0) as u32
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Start {
    pub clip: usize,
    pub bus: usize,
    /// Within the quantum that is rendered next.
    pub frame: u64,
    /// In frames of the clip, with 32 bits of fraction.
    pub position: u64,
    /// The length of the fade in.
    pub attack: u64,
    pub looped: bool,
    pub mix: Mix,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Mix {
    pub gain: f32,
    /// From -1 on the left to 1 on the right.
    pub pan: f32,
    /// To the listener's right and ahead. All 0 for a take with no place.
    pub direction: [f32; 2],
    /// In hertz: two low-passes and then two high-passes, with 0 for none.
    pub cutoffs: [f32; 4],
    /// What the position gains each frame.
    pub step: u64,
    /// The first frame on which the take no longer sounds.
    pub end: u64,
}

/// A take's place in the mixer, which is kept for it until it is given back to [`Mixer::release`].
#[derive(Debug)]
pub struct TakeId(u32);

pub struct Mixer {
    settings: MixerSettings,
    clips: Vec<Option<Arc<Clip>>>,
    resampler: Resampler,
    takes: Vec<Take>,
    /// In the order they were started, so that the sum rounds the same way every time.
    sounding: Vec<u32>,
    free: Vec<u32>,
    buses: Buses,
    batch: Batch,
    /// The take and channel in each of the batch's lanes.
    batched: Vec<(u32, usize)>,
    lanes: Vec<Lane>,
    free_lanes: Vec<usize>,
    /// While the mixer has it, it waits for the disk, which only an offline render can afford.
    streamer: Option<Streamer>,
    starved_frames: u64,
    /// The first frame of the next quantum.
    frame: u64,
}

impl Mixer {
    /// It has only the master, and no clips until [`Self::refit`].
    pub fn new(mut settings: MixerSettings) -> Self {
        settings.quantum = settings.quantum.clamp(1, MAX_QUANTUM);
        Self {
            clips: Vec::new(),
            resampler: Resampler::new(settings.quality, settings.simd),
            takes: vec![Take::default(); settings.takes],
            sounding: Vec::with_capacity(settings.takes),
            free: (0..settings.takes as u32).rev().collect(),
            buses: Buses::new(&[0], &settings),
            batch: Batch::default(),
            batched: Vec::with_capacity(FILTER_LANES),
            free_lanes: Vec::new(),
            lanes: Vec::new(),
            streamer: None,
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

    /// Frames of streams that had not come in time.
    pub fn starved_frames(&self) -> u64 {
        self.starved_frames
    }

    pub fn meters(&self) -> impl Iterator<Item = Meter> {
        self.buses.meters()
    }

    /// `None` if there is no room for it.
    pub fn start(&mut self, start: Start) -> Option<TakeId> {
        let clip = self.clips.get(start.clip)?.as_ref().filter(|_| !self.free.is_empty())?;
        let lane = if clip.is_streamed() { Some(self.free_lanes.pop()?) } else { None };
        lane.into_iter()
            .for_each(|lane| self.lanes[lane].begin(clip, start.position >> 32, start.looped));
        let slot = self.free.pop()?;
        self.takes[slot as usize] = Take::new(start, clip, lane, &self.settings);
        self.sounding.push(slot);
        Some(TakeId(slot))
    }

    /// From the next quantum on. All but its speed ramps to the new value.
    pub fn adjust(&mut self, id: &TakeId, mix: Mix) {
        self.takes[id.0 as usize].adjust(mix, &self.settings, self.settings.ramp_quanta());
    }

    pub fn adjust_bus(&mut self, bus: usize, mix: BusMix) {
        self.buses.adjust(bus, mix, &self.settings);
    }

    /// From whatever level it has on `frame`, the take fades out over `fade` frames, unless it ends sooner.
    pub fn fade(&mut self, id: &TakeId, frame: u64, fade: u64) {
        self.takes[id.0 as usize].fade_out(frame, fade);
    }

    /// Its place is free once it has ended.
    pub fn release(&mut self, id: TakeId) {
        self.takes[id.0 as usize].is_released = true;
    }

    /// The master's next quantum, or `None` for silence.
    pub fn render(&mut self) -> Option<&Planes> {
        for index in 0..self.sounding.len() {
            self.sounding
                .get(index + 2)
                .into_iter()
                .for_each(|&slot| prefetch_index::prefetch_index(&self.takes, slot as usize));
            self.sounding
                .get(index + 1)
                .into_iter()
                .for_each(|&slot| self.takes[slot as usize].prefetch());
            self.render_take(self.sounding[index]);
        }
        self.flush_batch();
        self.frame += self.settings.quantum as u64;
        self.sounding.retain(|&slot| {
            let take = &mut self.takes[slot as usize];
            take.move_ramp();
            let is_over = take.is_over(self.frame);
            if is_over {
                self.free.push(slot);
                self.free_lanes.extend(take.lane.inspect(|&lane| self.lanes[lane].end()));
                take.clip = None;
            }
            !is_over
        });
        self.buses.finish(&mut self.batch, &self.settings)
    }

    fn render_take(&mut self, slot: u32) {
        let take = &self.takes[slot as usize];
        let (frames, channels) =
            (take.frames_within(self.frame, self.settings.quantum), take.channels);
        let (offset, count) =
            ((frames.start - self.frame) as usize, (frames.end - frames.start) as usize);
        if let Some(lane) = take.lane.map(|lane| &mut self.lanes[lane]) {
            let last = take.passed + ((take.position + count as u64 * take.step) >> 32);
            while !lane.fetch(last) && self.streamer.as_mut().is_some_and(Streamer::step) {}
            self.starved_frames += if lane.fetch(last) { 0 } else { count as u64 };
        }
        for channel in 0..if take.is_heard() { channels } else { 0 } {
            if self.batched.len() == FILTER_LANES {
                self.flush_batch();
            }
            let take = &self.takes[slot as usize];
            let Some(clip) = take.clip.as_deref() else { break };
            let (streamed, held, faded);
            let mut samples = match take.lane {
                Some(lane) => {
                    streamed = self.lanes[lane].channel(clip, channel, take.passed);
                    self.resampler.read(&streamed, take.position, take.step, count)
                }
                None => {
                    let (samples, looped) =
                        (clip.channel(channel), take.looped.then(|| clip.loop_points()));
                    held = Held { samples, looped, has_wrapped: take.passed > 0 };
                    self.resampler.read(&held, take.position, take.step, count)
                }
            };
            if take.fades.touch(frames.start) {
                faded = take.fades.apply(samples, frames.start);
                samples = &faded[..samples.len()];
            }
            if take.is_filtered {
                self.batch.load(self.batched.len(), &take.chains[channel], offset, samples);
                self.batched.push((slot, channel));
            } else {
                take.pour(channel, samples, offset, self.buses.input(take.bus), &self.settings);
            }
        }
        self.takes[slot as usize].move_on(count);
    }

    /// Filtered takes wait until there is one for each SIMD lane.
    fn flush_batch(&mut self) {
        self.batch.run(self.batched.len(), self.settings.quantum, self.settings.simd);
        for (lane, (slot, channel)) in self.batched.drain(..).enumerate() {
            let take = &mut self.takes[slot as usize];
            let samples =
                &self.batch.unload(lane, &mut take.chains[channel])[..self.settings.quantum];
            take.pour(channel, samples, 0, self.buses.input(take.bus), &self.settings);
        }
    }
}
