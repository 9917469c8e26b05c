//! The editor's open files, and the project that each belongs to.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use lsp_types::{Location, Uri};
use spirant::tooling::{self, Analyser, Analysis, LoadedTakes, TakeLoad, WantedTakes};
use spirant_compiler::{Source, Span};

use crate::convert;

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

struct Project {
    root: PathBuf,
    analyser: Analyser,
    analysis: Analysis,
    /// The takes of the latest analysis, until a load of them is started.
    takes_to_load: Option<WantedTakes>,
}

/// An open file within its project.
pub struct OpenFile<'a> {
    pub path: PathBuf,
    pub analyser: &'a Analyser,
    pub analysis: &'a Analysis,
    /// The file's index among the sources of the analysis.
    pub file: u32,
}

impl OpenFile<'_> {
    pub fn source(&self) -> &Source {
        &self.analysis.text.sources[self.file as usize]
    }
}

impl Project {
    fn count_errors(&self, containing: &str) -> usize {
        self.analysis.errors().filter(|error| error.message.contains(containing)).count()
    }

    fn has_duplicate_names(&self) -> bool {
        self.count_errors("declared twice") > 0
    }

    fn has_unknown_names(&self) -> bool {
        self.count_errors("unknown") > 0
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

        let known = self.projects.values().find(|project| project.analysis.file(&path).is_some());
        let mut root = known.map(|project| project.root.clone());
        if root.is_none()
            && let Some(project) = self.find_project(&path)
        {
            root = Some(project.root.clone());
            self.projects.insert(project.root.clone(), project);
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
        }
    }

    pub fn close(&mut self, uri: &Uri) {
        self.documents.retain(|_, document| document.uri != *uri);
    }

    /// The text of every open file, by its path.
    pub fn drafts(&self) -> BTreeMap<PathBuf, String> {
        let documents = self.documents.iter();
        documents.map(|(path, document)| (path.clone(), document.text.clone())).collect()
    }

    /// Compiles a project in full, takes included.
    fn open_project(&self, root: &Path) -> Option<Project> {
        let mut analyser = Analyser::open(root).ok()?;
        let analysis = analyser.analyse(self.drafts());
        Some(Project { root: root.into(), analyser, analysis, takes_to_load: None })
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
        let Some(usual) = usual.filter(|project| project.analysis.file(script).is_some()) else {
            return self.open_project(script);
        };
        let better = if usual.has_duplicate_names() {
            let alone = self.open_project(script);
            alone.filter(|alone| !alone.has_unknown_names() && !alone.has_duplicate_names())
        } else if usual.has_unknown_names() {
            let above = folder.parent().filter(is_in_workspace);
            let wider = above.and_then(|above| self.open_project(above));
            wider.filter(|wider| wider.analysis.errors().count() < usual.analysis.errors().count())
        } else {
            None
        };
        Some(better.unwrap_or(usual))
    }

    /// Analyses the text of every project, and forgets those that no longer have an open file.
    pub fn analyse(&mut self) {
        let documents = &self.documents;
        self.projects.retain(|root, _| {
            documents.values().any(|document| document.project.as_ref() == Some(root))
        });

        let drafts = self.drafts();
        for project in self.projects.values_mut() {
            let (analysis, wanted) = project.analyser.analyse_text(drafts.clone());
            project.analysis = analysis;
            project.takes_to_load = Some(wanted);
        }
    }

    /// A project whose takes have not been looked at since it was analysed, and the job to do so.
    pub fn next_load(&mut self) -> Option<(PathBuf, TakeLoad)> {
        for project in self.projects.values_mut() {
            if let Some(wanted) = project.takes_to_load.take() {
                return Some((project.root.clone(), project.analyser.prepare_load(wanted)));
            }
        }
        None
    }

    /// Returns whether the project has to be analysed again.
    pub fn remember_takes(&mut self, root: &Path, takes: LoadedTakes) -> bool {
        let Some(project) = self.projects.get_mut(root) else { return false };
        project.analyser.remember(takes)
    }

    /// The root and the analysis of each project.
    pub fn analyses(&self) -> impl Iterator<Item = (&Path, &Analysis)> {
        self.projects.values().map(|project| (project.root.as_path(), &project.analysis))
    }

    pub fn open_files(&self) -> impl Iterator<Item = &Uri> {
        self.documents.values().map(|document| &document.uri)
    }

    pub fn first_open_file(&self, root: &Path) -> Option<&Uri> {
        let mut documents = self.documents.values();
        Some(&documents.find(|document| document.project.as_deref() == Some(root))?.uri)
    }

    pub fn open_file(&self, uri: &Uri) -> Option<OpenFile<'_>> {
        let path = convert::path(uri)?;
        let project = self.projects.get(self.documents.get(&path)?.project.as_ref()?)?;
        let file = project.analysis.file(&path)?;
        Some(OpenFile { path, analyser: &project.analyser, analysis: &project.analysis, file })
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
