//! Translates a unit's own ids into those of the linked program.

use crate::op::{ConstantId, EnumId, Op, OperandMut, RecordId};
use crate::program::{AudioEffect, Kind, Param, Program};

macro_rules! ids {
    ($($table:ident),* $(,)?) => {
        /// For each entry of a unit's tables, its id in the linked program.
        #[derive(Clone, Debug, Default, PartialEq, Eq)]
        pub struct Ids {
            $(pub $table: Vec<u32>),*
        }

        impl Ids {
            /// The ids of the first unit, which is the linked program itself.
            pub fn identity(program: &Program) -> Self {
                Self { $($table: (0..program.$table.len() as u32).collect()),* }
            }
        }
    };
}

ids! {
    files, enums, records, sounds, variables, constants, commands, curves, buckets, recordings,
    audio, texts, languages, emitter_names, expectations, channels, buses,
}

pub fn translate_kind(kind: &Kind, ids: &Ids) -> Kind {
    match kind {
        Kind::Enum(id) => Kind::Enum(EnumId(ids.enums[id.index()])),
        Kind::Record(id) => Kind::Record(RecordId(ids.records[id.index()])),
        Kind::Table { key, entry } => Kind::Table {
            key: EnumId(ids.enums[key.index()]),
            entry: translate_kind(entry, ids).into(),
        },
        Kind::Keyed { keys, entry } => {
            Kind::Keyed { keys: *keys, entry: translate_kind(entry, ids).into() }
        }
        plain => plain.clone(),
    }
}

/// Until the constants have their ids, the results have no defaults.
pub fn translate_params(params: &[Param], ids: &Ids) -> Vec<Param> {
    let constant = |id: ConstantId| ids.constants.get(id.index()).copied().map(ConstantId);
    let translate = |param: &Param| Param {
        name: param.name.clone(),
        kind: translate_kind(&param.kind, ids),
        default: param.default.and_then(constant),
    };
    params.iter().map(translate).collect()
}

/// Translates the takes, buckets, curves, sounds and buses inside one of a unit's values.
pub fn translate_value(unit: &Program, kind: &Kind, value: &[f64], ids: &Ids) -> Vec<f64> {
    let translate = |kind: &Kind, slot: f64| {
        let table = match kind {
            Kind::Take => &ids.recordings,
            Kind::Bucket => &ids.buckets,
            Kind::Curve { .. } => &ids.curves,
            Kind::Sound => &ids.sounds,
            Kind::Bus => &ids.buses,
            _ => return slot,
        };
        // A slot holds an id plus one, or 0 for `none`.
        table.get((slot as usize).wrapping_sub(1)).map_or(0.0, |&id| f64::from(id) + 1.0)
    };
    unit.leaves(kind).iter().zip(value).map(|(leaf, &slot)| translate(&leaf.kind, slot)).collect()
}

pub fn translate_effect(effect: &AudioEffect, ids: &Ids) -> AudioEffect {
    let mut effect = effect.clone();
    match &mut effect {
        AudioEffect::Compressor { key: Some(key) } => key.0 = ids.buses[key.index()],
        AudioEffect::Convolution { response } => response.0 = ids.recordings[response.index()],
        _ => {}
    }
    effect
}

/// Translates an instruction's operands, except for its functions and jumps.
pub fn translate_op(op: &mut Op, ids: &Ids) {
    op.visit(|operand| {
        let (id, table) = match operand {
            OperandMut::Sound(id) => (&mut id.0, &ids.sounds),
            OperandMut::Variable(id) => (&mut id.0, &ids.variables),
            OperandMut::Constant(id) => (&mut id.0, &ids.constants),
            OperandMut::Command(id) => (&mut id.0, &ids.commands),
            OperandMut::Curve(id) => (&mut id.0, &ids.curves),
            OperandMut::Bucket(id) => (&mut id.0, &ids.buckets),
            OperandMut::Recording(id) => (&mut id.0, &ids.recordings),
            OperandMut::Name(id) => (&mut id.0, &ids.emitter_names),
            OperandMut::Expectation(id) => (&mut id.0, &ids.expectations),
            OperandMut::Channel(id) => (&mut id.0, &ids.channels),
            OperandMut::Bus(id) => (&mut id.0, &ids.buses),
            OperandMut::Text(id) => (&mut id.0, &ids.texts),
            OperandMut::Language(id) => (&mut id.0, &ids.languages),
            _ => return,
        };
        *id = table[*id as usize];
    });
}
