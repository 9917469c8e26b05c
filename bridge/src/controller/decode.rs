//! Turns the machine's slots into the game's values.

use spirant_vm::program::{Choice, Kind};
use spirant_vm::{ConstantId, EmitterKey, RecordingId};

use crate::catalogue::Catalogue;
use crate::handles::EngineId;
use crate::{Emitter, Name, Value};

pub(super) fn decode(catalogue: &Catalogue, engine: EngineId, slots: &[f64], kind: &Kind) -> Value {
    let first = slots.first().copied().unwrap_or(0.0);
    // An asset's slot holds its index plus 1, so the 0 of `none` wraps to an index that is in no
    // table.
    let asset = (first as usize).wrapping_sub(1);
    let labels = &catalogue.labels;
    match kind {
        Kind::Bool => Value::Bool(first != 0.0),
        Kind::Int => Value::Int(first as i64),
        Kind::Measure(_) => number(first),
        Kind::Enum(id) => name(labels.members[id.index()].get(first as usize)),
        Kind::Take if first < 0.0 => {
            name(Choice::sound_in(first).and_then(|id| labels.sounds.get(id.index())))
        }
        Kind::Take => {
            let take = RecordingId::from_value(first).and_then(|id| catalogue.take_name(id));
            take.map_or(Value::None, Value::Name)
        }
        Kind::Bucket => name(labels.buckets.get(asset)),
        Kind::Curve { .. } => name(labels.curves.get(asset)),
        Kind::Sound => name(labels.sounds.get(asset)),
        Kind::Bus => {
            catalogue.program.buses.get(asset).map_or(Value::None, |it| it.name.as_str().into())
        }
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

fn name(found: Option<&Name>) -> Value {
    found.cloned().map_or(Value::None, Value::Name)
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
