//! Replays a capture on a thread of its own, to get the capture's timeline.

use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, SyncSender, TryRecvError};
use std::thread;

use spirant::observation::{self, Report, Request};
use spirant::tooling::{Capture, Replay};
use spirant::{Bank, Name};

const REPORTS_PER_SECOND: usize = 25;
/// The replay waits when it is this many reports ahead of the window.
const QUEUED_REPORTS: usize = 512;
const TRACE_EVENTS_PER_REPORT: usize = 1 << 16;

pub enum Progress {
    Report(Report),
    /// The replay has failed, or has ended with a warning.
    Problem(String),
    /// The next report is not ready yet.
    Pending,
    Finished,
}

pub struct CaptureReplay {
    progress: Receiver<Progress>,
}

impl CaptureReplay {
    /// In a large world, only `selected_emitter` is traced.
    pub fn start(path: PathBuf, bank: Bank, selected_emitter: Name) -> Self {
        let (sender, progress) = mpsc::sync_channel(QUEUED_REPORTS);
        thread::spawn(move || {
            if let Err(message) = replay(&path, bank, selected_emitter, &sender) {
                _ = sender.send(Progress::Problem(message));
            }
        });
        Self { progress }
    }

    pub fn poll(&self) -> Progress {
        match self.progress.try_recv() {
            Ok(progress) => progress,
            Err(TryRecvError::Empty) => Progress::Pending,
            Err(TryRecvError::Disconnected) => Progress::Finished,
        }
    }
}

fn replay(
    path: &Path,
    bank: Bank,
    selected_emitter: Name,
    sender: &SyncSender<Progress>,
) -> Result<(), String> {
    let capture = Capture::load(path)?;
    let mut replay = Replay::new(&capture, &[bank], true)?;
    observation::begin(&mut replay.engine, TRACE_EVENTS_PER_REPORT, false);
    _ = observation::apply(&mut replay.engine, Request::Select(selected_emitter));

    let settings = capture.settings();
    let samples_per_second = settings.layout.channels() * settings.rate as usize;
    let mut samples = vec![0.0; samples_per_second / REPORTS_PER_SECOND];
    while !replay.is_finished() {
        replay.render(&mut samples);
        // The game's events are discarded, since the report has a copy of each.
        while replay.next_event().is_some() {}

        let report = observation::report(&mut replay.engine);
        if sender.send(Progress::Report(report)).is_err() {
            // The session has moved on to something else.
            return Ok(());
        }
    }

    if let Some(warning) = replay.warnings().next() {
        return Err(warning);
    }
    if !capture.is_complete {
        return Err(format!("`{}` breaks off here", capture.name));
    }
    Ok(())
}
