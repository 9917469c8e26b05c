//! One project: its latest analysis, and what has to be done to bring that up to date.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::hash::{BuildHasher, RandomState};
use std::path::{Path, PathBuf};

use spirant::tooling::{self, Analyser, Analysis, LoadedTakes, TakeLoad, WantedTakes};

/// The extensions of scripts, tables, cue tracks and label files.
const TEXT_EXTENSIONS: [&str; 6] = ["scr", "csv", "tsv", "srt", "vtt", "txt"];
/// A project with less text and fewer takes than this is analysed in a few milliseconds.
const SMALL_PROJECT_BYTES: usize = 64 << 10;
const SMALL_PROJECT_TAKES: usize = 500;

/// The text of every open file, by its canonical path.
pub type Drafts = BTreeMap<PathBuf, String>;

pub struct Project {
    /// The project's folder, or its one script.
    root: PathBuf,
    analyser: Analyser,
    analysis: Analysis,
    is_stale: bool,
    is_slow: bool,
    /// The canonical path of each folder that the analysis depends on.
    folders: BTreeSet<PathBuf>,
    /// Where each folder that was listed really is, since asking the system again would be slow.
    canonical_folders: HashMap<PathBuf, PathBuf>,
    /// The takes of the latest analysis, until it is decided whether to load them.
    wanted_takes: Option<WantedTakes>,
    /// A hash for each take of the latest load, unless audio may have changed on disk since.
    checked_takes: HashSet<u64>,
    hasher: RandomState,
}

impl Project {
    /// Analyses a project's text. Its takes are left for [`Self::next_load`].
    pub fn open(root: &Path, drafts: Drafts) -> Option<Self> {
        let analyser = Analyser::open(root).ok()?;
        let (analysis, wanted) = analyser.analyse_text(drafts);
        let mut canonical_folders = HashMap::new();
        Some(Self {
            root: root.into(),
            analyser,
            is_stale: false,
            is_slow: is_slow(&analysis, &wanted),
            folders: folders_of(&analysis, &wanted, &mut canonical_folders),
            canonical_folders,
            analysis,
            wanted_takes: Some(wanted),
            checked_takes: HashSet::new(),
            hasher: RandomState::new(),
        })
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn analysis(&self) -> &Analysis {
        &self.analysis
    }

    /// Whether an analysis takes long enough for the user to notice.
    pub fn is_slow(&self) -> bool {
        self.is_slow
    }

    pub fn folders(&self) -> &BTreeSet<PathBuf> {
        &self.folders
    }

    pub fn note_new_drafts(&mut self) {
        self.is_stale = true;
    }

    /// Notes that a file or folder has changed on disk. Returns whether that may matter.
    pub fn note_changed(&mut self, path: &Path) -> bool {
        if !path.ancestors().any(|folder| self.folders.contains(folder)) {
            return false;
        }
        let has_extension =
            |known: &&str| path.extension().is_some_and(|own| own.eq_ignore_ascii_case(known));
        if self.is_folder_of_its_own(path) {
            self.canonical_folders.clear();
            self.checked_takes.clear();
        } else if tooling::is_audio(path) {
            self.checked_takes.clear();
        } else if !TEXT_EXTENSIONS.iter().any(has_extension) && self.analysis.file(path).is_none() {
            return false;
        }
        self.is_stale = true;
        true
    }

    /// Whether a path is a folder that the analysis has read, or a new one that the next may read.
    fn is_folder_of_its_own(&self, path: &Path) -> bool {
        let is_hidden = path.file_name().is_some_and(|name| name.as_encoded_bytes()[0] == b'.');
        let is_in_known_folder = path.parent().is_some_and(|parent| self.folders.contains(parent));
        self.folders.contains(path) || (is_in_known_folder && !is_hidden && path.is_dir())
    }

    /// Has every file looked at again, for when changes may have gone unreported.
    pub fn distrust_disk(&mut self) {
        self.canonical_folders.clear();
        self.checked_takes.clear();
        self.is_stale = true;
    }

    pub fn analyse_if_stale(&mut self, drafts: &Drafts) {
        if !self.is_stale {
            return;
        }
        let (analysis, wanted) = self.analyser.analyse_text(drafts.clone());
        self.is_stale = false;
        self.is_slow = is_slow(&analysis, &wanted);
        self.folders = folders_of(&analysis, &wanted, &mut self.canonical_folders);
        self.analysis = analysis;
        self.wanted_takes = Some(wanted);
    }

    /// Analyses other texts, and leaves the project's own analysis as it is.
    pub fn try_drafts(&self, drafts: Drafts) -> Analysis {
        self.analyser.analyse_text(drafts).0
    }

    /// The job of bringing the takes up to date, if any is new or may have changed.
    pub fn next_load(&mut self) -> Option<TakeLoad> {
        let wanted = self.wanted_takes.take()?;
        let takes: HashSet<u64> = wanted.keys().map(|key| self.hasher.hash_one(key)).collect();
        if takes.is_subset(&self.checked_takes) {
            return None;
        }
        self.checked_takes = takes;
        Some(self.analyser.prepare_load(wanted))
    }

    /// Returns whether the project has to be analysed again.
    pub fn remember_takes(&mut self, takes: LoadedTakes) -> bool {
        self.is_stale |= self.analyser.remember(takes);
        self.is_stale
    }

    pub fn has_duplicate_names(&self) -> bool {
        self.has_error("declared twice")
    }

    pub fn has_unknown_names(&self) -> bool {
        self.has_error("unknown")
    }

    fn has_error(&self, containing: &str) -> bool {
        self.analysis.errors().any(|error| error.message.contains(containing))
    }
}

fn is_slow(analysis: &Analysis, wanted: &WantedTakes) -> bool {
    let own_sources = analysis.text.sources.iter().filter(|source| !source.is_embedded);
    let bytes: usize = own_sources.map(|source| source.text.len()).sum();
    bytes >= SMALL_PROJECT_BYTES || wanted.keys().nth(SMALL_PROJECT_TAKES).is_some()
}

/// The folders that were listed, and those that sources really lie in, which a link may hide.
fn folders_of(
    analysis: &Analysis,
    wanted: &WantedTakes,
    canonical: &mut HashMap<PathBuf, PathBuf>,
) -> BTreeSet<PathBuf> {
    let mut folders: HashSet<&Path> =
        analysis.paths.iter().flatten().filter_map(|path| path.parent()).collect();
    for listed in wanted.folders() {
        if !canonical.contains_key(listed)
            && let Ok(real) = listed.canonicalize()
        {
            canonical.insert(listed.into(), real);
        }
    }
    folders.extend(wanted.folders().filter_map(|listed| Some(canonical.get(listed)?.as_path())));
    folders.into_iter().map(PathBuf::from).collect()
}
