//! Finds, reads and parses the scripts of a project, and the library's modules that they use.

use std::collections::HashSet;

use spirant_vm::program::Role;
use spirant_vm::suggest::nearest_or_all;

use crate::diagnostic::Diagnostic;
use crate::files::{Files, Root, Text};
use crate::localise::Localisation;
use crate::paths::Finder;
use crate::source::{Source, Span};
use crate::syntax::ast::{Declaration, DeclarationKind, Word};
use crate::syntax::parse;

pub type ModuleId = usize;

/// The namespace of all scripts that are not the library's.
pub const OWN: ModuleId = 0;

#[derive(Default)]
pub struct Project {
    pub sources: Vec<Source>,
    pub declarations: Vec<Declaration>,
    pub modules: Vec<Module>,
    /// For each source.
    pub homes: Vec<ModuleId>,
    /// Names in text that could not be parsed. It may have declared them, so they are not called unknown.
    pub lost_names: HashSet<String>,
    /// Whether a script could not be read, and so any name may be missing.
    pub is_partial: bool,
    pub localisation: Localisation,
}

#[derive(Default)]
pub struct Module {
    pub name: String,
    pub uses: Vec<ModuleId>,
}

struct Gathering<'a> {
    project: Project,
    finder: Finder<'a>,
    diagnostics: &'a mut Vec<Diagnostic>,
}

pub fn gather(files: &mut dyn Files, root: &Root, diagnostics: &mut Vec<Diagnostic>) -> Project {
    let project = Project { modules: vec![Module::default()], ..Project::default() };
    let mut gathering = Gathering { project, finder: Finder::new(files), diagnostics };
    gathering.read_scripts(root);
    // Last, so that a module among the scripts takes the place of the embedded one.
    gathering.read_library();
    gathering.read_strings();
    gathering.project
}

/// The source of a file that is to have the index `file`.
fn read(
    path: &str,
    file: u32,
    named_at: Option<Span>,
    finder: &mut Finder,
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<Source> {
    let shown = finder.files.shown_path(path);
    let cause = match finder.files.read_text(path) {
        Ok(Text { text, guess }) => {
            let source = Source::new(path.into(), shown.clone(), &text);
            diagnostics.extend(guess.map(|(line, guess)| {
                Diagnostic::warning(source.line_span(file, line), format!("`{shown}` {guess}"))
            }));
            return Some(source);
        }
        Err(cause) => cause,
    };
    diagnostics.push(Diagnostic::error(named_at, format!("`{shown}` {cause}")));
    None
}

impl Project {
    /// Reads a table or a cue track, and gives its index among the sources.
    pub fn add_text(
        &mut self,
        path: &str,
        named_at: Span,
        finder: &mut Finder,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Option<u32> {
        let file = self.sources.len() as u32;
        let mut source = read(path, file, Some(named_at), finder, diagnostics)?;
        source.is_script = false;
        self.sources.push(source);
        self.homes.push(OWN);
        Some(file)
    }

    pub fn drop_scenes_and_tests(&mut self) {
        self.declarations.retain(|declaration| {
            !matches!(&declaration.kind, DeclarationKind::Routine(routine) if matches!(routine.role, Some(Role::Scene | Role::Test)))
        });
    }

    pub fn module(&self, name: &str) -> Option<ModuleId> {
        self.modules.iter().position(|module| module.name == name)
    }

    pub fn home(&self, span: Span) -> ModuleId {
        self.homes[span.file as usize]
    }
}

impl Gathering<'_> {
    fn miss(&mut self, error: Diagnostic) {
        self.diagnostics.push(error);
        self.project.is_partial = true;
    }

    fn read_scripts(&mut self, root: &Root) {
        let first = match root {
            Root::Script(path) => Ok(vec![path.clone()]),
            Root::Folder => self.finder.all_scripts().and_then(|found| match found.is_empty() {
                true => {
                    Err(format!("there is no .scr file in `{}`", self.finder.files.shown_path("")))
                }
                false => Ok(found),
            }),
        };
        let first = first
            .map_err(|message| self.miss(Diagnostic::error(None, message)))
            .unwrap_or_default();
        let mut queue: Vec<(String, Option<Span>)> =
            first.into_iter().rev().map(|path| (path, None)).collect();
        let mut seen = HashSet::new();
        while let Some((path, used_at)) = queue.pop() {
            if !seen.insert(self.finder.files.identity(&path)) {
                continue;
            }
            let first = self.project.declarations.len();
            self.read_script(&path, used_at);
            for index in (first..self.project.declarations.len()).rev() {
                let DeclarationKind::Use(used) = &self.project.declarations[index].kind else {
                    continue;
                };
                match self.finder.find(&path, &used.text, used.span) {
                    Ok(found) => {
                        queue.extend(found.into_iter().rev().map(|path| (path, Some(used.span))))
                    }
                    Err(error) => self.miss(*error),
                }
            }
        }
    }

    fn read_script(&mut self, path: &str, used_at: Option<Span>) {
        match read(
            path,
            self.project.sources.len() as u32,
            used_at,
            &mut self.finder,
            self.diagnostics,
        ) {
            Some(source) => self.add(source),
            None => self.project.is_partial = true,
        }
    }

    fn read_strings(&mut self) {
        let mut seen = HashSet::new();
        for index in 0..self.project.declarations.len() {
            let DeclarationKind::Strings(Word { text, span }) =
                &self.project.declarations[index].kind
            else {
                continue;
            };
            let (span, found) = (
                *span,
                self.finder.find(&self.project.sources[span.file as usize].path, text, *span),
            );
            for path in found.map_err(|error| self.diagnostics.push(*error)).unwrap_or_default() {
                if seen.insert(self.finder.files.identity(&path))
                    && let Some(file) =
                        self.project.add_text(&path, span, &mut self.finder, self.diagnostics)
                {
                    self.project.localisation.add_table(
                        file,
                        &self.project.sources[file as usize],
                        self.diagnostics,
                    );
                }
            }
        }
    }

    fn add(&mut self, source: Source) {
        let errors = self.diagnostics.len();
        let declarations = parse(
            self.project.sources.len() as u32,
            &source,
            self.diagnostics,
            &mut self.project.lost_names,
        );
        self.project.is_partial |= self.diagnostics.len() - errors >= crate::syntax::HOPELESS;
        let mut home = OWN;
        for (index, declaration) in declarations.iter().enumerate() {
            let DeclarationKind::Module(path) = &declaration.kind else { continue };
            match self.module_name(path) {
                Some(name) if index > 0 => self.miss(
                    Diagnostic::error(name.span, "`module` stands first in its file")
                        .fix("move it up"),
                ),
                Some(name) if self.project.module(&name.text).is_some() => {
                    self.miss(
                        Diagnostic::error(
                            name.span,
                            format!("two files are the module `{}`", name.text),
                        )
                        .fix("remove one"),
                    );
                    self.project.homes.push(OWN);
                    return self.project.sources.push(source);
                }
                Some(name) => {
                    home = self.project.modules.len();
                    self.project.modules.push(Module { name: name.text.clone(), uses: Vec::new() });
                }
                None => {}
            }
        }
        self.project.homes.push(home);
        self.project.sources.push(source);
        self.project.declarations.extend(declarations);
    }

    fn module_name<'w>(&mut self, path: &'w [Word]) -> Option<&'w Word> {
        if let [std, name] = path
            && std.text == "std"
        {
            return Some(name);
        }
        let (last, span) = (&path[path.len() - 1].text, path[0].span.to(path[path.len() - 1].span));
        let is_known = self.finder.files.library().iter().any(|(name, _)| name == last);
        let fix = if is_known {
            format!("write `std.{last}`")
        } else {
            "write `std.NAME` for the library, or a script's path in quotes".into()
        };
        self.miss(Diagnostic::error(span, "this does not name a module").fix(fix));
        None
    }

    fn read_library(&mut self) {
        let (library, mut next) = (self.finder.files.library(), 0);
        while let Some(declaration) = self.project.declarations.get(next) {
            next += 1;
            let DeclarationKind::UseLibrary(path) = &declaration.kind else { continue };
            let Some(Word { text: name, span }) = self.module_name(&path.clone()).cloned() else {
                continue;
            };
            if let Some((_, text)) = library
                .iter()
                .find(|(known, _)| *known == name)
                .filter(|_| self.project.module(&name).is_none())
            {
                let path = format!("std/{name}.scr");
                let mut source = Source::new(path.clone(), path, text);
                source.is_embedded = true;
                self.add(source);
            }
            let user = self.project.home(span);
            match self.project.module(&name) {
                Some(used) if used == user || self.project.modules[user].uses.contains(&used) => {}
                Some(used) => self.project.modules[user].uses.push(used),
                None => {
                    let fix = nearest_or_all(&name, library.iter().map(|(known, _)| *known));
                    self.miss(
                        Diagnostic::error(
                            span,
                            format!("the standard library has no module `{name}`"),
                        )
                        .maybe_fix(fix),
                    );
                }
            }
        }
    }
}
