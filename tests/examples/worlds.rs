//! Plays generated worlds for `./run compare`, which builds this program against two revisions.
//!
//! - `worlds digest FIRST COUNT` prints a line of digests for each of those seeds.
//! - `worlds dump SEED FOLDER` writes one world's projects, settings, transcript and capture.
//!
//! Like the generator, it may use only the standard library and the `spirant` crate.

use std::error::Error;
use std::path::Path;
use std::{env, fs, io, panic};

use spirant_tests::worlds::{Files, Options, Topic, play};

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = env::args().skip(1).collect();
    match &arguments[..] {
        [command, first, count] if command == "digest" => {
            for seed in (first.parse()?..).take(count.parse()?) {
                println!("world {seed}: {}", digests(seed));
            }
        }
        [command, seed, folder] if command == "dump" => dump(seed.parse()?, folder.as_ref())?,
        _ => return Err("write `digest FIRST COUNT` or `dump SEED FOLDER`".into()),
    }
    Ok(())
}

fn digests(seed: u64) -> String {
    let Ok(outcome) = panic::catch_unwind(|| play(seed, &Options::default())) else {
        return "panicked".into();
    };
    let digest = |topic| format!("{topic:?}={:016x}", outcome.transcript.digest(topic));
    Topic::ALL.map(digest).join(" ")
}

fn dump(seed: u64, folder: &Path) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    let capture = Some(folder.join("run.capture"));
    let outcome = play(seed, &Options { capture, ..Options::default() });

    for (index, files) in outcome.versions.iter().enumerate() {
        write_project(&folder.join(format!("version-{index}")), files)?;
    }
    write_project(&folder.join("level"), &outcome.level)?;

    let settings = &outcome.settings;
    let heading = format!(
        "{} Hz, {:?}, {:?}, offline: {}, seed {}",
        settings.rate, settings.layout, settings.quality, settings.offline, settings.seed
    );
    fs::write(folder.join("capacities.txt"), format!("{:#?}\n", settings.capacities))?;
    fs::write(folder.join("transcript.txt"), format!("{heading}\n{}", outcome.transcript))
}

fn write_project(folder: &Path, files: &Files) -> io::Result<()> {
    for (name, bytes) in files {
        let path = folder.join(name);
        fs::create_dir_all(path.parent().unwrap_or(folder))?;
        fs::write(path, bytes)?;
    }
    Ok(())
}
