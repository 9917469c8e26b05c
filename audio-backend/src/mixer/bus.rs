//! One bus: its buffer, and the filters, reverb send, width and gain that it applies in that order.

use super::buffer::PlanarBuffer;
use super::filters::{FilterBatch, FilterChain};
use super::meter::Meter;
use super::ramp::{Ramp, Segment};
use super::reverb::Reverb;
use super::settings::{BusMix, MixerSettings};
use crate::kernels::Simd;
use crate::layout::{LFE, MAX_CHANNELS};
use crate::units::MAX_QUANTUM;

pub(super) struct Bus {
    buffer: PlanarBuffer,
    /// Whether anything has reached the bus in this quantum. If not, `buffer` is stale.
    has_input: bool,
    /// Whether `buffer` holds the output of the latest quantum that was processed.
    has_output: bool,
    gain: Ramp,
    send: Ramp,
    width: Ramp,
    /// The bus's own gain in this quantum.
    own_gain: Segment,
    /// Its own gain times those of its ancestors below the master. The send is scaled by this,
    /// because the reverb returns straight to the master.
    path_gain: Segment,
    filters: [FilterChain; MAX_CHANNELS],
    meter: Meter,
}

impl Bus {
    pub fn new(settings: &MixerSettings) -> Self {
        Self {
            buffer: PlanarBuffer::new(settings.layout.mixed_channels(), settings.quantum),
            has_input: false,
            has_output: false,
            gain: Ramp::default(),
            send: Ramp::default(),
            width: Ramp::default(),
            own_gain: Segment::ONE,
            path_gain: Segment::ONE,
            filters: Default::default(),
            meter: Meter::default(),
        }
    }

    pub fn meter(&self) -> Meter {
        self.meter
    }

    pub fn path_gain(&self) -> Segment {
        self.path_gain
    }

    /// Ramps to a new mix. A silent bus has nothing that could click, so it jumps there.
    pub fn adjust(&mut self, mix: BusMix, settings: &MixerSettings) {
        let quanta = if self.has_output { settings.ramp_quanta() } else { 0 };
        self.gain.set_target(mix.gain, quanta);
        self.send.set_target(mix.send, quanta);
        self.width.set_target(mix.width, quanta);
        for chain in &mut self.filters {
            chain.set_cutoffs([mix.lowpass, 0.0, mix.highpass, 0.0], settings.rate, quanta);
        }
    }

    /// The buffer to add to. The first call in a quantum clears it, so a silent bus costs nothing.
    #[inline]
    pub fn input(&mut self) -> &mut PlanarBuffer {
        if !self.has_input {
            self.has_input = true;
            self.buffer.clear();
        }
        &mut self.buffer
    }

    /// The bus's output after [`Self::process`], or `None` if it is silent.
    pub fn output(&self) -> Option<&PlanarBuffer> {
        self.has_output.then_some(&self.buffer)
    }

    /// Works out this quantum's gains. The master has no parent, and its path gain stays 1.
    pub fn advance_gain(&mut self, parent_path_gain: Option<Segment>) {
        self.own_gain = self.gain.advance();
        if let Some(parent) = parent_path_gain {
            self.path_gain = parent.times(self.own_gain);
        }
    }

    /// Turns this quantum's input into the bus's output.
    pub fn process(
        &mut self,
        is_master: bool,
        reverb: &mut Reverb,
        batch: &mut FilterBatch,
        settings: &MixerSettings,
    ) {
        // A tail goes on after the input has stopped.
        if self.filters.iter().any(FilterChain::is_ringing) || (is_master && reverb.is_ringing()) {
            self.input();
        }
        let send = self.send.advance();
        let width = self.width.advance();
        self.has_output = self.has_input;
        self.has_input = false;
        if !self.has_output {
            return;
        }

        let send = send.times(self.path_gain);
        if is_master {
            // The master's filters and gain apply to the reverb too, so it returns before them.
            reverb.add_input(&self.buffer, send);
            reverb.mix_into(&mut self.buffer);
            self.apply_filters(batch, settings.simd);
        } else {
            self.apply_filters(batch, settings.simd);
            reverb.add_input(&self.buffer, send);
        }
        if width != Segment::ONE {
            self.apply_width(width);
        }
        if self.own_gain != Segment::ONE {
            self.apply_gain();
        }
    }

    /// Measures the output. `decay` is from [`Meter::decay_per_quantum`].
    pub fn update_meter(&mut self, decay: f32) {
        let output = self.has_output.then_some(&self.buffer);
        self.meter.update(output, decay);
    }

    /// Adds the output, if there is any, to the parent's input.
    pub fn mix_into(&self, parent: &mut Self, simd: Simd) {
        let Some(output) = self.output() else { return };
        for (out, samples) in parent.input().channels_mut().zip(output.channels()) {
            simd.accumulate(out, samples, 1.0, 0.0);
        }
    }

    fn apply_filters(&mut self, batch: &mut FilterBatch, simd: Simd) {
        // All channels have the same cutoffs.
        if !self.filters[0].is_on() {
            return;
        }
        let frames = self.buffer.frames();

        for (lane, samples) in self.buffer.channels().enumerate() {
            batch.load(lane, &self.filters[lane], 0, samples);
        }
        batch.run(self.buffer.channels().len(), frames, simd);
        for (lane, samples) in self.buffer.channels_mut().enumerate() {
            samples.copy_from_slice(&batch.unload(lane, &mut self.filters[lane])[..frames]);
        }
    }

    /// Crossfades toward a mono sum in the two front speakers. A centred take stays as it is.
    fn apply_width(&mut self, width: Segment) {
        let mut mono = [0.0; MAX_QUANTUM];
        for (channel, samples) in self.buffer.channels().enumerate() {
            if channel == LFE {
                continue;
            }
            for (sum, sample) in mono.iter_mut().zip(samples) {
                *sum += 0.5 * sample;
            }
        }

        let frames = self.buffer.frames();
        for (channel, samples) in self.buffer.channels_mut().enumerate() {
            let is_front = channel < 2;
            for ((sample, mono), width) in samples.iter_mut().zip(mono).zip(width.values(frames)) {
                let from_mono = if is_front { mono * (1.0 - width) } else { 0.0 };
                *sample = *sample * width + from_mono;
            }
        }
    }

    fn apply_gain(&mut self) {
        let frames = self.buffer.frames();
        for samples in self.buffer.channels_mut() {
            for (sample, gain) in samples.iter_mut().zip(self.own_gain.values(frames)) {
                *sample *= gain;
            }
        }
    }
}
