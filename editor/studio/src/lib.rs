//! Spirant Studio. Internal: run `spirant-studio`.
//!
//! The text is the only source of truth: `project` holds and compiles it, `session` plays it and gathers what happens, and
//! `panels` shows both. Alone, Studio attaches to an engine of its own, so both ways are one path.

mod curve_text;
mod document;
mod draft;
mod games;
mod panels;
mod project;
mod rehearsal;
mod session;
mod trials;

use std::path::{Path, PathBuf};
use std::time::Duration;

use project::Project;
use session::Session;

#[derive(Clone)]
pub struct Options {
    /// Where unsaved text is kept, and games announce themselves.
    pub home: Option<PathBuf>,
    /// Whether to keep off the sound device.
    pub is_silent: bool,
}

pub struct Studio {
    options: Options,
    project: Option<Project>,
    session: Session,
    games: games::Games,
    view: panels::View,
}

impl Studio {
    pub fn new(options: Options) -> Self {
        Self {
            session: Session::new(options.is_silent),
            options,
            project: None,
            games: games::Games::default(),
            view: panels::View::default(),
        }
    }

    /// A project, or a capture of the one that is open.
    pub fn open(&mut self, path: &Path) {
        if path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("capture")) {
            return self.session.open_capture(path);
        }
        let drafts = self.options.home.as_ref().map(|home| home.join("drafts"));
        match self.keep_drafts().and_then(|()| Project::open(path, drafts)) {
            Ok(project) => {
                // The old one goes first, and lets go of its drafts, since this may be the same.
                self.project.insert(project).recover();
                self.view = panels::View::default();
                self.session.forget_project();
            }
            Err(cause) => self.session.complain(cause),
        }
    }

    fn keep_drafts(&mut self) -> Result<(), String> {
        self.project.iter_mut().try_for_each(Project::keep_drafts)
    }

    /// All that is not drawing. It goes on while the window is hidden.
    pub fn step(&mut self) {
        while let Some(version) = self.project.as_mut().and_then(Project::step) {
            match version {
                Ok(bank) => self.session.play(bank),
                Err(cause) => self.session.complain(cause),
            }
        }
        self.session.step();
        self.follow_games();
    }

    /// Until the next step.
    pub fn rest(&self) -> Duration {
        Duration::from_millis(if self.project.is_some() { 25 } else { 250 })
    }
}
