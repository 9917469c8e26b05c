//! Emitters, variables and sounds.

use std::ffi::c_char;
use std::time::Duration;

use crate::engines::{Engine, Game};
use crate::outcome::{Done, Failure, Outcome};
use crate::pointers::{give, items, optional_text, text};
use crate::values::{Argument, Emitter, Value, Voice};

/// An input or state, or one entry of a table. It outlasts reloads. If one deletes it, or gives it a type that
/// the game's values do not fit, or its level is dropped, a write may still succeed, but only old code reads it.
#[derive(Clone, Copy, Default, PartialEq)]
#[repr(C)]
pub struct Variable {
    pub engine: u32,
    pub slot: u32,
}

#[derive(Clone, Copy)]
pub struct HeldVariable {
    any: spirant::Variable<spirant::Value>,
    /// It is quicker, where it fits.
    number: Option<spirant::Variable<f64>>,
}

impl Game {
    fn variable(&self, Variable { engine, slot }: Variable) -> Done<HeldVariable> {
        self.find(&self.variables, [engine, slot], "variable").map(|&(_, held)| held)
    }

    fn set(&mut self, emitter: Emitter, variable: Variable, value: spirant::Value) -> Done {
        let (emitter, held) = (self.optional_emitter(emitter)?, self.variable(variable)?);
        Ok(match (emitter, held.number, &value) {
            (Some(emitter), Some(variable), &spirant::Value::Number(number)) => {
                self.engine.set(emitter, variable, number)
            }
            (Some(emitter), ..) => self.engine.set(emitter, held.any, value),
            (None, ..) => self.engine.set_global(held.any, value),
        }?)
    }
}

/// `None` below 0.
pub fn duration(seconds: f64) -> Done<Option<Duration>> {
    let duration =
        (seconds >= 0.0 || seconds.is_nan()).then(|| Duration::try_from_secs_f64(seconds));
    duration
        .transpose()
        .map_err(|_| Failure::argument(format!("a time cannot be {seconds} seconds")))
}

/// The emitter of this name, made if need be; or with NULL, a new one. Its name is part of the seed of its chance.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spirant_emitter(
    engine: Engine,
    name: *const c_char,
    emitter: *mut Emitter,
) -> Outcome {
    engine.call(|game| {
        let made = match optional_text(name, "name")? {
            Some(name) => game.engine.emitter(name),
            None => game.engine.new_emitter(),
        };
        give(emitter, Emitter::of(game.id, made?));
        Ok(())
    })
}

/// Removes an emitter: cuts its voices short, each with its fade, and forgets its variables.
#[unsafe(no_mangle)]
pub extern "C" fn spirant_remove(engine: Engine, emitter: Emitter) -> Outcome {
    engine.call(|game| Ok(game.engine.remove(game.emitter(emitter)?)?))
}

/// Moves an emitter's voices and variables to another, without a break.
#[unsafe(no_mangle)]
pub extern "C" fn spirant_transfer(engine: Engine, source: Emitter, target: Emitter) -> Outcome {
    engine.call(|game| Ok(game.engine.transfer(game.emitter(source)?, game.emitter(target)?)?))
}

/// Looks up "velocity", "breathing.velocity" or "target[combat]". Do it once.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spirant_variable(
    engine: Engine,
    name: *const c_char,
    variable: *mut Variable,
) -> Outcome {
    engine.call(|game| {
        let name = text(name, "name")?;
        let held = HeldVariable {
            any: game.engine.variable(name)?,
            number: game.engine.variable(name).ok(),
        };
        let slot = game
            .variables
            .iter()
            .position(|(known, _)| known == name)
            .unwrap_or(game.variables.len());
        game.variables.splice(slot..game.variables.len().min(slot + 1), [(name.into(), held)]);
        give(variable, Variable { engine: game.id, slot: slot as u32 });
        Ok(())
    })
}

/// Writes a variable, clamped to its range. For a global one, the emitter may be the null handle.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spirant_set(
    engine: Engine,
    emitter: Emitter,
    variable: Variable,
    value: *const Value,
) -> Outcome {
    engine.call(|game| game.set(emitter, variable, game.value(&items(value, 1, "value")?[0])?))
}

/// The same for a number, an int that is whole, or a value with a unit. An enum goes by name.
#[unsafe(no_mangle)]
pub extern "C" fn spirant_set_number(
    engine: Engine,
    emitter: Emitter,
    variable: Variable,
    number: f64,
) -> Outcome {
    engine.call(|game| game.set(emitter, variable, number.into()))
}

/// The same for a bool.
#[unsafe(no_mangle)]
pub extern "C" fn spirant_set_bool(
    engine: Engine,
    emitter: Emitter,
    variable: Variable,
    truth: bool,
) -> Outcome {
    engine.call(|game| game.set(emitter, variable, truth.into()))
}

/// The same for an enum's member, or anything else that goes by name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spirant_set_name(
    engine: Engine,
    emitter: Emitter,
    variable: Variable,
    name: *const c_char,
) -> Outcome {
    engine.call(|game| game.set(emitter, variable, text(name, "name")?.into()))
}

/// Reads a variable as of the latest update, or as you have written it since.
/// A name in it lasts until this engine's next spirant_get or spirant_text.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spirant_get(
    engine: Engine,
    emitter: Emitter,
    variable: Variable,
    value: *mut Value,
) -> Outcome {
    engine.call(|game| {
        let variable = game.variable(variable)?.any;
        let held = match game.optional_emitter(emitter)? {
            Some(emitter) => game.engine.get(emitter, variable),
            None => game.engine.get_global(variable),
        }?;
        game.answers.take_back();
        give(value, Value::of(game.id, &held, &mut game.answers));
        Ok(())
    })
}

/// Starts a sound. Parameters without an argument have their defaults. Exactly one end event follows.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spirant_start(
    engine: Engine,
    emitter: Emitter,
    sound: *const c_char,
    arguments: *const Argument,
    count: usize,
    voice: *mut Voice,
) -> Outcome {
    engine.call(|game| {
        let converted = |argument: &Argument| {
            let value = game.value(&argument.value)?;
            Ok(match optional_text(argument.name, "name")? {
                Some(name) => (name, value).into(),
                None => value.into(),
            })
        };
        let arguments = items(arguments, count, "arguments")?
            .iter()
            .map(converted)
            .collect::<Done<Vec<spirant::Argument>>>()?;
        let started =
            game.engine.start(game.emitter(emitter)?, text(sound, "sound")?, &arguments)?;
        give(voice, Voice::of(game.id, started));
        Ok(())
    })
}

/// Starts a scene, on the emitter "main".
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spirant_start_scene(
    engine: Engine,
    scene: *const c_char,
    voice: *mut Voice,
) -> Outcome {
    engine.call(|game| {
        give(voice, Voice::of(game.id, game.engine.start_scene(text(scene, "scene")?)?));
        Ok(())
    })
}

/// Cuts a voice short over so many seconds, or below 0 with its own release. A stop is never lost.
/// For a voice that you started and that has ended, it gives SPIRANT_BAD_HANDLE, which does no harm.
#[unsafe(no_mangle)]
pub extern "C" fn spirant_stop(engine: Engine, voice: Voice, fade: f64) -> Outcome {
    engine.call(|game| {
        let voice = game.voice(voice)?;
        Ok(match duration(fade)? {
            Some(fade) => game.engine.stop_over(voice, fade),
            None => game.engine.stop(voice),
        }?)
    })
}

/// The same for every voice of a sound on an emitter.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spirant_stop_sound(
    engine: Engine,
    emitter: Emitter,
    sound: *const c_char,
    fade: f64,
) -> Outcome {
    engine.call(|game| {
        let (emitter, sound) = (game.emitter(emitter)?, text(sound, "sound")?);
        Ok(match duration(fade)? {
            Some(fade) => game.engine.stop_sound_over(emitter, sound, fade),
            None => game.engine.stop_sound(emitter, sound),
        }?)
    })
}

/// Starts a voice from the top, in its newest code.
#[unsafe(no_mangle)]
pub extern "C" fn spirant_restart(engine: Engine, voice: Voice) -> Outcome {
    engine.call(|game| Ok(game.engine.restart(game.voice(voice)?)?))
}

/// Whether a voice that you started was still running at the latest update.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spirant_is_running(
    engine: Engine,
    voice: Voice,
    is_running: *mut bool,
) -> Outcome {
    engine.call(|game| {
        give(is_running, game.engine.is_running(game.voice(voice)?));
        Ok(())
    })
}

/// Chooses a column of the strings table, for the subtitles and takes that begin from now on.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spirant_set_language(engine: Engine, code: *const c_char) -> Outcome {
    engine.call(|game| Ok(game.engine.set_language(text(code, "code")?)?))
}

/// A key's text in that language. It lasts as a name from spirant_get does.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spirant_text(
    engine: Engine,
    key: *const c_char,
    translated: *mut *const c_char,
) -> Outcome {
    engine.call(|game| {
        let key = text(key, "key")?;
        let found = game.engine.text(key).ok_or_else(|| {
            Failure(Outcome::SpirantUnknownName, format!("there is no key `{key}`"))
        })?;
        game.answers.take_back();
        give(translated, game.answers.lend(&found));
        Ok(())
    })
}
