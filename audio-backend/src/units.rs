//! The units of time that the whole crate shares.

/// The most frames in a quantum, the block that the mixer renders in one go.
pub const MAX_QUANTUM: usize = 128;

/// One frame in a position or a step. Both are fixed-point numbers of source frames with 32 bits of
/// fraction, so `position >> 32` is the frame's index. A step is what a position gains for each
/// frame of output.
pub(crate) const ONE_FRAME: u64 = 1 << 32;
