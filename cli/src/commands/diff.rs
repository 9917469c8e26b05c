//! `spirant diff`

mod audio;
mod events;
mod wording;

use std::iter;

use spirant::Event;
use spirant::tooling::Replay;

use super::replay::BLOCK_FRAMES;
use crate::arguments::DiffArguments;
use crate::load;
use crate::messages::{Failure, Outcome, print, printable, warn};
use crate::run::Progress;
use audio::AudioDifference;
use events::EventDifference;
use wording::{SIDES, time};

/// The audio is reported first only if it differs more than this many frames before the events do.
const AUDIO_LEAD_FRAMES: u64 = 128;

pub fn run(arguments: &DiffArguments) -> Outcome {
    let capture = load::capture(&arguments.capture)?;
    let levels = load::banks(&arguments.with)?;
    let begin_replay = |path| {
        let mut banks = vec![load::whole_bank(path)?];
        banks.extend_from_slice(&levels);
        Replay::new(&capture, &banks, false).map_err(Failure::BadInput)
    };
    let mut old = begin_replay(&arguments.old)?;
    let mut new = begin_replay(&arguments.new)?;

    let rate = capture.settings().rate;
    let channels = capture.settings().layout.channels();
    let mut audio = AudioDifference::new(rate, channels);
    let mut events = EventDifference::new(rate);
    let mut old_samples = vec![0.0; BLOCK_FRAMES * channels];
    let mut new_samples = old_samples.clone();
    let mut takes_at_first_difference = Vec::new();

    let mut progress = Progress::new(Some(load::seconds_of(&capture)), rate);
    for first_frame in (0..=capture.frames).step_by(BLOCK_FRAMES) {
        let old_events = render_block(&mut old, &mut old_samples);
        let new_events = render_block(&mut new, &mut new_samples);
        events.compare(&old_events, &new_events, first_frame);

        let was_equal = audio.first_frame().is_none();
        let length = (capture.frames - first_frame).min(BLOCK_FRAMES as u64) as usize * channels;
        audio.compare(&old_samples[..length], &new_samples[..length]);
        if was_equal && let Some(frame) = audio.first_frame() {
            takes_at_first_difference = events.takes_playing_at(frame);
        }
        progress.reach(first_frame);
    }
    drop(progress);

    for (side, replay) in SIDES.iter().zip([&old, &new]) {
        for warning in replay.warnings() {
            warn(format!("with the {side} scripts, {warning}"));
        }
    }

    let report = match (audio.first_frame(), events.first_frame()) {
        (None, None) => format!(
            "No difference in {}: the events and the samples are the same.",
            time(capture.frames, rate)
        ),
        (Some(audio_frame), event_frame)
            if event_frame.is_none_or(|frame| audio_frame + AUDIO_LEAD_FRAMES < frame) =>
        {
            format!("{}\n\n{}", audio.report(&takes_at_first_difference), events.report())
        }
        _ => format!("{}\n\n{}", events.report(), audio.report(&[])),
    };
    print(printable(report))
}

fn render_block(replay: &mut Replay, samples: &mut [f32]) -> Vec<Event> {
    replay.render(samples);
    iter::from_fn(|| replay.next_event()).collect()
}
