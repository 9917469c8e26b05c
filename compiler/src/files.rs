//! All that the compiler asks of the world outside.

use std::fmt;
use std::ops::{Range, RangeInclusive};
use std::sync::Arc;

use spirant_vm::program::{Envelope, Fingerprint, Kind, SmolStr};

/// Stands for the path of a file or a folder, or for the name of a stand-in or a region. Ids
/// count from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FileId(pub u32);

impl FileId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A number that is different whenever a file or a folder may have changed.
pub type Version = u32;

/// The compiler's access to a project.
///
/// A path leads from the project's root, has `/` between its parts, and may begin with `../`. The
/// root itself is `""`. An error is worded to follow the file's name, as in "is not audio".
pub trait Files {
    /// A path has the same id in all the compilations that share a [`Memory`](crate::Memory).
    fn id_of(&mut self, path: &str) -> FileId;

    fn path_of(&self, id: FileId) -> &SmolStr;

    /// Each compilation asks this of all that it depends on, and reads only what has changed.
    fn version(&mut self, id: FileId) -> Version;

    /// Unlike [`Self::version`], this does not make the compilation depend on the path.
    fn has_version(&self, id: FileId, version: Version) -> bool;

    fn list(&mut self, folder: FileId) -> Result<Vec<Listed>, String>;

    fn read_text(&mut self, file: FileId) -> Result<Text, String>;

    /// Loads takes, and gives one answer for each. They come in a batch so that they can be decoded
    /// side by side.
    fn load(&mut self, takes: &[TakeSource]) -> Vec<Result<Arc<TakeInfo>, String>>;

    /// The answer that [`Self::load`] gave for a take at some earlier time, if it is remembered.
    /// This must not open the take.
    fn known_take(&mut self, take: &TakeSource) -> Option<Result<Arc<TakeInfo>, String>>;

    /// The name and the text of each module of the standard library.
    fn library(&self) -> &'static [(&'static str, &'static str)];

    /// What `synth` can make.
    fn recipes(&self) -> Vec<Recipe>;

    /// The path by which the user can open a file.
    fn shown_path(&self, path: &str) -> String;

    /// A text that is the same for all the paths that lead to one file.
    fn identity(&self, path: &str) -> String;
}

/// Which scripts make up a project.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Root {
    /// Every script below the root.
    Folder,
    /// This script in the root, and those that it uses.
    Script(String),
}

/// An entry of a folder.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Listed {
    pub name: String,
    pub is_folder: bool,
    pub is_audio: bool,
}

/// Where a take comes from, and how it is to be held.
#[derive(Clone, Debug, PartialEq)]
pub struct TakeSource {
    pub file: FileId,
    pub storage: Storage,
    pub stand_in: Option<Arc<StandIn>>,
    pub region: Option<Arc<Region>>,
}

impl TakeSource {
    pub fn of_file(file: FileId, storage: Storage) -> Self {
        Self { file, storage, stand_in: None, region: None }
    }

    /// Whether both give the same samples, however those are held.
    pub fn is_same_audio(&self, other: &Self) -> bool {
        self.stand_in == other.stand_in && self.region == other.region
    }
}

/// The part of a recording that a take is.
#[derive(Debug, PartialEq)]
pub struct Region {
    pub recording: FileId,
    /// The recording's version. With another, the take is loaded again.
    pub version: Version,
    pub seconds: Range<f64>,
    pub label: SmolStr,
}

/// How `synth` is to make a take.
#[derive(Debug, PartialEq)]
pub struct StandIn {
    pub recipe: String,
    pub settings: Vec<(String, f64)>,
}

/// How a take is stored in a bank and held in memory.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Storage {
    /// This is `None` if no bucket names a codec for the take.
    pub codec: Option<Codec>,
    /// For a streamed take, how many milliseconds of it stay in memory.
    pub prefetch: Option<u32>,
    pub purpose: TakePurpose,
    pub needs_loudness: bool,
    /// Whether its name is the key of a subtitle, unless it has a cue track.
    pub is_subtitled: bool,
}

/// What a file is for. One that has several purposes is stored for the last.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum TakePurpose {
    /// Only its length and its markers are wanted, to find its regions by.
    Regions,
    #[default]
    Playing,
    /// The response of a convolution. It keeps its own rate and gets no codec, since either would
    /// change the room.
    Response,
    /// A SOFA file, from which the filters for headphones are derived.
    Head,
}

impl Storage {
    /// The prefetch of a streamed take whose bucket names none, in milliseconds.
    pub const DEFAULT_PREFETCH: u32 = 500;

    pub fn is_streamed(self) -> bool {
        self.prefetch.is_some()
    }

    /// The one storage of a take that two places name, which gives each at least what it asks for.
    pub(crate) fn merge(self, other: Self) -> Self {
        Self {
            codec: self.codec.max(other.codec),
            // A take that one place holds in memory anyway is streamed by none.
            prefetch: self.prefetch.zip(other.prefetch).map(|(own, other)| own.max(other)),
            purpose: self.purpose.max(other.purpose),
            needs_loudness: self.needs_loudness || other.needs_loudness,
            is_subtitled: self.is_subtitled || other.is_subtitled,
        }
    }
}

/// Codecs are ordered from the coarsest to the finest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Codec {
    /// The bitrate is in kbit/s a channel.
    Opus {
        bitrate: u16,
    },
    Adpcm,
    Pcm,
}

impl Codec {
    pub const DEFAULT_BITRATE: u16 = 48;
    pub const BITRATES: RangeInclusive<u16> = 6..=256;
}

impl fmt::Display for Codec {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Opus { bitrate } => write!(f, "`opus` at {bitrate} kbit/s"),
            Self::Adpcm => f.write_str("`adpcm`"),
            Self::Pcm => f.write_str("`pcm`"),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TakeInfo {
    pub fingerprint: Fingerprint,
    pub frames: u32,
    pub rate: u32,
    pub loop_points: Range<u32>,
    pub envelope: Envelope,
    pub markers: Vec<Marker>,
    /// In hundredths of LUFS, if it was asked for and the take has one.
    pub loudness: Option<i16>,
    /// Each warning is worded to follow the file's name.
    pub warnings: Vec<String>,
}

impl TakeInfo {
    pub fn seconds(&self) -> f64 {
        f64::from(self.frames) / f64::from(self.rate)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Marker {
    pub label: String,
    pub frames: Range<usize>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Text {
    pub text: String,
    /// If the encoding had to be guessed, this has the first line that depends on the guess, and a
    /// warning that is worded to follow the file's name.
    pub guess: Option<(u32, String)>,
}

/// A kind of stand-in that `synth` can make.
#[derive(Clone, Debug)]
pub struct Recipe {
    pub name: String,
    pub params: Vec<RecipeParam>,
}

#[derive(Clone, Debug)]
pub struct RecipeParam {
    pub name: String,
    /// The kind is a bool or a measure.
    pub kind: Kind,
    pub low: f64,
    pub high: f64,
}
