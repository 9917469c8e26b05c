//! Runs a project's tests on a thread, as `spirant test` does.

use std::collections::HashMap;
use std::sync::mpsc::{self, Receiver};

use spirant::tooling::{Coverage, run_test};
use spirant::{Bank, Place, TestInfo};

pub enum Verdict {
    Running,
    Passed,
    Failed(String, Option<Place>),
}

#[derive(Default)]
pub struct Trials {
    /// By file and name.
    verdicts: HashMap<(String, String), Verdict>,
    running: Vec<Receiver<(TestInfo, Verdict)>>,
}

fn key(test: &TestInfo) -> (String, String) {
    (test.place.file.to_string(), test.name.clone())
}

impl Trials {
    pub fn run(&mut self, bank: &Bank, tests: Vec<TestInfo>) {
        let ((outbox, results), mut coverage) = (mpsc::channel(), Coverage::new(bank));
        self.verdicts.extend(tests.iter().map(|test| (key(test), Verdict::Running)));
        self.running.push(results);
        std::thread::spawn(move || {
            tests.into_iter().try_for_each(|test| {
                let verdict = match run_test(&test, 0, 3600.0, &mut coverage) {
                    Ok(None) => Verdict::Passed,
                    Ok(Some(problem)) => Verdict::Failed(problem.message, problem.place),
                    Err(error) => Verdict::Failed(error.to_string(), None),
                };
                outbox.send((test, verdict)).map_err(drop)
            })
        });
    }

    pub fn step(&mut self) {
        self.verdicts.extend(
            self.running
                .iter()
                .flat_map(Receiver::try_iter)
                .map(|(test, verdict)| (key(&test), verdict)),
        );
        if !self.verdicts.values().any(|verdict| matches!(verdict, Verdict::Running)) {
            self.running.clear();
        }
    }

    pub fn verdict(&self, test: &TestInfo) -> Option<&Verdict> {
        self.verdicts.get(&key(test))
    }
}
