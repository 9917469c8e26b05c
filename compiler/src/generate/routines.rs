//! The code of a whole routine: its settings, its body and its handlers.

use spirant_vm::{Op, Program};

use super::writer::{FunctionCode, ReactiveFunctions, Writer};
use crate::hir::{LocalId, Routine};

pub fn write_routine(
    routine: &Routine,
    program: &Program,
    reactive: &mut ReactiveFunctions,
) -> FunctionCode {
    let mut writer = Writer::new(routine, program, reactive);
    for (id, local) in routine.locals.iter().enumerate() {
        if id < routine.parameter_count || local.is_captured {
            writer.declare(LocalId(id));
        }
    }

    // Live settings, and a voice that restarts, need a sound's arguments as they were given. So the
    // body works on a copy of each parameter that it assigns to.
    let mut copies = Vec::new();
    for (id, local) in routine.locals[..routine.parameter_count].iter().enumerate() {
        if local.is_assigned && routine.sound.is_some() {
            copies.push((LocalId(id), writer.reserve(local.width)));
        }
    }

    writer.block(&routine.settings);
    if routine.sound.is_some() {
        writer.emit(Op::FollowSettings {});
    }
    for (id, copy) in copies {
        writer.relocate(id, copy);
    }
    writer.block(&routine.body);
    writer.emit(Op::Return {});

    let on_stop = writer.handlers(true);
    let on_end = writer.handlers(false);
    writer.reserve(routine.result_width);
    FunctionCode { on_stop, on_end, ..writer.finish(routine.name.clone(), routine.span) }
}
