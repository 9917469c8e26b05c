//! The words that mean something without being declared, for an editor's completion.

use super::declarations::curves;
use super::expressions::builtins;
use super::settings::{bus, effect, sound};
use super::takes::buckets;
use super::types::annotations;
use crate::syntax::declaration_words;

pub struct Vocabulary {
    pub declarations: Vec<&'static str>,
    pub types: Vec<&'static str>,
    /// The name and the parameters of each built-in function.
    pub functions: Vec<(&'static str, &'static [&'static str])>,
    /// The same for each effect.
    pub effects: Vec<(&'static str, Vec<&'static str>)>,
    pub sound_settings: Vec<&'static str>,
    pub bucket_settings: Vec<&'static str>,
    pub bus_settings: Vec<&'static str>,
    pub shapes: Vec<&'static str>,
}

pub fn vocabulary() -> Vocabulary {
    Vocabulary {
        declarations: declaration_words().collect(),
        types: annotations::BUILT_IN.map(|(name, _)| name).into(),
        functions: builtins::FUNCTIONS.iter().map(|&(name, own, _)| (name, own)).collect(),
        effects: effect::signatures(),
        sound_settings: sound::all_names(),
        bucket_settings: buckets::SETTINGS.into(),
        bus_settings: bus::all_names(),
        shapes: curves::SHAPES.map(|(name, _)| name).into(),
    }
}
