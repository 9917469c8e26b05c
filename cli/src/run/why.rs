//! `--why`: prints the timeline of a render as it goes.

use std::fmt::Write;
use std::ops::Range;

use spirant::{Engine, observation};
use spirant_timeline::{Added, Explanation, MarkerKind, Timeline};

use crate::messages::{Outcome, plain, print, warn};

/// Scripts run no further than this between two looks.
pub const LONGEST_BLOCK: usize = 256;

pub struct Why(Timeline);

fn add_lines(page: &mut String, lines: &[Explanation]) {
    for Explanation { span, text } in lines {
        _ = writeln!(
            page,
            "    {}{text}",
            span.as_ref().map_or(String::new(), |span| format!("{}:{}: ", span.file, span.line))
        );
    }
}

fn add_silence(page: &mut String, timeline: &Timeline, emitter: &str, frames: Range<u64>) {
    if !frames.is_empty() {
        _ = writeln!(
            page,
            "{:.3} s  {emitter}: silence for {:.3} s",
            timeline.seconds(frames.start),
            timeline.seconds(frames.end - frames.start)
        );
        add_lines(page, &timeline.why_silent(emitter, frames));
    }
}

impl Why {
    pub fn begin(engine: &mut Engine) -> Self {
        observation::begin(engine, 1 << 18, true);
        let mut timeline = Timeline::new(512);
        timeline.add_scripts(engine.bank());
        Self(timeline)
    }

    /// What happened before the frame `end`.
    pub fn tell(&mut self, engine: &mut Engine, end: u64) -> Outcome {
        let (mut report, mut page) = (observation::report(engine), String::new());
        report.events.retain(|event| event.frame < end);
        self.0.add_report_with(report, |timeline, emitter, added| match added {
            Added::Take(take) => {
                let start = take.frames.start;
                let Some(track) = timeline.track(emitter) else { return };
                if track.takes.iter().nth_back(1).is_none_or(|before| before.frames.start < start) {
                    add_silence(&mut page, timeline, emitter, track.silent_since(start)..start);
                }
                _ = writeln!(page, "{:.3} s  {emitter}: {}", timeline.seconds(start), take.name);
                add_lines(&mut page, &take.why);
            }
            Added::Marker(mark) if mark.kind == MarkerKind::Cut => {
                _ = writeln!(
                    page,
                    "{:.3} s  {emitter}: {}",
                    timeline.seconds(mark.frame),
                    mark.explanation.text
                )
            }
            Added::Marker(_) => {}
        });
        show(&page)
    }

    /// The silences that last until the end.
    pub fn finish(self, end: u64) -> Outcome {
        let mut page = String::new();
        for (emitter, track) in self.0.tracks() {
            let is_blank = track.takes.is_empty()
                && track.markers.is_empty()
                && track.current_waits.is_empty();
            if !emitter.is_empty() && !is_blank {
                add_silence(&mut page, &self.0, emitter, track.silent_since(end)..end);
            }
        }
        if self.0.lost_events() > 0 {
            warn(format!(
                "`--why` missed {} steps, since too many came at once",
                self.0.lost_events()
            ));
        }
        show(&page)
    }
}

fn show(page: &str) -> Outcome {
    if page.is_empty() { Ok(()) } else { print(plain(page.trim_end())) }
}
