//! Stand-in takes, for work before anything is recorded. The same recipe, settings and seed give the
//! same samples on every machine.

mod breath;
mod dsp;
mod mouth;
mod tone;
mod voice;

use crate::Clip;
use dsp::Noise;

pub const RATE: u32 = 48_000;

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

const EFFORT: Param = Param { name: "effort", unit: Unit::Number, low: 0.0, high: 1.0 };
/// Of the body: 1 is a grown woman's.
const SIZE: Param = Param { name: "size", unit: Unit::Number, low: 0.25, high: 4.0 };
const LENGTH: Param = Param { name: "length", unit: Unit::Seconds, low: 0.05, high: 20.0 };

pub struct Recipe {
    pub name: &'static str,
    pub params: &'static [Param],
    make: fn(&Settings, &mut Noise) -> Vec<f32>,
}

pub struct Param {
    pub name: &'static str,
    pub unit: Unit,
    pub low: f64,
    pub high: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    Flag,
    Number,
    Seconds,
    Hertz,
}

/// The parameters that were given.
struct Settings<'a>(&'a [(String, f64)]);

impl Settings<'_> {
    fn get(&self, param: &Param) -> Option<f64> {
        let given = self.0.iter().find(|(name, value)| name == param.name && value.is_finite());
        given.map(|(_, value)| value.clamp(param.low, param.high))
    }

    /// What the resonances of a body of the given size, or else of the usual one, are multiplied by.
    fn scale(&self, usual_size: f64) -> f64 {
        1.0 / libm::sqrt(self.get(&SIZE).unwrap_or(usual_size))
    }
}

/// `None` if there is no such recipe.
pub fn synthesise(recipe: &str, settings: &[(String, f64)], seed: u64) -> Option<Clip> {
    let recipe = RECIPES.iter().find(|known| known.name == recipe)?;
    Clip::new(RATE, vec![(recipe.make)(&Settings(settings), &mut Noise::new(seed))])
}
