//! The reference: what every kernel computes, written plainly.

use super::{Columns, Lanes, Pass, Rows, Section};
use crate::resample::SincTable;

/// The top 24 bits, which an `f32` holds exactly, as a fraction.
pub(super) fn fraction(bits: u32) -> f32 {
    (bits >> 8) as f32 / (1 << 24) as f32
}

fn each_frame(pass: Pass, frame: impl Fn(&[f32], u32) -> f32) {
    for (index, out) in pass.out.as_flattened_mut().iter_mut().enumerate() {
        let position = pass.position + index as u64 * pass.step;
        *out = frame(&pass.source[(position >> 32) as usize..][..pass.taps], position as u32);
    }
}

pub(super) fn sinc(pass: Pass, table: &SincTable) {
    each_frame(pass, |taps, phase| {
        let between = fraction(phase << table.phase_bits());
        let mut sums = [0.0; super::LANES];
        for (group, taps) in table.row(phase).iter().zip(taps.chunks_exact(super::LANES)) {
            for (lane, sum) in sums.iter_mut().enumerate() {
                *sum += taps[lane] * (group.weights[lane] + between * group.slopes[lane]);
            }
        }
        sums.iter().sum()
    });
}

/// Catmull-Rom, between the second tap and the third.
pub(super) fn cubic(pass: Pass) {
    each_frame(pass, |taps, phase| {
        let (t, [a, b, c, d]) = (fraction(phase), [taps[0], taps[1], taps[2], taps[3]]);
        let third = 3.0 * (b - c) + (d - a);
        let second = (a - b) + (c - b) - third;
        b + 0.5 * t * ((c - a) + t * (second + t * third))
    });
}

#[inline(always)]
pub(super) fn accumulate(out: &mut [f32], input: &[f32], gain: f32, slope: f32) {
    if slope == 0.0 {
        return out.iter_mut().zip(input).for_each(|(out, input)| *out += input * gain);
    }
    for ((out, input), index) in out.iter_mut().zip(input).zip(0_i32..) {
        *out += input * (gain + slope * index as f32);
    }
}

pub(super) fn filter(section: &mut Section, frames: &mut [Lanes]) {
    section.run(frames);
}

pub(super) fn interleave(rows: &Rows, columns: &mut Columns, lanes: usize) {
    for (lane, row) in rows.iter().enumerate().take(lanes) {
        columns.iter_mut().zip(row).for_each(|(column, sample)| column[lane] = *sample);
    }
}

pub(super) fn separate(columns: &Columns, rows: &mut Rows, lanes: usize) {
    for (lane, row) in rows.iter_mut().enumerate().take(lanes) {
        row.iter_mut().zip(columns).for_each(|(sample, column)| *sample = column[lane]);
    }
}
