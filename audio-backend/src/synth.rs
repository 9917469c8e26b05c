//! Stand-in takes, for work before anything is recorded.
//!
//! The same recipe, settings and seed give the same samples on every machine, and banks store
//! their checksums. Events give their lengths, so a recipe must keep the order in which it draws
//! the random numbers that those depend on.

mod breath;
mod dsp;
mod manner;
mod mouth;
mod recipe;
mod tone;
mod voice;

pub use dsp::RATE;
pub use recipe::{Param, Recipe, Unit};

use crate::clip::Clip;
use dsp::Noise;
use recipe::Settings;

pub const RECIPES: &[Recipe] = &[
    breath::BREATH,
    breath::PANT,
    voice::GRUNT,
    voice::GROWL,
    voice::COO,
    voice::COUGH,
    voice::SNEEZE,
    mouth::CLICK,
    mouth::LICK,
    tone::TONE,
];

/// Makes one mono take. Returns `None` if there is no such recipe.
pub fn synthesise(recipe: &str, settings: &[(String, f64)], seed: u64) -> Option<Clip> {
    let recipe = RECIPES.iter().find(|known| known.name == recipe)?;
    let samples = (recipe.render)(&Settings::new(settings), &mut Noise::new(seed));
    Clip::new(RATE, vec![samples])
}
