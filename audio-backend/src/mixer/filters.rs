//! Butterworth low-passes and high-passes of 12 dB an octave, sixteen channels side by side.
//!
//! They are state-variable filters, which stay quiet and stable while their cutoffs move.

use crate::MAX_QUANTUM;
use crate::kernels::{self, Aligned, Columns, FILTER_LANES, Rows, Simd};

const SECTIONS: usize = 4;

/// Two low-passes and two high-passes, for one channel.
#[derive(Clone, Copy, Default)]
pub(super) struct Chain {
    sections: [Section; SECTIONS],
    hertz: [f32; SECTIONS],
    /// Quanta until the cutoffs are their targets.
    ramp_left: u32,
}

/// Cutoffs are held as the tangent that the filter works with, and 0 is none.
#[derive(Clone, Copy, Default)]
struct Section {
    cutoff: f32,
    target: f32,
    state: [f32; 2],
}

impl Chain {
    pub fn tune(&mut self, hertz: [f32; SECTIONS], rate: u32, ramp_quanta: u32) {
        if std::mem::replace(&mut self.hertz, hertz) == hertz && ramp_quanta > 0 {
            return;
        }
        for (section, hertz) in self.sections.iter_mut().zip(hertz) {
            let target = if hertz > 0.0 {
                libm::tanf(std::f32::consts::PI * (hertz.max(1.0) / rate as f32).min(0.49))
            } else {
                0.0
            };
            if target != section.target {
                (section.target, self.ramp_left) = (target, ramp_quanta);
            }
            if ramp_quanta == 0 || section.cutoff == 0.0 || target == 0.0 {
                section.cutoff = target;
            }
        }
    }

    pub fn is_on(&self) -> bool {
        self.sections.iter().any(|section| section.cutoff > 0.0)
    }

    pub fn rings(&self) -> bool {
        self.sections.iter().flat_map(|section| section.state).any(|state| state.abs() > 1e-6)
    }
}

pub(super) struct Batch {
    rows: Box<Aligned<Rows>>,
    columns: Box<Aligned<Columns>>,
    chains: [Chain; FILTER_LANES],
}

impl Default for Batch {
    fn default() -> Self {
        Self {
            rows: Box::new(Aligned([[0.0; MAX_QUANTUM]; _])),
            columns: Box::new(Aligned([[0.0; FILTER_LANES]; _])),
            chains: Default::default(),
        }
    }
}

impl Batch {
    /// The lane is silent before `offset` and after the samples.
    pub fn load(&mut self, lane: usize, chain: &Chain, offset: usize, samples: &[f32]) {
        let row = &mut self.rows.0[lane];
        if samples.len() < MAX_QUANTUM {
            row.fill(0.0);
        }
        row[offset..][..samples.len()].copy_from_slice(samples);
        self.chains[lane] = *chain;
    }

    pub fn unload(&self, lane: usize, chain: &mut Chain) -> &[f32; MAX_QUANTUM] {
        *chain = self.chains[lane];
        &self.rows.0[lane]
    }

    pub fn run(&mut self, lanes: usize, frames: usize, simd: Simd) {
        if lanes == 0 {
            return;
        }
        simd.interleave(&self.rows.0, &mut self.columns.0, lanes);
        for index in 0..SECTIONS {
            if self.chains[..lanes].iter().any(|chain| chain.sections[index].cutoff > 0.0) {
                self.run_section(index, lanes, frames, simd);
            }
        }
        simd.deinterleave(&self.columns.0, &mut self.rows.0, lanes);
        self.chains
            .iter_mut()
            .for_each(|chain| chain.ramp_left = chain.ramp_left.saturating_sub(1));
    }

    fn run_section(&mut self, index: usize, lanes: usize, frames: usize, simd: Simd) {
        // The lanes that are not in use become low-passes at 0 Hz, and so silence.
        let mut all = kernels::Svf { is_lowpass: [true; FILTER_LANES], ..Default::default() };
        for (lane, chain) in self.chains[..lanes].iter().enumerate() {
            let Section { cutoff, target, state } = chain.sections[index];
            // A sweep moves in octaves from quantum to quantum, and straight within one.
            let reached = match chain.ramp_left {
                left @ 2.. if cutoff != target => {
                    cutoff * libm::powf(target / cutoff, 1.0 / left as f32)
                }
                _ => target,
            };
            (all.start_cutoff[lane], all.end_cutoff[lane]) = (cutoff, reached);
            [all.state[0][lane], all.state[1][lane]] = if cutoff > 0.0 { state } else { [0.0; 2] };
            all.is_lowpass[lane] = index < 2 && cutoff > 0.0;
        }
        simd.filter(&mut all, &mut self.columns.0[..frames]);
        for (lane, chain) in self.chains[..lanes].iter_mut().enumerate() {
            let section = &mut chain.sections[index];
            (section.cutoff, section.state) =
                (all.end_cutoff[lane], [all.state[0][lane], all.state[1][lane]]);
        }
    }
}
