//! A room: three stages that smear the input into 4,096 echoes, and then a feedback delay network.
//!
//! Each stage delays sixteen rows of samples by different times, and mixes every row into every
//! other. Each delay loses what its time asks for, so the decay is a straight line from the start.
//! Nothing is modulated, and all delays in the loop are longer than a quantum, so whole rows are
//! processed at a time.

mod tuning;

use tuning::{DAMPED, MAX_PREDELAY_SECONDS, MAX_SIZE, MILLISECONDS, NETWORK, STAGES, Tuning};

use super::delay_line::DelayLine;
use super::tail::Tail;
use super::{Effect, EffectBlock};
use crate::buffer::peak_of;
use crate::kernels::{Aligned, Columns, FILTER_LANES as ROWS, Rows, Svf};
use crate::layout::{CENTRE, LFE, MAX_CHANNELS};
use crate::mixer::MixerSettings;
use crate::ramp::{Crossfade, Segment};
use crate::units::MAX_QUANTUM;

/// Each speaker plays the sum of two rows of its own, so that no two are correlated. One row alone
/// would flutter, since a quarter of it comes back after its delay. The Hadamard matrix gives the
/// rows of these pairs opposite shares of either, so that cancels. The centre and LFE have none.
const OUTPUTS: [[usize; 2]; MAX_CHANNELS] =
    [[3, 5], [6, 10], [0, 0], [0, 0], [9, 12], [1, 2], [4, 8], [7, 11]];

pub(super) struct Reverb {
    settings: MixerSettings,
    /// The first stage taps one line for the left side and one for the right. The others have a
    /// line for each row.
    lines: [Vec<DelayLine>; STAGES],
    /// The size, and the predelay in frames.
    shape: Crossfade<(f32, usize)>,
    tuning: Tuning,
    /// The low-passes of each of the `DAMPED` stages.
    damping: [Svf; 2],
    tail: Tail,
    smeared: Box<Aligned<Rows>>,
    returned: Box<Aligned<Rows>>,
    columns: Box<Aligned<Columns>>,
}

/// What the stages need to know of one quantum.
struct Pass {
    shapes: [((f32, usize), Segment); 2],
    tunings: [Tuning; 2],
    settings: MixerSettings,
}

impl Pass {
    /// Fills the rows from a stage's lines. All but the network's have had this quantum written.
    fn read(&self, stage: usize, lines: &[DelayLine], rows: &mut Rows) {
        let MixerSettings { quantum, rate, simd, .. } = self.settings;
        for (index, (row, line)) in rows.iter_mut().zip(lines.iter().cycle()).enumerate() {
            let gain = Segment::between(self.tunings.each_ref().map(|it| it.gains[stage][index]));
            row.fill(0.0);
            for ((size, predelay), share) in self.shapes {
                let frames = frames_in(MILLISECONDS[stage][index] * size, rate);
                let back = match stage {
                    0 => frames + predelay + quantum,
                    NETWORK => frames.max(quantum),
                    _ => frames + quantum,
                };
                line.add_to(&mut row[..quantum], back, gain.times(share), simd);
            }
        }
    }
}

fn frames_in(milliseconds: f32, rate: u32) -> usize {
    (milliseconds * rate as f32 / 1000.0) as usize
}

impl Reverb {
    pub fn new(settings: &MixerSettings) -> Self {
        let line = |milliseconds: f32| {
            DelayLine::new(frames_in(milliseconds, settings.rate) + settings.quantum + 1)
        };
        let mut lines =
            MILLISECONDS.map(|times| times.iter().map(|time| line(time * MAX_SIZE)).collect());
        let input_milliseconds =
            1000.0 * MAX_PREDELAY_SECONDS + MILLISECONDS[0][ROWS - 1] * MAX_SIZE;
        lines[0] = vec![line(input_milliseconds), line(input_milliseconds)];
        let longest = |lines: &Vec<DelayLine>| lines.iter().map(DelayLine::frames).max();

        Self {
            settings: *settings,
            tail: Tail::new(lines.iter().filter_map(longest).sum()),
            lines,
            shape: Crossfade::at((1.0, 0)),
            tuning: Tuning::default(),
            damping: DAMPED.map(|_| Svf { is_lowpass: [true; ROWS], ..Svf::default() }),
            smeared: Box::new(Aligned([[0.0; MAX_QUANTUM]; _])),
            returned: Box::new(Aligned([[0.0; MAX_QUANTUM]; _])),
            columns: Box::new(Aligned([[0.0; ROWS]; _])),
        }
    }

    fn begin_pass(&mut self, block: &EffectBlock) -> Pass {
        let [decay, _, damping, size] = block.lines().map(Segment::end);
        let [_, predelay, _, target_size] = block.targets();
        let predelay_frames = (predelay * self.settings.rate as f32).round() as usize;
        let shape = (target_size, predelay_frames);

        let tuning = self.tuning.retuned([decay, damping, size], self.settings.rate);
        if !self.is_ringing() {
            self.shape = Crossfade::at(shape);
            self.tuning = tuning;
        }
        Pass {
            shapes: self.shape.advance(shape, self.settings.effect_ramp_quanta()),
            tunings: [std::mem::replace(&mut self.tuning, tuning), tuning],
            settings: self.settings,
        }
    }

    /// Writes the speakers on each side into that side's line, and the centre into both.
    fn write_input(&mut self, block: &EffectBlock, pass: &Pass) {
        let MixerSettings { quantum, simd, .. } = self.settings;
        let gain = Segment::between(pass.tunings.each_ref().map(|tuning| tuning.input_gain));
        for (side, line) in self.lines[0].iter_mut().enumerate() {
            let input = &mut [0.0; MAX_QUANTUM][..quantum];
            for (channel, samples) in block.buffer.channels().enumerate() {
                let share = match channel {
                    CENTRE => std::f32::consts::FRAC_1_SQRT_2,
                    _ if channel != LFE && channel % 2 == side => 1.0,
                    _ => continue,
                };
                simd.accumulate(input, samples, share * gain.start(), share * gain.slope(quantum));
            }
            line.write(input);
        }
    }

    /// Fills `returned` with what comes round the network, or `smeared` from another stage.
    fn read(&mut self, stage: usize, pass: &Pass) {
        let MixerSettings { quantum, simd, .. } = self.settings;
        let rows = if stage == NETWORK { &mut self.returned.0 } else { &mut self.smeared.0 };
        pass.read(stage, &self.lines[stage], rows);

        let Some(index) = DAMPED.iter().position(|&own| own == stage) else { return };
        let damping = &mut self.damping[index];
        damping.start_cutoff = pass.tunings[0].cutoffs[index];
        damping.end_cutoff = pass.tunings[1].cutoffs[index];
        simd.interleave(rows, &mut self.columns.0, ROWS);
        simd.filter(damping, &mut self.columns.0[..quantum]);
        simd.deinterleave(&self.columns.0, rows, ROWS);
    }

    fn write(&mut self, stage: usize) {
        for (line, row) in self.lines[stage].iter_mut().zip(&self.smeared.0) {
            line.write(&row[..self.settings.quantum]);
        }
    }
}

impl Effect for Reverb {
    fn process(&mut self, block: &mut EffectBlock) {
        let MixerSettings { quantum, simd, .. } = self.settings;
        let pass = self.begin_pass(block);
        let input_peak = block.buffer.peak();
        self.write_input(block, &pass);
        self.read(NETWORK, &pass);

        for stage in 0..NETWORK {
            self.read(stage, &pass);
            // The last stage and the network share their mix.
            if stage + 1 == NETWORK {
                let smeared = self.smeared.0.as_flattened_mut();
                simd.accumulate(smeared, self.returned.0.as_flattened(), 1.0, 0.0);
            }
            simd.hadamard(&mut self.smeared.0);
            self.write(stage + 1);
        }

        // In surround, all speakers but the centre and the LFE share the power of a stereo pair.
        let speakers = block.buffer.channels().len();
        let share = if speakers > 2 { (2.0 / (speakers - 2) as f32).sqrt() } else { 1.0 };
        let gain = share * std::f32::consts::FRAC_1_SQRT_2;
        block.buffer.clear();
        for (speaker, (samples, rows)) in block.channels_mut().zip(OUTPUTS).enumerate() {
            if speaker != CENTRE && speaker != LFE {
                for row in rows {
                    simd.accumulate(samples, &self.smeared.0[row], gain, 0.0);
                }
            }
        }
        self.tail.advance(input_peak.max(peak_of(&self.smeared.0[0][..quantum])), quantum);
    }

    fn is_ringing(&self) -> bool {
        self.tail.is_ringing()
    }

    fn reset(&mut self) {
        for line in self.lines.iter_mut().flatten() {
            line.clear();
        }
        for damping in &mut self.damping {
            damping.state = Default::default();
        }
        self.tail.end();
    }
}
