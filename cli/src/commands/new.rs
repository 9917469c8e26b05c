//! `spirant new`

use std::io::{self, Cursor};
use std::path::Path;

use spirant::{Bank, tooling};

use crate::messages::{Failure, Outcome, say};

const SCRIPT: &str = include_str!("../../scripts/new.scr");
/// Each bucket becomes a folder of takes.
const STAND_INS: &str = include_str!("../../scripts/new-takes.scr");

pub fn run(dir: &Path) -> Outcome {
    let is_hidden = |entry: io::Result<std::fs::DirEntry>| {
        entry.is_ok_and(|entry| entry.file_name().to_string_lossy().starts_with('.'))
    };
    if dir.exists() && !dir.read_dir().is_ok_and(|mut entries| entries.all(is_hidden)) {
        return Err(Failure::BadInput(format!(
            "`{}` is not an empty folder; choose a new name",
            dir.display()
        )));
    }
    let write = |name: &str, bytes: io::Result<Vec<u8>>| {
        let path = dir.join(name);
        let folder = path.parent().map_or(Ok(()), std::fs::create_dir_all);
        folder
            .and(bytes)
            .and_then(|bytes| std::fs::write(&path, bytes))
            .map_err(|error| Failure::writing(&path, &error))
    };
    write("main.scr", Ok(SCRIPT.into()))?;
    let stand_ins = super::accept(Bank::compile_from_memory([("takes.scr", STAND_INS)]))?;
    for take in stand_ins.takes() {
        let Some((channels, rate)) = tooling::samples(&stand_ins, take) else { continue };
        write(
            &format!("{}.wav", take.replacen("synth", "takes", 1)),
            wav(channels[0], rate).map_err(io::Error::other),
        )?;
    }
    let shown = dir.display().to_string();
    let shown = if shown.contains(' ') { format!("\"{shown}\"") } else { shown };
    say(format!("Wrote {shown}. Its takes are stand-ins: put your own in their folders. Try:\n"));
    say(format!("  spirant play {shown} --scene sprint\n  spirant test {shown}"));
    Ok(())
}

fn wav(samples: &[f32], rate: u32) -> hound::Result<Vec<u8>> {
    let spec = hound::WavSpec {
        channels: 1,
        sample_rate: rate,
        bits_per_sample: 16,
        sample_format: hound::SampleFormat::Int,
    };
    let mut bytes = Cursor::new(Vec::new());
    let mut writer = hound::WavWriter::new(&mut bytes, spec)?;
    samples
        .iter()
        .try_for_each(|sample| writer.write_sample((sample * 32_767.0).round() as i16))?;
    writer.finalize()?;
    Ok(bytes.into_inner())
}
