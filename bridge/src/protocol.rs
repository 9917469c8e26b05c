//! All that crosses between the game and the audio thread. Every ring is wait-free.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Arc, Mutex, OnceLock};

use rtrb::{Consumer, Producer, RingBuffer};
use spirant_audio::{Clip, MixerSwap};
use spirant_vm::{Change, EmitterKey, Refit, SoundId, VariableId, VoiceKey};

use crate::Settings;
use crate::catalogue::Catalogue;
use crate::clock::Clock;
use crate::status::{SharedMeter, SharedStatus};

/// How many untimed batches may be on their way. Beyond that, updates are merged.
pub const PROMPT_BATCHES: usize = 64;

/// The calls of one update, which land on one frame. It comes back to be used again.
#[derive(Default)]
pub struct Batch {
    /// `None` for the next quantum.
    pub frame: Option<u64>,
    /// How many were sent before it.
    pub number: u64,
    /// The frame on which the renderer applied it.
    pub landed: u64,
    pub calls: Vec<Call>,
    pub slots: Slots,
}

/// The values that a batch's calls refer to.
#[derive(Default)]
pub struct Slots {
    pub values: Vec<f64>,
    /// Which of them are emitters' keys, which the machine holds in another form.
    pub is_emitter: Vec<bool>,
}

impl Slots {
    #[inline]
    pub fn push(&mut self, value: f64, is_emitter: bool) {
        self.values.push(value);
        self.is_emitter.push(is_emitter);
    }

    pub fn truncate(&mut self, length: usize) {
        self.values.truncate(length);
        self.is_emitter.truncate(length);
    }
}

pub enum Call {
    /// Applied as soon as it arrives, since a later batch for an earlier frame may use the key.
    Declare {
        key: EmitterKey,
        seed: u64,
    },
    Remove(EmitterKey),
    Pause(spirant_vm::BusId, bool),
    /// Without an emitter, the listener.
    Place(Option<EmitterKey>, crate::Pose),
    Favour(EmitterKey, bool),
    Language(spirant_vm::LanguageId),
    Transfer {
        from: EmitterKey,
        to: EmitterKey,
    },
    Set {
        emitter: Option<EmitterKey>,
        variable: VariableId,
        offset: usize,
        values: Range<usize>,
    },
    Start {
        key: VoiceKey,
        emitter: EmitterKey,
        sound: SoundId,
        arguments: Range<usize>,
    },
    Stop {
        key: VoiceKey,
        fade: Option<f64>,
    },
    StopSound {
        emitter: EmitterKey,
        sound: SoundId,
        fade: Option<f64>,
    },
    Restart(VoiceKey),
    Swap(Box<Swap>),
    /// Comes back as an event.
    Echo(u32),
    Trace(spirant_vm::Tracing),
    /// Comes back with the one before it.
    Tap(Option<Producer<Tapped>>),
}

/// A copy of an event, or a note, for an observer.
pub struct Tapped {
    pub event: spirant_vm::Event,
    pub values: [f64; spirant_vm::limits::EVENT_VALUES],
    /// How many before it found no room.
    pub lost: u64,
}

/// A newly linked program, with all the memory that it needs. It comes back with the old.
pub struct Swap {
    pub machine: Refit,
    pub mixer: MixerSwap,
    pub catalogue: Arc<Catalogue>,
    /// By bus.
    pub meters: Arc<[SharedMeter]>,
}

#[derive(Clone, Copy)]
pub enum Notice {
    /// So many numbers in the ring of values belong to it.
    Event(spirant_vm::Event, usize),
    Lost {
        frame: u64,
        count: u64,
    },
}

impl Default for Notice {
    fn default() -> Self {
        Self::Lost { frame: 0, count: 0 }
    }
}

pub struct Shared {
    pub clock: Arc<Clock>,
    pub status: SharedStatus,
    /// While there is an observer: the nanoseconds of all quanta, and of the longest since it last looked.
    pub busy: [AtomicU64; 2],
    /// Clips that takes may still hold when the engine goes, so that the audio thread does not free them.
    pub bequeathed: OnceLock<Vec<Arc<Clip>>>,
    /// The next frame that scripts will run. Its release and acquire order the rings' contents before it.
    pub frame: AtomicU64,
    /// Until this is set the renderer gives silence and no time passes. It is set after a batch is sent.
    pub has_begun: AtomicBool,
    /// Offline only: events that did not fit their ring, all of which are newer than those in it.
    pub spilled: Mutex<VecDeque<(spirant_vm::Event, Vec<f64>)>>,
}

pub struct GameEnds {
    pub shared: Arc<Shared>,
    pub batches: Producer<Batch>,
    pub returned: Consumer<Batch>,
    pub notices: Consumer<Notice>,
    pub values: Consumer<f64>,
    pub changes: Consumer<Change>,
    /// The tickets of the game's voices that have ended. It has room for all, so none is ever lost.
    pub ended: Consumer<u32>,
}

pub struct AudioEnds {
    pub shared: Arc<Shared>,
    pub batches: Consumer<Batch>,
    pub returned: Producer<Batch>,
    pub notices: Producer<Notice>,
    pub values: Producer<f64>,
    pub changes: Producer<Change>,
    pub ended: Producer<u32>,
}

pub fn connect(settings: &Settings) -> (GameEnds, AudioEnds) {
    let capacities = &settings.capacities;
    let shared = Arc::new(Shared {
        clock: Clock::new(settings.rate).into(),
        status: SharedStatus::default(),
        busy: Default::default(),
        bequeathed: OnceLock::new(),
        frame: 0.into(),
        has_begun: false.into(),
        spilled: Mutex::default(),
    });
    let [batches, returned] =
        [(); 2].map(|()| RingBuffer::new(PROMPT_BATCHES + capacities.timed_updates));
    let notices = RingBuffer::new(capacities.events);
    let values = RingBuffer::new(capacities.events * spirant_vm::limits::EVENT_VALUES);
    let changes = RingBuffer::new(4 * capacities.emitters.max(1024));
    let ended = RingBuffer::new(capacities.voices);
    (
        GameEnds {
            shared: shared.clone(),
            batches: batches.0,
            returned: returned.1,
            notices: notices.1,
            values: values.1,
            changes: changes.1,
            ended: ended.1,
        },
        AudioEnds {
            shared,
            batches: batches.1,
            returned: returned.0,
            notices: notices.0,
            values: values.0,
            changes: changes.0,
            ended: ended.0,
        },
    )
}
