//! The inner loops, once for each instruction set. Tests hold the others to the scalar ones.
//!
//! A kernel makes eight frames at a time. Frame `n` is made from the taps that begin at the whole part
//! of `position + n * step` in the source; both have 32 bits of fraction.

#[cfg(target_arch = "x86_64")]
#[allow(unsafe_code)]
mod avx2;
#[cfg(target_arch = "x86_64")]
#[allow(unsafe_code)]
mod avx512;
#[cfg(target_arch = "aarch64")]
#[allow(unsafe_code)]
mod neon;
mod scalar;
pub(crate) mod sinc_table;
mod svf;

pub(crate) use svf::{FILTER_LANES, Lanes, Section};

use crate::MAX_QUANTUM;
use crate::resample::SincTable;

pub(crate) const LANES: usize = 8;
pub(crate) const CUBIC_TAPS: usize = 4;
/// Samples after the last tap that a kernel may load, though they count for nothing.
pub(crate) const SLACK: usize = 32;

/// A quantum of each channel that is filtered, and the same frame by frame.
pub(crate) type Rows = [[f32; MAX_QUANTUM]; FILTER_LANES];
pub(crate) type Columns = [Lanes; MAX_QUANTUM];

/// On a cache line, so that no vector straddles two.
#[derive(Clone)]
#[repr(align(64))]
pub(crate) struct Aligned<T>(pub T);

/// An instruction set that this processor has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Simd(Level);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Level {
    Scalar,
    #[cfg(target_arch = "x86_64")]
    Avx2(avx2::Avx2),
    #[cfg(target_arch = "x86_64")]
    Avx512(avx512::Avx512),
    #[cfg(target_arch = "aarch64")]
    Neon(neon::Neon),
}

/// Source samples that are known to hold every tap of every frame in `out` and the slack, which the SIMD kernels'
/// unchecked loads rely on.
pub(crate) struct Pass<'a> {
    source: &'a [f32],
    position: u64,
    step: u64,
    taps: usize,
    out: &'a mut [[f32; LANES]],
}

impl<'a> Pass<'a> {
    fn new(
        source: &'a [f32],
        position: u64,
        step: u64,
        taps: usize,
        out: &'a mut [[f32; LANES]],
    ) -> Option<Self> {
        let last =
            step.checked_mul((out.len() * LANES).checked_sub(1)? as u64)?.checked_add(position)?;
        ((last >> 32) + (taps + SLACK) as u64 <= source.len() as u64).then_some(Self {
            source,
            position,
            step,
            taps,
            out,
        })
    }
}

macro_rules! dispatch {
    ($simd:expr, $kernel:ident($($arg:expr),*)) => {
        match $simd.0 {
            Level::Scalar => scalar::$kernel($($arg),*),
            #[cfg(target_arch = "x86_64")]
            Level::Avx2(avx2) => avx2.$kernel($($arg),*),
            #[cfg(target_arch = "x86_64")]
            Level::Avx512(avx512) => avx512.$kernel($($arg),*),
            #[cfg(target_arch = "aarch64")]
            Level::Neon(neon) => neon.$kernel($($arg),*),
        }
    };
}

impl Simd {
    pub const SCALAR: Self = Self(Level::Scalar);

    pub fn best() -> Self {
        Self::available().pop().unwrap_or(Self::SCALAR)
    }

    /// From the slowest to the fastest.
    pub fn available() -> Vec<Self> {
        let levels = [
            Some(Level::Scalar),
            #[cfg(target_arch = "x86_64")]
            avx2::Avx2::detect().map(Level::Avx2),
            #[cfg(target_arch = "x86_64")]
            avx512::Avx512::detect().map(Level::Avx512),
            #[cfg(target_arch = "aarch64")]
            neon::Neon::detect().map(Level::Neon),
        ];
        levels.into_iter().flatten().map(Self).collect()
    }

    pub fn name(self) -> &'static str {
        match self.0 {
            Level::Scalar => "scalar",
            #[cfg(target_arch = "x86_64")]
            Level::Avx2(_) => "avx2",
            #[cfg(target_arch = "x86_64")]
            Level::Avx512(_) => "avx512",
            #[cfg(target_arch = "aarch64")]
            Level::Neon(_) => "neon",
        }
    }

    /// Resamples through `table`, or through a cubic without one. A source that is too short gives silence.
    pub(crate) fn resample(
        self,
        table: Option<&SincTable>,
        source: &[f32],
        position: u64,
        step: u64,
        out: &mut [[f32; LANES]],
    ) {
        match (
            Pass::new(source, position, step, table.map_or(CUBIC_TAPS, SincTable::taps), out),
            table,
        ) {
            (Some(pass), Some(table)) => dispatch!(self, sinc(pass, table)),
            (Some(pass), None) => dispatch!(self, cubic(pass)),
            (None, _) => out.fill([0.0; LANES]),
        }
    }

    pub(crate) fn filter(self, section: &mut Section, frames: &mut [Lanes]) {
        dispatch!(self, filter(section, frames));
    }

    /// The first `lanes` rows, and as many more as it likes.
    pub(crate) fn interleave(self, rows: &Rows, columns: &mut Columns, lanes: usize) {
        dispatch!(self, interleave(rows, columns, lanes));
    }

    pub(crate) fn separate(self, columns: &Columns, rows: &mut Rows, lanes: usize) {
        dispatch!(self, separate(columns, rows, lanes));
    }

    /// Adds `input` to `out`, at a gain that starts at `gain` and changes by `slope` each frame.
    #[inline]
    pub(crate) fn accumulate(self, out: &mut [f32], input: &[f32], gain: f32, slope: f32) {
        dispatch!(self, accumulate(out, input, gain, slope));
    }
}
