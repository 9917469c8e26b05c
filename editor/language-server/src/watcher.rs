//! Watches the folders that the projects read, except those that the editor watches for us.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::Duration;

use notify::{
    Config, Event, EventKindMask, PollWatcher, RecommendedWatcher, RecursiveMode, Watcher as _,
};

/// How often a folder is looked at if the system cannot watch it, as when it is out of watches.
const POLL_INTERVAL: Duration = Duration::from_secs(2);

pub struct Watcher {
    watched_by_editor: Vec<PathBuf>,
    watched: BTreeSet<PathBuf>,
    system: Option<RecommendedWatcher>,
    poller: Option<PollWatcher>,
}

impl Watcher {
    /// `on_change` is given the paths that have changed, or none if the system has lost count.
    pub fn new(
        watched_by_editor: Vec<PathBuf>,
        on_change: impl Fn(Vec<PathBuf>) + Clone + Send + 'static,
    ) -> Self {
        let handler = move |event: notify::Result<Event>| match event {
            Ok(event) if event.need_rescan() => on_change(Vec::new()),
            Ok(event) if !event.paths.is_empty() => on_change(event.paths),
            _ => {}
        };
        // The default mask includes opens, with which each analysis would cause the next.
        let config = Config::default().with_event_kinds(EventKindMask::CORE);
        Self {
            watched_by_editor,
            watched: BTreeSet::new(),
            system: RecommendedWatcher::new(handler.clone(), config.clone()).ok(),
            poller: PollWatcher::new(handler, config.with_poll_interval(POLL_INTERVAL)).ok(),
        }
    }

    pub fn leave_nothing_to_editor(&mut self) {
        self.watched_by_editor.clear();
    }

    /// Drops the watch of a folder that may have been replaced by another of its name, so that
    /// [`Self::watch_only`] watches the new one. Returns whether there was such a watch.
    pub fn forget(&mut self, path: &Path) -> bool {
        let below = self.watched.range(PathBuf::from(path)..);
        let gone: Vec<_> = below.take_while(|folder| folder.starts_with(path)).cloned().collect();
        for folder in &gone {
            self.unwatch(folder);
        }
        !gone.is_empty()
    }

    /// Watches these folders, without their subfolders. Returns those that were not yet watched.
    pub fn watch_only(&mut self, mut folders: BTreeSet<PathBuf>) -> Vec<PathBuf> {
        folders
            .retain(|folder| !self.watched_by_editor.iter().any(|root| folder.starts_with(root)));
        for folder in &self.watched - &folders {
            self.unwatch(&folder);
        }

        let new: Vec<PathBuf> = folders.difference(&self.watched).cloned().collect();
        for folder in &new {
            let mode = RecursiveMode::NonRecursive;
            let watch = self.system.as_mut().and_then(|system| system.watch(folder, mode).ok());
            if let (None, Some(poller)) = (watch, &mut self.poller) {
                _ = poller.watch(folder, mode);
            }
        }
        self.watched = folders;
        new
    }

    fn unwatch(&mut self, folder: &Path) {
        self.watched.remove(folder);
        let removed = self.system.as_mut().and_then(|system| system.unwatch(folder).ok());
        if let (None, Some(poller)) = (removed, &mut self.poller) {
            _ = poller.unwatch(folder);
        }
    }
}
