//! The effects that a game brings, and that scripts use by name.

use std::fmt;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;

use spirant_audio::{Effect, EffectDesign, EffectMaker, EffectSetup};
use spirant_vm::limits;
use spirant_vm::suggest::nearest_or_all;

/// An effect of the game's own, for [`Settings::effects`](crate::Settings::effects). A script uses
/// it as `effect: game("NAME", PARAMETER: VALUE)`.
pub struct GameEffect {
    name: String,
    parameters: Vec<(String, f32)>,
    /// The wrapper keeps `Settings` safe to unwind through, whatever the closure holds.
    make: AssertUnwindSafe<EffectMaker>,
}

impl GameEffect {
    /// The most parameters that an effect can have.
    pub const MAX_PARAMETERS: usize = limits::EFFECT_VALUES - 1;

    /// Each of the `parameters` has a name and a default, and
    /// [`EffectBlock::parameter`](crate::EffectBlock::parameter) counts them in this order. Times
    /// arrive in seconds, gains in decibels, pitches in semitones and frequencies in hertz.
    ///
    /// `make` is called once for each bus that has the effect, and a few hundred times if a sound
    /// has it, but never on the audio thread.
    pub fn new<E: Effect + 'static>(
        name: &str,
        parameters: &[(&str, f32)],
        make: impl Fn(EffectSetup) -> E + Send + Sync + 'static,
    ) -> Self {
        Self {
            name: name.into(),
            parameters: parameters.iter().map(|&(name, default)| (name.into(), default)).collect(),
            make: AssertUnwindSafe(Arc::new(move |setup| Box::new(make(setup)))),
        }
    }

    /// Returns the name by which scripts use the effect.
    pub fn name(&self) -> &str {
        &self.name
    }

    pub(crate) fn parameter_count(&self) -> usize {
        self.parameters.len()
    }
}

/// Finds the effect that a script names, with the parameters that it gives. An error is worded to
/// follow the bank's name.
pub(crate) fn design(
    effects: &[GameEffect],
    name: &str,
    given: &[String],
) -> Result<EffectDesign, String> {
    let Some(effect) = effects.iter().rfind(|effect| effect.name == name) else {
        let fix = nearest_or_all(name, effects.iter().map(GameEffect::name));
        let fix = fix.unwrap_or_else(|| "register it before the engine is made".into());
        return Err(format!("uses the effect `{name}`, which the game does not have; {fix}"));
    };
    let names = || effect.parameters.iter().map(|(name, _)| name.as_str());
    let position_of = |parameter: &String| {
        names().position(|own| own == parameter).ok_or_else(|| {
            let fix = nearest_or_all(parameter, names()).unwrap_or_else(|| "it has none".into());
            format!("gives the game's effect `{name}` an unknown parameter `{parameter}`; {fix}")
        })
    };
    Ok(EffectDesign::Game {
        make: effect.make.0.clone(),
        defaults: effect.parameters.iter().map(|&(_, default)| default).collect(),
        positions: given.iter().map(position_of).collect::<Result<_, _>>()?,
    })
}

impl Clone for GameEffect {
    fn clone(&self) -> Self {
        let make = AssertUnwindSafe(self.make.0.clone());
        Self { name: self.name.clone(), parameters: self.parameters.clone(), make }
    }
}

/// An effect equals only its own clones.
impl PartialEq for GameEffect {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.make.0, &other.make.0)
    }
}

impl fmt::Debug for GameEffect {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { name, parameters, .. } = self;
        f.debug_struct("GameEffect").field("name", name).field("parameters", parameters).finish()
    }
}
