use std::arch::x86_64::*;

use super::{Columns, LANES, Lanes, Pass, Rows, Section, scalar};
use crate::resample::{ONE, SincTable};

/// Samples ahead of the playhead to fetch: about what the next quantum will read.
pub(super) const PREFETCH: usize = 160;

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
            unsafe {
                match pass.step {
                    ..=ONE => cubic_near_one::<false>(pass),
                    step if step <= ONE + ONE / 7 => cubic_near_one::<true>(pass),
                    _ => cubic(pass),
                }
            }
        }
    }

    pub fn accumulate(self, out: &mut [f32], input: &[f32], gain: f32, slope: f32) {
        // SAFETY: `self` proves the features.
        unsafe { accumulate(out, input, gain, slope) }
    }

    pub fn filter(self, section: &mut Section, frames: &mut [Lanes]) {
        // SAFETY: `self` proves the features.
        unsafe { filter(section, frames) }
    }

    pub fn interleave(self, rows: &Rows, columns: &mut Columns, lanes: usize) {
        // SAFETY: `self` proves the features.
        unsafe { transpose(rows, columns, [lanes, crate::MAX_QUANTUM]) }
    }

    pub fn separate(self, columns: &Columns, rows: &mut Rows, lanes: usize) {
        // SAFETY: `self` proves the features.
        unsafe { transpose(columns, rows, [crate::MAX_QUANTUM, lanes]) }
    }
}

/// The fractions of eight positions in a row, after their top `skipped` bits.
#[inline]
#[target_feature(enable = "avx2,fma")]
pub(super) fn fractions(position: u64, step: u64, skipped: u32) -> __m256 {
    let offsets = _mm256_mullo_epi32(
        _mm256_set1_epi32(step as i32),
        _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7),
    );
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
pub(super) fn store(lanes: &mut [f32; LANES], vector: __m256) {
    // SAFETY: the array is as long as the vector.
    unsafe { _mm256_storeu_ps(lanes.as_mut_ptr(), vector) }
}

/// Lane `n` of the result is the sum of the lanes of `sums[n]`.
#[inline]
#[target_feature(enable = "avx2,fma")]
fn sum_across(sums: [__m256; LANES]) -> __m256 {
    let pair = |a, b| _mm256_add_ps(_mm256_unpacklo_ps(a, b), _mm256_unpackhi_ps(a, b));
    let quad = |a, b| {
        _mm256_add_ps(_mm256_shuffle_ps::<0b0100_1110>(a, b), _mm256_blend_ps::<0b1100_1100>(a, b))
    };
    let low = quad(pair(sums[0], sums[1]), pair(sums[2], sums[3]));
    let high = quad(pair(sums[4], sums[5]), pair(sums[6], sums[7]));
    _mm256_add_ps(_mm256_permute2f128_ps::<0x21>(low, high), _mm256_blend_ps::<0xF0>(low, high))
}

/// # Safety
/// The pass must have the table's taps, and with `USUAL` those must be 16, with 6 bits of phase.
#[target_feature(enable = "avx2,fma")]
unsafe fn sinc<const USUAL: bool>(pass: Pass, table: &SincTable) {
    let (groups, phase_bits) =
        if USUAL { (2, 6) } else { (table.taps() / LANES, table.phase_bits()) };
    let (source, rows, mut position) =
        (pass.source.as_ptr(), table.groups().as_ptr(), pass.position);
    for out in pass.out {
        _mm_prefetch::<_MM_HINT_T0>(
            source.wrapping_add((position >> 32) as usize + PREFETCH).cast(),
        );
        let mut between = [0.0; LANES];
        store(&mut between, fractions(position, pass.step, phase_bits));
        let mut sums = [_mm256_setzero_ps(); LANES];
        for (sum, between) in sums.iter_mut().zip(between) {
            let (first, row) =
                ((position >> 32) as usize, (position as u32 >> (32 - phase_bits)) as usize);
            for index in 0..groups {
                // SAFETY: `Pass::new` checked the last frame's taps, and earlier frames read earlier. The
                // table has `groups` groups for each of its `1 << phase_bits` rows.
                let (taps, group) = unsafe {
                    (
                        _mm256_loadu_ps(source.add(first + index * LANES)),
                        &*rows.add(row * groups + index),
                    )
                };
                let weights = _mm256_fmadd_ps(
                    _mm256_set1_ps(between),
                    load(&group.slopes),
                    load(&group.weights),
                );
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
        _mm_prefetch::<_MM_HINT_T0>(
            source.wrapping_add((position >> 32) as usize + PREFETCH).cast(),
        );
        let taps_of =
            |frame: u64| source.wrapping_add(((position + frame * pass.step) >> 32) as usize);
        // SAFETY: `Pass::new` checked the last frame's four taps, and earlier frames read earlier.
        let pair = |frame| unsafe { _mm256_loadu2_m128(taps_of(frame + 4), taps_of(frame)) };
        let [a, b, c, d] = transposed_halves([pair(0), pair(1), pair(2), pair(3)]);
        store(out, catmull_rom([a, b, c, d], fractions(position, pass.step, 0)));
        position = position.wrapping_add(pass.step.wrapping_mul(LANES as u64));
    }
}

/// Eight frames lie within nine samples here, so their taps are moved into place and not fetched one by one.
///
/// # Safety
/// The pass must have four taps, and a step of at most 1, or with `ABOVE` from there to 8/7.
#[target_feature(enable = "avx2,fma")]
unsafe fn cubic_near_one<const ABOVE: bool>(pass: Pass) {
    let (source, mut position) = (pass.source.as_ptr(), pass.position);
    let offsets = |shift: u32| {
        let lanes: [u32; LANES] =
            std::array::from_fn(|lane| ((lane as u64 * pass.step) >> shift) as u32);
        _mm256_castps_si256(load(&lanes.map(f32::from_bits)))
    };
    let (wholes, parts) = (offsets(32), offsets(0));
    for out in pass.out {
        let first = source.wrapping_add((position >> 32) as usize);
        _mm_prefetch::<_MM_HINT_T0>(first.wrapping_add(PREFETCH).cast());
        let phases = _mm256_add_epi32(_mm256_set1_epi32(position as i32), parts);
        // All ones where the sum has not carried.
        let stays = _mm256_cmpeq_epi32(_mm256_max_epu32(phases, parts), phases);
        // SAFETY: the first frame's taps are in the source, and the slack covers the rest of these loads.
        let from = |tap: usize| unsafe { _mm256_loadu_ps(first.add(tap)) };
        let places = _mm256_add_epi32(_mm256_add_epi32(wholes, _mm256_set1_epi32(1)), stays);
        let tap = |tap| match ABOVE {
            true => _mm256_blendv_ps(from(tap + 1), from(tap), _mm256_castsi256_ps(stays)),
            false => _mm256_permutevar8x32_ps(from(tap), places),
        };
        let t = _mm256_mul_ps(
            _mm256_cvtepi32_ps(_mm256_srli_epi32::<8>(phases)),
            _mm256_set1_ps(1.0 / (1 << 24) as f32),
        );
        store(out, catmull_rom([tap(0), tap(1), tap(2), tap(3)], t));
        position = position.wrapping_add(pass.step * LANES as u64);
    }
}

#[inline]
#[target_feature(enable = "avx2,fma")]
fn catmull_rom([a, b, c, d]: [__m256; 4], t: __m256) -> __m256 {
    let third = _mm256_fmadd_ps(_mm256_set1_ps(3.0), _mm256_sub_ps(b, c), _mm256_sub_ps(d, a));
    let second = _mm256_sub_ps(_mm256_sub_ps(_mm256_sub_ps(a, b), _mm256_sub_ps(b, c)), third);
    let sum = _mm256_fmadd_ps(t, _mm256_fmadd_ps(t, third, second), _mm256_sub_ps(c, a));
    _mm256_fmadd_ps(_mm256_mul_ps(t, _mm256_set1_ps(0.5)), sum, b)
}

#[target_feature(enable = "avx2,fma")]
fn filter(section: &mut Section, frames: &mut [Lanes]) {
    section.run(frames);
}

/// At least so many rows and columns of `from`, in squares of eight.
#[target_feature(enable = "avx2,fma")]
fn transpose<const ROWS: usize, const COLUMNS: usize>(
    from: &[[f32; COLUMNS]; ROWS],
    to: &mut [[f32; ROWS]; COLUMNS],
    [rows, columns]: [usize; 2],
) {
    for (down, from) in from.as_chunks::<LANES>().0.iter().enumerate().take(rows.div_ceil(LANES)) {
        for (across, to) in
            to.as_chunks_mut::<4>().0.iter_mut().enumerate().take(columns.div_ceil(4))
        {
            let quad = |row: usize| from[row].as_chunks::<4>().0[across].as_ptr();
            // SAFETY: each pointer is to four floats.
            let pair = |row: usize| unsafe { _mm256_loadu2_m128(quad(row + 4), quad(row)) };
            for (to, vector) in
                to.iter_mut().zip(transposed_halves([pair(0), pair(1), pair(2), pair(3)]))
            {
                store(&mut to.as_chunks_mut().0[down], vector);
            }
        }
    }
}

#[inline]
#[target_feature(enable = "avx2,fma")]
fn transposed_halves([p, q, r, s]: [__m256; 4]) -> [__m256; 4] {
    let (early, late) = (_mm256_unpacklo_ps(p, q), _mm256_unpackhi_ps(p, q));
    let (next_early, next_late) = (_mm256_unpacklo_ps(r, s), _mm256_unpackhi_ps(r, s));
    [
        _mm256_shuffle_ps::<0x44>(early, next_early),
        _mm256_shuffle_ps::<0xEE>(early, next_early),
        _mm256_shuffle_ps::<0x44>(late, next_late),
        _mm256_shuffle_ps::<0xEE>(late, next_late),
    ]
}

#[target_feature(enable = "avx2,fma")]
fn accumulate(out: &mut [f32], input: &[f32], gain: f32, slope: f32) {
    scalar::accumulate(out, input, gain, slope);
}
