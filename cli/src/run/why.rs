//! `--why`: prints the story of a render as it goes.

use std::fmt::Write;
use std::ops::Range;

use spirant::{Engine, observation};
use spirant_timeline::{Line, MarkKind, Story, Told};

use crate::messages::{Outcome, plain, print, warn};

/// Scripts run no further than this between two looks.
pub const LONGEST_BLOCK: usize = 256;

pub struct Why(Story);

fn add_lines(page: &mut String, lines: &[Line]) {
    for Line { span, text } in lines {
        _ = writeln!(
            page,
            "    {}{text}",
            span.as_ref().map_or(String::new(), |span| format!("{}:{}: ", span.file, span.line))
        );
    }
}

fn add_silence(page: &mut String, story: &Story, emitter: &str, frames: Range<u64>) {
    if !frames.is_empty() {
        _ = writeln!(
            page,
            "{:.3} s  {emitter}: silence for {:.3} s",
            story.seconds(frames.start),
            story.seconds(frames.end - frames.start)
        );
        add_lines(page, &story.why_silent(emitter, frames));
    }
}

impl Why {
    pub fn begin(engine: &mut Engine) -> Self {
        observation::begin(engine, 1 << 18, true);
        let mut story = Story::new(512);
        story.learn(engine.bank());
        Self(story)
    }

    /// What happened before the frame `end`.
    pub fn tell(&mut self, engine: &mut Engine, end: u64) -> Outcome {
        let (mut report, mut page) = (observation::report(engine), String::new());
        report.events.retain(|event| event.frame < end);
        self.0.add_telling(report, |story, emitter, told| match told {
            Told::Take(take) => {
                let (start, track) = (take.frames.start, &story.tracks[emitter]);
                if track.takes.iter().nth_back(1).is_none_or(|before| before.frames.start < start) {
                    add_silence(&mut page, story, emitter, track.silent_since(start)..start);
                }
                _ = writeln!(page, "{:.3} s  {emitter}: {}", story.seconds(start), take.name);
                add_lines(&mut page, &take.why);
            }
            Told::Mark(mark) if mark.kind == MarkKind::Cut => {
                _ = writeln!(
                    page,
                    "{:.3} s  {emitter}: {}",
                    story.seconds(mark.frame),
                    mark.line.text
                )
            }
            Told::Mark(_) => {}
        });
        show(&page)
    }

    /// The silences that last until the end.
    pub fn finish(self, end: u64) -> Outcome {
        let mut page = String::new();
        for (emitter, track) in &self.0.tracks {
            let is_blank =
                track.takes.is_empty() && track.marks.is_empty() && track.open.is_empty();
            if !emitter.is_empty() && !is_blank {
                add_silence(&mut page, &self.0, emitter, track.silent_since(end)..end);
            }
        }
        if self.0.lost > 0 {
            warn(format!("`--why` missed {} steps, since too many came at once", self.0.lost));
        }
        show(&page)
    }
}

fn show(page: &str) -> Outcome {
    if page.is_empty() { Ok(()) } else { print(plain(page.trim_end())) }
}
