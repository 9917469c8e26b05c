//! `override`: a project's declaration in the place of one of the library's.

use std::collections::HashMap;

use spirant_vm::program::Role;
use spirant_vm::suggest::{did_you_mean, listed};

use super::Checker;
use crate::diagnostic::{Diagnostic, Severity};
use crate::project::{ModuleId, OWN};
use crate::source::Span;
use crate::syntax::ast::{Declaration, DeclarationKind, Word};

/// By the span of a declaration's name.
#[derive(Default)]
pub(super) struct Overrides {
    /// The module into which each overriding declaration goes, and the library's declaration that it replaces.
    pub replacing: HashMap<Span, (ModuleId, Span)>,
    pub replaced: HashMap<Span, Span>,
}

/// The words that begin it, which an override must repeat.
fn head(declaration: &Declaration) -> &'static str {
    match &declaration.kind {
        DeclarationKind::Variable(variable) => {
            [["state", "input"], ["global state", "global input"]][usize::from(variable.global)]
                [usize::from(variable.input)]
        }
        DeclarationKind::Const { .. } => "const",
        DeclarationKind::Enum { .. } => "enum",
        DeclarationKind::Record { .. } => "record",
        DeclarationKind::Command { .. } => "command",
        DeclarationKind::Curve { .. } => "curve",
        DeclarationKind::Bucket { .. } => "bucket",
        DeclarationKind::Channel { .. } => "channel",
        DeclarationKind::Routine(routine) => match routine.role {
            None => "fn",
            Some(Role::Sound) => "sound",
            Some(Role::Scene) => "scene",
            Some(Role::Test) => "test",
            Some(Role::Bus) => "bus",
        },
        _ => "use",
    }
}

impl<'a> Checker<'a> {
    pub(super) fn match_overrides(&mut self) {
        let project = self.project;
        let named = || {
            project
                .declarations
                .iter()
                .filter_map(|declaration| Some((declaration, declaration.name()?)))
        };
        let library: Vec<_> = named()
            .filter(|(_, name)| project.home(name.span) != OWN && !name.text.starts_with('_'))
            .collect();
        for declaration in &project.declarations {
            match (declaration.overrides, declaration.name()) {
                (Some(_), Some(name))
                    if project.home(name.span) == OWN && head(declaration) != "test" =>
                {
                    self.match_override(declaration, name, &library)
                }
                (Some(span), _) => {
                    _ = self.error(
                        span,
                        "only a project's declaration of a name can override the library's",
                        "remove `override`",
                    )
                }
                (None, _) => {}
            }
        }
    }

    fn match_override(
        &mut self,
        declaration: &Declaration,
        name: &Word,
        library: &[(&Declaration, &Word)],
    ) {
        let project = self.project;
        let full_name = |original: &Word| {
            format!("{}.{}", project.modules[project.home(original.span)].name, original.text)
        };
        let found: Vec<_> = library
            .iter()
            .filter(|(_, original)| original.text == name.text || full_name(original) == name.text)
            .collect();
        match found[..] {
            [(original, _)] if head(original) != head(declaration) => {
                let message =
                    format!("the library's `{}` is declared with `{}`", name.text, head(original));
                self.error(name.span, message, format!("write `override {}`", head(original)));
            }
            [(_, original)] => match self.overrides.replaced.insert(original.span, name.span) {
                Some(first) => self.declared_twice(name, first),
                None => {
                    _ = self
                        .overrides
                        .replacing
                        .insert(name.span, (project.home(original.span), original.span))
                }
            },
            [] if project.is_partial => {}
            [] => {
                let fix = did_you_mean(
                    &name.text,
                    library.iter().map(|(_, original)| original.text.as_str()),
                );
                let fix =
                    fix.unwrap_or("`use` the module that has it, or remove `override`".into());
                self.error(
                    name.span,
                    format!("the library has no `{}` to override", name.text),
                    fix,
                );
            }
            _ => {
                let ways: Vec<String> =
                    found.iter().map(|(_, original)| full_name(original)).collect();
                self.error(
                    name.span,
                    format!("several modules have a `{}`", name.text),
                    format!("write {}", listed(ways.iter().map(String::as_str), "or")),
                );
            }
        }
    }

    /// The embedded library is sound by itself, so an error in it is moved to the override that caused it.
    pub(super) fn blame_overrides(&mut self) {
        let sources = &self.project.sources;
        let text = |span: Span| sources[span.file as usize].slice(span);
        let mut overrides: Vec<(Span, Span)> =
            self.overrides.replacing.iter().map(|(&own, &(_, original))| (own, original)).collect();
        overrides.sort();
        let mut blamed = Vec::new();
        self.diagnostics.retain_mut(|found| {
            let Some(span) = found.span.filter(|span| {
                sources[span.file as usize].is_embedded && found.severity == Severity::Error
            }) else {
                return true;
            };
            let line =
                sources[span.file as usize].line(sources[span.file as usize].line_at(span.start));
            let is_named = |original| {
                line.split(|letter: char| !letter.is_alphanumeric() && letter != '_')
                    .any(|word| word == text(original))
            };
            let Some(&(own, original)) =
                overrides.iter().min_by_key(|&&(_, original)| !is_named(original))
            else {
                return true;
            };
            let message =
                format!("this override does not fit how the library uses `{}`", text(original));
            let declared = sources[original.file as usize]
                .line(sources[original.file as usize].line_at(original.start));
            *found = Diagnostic::error(own, message)
                .fix(format!("the library's begins `{}`", declared.trim()))
                .related(span, found.message.clone());
            let is_first = !blamed.contains(&own);
            blamed.push(own);
            is_first
        });
    }
}
