//! What any run leaves behind: its files, its messages and its summary.

use std::collections::HashSet;
use std::fmt;
use std::path::PathBuf;

use indicatif::ProgressBar;
use spirant::{Engine, Event, EventKind, Status, tooling};

use super::outputs::Outputs;
use crate::arguments::OutputArguments;
use crate::messages::{Failure, Outcome, counted, say, show, warn};
use crate::plot::Timeline;

pub struct Results {
    channels: usize,
    outputs: Outputs,
    plot: Option<(Timeline, PathBuf)>,
    summary: Summary,
    /// A fault that many voices have is shown once.
    shown_faults: HashSet<(String, String)>,
}

pub struct Summary {
    rate: u32,
    frames: u64,
    takes: u64,
    commands: u64,
    faults: u64,
}

impl Results {
    pub fn new(
        engine: &mut Engine,
        files: &OutputArguments,
        title: &str,
        length: Option<u64>,
    ) -> Outcome<Self> {
        let (rate, channels) = (engine.settings().rate, engine.settings().layout.channels());
        let outputs = Outputs::create(files, engine.settings(), length)?;
        super::catch_interrupts();
        Ok(Self {
            channels,
            outputs,
            plot: files.plot.clone().map(|path| (Timeline::new(engine, title.into()), path)),
            summary: Summary { rate, frames: 0, takes: 0, commands: 0, faults: 0 },
            shown_faults: HashSet::new(),
        })
    }

    pub fn frames(&self) -> u64 {
        self.summary.frames
    }

    /// Faults and reloads are shown above `bar`.
    pub fn note_event(
        &mut self,
        event: &Event,
        engine: &Engine,
        bar: Option<&ProgressBar>,
    ) -> Outcome {
        if !matches!(event.kind, EventKind::Cut { .. }) {
            self.outputs.log(event)?;
        }
        self.plot.iter_mut().for_each(|(timeline, _)| timeline.note_event(event));
        let seconds = event.frame as f64 / f64::from(self.summary.rate);
        let above_bar = |tell: &dyn Fn()| bar.unwrap_or(&ProgressBar::hidden()).suspend(tell);
        match &event.kind {
            EventKind::Play { .. } => self.summary.takes += 1,
            EventKind::Command(_) => self.summary.commands += 1,
            EventKind::Fault { message, place, .. } => {
                self.summary.faults += 1;
                if self.shown_faults.insert((place.to_string(), message.clone())) {
                    above_bar(&|| {
                        show(&tooling::error_at(
                            engine.bank(),
                            place,
                            &format!("at {seconds:.3} s: {message}"),
                        ))
                    });
                }
            }
            EventKind::Reload { ok, diagnostics, .. } => {
                self.shown_faults.retain(|_| !ok);
                above_bar(&|| {
                    diagnostics.iter().for_each(show);
                    say(if *ok {
                        format!("Reloaded at {seconds:.2} s.")
                    } else {
                        format!("Not reloaded at {seconds:.2} s: the old version plays on.")
                    });
                });
            }
            EventKind::Device { name: Some(name), .. } => {
                above_bar(&|| say(format!("Playing on {name} from {seconds:.2} s.")))
            }
            EventKind::Device { message, .. } => above_bar(&|| {
                warn(format!(
                    "at {seconds:.2} s: {message}; scripts run on in silence until there is one"
                ))
            }),
            _ => {}
        }
        Ok(())
    }

    pub fn note_variables(&mut self, engine: &Engine) {
        self.plot.iter_mut().for_each(|(timeline, _)| timeline.note_variables(engine));
    }

    /// As far as they lie before the frame `end`.
    pub fn note_audio(&mut self, samples: &[f32], end: u64) -> Outcome {
        let wanted =
            end.saturating_sub(self.summary.frames).min((samples.len() / self.channels) as u64);
        let samples = &samples[..wanted as usize * self.channels];
        self.summary.frames += wanted;
        self.plot
            .iter_mut()
            .for_each(|(timeline, _)| timeline.note_audio(samples.chunks(self.channels)));
        self.outputs.write(samples)
    }

    pub fn flush(&mut self) -> Outcome {
        self.outputs.flush()
    }

    pub fn finish(self, engine: &Engine) -> Outcome<Summary> {
        self.outputs.finish()?;
        if let Some((timeline, path)) = &self.plot {
            std::fs::write(path, crate::plot::draw(timeline, engine.bank()))
                .map_err(|error| Failure::writing(path, &error))?;
        }
        warn_of_overflows(&engine.status());
        Ok(self.summary)
    }
}

fn warn_of_overflows(status: &Status) {
    let overflows = [
        (status.refused_emitters, "emitter", "refused for want of room"),
        (
            status.refused_voices,
            "voice",
            if status.overloaded_quanta > 0 {
                "refused, since all voices together ran too many instructions at once"
            } else {
                "refused for want of room"
            },
        ),
        (status.refused_takes, "take", "refused for want of room"),
        (status.unmixed_takes, "take", "not heard, since too many were streaming or fading"),
        (status.starved_frames, "frame", "silence, since the disk did not keep up"),
        (status.skipped_glides, "glide", "skipped for want of room"),
        (status.forgotten_history, "bucket or start count", "forgotten for want of room"),
        (status.lost_cues, "cue", "left out, since too many came at once"),
        (status.lost_events, "event", "lost"),
        (status.late_updates, "trace row", "applied late"),
        (status.late_buffers, "buffer", "filled too late for the device"),
    ];
    for (count, noun, fate) in overflows.into_iter().filter(|&(count, ..)| count > 0) {
        warn(format!(
            "{} {} {fate}",
            counted(count, noun),
            if count == 1 { "was" } else { "were" }
        ));
    }
}

impl Summary {
    pub fn outcome(&self) -> Outcome {
        if self.faults == 0 { Ok(()) } else { Err(Failure::Shown) }
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let seconds = self.frames as f64 / f64::from(self.rate);
        write!(
            f,
            "{seconds:.2} s with {} and {}",
            counted(self.takes, "take"),
            counted(self.commands, "command")
        )?;
        if self.faults > 0 { write!(f, ", and {}", counted(self.faults, "fault")) } else { Ok(()) }
    }
}
