//! The audio thread's side: takes the game's calls, runs the machine, and mixes.

mod calls;
mod outlet;

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::time::{Duration, Instant};

use spirant_audio::{Frame, Layout, Limiter, Mixer, MixerSettings, MixerSwap};
use spirant_vm::{Change, Line, Machine, MachineSettings};

use crate::catalogue::Catalogue;
use crate::protocol::{AudioEnds, Batch};
use crate::status::SharedMeter;
use crate::{Quality, Settings, Status};
use outlet::Outlet;

/// Makes the audio of an [`Engine`](crate::Engine). Drop it off the audio thread, since that frees memory.
pub struct Renderer {
    catalogue: Arc<Catalogue>,
    meters: Arc<[SharedMeter]>,
    machine: Machine,
    outlet: Outlet,
    /// Batches whose frame has not come, the earliest first.
    waiting: VecDeque<Batch>,
    late_updates: u64,
    quantum: usize,
    pub(crate) layout: Layout,
    limiter: Limiter,
    /// The limiter's frames that the host has not had yet.
    ready: std::ops::Range<usize>,
    latency: Option<Duration>,
}

impl Renderer {
    /// It has no audio until [`Self::fit`].
    pub(crate) fn new(catalogue: Arc<Catalogue>, settings: &Settings, ends: AudioEnds) -> Self {
        let (capacities, quantum) = (settings.capacities, settings.quantum());
        let takes = 2 * capacities.voices.max(capacities.audible_takes);
        let machine = MachineSettings {
            rate: settings.rate,
            quantum,
            seed: settings.seed,
            emitters: capacities.emitters,
            voices: capacities.voices,
            takes,
            audible: capacities.audible_takes,
            watches: 4 * capacities.voices + 64,
            glides: 4 * capacities.emitters + 1024,
            history: 16 * capacities.emitters + 4096,
            frame_bytes: 2048 * capacities.voices + (4 << 20),
            budget: capacities.instructions,
            lazy_memory: settings.offline,
            coverage: settings.observed.coverage,
            reports_cuts: settings.observed.cuts,
        };
        let quality = match settings.quality {
            Quality::High => spirant_audio::Quality::High,
            Quality::Fast => spirant_audio::Quality::Fast,
        };
        let mixer = MixerSettings {
            rate: settings.rate,
            quantum: quantum as usize,
            quality,
            simd: settings.simd(),
            layout: settings.layout.inner(),
            // A take that has ended or is fading out shares its time with the one that follows it.
            takes: 3 * capacities.audible_takes + 2 * quantum as usize,
            streams: capacities.streams,
        };
        Self {
            machine: Machine::new(catalogue.program.clone(), machine),
            waiting: VecDeque::with_capacity(ends.batches.buffer().capacity()),
            outlet: Outlet::new(Mixer::new(mixer), takes, ends, settings.offline),
            late_updates: 0,
            quantum: quantum as usize,
            layout: mixer.layout,
            limiter: Limiter::new(settings.rate, quantum as usize, mixer.layout),
            ready: 0..0,
            latency: None,
            meters: Arc::new([]),
            catalogue,
        }
    }

    pub(crate) fn fit(&mut self, mut fitting: MixerSwap, meters: Arc<[SharedMeter]>) {
        self.outlet.mixer.swap(&mut fitting);
        self.meters = meters;
    }

    pub(crate) fn settings(&self) -> (MachineSettings, MixerSettings) {
        (self.machine.settings(), self.outlet.mixer.settings())
    }

    /// The frames that it can give before scripts run again.
    #[cfg(feature = "compiler")]
    pub(crate) fn frames_ready(&self) -> usize {
        self.ready.len()
    }

    /// Fills a buffer of any length with the next frames, each with a sample for every channel of the
    /// [`Layout`](crate::Layout). It never allocates, frees, locks, does I/O or panics.
    pub fn render(&mut self, samples: &mut [f32]) {
        samples.fill(0.0);
        let channels = self.layout.channels();
        match channels {
            2 => self.render_into(samples.as_chunks_mut().0.iter_mut(), |out, frame| {
                *out = [frame[0], frame[1]]
            }),
            _ => self.render_into(samples.chunks_exact_mut(channels), |out, frame| {
                out.copy_from_slice(&frame[..channels])
            }),
        };
    }

    /// False until the world has begun. Nothing is written then, and no time passes.
    pub(crate) fn render_into<T>(
        &mut self,
        mut frames: impl ExactSizeIterator<Item = T>,
        write: impl Fn(T, &Frame),
    ) -> bool {
        if !self.outlet.ends.shared.has_begun.load(Acquire) {
            return false;
        }
        self.outlet.ends.shared.clock.deliver(frames.len(), self.latency);
        while frames.len() > 0 {
            if self.ready.is_empty() {
                self.render_quantum();
            }
            let count = frames.len().min(self.ready.len());
            self.limiter.frames()[self.ready.start..][..count]
                .iter()
                .zip(&mut frames)
                .for_each(|(frame, out)| write(out, frame));
            self.ready.start += count;
        }
        true
    }

    /// How long after a call to [`render`](Self::render) its first frame is heard. With it,
    /// [`Event::seconds_until_heard`](crate::Event::seconds_until_heard) follows the wall clock; without,
    /// it counts a frame as heard once it has been rendered.
    pub fn set_latency(&mut self, latency: Duration) {
        self.latency = Some(latency);
    }

    #[cfg(feature = "compiler")]
    pub(crate) fn coverage(&self) -> impl Iterator<Item = bool> {
        self.machine.coverage()
    }

    fn render_quantum(&mut self) {
        let began = self.outlet.tap.is_some().then(Instant::now);
        let end = self.machine.now() + self.quantum as u64;
        self.receive_batches();
        while self.machine.now() < end {
            let next = self.apply_due_batches();
            self.machine.run_until(next.min(end), &mut self.outlet);
        }
        self.ready = self.limiter.push(self.outlet.mixer.render());
        self.report();
        if let Some(spent) = began.map(|began| began.elapsed().as_nanos() as u64) {
            let [all, longest] = &self.outlet.ends.shared.busy;
            all.fetch_add(spent, Relaxed);
            longest.fetch_max(spent, Relaxed);
        }
    }

    fn report(&mut self) {
        self.outlet.report_loss();
        // What does not fit stays with the machine, which gives each slot's newest value later.
        while !self.outlet.ends.changes.is_full()
            && let Some(mut change) = self.machine.next_change()
        {
            if self.catalogue.slot_holds_emitter(change.emitter.is_none(), change.slot) {
                change = Change {
                    line: Line::flat(self.machine.export_emitter(change.line.to)),
                    ..change
                };
            }
            _ = self.outlet.ends.changes.push(change);
        }
        let (counters, shared) = (self.machine.counters(), &self.outlet.ends.shared);
        shared.status.store(&Status {
            voices: self.machine.voice_count() as u64,
            takes: self.machine.take_count() as u64,
            mixed_takes: self.outlet.mixer.sounding() as u64,
            virtual_takes: self.machine.virtual_take_count() as u64,
            starved_frames: self.outlet.mixer.starved_frames(),
            refused_emitters: counters.refused_emitters,
            refused_voices: counters.refused_voices,
            refused_takes: counters.refused_takes,
            unmixed_takes: self.outlet.unmixed_takes,
            skipped_glides: counters.skipped_glides,
            lost_cues: counters.lost_cues,
            forgotten_history: counters.forgotten_history,
            overloaded_quanta: counters.overloaded_quanta,
            lost_events: self.outlet.lost_events,
            late_updates: self.late_updates,
            ..Status::default()
        });
        self.meters
            .iter()
            .zip(self.outlet.mixer.meters())
            .for_each(|(shared, meter)| shared.store(meter.peak, meter.rms));
        shared.frame.store(self.machine.now(), Release);
    }
}

impl std::fmt::Debug for Renderer {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("Renderer").field("frame", &self.machine.now()).finish_non_exhaustive()
    }
}
