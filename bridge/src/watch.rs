//! The thread that watches sources and compiles what is saved.
//!
//! The system's events are only hints of when to look. What was saved is told from the files' contents.

mod project;

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use notify::event::{AccessKind, ModifyKind};
use notify::{EventKind, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher as _};
use spirant_vm::link::UnitId;

use crate::bank::footprint::Stamp;
use crate::{Bank, BankError};
use project::Project;

/// For where the system gives no events, as on a network drive.
const POLL: Duration = Duration::from_secs(1);
/// How long a file that is open for writing is waited for, after its latest write.
const PATIENCE: Duration = Duration::from_secs(2);

/// Says why a bank that compiles is still no good as the main one.
pub(crate) type Demand = Box<dyn Fn(&Bank) -> Result<(), String> + Send>;
type Save = (UnitId, Result<Bank, BankError>);

pub(crate) struct Watcher {
    messages: Sender<Message>,
    saves: Receiver<Save>,
}

enum Message {
    Follow(UnitId, Option<Bank>),
    Hint(notify::Event),
    Stop,
}

pub(crate) fn is_on_disk(bank: &Bank) -> bool {
    bank.footprint().is_some_and(|footprint| !footprint.files.is_empty())
}

impl Watcher {
    pub fn start(demand: Demand) -> std::io::Result<Self> {
        let ((messages, inbox), (outbox, saves)) = (mpsc::channel(), mpsc::sync_channel(1));
        let hints = messages.clone();
        let hint = move |event: notify::Result<_>| {
            event.into_iter().for_each(|event| _ = hints.send(Message::Hint(event)))
        };
        let kinds = notify::Config::default()
            .with_event_kinds(EventKindMask::CORE | EventKindMask::ACCESS_CLOSE);
        let vigil = Vigil {
            notifier: RecommendedWatcher::new(hint, kinds).ok(),
            watched: HashMap::new(),
            projects: BTreeMap::new(),
            open_files: HashMap::new(),
            inbox,
            demand,
        };
        std::thread::Builder::new()
            .name("spirant watch".into())
            .spawn(move || vigil.keep(&outbox))?;
        Ok(Self { messages, saves })
    }

    /// Without a bank, the unit is forgotten.
    pub fn follow(&self, unit: UnitId, bank: Option<Bank>) {
        _ = self.messages.send(Message::Follow(unit, bank));
    }

    pub fn next_save(&self) -> Option<Save> {
        self.saves.try_recv().ok()
    }
}

impl Drop for Watcher {
    /// The thread is not joined: it may be in the middle of a long take.
    fn drop(&mut self) {
        _ = self.messages.send(Message::Stop);
    }
}

struct Vigil {
    notifier: Option<RecommendedWatcher>,
    watched: HashMap<PathBuf, Option<Stamp>>,
    projects: BTreeMap<UnitId, Project>,
    /// Written to and not yet closed, each with the time of its latest write. Only Linux tells.
    open_files: HashMap<PathBuf, Instant>,
    inbox: Receiver<Message>,
    demand: Demand,
}

impl Vigil {
    /// Until the engine is gone.
    fn keep(mut self, outbox: &mpsc::SyncSender<Save>) -> Option<()> {
        let mut poll = Instant::now() + POLL;
        loop {
            self.read_messages(
                self.projects.values().filter_map(Project::next_turn).fold(poll, Instant::min),
            )?;
            if poll <= Instant::now() {
                self.projects.values_mut().for_each(Project::poll);
                self.open_files.retain(|_, written| written.elapsed() < PATIENCE);
                poll = Instant::now() + POLL;
            }
            for unit in Vec::from_iter(self.projects.keys().copied()) {
                let no_demand: Demand = Box::new(|_| Ok(()));
                let demand = if unit == crate::engine::MAIN { &self.demand } else { &no_demand };
                if self
                    .projects
                    .get_mut(&unit)
                    .is_some_and(|project| project.compile_if_due(demand))
                {
                    self.watch_folders();
                    self.read_messages(Instant::now())?;
                }
                let is_open = |path: &Path| {
                    self.open_files.get(path).is_some_and(|written| written.elapsed() < PATIENCE)
                };
                if let Some(save) =
                    self.projects.get_mut(&unit).and_then(|project| project.settled_save(is_open))
                {
                    outbox.send((unit, save)).ok()?;
                }
            }
        }
    }

    /// Waits for one until `latest`, and takes all that are there.
    fn read_messages(&mut self, mut latest: Instant) -> Option<()> {
        loop {
            match self.inbox.recv_timeout(latest.saturating_duration_since(Instant::now())) {
                Err(RecvTimeoutError::Timeout) => return Some(()),
                Err(RecvTimeoutError::Disconnected) | Ok(Message::Stop) => return None,
                Ok(Message::Hint(event)) => self.take_hint(&event),
                Ok(Message::Follow(unit, bank)) => {
                    self.projects.remove(&unit);
                    self.projects
                        .extend(bank.filter(is_on_disk).map(|bank| (unit, Project::new(bank))));
                    self.watch_folders();
                }
            }
            latest = Instant::now();
        }
    }

    fn take_hint(&mut self, event: &notify::Event) {
        let is_write =
            matches!(event.kind, EventKind::Modify(ModifyKind::Data(_) | ModifyKind::Any));
        let is_over = matches!(
            event.kind,
            EventKind::Access(AccessKind::Close(_))
                | EventKind::Remove(_)
                | EventKind::Modify(ModifyKind::Name(_))
        );
        for path in &event.paths {
            if is_write && cfg!(target_os = "linux") {
                self.open_files.insert(path.clone(), Instant::now());
            } else if is_over {
                self.open_files.remove(path);
            }
            self.projects.values_mut().for_each(|project| project.take_hint(path, is_write));
        }
    }

    /// Folders, since an editor that saves by renaming would take a file's watch away with it.
    fn watch_folders(&mut self) {
        let Some(notifier) = &mut self.notifier else { return };
        let wanted: HashMap<PathBuf, Option<Stamp>> =
            self.projects.values().flat_map(Project::folders).collect();
        self.watched
            .keys()
            .filter(|folder| !wanted.contains_key(*folder))
            .for_each(|folder| _ = notifier.unwatch(folder));
        // One that has changed may be another of the same name.
        for (folder, _) in
            wanted.iter().filter(|&(folder, stamp)| self.watched.get(folder) != Some(stamp))
        {
            _ = notifier.watch(folder, RecursiveMode::NonRecursive);
        }
        self.watched = wanted;
    }
}
