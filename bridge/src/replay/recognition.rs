//! Recognises a project in a capture that was made with another release's standard library.
//!
//! A bank's digest covers the library's code, so it changes with the library although the project
//! has not. This compares only what the project itself has written.

use std::collections::HashMap;

use spirant_vm::linker::Fingerprint;
use spirant_vm::program::{Bucket, Choice, Cue, Function, Kind};
use spirant_vm::{Op, Operand, Verified, show_operand};

use crate::Bank;

/// The library's scripts have paths in this folder.
const LIBRARY_FOLDER: &str = "std/";

/// Whether two banks were compiled from the same project, with whichever library.
pub(super) fn is_same_project(one: &Bank, other: &Bank) -> bool {
    let (own, others) = (declarations(one), declarations(other));
    let agrees = |(name, text): (&String, &String)| others.get(name).is_none_or(|own| own == text);
    own_code(one.program()) == own_code(other.program())
        && audio(one) == audio(other)
        && one.program().translations == other.program().translations
        && own.iter().all(agrees)
}

/// Lists the project's instructions with their places, in a form that holds no ids.
fn own_code(program: &Verified) -> Vec<String> {
    let mut lines = Vec::new();
    for function in &program.functions {
        for pc in function.code() {
            let place = program.places[pc];
            let file = &program.files[place.file as usize];
            if !file.starts_with(LIBRARY_FOLDER) {
                let op = show_op(program, function, &program.code[pc]);
                lines.push(format!("{file} {} {} {op}", place.start, place.end));
            }
        }
    }
    lines.sort();
    lines
}

fn show_op(program: &Verified, function: &Function, op: &Op) -> String {
    let show = |(_, operand)| match operand {
        Operand::Target(target) => Some((target.0 - function.start).to_string()),
        _ => show_operand(program, operand),
    };
    let operands: Vec<String> = op.operands().into_iter().filter_map(show).collect();
    format!("{} {}", op.name(), operands.join(" "))
}

/// Returns the fingerprint and the cues of each audio, by its name.
fn audio(bank: &Bank) -> HashMap<&str, (Fingerprint, String)> {
    let program = bank.program();
    let mut by_name = HashMap::new();
    for audio in &program.audio {
        let show =
            |cue: &Cue| format!("{} {} {} ", cue.start, cue.end, program.texts[cue.text.index()]);
        let cues = audio.cues.iter().map(show).collect();
        // Another release may synthesise a stand-in differently, but it keeps its length.
        let contents = if audio.is_stand_in() { audio.frames.into() } else { audio.fingerprint };
        by_name.insert(audio.name.as_str(), (contents, cues));
    }
    by_name
}

/// Describes each constant, variable, curve, bucket and bus by its name. Those of the library are
/// among them, because a project may have overridden any that is public.
fn declarations(bank: &Bank) -> HashMap<String, String> {
    let program = bank.program();
    let mut all = HashMap::new();
    let mut add = |what: &str, name: &str, text: String| {
        let is_private_to_library = name.contains("._");
        if !is_private_to_library {
            all.insert(format!("{what} {name}"), text);
        }
    };
    for constant in &program.constants {
        add("constant", &constant.name, show_value(program, &constant.kind, &constant.value));
    }
    for variable in &program.variables {
        let default = show_value(program, &variable.kind, &variable.default);
        add("variable", &variable.name, format!("{default} {} {}", variable.low, variable.high));
    }
    for curve in &program.curves {
        add("curve", &curve.name, format!("{:?}", curve.points));
    }
    for bucket in &program.buckets {
        add("bucket", &bucket.name, show_bucket(program, bucket));
    }
    for bus in &program.buses {
        add("bus", &bus.name, program.buses[bus.parent.index()].name.clone());
    }
    all
}

fn show_value(program: &Verified, kind: &Kind, value: &[f64]) -> String {
    let mut text = String::new();
    for (leaf, &slot) in program.leaves(kind).iter().zip(value) {
        // A slot holds an id plus one, or 0 for `none`.
        let index = (slot as usize).wrapping_sub(1);
        let name = match leaf.kind {
            Kind::Take => program.recordings.get(index).map(|it| it.name.to_string()),
            Kind::Bucket => program.buckets.get(index).map(|it| it.name.clone()),
            Kind::Curve { .. } => program.curves.get(index).map(|it| it.name.clone()),
            Kind::Sound => program.sounds.get(index).map(|it| it.name.clone()),
            Kind::Bus => program.buses.get(index).map(|it| it.name.clone()),
            _ => None,
        };
        text += &name.unwrap_or_else(|| slot.to_string());
        text.push(' ');
    }
    text
}

fn show_bucket(program: &Verified, bucket: &Bucket) -> String {
    let Bucket { entries, order, volume, pitch, lead, leads, normalize, name: _ } = bucket;
    let mut text = format!("{order:?} {volume:?} {pitch:?} {lead} {normalize:?}");
    for entry in entries.iter() {
        let name = match entry.choice {
            Choice::Recording(id) => program.recordings[id.index()].name.as_str(),
            Choice::Sound(id) => &program.sounds[id.index()].name,
        };
        text += &format!(" {name} {:?}", [entry.weight, entry.tag, entry.volume, entry.pitch]);
    }
    for (cue, lead) in leads {
        text += &format!(" {} {lead}", program.texts[cue.index()]);
    }
    text
}
