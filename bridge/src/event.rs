//! What comes back to the game.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, PoisonError};

use smallvec::SmallVec;

use crate::clock::Clock;
use crate::{Diagnostic, Emitter, Name, Place, Value, Voice};

/// Something that happened on the audio thread.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Event {
    /// When, counted from the world's beginning.
    pub frame: u64,
    /// The voice behind it. A bare take's events have its starter's.
    pub origin: Option<Origin>,
    /// What.
    pub kind: EventKind,
    pub(crate) clock: Arc<Clock>,
}

/// The voice behind an event.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Origin {
    /// Where it runs.
    pub emitter: Emitter,
    /// One without a name is called `#1`, `#2` and so on, or `scene#1` if a scene made it.
    pub emitter_name: Name,
    /// The name of its sound, scene or test.
    pub sound: Name,
    /// The voice itself.
    pub voice: Voice,
}

/// What an [`Event`] tells.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum EventKind {
    /// A take begins.
    #[non_exhaustive]
    Play {
        /// Its path from the project's root.
        take: Name,
        /// How long it will sound at its starting pitch; for a loop, until it first wraps.
        frames: u64,
        /// Whether it goes on until it is stopped.
        looped: bool,
        /// The statement that played it.
        place: Place,
    },
    /// Only for Spirant's own tools, which ask for it: a take is cut short.
    #[doc(hidden)]
    Cut { take: Name, began: u64 },
    /// A script ran `emit`.
    Command(Command),
    /// A take is coming to a cue. Its bucket's `lead` says how early this is sent.
    #[non_exhaustive]
    Cue {
        /// No other cue or subtitle of the engine has it.
        id: u64,
        /// Without its brackets.
        name: Name,
        /// The frame on which it will be heard, at the take's present speed. See
        /// [`Engine::seconds_until_heard`](crate::Engine::seconds_until_heard).
        due: u64,
        /// How long its entry or region lasts.
        frames: u64,
    },
    /// A cue that was sent early will not be heard, since its take was cut short.
    #[non_exhaustive]
    CueCancel {
        /// That of the [`Cue`](Self::Cue).
        id: u64,
        /// The cue's name.
        name: Name,
        /// As it was sent.
        due: u64,
    },
    /// A subtitle or caption begins. Exactly one [`SubtitleEnd`](Self::SubtitleEnd) follows.
    #[non_exhaustive]
    Subtitle {
        /// No other cue or subtitle of the engine has it.
        id: u64,
        /// As the cue track or script has it.
        key: Name,
        /// From the strings table, or else the key.
        text: Name,
        /// How long it will stay, at the take's present speed.
        frames: u64,
        /// Whether it is a sound's `caption`.
        is_caption: bool,
    },
    /// A subtitle's time is over, or its take was cut short.
    #[non_exhaustive]
    SubtitleEnd {
        /// That of the [`Subtitle`](Self::Subtitle).
        id: u64,
        /// Its key.
        key: Name,
    },
    /// A voice with `resume: true` has lost its channel, and waits for it. Its fade follows.
    Interrupt,
    /// Such a voice has got its channel, and starts from the top.
    Resume,
    /// A voice has ended. If it was cut short, its fade follows.
    #[non_exhaustive]
    End {
        /// Why.
        reason: EndReason,
        /// The frame on which its last fade is over.
        silent_at: u64,
    },
    /// A script went wrong, or an `expect` failed. Other voices go on.
    #[non_exhaustive]
    Fault {
        /// The cause.
        message: String,
        /// Where.
        place: Place,
    },
    /// A save has been taken in on this frame, or was refused and changed nothing.
    #[non_exhaustive]
    Reload {
        /// Which of the two.
        ok: bool,
        /// The errors, a line each with its place. Empty if there are none.
        message: String,
        /// The errors and warnings, with their source lines.
        diagnostics: Vec<Diagnostic>,
    },
    /// The sound device has been lost, found or switched, or a switch has failed.
    #[non_exhaustive]
    Device {
        /// That of the one that plays now. Without one, scripts still run in real time.
        name: Option<Name>,
        /// What went wrong. Empty if nothing did.
        message: String,
    },
    /// The game did not read events in time, and those from this frame on are missing.
    #[non_exhaustive]
    Lost {
        /// How many.
        count: u64,
    },
}

/// Why a voice ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum EndReason {
    /// Its statements and children ran to their ends.
    Finished,
    /// It, an ancestor or a `during` was stopped, or its emitter was removed.
    Stopped,
    /// Another took its channel, or an ancestor's.
    Interrupted,
    /// It gave way to a newer voice of its sound, or an ancestor did.
    Stolen,
    /// It never began, because of its channel, limit or cooldown, or for want of room.
    Refused,
    /// It had a fault.
    Fault,
}

/// A message from a script, with the types that its `command` declares.
#[derive(Clone, Debug, PartialEq)]
pub struct Command {
    pub(crate) names: &'static CommandNames,
    pub(crate) values: SmallVec<[Value; 3]>,
    /// The names of the emitters among the values, in order, for the event log.
    pub(crate) emitter_names: Vec<Name>,
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct CommandNames {
    pub command: String,
    /// A library's command also answers to this.
    pub short_name: Option<String>,
    pub params: Vec<String>,
}

impl CommandNames {
    /// Each different one is kept for as long as the program runs, so that events need not count their uses of it.
    pub fn intern(self) -> &'static Self {
        static ALL: Mutex<BTreeSet<&'static CommandNames>> = Mutex::new(BTreeSet::new());
        let mut all = ALL.lock().unwrap_or_else(PoisonError::into_inner);
        let kept = all.get(&self).copied().unwrap_or_else(|| Box::leak(self.into()));
        all.insert(kept);
        kept
    }
}

impl Event {
    /// How long until the event's frame reaches the speakers: below zero once it has. It counts down on
    /// each call.
    pub fn seconds_until_heard(&self) -> f64 {
        self.clock.seconds_until(self.frame)
    }

    /// The command, if the event is one of this name. A library's may be named as scripts can name it.
    pub fn command(&self, name: &str) -> Option<&Command> {
        match &self.kind {
            EventKind::Command(command)
                if command.name() == name || command.names.short_name.as_deref() == Some(name) =>
            {
                Some(command)
            }
            _ => None,
        }
    }
}

impl PartialEq for Event {
    fn eq(&self, other: &Self) -> bool {
        (self.frame, &self.origin, &self.kind) == (other.frame, &other.origin, &other.kind)
    }
}

impl EndReason {
    /// Its word in the event log.
    pub fn name(self) -> &'static str {
        match self {
            Self::Finished => "finished",
            Self::Stopped => "stopped",
            Self::Interrupted => "interrupted",
            Self::Stolen => "stolen",
            Self::Refused => "refused",
            Self::Fault => "fault",
        }
    }
}

impl Command {
    /// As it is declared. A library's has its module, as in `breathing.face`.
    pub fn name(&self) -> &str {
        &self.names.command
    }

    /// Each parameter's name and value, in their declared order.
    #[inline]
    pub fn arguments(&self) -> impl ExactSizeIterator<Item = (&str, &Value)> {
        self.names.params.iter().map(String::as_str).zip(&self.values)
    }

    /// The argument of this parameter.
    #[inline]
    pub fn get(&self, param: &str) -> Option<&Value> {
        self.arguments().find(|(name, _)| *name == param).map(|(_, value)| value)
    }

    /// The argument, if it is a number or an int.
    #[inline]
    pub fn number(&self, param: &str) -> Option<f64> {
        self.get(param)?.as_number()
    }

    /// The argument, if it is an int.
    #[inline]
    pub fn int(&self, param: &str) -> Option<i64> {
        self.get(param)?.as_int()
    }
}
