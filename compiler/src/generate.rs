//! From the checked tree to bytecode.
//!
//! Registers are handed out like a stack: a block's locals, and above them the values that one
//! statement is working out.

mod keyed;
mod places;
mod probes;
mod statements;
mod values;
mod writer;

use spirant_vm::program::Function;
use spirant_vm::{Op, Program, Target, Verified, limits, verify};

use crate::diagnostic::Diagnostic;
use crate::hir::{Checked, LocalId, Routine};
use crate::source::{Source, Span};
use writer::{Finished, Writer};

pub fn generate(
    Checked { mut program, routines }: Checked,
    sources: &[Source],
    probes: &mut Vec<crate::index::Probe>,
) -> Result<Verified, Box<Diagnostic>> {
    let (mut bodies, mut watched) = (Vec::new(), Vec::new());
    for routine in &routines {
        bodies.push(write_routine(routine, &program, routines.len(), &mut watched));
    }
    let mut spans = Vec::new();
    for (index, function) in bodies.into_iter().chain(watched).enumerate() {
        if function.registers > limits::FRAME_SLOTS {
            let message = format!(
                "`{}` holds more than {} values at once",
                function.name,
                limits::FRAME_SLOTS
            );
            return Err(Diagnostic::error(function.span, message)
                .fix("use smaller tables, or fewer of them")
                .into());
        }
        let start = program.code.len() as u32;
        if let Some(sound) = routines.get(index).and_then(|routine| routine.sound) {
            program.sounds[sound.index()].live = function.live;
        }
        let [on_stop, on_end] =
            function.handlers.map(|entry| entry.map(|entry| Target(start + entry.0)));
        probes.extend(function.probes);
        for (mut op, span) in function.code {
            writer::target_of(&mut op).into_iter().for_each(|target| target.0 += start);
            program.code.push(op);
            spans.push(span);
        }
        program.functions.push(Function {
            name: function.name,
            start,
            end: program.code.len() as u32,
            registers: function.registers as u16,
            owner: function.owner,
            on_stop,
            on_end,
        });
    }
    program.places =
        spans.iter().map(|&span: &Span| sources[span.file as usize].place(span)).collect();
    verify(program).map_err(|error| {
        Diagnostic::error(error.at.map(|at| spans[at as usize]), error.message).into()
    })
}

fn write_routine(
    routine: &Routine,
    program: &Program,
    first_watched: usize,
    watched: &mut Vec<Finished>,
) -> Finished {
    let mut writer = Writer::new(routine, program, first_watched, watched);
    let (parameters, others) = (0..routine.parameters, routine.parameters..routine.locals.len());
    for id in parameters.clone() {
        writer.declare(LocalId(id));
    }
    for id in others.filter(|&id| routine.locals[id].is_captured) {
        writer.declare(LocalId(id));
    }
    // Live settings, and a voice that starts again, need the arguments as they were given.
    let copied = parameters.filter(|&id| routine.locals[id].is_assigned && routine.sound.is_some());
    let copies: Vec<_> =
        copied.map(|id| (LocalId(id), writer.reserve(routine.locals[id].width))).collect();
    writer.block(&routine.settings);
    if routine.sound.is_some() {
        writer.emit_at(Op::FollowSettings {}, routine.span);
    }
    for (id, copy) in copies {
        writer.relocate(id, copy);
    }
    writer.block(&routine.body);
    writer.emit_at(Op::Return {}, routine.span);
    let handlers = [true, false].map(|is_on_stop| writer.handlers(is_on_stop));
    writer.reserve(routine.result_width);
    Finished { handlers, ..writer.finish(routine.name.clone(), routine.span) }
}
