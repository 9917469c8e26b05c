//! Finds, reads and parses a project's scripts, the library's modules that they use, and their
//! strings tables.

use std::cell::RefCell;
use std::collections::HashSet;
use std::sync::Arc;

use spirant_vm::suggest::nearest_or_all;

use crate::diagnostic::Diagnostic;
use crate::files::{FileId, Root};
use crate::localisation::{LANGUAGE, Localisation};
use crate::memory::Memo;
use crate::paths::{Finder, ReadText};
use crate::project::{Module, ModuleId, PROJECT_MODULE, Project};
use crate::source::{Source, Span};
use crate::syntax::ast::{Declaration, DeclarationKind, Word, path_span};
use crate::syntax::{Class, classify, parse};

/// The scripts and the strings tables as they were last parsed.
#[derive(Default)]
pub struct LoadMemory {
    /// By their index among the sources, which is in all their spans.
    scripts: Memo<u32, Arc<Script>>,
    strings: Memo<(), Strings>,
}

struct Script {
    source: Arc<Source>,
    declarations: Vec<Arc<Declaration>>,
    errors: Vec<Diagnostic>,
    lost_names: HashSet<String>,
    is_cut_short: bool,
    /// The paths with `{language}`. They are taken from the text, so that leaving out scenes and
    /// tests does not change a bank's languages.
    dubbed_paths: Vec<Word>,
}

/// A strings table, with its index among the sources.
type TableSource = (u32, Arc<Source>);

struct Strings {
    tables: Vec<TableSource>,
    /// The headings that were looked for in the paths of takes, each with whether it was found.
    searches: Vec<(String, bool)>,
    localisation: Arc<Localisation>,
    diagnostics: Vec<Diagnostic>,
}

impl LoadMemory {
    pub fn sweep(&mut self) {
        self.scripts.sweep();
    }
}

impl Script {
    fn parse(file: u32, source: Arc<Source>) -> Self {
        let parsed = parse(file, &source);
        let mut dubbed_paths = Vec::new();
        let tokens = source.text.contains(LANGUAGE).then(|| classify(&source.text));
        for (range, class) in tokens.into_iter().flatten() {
            let span = Span { file, start: range.start as u32, end: range.end as u32 };
            let text = source.slice(span).trim_matches('"');
            if class == Class::Text && text.contains(LANGUAGE) {
                dubbed_paths.push(Word { text: text.into(), span });
            }
        }
        Self {
            declarations: parsed.declarations.into_iter().map(Arc::new).collect(),
            errors: parsed.errors,
            lost_names: parsed.lost_names,
            is_cut_short: parsed.is_cut_short,
            dubbed_paths,
            source,
        }
    }
}

pub fn project(
    finder: Finder,
    memory: &mut LoadMemory,
    root: &Root,
    diagnostics: &mut Vec<Diagnostic>,
) -> Project {
    let project = Project {
        modules: vec![Module::default()],
        library: finder.library(),
        ..Project::default()
    };
    let mut loader = ProjectLoader { project, finder, memory, scripts: Vec::new(), diagnostics };
    loader.read_scripts(root);
    // The library comes second, so that a module among the scripts replaces the embedded one.
    loader.read_library();
    loader.read_strings_tables();
    loader.project
}

/// Adds a table or a cue track to the project's sources, and returns its index among them.
pub fn data_file(
    project: &mut Project,
    id: FileId,
    named_at: Span,
    finder: &mut Finder,
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<u32> {
    let file = project.next_file();
    let text = finder.read_text(id, false);
    project.add_source(
        source_of(text, id, file, Some(named_at), finder, diagnostics)?,
        PROJECT_MODULE,
    );
    Some(file)
}

/// Reports what is wrong with the text that is going to have the index `file`.
fn source_of(
    text: Result<ReadText, String>,
    id: FileId,
    file: u32,
    named_at: Option<Span>,
    finder: &Finder,
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<Arc<Source>> {
    let ReadText { source, guess } = match text {
        Ok(text) => text,
        Err(cause) => {
            diagnostics
                .push(Diagnostic::error(named_at, format!("`{}` {cause}", finder.shown_path(id))));
            return None;
        }
    };
    if let Some((line, guess)) = guess {
        let message = format!("`{}` {guess}", source.shown_path);
        diagnostics.push(Diagnostic::warning(source.line_span(file, line), message));
    }
    Some(source)
}

struct ProjectLoader<'a, 'f> {
    project: Project,
    finder: Finder<'f>,
    memory: &'a mut LoadMemory,
    scripts: Vec<Arc<Script>>,
    diagnostics: &'a mut Vec<Diagnostic>,
}

impl ProjectLoader<'_, '_> {
    /// Reports an error that leaves part of the project unread.
    fn report_missing_part(&mut self, error: Diagnostic) {
        self.diagnostics.push(error);
        self.project.is_partial = true;
    }

    fn root_scripts(&mut self, root: &Root) -> Vec<FileId> {
        let folder = self.finder.id_of("");
        let message = match root {
            Root::Script(path) => return vec![self.finder.id_of(path)],
            Root::Folder => match self.finder.all_scripts() {
                Ok(scripts) if !scripts.is_empty() => return scripts,
                Ok(_) => format!("there is no .scr file in `{}`", self.finder.shown_path(folder)),
                Err(message) => message,
            },
        };
        self.report_missing_part(Diagnostic::error(None, message));
        Vec::new()
    }

    /// Reads each script once, followed directly by the scripts that it uses.
    fn read_scripts(&mut self, root: &Root) {
        // Each entry is a script and the place that uses it. The next to be read is on top.
        let mut stack: Vec<(FileId, Option<Span>)> =
            self.root_scripts(root).into_iter().rev().map(|id| (id, None)).collect();
        let mut seen = HashSet::new();

        while let Some((id, used_at)) = stack.pop() {
            if !seen.insert(self.finder.identity(id)) {
                continue;
            }
            let file = self.project.next_file();
            let text = self.finder.read_text(id, true);
            let Some(source) = source_of(text, id, file, used_at, &self.finder, self.diagnostics)
            else {
                self.project.is_partial = true;
                continue;
            };
            let first_new = self.project.declarations.len();
            self.add_script(source.clone());

            for index in (first_new..self.project.declarations.len()).rev() {
                let DeclarationKind::Use(used) = &self.project.declarations[index].kind else {
                    continue;
                };
                match self.finder.find(&source.path, &used.text, used.span) {
                    Ok(found) => {
                        stack.extend(found.into_iter().rev().map(|id| (id, Some(used.span))));
                    }
                    Err(error) => self.report_missing_part(*error),
                }
            }
        }
    }

    fn add_script(&mut self, source: Arc<Source>) {
        let file = self.project.next_file();
        let is_current = |script: &Arc<Script>| script.source.text == source.text;
        let parse = || Script::parse(file, source.clone()).into();
        let script = self.memory.scripts.get(file, is_current, parse).clone();
        self.project.is_partial |= script.is_cut_short;
        self.project.lost_names.extend(script.lost_names.iter().cloned());
        self.diagnostics.extend_from_slice(&script.errors);

        let module = self.declare_module(&script.declarations);
        self.project.add_source(source, module.unwrap_or(PROJECT_MODULE));
        if module.is_some() {
            self.project.declarations.extend_from_slice(&script.declarations);
        }
        self.scripts.push(script);
    }

    /// Returns the module that a script belongs to, which is added if the script declares one.
    /// Returns `None` if another script has declared it already.
    fn declare_module(&mut self, declarations: &[Arc<Declaration>]) -> Option<ModuleId> {
        let mut module = PROJECT_MODULE;
        for (index, declaration) in declarations.iter().enumerate() {
            let DeclarationKind::Module(path) = &declaration.kind else { continue };
            let Some(name) = self.module_name(path) else { continue };
            if index > 0 {
                let error = Diagnostic::error(name.span, "`module` stands first in its file");
                self.report_missing_part(error.fix("move it up"));
            } else if self.project.module(&name.text).is_some() {
                let message = format!("two files are the module `{}`", name.text);
                self.report_missing_part(Diagnostic::error(name.span, message).fix("remove one"));
                return None;
            } else {
                module = self.project.modules.len();
                self.project.modules.push(Module { name: name.text.clone(), uses: Vec::new() });
            }
        }
        Some(module)
    }

    /// The `NAME` of a path that must be `std.NAME`.
    fn module_name<'w>(&mut self, path: &'w [Word]) -> Option<&'w Word> {
        if let [std, name] = path
            && std.text == "std"
        {
            return Some(name);
        }
        let last = &path[path.len() - 1].text;
        let fix = if self.project.library.iter().any(|(name, _)| name == last) {
            format!("write `std.{last}`")
        } else {
            "write `std.NAME` for the library, or a script's path in quotes".into()
        };
        let error = Diagnostic::error(path_span(path), "this does not name a module");
        self.report_missing_part(error.fix(fix));
        None
    }

    fn read_library(&mut self) {
        // The list of declarations grows with each module, whose own `use` lines are followed too.
        let mut next = 0;
        while let Some(declaration) = self.project.declarations.get(next) {
            next += 1;
            let DeclarationKind::UseLibrary(path) = &declaration.kind else { continue };
            let path = path.clone();
            if let Some(name) = self.module_name(&path) {
                self.use_module(name);
            }
        }
    }

    fn use_module(&mut self, name: &Word) {
        let library = self.project.library;
        if self.project.module(&name.text).is_none()
            && let Some((_, text)) = library.iter().find(|(known, _)| *known == name.text)
        {
            let path = format!("std/{}.scr", name.text);
            let mut source = Source::new(path.clone(), path, text);
            source.is_embedded = true;
            self.add_script(source.into());
        }

        let Some(used) = self.project.module(&name.text) else {
            let message = format!("the standard library has no module `{}`", name.text);
            let fix = nearest_or_all(&name.text, library.iter().map(|(known, _)| *known));
            self.report_missing_part(Diagnostic::error(name.span, message).maybe_fix(fix));
            return;
        };
        let user = self.project.module_of(name.span);
        let uses = &mut self.project.modules[user].uses;
        if used != user && !uses.contains(&used) {
            uses.push(used);
        }
    }

    fn read_strings_tables(&mut self) {
        let mut patterns = Vec::new();
        for declaration in &self.project.declarations {
            if let DeclarationKind::Strings(pattern) = &declaration.kind {
                patterns.push(pattern.clone());
            }
        }

        let Self { project, finder, memory, scripts, diagnostics } = self;
        let mut seen = HashSet::new();
        let mut tables = Vec::new();
        for Word { text, span } in patterns {
            let found = finder.find(&project.source(span).path, &text, span);
            for id in found.map_err(|error| diagnostics.push(*error)).unwrap_or_default() {
                if seen.insert(finder.identity(id))
                    && let Some(file) = data_file(project, id, span, finder, diagnostics)
                {
                    tables.push((file, project.sources[file as usize].clone()));
                }
            }
        }

        let finder = RefCell::new(finder);
        let has_takes = |language: &str| {
            scripts.iter().flat_map(|script| &script.dubbed_paths).any(|Word { text, span }| {
                let path = text.replace(LANGUAGE, language);
                finder.borrow_mut().find(&project.source(*span).path, &path, *span).is_ok()
            })
        };
        let is_current = |strings: &Strings| strings.is_current(&tables, has_takes);
        let strings = memory.strings.get((), is_current, || Strings::read(&tables, has_takes));
        diagnostics.extend_from_slice(&strings.diagnostics);
        project.localisation = strings.localisation.clone();
    }
}

/// `has_takes` tells whether a path with `{language}` finds takes when that stands for a text.
impl Strings {
    fn read(tables: &[TableSource], has_takes: impl Fn(&str) -> bool) -> Self {
        let mut searches = Vec::new();
        let mut search = |language: &str| {
            let is_found = has_takes(language);
            searches.push((language.to_string(), is_found));
            is_found
        };
        let mut diagnostics = Vec::new();
        let localisation = Localisation::read(tables, &mut search, &mut diagnostics).into();
        Self { tables: tables.to_vec(), searches, localisation, diagnostics }
    }

    fn is_current(&self, tables: &[TableSource], has_takes: impl Fn(&str) -> bool) -> bool {
        let is_same = |(a, b): (&TableSource, &TableSource)| {
            a.0 == b.0 && (Arc::ptr_eq(&a.1, &b.1) || a.1.text == b.1.text)
        };
        self.tables.len() == tables.len()
            && self.tables.iter().zip(tables).all(is_same)
            && self.searches.iter().all(|(language, is_found)| has_takes(language) == *is_found)
    }
}
