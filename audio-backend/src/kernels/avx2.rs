use std::arch::x86_64::*;

use super::{LANES, Pass, scalar};
use crate::resample::SincTable;

/// Samples ahead of the playhead to fetch: about what the next quantum will read.
const PREFETCH: usize = 160;

/// Exists only on a processor with AVX2 and FMA.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Avx2(());

impl Avx2 {
    pub fn detect() -> Option<Self> {
        (is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma")).then_some(Self(()))
    }

    pub fn sinc(self, pass: Pass, table: &SincTable) {
        if pass.taps != table.taps() {
            return;
        }
        // SAFETY: `self` proves the features, and the pass has the table's taps.
        unsafe {
            // Nearly every take uses 16 taps and 64 phases, and unrolling for them doubles the speed.
            match (table.taps(), table.phase_bits()) {
                (16, 6) => sinc::<true>(pass, table),
                _ => sinc::<false>(pass, table),
            }
        }
    }

    pub fn cubic(self, pass: Pass) {
        if pass.taps == super::CUBIC_TAPS {
            // SAFETY: `self` proves the features, and the pass has four taps.
            unsafe { cubic(pass) }
        }
    }

    pub fn accumulate(self, out: &mut [f32], input: &[f32], gain: f32, slope: f32) {
        // SAFETY: `self` proves the features.
        unsafe { accumulate(out, input, gain, slope) }
    }
}

/// The fractions of eight positions in a row, after their top `skipped` bits.
#[inline]
#[target_feature(enable = "avx2,fma")]
fn fractions(position: u64, step: u64, skipped: u32) -> __m256 {
    let offsets =
        _mm256_mullo_epi32(_mm256_set1_epi32(step as i32), _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7));
    let phases = _mm256_add_epi32(_mm256_set1_epi32(position as i32), offsets);
    let bits = _mm256_srli_epi32::<8>(_mm256_sll_epi32(phases, _mm_cvtsi32_si128(skipped as i32)));
    _mm256_mul_ps(_mm256_cvtepi32_ps(bits), _mm256_set1_ps(1.0 / (1 << 24) as f32))
}

#[inline]
#[target_feature(enable = "avx2,fma")]
fn load(lanes: &[f32; LANES]) -> __m256 {
    // SAFETY: the array is as long as the vector.
    unsafe { _mm256_loadu_ps(lanes.as_ptr()) }
}

#[inline]
#[target_feature(enable = "avx2,fma")]
fn store(lanes: &mut [f32; LANES], vector: __m256) {
    // SAFETY: the array is as long as the vector.
    unsafe { _mm256_storeu_ps(lanes.as_mut_ptr(), vector) }
}

/// Lane `n` of the result is the sum of the lanes of `sums[n]`.
#[inline]
#[target_feature(enable = "avx2,fma")]
fn sum_across(sums: [__m256; LANES]) -> __m256 {
    let pair = |a, b| _mm256_add_ps(_mm256_unpacklo_ps(a, b), _mm256_unpackhi_ps(a, b));
    let quad =
        |a, b| _mm256_add_ps(_mm256_shuffle_ps::<0b0100_1110>(a, b), _mm256_blend_ps::<0b1100_1100>(a, b));
    let low = quad(pair(sums[0], sums[1]), pair(sums[2], sums[3]));
    let high = quad(pair(sums[4], sums[5]), pair(sums[6], sums[7]));
    _mm256_add_ps(_mm256_permute2f128_ps::<0x21>(low, high), _mm256_blend_ps::<0xF0>(low, high))
}

/// # Safety
/// The pass must have the table's taps, and with `USUAL` those must be 16, with 6 bits of phase.
#[target_feature(enable = "avx2,fma")]
unsafe fn sinc<const USUAL: bool>(pass: Pass, table: &SincTable) {
    let (groups, phase_bits) = if USUAL { (2, 6) } else { (table.taps() / LANES, table.phase_bits()) };
    let (source, rows, mut position) = (pass.source.as_ptr(), table.groups().as_ptr(), pass.position);
    for out in pass.out {
        _mm_prefetch::<_MM_HINT_T0>(source.wrapping_add((position >> 32) as usize + PREFETCH).cast());
        let mut between = [0.0; LANES];
        store(&mut between, fractions(position, pass.step, phase_bits));
        let mut sums = [_mm256_setzero_ps(); LANES];
        for (sum, between) in sums.iter_mut().zip(between) {
            let (first, row) = ((position >> 32) as usize, (position as u32 >> (32 - phase_bits)) as usize);
            for index in 0..groups {
                // SAFETY: `Pass::new` checked the last frame's taps, and earlier frames read earlier. The
                // table has `groups` groups for each of its `1 << phase_bits` rows.
                let (taps, group) = unsafe {
                    (_mm256_loadu_ps(source.add(first + index * LANES)), &*rows.add(row * groups + index))
                };
                let weights =
                    _mm256_fmadd_ps(_mm256_set1_ps(between), load(&group.slopes), load(&group.weights));
                *sum = if index == 0 {
                    _mm256_mul_ps(taps, weights)
                } else {
                    _mm256_fmadd_ps(taps, weights, *sum)
                };
            }
            position = position.wrapping_add(pass.step);
        }
        store(out, sum_across(sums));
    }
}

/// # Safety
/// The pass must have four taps.
#[target_feature(enable = "avx2,fma")]
unsafe fn cubic(pass: Pass) {
    let (source, mut position) = (pass.source.as_ptr(), pass.position);
    for out in pass.out {
        _mm_prefetch::<_MM_HINT_T0>(source.wrapping_add((position >> 32) as usize + PREFETCH).cast());
        let taps_of = |frame: u64| source.wrapping_add(((position + frame * pass.step) >> 32) as usize);
        // SAFETY: `Pass::new` checked the last frame's four taps, and earlier frames read earlier.
        let [p, q, r, s] =
            [0, 1, 2, 3].map(|frame| unsafe { _mm256_loadu2_m128(taps_of(frame + 4), taps_of(frame)) });
        let (early, late) = (_mm256_unpacklo_ps(p, q), _mm256_unpackhi_ps(p, q));
        let (next_early, next_late) = (_mm256_unpacklo_ps(r, s), _mm256_unpackhi_ps(r, s));
        let (a, b) =
            (_mm256_shuffle_ps::<0x44>(early, next_early), _mm256_shuffle_ps::<0xEE>(early, next_early));
        let (c, d) = (_mm256_shuffle_ps::<0x44>(late, next_late), _mm256_shuffle_ps::<0xEE>(late, next_late));

        let t = fractions(position, pass.step, 0);
        let third = _mm256_fmadd_ps(_mm256_set1_ps(3.0), _mm256_sub_ps(b, c), _mm256_sub_ps(d, a));
        let second = _mm256_sub_ps(_mm256_add_ps(_mm256_sub_ps(a, b), _mm256_sub_ps(c, b)), third);
        let sum = _mm256_fmadd_ps(t, _mm256_fmadd_ps(t, third, second), _mm256_sub_ps(c, a));
        store(out, _mm256_fmadd_ps(_mm256_mul_ps(t, _mm256_set1_ps(0.5)), sum, b));
        position = position.wrapping_add(pass.step.wrapping_mul(LANES as u64));
    }
}

#[target_feature(enable = "avx2,fma")]
fn accumulate(out: &mut [f32], input: &[f32], gain: f32, slope: f32) {
    let length = out.len().min(input.len());
    let ((outs, out_rest), (inputs, input_rest)) =
        (out[..length].as_chunks_mut(), input[..length].as_chunks());
    let mut index = _mm256_setr_ps(0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0);
    for (out, input) in outs.iter_mut().zip(inputs) {
        let gains = _mm256_fmadd_ps(_mm256_set1_ps(slope), index, _mm256_set1_ps(gain));
        store(out, _mm256_fmadd_ps(load(input), gains, load(out)));
        index = _mm256_add_ps(index, _mm256_set1_ps(LANES as f32));
    }
    scalar::accumulate(out_rest, input_rest, gain + slope * (inputs.len() * LANES) as f32, slope);
}
