//! One project: its latest analysis, and what has to be done to bring that up to date.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

use spirant::tooling::{self, Analyser, Analysis, LoadedTakes, TakeLoad};

/// The extensions of scripts, tables, cue tracks and label files.
const TEXT_EXTENSIONS: [&str; 6] = ["scr", "csv", "tsv", "srt", "vtt", "txt"];
/// A project with less text and fewer files than this is analysed in a few milliseconds.
const SMALL_PROJECT_BYTES: usize = 64 << 10;
const SMALL_PROJECT_FILES: usize = 500;

/// The text of every open file, by its canonical path.
pub type Drafts = BTreeMap<PathBuf, String>;

pub struct Project {
    /// The project's folder, or its one script.
    root: PathBuf,
    /// A rename tries its result out while it holds the project.
    analyser: RefCell<Analyser>,
    analysis: Analysis,
    is_stale: bool,
    is_slow: bool,
    /// The canonical path of each folder that the analysis depends on.
    folders: BTreeSet<PathBuf>,
    /// Where each folder that was listed really is, since asking the system again would be slow.
    canonical_folders: HashMap<PathBuf, PathBuf>,
    /// Whether the takes of the latest analysis have yet to be looked at.
    may_need_load: bool,
}

impl Project {
    /// Analyses a project's text. Its takes are left for [`Self::next_load`].
    pub fn open(root: &Path, drafts: Drafts) -> Option<Self> {
        let mut analyser = Analyser::open_for_text(root).ok()?;
        let analysis = analyser.analyse_text(drafts);
        let mut canonical_folders = HashMap::new();
        Some(Self {
            root: root.into(),
            is_stale: false,
            is_slow: is_slow(&analysis, &analyser),
            folders: folders_of(&analysis, &analyser.folders(), &mut canonical_folders),
            canonical_folders,
            analysis,
            analyser: analyser.into(),
            may_need_load: true,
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
        let is_source = tooling::is_audio(path) || TEXT_EXTENSIONS.iter().any(has_extension);
        if self.is_folder_of_its_own(path) {
            self.canonical_folders.clear();
        } else if !is_source && self.analysis.file(path).is_none() {
            return false;
        }
        self.analyser.get_mut().note_changed(path);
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
        self.analyser.get_mut().distrust_disk();
        self.is_stale = true;
    }

    pub fn analyse_if_stale(&mut self, drafts: &Drafts) {
        if !self.is_stale {
            return;
        }
        let analysis = self.analyser.get_mut().analyse_text(drafts.clone());
        self.is_stale = false;
        self.is_slow = is_slow(&analysis, self.analyser.get_mut());
        self.folders =
            folders_of(&analysis, &self.analyser.get_mut().folders(), &mut self.canonical_folders);
        self.analysis = analysis;
        self.may_need_load = true;
    }

    /// Analyses other texts, and leaves the project's own analysis as it is.
    pub fn try_drafts(&self, drafts: Drafts) -> Analysis {
        self.analyser.borrow_mut().analyse_text(drafts)
    }

    /// The job of bringing the takes up to date, if any is new or may have changed.
    pub fn next_load(&mut self) -> Option<TakeLoad> {
        std::mem::take(&mut self.may_need_load)
            .then(|| self.analyser.get_mut().next_load())
            .flatten()
    }

    /// Returns whether the project has to be analysed again.
    pub fn remember_takes(&mut self, takes: LoadedTakes) -> bool {
        self.is_stale |= self.analyser.get_mut().remember(takes);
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

fn is_slow(analysis: &Analysis, analyser: &Analyser) -> bool {
    let own_sources = analysis.text.sources.iter().filter(|source| !source.is_embedded);
    let bytes: usize = own_sources.map(|source| source.text.len()).sum();
    bytes >= SMALL_PROJECT_BYTES || analyser.path_count() > SMALL_PROJECT_FILES
}

/// The folders that were listed, and those that sources really lie in, which a link may hide.
fn folders_of(
    analysis: &Analysis,
    listed: &[PathBuf],
    canonical: &mut HashMap<PathBuf, PathBuf>,
) -> BTreeSet<PathBuf> {
    let mut folders: HashSet<&Path> =
        analysis.paths.iter().flatten().filter_map(|path| path.parent()).collect();
    for listed in listed {
        if !canonical.contains_key(listed)
            && let Ok(real) = listed.canonicalize()
        {
            canonical.insert(listed.into(), real);
        }
    }
    folders.extend(listed.iter().filter_map(|listed| Some(canonical.get(listed)?.as_path())));
    folders.into_iter().map(PathBuf::from).collect()
}
