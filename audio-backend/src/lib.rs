//! Sound without scripts: decoding, stand-in takes, resampling, mixing and the device.
//!
//! Internal: games use the `spirant` crate, and nothing here is promised to stay.

mod clip;
mod convert;
mod decode;
#[cfg(feature = "device")]
pub mod device;
mod kernels;
mod mixer;
mod resample;
pub mod synth;

pub use clip::Clip;
pub use convert::RateConverter;
pub use decode::{DecodeError, Decoded, EXTENSIONS, decode};
pub use kernels::Simd;
pub use mixer::{Bus, Mix, Mixer, MixerSettings, Start, TakeId};
pub use resample::Quality;

/// The most frames that are mixed in one go.
pub const MAX_QUANTUM: usize = 128;
