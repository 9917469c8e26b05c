//! What Spirant's own tools see of a running engine, and ask of it. Internal: nothing here is promised to stay.
//!
//! All goes by name and by place, so that it can cross the live link.

#![allow(missing_docs, reason = "it is internal")]

use serde::{Deserialize, Serialize};
pub use spirant_vm::{Step, Waiting};

use crate::{Engine, Error, Name};

/// Begins to keep what happens, with room for so many sightings between two reports. With `traces_all`, no world is too large
/// for all of its voices to be traced. It takes effect with the next update.
pub fn begin(engine: &mut Engine, room: usize, traces_all: bool) {
    engine.begin_observing(room, traces_all);
}

/// What has happened since the last one.
pub fn report(engine: &mut Engine) -> Report {
    engine.report(usize::MAX)
}

pub fn obey(engine: &mut Engine, request: Request) -> Result<(), Error> {
    engine.obey(request)
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Request {
    /// Its variables are reported and its voices traced, however large the world.
    Choose(Name),
    /// Without a value, the game gets the variable back.
    Override {
        emitter: Name,
        variable: Name,
        value: Option<Reading>,
    },
    Start {
        emitter: Name,
        sound: Name,
        arguments: Vec<(Name, Reading)>,
    },
    StartScene(Name),
    StopSound {
        emitter: Name,
        sound: Name,
    },
    Stop(VoiceId),
    Restart(VoiceId),
    /// All that was started by request.
    StopOwn,
}

/// Its number in the event log, and its slot.
pub type VoiceId = (u64, u32);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Reading {
    Bool(bool),
    Number(f64),
    /// Also an emitter's name, or `none`.
    Word(Name),
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Report {
    pub rate: u32,
    pub frame: u64,
    pub sightings: Vec<Sighting>,
    /// Or else only the chosen emitter.
    pub is_all_traced: bool,
    /// Only when they have changed.
    pub emitters: Option<Vec<Name>>,
    /// Those that have changed: the emitter, the variable and its value. A global one is reported for each emitter.
    pub variables: Vec<(Name, Name, Reading)>,
    /// The emitter, the curve and the latest value that it was given.
    pub curves: Vec<(Name, Name, f64)>,
    /// Each bus's peak and RMS.
    pub meters: Vec<(Name, [f32; 2])>,
    pub status: Vec<(Name, u64)>,
    /// The share of its time that the audio thread has worked, in the mean and in the longest quantum.
    pub load: [f32; 2],
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Sighting {
    pub frame: u64,
    /// The three are empty if no voice is behind it.
    pub emitter: Name,
    pub sound: Name,
    pub voice: VoiceId,
    pub sight: Sight,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Sight {
    Take {
        take: Name,
        frames: u64,
        looped: bool,
        spot: Spot,
    },
    TakeOver {
        take: Name,
        began: u64,
    },
    /// With its arguments.
    Command(Name, String),
    Cue {
        name: Name,
        due: u64,
    },
    Subtitle(Name),
    Interrupt,
    Resume,
    /// With its reason.
    End(Name),
    Fault(String, Spot),
    /// Of a reload or a device.
    News(String),
    /// So many sightings found no room.
    Gap(u64),
    Step {
        spot: Spot,
        step: Step,
        values: [f64; 2],
        depth: u32,
        is_in_condition: bool,
    },
    Waits(Waiting, Spot),
    Starts(u64, Spot),
    /// With the rival's emitter and sound.
    Loses(Cause, Option<(Name, Name)>),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Cause {
    Channel(Name),
    Limit,
    Cooldown,
    Stop,
    During,
}

/// A stretch of a script.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Spot {
    pub file: Name,
    pub line: u32,
    /// In bytes.
    pub start: u32,
    pub end: u32,
}

impl Spot {
    pub fn holds(&self, inner: &Self) -> bool {
        self.start <= inner.start && inner.end <= self.end && self.file == inner.file
    }
}
