//! Stand-in takes, for work before anything is recorded. The same recipe, settings and seed give the
//! same samples on every machine.

mod breath;
mod parts;

use crate::Clip;
use parts::Noise;

pub const RATE: u32 = 48_000;

pub const RECIPES: &[Recipe] = &[breath::RECIPE];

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
}

/// `None` if there is no such recipe.
pub fn synthesise(recipe: &str, settings: &[(String, f64)], seed: u64) -> Option<Clip> {
    let recipe = RECIPES.iter().find(|known| known.name == recipe)?;
    Clip::new(RATE, vec![(recipe.make)(&Settings(settings), &mut Noise::new(seed))])
}
