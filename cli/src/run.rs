//! What `render` and `play` share: one sound or scene, its inputs, its files, and where it ends.

mod cells;
mod inputs;
mod live_view;
mod outputs;
mod trace;

use std::collections::HashSet;
use std::fmt;
use std::path::PathBuf;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use indicatif::ProgressBar;
use spirant::{Bank, Engine, Event, EventKind, Settings, Status, Voice, tooling};

use crate::arguments::{Quality, RunArguments};
use crate::messages::{Failure, Outcome, counted, show, warn};
use crate::plot::Timeline;
pub use cells::unit_of;
use inputs::{Feeder, Inputs};
pub use live_view::LiveView;
use outputs::Outputs;

static INTERRUPTED: AtomicBool = AtomicBool::new(false);

pub fn is_interrupted() -> bool {
    INTERRUPTED.load(Relaxed)
}

pub fn roomy_settings() -> Settings {
    let mut settings = Settings::default();
    let capacities = &mut settings.capacities;
    (capacities.emitters, capacities.voices, capacities.audible_takes) = (16_384, 32_768, 4096);
    (capacities.events, capacities.starts_per_update, capacities.instructions) =
        (1 << 17, 32_768, 20_000_000);
    capacities.streams = 64;
    settings
}

pub fn require_subject(arguments: &RunArguments) -> Outcome {
    if arguments.sound.is_some() || arguments.scene.is_some() {
        return Ok(());
    }
    let mut message = String::from("say what to run, with `--sound NAME` or `--scene NAME`");
    if let Ok(bank) = Bank::compile(&arguments.path) {
        for (what, names) in
            [("sounds", Vec::from_iter(bank.sounds())), ("scenes", Vec::from_iter(bank.scenes()))]
        {
            message.extend(
                (!names.is_empty())
                    .then(|| format!("\n  {what}: {}", tooling::suggest::listed(names, "and"))),
            );
        }
    }
    Err(Failure::WrongCall(message))
}

/// A run's inputs, read and checked before anything is opened or written.
pub struct Plan<'a> {
    pub arguments: &'a RunArguments,
    /// How many frames ahead the trace is sent.
    pub lookahead: u64,
    inputs: Inputs,
}

impl<'a> Plan<'a> {
    pub fn new(bank: &Bank, arguments: &'a RunArguments, lookahead: u64) -> Outcome<Self> {
        let is = |name: &Option<String>, mut names: Box<dyn Iterator<Item = &str>>| {
            name.clone().filter(|name| names.any(|known| known == name))
        };
        if let Some(name) = is(&arguments.sound, Box::new(bank.scenes())) {
            return Err(Failure::BadInput(format!("`{name}` is a scene; write `--scene {name}`")));
        } else if let Some(name) = is(&arguments.scene, Box::new(bank.sounds())) {
            return Err(Failure::BadInput(format!("`{name}` is a sound; write `--sound {name}`")));
        }
        Ok(Self { arguments, lookahead, inputs: Inputs::read(bank, arguments)? })
    }

    pub fn settings(&self) -> Settings {
        let (mut settings, arguments) = (roomy_settings(), self.arguments);
        (settings.rate, settings.seed, settings.buffer_frames) =
            (arguments.rate, arguments.seed, arguments.block);
        settings.quality = match arguments.quality {
            Quality::High => spirant::Quality::High,
            Quality::Fast => spirant::Quality::Fast,
        };
        settings.layout = arguments.layout();
        tooling::report_cuts(&mut settings);
        settings.capacities.timed_updates =
            self.inputs.most_updates_within(2 * self.lookahead).min(1_000_000);
        settings
    }
}

/// Where a run ends.
#[derive(Clone, Copy)]
enum End {
    Unknown,
    /// Before this frame, whatever the voice does.
    Fixed(u64),
    /// Before this frame, unless the voice ends first.
    AtLatest(u64),
    /// The voice has ended. The audio stops before `frame`, and the log after it, unless it is closed.
    Reached {
        frame: u64,
        is_log_closed: bool,
    },
}

pub struct Run {
    voice: Voice,
    is_scene: bool,
    channels: usize,
    end: End,
    feeder: Feeder,
    outputs: Outputs,
    plot: Option<(Timeline, PathBuf)>,
    summary: Summary,
    /// A fault that many voices have is shown once.
    shown_faults: HashSet<(String, String)>,
    /// Every event before this frame has been taken.
    logged_until: u64,
}

pub struct Summary {
    rate: u32,
    frames: u64,
    takes: u64,
    commands: u64,
    faults: u64,
}

impl Run {
    pub fn begin(
        engine: &mut Engine,
        Plan { arguments, lookahead, inputs }: Plan,
        longest: Option<u64>,
    ) -> Outcome<Self> {
        let mut feeder = Feeder::new(engine, inputs, lookahead)?;
        arguments.language.iter().try_for_each(|code| engine.set_language(code))?;
        feeder.feed(engine)?;
        let main = engine.emitter(tooling::MAIN_EMITTER)?;
        let voice = match (&arguments.sound, &arguments.scene) {
            (Some(sound), _) => engine.start(main, sound, &[]).map_err(|error| match error {
                spirant::Error::WrongArguments { .. } => {
                    Failure::BadInput(format!("{error}; give it a default, or start the sound from a scene"))
                }
                other => other.into(),
            })?,
            (None, scene) => engine.start_scene(scene.as_deref().unwrap_or_default())?,
        };
        let length = arguments.seconds.map(|seconds| (seconds * f64::from(arguments.rate)).round() as u64);
        let outputs = Outputs::create(engine.bank(), arguments, length)?;
        // The first Ctrl-C lets the files be finished. A second does not wait.
        _ = ctrlc::set_handler(|| {
            if INTERRUPTED.swap(true, Relaxed) {
                std::process::exit(130);
            }
        });
        let subject = arguments.sound.as_ref().or(arguments.scene.as_ref()).cloned().unwrap_or_default();
        let plot = arguments.plot.clone().map(|path| (Timeline::new(engine, subject), path));
        engine.update();
        Ok(Self {
            plot,
            voice,
            is_scene: arguments.scene.is_some(),
            channels: arguments.layout().channels(),
            end: length.map(End::Fixed).or(longest.map(End::AtLatest)).unwrap_or(End::Unknown),
            feeder,
            outputs,
            summary: Summary { rate: arguments.rate, frames: 0, takes: 0, commands: 0, faults: 0 },
            shown_faults: HashSet::new(),
            logged_until: 0,
        })
    }

    pub fn frames(&self) -> u64 {
        self.summary.frames
    }

    /// The first frame that the audio leaves out, and the first that the log does.
    fn limits(&self) -> (u64, u64) {
        match self.end {
            End::Unknown => (u64::MAX, u64::MAX),
            End::Fixed(frame) | End::AtLatest(frame) => (frame, frame),
            End::Reached { frame, is_log_closed } => (frame, if is_log_closed { 0 } else { frame + 1 }),
        }
    }

    pub fn is_over(&self) -> bool {
        self.summary.frames >= self.limits().0 && self.logged_until >= self.limits().1
    }

    pub fn is_cut_off(&self) -> bool {
        matches!(self.end, End::AtLatest(_))
    }

    pub fn feed(&mut self, engine: &mut Engine) -> Outcome {
        self.feeder.feed(engine)
    }

    /// Faults are shown above `bar`.
    pub fn take_events(
        &mut self,
        engine: &mut Engine,
        bar: Option<&ProgressBar>,
        mut watch: impl FnMut(&Event),
    ) -> Outcome {
        self.logged_until = engine.frame();
        while let Some(event) = engine.next_event() {
            if event.frame >= self.limits().1 {
                continue;
            }
            if !matches!(event.kind, EventKind::Cut { .. }) {
                self.outputs.log(&event)?;
            }
            self.plot.iter_mut().for_each(|(timeline, _)| timeline.note_event(&event));
            watch(&event);
            match event.kind {
                EventKind::Play { .. } => self.summary.takes += 1,
                EventKind::Command(_) => self.summary.commands += 1,
                EventKind::End { silent_at, .. }
                    if event.origin.is_some_and(|origin| origin.voice == self.voice) =>
                {
                    self.note_end(event.frame, silent_at)
                }
                EventKind::Fault { message, place, .. } => {
                    self.summary.faults += 1;
                    if self.shown_faults.insert((place.to_string(), message.clone())) {
                        let message = format!(
                            "at {:.3} s: {message}",
                            event.frame as f64 / f64::from(self.summary.rate)
                        );
                        let fault = tooling::error_at(engine.bank(), &place, &message);
                        bar.unwrap_or(&ProgressBar::hidden()).suspend(|| show(&fault));
                    }
                }
                _ => {}
            }
        }
        self.plot.iter_mut().for_each(|(timeline, _)| timeline.note_variables(engine));
        Ok(())
    }

    fn note_end(&mut self, frame: u64, silent_at: u64) {
        let frame = if self.is_scene { frame } else { silent_at };
        if !matches!(self.end, End::Fixed(_)) && frame < self.limits().0 {
            self.end = End::Reached { frame, is_log_closed: self.is_scene };
        }
    }

    pub fn take_audio(&mut self, samples: &[f32]) -> Outcome {
        let wanted =
            self.limits().0.saturating_sub(self.summary.frames).min((samples.len() / self.channels) as u64);
        let samples = &samples[..wanted as usize * self.channels];
        self.summary.frames += wanted;
        self.plot.iter_mut().for_each(|(timeline, _)| timeline.note_audio(samples.chunks(self.channels)));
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
        if matches!(self.end, End::Reached { .. }) && !self.is_scene && engine.status().takes > 0 {
            warn(
                "what the sound started on an emitter outlives it, and is cut off here; `--seconds` runs for longer",
            );
        }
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
        warn(format!("{} {} {fate}", counted(count, noun), if count == 1 { "was" } else { "were" }));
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
