//! The units of time that the whole crate shares.

/// The most frames in a quantum, the block that the mixer renders in one go.
pub const MAX_QUANTUM: usize = 128;
