//! A compiled project: code, and the tables that it refers to. It holds no audio.
//!
//! Files do not store these types. The `spirant` crate converts them to and from the frozen types
//! of its `format` module, so they can be renamed freely. What the numbers in registers mean, such
//! as a take's slots, is part of the stored format: see `docs/formats.md`.

mod audio;
mod curve;
mod keys;
mod kind;
mod leaves;

pub use audio::{Audio, Cue, Envelope, ONE_FRAME, Recording, Translation, folded_language};
pub use curve::{Curve, Point, Shape};
pub use keys::Keys;
pub use kind::{Kind, Unit};
pub use leaves::{Leaf, Move};

use crate::op::*;

/// Scenes and tests run on it.
pub const MAIN_EMITTER: &str = "main";

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Program {
    /// Paths from the project's root.
    pub files: Vec<String>,
    pub code: Vec<Op>,
    /// Where each instruction came from.
    pub places: Vec<Place>,
    pub functions: Vec<Function>,
    pub sounds: Vec<Sound>,
    pub variables: Vec<Variable>,
    pub constants: Vec<Constant>,
    pub enums: Vec<Enum>,
    pub records: Vec<Record>,
    pub commands: Vec<Command>,
    pub curves: Vec<Curve>,
    pub buckets: Vec<Bucket>,
    pub recordings: Vec<Recording>,
    pub audio: Vec<Audio>,
    /// The names of cues, and the keys of subtitles and captions.
    pub texts: Vec<String>,
    /// A world begins in the first.
    pub languages: Vec<String>,
    pub translations: Vec<Translation>,
    /// The emitters that scenes and tests ask for by name.
    pub emitter_names: Vec<String>,
    pub expectations: Vec<Expectation>,
    pub channels: Vec<String>,
    /// The master comes first.
    pub buses: Vec<Bus>,
    /// The library's names, such as `breathing.velocity`, that also answer without their module.
    pub short_names: Vec<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Place {
    pub file: u32,
    pub line: u32,
    pub column: u32,
    /// Byte offsets into the file's text.
    pub start: u32,
    pub end: u32,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Function {
    pub name: String,
    pub start: u32,
    pub end: u32,
    /// The size of its own window, without those of the functions that it calls.
    pub registers: u16,
    /// For a condition or live setting, the function that it stands in. For any other, itself.
    pub owner: FunctionId,
    /// In a sound's body, where its handlers of each kind begin.
    pub on_stop: Option<Target>,
    pub on_end: Option<Target>,
}

impl Function {
    /// A place that the linker has freed. Nothing refers to it.
    pub fn is_vacant(&self) -> bool {
        self.start == self.end
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    Sound,
    Scene,
    Test,
    /// The settings of a bus.
    Bus,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Bus {
    pub name: String,
    pub parent: BusId,
    pub settings: Vec<SoundId>,
}

/// Registers hold a place in `ALL`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Steal {
    Oldest,
    Quietest,
    None,
}

impl Steal {
    pub const ALL: [(&str, Self); 3] =
        [("oldest", Self::Oldest), ("quietest", Self::Quietest), ("none", Self::None)];
}

/// Registers hold a place in `ALL`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wave {
    Sine,
    Triangle,
    Square,
    Saw,
    Noise,
}

impl Wave {
    pub const ALL: [(&str, Self); 5] = [
        ("sine", Self::Sine),
        ("triangle", Self::Triangle),
        ("square", Self::Square),
        ("saw", Self::Saw),
        ("noise", Self::Noise),
    ];
}

#[derive(Clone, Debug, PartialEq)]
pub struct Sound {
    pub name: String,
    pub role: Role,
    pub params: Vec<Param>,
    pub body: FunctionId,
    /// Each function reads the arguments as its outer registers.
    pub live: Vec<(Follower, FunctionId)>,
    pub heir: Option<Heir>,
    /// Its bank has been dropped.
    pub is_gone: bool,
}

/// The sound that has another's name, since its parameters have been edited.
#[derive(Clone, Debug, PartialEq)]
pub struct Heir {
    pub sound: SoundId,
    /// Whether each of its parameters gets an argument or has a default.
    pub fits: bool,
    pub defaults: Vec<f64>,
    pub moves: Vec<Move>,
}

/// What a live setting keeps up to date.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Follower {
    Control(Control),
    /// Its function gives the value, and then the offset into the variable.
    State(VariableId),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Param {
    pub name: String,
    pub kind: Kind,
    pub default: Option<ConstantId>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Variable {
    pub name: String,
    pub kind: Kind,
    pub global: bool,
    pub input: bool,
    /// Its first slot in an emitter's row, or in the world's.
    pub slot: u32,
    /// One value for each of its slots.
    pub default: Vec<f64>,
    pub low: f64,
    pub high: f64,
    /// Where its slots are in the variables that have had its name with other types.
    pub mirrors: Vec<(VariableId, Move)>,
}

impl Variable {
    /// Those of one slot. A table's keys have none.
    #[inline]
    pub fn bounds(&self, offset: usize) -> (f64, f64) {
        match self.kind {
            Kind::Keyed { keys, .. } if offset < keys.head() => (f64::MIN, f64::MAX),
            _ => (self.low, self.high),
        }
    }

    #[inline]
    pub fn clamp(&self, offset: usize, value: f64) -> f64 {
        let (low, high) = self.bounds(offset);
        value.clamp(low, high)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Constant {
    pub name: String,
    pub kind: Kind,
    pub value: Vec<f64>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Enum {
    pub name: String,
    pub members: Vec<String>,
}

/// A record's slots are a flag that tells it from `none`, and then its fields.
#[derive(Clone, Debug, PartialEq)]
pub struct Record {
    pub name: String,
    pub fields: Vec<Param>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Command {
    pub name: String,
    /// Each is sent as one value: a take, as its recording.
    pub params: Vec<Param>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Bucket {
    pub name: String,
    pub entries: Vec<Entry>,
    pub order: Order,
    pub volume: [f64; 2],
    pub pitch: [f64; 2],
    /// Seconds by which its cues are sent early, and those that differ.
    pub lead: f64,
    pub leads: Vec<(TextId, f64)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    Random { avoid: u16 },
    Shuffle,
    Cycle,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Entry {
    pub recording: RecordingId,
    pub weight: f64,
    pub tag: f64,
    pub volume: f64,
    pub pitch: f64,
}

/// An `expect`, with the text and type of each value that a failure reports.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Expectation {
    pub text: String,
    pub parts: Vec<(String, Kind)>,
}

impl Expectation {
    /// Stands for a part that `and` or `or` skipped. No arithmetic gives this NaN.
    pub const SKIPPED: f64 = f64::from_bits(0x7FF8_0000_0000_0001);
}

/// The slots of a take.
pub mod take {
    pub const RECORDING: usize = 0;
    pub const PITCH: usize = 1;
    pub const VOLUME: usize = 2;
    pub const OFFSET: usize = 3;
    pub const ATTACK: usize = 4;
    pub const LOOPED: usize = 5;
    /// From here on the slots say where it was picked, which `==` leaves out.
    pub const TAG: usize = 6;
    pub const BUCKET: usize = 7;
    pub const WIDTH: usize = 8;
}

impl Program {
    pub fn bus_ids(&self) -> impl Iterator<Item = BusId> + use<> {
        (0..self.buses.len() as u32).map(BusId)
    }

    /// Returns a bus's parent, which only the master lacks.
    #[inline]
    pub fn bus_above(&self, bus: BusId) -> Option<BusId> {
        (bus != BusId::MASTER).then(|| self.buses[bus.index()].parent)
    }

    /// Returns a bus and those above it, up to the master.
    #[inline]
    pub fn bus_and_above(&self, bus: BusId) -> impl Iterator<Item = BusId> {
        std::iter::successors(Some(bus), |&bus| self.bus_above(bus))
    }

    pub fn audio_of(&self, slots: &[f64; take::WIDTH], language: LanguageId) -> Option<AudioId> {
        let recording =
            self.recordings.get(RecordingId::from_value(slots[take::RECORDING])?.index())?;
        (!recording.is_gone).then(|| recording.audio_in(language))
    }

    /// The sound that has this one's name now.
    pub fn newest(&self, id: SoundId) -> SoundId {
        self.sounds
            .get(id.index())
            .and_then(|sound| sound.heir.as_ref())
            .map_or(id, |heir| heir.sound)
    }

    /// How long a take sounds at its own pitch, in seconds.
    pub fn length(&self, slots: &[f64; take::WIDTH], language: LanguageId) -> f64 {
        let Some(audio) = self.audio_of(slots, language).map(|id| &self.audio[id.index()]) else {
            return 0.0;
        };
        let whole = f64::from(audio.frames) / f64::from(audio.rate);
        (whole - slots[take::OFFSET].max(0.0)).max(0.0) / crate::math::speed(slots[take::PITCH])
    }
}
