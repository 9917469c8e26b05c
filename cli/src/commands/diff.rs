//! `spirant diff`

mod audio;
mod events;

use spirant::tooling::Replay;

use super::replay::{self, BLOCK_FRAMES};
use crate::arguments::DiffArguments;
use crate::messages::{Failure, Outcome, plain, print, warn};
use crate::run::Progress;
use audio::AudioDifference;
use events::EventDifference;

const SIDES: [&str; 2] = ["old", "new"];

fn time(frame: u64, rate: u32) -> String {
    format!("{:.3} s", frame as f64 / f64::from(rate))
}

pub fn run(arguments: &DiffArguments) -> Outcome {
    let (capture, levels) = (replay::open(&arguments.capture)?, super::load_all(&arguments.with)?);
    let begin = |path| {
        let banks = [&[super::load(path)?][..], &levels].concat();
        Replay::new(&capture, &banks, false).map_err(Failure::BadInput)
    };
    let (mut replays, settings) =
        ([begin(&arguments.old)?, begin(&arguments.new)?], capture.settings());
    let (rate, channels) = (settings.rate, settings.layout.channels());
    let (mut audio, mut events) =
        (AudioDifference::new(rate, channels), EventDifference::new(rate));
    let (mut samples, mut progress) = (
        [(); 2].map(|()| vec![0.0; BLOCK_FRAMES * channels]),
        Progress::new(Some(replay::seconds(&capture)), rate),
    );
    let mut sounding_first = Vec::new();
    for first in (0..=capture.frames).step_by(BLOCK_FRAMES) {
        replays.iter_mut().zip(&mut samples).for_each(|(replay, samples)| replay.render(samples));
        events.compare(
            replays
                .each_mut()
                .map(|replay| Vec::from_iter(std::iter::from_fn(|| replay.next_event()))),
            first,
        );
        let (was_alike, length) = (
            audio.first.is_none(),
            (capture.frames - first).min(BLOCK_FRAMES as u64) as usize * channels,
        );
        audio.compare(samples.each_ref().map(|samples| &samples[..length]));
        if let Some(frame) = audio.first.filter(|_| was_alike) {
            sounding_first = events.sounding_at(frame);
        }
        progress.reach(first);
    }
    drop(progress);
    for (side, replay) in SIDES.iter().zip(&replays) {
        replay.warnings().for_each(|note| warn(format!("with the {side} scripts, {note}")));
    }
    let parts = match (audio.first, events.first_frame()) {
        (None, None) => vec![format!(
            "No difference in {}: the events and the samples are the same.",
            time(capture.frames, rate)
        )],
        (Some(audio_frame), first_event)
            if first_event.is_none_or(|frame| audio_frame + BLOCK_FRAMES as u64 / 8 < frame) =>
        {
            vec![audio.report(&sounding_first), events.report()]
        }
        _ => vec![events.report(), audio.report(&[])],
    };
    print(plain(parts.join("\n\n")))
}
