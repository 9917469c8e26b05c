//! `spirant new`

use std::fs::{self, DirEntry};
use std::io::{self, Cursor};
use std::path::Path;

use spirant::{Bank, tooling};

use crate::load;
use crate::messages::{Failure, Outcome, say};

const SCRIPT: &str = include_str!("../../scripts/new.scr");

/// Each bucket of this script becomes a folder of takes.
const STAND_INS: &str = include_str!("../../scripts/new-takes.scr");

pub fn run(dir: &Path) -> Outcome {
    if dir.exists() && !is_empty_folder(dir) {
        return Err(Failure::BadInput(format!(
            "`{}` is not an empty folder; choose a new name",
            dir.display()
        )));
    }
    write(&dir.join("main.scr"), SCRIPT.as_bytes())?;

    let stand_ins = load::show_diagnostics(Bank::compile_from_memory([("takes.scr", STAND_INS)]))?;
    for take in stand_ins.takes() {
        let Some((channels, rate)) = tooling::samples(&stand_ins, take) else { continue };
        let path = dir.join(format!("{}.wav", take.replacen("synth", "takes", 1)));
        let bytes = wav(&channels[0], rate)
            .map_err(|error| Failure::writing(&path, &io::Error::other(error)))?;
        write(&path, &bytes)?;
    }

    let mut shown = dir.display().to_string();
    if shown.contains(' ') {
        shown = format!("\"{shown}\"");
    }
    say(format!("Wrote {shown}. Its takes are stand-ins: put your own in their folders. Try:\n"));
    say(format!("  spirant play {shown} --scene sprint\n  spirant test {shown}"));
    Ok(())
}

/// Hidden entries such as `.git` do not count.
fn is_empty_folder(dir: &Path) -> bool {
    let is_hidden = |entry: io::Result<DirEntry>| {
        entry.is_ok_and(|entry| entry.file_name().to_string_lossy().starts_with('.'))
    };
    dir.read_dir().is_ok_and(|mut entries| entries.all(is_hidden))
}

fn write(path: &Path, bytes: &[u8]) -> Outcome {
    let failure = |error| Failure::writing(path, &error);
    if let Some(folder) = path.parent() {
        fs::create_dir_all(folder).map_err(failure)?;
    }
    fs::write(path, bytes).map_err(failure)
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
    for sample in samples {
        writer.write_sample((sample * 32_767.0).round() as i16)?;
    }
    writer.finalize()?;
    Ok(bytes.into_inner())
}
