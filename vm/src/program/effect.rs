//! The audio effects of sounds and buses, with the parameters of each.
//!
//! Each value of an effect is a live setting. The first is its `mix`, and its parameters follow in
//! the order of the tables here, which is part of the stored format.

use super::kind::Unit;
use crate::op::{BusId, RecordingId};
use crate::random::{hash_name, scramble};

/// What an effect is, apart from its live values.
#[derive(Clone, Debug, PartialEq)]
pub enum AudioEffect {
    Equaliser {
        band: Band,
    },
    Compressor {
        key: Option<BusId>,
    },
    Distortion,
    Crush,
    Chorus,
    /// `longest` is the time that it has memory for, in seconds.
    Delay {
        longest: f64,
    },
    Reverb,
    Convolution {
        response: RecordingId,
    },
    /// One that the game registers, with the names of the parameters that the script gives it.
    Game {
        name: String,
        params: Vec<String>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Band {
    Lowpass,
    Highpass,
    Bandpass,
    Notch,
    Peak,
    LowShelf,
    HighShelf,
}

impl Band {
    pub const ALL: [(&str, Self); 7] = [
        ("lowpass", Self::Lowpass),
        ("highpass", Self::Highpass),
        ("bandpass", Self::Bandpass),
        ("notch", Self::Notch),
        ("peak", Self::Peak),
        ("low_shelf", Self::LowShelf),
        ("high_shelf", Self::HighShelf),
    ];
}

#[derive(Clone, Copy)]
pub struct EffectParameter {
    pub name: &'static str,
    pub unit: Unit,
    /// A parameter without one must be given.
    pub default: Option<f64>,
    /// A value is held between these.
    pub range: [f64; 2],
}

const fn optional(
    name: &'static str,
    unit: Unit,
    default: f64,
    range: [f64; 2],
) -> EffectParameter {
    EffectParameter { name, unit, default: Some(default), range }
}

const GAINS: [f64; 2] = [-48.0, 48.0];
/// Above half of every rate, so that the highest value takes nothing away.
const HIGHEST_HERTZ: f64 = 768_000.0;

const EQUALISER: [EffectParameter; 3] = [
    EffectParameter { name: "freq", unit: Unit::Freq, default: None, range: [1.0, HIGHEST_HERTZ] },
    optional("gain", Unit::Gain, 0.0, GAINS),
    optional("q", Unit::Number, 0.707, [0.05, 100.0]),
];
const COMPRESSOR: [EffectParameter; 6] = [
    optional("threshold", Unit::Gain, -20.0, [-96.0, 24.0]),
    optional("ratio", Unit::Number, 4.0, [1.0, 1000.0]),
    optional("attack", Unit::Time, 0.01, [0.0, 10.0]),
    optional("release", Unit::Time, 0.1, [0.0, 10.0]),
    optional("knee", Unit::Gain, 0.0, [0.0, 48.0]),
    optional("makeup", Unit::Gain, 0.0, GAINS),
];
const DISTORTION: [EffectParameter; 2] =
    [optional("drive", Unit::Gain, 12.0, [-48.0, 60.0]), optional("gain", Unit::Gain, 0.0, GAINS)];
const CRUSH: [EffectParameter; 2] = [
    optional("bits", Unit::Number, 8.0, [1.0, 24.0]),
    optional("rate", Unit::Freq, HIGHEST_HERTZ, [10.0, HIGHEST_HERTZ]),
];
const CHORUS: [EffectParameter; 3] = [
    optional("rate", Unit::Freq, 0.8, [0.0, 20.0]),
    optional("depth", Unit::Time, 0.002, [0.0, 0.01]),
    optional("delay", Unit::Time, 0.02, [0.0, 0.03]),
];
const DELAY: [EffectParameter; 3] = [
    optional("time", Unit::Time, 0.3, [0.001, AudioEffect::LONGEST_DELAY]),
    optional("feedback", Unit::Number, 0.0, [-0.99, 0.99]),
    optional("damping", Unit::Freq, 20_000.0, [20.0, HIGHEST_HERTZ]),
];
const REVERB: [EffectParameter; 4] = [
    optional("decay", Unit::Time, 1.5, [0.1, 60.0]),
    optional("predelay", Unit::Time, 0.0, [0.0, 0.5]),
    optional("damping", Unit::Freq, 10_000.0, [100.0, HIGHEST_HERTZ]),
    optional("size", Unit::Number, 1.0, [0.25, 4.0]),
];

impl AudioEffect {
    pub const MIX: EffectParameter = optional("mix", Unit::Number, 1.0, [0.0, 1.0]);
    /// The longest delay and the longest response of a convolution, in seconds.
    pub const LONGEST_DELAY: f64 = 30.0;
    pub const LONGEST_RESPONSE: f64 = 20.0;

    /// The name by which scripts write it.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Equaliser { .. } => "eq",
            Self::Compressor { .. } => "compressor",
            Self::Distortion => "distortion",
            Self::Crush => "crush",
            Self::Chorus => "chorus",
            Self::Delay { .. } => "delay",
            Self::Reverb => "reverb",
            Self::Convolution { .. } => "convolution",
            Self::Game { .. } => "game",
        }
    }

    /// The parameters of a game's effect are not known here.
    pub fn parameters(&self) -> &'static [EffectParameter] {
        match self {
            Self::Equaliser { .. } => &EQUALISER,
            Self::Compressor { .. } => &COMPRESSOR,
            Self::Distortion => &DISTORTION,
            Self::Crush => &CRUSH,
            Self::Chorus => &CHORUS,
            Self::Delay { .. } => &DELAY,
            Self::Reverb => &REVERB,
            Self::Convolution { .. } | Self::Game { .. } => &[],
        }
    }

    /// Holds a value to its range. The `mix` has the index 0.
    pub fn clamp(&self, index: usize, value: f64) -> f32 {
        let parameter =
            index.checked_sub(1).map_or(Some(&Self::MIX), |own| self.parameters().get(own));
        let [low, high] = parameter.map_or([-1e12, 1e12], |parameter| parameter.range);
        value.clamp(low, high) as f32
    }

    /// Whether it can run on a take. The others have long tails, or listen to a bus.
    pub fn suits_takes(&self) -> bool {
        let is_for_buses = matches!(
            self,
            Self::Compressor { key: Some(_) }
                | Self::Delay { .. }
                | Self::Reverb
                | Self::Convolution { .. }
        );
        !is_for_buses
    }

    /// A number that is the same for effects that can stand for each other, in any program. Two
    /// convolutions must also have the same response.
    pub fn kind(&self) -> u64 {
        let detail = match self {
            Self::Equaliser { band } => *band as u64,
            Self::Compressor { key } => key.is_some().into(),
            Self::Delay { longest } => longest.to_bits(),
            Self::Game { name, params } => {
                params.iter().fold(hash_name(name), |hash, param| scramble(hash) ^ hash_name(param))
            }
            _ => 0,
        };
        scramble(hash_name(self.name())) ^ detail
    }

    pub fn key(&self) -> Option<BusId> {
        if let Self::Compressor { key } = *self { key } else { None }
    }
}
