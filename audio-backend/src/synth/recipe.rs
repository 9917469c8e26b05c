//! How a recipe declares its parameters and reads their values.

use super::dsp::Noise;

/// One kind of stand-in, which a script names in `synth(..)`.
pub struct Recipe {
    pub name: &'static str,
    pub params: &'static [Param],
    pub(super) render: fn(&Settings, &mut Noise) -> Vec<f32>,
}

/// A parameter of a recipe, and the range that its value must lie in.
pub struct Param {
    pub name: &'static str,
    pub unit: Unit,
    pub low: f64,
    pub high: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    /// A bool, as 0 or 1.
    Flag,
    Number,
    Seconds,
    Hertz,
}

pub(super) const EFFORT: Param = Param { name: "effort", unit: Unit::Number, low: 0.0, high: 1.0 };
/// The size of the body, where 1 is a grown woman's.
pub(super) const SIZE: Param = Param { name: "size", unit: Unit::Number, low: 0.25, high: 4.0 };
pub(super) const LENGTH: Param =
    Param { name: "length", unit: Unit::Seconds, low: 0.05, high: 20.0 };

/// The values that a script gave to a recipe's parameters, by name.
pub(super) struct Settings<'a>(&'a [(String, f64)]);

impl<'a> Settings<'a> {
    pub fn new(values: &'a [(String, f64)]) -> Self {
        Self(values)
    }

    /// The parameter's value, clamped to its range, or `default` if it has no finite value.
    pub fn get_or(&self, param: &Param, default: f64) -> f64 {
        let given = self.0.iter().find(|(name, value)| name == param.name && value.is_finite());
        given.map_or(default, |(_, value)| value.clamp(param.low, param.high))
    }

    /// Whether a flag is true. Flags are false by default.
    pub fn is_set(&self, flag: &Param) -> bool {
        self.get_or(flag, 0.0) == 1.0
    }

    /// The factor by which the body's size scales its formants. A larger body has lower ones.
    pub fn formant_scale(&self, default_size: f64) -> f64 {
        1.0 / libm::sqrt(self.get_or(&SIZE, default_size))
    }
}
