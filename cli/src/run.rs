//! What `render` and `play` share: one sound or scene, its inputs, its files, and where it ends.

mod cells;
mod inputs;
mod live_view;
mod outputs;
mod progress;
mod protection;
mod results;
mod trace;
pub mod why;

use std::path::PathBuf;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use indicatif::ProgressBar;
use spirant::{Bank, Engine, Event, EventKind, Settings, Voice, tooling};

use crate::arguments::{Quality, RunArguments};
use crate::messages::{Failure, Outcome, warn};
use cells::CellReader;
use inputs::{Feeder, Inputs};
pub use live_view::LiveView;
pub use progress::Progress;
pub use protection::{Content, protect};
pub use results::{Results, Summary};
pub use spirant::tooling::unit_of;

static INTERRUPTED: AtomicBool = AtomicBool::new(false);

pub fn is_interrupted() -> bool {
    INTERRUPTED.load(Relaxed)
}

/// The first Ctrl-C lets the files be finished. A second does not wait.
fn catch_interrupts() {
    _ = ctrlc::set_handler(|| {
        if INTERRUPTED.swap(true, Relaxed) {
            std::process::exit(130);
        }
    });
}

pub fn require_subject(arguments: &RunArguments) -> Outcome {
    if arguments.sound.is_some() || arguments.scene.is_some() {
        return Ok(());
    }
    let mut message = String::from("say what to run, with `--sound NAME` or `--scene NAME`");
    if let Ok(bank) = crate::commands::open(&arguments.path) {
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
        let mut cells = CellReader::new(bank)?;
        let inputs = Inputs::read(bank, arguments, &mut cells)?;
        start_subject(&mut cells.rehearsal, arguments)?;
        if arguments.capture.as_deref().is_some_and(outputs::is_stdout) {
            return Err(outputs::needs_a_file("--capture"));
        }
        let sources = tooling::source_files(bank).chain(&arguments.trace).chain([&arguments.path]);
        protect(sources.map(PathBuf::as_path), arguments.outputs())?;
        outputs::check(
            &arguments.files,
            arguments.rate,
            arguments.layout().channels(),
            arguments.length(),
        )?;
        Ok(Self { arguments, lookahead, inputs })
    }

    pub fn settings(&self) -> Settings {
        let (mut settings, arguments) = (tooling::command_line_settings(), self.arguments);
        (settings.rate, settings.seed, settings.buffer_frames) =
            (arguments.rate, arguments.seed, arguments.block);
        settings.quality = match arguments.quality {
            Quality::High => spirant::Quality::High,
            Quality::Fast => spirant::Quality::Fast,
        };
        (settings.layout, settings.capture) = (arguments.layout(), arguments.capture.clone());
        tooling::report_cuts(&mut settings);
        settings.capacities.timed_updates =
            self.inputs.most_updates_within(2 * self.lookahead).min(1_000_000);
        settings
    }
}

fn start_subject(engine: &mut Engine, arguments: &RunArguments) -> Outcome<Voice> {
    arguments.language.iter().try_for_each(|code| engine.set_language(code))?;
    let (main, (subject, is_scene)) = (engine.emitter(tooling::MAIN_EMITTER)?, arguments.subject());
    let started =
        if is_scene { engine.start_scene(subject) } else { engine.start(main, subject, &[]) };
    started.map_err(|error| match error {
        spirant::Error::WrongArguments { .. } if !is_scene => Failure::BadInput(format!(
            "{error}; give it a default, or start the sound from a scene"
        )),
        other => other.into(),
    })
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
    end: End,
    feeder: Feeder,
    results: Results,
    /// The frame of the latest event in the log, and how many it has on that frame.
    last_logged: (u64, u64),
    /// Every event before this frame has been taken.
    logged_until: u64,
}

impl Run {
    pub fn begin(
        engine: &mut Engine,
        Plan { arguments, lookahead, inputs }: Plan,
        longest: Option<u64>,
    ) -> Outcome<Self> {
        let mut feeder = Feeder::new(engine, inputs, lookahead)?;
        feeder.feed(engine)?;
        let (voice, length) = (start_subject(engine, arguments)?, arguments.length());
        let results = Results::new(engine, &arguments.files, arguments.subject().0, length)?;
        engine.update();
        Ok(Self {
            voice,
            is_scene: arguments.scene.is_some(),
            end: length.map(End::Fixed).or(longest.map(End::AtLatest)).unwrap_or(End::Unknown),
            feeder,
            results,
            last_logged: (0, 0),
            logged_until: 0,
        })
    }

    pub fn frames(&self) -> u64 {
        self.results.frames()
    }

    /// The first frame that the audio leaves out, and the first that the log does.
    pub fn limits(&self) -> (u64, u64) {
        match self.end {
            End::Unknown => (u64::MAX, u64::MAX),
            End::Fixed(frame) | End::AtLatest(frame) => (frame, frame),
            End::Reached { frame, is_log_closed } => {
                (frame, if is_log_closed { 0 } else { frame + 1 })
            }
        }
    }

    pub fn is_over(&self) -> bool {
        self.frames() >= self.limits().0 && self.logged_until >= self.limits().1
    }

    pub fn is_cut_off(&self) -> bool {
        matches!(self.end, End::AtLatest(_))
    }

    pub fn feed(&mut self, engine: &mut Engine) -> Outcome {
        self.feeder.feed(engine)
    }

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
            self.results.note_event(&event, engine, bar)?;
            watch(&event);
            if !matches!(event.kind, EventKind::Cut { .. }) {
                self.last_logged = (
                    event.frame,
                    1 + if self.last_logged.0 == event.frame { self.last_logged.1 } else { 0 },
                );
            }
            if let EventKind::End { silent_at, .. } = event.kind
                && event.origin.is_some_and(|origin| origin.voice == self.voice)
            {
                self.note_end(event.frame, silent_at);
            }
        }
        self.results.note_variables(engine);
        Ok(())
    }

    fn note_end(&mut self, frame: u64, silent_at: u64) {
        let frame = if self.is_scene { frame } else { silent_at };
        if !matches!(self.end, End::Fixed(_)) && frame < self.limits().0 {
            self.end = End::Reached { frame, is_log_closed: self.is_scene };
        }
    }

    pub fn take_audio(&mut self, samples: &[f32]) -> Outcome {
        self.results.note_audio(samples, self.limits().0)
    }

    pub fn flush(&mut self) -> Outcome {
        self.results.flush()
    }

    pub fn finish(self, engine: &mut Engine) -> Outcome<Summary> {
        let (frame, events) = self.last_logged;
        let captured = tooling::end_capture_at(
            engine,
            self.frames(),
            if frame == self.frames() { events } else { 0 },
        );
        let summary = self.results.finish(engine)?;
        if matches!(self.end, End::Reached { .. }) && !self.is_scene && engine.status().takes > 0 {
            warn(
                "what the sound started on an emitter outlives it, and is cut off here; `--seconds` runs for longer",
            );
        }
        Ok(captured.map(|()| summary)?)
    }
}
