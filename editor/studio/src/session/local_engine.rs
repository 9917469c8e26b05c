//! The engine that Studio runs itself, in place of a game's.

use std::error::Error;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::thread;
use std::time::Duration;

use spirant::{Bank, DeviceChoice, Engine, LinkInfo, LinkSettings, tooling};

const UPDATE_INTERVAL: Duration = Duration::from_millis(5);

/// This script is added as a bank of its own, so that any take of the project can be played alone.
const AUDITION_SCRIPT: &str = "sound audition_in_studio(heard: take) { limit: 1; play heard }";
const AUDITION_SOUND: &str = "audition_in_studio";

pub struct LocalEngine {
    engine: Arc<Mutex<Engine>>,
    has_audition_bank: bool,
}

impl LocalEngine {
    pub fn open(bank: Bank, is_silent: bool) -> Result<Self, spirant::Error> {
        let mut settings = tooling::settings();
        settings.device = if is_silent { DeviceChoice::None } else { DeviceChoice::Default };
        settings.capacities.instructions *= 8;
        let engine = Arc::new(Mutex::new(Engine::open(bank, settings)?));

        let shared = Arc::downgrade(&engine);
        thread::spawn(move || update_until_dropped(&shared));
        Ok(Self { engine, has_audition_bank: false })
    }

    /// Turns the live link on without announcing it, so that no other Studio takes it for a game.
    pub fn link(&self) -> Result<LinkInfo, spirant::Error> {
        let mut settings = LinkSettings::default();
        settings.announce = false;
        lock(&self.engine).link_with(settings)
    }

    pub fn has_device(&self) -> bool {
        lock(&self.engine).device().is_some()
    }

    /// Plays a take of `bank` in place of the one that is being auditioned. `None` only stops that.
    pub fn audition(&mut self, bank: &Bank, take: Option<&str>) -> Result<(), Box<dyn Error>> {
        let mut engine = lock(&self.engine);
        if !self.has_audition_bank {
            self.has_audition_bank = true;
            engine.add_bank(Bank::compile_from_memory([("audition.scr", AUDITION_SCRIPT)])?)?;
        }
        if tooling::digest(engine.bank()) != tooling::digest(bank) {
            engine.reload(bank.clone())?;
        }

        let emitter = engine.emitter("audition")?;
        if let Some(take) = take {
            engine.start(emitter, AUDITION_SOUND, &[take.into()])?;
        } else {
            engine.stop_sound(emitter, AUDITION_SOUND)?;
        }
        Ok(())
    }
}

fn lock(engine: &Mutex<Engine>) -> MutexGuard<'_, Engine> {
    engine.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Does what a game's loop would. The events are discarded, since Studio gets them over the link.
fn update_until_dropped(shared: &Weak<Mutex<Engine>>) {
    while let Some(engine) = shared.upgrade() {
        if let Ok(mut engine) = engine.lock() {
            engine.update();
            for _event in engine.events() {}
        }
        // The engine must not be kept alive while this thread sleeps.
        drop(engine);
        thread::sleep(UPDATE_INTERVAL);
    }
}
