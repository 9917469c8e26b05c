//! The effects that a game writes in C.

use std::ffi::{c_char, c_void};
use std::sync::{Mutex, PoisonError};

use spirant::{EffectSetup, GameEffect};

use crate::outcome::{Failure, Outcome, guard};
use crate::pointers::{copy_fields, read_slice, read_string, shared_size};

/// The most channels that a layout has.
const CHANNELS: usize = 8;

static REGISTERED: Mutex<Vec<GameEffect>> = Mutex::new(Vec::new());

/// A parameter of a game's effect. Times are in seconds, gains in decibels, pitches in semitones
/// and frequencies in hertz.
#[repr(C)]
pub struct EffectParameter {
    pub name: *const c_char,
    /// The value that it has if a script gives none.
    pub initial: f32,
}

/// The next frames for an effect. All blocks of one engine have the same length.
#[repr(C)]
pub struct EffectBlock {
    /// The samples of each channel, which the effect replaces with its output, all wet.
    pub channels: *const *mut f32,
    pub channel_count: u32,
    pub frames: u32,
    /// Each parameter's value on the first frame of this block, and on that of the next. Move in a
    /// straight line between the two, and no change will click.
    pub from: *const f32,
    pub to: *const f32,
}

/// An effect of the game's own, which a script uses as `effect: game("NAME", PARAMETER: VALUE)`.
/// Fill the struct with zeros, set `size` to its sizeof, and then set at least `name` and
/// `process`.
///
/// `process` and `reset` run on the audio thread, so they must not allocate, lock or wait. `create`
/// and `destroy` run on any other thread. No callback may call Spirant.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Effect {
    pub size: u32,
    /// At most 11.
    pub parameter_count: u32,
    pub parameters: *const EffectParameter,
    pub name: *const c_char,
    /// Returns the state of one use of the effect, whose blocks have at most so many channels. It
    /// is called once for each bus that has the effect, and a few hundred times if a sound has it.
    /// Without `create`, the state is `user`.
    pub create:
        Option<unsafe extern "C" fn(user: *mut c_void, rate: u32, channels: u32) -> *mut c_void>,
    /// Returns whether the effect has a tail, and so wants further blocks if its input is silent.
    pub process:
        Option<unsafe extern "C" fn(state: *mut c_void, block: *const EffectBlock) -> bool>,
    /// Forgets all that the effect has heard, before it is used for another take.
    pub reset: Option<unsafe extern "C" fn(state: *mut c_void)>,
    /// Is called once for each call of `create`. That may be shortly after the engine has been
    /// destroyed.
    pub destroy: Option<unsafe extern "C" fn(state: *mut c_void)>,
    /// What `create` is given.
    pub user: *mut c_void,
}

// SAFETY: the header tells the game that its callbacks run on other threads. The name and the
// parameters are read only while the effect is registered.
unsafe impl Send for Effect {}
// SAFETY: as for `Send`.
unsafe impl Sync for Effect {}

/// One use of an effect.
struct Instance {
    callbacks: Effect,
    state: *mut c_void,
    is_ringing: bool,
}

// SAFETY: as for `Effect`. One thread at a time has an instance.
unsafe impl Send for Instance {}

impl Instance {
    fn new(callbacks: &Effect, setup: EffectSetup) -> Self {
        let state = callbacks.create.map_or(callbacks.user, |create| {
            // SAFETY: the game gave this function for this pointer.
            unsafe { create(callbacks.user, setup.rate, setup.channels as u32) }
        });
        Self { callbacks: *callbacks, state, is_ringing: false }
    }
}

impl spirant::Effect for Instance {
    fn process(&mut self, block: &mut spirant::EffectBlock) {
        let Some(process) = self.callbacks.process else { return };
        let [from, to]: [[f32; GameEffect::MAX_PARAMETERS]; 2] =
            [0, 1].map(|end| std::array::from_fn(|index| block.parameter(index)[end]));
        let frames = block.frames() as u32;
        let mut channels = [std::ptr::null_mut(); CHANNELS];
        let mut channel_count = 0;
        for (pointer, samples) in channels.iter_mut().zip(block.channels_mut()) {
            *pointer = samples.as_mut_ptr();
            channel_count += 1;
        }

        let channels = channels.as_ptr();
        let block =
            EffectBlock { channels, channel_count, frames, from: from.as_ptr(), to: to.as_ptr() };
        // SAFETY: the game gave this function for this state, and the block's pointers are valid.
        self.is_ringing = unsafe { process(self.state, &raw const block) };
    }

    fn is_ringing(&self) -> bool {
        self.is_ringing
    }

    fn reset(&mut self) {
        self.is_ringing = false;
        if let Some(reset) = self.callbacks.reset {
            // SAFETY: the game gave this function for this state.
            unsafe { reset(self.state) }
        }
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        if let (Some(_), Some(destroy)) = (self.callbacks.create, self.callbacks.destroy) {
            // SAFETY: the game gave this function for this state, which is not used again.
            unsafe { destroy(self.state) }
        }
    }
}

pub fn registered() -> Vec<GameEffect> {
    REGISTERED.lock().unwrap_or_else(PoisonError::into_inner).clone()
}

/// Gives an effect to every engine that is made from now on, in place of any earlier one of its
/// name. An engine refuses a bank that uses an effect which it has not been given.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spirant_register_effect(effect: *const Effect) -> Outcome {
    guard(|| {
        // SAFETY: every field is a number, a pointer or an optional function, so zeros are valid.
        let mut given: Effect = unsafe { std::mem::zeroed() };
        copy_fields(effect, &raw mut given, shared_size(effect, "effect")?);
        let name = read_string(given.name, "name")?;
        if given.process.is_none() {
            return Err(Failure::argument(format!("the effect `{name}` has no `process`")));
        }
        if given.parameter_count as usize > GameEffect::MAX_PARAMETERS {
            let most = GameEffect::MAX_PARAMETERS;
            return Err(Failure::argument(format!(
                "the effect `{name}` has more than {most} parameters"
            )));
        }

        let mut parameters = Vec::new();
        for parameter in read_slice(given.parameters, given.parameter_count as usize, "parameters")?
        {
            parameters
                .push((read_string(parameter.name, "a parameter's name")?, parameter.initial));
        }
        let effect = GameEffect::new(name, &parameters, move |setup| Instance::new(&given, setup));
        let mut effects = REGISTERED.lock().unwrap_or_else(PoisonError::into_inner);
        effects.retain(|earlier| earlier.name() != name);
        effects.push(effect);
        Ok(())
    })
}
