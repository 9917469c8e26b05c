//! Studio's own game, which does nothing but update its engine.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use spirant::{Bank, DeviceChoice, Engine, LinkInfo, LinkSettings, Settings, tooling};

const AUDITION: &str = "sound audition_in_studio(heard: take) { limit: 1; play heard }";

pub struct Rehearsal {
    engine: Arc<Mutex<Engine>>,
    can_audition: bool,
}

impl Rehearsal {
    pub fn open(bank: Bank, is_silent: bool) -> Result<Self, spirant::Error> {
        let mut settings = Settings::default();
        settings.device = if is_silent { DeviceChoice::None } else { DeviceChoice::Default };
        settings.capacities.instructions *= 8;
        let engine = Arc::new(Mutex::new(Engine::open(bank, settings)?));
        let shared = Arc::downgrade(&engine);
        std::thread::spawn(move || {
            while let Some(engine) = shared.upgrade() {
                _ = engine.lock().map(|mut engine| {
                    engine.update();
                    engine.events().count()
                });
                drop(engine);
                std::thread::sleep(Duration::from_millis(5));
            }
        });
        Ok(Self { engine, can_audition: false })
    }

    fn engine(&self) -> MutexGuard<'_, Engine> {
        self.engine.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn link(&self) -> Result<LinkInfo, spirant::Error> {
        let mut settings = LinkSettings::default();
        settings.announce = false;
        self.engine().link_with(settings)
    }

    pub fn has_device(&self) -> bool {
        self.engine().device().is_some()
    }

    /// Without a take, it only stops the last.
    pub fn audition(
        &mut self,
        bank: &Bank,
        take: Option<&str>,
    ) -> Result<(), Box<dyn std::error::Error>> {
        let could = std::mem::replace(&mut self.can_audition, true);
        let mut engine = self.engine();
        if !could {
            engine.add_bank(Bank::compile_from_memory([("audition.scr", AUDITION)])?)?;
        }
        if tooling::digest(engine.bank()) != tooling::digest(bank) {
            engine.reload(bank.clone())?;
        }
        let emitter = engine.emitter("audition")?;
        match take {
            Some(take) => _ = engine.start(emitter, "audition_in_studio", &[take.into()])?,
            None => engine.stop_sound(emitter, "audition_in_studio")?,
        }
        Ok(())
    }
}
