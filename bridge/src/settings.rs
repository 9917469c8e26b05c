use std::ops::RangeInclusive;
use std::path::PathBuf;

use spirant_audio::MAX_QUANTUM;
use spirant_vm::limits;

use crate::Error;

/// How an engine is made. Start from the default and change fields.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Settings {
    /// Frames a second, for the engine's whole life. A device at another rate is resampled. 48,000 by default.
    pub rate: u32,
    /// All chance follows from it. 0 by default.
    pub seed: u64,
    /// The resampler.
    pub quality: Quality,
    /// The speakers that are mixed for.
    pub layout: Layout,
    /// Where [`Engine::open`](crate::Engine::open) plays.
    pub device: DeviceChoice,
    /// The buffer that the device is asked for. It may choose another. 512 by default.
    pub buffer_frames: u32,
    /// What memory is set aside for.
    pub capacities: Capacities,
    /// For rendering to files, where nothing is late: no event is ever lost, streams are waited for, and memory is only touched
    /// when it is used. The renderer may then allocate, lock and read files.
    pub offline: bool,
    /// A file in which to record the game's calls, for `spirant replay`. It is replaced.
    pub capture: Option<PathBuf>,
    pub(crate) observed: Observed,
}

/// What only Spirant's own tools ask of a renderer.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Observed {
    pub coverage: bool,
    pub cuts: bool,
    /// Instead of the best.
    pub simd: Option<spirant_audio::Simd>,
}

/// How takes are resampled.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Quality {
    /// Band-limited: 90 dB clean up to 10 kHz.
    #[default]
    High,
    /// Cheaper, and lets some aliasing through.
    Fast,
}

/// The speakers, in the order of a frame's samples.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Layout {
    /// One.
    Mono,
    /// Left and right.
    #[default]
    Stereo,
    /// Left, right, centre, effects, and the left and right surrounds.
    Surround51,
    /// Left, right, centre, effects, the back pair and the side pair.
    Surround71,
}

impl Layout {
    /// The samples in a frame.
    pub fn channels(self) -> usize {
        self.inner().channels()
    }

    pub(crate) fn inner(self) -> spirant_audio::Layout {
        use spirant_audio::Layout::*;
        [Mono, Stereo, Surround51, Surround71][self as usize]
    }
}

/// Where an engine plays.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum DeviceChoice {
    /// The system's own choice.
    #[default]
    Default,
    /// The device with this name or id.
    Named(String),
    /// Nowhere. Scripts still run in real time.
    None,
}

/// Fixed at the start, so that the audio thread never allocates. [`Status`](crate::Status) counts each overflow.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Capacities {
    /// Further emitters are refused. 1,024 by default.
    pub emitters: usize,
    /// Further voices are refused. 2,048 by default.
    pub voices: usize,
    /// Past this, the least important takes go virtual. 256 by default.
    pub audible_takes: usize,
    /// Streamed takes that are heard at once. Each holds 0.4 MB if the bank has any. 16 by default.
    pub streams: usize,
    /// Events that the game has not read. Further ones are counted and lost. 4,096 by default.
    pub events: usize,
    /// Starts, transfers, new emitters and changes of banks in one update. Further ones are refused; writes and stops never are. 4,096 by default.
    pub starts_per_update: usize,
    /// Updates that wait for their frame. 256 by default.
    pub timed_updates: usize,
    /// Instructions that all voices together may run in one quantum. Past it, starts are refused and the
    /// busiest voices fault. 500,000 by default.
    pub instructions: u64,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            rate: 48_000,
            seed: 0,
            quality: Quality::High,
            layout: Layout::Stereo,
            device: DeviceChoice::Default,
            buffer_frames: 512,
            capacities: Capacities::default(),
            offline: false,
            capture: None,
            observed: Observed::default(),
        }
    }
}

impl Default for Capacities {
    fn default() -> Self {
        Self {
            emitters: 1024,
            voices: 2048,
            audible_takes: 256,
            streams: 16,
            events: 4096,
            starts_per_update: 4096,
            timed_updates: 256,
            instructions: 500_000,
        }
    }
}

impl Settings {
    /// The rates at which an engine can run.
    pub const RATES: RangeInclusive<u32> = 1000..=768_000;

    pub(crate) fn check(&self) -> Result<(), Error> {
        let (capacities, most) = (&self.capacities, limits::SLOTS as u64);
        let ranges = [
            (
                "rate",
                self.rate.into(),
                u64::from(*Self::RATES.start())..=u64::from(*Self::RATES.end()),
            ),
            ("buffer_frames", self.buffer_frames.into(), 1..=1 << 20),
            ("emitters", capacities.emitters as u64, 1..=most),
            ("voices", capacities.voices as u64, 1..=most),
            ("audible_takes", capacities.audible_takes as u64, 0..=most),
            ("streams", capacities.streams as u64, 0..=1024),
            ("events", capacities.events as u64, 2..=most),
            ("starts_per_update", capacities.starts_per_update as u64, 1..=most),
            ("timed_updates", capacities.timed_updates as u64, 0..=most),
            (
                "instructions",
                capacities.instructions,
                limits::INSTRUCTIONS.into()..=u64::from(u32::MAX),
            ),
        ];
        let wrong = ranges.into_iter().find(|(_, value, range)| !range.contains(value));
        wrong.map_or(Ok(()), |(name, value, range)| Err(Error::Setting { name, value, range }))
    }

    pub(crate) fn simd(&self) -> spirant_audio::Simd {
        self.observed.simd.unwrap_or_else(spirant_audio::Simd::best)
    }

    /// The frames that are rendered in one go: a power of two, and at most 5 ms.
    pub(crate) fn quantum(&self) -> u32 {
        1 << (self.rate / 200).clamp(1, MAX_QUANTUM as u32).ilog2()
    }
}
