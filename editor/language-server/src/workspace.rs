//! The editor's open files, and the project that each belongs to.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use spirant::tooling::{self, Analyser, Analysis};

use crate::places;

#[derive(Default)]
pub struct Workspace {
    /// The editor's folders.
    pub roots: Vec<PathBuf>,
    pub documents: BTreeMap<PathBuf, Document>,
    /// By their folder or their one script.
    pub projects: BTreeMap<PathBuf, Project>,
}

pub struct Document {
    /// As the editor spells it.
    pub uri: String,
    pub text: String,
    pub project: PathBuf,
}

pub struct Project {
    pub analyser: Analyser,
    pub analysis: Analysis,
}

fn has_scripts(folder: &Path) -> bool {
    folder.read_dir().into_iter().flatten().flatten().any(|entry| {
        entry.path().extension().is_some_and(|ending| ending.eq_ignore_ascii_case("scr"))
    })
}

impl Workspace {
    pub fn drafts(&self) -> BTreeMap<PathBuf, String> {
        self.documents
            .iter()
            .map(|(path, document)| (path.clone(), document.text.clone()))
            .collect()
    }

    pub fn open(&mut self, path: PathBuf, uri: String, text: String) {
        self.documents.insert(path.clone(), Document { uri, text, project: PathBuf::new() });
        let known = self
            .projects
            .iter()
            .find(|(_, project)| project.analysis.file(&path).is_some())
            .map(|(root, _)| root.clone());
        let project = known.or_else(|| {
            self.find_project(&path)
                .map(|(root, project)| (root.clone(), self.projects.insert(root, project)).0)
        });
        self.documents
            .entry(path)
            .and_modify(|document| document.project = project.unwrap_or_default());
    }

    /// The highest folder of an unbroken line that all hold scripts. The one above it is taken if that has fewer errors, and
    /// the script alone if its neighbours declare the same names.
    fn find_project(&self, script: &Path) -> Option<(PathBuf, Project)> {
        let load = |root: &Path| {
            let mut analyser = Analyser::open(root).ok()?;
            Some((
                PathBuf::from(root),
                Project { analysis: analyser.analyse(self.drafts()), analyser },
            ))
        };
        let is_inside = |folder: &&Path| self.roots.iter().any(|root| folder.starts_with(root));
        let Some(own) = script.parent().filter(is_inside) else { return load(script) };
        let folder = own
            .ancestors()
            .skip(1)
            .take_while(|folder| is_inside(folder) && has_scripts(folder))
            .last()
            .unwrap_or(own);
        let errors = |(_, project): &(PathBuf, Project), words: &str| {
            project.analysis.errors().filter(|error| error.message.contains(words)).count()
        };
        let usual = load(folder).filter(|(_, project)| project.analysis.file(script).is_some());
        let other = match &usual {
            Some(usual) if errors(usual, "declared twice") > 0 => load(script)
                .filter(|alone| errors(alone, "unknown") + errors(alone, "declared twice") == 0),
            Some(usual) if errors(usual, "unknown") > 0 => folder
                .parent()
                .filter(is_inside)
                .and_then(load)
                .filter(|wider| errors(wider, "") < errors(usual, "")),
            Some(_) => None,
            None => load(script),
        };
        other.or(usual)
    }

    /// Those that have no open file are forgotten.
    pub fn analyse(&mut self) {
        let drafts = self.drafts();
        self.projects
            .retain(|root, _| self.documents.values().any(|document| document.project == *root));
        self.projects
            .values_mut()
            .for_each(|project| project.analysis = project.analyser.analyse(drafts.clone()));
    }

    /// With its number there.
    pub fn project_of(&self, path: &Path) -> Option<(&Analysis, u32)> {
        let analysis = &self.projects.get(&self.documents.get(path)?.project)?.analysis;
        Some((analysis, analysis.file(path)?))
    }

    /// A module of the library is written out, so that an editor can open it.
    pub fn uri(&self, analysis: &Analysis, file: u32) -> Option<String> {
        let source = &analysis.text.sources[file as usize];
        let path = analysis.paths[file as usize].clone().or_else(|| {
            let path = tooling::user_folder()?.join(env!("CARGO_PKG_VERSION")).join(&source.path);
            let is_there = std::fs::read(&path).is_ok_and(|known| known == source.text.as_bytes());
            (is_there
                || std::fs::create_dir_all(path.parent()?)
                    .and_then(|()| std::fs::write(&path, &source.text))
                    .is_ok())
            .then_some(path)
        })?;
        Some(
            self.documents
                .get(&path)
                .map_or_else(|| places::uri(&path), |document| document.uri.clone()),
        )
    }
}
