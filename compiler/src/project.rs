//! Finds, reads and parses the scripts of a project.

use std::collections::HashSet;

use crate::diagnostic::Diagnostic;
use crate::files::{Files, Root};
use crate::paths::Finder;
use crate::source::{Source, Span};
use crate::syntax::ast::{Declaration, DeclarationKind};
use crate::syntax::parse;

const LARGEST_SCRIPT: usize = 16 << 20;

#[derive(Default)]
pub struct Project {
    pub sources: Vec<Source>,
    pub declarations: Vec<Declaration>,
    /// Names in text that could not be parsed. It may have declared them, so they are not called unknown.
    pub lost_names: HashSet<String>,
    /// Whether a script could not be read, and so any name may be missing.
    pub is_partial: bool,
}

pub fn gather(files: &mut dyn Files, root: &Root, diagnostics: &mut Vec<Diagnostic>) -> Project {
    let (mut finder, mut project) = (Finder::new(files), Project::default());
    let first = match root {
        Root::Script(path) => Ok(vec![path.clone()]),
        Root::Folder => finder.all_scripts().and_then(|found| match found.is_empty() {
            true => Err(format!("there is no .scr file in `{}`", finder.files.shown_path(""))),
            false => Ok(found),
        }),
    };
    let first =
        first.map_err(|message| diagnostics.push(Diagnostic::error(None, message))).unwrap_or_default();
    let mut queue: Vec<(String, Option<Span>)> = first.into_iter().rev().map(|path| (path, None)).collect();
    let mut seen = HashSet::new();
    while let Some((path, used_at)) = queue.pop() {
        if !seen.insert(finder.files.identity(&path)) {
            continue;
        }
        let declarations = project.read(finder.files, &path, used_at, diagnostics);
        for declaration in declarations.iter().rev() {
            if let DeclarationKind::Use(used) = &declaration.kind {
                match finder.find(&path, &used.text, used.span) {
                    Ok(found) => queue.extend(found.into_iter().rev().map(|path| (path, Some(used.span)))),
                    Err(error) => {
                        diagnostics.push(*error);
                        project.is_partial = true;
                    }
                }
            }
        }
        project.declarations.extend(declarations);
    }
    project
}

impl Project {
    fn read(
        &mut self,
        files: &mut dyn Files,
        path: &str,
        used_at: Option<Span>,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Vec<Declaration> {
        let shown = files.shown_path(path);
        let text = files.read_script(path).and_then(|text| match text.len() > LARGEST_SCRIPT {
            true => Err(format!("is larger than {} MB", LARGEST_SCRIPT >> 20)),
            false => Ok(text),
        });
        match text {
            Ok(text) => {
                let source = Source::new(path.into(), shown, &text);
                let declarations =
                    parse(self.sources.len() as u32, &source, diagnostics, &mut self.lost_names);
                self.sources.push(source);
                declarations
            }
            Err(cause) => {
                diagnostics.push(Diagnostic::error(used_at, format!("`{shown}` {cause}")));
                self.is_partial = true;
                Vec::new()
            }
        }
    }
}
