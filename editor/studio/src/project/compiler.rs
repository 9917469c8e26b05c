//! Compiles the project on a thread of its own, one job at a time.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread;

use spirant::tooling::{Analyser, Analysis};

/// What the result of a job is for.
#[derive(Clone, Copy, PartialEq)]
pub enum Goal {
    /// The panels show its errors, names and curves.
    Show,
    /// The session plays its bank.
    Play,
}

struct Job {
    /// These texts are used instead of the files with these paths.
    unsaved: BTreeMap<PathBuf, String>,
    goal: Goal,
}

pub struct BackgroundCompiler {
    jobs: Sender<Job>,
    results: Receiver<(Goal, Analysis)>,
    is_busy: bool,
}

impl BackgroundCompiler {
    /// Starts the thread, which ends when the compiler is dropped.
    pub fn spawn(mut analyser: Analyser) -> Self {
        let (jobs, job_receiver) = mpsc::channel();
        let (result_sender, results) = mpsc::channel();
        thread::spawn(move || {
            for Job { unsaved, goal } in job_receiver {
                let analysis = analyser.analyse(unsaved);
                if result_sender.send((goal, analysis)).is_err() {
                    break;
                }
            }
        });
        Self { jobs, results, is_busy: false }
    }

    pub fn is_busy(&self) -> bool {
        self.is_busy
    }

    pub fn start(&mut self, unsaved: BTreeMap<PathBuf, String>, goal: Goal) {
        self.is_busy = self.jobs.send(Job { unsaved, goal }).is_ok();
    }

    /// Returns the result of the job, once it is finished.
    pub fn poll(&mut self) -> Option<(Goal, Analysis)> {
        let result = self.results.try_recv().ok()?;
        self.is_busy = false;
        Some(result)
    }
}
