//! The game's side. Calls are checked here and gathered into a batch, which `update` sends.

mod banks;
mod capturing;
mod decoding;
mod emitters;
mod encoding;
mod events;
mod language;
mod linking;
#[cfg(feature = "link")]
mod live;
mod mix;
pub(crate) mod observing;
mod outbox;
mod overrides;
#[cfg(feature = "compiler")]
pub(crate) mod replay;
mod sightings;
mod sounds;
mod variables;
#[cfg(feature = "watch")]
mod watching;

use std::sync::Arc;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use crate::capture::Record;
use crate::catalogue::Catalogue;
use crate::handles::EngineId;
use crate::protocol::{Call, GameEnds, PROMPT_BATCHES, connect};
use crate::{Bank, Error, Renderer, Settings, Status};
use capturing::Recorder;
use emitters::Emitters;
use linking::Linking;
#[cfg(feature = "watch")]
pub(crate) use linking::MAIN;
use outbox::{Outbox, Which};
use sounds::Tickets;
use variables::Mirror;

/// The game's side of a running world.
///
/// Calls are gathered until [`update`](Self::update), and then land together. None waits for the audio
/// thread. An engine can be moved to another thread, but not shared between them.
pub struct Engine {
    #[cfg(feature = "device")]
    pub(crate) output: Option<crate::device::Output>,
    pub(crate) id: EngineId,
    bank: Bank,
    /// That of all its banks together.
    catalogue: Arc<Catalogue>,
    linking: Linking,
    reloads: banks::Reloads,
    #[cfg(feature = "watch")]
    watcher: Option<crate::watch::Watcher>,
    #[cfg(feature = "link")]
    link: Option<live::Link>,
    observer: Option<Box<observing::Observer>>,
    recorder: Option<Recorder>,
    settings: Settings,
    ends: GameEnds,
    outbox: Outbox,
    emitters: Emitters,
    tickets: Tickets,
    mirror: Mirror,
    language: spirant_vm::LanguageId,
}

impl Engine {
    /// An engine whose audio the host pulls, by calling [`Renderer::render`].
    pub fn detached(bank: Bank, settings: Settings) -> Result<(Self, Renderer), Error> {
        let (mut engine, renderer) = Self::not_begun(bank, settings)?;
        engine.begin_capture()?;
        engine.begin();
        Ok((engine, renderer))
    }

    /// The last step of making an engine, so that one that fails leaves an earlier capture whole.
    pub(crate) fn begin_capture(&mut self) -> Result<(), Error> {
        self.recorder = Recorder::begin(&self.settings, &self.bank)?;
        Ok(())
    }

    fn begin(&self) {
        self.ends.shared.has_begun.store(true, Release);
    }

    pub(crate) fn not_begun(bank: Bank, settings: Settings) -> Result<(Self, Renderer), Error> {
        static ENGINES: AtomicU32 = AtomicU32::new(0);
        settings.check()?;
        let (ends, audio_ends) = connect(&settings);
        let mut renderer = Renderer::new(bank.catalogue().clone(), &settings, audio_ends);
        let engine = Self {
            #[cfg(feature = "device")]
            output: None,
            catalogue: bank.catalogue().clone(),
            linking: Linking::new(&bank, &mut renderer, settings.offline)?,
            reloads: Default::default(),
            #[cfg(feature = "watch")]
            watcher: None,
            #[cfg(feature = "link")]
            link: None,
            observer: None,
            recorder: None,
            id: ENGINES.fetch_add(1, Relaxed),
            outbox: Outbox::default(),
            emitters: Emitters::new(&bank.program().emitter_names, settings.capacities.emitters),
            tickets: Tickets::default(),
            mirror: Mirror::new(bank.program()),
            language: Default::default(),
            ends,
            settings,
            bank,
        };
        Ok((engine, renderer))
    }

    /// Sends the calls made since the last update, to land together at the next quantum. Call it once a
    /// game frame.
    ///
    /// If the audio thread has fallen far behind, they are kept and sent with the next update instead.
    pub fn update(&mut self) {
        self.begin_update();
        self.mirror.note_writes(&self.outbox.open, &self.catalogue.program);
        if self.send_swaps() && self.outbox.has_prompt_room() {
            self.send(Which::Open, None);
        } else {
            self.outbox.merged_updates += u64::from(!self.outbox.open.calls.is_empty());
        }
        self.finish_update();
        self.begin();
    }

    /// As [`update`](Self::update), but the calls land on exactly this frame, or at once if it has passed.
    ///
    /// After an error the calls are still gathered, for the next update of either kind.
    pub fn update_at(&mut self, frame: u64) -> Result<(), Error> {
        self.begin_update();
        let most = self.settings.capacities.timed_updates;
        if !self.send_swaps() {
            return Err(Error::Full { capacity: "updates", size: PROMPT_BATCHES });
        } else if !self.outbox.has_timed_room(most) && !self.outbox.open.calls.is_empty() {
            return Err(Error::Full { capacity: "timed_updates", size: most });
        }
        self.send(Which::Open, Some(frame));
        self.finish_update();
        Ok(())
    }

    fn begin_update(&mut self) {
        self.receive();
        #[cfg(feature = "device")]
        self.take_device_news();
        #[cfg(feature = "link")]
        self.serve_link();
        self.enforce_overrides();
    }

    fn send(&mut self, which: Which, frame: Option<u64>) {
        if self.outbox.send(which, frame, &mut self.ends.batches) {
            self.record(|_| if which == Which::Open { Record::Update } else { Record::Swap });
        }
    }

    /// False if some have to wait.
    fn send_swaps(&mut self) -> bool {
        if self.outbox.has_prompt_room() {
            self.send(Which::Swaps, None);
        }
        self.outbox.swaps.calls.is_empty()
    }

    fn finish_update(&mut self) {
        #[cfg(feature = "watch")]
        self.take_saves();
        self.linking.free_unused_clips();
        self.recorder.iter_mut().for_each(Recorder::hand_over);
    }

    /// The next frame that scripts will run: the earliest on which a call can land.
    pub fn frame(&self) -> u64 {
        self.ends.shared.frame.load(Acquire)
    }

    /// How long until a frame reaches the speakers: below zero once it has.
    pub fn seconds_until_heard(&self, frame: u64) -> f64 {
        self.ends.shared.clock.seconds_until(frame)
    }

    /// What is running, and what has overflowed.
    pub fn status(&self) -> Status {
        let status =
            Status { merged_updates: self.outbox.merged_updates, ..self.ends.shared.status.load() };
        #[cfg(feature = "device")]
        if let Some(crate::device::Output { device, .. }) = &self.output {
            return Status {
                late_buffers: device.late_buffers(),
                device_errors: device.errors(),
                ..status
            };
        }
        status
    }

    /// The bank that it was made with, as it was last reloaded.
    pub fn bank(&self) -> &Bank {
        &self.bank
    }

    /// The settings that it was made with.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// Takes in all that has come back, but for events.
    fn receive(&mut self) {
        // Read first, so that every batch that has landed before it is among those that follow.
        let frame = self.frame();
        while let Ok(batch) = self.ends.returned.pop() {
            self.record(|_| Record::Landed(batch.number, batch.landed));
            for call in &batch.calls {
                if let Call::Remove(key) = *call {
                    self.emitters.release(key);
                }
            }
            self.outbox.take_back(batch);
        }
        while let Ok(slot) = self.ends.ended.pop() {
            self.tickets.release(slot);
        }
        self.recorder.iter_mut().for_each(|recorder| recorder.note_frame(frame));
        self.mirror.frame = self.frame();
        for _ in 0..self.ends.changes.slots() {
            if let Some(change) = self
                .ends
                .changes
                .pop()
                .ok()
                .filter(|change| change.emitter.is_none_or(|key| self.emitters.is_current(key)))
            {
                self.mirror.note_change(change);
            }
        }
    }

    fn check_owner(&self, engine: EngineId) -> Result<(), Error> {
        if engine == self.id { Ok(()) } else { Err(Error::ForeignHandle) }
    }
}

impl Drop for Engine {
    fn drop(&mut self) {
        // First, so that the renderer is gone before the rings are, and they are freed on this side.
        #[cfg(feature = "device")]
        drop(self.output.take());
        _ = self.end_capture();
        _ = self.ends.shared.bequeathed.set(self.linking.take_unused_clips());
    }
}

impl std::fmt::Debug for Engine {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("Engine")
            .field("frame", &self.frame())
            .field("settings", &self.settings)
            .finish_non_exhaustive()
    }
}
