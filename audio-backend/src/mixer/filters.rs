//! Butterworth low-passes and high-passes of 12 dB an octave, run for sixteen channels at once.
//!
//! They are state-variable filters, which stay quiet and stable while their cutoffs move.

use std::f32::consts::PI;

use crate::kernels::{Aligned, Columns, FILTER_LANES, Rows, Simd, Svf};
use crate::units::MAX_QUANTUM;

/// A chain has two low-passes and then two high-passes.
const LOWPASSES: usize = 2;
const FILTERS: usize = 4;
/// A filter whose state is below this has rung out.
const SILENT_STATE: f32 = 1e-6;

/// The cutoffs and state of one channel's filters. A [`FilterBatch`] runs them.
#[derive(Clone, Copy, Default)]
pub(super) struct FilterChain {
    filters: [Filter; FILTERS],
    /// The cutoffs as they were last set, kept so that setting them again costs nothing.
    hertz: [f32; FILTERS],
    /// The quanta until the cutoffs reach their targets.
    ramp_quanta_left: u32,
}

/// Cutoffs are held as the tangent that the filter works with. 0 means that the filter is off.
#[derive(Clone, Copy, Default)]
struct Filter {
    cutoff: f32,
    target: f32,
    state: [f32; 2],
}

impl Filter {
    fn is_on(&self) -> bool {
        self.cutoff > 0.0
    }

    /// The cutoff at the end of this quantum. A sweep moves in octaves from quantum to quantum, and
    /// in a straight line within one.
    fn next_cutoff(&self, quanta_left: u32) -> f32 {
        if quanta_left < 2 || self.cutoff == self.target {
            return self.target;
        }
        self.cutoff * libm::powf(self.target / self.cutoff, 1.0 / quanta_left as f32)
    }
}

/// Converts hertz to the tangent that the filter works with, and keeps it below Nyquist.
fn prewarp(hertz: f32, rate: u32) -> f32 {
    if hertz > 0.0 { libm::tanf(PI * (hertz.max(1.0) / rate as f32).min(0.49)) } else { 0.0 }
}

impl FilterChain {
    /// Sweeps to new cutoffs. A filter that is turned on or off jumps instead.
    pub fn set_cutoffs(&mut self, hertz: [f32; FILTERS], rate: u32, ramp_quanta: u32) {
        if hertz == self.hertz && ramp_quanta > 0 {
            return;
        }
        self.hertz = hertz;

        for (filter, hertz) in self.filters.iter_mut().zip(hertz) {
            let target = prewarp(hertz, rate);
            if target != filter.target {
                filter.target = target;
                self.ramp_quanta_left = ramp_quanta;
            }
            if ramp_quanta == 0 || filter.cutoff == 0.0 || target == 0.0 {
                filter.cutoff = target;
            }
        }
    }

    /// Takes over another chain's cutoffs and sweep, and keeps its own state.
    pub fn follow(&mut self, other: &Self) {
        let states = self.filters.map(|filter| filter.state);
        *self = *other;
        for (filter, state) in self.filters.iter_mut().zip(states) {
            filter.state = state;
        }
    }

    pub fn is_on(&self) -> bool {
        self.filters.iter().any(Filter::is_on)
    }

    /// Whether the chain would still give output if its input were silent.
    pub fn is_ringing(&self) -> bool {
        self.filters.iter().flat_map(|filter| filter.state).any(|state| state.abs() > SILENT_STATE)
    }
}

/// Runs up to sixteen chains side by side, one in each SIMD lane: load each, run, and unload each.
pub(super) struct FilterBatch {
    rows: Box<Aligned<Rows>>,
    columns: Box<Aligned<Columns>>,
    chains: [FilterChain; FILTER_LANES],
}

impl Default for FilterBatch {
    fn default() -> Self {
        Self {
            rows: Box::new(Aligned([[0.0; MAX_QUANTUM]; _])),
            columns: Box::new(Aligned([[0.0; FILTER_LANES]; _])),
            chains: Default::default(),
        }
    }
}

impl FilterBatch {
    /// Copies a chain and its input into a lane. The input is silent before `offset` and after the
    /// samples.
    pub fn load(&mut self, lane: usize, chain: &FilterChain, offset: usize, samples: &[f32]) {
        let row = &mut self.rows.0[lane];
        if samples.len() < MAX_QUANTUM {
            row.fill(0.0);
        }
        row[offset..][..samples.len()].copy_from_slice(samples);
        self.chains[lane] = *chain;
    }

    /// Copies a lane's new state back to its chain, and returns the lane's output.
    pub fn unload(&self, lane: usize, chain: &mut FilterChain) -> &[f32; MAX_QUANTUM] {
        *chain = self.chains[lane];
        &self.rows.0[lane]
    }

    /// Filters the first `lanes` lanes.
    pub fn run(&mut self, lanes: usize, frames: usize, simd: Simd) {
        if lanes == 0 {
            return;
        }

        simd.interleave(&self.rows.0, &mut self.columns.0, lanes);
        for index in 0..FILTERS {
            if self.chains[..lanes].iter().any(|chain| chain.filters[index].is_on()) {
                self.run_filter(index, lanes, frames, simd);
            }
        }
        simd.deinterleave(&self.columns.0, &mut self.rows.0, lanes);

        for chain in &mut self.chains {
            chain.ramp_quanta_left = chain.ramp_quanta_left.saturating_sub(1);
        }
    }

    /// Runs the filter at `index` of every chain.
    fn run_filter(&mut self, index: usize, lanes: usize, frames: usize, simd: Simd) {
        // The lanes that are not in use become low-passes at 0 Hz, which give silence.
        let mut svf = Svf { is_lowpass: [true; FILTER_LANES], ..Svf::default() };
        for (lane, chain) in self.chains[..lanes].iter().enumerate() {
            let filter = &chain.filters[index];
            let state = if filter.is_on() { filter.state } else { [0.0; 2] };
            svf.start_cutoff[lane] = filter.cutoff;
            svf.end_cutoff[lane] = filter.next_cutoff(chain.ramp_quanta_left);
            svf.state[0][lane] = state[0];
            svf.state[1][lane] = state[1];
            // A filter that is off runs as a high-pass at 0 Hz, which lets everything through.
            svf.is_lowpass[lane] = index < LOWPASSES && filter.is_on();
        }

        simd.filter(&mut svf, &mut self.columns.0[..frames]);

        for (lane, chain) in self.chains[..lanes].iter_mut().enumerate() {
            let filter = &mut chain.filters[index];
            filter.cutoff = svf.end_cutoff[lane];
            filter.state = [svf.state[0][lane], svf.state[1][lane]];
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The peak of a 1 kHz sine after each of these chains, which run in one batch.
    fn settled_peaks<const COUNT: usize>(cutoffs: [[f32; FILTERS]; COUNT]) -> [f32; COUNT] {
        // The quantum holds two whole cycles, so repeating it gives a steady tone.
        let sine: Vec<f32> = (0..96).map(|frame| (frame as f32 * PI / 24.0).sin()).collect();
        let mut chains = [FilterChain::default(); COUNT];
        for (chain, hertz) in chains.iter_mut().zip(cutoffs) {
            chain.set_cutoffs(hertz, 48_000, 0);
        }

        let mut batch = FilterBatch::default();
        let mut peaks = [0.0; COUNT];
        for _ in 0..50 {
            for (lane, chain) in chains.iter().enumerate() {
                batch.load(lane, chain, 0, &sine);
            }
            batch.run(COUNT, sine.len(), Simd::best());
            for (lane, chain) in chains.iter_mut().enumerate() {
                let output = &batch.unload(lane, chain)[..sine.len()];
                peaks[lane] = output.iter().copied().fold(0.0, f32::max);
            }
        }
        peaks
    }

    #[test]
    fn each_lane_has_its_own_butterworth_response() {
        let peaks = settled_peaks([
            [0.0, 0.0, 0.0, 0.0],
            [1000.0, 0.0, 0.0, 0.0],
            [1000.0, 1000.0, 0.0, 0.0],
            [0.0, 0.0, 1000.0, 0.0],
            [250.0, 0.0, 0.0, 0.0],
        ]);
        let half_power = std::f32::consts::FRAC_1_SQRT_2;
        let expected = [1.0, half_power, 0.5, half_power, 1.0 / 16.0];
        for (peak, expected) in peaks.into_iter().zip(expected) {
            assert!((peak / expected - 1.0).abs() < 0.01, "{peaks:?}");
        }
    }
}
