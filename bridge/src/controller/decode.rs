//! Turns the machine's slots into the game's values.

use spirant_vm::program::Kind;
use spirant_vm::{ConstantId, EmitterKey};

use crate::catalogue::Catalogue;
use crate::handles::EngineId;
use crate::{Emitter, Name, Value};

pub(super) fn decode(catalogue: &Catalogue, engine: EngineId, slots: &[f64], kind: &Kind) -> Value {
    let first = slots.first().copied().unwrap_or(0.0);
    // An asset's slot holds its index plus 1, so the 0 of `none` wraps to an index that is in no
    // table.
    let asset = (first as usize).wrapping_sub(1);
    match kind {
        Kind::Bool => Value::Bool(first != 0.0),
        Kind::Int => Value::Int(first as i64),
        Kind::Measure(_) => number(first),
        Kind::Enum(id) => name_at(&catalogue.members[id.index()], first as usize),
        Kind::Take => name_at(&catalogue.takes, asset),
        Kind::Bucket => name_at(&catalogue.buckets, asset),
        Kind::Curve { .. } => name_at(&catalogue.curves, asset),
        Kind::Sound => name_at(&catalogue.sounds, asset),
        Kind::Emitter => match EmitterKey::from_value(first) {
            Some(key) => Value::Emitter(Emitter { engine, key }),
            None => Value::None,
        },
        Kind::Voice => Value::None,
        Kind::Record(_) | Kind::Table { .. } | Kind::Keyed { .. } => {
            equal_constant(catalogue, slots, kind)
        }
    }
}

/// Adding 0 turns a negative zero into a positive one, which the event log prints without a sign.
#[inline(always)]
pub(super) fn number(slot: f64) -> Value {
    Value::Number(slot + 0.0)
}

fn name_at(names: &[Name], index: usize) -> Value {
    names.get(index).cloned().map_or(Value::None, Value::Name)
}

/// Names a constant that holds exactly these slots and that the game can pass back.
fn equal_constant(catalogue: &Catalogue, slots: &[f64], kind: &Kind) -> Value {
    for (id, constant) in (0..).map(ConstantId).zip(&catalogue.program.constants) {
        let is_equal = constant.kind == *kind && constant.value == slots;
        if is_equal && catalogue.constant(&constant.name) == Some(id) {
            return constant.name.as_str().into();
        }
    }
    Value::None
}
