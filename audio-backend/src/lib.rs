//! Sound without scripts: decoding, stand-in takes, resampling, streaming, mixing and the device.
//!
//! Internal: games use the `spirant` crate, and nothing here is promised to stay.

mod clip;
mod codec;
mod convert;
mod decode;
#[cfg(feature = "device")]
pub mod device;
mod envelope;
mod kernels;
mod layout;
mod mixer;
mod origin;
mod pack;
mod rate_converter;
mod resample;
mod stream;
pub mod synth;
mod units;

pub use clip::{Clip, SeekPoint, StoredFile};
pub use codec::{Codec, Format};
pub use convert::Converter;
pub use decode::{DecodeError, Decoded, EXTENSIONS, Keep, Marker, decode, decode_stored};
pub use envelope::Envelope;
pub use kernels::Simd;
pub use layout::{Frame, Layout, MAX_CHANNELS};
pub use mixer::{
    BusMix, FadeOut, HeldStream, Limiter, Meter, Mix, Mixer, MixerSettings, MixerSwap,
    PlanarBuffer, Start, TakeId,
};
pub use origin::{Bytes, CheckedWriter, Origin, Source};
pub use pack::{PACKER_VERSION, PackError, Packed, pack};
pub use rate_converter::RateConverter;
pub use resample::Quality;
pub use stream::{ReadError, Streamer};
pub use units::MAX_QUANTUM;
