//! Replays a capture on a thread, for its story.

use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, SyncSender, TryRecvError};
use std::time::{Duration, Instant};

use spirant::observation::{self, Report, Request};
use spirant::tooling::{Capture, Replay};
use spirant::{Bank, Name};
use spirant_timeline::Timeline;

/// Of each frame of the window.
const SHARE: Duration = Duration::from_millis(12);

pub struct Playback(Receiver<Result<Report, String>>);

impl Playback {
    pub fn start(path: PathBuf, bank: Bank, chosen: Name) -> Self {
        let (outbox, reports) = mpsc::sync_channel(512);
        std::thread::spawn(move || {
            replay(&path, bank, chosen, &outbox).map_err(|cause| _ = outbox.send(Err(cause)))
        });
        Self(reports)
    }

    /// False once it is over.
    pub fn step(&self, story: &mut Timeline, complaint: &mut Option<String>) -> bool {
        let began = Instant::now();
        while began.elapsed() < SHARE {
            match self.0.try_recv() {
                Ok(Ok(report)) => story.add_report(report),
                Ok(Err(cause)) => *complaint = Some(cause),
                Err(waiting) => return waiting == TryRecvError::Empty,
            }
        }
        true
    }
}

fn replay(
    path: &Path,
    bank: Bank,
    chosen: Name,
    outbox: &SyncSender<Result<Report, String>>,
) -> Result<(), String> {
    let capture = Capture::load(path)?;
    let mut replay = Replay::new(&capture, &[bank], true)?;
    observation::begin(&mut replay.engine, 1 << 16, false);
    _ = observation::apply(&mut replay.engine, Request::Select(chosen));
    let settings = capture.settings();
    let mut samples = vec![0.0; settings.layout.channels() * settings.rate as usize / 25];
    while !replay.is_finished() {
        replay.render(&mut samples);
        std::iter::from_fn(|| replay.next_event()).for_each(drop);
        outbox.send(Ok(observation::report(&mut replay.engine))).map_err(|_| String::new())?;
    }
    let broken = (!capture.is_complete).then(|| format!("`{}` breaks off here", capture.name));
    replay.warnings().chain(broken).next().map_or(Ok(()), Err)
}
