//! Finds, reads and parses a project's scripts, the library's modules that they use, and their
//! strings tables.

use std::collections::HashSet;

use spirant_vm::suggest::nearest_or_all;

use crate::diagnostic::Diagnostic;
use crate::files::Root;
use crate::localisation::LANGUAGE;
use crate::paths::Finder;
use crate::project::{Module, ModuleId, PROJECT_MODULE, Project};
use crate::source::{Source, Span};
use crate::syntax::ast::{Declaration, DeclarationKind, Word, path_span};
use crate::syntax::{Class, classify, parse};

pub fn project(finder: Finder, root: &Root, diagnostics: &mut Vec<Diagnostic>) -> Project {
    let project = Project {
        modules: vec![Module::default()],
        library: finder.library(),
        ..Project::default()
    };
    let mut loader = ProjectLoader { project, finder, diagnostics };
    loader.read_scripts(root);
    // The library comes second, so that a module among the scripts replaces the embedded one.
    loader.read_library();
    loader.read_strings_tables();
    loader.project
}

/// Adds a table or a cue track to the project's sources, and returns its index among them.
pub fn data_file(
    project: &mut Project,
    path: &str,
    named_at: Span,
    finder: &mut Finder,
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<u32> {
    let file = project.next_file();
    let mut source = read_source(path, file, Some(named_at), finder, diagnostics)?;
    source.is_script = false;
    project.add_source(source, PROJECT_MODULE);
    Some(file)
}

/// Reads the source that is going to have the index `file`.
fn read_source(
    path: &str,
    file: u32,
    named_at: Option<Span>,
    finder: &mut Finder,
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<Source> {
    let shown_path = finder.shown_path(path);
    let text = match finder.read_text(path) {
        Ok(text) => text,
        Err(cause) => {
            diagnostics.push(Diagnostic::error(named_at, format!("`{shown_path}` {cause}")));
            return None;
        }
    };
    let source = Source::new(path.into(), shown_path, &text.text);
    if let Some((line, guess)) = text.guess {
        let message = format!("`{}` {guess}", source.shown_path);
        diagnostics.push(Diagnostic::warning(source.line_span(file, line), message));
    }
    Some(source)
}

struct ProjectLoader<'a, 'f> {
    project: Project,
    finder: Finder<'f>,
    diagnostics: &'a mut Vec<Diagnostic>,
}

impl ProjectLoader<'_, '_> {
    /// Reports an error that leaves part of the project unread.
    fn report_missing_part(&mut self, error: Diagnostic) {
        self.diagnostics.push(error);
        self.project.is_partial = true;
    }

    fn root_scripts(&mut self, root: &Root) -> Vec<String> {
        let message = match root {
            Root::Script(path) => return vec![path.clone()],
            Root::Folder => match self.finder.all_scripts() {
                Ok(scripts) if !scripts.is_empty() => return scripts,
                Ok(_) => format!("there is no .scr file in `{}`", self.finder.shown_path("")),
                Err(message) => message,
            },
        };
        self.report_missing_part(Diagnostic::error(None, message));
        Vec::new()
    }

    /// Reads each script once, followed directly by the scripts that it uses.
    fn read_scripts(&mut self, root: &Root) {
        // Each entry is a path and the place that uses it. The next to be read is on top.
        let mut stack: Vec<(String, Option<Span>)> =
            self.root_scripts(root).into_iter().rev().map(|path| (path, None)).collect();
        let mut seen = HashSet::new();

        while let Some((path, used_at)) = stack.pop() {
            if !seen.insert(self.finder.identity(&path)) {
                continue;
            }
            let file = self.project.next_file();
            let Some(source) =
                read_source(&path, file, used_at, &mut self.finder, self.diagnostics)
            else {
                self.project.is_partial = true;
                continue;
            };
            let first_new = self.project.declarations.len();
            self.add_script(source);

            for index in (first_new..self.project.declarations.len()).rev() {
                let DeclarationKind::Use(used) = &self.project.declarations[index].kind else {
                    continue;
                };
                match self.finder.find(&path, &used.text, used.span) {
                    Ok(found) => {
                        stack.extend(found.into_iter().rev().map(|path| (path, Some(used.span))));
                    }
                    Err(error) => self.report_missing_part(*error),
                }
            }
        }
    }

    fn add_script(&mut self, source: Source) {
        let parsed = parse(self.project.next_file(), &source);
        self.project.is_partial |= parsed.is_cut_short;
        self.project.lost_names.extend(parsed.lost_names);
        self.diagnostics.extend(parsed.errors);

        let module = self.declare_module(&parsed.declarations);
        self.project.add_source(source, module.unwrap_or(PROJECT_MODULE));
        if module.is_some() {
            self.project.declarations.extend(parsed.declarations);
        }
    }

    /// Returns the module that a script belongs to, which is added if the script declares one.
    /// Returns `None` if another script has declared it already.
    fn declare_module(&mut self, declarations: &[Declaration]) -> Option<ModuleId> {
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
            self.add_script(source);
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

        let dubbed_paths = self.dubbed_paths();
        let mut seen = HashSet::new();
        for Word { text, span } in patterns {
            match self.finder.find(&self.project.source(span).path, &text, span) {
                Ok(paths) => {
                    for path in paths {
                        if seen.insert(self.finder.identity(&path)) {
                            self.read_strings_table(&path, span, &dubbed_paths);
                        }
                    }
                }
                Err(error) => self.diagnostics.push(*error),
            }
        }
    }

    /// The paths with `{language}` in the scripts. They are taken from the text, so that leaving
    /// out scenes and tests does not change a bank's languages.
    fn dubbed_paths(&self) -> Vec<Word> {
        let mut paths = Vec::new();
        for (file, source) in (0..).zip(&self.project.sources) {
            if !source.text.contains(LANGUAGE) {
                continue;
            }
            for (range, class) in classify(&source.text) {
                let span = Span { file, start: range.start as u32, end: range.end as u32 };
                let text = source.slice(span).trim_matches('"');
                if class == Class::Text && text.contains(LANGUAGE) {
                    paths.push(Word { text: text.into(), span });
                }
            }
        }
        paths
    }

    fn read_strings_table(&mut self, path: &str, named_at: Span, dubbed_paths: &[Word]) {
        let Self { project, finder, diagnostics } = self;
        let Some(file) = data_file(project, path, named_at, finder, diagnostics) else { return };
        let sources = &project.sources;
        let mut has_takes = |language: &str| {
            dubbed_paths.iter().any(|Word { text, span }| {
                let script = &sources[span.file as usize].path;
                finder.find(script, &text.replace(LANGUAGE, language), *span).is_ok()
            })
        };
        project.localisation.add_table(file, &sources[file as usize], &mut has_takes, diagnostics);
    }
}
