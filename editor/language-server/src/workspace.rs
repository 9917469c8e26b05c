//! The editor's open files, and the project that each belongs to.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use lsp_types::{Location, Uri};
use spirant::tooling::{self, Analysis, LoadedTakes, TakeLoad, Text};
use spirant_compiler::{Source, Span};

use crate::convert;
use crate::project::{Drafts, Project};

pub struct Workspace {
    /// The folders that the editor has open.
    roots: Vec<PathBuf>,
    /// The open files, by their canonical paths.
    documents: BTreeMap<PathBuf, Document>,
    /// The projects, by the path of their folder or of their one script.
    projects: BTreeMap<PathBuf, Project>,
}

struct Document {
    /// The URI as the editor spells it, which is how the editor expects to get it back.
    uri: Uri,
    text: String,
    /// The key of the file's project, if it has one.
    project: Option<PathBuf>,
}

/// An open file within its project.
pub struct OpenFile<'a> {
    pub path: PathBuf,
    pub project: &'a Project,
    pub analysis: &'a Analysis,
    /// The file's index among the sources of the analysis.
    pub file: u32,
}

/// An open file as an analysis saw it, for use on another thread.
#[derive(Clone)]
pub struct AnalysedFile {
    pub path: PathBuf,
    pub text: Arc<Text>,
    pub file: u32,
    /// Whether a newer analysis would take too long to wait for while the user types.
    pub is_slow: bool,
}

impl OpenFile<'_> {
    pub fn source(&self) -> &Source {
        &self.analysis.text.sources[self.file as usize]
    }

    pub fn to_analysed(&self) -> AnalysedFile {
        AnalysedFile {
            path: self.path.clone(),
            text: self.analysis.text.clone(),
            file: self.file,
            is_slow: self.project.is_slow(),
        }
    }
}

fn has_scripts(folder: &Path) -> bool {
    let Ok(entries) = folder.read_dir() else { return false };
    entries.flatten().any(|entry| {
        entry.path().extension().is_some_and(|extension| extension.eq_ignore_ascii_case("scr"))
    })
}

/// Writes out a module of the embedded library, so that an editor can open it.
fn library_file(source: &Source) -> Option<PathBuf> {
    let path = tooling::user_folder()?.join(env!("CARGO_PKG_VERSION")).join(&source.path);
    let is_up_to_date = std::fs::read(&path).is_ok_and(|bytes| bytes == source.text.as_bytes());
    if !is_up_to_date {
        std::fs::create_dir_all(path.parent()?).ok()?;
        std::fs::write(&path, &source.text).ok()?;
    }
    Some(path)
}

impl Workspace {
    pub fn new(roots: Vec<PathBuf>) -> Self {
        Self { roots, documents: BTreeMap::new(), projects: BTreeMap::new() }
    }

    pub fn open(&mut self, uri: Uri, text: String) {
        let Some(path) = convert::path(&uri) else { return };
        // The document comes first, because the search for its project reads its text.
        self.documents.insert(path.clone(), Document { uri, text, project: None });
        self.note_new_drafts();

        let known = self.projects.values().find(|project| project.analysis().file(&path).is_some());
        let mut root = known.map(|project| project.root().to_owned());
        if root.is_none()
            && let Some(project) = self.find_project(&path)
        {
            root = Some(project.root().into());
            self.projects.insert(project.root().into(), project);
        }
        if let Some(document) = self.documents.get_mut(&path) {
            document.project = root;
        }
    }

    pub fn change(&mut self, uri: &Uri, text: String) {
        if let Some(path) = convert::path(uri)
            && let Some(document) = self.documents.get_mut(&path)
        {
            document.text = text;
            self.note_new_drafts();
        }
    }

    pub fn close(&mut self, uri: &Uri) {
        self.documents.retain(|_, document| document.uri != *uri);
        self.note_new_drafts();
    }

    fn note_new_drafts(&mut self) {
        for project in self.projects.values_mut() {
            project.note_new_drafts();
        }
    }

    /// Notes that a file or folder has changed on disk. Returns whether that may matter.
    pub fn note_changed(&mut self, path: &Path) -> bool {
        let mut matters = false;
        for project in self.projects.values_mut() {
            matters |= project.note_changed(path);
        }
        matters
    }

    /// Has every file looked at again, for when changes may have gone unreported.
    pub fn distrust_disk(&mut self) {
        for project in self.projects.values_mut() {
            project.distrust_disk();
        }
    }

    /// The folders in which a change may matter to a project.
    pub fn folders(&self) -> BTreeSet<PathBuf> {
        self.projects.values().flat_map(Project::folders).cloned().collect()
    }

    pub fn drafts(&self) -> Drafts {
        let documents = self.documents.iter();
        documents.map(|(path, document)| (path.clone(), document.text.clone())).collect()
    }

    fn open_project(&self, root: &Path) -> Option<Project> {
        Project::open(root, self.drafts())
    }

    /// Guesses a script's project, since no file says where a project's root is.
    ///
    /// The usual root is the highest folder up to which every folder holds scripts. The script is
    /// taken alone if its neighbours declare the same names, and the folder above is taken if names
    /// are unknown and that folder has fewer errors.
    fn find_project(&self, script: &Path) -> Option<Project> {
        let is_in_workspace = |path: &&Path| self.roots.iter().any(|root| path.starts_with(root));
        let Some(own_folder) = script.parent().filter(is_in_workspace) else {
            return self.open_project(script);
        };
        let folders_above = own_folder.ancestors().skip(1);
        let folder = folders_above
            .take_while(|folder| is_in_workspace(folder) && has_scripts(folder))
            .last()
            .unwrap_or(own_folder);

        let usual = self.open_project(folder);
        let Some(usual) = usual.filter(|project| project.analysis().file(script).is_some()) else {
            return self.open_project(script);
        };
        let better = if usual.has_duplicate_names() {
            let alone = self.open_project(script);
            alone.filter(|alone| !alone.has_unknown_names() && !alone.has_duplicate_names())
        } else if usual.has_unknown_names() {
            let above = folder.parent().filter(is_in_workspace);
            let wider = above.and_then(|above| self.open_project(above));
            let errors = |project: &Project| project.analysis().errors().count();
            wider.filter(|wider| errors(wider) < errors(&usual))
        } else {
            None
        };
        Some(better.unwrap_or(usual))
    }

    /// Brings every project up to date, and forgets those that no longer have an open file.
    pub fn analyse(&mut self) {
        let documents = &self.documents;
        self.projects.retain(|root, _| {
            documents.values().any(|document| document.project.as_ref() == Some(root))
        });

        let drafts = self.drafts();
        for project in self.projects.values_mut() {
            project.analyse_if_stale(&drafts);
        }
    }

    /// A project with takes that are new or may have changed, and the job of loading them.
    pub fn next_load(&mut self) -> Option<(PathBuf, TakeLoad)> {
        let mut projects = self.projects.iter_mut();
        projects.find_map(|(root, project)| Some((root.clone(), project.next_load()?)))
    }

    /// Returns whether the project has to be analysed again.
    pub fn remember_takes(&mut self, root: &Path, takes: LoadedTakes) -> bool {
        let Some(project) = self.projects.get_mut(root) else { return false };
        project.remember_takes(takes)
    }

    /// The root and the analysis of each project.
    pub fn analyses(&self) -> impl Iterator<Item = (&Path, &Analysis)> {
        self.projects.values().map(|project| (project.root(), project.analysis()))
    }

    pub fn analysed_files(&self) -> BTreeMap<PathBuf, AnalysedFile> {
        let open = self.documents.values().filter_map(|document| self.open_file(&document.uri));
        open.map(|open| (open.path.clone(), open.to_analysed())).collect()
    }

    pub fn first_open_file(&self, root: &Path) -> Option<&Uri> {
        let mut documents = self.documents.values();
        Some(&documents.find(|document| document.project.as_deref() == Some(root))?.uri)
    }

    pub fn open_file(&self, uri: &Uri) -> Option<OpenFile<'_>> {
        let path = convert::path(uri)?;
        let project = self.projects.get(self.documents.get(&path)?.project.as_ref()?)?;
        let analysis = project.analysis();
        let file = analysis.file(&path)?;
        Some(OpenFile { path, project, analysis, file })
    }

    pub fn location(&self, analysis: &Analysis, span: Span) -> Option<Location> {
        let source = &analysis.text.sources[span.file as usize];
        let path = match &analysis.paths[span.file as usize] {
            Some(path) => path.clone(),
            None => library_file(source)?,
        };
        let uri = match self.documents.get(&path) {
            Some(document) => document.uri.clone(),
            None => convert::uri(&path)?,
        };
        Some(Location::new(uri, convert::range(source, span)))
    }
}
