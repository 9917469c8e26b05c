//! `spirant play`

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use rtrb::{Consumer, RingBuffer};
use spirant::{Bank, DeviceChoice, Engine, tooling};

use crate::arguments::RunArguments;
use crate::messages::{Failure, Outcome, say, warn};
use crate::run::{self, LiveView, Plan, Run};

const TICK: Duration = Duration::from_millis(8);
/// How far the trace is sent ahead, and how long this thread may be held up without losing audio.
const SLACK_SECONDS: u64 = 4;

pub fn run(arguments: &RunArguments, device: Option<&str>, is_linked: bool) -> Outcome {
    run::require_subject(arguments)?;
    let bank = super::load(&arguments.path)?;
    let device = match device {
        None => DeviceChoice::Default,
        Some(name) if name.eq_ignore_ascii_case("none") => DeviceChoice::None,
        Some(name) => DeviceChoice::Named(name.into()),
    };
    let plan = plan(&bank, arguments)?;
    let has_sources = tooling::source_files(&bank).next().is_some();
    let mut player = Player::open(bank, &plan, device).map_err(|error| match error {
        spirant::Error::Capture { .. } | spirant::Error::Bank { .. } => error.into(),
        _ => Failure::BadInput(format!("{error}\n`--device none` plays without one.")),
    })?;
    let (subject, is_scene) = (String::from(arguments.subject().0), arguments.subject().1);
    if has_sources {
        tooling::watch_for(&mut player.engine, move |bank| {
            tooling::find_routine(bank, &subject, is_scene)
                .map_err(|_| format!("`{subject}` is playing, and the save does not have it"))
        })?;
    }
    if is_linked {
        let link = player.engine.link()?;
        let secret = if link.is_announced {
            String::new()
        } else {
            format!(", with the secret {}", link.secret)
        };
        say(format!("Studio can attach at {}{secret}.", link.address));
    }
    player.play(plan)
}

pub fn plan<'a>(bank: &Bank, arguments: &'a RunArguments) -> Outcome<Plan<'a>> {
    Plan::new(
        bank,
        arguments,
        SLACK_SECONDS * u64::from(arguments.rate) + u64::from(arguments.block),
    )
}

pub struct Player {
    engine: Engine,
    played: Consumer<[f32; 8]>,
    has_gap: Arc<AtomicBool>,
}

impl Player {
    pub fn open(bank: Bank, plan: &Plan, device: DeviceChoice) -> Result<Self, spirant::Error> {
        let mut settings = plan.settings();
        settings.device = device;
        let (mut tap, played) = RingBuffer::new(2 * plan.lookahead as usize);
        let has_gap = Arc::new(AtomicBool::new(false));
        let gap = has_gap.clone();
        let engine = tooling::open_tapped(bank, settings, move |frames| {
            gap.fetch_or(frames.iter().any(|&frame| tap.push(frame).is_err()), Relaxed);
        })?;
        Ok(Self { engine, played, has_gap })
    }

    pub fn has_device(&self) -> bool {
        self.engine.device().is_some()
    }

    pub fn play(mut self, plan: Plan) -> Outcome {
        let (engine, arguments) = (&mut self.engine, plan.arguments);
        let mut run = Run::begin(engine, plan, None)?;
        let place = engine
            .device()
            .map_or("with no sound device".into(), |device| format!("on {}", device.name));
        say(format!("Playing {place}. Ctrl-C stops it."));
        let mut view = LiveView::new(engine, arguments)?;
        let mut frames = Vec::new();
        while !run.is_over() && !run::is_interrupted() {
            std::thread::sleep(TICK);
            run.feed(engine)?;
            engine.update();
            // The audio first: the events that say where it ends are then sure to have come.
            frames.extend(
                std::iter::from_fn(|| self.played.pop().ok())
                    .flat_map(|frame| frame.into_iter().take(arguments.layout().channels())),
            );
            run.take_events(engine, Some(&view.bar()), |event| view.note(event))?;
            run.take_audio(&frames)?;
            run.flush()?;
            view.draw(engine, &frames);
            frames.clear();
        }
        drop(view);
        let summary = run.finish(engine)?;
        if self.has_gap.load(Relaxed) && arguments.files.out.is_some() {
            warn("the file could not be written as fast as it played, so it has a gap");
        }
        say(format!("Played {summary}."));
        summary.outcome()
    }
}
