//! A program as text, for people.

use crate::op::Operand;
use crate::verify::Verified;

/// `source` gives a line of a script by file and line number, where the text is at hand.
pub fn disassemble<'a>(program: &Verified, source: impl Fn(u32, u32) -> Option<&'a str>) -> String {
    let mut text = String::new();
    for (function, frame) in program.functions.iter().zip(&program.frames) {
        text += &format!(
            "{}  ({} registers, {frame} with its calls)\n",
            function.name, function.registers
        );
        let mut shown = None;
        for at in function.start as usize..function.end as usize {
            let (op, place) = (&program.code[at], program.places[at]);
            if shown.replace((place.file, place.line)) != Some((place.file, place.line)) {
                let line = source(place.file, place.line).unwrap_or_default().trim();
                text +=
                    format!("  // {}:{}  {line}", program.files[place.file as usize], place.line)
                        .trim_end();
                text.push('\n');
            }
            let shown = |&(name, operand)| Some(format!("{name}={}", show(program, operand)?));
            let operands: Vec<String> = op.operands().iter().filter_map(shown).collect();
            text += format!("  {at:5}  {:14}{}", op.name(), operands.join(" ")).trim_end();
            text.push('\n');
        }
        text.push('\n');
    }
    text
}

fn show(program: &Verified, operand: Operand) -> Option<String> {
    Some(match operand {
        Operand::MaybeReg(None) => return None,
        Operand::Reg(reg) | Operand::MaybeReg(Some(reg)) => format!("r{}", reg.0),
        Operand::Target(target) => target.0.to_string(),
        Operand::Count(count) => count.to_string(),
        Operand::Flag(flag) => flag.to_string(),
        Operand::Number(number) => number.to_string(),
        Operand::Unary(function) => format!("{function:?}"),
        Operand::Binary(function) => format!("{function:?}"),
        Operand::Text(id) => format!("{:?}", program.texts[id.index()]),
        Operand::Function(id) => program.functions[id.index()].name.clone(),
        Operand::Sound(id) => program.sounds[id.index()].name.clone(),
        Operand::Variable(id) => program.variables[id.index()].name.clone(),
        Operand::Constant(id) => program.constants[id.index()].name.clone(),
        Operand::Command(id) => program.commands[id.index()].name.clone(),
        Operand::Curve(id) => program.curves[id.index()].name.clone(),
        Operand::Bucket(id) => program.buckets[id.index()].name.clone(),
        Operand::Recording(id) => format!("{:?}", program.recordings[id.index()].name),
        Operand::Channel(id) => program.channels[id.index()].clone(),
        Operand::Bus(id) => program.buses[id.index()].name.clone(),
        Operand::Trait(which) => format!("{which:?}"),
        Operand::Coordinate(coordinate) => format!("{coordinate:?}"),
        Operand::Name(id) => format!("{:?}", program.emitter_names[id.index()]),
        Operand::Expectation(id) => format!("{:?}", program.expectations[id.index()].text),
    })
}
