//! The program's types, as the game sees them.

use spirant_vm::Program;
use spirant_vm::program::{Kind, Unit};

use crate::ValueKind;

pub(super) fn value_kind(program: &Program, kind: &Kind) -> ValueKind {
    match kind {
        Kind::Bool => ValueKind::Bool,
        Kind::Int => ValueKind::Int,
        Kind::Measure(Unit::Number) => ValueKind::Number,
        Kind::Measure(Unit::Time) => ValueKind::Time,
        Kind::Measure(Unit::Gain) => ValueKind::Gain,
        Kind::Measure(Unit::Pitch) => ValueKind::Pitch,
        Kind::Measure(Unit::Freq) => ValueKind::Freq,
        Kind::Enum(id) => ValueKind::Enum(program.enums[id.index()].members.clone()),
        Kind::Take => ValueKind::Take,
        Kind::Bucket => ValueKind::Bucket,
        Kind::Curve { .. } => ValueKind::Curve,
        Kind::Sound => ValueKind::Sound,
        Kind::Bus => ValueKind::Bus,
        Kind::Voice => ValueKind::Voice,
        Kind::Emitter => ValueKind::Emitter,
        Kind::Record(_) => ValueKind::Record,
        Kind::Table { .. } | Kind::Keyed { .. } => ValueKind::Table,
    }
}

pub(super) fn describe(program: &Program, kind: &Kind) -> String {
    let name = program.kind_name(kind);
    match kind {
        Kind::Bool => "true or false".into(),
        Kind::Int => "a whole number".into(),
        Kind::Measure(Unit::Number) => "a finite number".into(),
        Kind::Measure(unit) => format!("a {name}, as a finite number of {}", unit.suffix()),
        Kind::Enum(_) => format!("a member of `{name}`"),
        Kind::Emitter => "an emitter".into(),
        Kind::Voice => "a voice, which only scripts hold".into(),
        Kind::Record(_) | Kind::Table { .. } | Kind::Keyed { .. } => {
            format!("the name of a constant of the type `{name}`")
        }
        _ => format!("the name of a {name}"),
    }
}

/// Tells for each slot of a value whether it holds an emitter.
pub(super) fn emitter_slots(program: &Program, kind: &Kind) -> Vec<bool> {
    let mut marks = Vec::new();
    mark_emitters(program, kind, &mut marks);
    marks
}

fn mark_emitters(program: &Program, kind: &Kind, marks: &mut Vec<bool>) {
    match kind {
        Kind::Record(id) => {
            // A record's first slot tells it from `none`.
            marks.push(false);
            for field in &program.records[id.index()].fields {
                mark_emitters(program, &field.kind, marks);
            }
        }
        Kind::Table { key, entry } => {
            for _ in &program.enums[key.index()].members {
                mark_emitters(program, entry, marks);
            }
        }
        _ => marks.resize(marks.len() + program.width(kind), *kind == Kind::Emitter),
    }
}
