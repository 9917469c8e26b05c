//! Engines: making them, their clock, and changing their banks.

use std::ffi::c_char;

use crate::banks::Bank;
use crate::devices::device_choice;
use crate::events::Mailbox;
use crate::outcome::{Done, Failure, Outcome, guard};
use crate::pointers::{Lent, copy_fields, give, optional_text, shared_size, text};
use crate::registry::Registry;
use crate::rendering::Renderer;
use crate::world::HeldVariable;

static ENGINES: Registry<Game, 256> = Registry::new("engine");

pub struct Game {
    pub id: u32,
    pub engine: spirant::Engine,
    pub variables: Vec<(String, HeldVariable)>,
    pub buses: Vec<spirant::Bus>,
    levels: Vec<spirant::AddedBank>,
    pub mailbox: Mailbox,
    pub answers: Lent,
}

/// The game's side of a running world.
#[derive(Clone, Copy, Default, PartialEq)]
#[repr(C)]
pub struct Engine {
    pub id: u32,
}

/// A level's bank, while it is in an engine.
#[derive(Clone, Copy, Default, PartialEq)]
#[repr(C)]
pub struct Level {
    pub engine: u32,
    pub slot: u32,
}

#[repr(C)]
#[expect(dead_code, reason = "only the header needs it")]
pub enum Quality {
    SpirantQualityHigh,
    SpirantQualityFast,
}

#[repr(C)]
#[expect(dead_code, reason = "only the header needs it")]
pub enum Layout {
    SpirantLayoutStereo,
    SpirantLayoutMono,
    /// 5.1: left, right, centre, effects, and the surrounds.
    SpirantLayoutSurround51,
    /// 7.1: left, right, centre, effects, the back pair and the side pair.
    SpirantLayoutSurround71,
}

/// Fill it with zeros and set `size`. Whatever is left at 0 has its default.
#[repr(C)]
pub struct Settings {
    pub size: u32,
    /// Frames a second: 48,000.
    pub rate: u32,
    /// All chance follows from it.
    pub seed: u64,
    /// A device's name or id, or NULL for the system's choice. "none" keeps real time in silence.
    pub device: *const c_char,
    /// A file in which to record all calls, for `spirant replay`.
    pub capture: *const c_char,
    /// A SpirantQuality.
    pub quality: u32,
    /// A SpirantLayout.
    pub layout: u32,
    /// What the device is asked for: 512.
    pub buffer_frames: u32,
    /// 1 for rendering to a file. No event is lost then, and the renderer may allocate and wait for the disk.
    pub offline: u32,
    /// The capacities: 1,024 emitters, 2,048 voices, 256 audible takes, 16 streams, 4,096 unread events, 4,096 starts
    /// in an update, 256 timed updates, and 500,000 instructions in a quantum.
    pub emitters: u32,
    pub voices: u32,
    pub audible_takes: u32,
    pub streams: u32,
    pub events: u32,
    pub starts_per_update: u32,
    pub timed_updates: u32,
    pub instructions: u32,
}

unsafe fn settings_from(given: *const Settings) -> Done<spirant::Settings> {
    // SAFETY: all zeros are numbers and NULL pointers.
    let (mut own, mut settings) =
        (unsafe { std::mem::zeroed::<Settings>() }, spirant::Settings::default());
    copy_fields(given, &raw mut own, shared_size(given, "settings")?);
    fn change<T: TryFrom<u32>>(setting: &mut T, given: u32) {
        T::try_from(given).into_iter().filter(|_| given != 0).for_each(|given| *setting = given);
    }
    fn chosen<T: Copy>(choices: &[T], index: u32, what: &str) -> Done<T> {
        choices
            .get(index as usize)
            .copied()
            .ok_or_else(|| Failure::argument(format!("the setting `{what}` cannot be {index}")))
    }
    change(&mut settings.rate, own.rate);
    change(&mut settings.buffer_frames, own.buffer_frames);
    change(&mut settings.capacities.emitters, own.emitters);
    change(&mut settings.capacities.voices, own.voices);
    change(&mut settings.capacities.audible_takes, own.audible_takes);
    change(&mut settings.capacities.streams, own.streams);
    change(&mut settings.capacities.events, own.events);
    change(&mut settings.capacities.starts_per_update, own.starts_per_update);
    change(&mut settings.capacities.timed_updates, own.timed_updates);
    change(&mut settings.capacities.instructions, own.instructions);

    (settings.seed, settings.offline) = (own.seed, own.offline != 0);
    settings.quality =
        chosen(&[spirant::Quality::High, spirant::Quality::Fast], own.quality, "quality")?;
    let layouts = [
        spirant::Layout::Stereo,
        spirant::Layout::Mono,
        spirant::Layout::Surround51,
        spirant::Layout::Surround71,
    ];
    settings.layout = chosen(&layouts, own.layout, "layout")?;
    settings.capture = optional_text(own.capture, "capture")?.map(Into::into);
    settings.device = device_choice(own.device)?;
    Ok(settings)
}

impl Engine {
    fn new(engine: spirant::Engine) -> Done<Self> {
        let (mailbox, answers) = Default::default();
        let id = ENGINES.add(Game {
            id: 0,
            engine,
            variables: Vec::new(),
            buses: Vec::new(),
            levels: Vec::new(),
            mailbox,
            answers,
        })?;
        ENGINES.with(id, |game| {
            game.id = id;
            Ok(Self { id })
        })
    }

    pub fn call(self, action: impl FnOnce(&mut Game) -> Done) -> Outcome {
        guard(|| ENGINES.with(self.id, action))
    }
}

impl Game {
    /// One of this engine's, by the two numbers of its handle.
    pub fn find<'a, T>(&self, all: &'a [T], [engine, slot]: [u32; 2], what: &str) -> Done<&'a T> {
        all.get(slot as usize).filter(|_| engine == self.id).ok_or_else(|| Failure::handle(what))
    }
}

/// Makes an engine that plays on a sound device. Its world begins with the first update. `settings` may be NULL.
/// While there is no device, scripts still run in real time, and sound comes when the device does.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spirant_engine_open(
    bank: Bank,
    settings: *const Settings,
    engine: *mut Engine,
) -> Outcome {
    guard(|| {
        let (bank, settings) = (bank.get()?, settings_from(settings)?);
        #[cfg(feature = "device")]
        return Engine::new(spirant::Engine::open(bank, settings)?).map(|made| give(engine, made));
        #[cfg(not(feature = "device"))]
        Err((Failure::without("device"), bank, settings, engine).0)
    })
}

/// Makes an engine whose audio you pull with spirant_render.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spirant_engine_detached(
    bank: Bank,
    settings: *const Settings,
    engine: *mut Engine,
    renderer: *mut Renderer,
) -> Outcome {
    guard(|| {
        let (game, audio) = spirant::Engine::detached(bank.get()?, settings_from(settings)?)?;
        let (channels, game) = (game.settings().layout.channels(), Engine::new(game)?);
        give(
            renderer,
            Renderer::new(audio, channels).inspect_err(|_| _ = ENGINES.remove(game.id))?,
        );
        give(engine, game);
        Ok(())
    })
}

/// Closes its device and finishes its capture. All its handles go stale, but for its renderer.
#[unsafe(no_mangle)]
pub extern "C" fn spirant_engine_destroy(engine: Engine) -> Outcome {
    guard(|| ENGINES.remove(engine.id))
}

/// Sends the calls since the last update, to land together. Call it once a game frame.
#[unsafe(no_mangle)]
pub extern "C" fn spirant_update(engine: Engine) -> Outcome {
    engine.call(|game| {
        game.engine.update();
        Ok(())
    })
}

/// The same, but they land on exactly this frame, or at once if it has passed.
#[unsafe(no_mangle)]
pub extern "C" fn spirant_update_at(engine: Engine, frame: u64) -> Outcome {
    engine.call(|game| Ok(game.engine.update_at(frame)?))
}

/// The earliest frame on which a call can still land.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spirant_frame(engine: Engine, frame: *mut u64) -> Outcome {
    engine.call(|game| {
        give(frame, game.engine.frame());
        Ok(())
    })
}

/// How long until a frame reaches the speakers: below 0 once it has.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spirant_seconds_until_heard(
    engine: Engine,
    frame: u64,
    seconds: *mut f64,
) -> Outcome {
    engine.call(|game| {
        give(seconds, game.engine.seconds_until_heard(frame));
        Ok(())
    })
}

/// A count, by name. What is running: "voices", "takes", "mixed_takes" and "virtual_takes". What has overflowed so far:
/// "refused_emitters", "refused_voices", "refused_takes", "unmixed_takes", "starved_frames", "skipped_glides",
/// "lost_cues", "forgotten_history", "overloaded_quanta", "lost_events", "merged_updates", "late_updates",
/// "late_buffers" and "device_errors".
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spirant_status(
    engine: Engine,
    name: *const c_char,
    count: *mut u64,
) -> Outcome {
    engine.call(|game| {
        let (name, status) = (text(name, "name")?, game.engine.status());
        let found = status.figures().find(|(known, _)| *known == name);
        found.map(|(_, figure)| give(count, figure)).ok_or_else(|| {
            Failure(
                Outcome::SpirantUnknownName,
                format!("there is no count `{name}`; spirant.h lists them"),
            )
        })
    })
}

/// Reloads whatever is saved from now on, in banks that were compiled. Each save gives a reload event.
#[unsafe(no_mangle)]
pub extern "C" fn spirant_watch(engine: Engine) -> Outcome {
    engine.call(|game| {
        #[cfg(feature = "watch")]
        return Ok(game.engine.watch()?);
        #[cfg(not(feature = "watch"))]
        Err((Failure::without("watch"), game).0)
    })
}

/// Puts another version of the bank that the engine began with in its place.
/// Variables, voices and handles carry on.
#[unsafe(no_mangle)]
pub extern "C" fn spirant_reload(engine: Engine, bank: Bank) -> Outcome {
    engine.call(|game| Ok(game.engine.reload(bank.get()?)?))
}

/// Adds a level's bank to those that are playing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spirant_add_bank(
    engine: Engine,
    bank: Bank,
    level: *mut Level,
) -> Outcome {
    engine.call(|game| {
        game.levels.push(game.engine.add_bank(bank.get()?)?);
        give(level, Level { engine: game.id, slot: game.levels.len() as u32 - 1 });
        Ok(())
    })
}

/// Fades its voices, and frees its audio.
#[unsafe(no_mangle)]
pub extern "C" fn spirant_drop_bank(engine: Engine, level: Level) -> Outcome {
    engine.call(|game| {
        Ok(game.engine.drop_bank(*game.find(
            &game.levels,
            [level.engine, level.slot],
            "level",
        )?)?)
    })
}

/// Finishes the capture, and tells whether all of it was written.
#[unsafe(no_mangle)]
pub extern "C" fn spirant_end_capture(engine: Engine) -> Outcome {
    engine.call(|game| Ok(game.engine.end_capture()?))
}
