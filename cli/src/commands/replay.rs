//! `spirant replay`

use std::path::{Path, PathBuf};

use spirant::tooling::{self, Capture, Replay};

use crate::arguments::ReplayArguments;
use crate::messages::{Failure, Outcome, say, warn};
use crate::run::{self, Progress, Results};

pub const BLOCK_FRAMES: usize = 1024;

pub fn open(path: &Path) -> Outcome<Capture> {
    if path.is_dir() {
        let message = format!(
            "`{}` is a folder; the capture comes first, and then the project",
            path.display()
        );
        return Err(Failure::BadInput(message));
    }
    let capture = Capture::load(path).map_err(Failure::BadInput)?;
    if !capture.is_complete {
        warn(format!(
            "`{}` breaks off after {:.2} s: its game crashed or is still running, or the file is damaged there",
            capture.name,
            seconds(&capture)
        ));
    }
    Ok(capture)
}

pub fn seconds(capture: &Capture) -> f64 {
    capture.frames as f64 / f64::from(capture.settings().rate)
}

pub fn run(arguments: &ReplayArguments) -> Outcome {
    let (capture, banks) = (open(&arguments.capture)?, super::load_all(&arguments.with)?);
    let inputs = banks
        .iter()
        .flat_map(tooling::source_files)
        .chain(&arguments.with)
        .chain([&arguments.capture]);
    run::protect(inputs.map(PathBuf::as_path), arguments.files.paths())?;
    let mut replay =
        Replay::new(&capture, &banks, !arguments.no_reloads).map_err(Failure::BadInput)?;
    let mut results =
        Results::new(&mut replay.engine, &arguments.files, &capture.name, Some(capture.frames))?;
    let mut samples = vec![0.0; BLOCK_FRAMES * capture.settings().layout.channels()];
    let mut progress = Progress::new(Some(seconds(&capture)), capture.settings().rate);
    while (results.frames() < capture.frames || !replay.is_finished()) && !run::is_interrupted() {
        replay.render(&mut samples);
        while let Some(event) = replay.next_event() {
            results.note_event(&event, &replay.engine, progress.bar())?;
        }
        results.note_variables(&replay.engine);
        results.note_audio(&samples, capture.frames)?;
        progress.reach(results.frames());
    }
    drop(progress);
    replay.warnings().for_each(warn);
    let summary = results.finish(&replay.engine)?;
    if run::is_interrupted() {
        return Err(Failure::BadInput(format!("interrupted after {summary}")));
    }
    say(format!("Replayed {summary}{}.", super::render::hint_if_unkept(&arguments.files)));
    summary.outcome()
}
