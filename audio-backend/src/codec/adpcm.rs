//! ADPCM of 4.5 bits a sample.

pub(crate) const BLOCK_FRAMES: usize = 1024;
pub(crate) const BLOCK_BYTES: usize = 576;
