//! The units of time and level that the whole crate shares.

/// The most frames in a quantum, the block that the mixer renders in one go.
pub const MAX_QUANTUM: usize = 128;

/// One frame in a position or a step. Both are fixed-point numbers of source frames with 32 bits of
/// fraction, so `position >> 32` is the frame's index. A step is what a position gains for each
/// frame of output.
pub(crate) const ONE_FRAME: u64 = 1 << 32;

/// The amplitude of a gain in decibels.
pub(crate) fn amplitude(decibels: f32) -> f32 {
    libm::exp2f(decibels * (std::f32::consts::LOG2_10 / 20.0))
}

/// Turns a value that is far below hearing into 0. Denormal numbers are slow, and Rust cannot have
/// the processor flush them.
#[inline]
pub(crate) fn flush_denormal(sample: f32) -> f32 {
    if sample.abs() < 1e-15 { 0.0 } else { sample }
}
