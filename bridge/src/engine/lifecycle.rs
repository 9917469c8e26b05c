//! The engine itself: making it, updating it, reading its events and changing its banks.

use spirant_vm::linker::UnitId;

use crate::call::{ByHandle, Call};
use crate::controller::Controller;
use crate::handles::MAIN_UNIT;
use crate::observer::ObserverSlot;
use crate::status::DeviceCounts;
use crate::{AddedBank, Bank, Error, Event, Renderer, Settings, Status, Voice};

/// The game's side of a running world.
///
/// Calls are collected until [`update`](Self::update), and then take effect together on one frame.
/// No call waits for the audio thread. An engine can be moved to another thread, but it cannot be
/// shared between threads.
pub struct Engine {
    /// This field comes first so that it is dropped first. The renderer is then gone before the
    /// controller is, and the rings between the two are freed on the game's thread.
    #[cfg(feature = "device")]
    pub(super) output: Option<crate::device::Output>,
    pub(crate) controller: Controller,
    pub(crate) observer: ObserverSlot,
    #[cfg(feature = "watch")]
    pub(super) auto_reload: Option<crate::watch::AutoReload>,
    #[cfg(feature = "link")]
    pub(super) link: Option<crate::link::host::LinkHost>,
}

impl Engine {
    /// Makes an engine without a sound device. The host pulls the audio by calling
    /// [`Renderer::render`].
    pub fn detached(bank: Bank, settings: Settings) -> Result<(Self, Renderer), Error> {
        let (mut engine, renderer) = Self::not_begun(&bank, settings)?;
        engine.controller.begin_capture()?;
        engine.controller.begin();
        Ok((engine, renderer))
    }

    pub(super) fn not_begun(bank: &Bank, settings: Settings) -> Result<(Self, Renderer), Error> {
        let (controller, renderer) = Controller::new(bank, settings)?;
        let engine = Self {
            #[cfg(feature = "device")]
            output: None,
            controller,
            observer: ObserverSlot::default(),
            #[cfg(feature = "watch")]
            auto_reload: None,
            #[cfg(feature = "link")]
            link: None,
        };
        Ok((engine, renderer))
    }

    /// Sends the calls made since the last update. They take effect together at the start of the
    /// next quantum. Call this once in every tick of the game.
    ///
    /// If the audio thread has fallen far behind, the calls are kept and sent with the next update.
    pub fn update(&mut self) {
        self.begin_update();
        self.controller.send_now();
        self.finish_update();
        self.controller.begin();
    }

    /// Like [`update`](Self::update), but the calls take effect on exactly this frame, or at once
    /// if the frame has passed.
    ///
    /// After an error the calls are kept, and the next update of either kind sends them.
    pub fn update_at(&mut self, frame: u64) -> Result<(), Error> {
        self.begin_update();
        self.controller.send_at(frame)?;
        self.finish_update();
        Ok(())
    }

    fn begin_update(&mut self) {
        self.controller.receive();
        #[cfg(feature = "device")]
        while let Some(event) = self.output.as_mut().and_then(crate::device::Output::next_event) {
            self.controller.echo(Some(event));
        }
        #[cfg(feature = "link")]
        {
            let device = self.device_counts();
            if let Some(link) = &mut self.link {
                link.serve(&mut self.controller, &mut self.observer, device);
            }
        }
        // Overrides are written last, so that they win over the game's writes.
        self.observer.enforce_overrides(&mut self.controller);
    }

    fn finish_update(&mut self) {
        #[cfg(feature = "watch")]
        if let Some(auto_reload) = &self.auto_reload {
            auto_reload.apply_saves(&mut self.controller);
        }
        self.controller.finish_update();
    }

    /// Makes a call for the game, which an observer's overrides must know about.
    pub(crate) fn submit(&mut self, call: &Call<ByHandle>) -> Result<Option<Voice>, Error> {
        let started = self.controller.submit(call)?;
        if let Call::Set(write) = call {
            self.observer.note_game_write(&self.controller, write);
        }
        Ok(started)
    }

    /// Returns the events that have arrived, in the order of their frames. Events that are not
    /// taken from the iterator stay for the next call.
    pub fn events(&mut self) -> impl Iterator<Item = Event> + '_ {
        std::iter::from_fn(|| self.next_event())
    }

    /// Returns the next event, if one has arrived. Use this instead of [`events`](Self::events) to
    /// call the engine while handling them.
    #[inline]
    pub fn next_event(&mut self) -> Option<Event> {
        self.controller.next_event()
    }

    /// Returns the next frame that scripts will run, which is the earliest frame on which a call
    /// can take effect.
    pub fn frame(&self) -> u64 {
        self.controller.frame()
    }

    /// Returns the time until a frame reaches the speakers. It is negative once the frame has been
    /// heard.
    pub fn seconds_until_heard(&self, frame: u64) -> f64 {
        self.controller.shared().clock.seconds_until(frame)
    }

    /// Counts what is running, and what has overflowed.
    pub fn status(&self) -> Status {
        self.controller.status(self.device_counts())
    }

    pub(crate) fn device_counts(&self) -> DeviceCounts {
        #[cfg(feature = "device")]
        if let Some(output) = &self.output {
            return output.counts();
        }
        DeviceCounts::default()
    }

    /// Returns the settings that the engine was made with.
    pub fn settings(&self) -> &Settings {
        self.controller.settings()
    }

    /// Returns the main bank: the one that the engine was made with, as it was last reloaded.
    pub fn bank(&self) -> &Bank {
        self.controller.banks().main()
    }

    /// Replaces the main [`bank`](Self::bank) with another version of it, at the next update.
    /// Variables, voices and handles carry on, and a [`Reload`](crate::EventKind::Reload) event
    /// marks the frame.
    ///
    /// The call links the new program, which takes milliseconds. For sources on disk, `watch`
    /// reloads by itself.
    pub fn reload(&mut self, bank: Bank) -> Result<(), Error> {
        self.controller.reload(MAIN_UNIT, &bank)?;
        self.tell_watcher(MAIN_UNIT);
        Ok(())
    }

    /// Adds a level's bank to the banks that are playing. Its names can be used at once.
    ///
    /// If it declares a name that another bank has too, the two declarations must be the same, and
    /// they then mean the same thing.
    pub fn add_bank(&mut self, bank: Bank) -> Result<AddedBank, Error> {
        let added = self.controller.add_bank(&bank)?;
        self.tell_watcher(added.unit);
        Ok(added)
    }

    /// Removes a level's bank. Its voices and takes are cut short, each with its fade, and its
    /// audio is freed once they are over.
    ///
    /// The call is refused while another bank needs this one's takes.
    pub fn drop_bank(&mut self, bank: AddedBank) -> Result<(), Error> {
        self.controller.drop_bank(bank)?;
        self.tell_watcher(bank.unit);
        Ok(())
    }

    /// Tells the watcher, if there is one, which bank a unit has now.
    #[cfg_attr(not(feature = "watch"), expect(unused_variables, reason = "there is no watcher"))]
    fn tell_watcher(&self, unit: UnitId) {
        #[cfg(feature = "watch")]
        if let Some(auto_reload) = &self.auto_reload {
            auto_reload.follow(&self.controller, unit);
        }
    }

    /// Finishes the file of [`Settings::capture`], and fails if any of it could not be written.
    /// Dropping the engine finishes the file too. Either way waits for the disk.
    pub fn end_capture(&mut self) -> Result<(), Error> {
        self.controller.end_capture(self.frame(), 0)
    }
}

impl std::fmt::Debug for Engine {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("Engine")
            .field("frame", &self.frame())
            .field("settings", self.settings())
            .finish_non_exhaustive()
    }
}
