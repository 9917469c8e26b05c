//! `spirant replay`

use spirant::tooling::{self, Replay};

use super::render::hint_if_no_files;
use crate::arguments::ReplayArguments;
use crate::interrupt::is_interrupted;
use crate::load;
use crate::messages::{Failure, Outcome, say, warn};
use crate::protection::protect;
use crate::run::{Progress, Results};

/// Every command that replays a capture renders it in blocks of this size.
pub const BLOCK_FRAMES: usize = 1024;

pub fn run(arguments: &ReplayArguments) -> Outcome {
    let capture = load::capture(&arguments.capture)?;
    let banks = load::banks(&arguments.with)?;
    let sources = banks.iter().flat_map(tooling::source_files);
    let inputs = sources.chain(arguments.with.clone()).chain([arguments.capture.clone()]);
    protect(inputs, arguments.files.paths())?;

    let mut replay =
        Replay::new(&capture, &banks, !arguments.no_reloads).map_err(Failure::BadInput)?;
    let mut results =
        Results::new(&mut replay.engine, &arguments.files, &capture.name, Some(capture.frames))?;

    let mut samples = vec![0.0; BLOCK_FRAMES * capture.settings().layout.channels()];
    let mut progress = Progress::new(Some(load::seconds_of(&capture)), capture.settings().rate);
    while (results.frames() < capture.frames || !replay.is_finished()) && !is_interrupted() {
        replay.render(&mut samples);
        while let Some(event) = replay.next_event() {
            results.add_event(&event, &replay.engine, progress.bar())?;
        }
        results.read_variables(&replay.engine);
        results.add_audio(&samples, capture.frames)?;
        progress.reach(results.frames());
    }
    drop(progress);

    for warning in replay.warnings() {
        warn(warning);
    }
    let summary = results.finish(&replay.engine)?;
    if is_interrupted() {
        return Err(Failure::BadInput(format!("interrupted after {summary}")));
    }
    say(format!("Replayed {summary}{}.", hint_if_no_files(&arguments.files)));
    summary.say_loudness();
    summary.outcome()
}
