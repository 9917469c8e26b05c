//! From slots to the game's values.

use spirant_vm::EmitterKey;
use spirant_vm::program::Kind;

use super::Engine;
use crate::{Emitter, Name, Value};

impl Engine {
    pub(super) fn decode(&self, slots: &[f64], kind: &Kind) -> Value {
        let (first, names) = (slots.first().copied().unwrap_or(0.0), &self.catalogue);
        let named = |names: &[Name], index: usize| {
            names.get(index).cloned().map_or(Value::None, Value::Name)
        };
        let id = (first as usize).wrapping_sub(1);
        match kind {
            Kind::Bool => Value::Bool(first != 0.0),
            Kind::Int => Value::Int(first as i64),
            Kind::Measure(_) => Value::Number(first + 0.0),
            Kind::Enum(listed) => named(&names.members[listed.index()], first as usize),
            Kind::Take => named(&names.takes, id),
            Kind::Bucket => named(&names.buckets, id),
            Kind::Curve { .. } => named(&names.curves, id),
            Kind::Sound => named(&names.sounds, id),
            Kind::Emitter => EmitterKey::from_value(first)
                .map_or(Value::None, |key| Value::Emitter(Emitter { engine: self.id, key })),
            Kind::Voice => Value::None,
            Kind::Record(_) | Kind::Table { .. } | Kind::Keyed { .. } => {
                let mut constants = self
                    .catalogue
                    .program
                    .constants
                    .iter()
                    .zip(0..)
                    .filter(|(constant, _)| constant.kind == *kind && constant.value == slots);
                constants
                    .find(|&(constant, id)| {
                        self.catalogue.constant(&constant.name) == Some(spirant_vm::ConstantId(id))
                    })
                    .map_or(Value::None, |(constant, _)| constant.name.as_str().into())
            }
        }
    }
}
