//! `override`, which puts a declaration of the project in the place of one of the library's.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::mem::discriminant;
use std::sync::Arc;

use spirant_vm::BusId;
use spirant_vm::program::Role;
use spirant_vm::suggest::{did_you_mean, listed};

use crate::check::state::Checker;
use crate::check::state::item::ItemKind;
use crate::diagnostic::{Diagnostic, Severity};
use crate::project::PROJECT_MODULE;
use crate::source::{Source, Span};
use crate::syntax::ast::{Declaration, DeclarationKind, Word};

/// Which declaration replaces which. A declaration is known here by the span of its name.
/// The library's declarations that are only there to be overridden.
const PLACEHOLDERS: &[&str] = &[
    "ambience.Zone",
    "ambience.spot",
    "dialogue.Situation",
    "dialogue.Speaker",
    "dialogue.barking",
    "dialogue.barks",
    "dialogue.resumptions",
    "dialogue.speech",
    "music.Section",
];

#[derive(Default)]
pub struct Overrides {
    /// For each of the project's overrides, the library's declaration that it replaces.
    originals: BTreeMap<Span, Span>,
    /// For each of the library's declarations that is replaced, its latest override.
    replacements: HashMap<Span, Span>,
}

impl Overrides {
    pub fn is_replaced(&self, name: Span) -> bool {
        self.replacements.contains_key(&name)
    }

    /// The library's declaration that this one replaces, if it is an override.
    pub fn original_of(&self, name: Span) -> Option<Span> {
        self.originals.get(&name).copied()
    }

    /// Moves the errors in the embedded library to the overrides that caused them, since the
    /// library has no errors by itself. Each override keeps only its first.
    pub fn move_library_errors_here(
        &self,
        diagnostics: &mut Vec<Diagnostic>,
        sources: &[Arc<Source>],
    ) {
        let text = |span: Span| sources[span.file as usize].slice(span);
        let line = |span: Span| {
            let source = &sources[span.file as usize];
            source.line(source.line_at(span.start))
        };

        let mut blamed = HashSet::new();
        for diagnostic in std::mem::take(diagnostics) {
            let library_error = diagnostic.span.filter(|span| {
                sources[span.file as usize].is_embedded && diagnostic.severity == Severity::Error
            });
            let (Some(span), Some(first)) = (library_error, self.originals.first_key_value())
            else {
                diagnostics.push(diagnostic);
                continue;
            };

            // The likeliest cause is an override whose name stands on the line of the error.
            let words = || line(span).split(|c: char| !c.is_alphanumeric() && c != '_');
            let is_named = |original: Span| words().any(|word| word == text(original));
            let named = self.originals.iter().find(|&(_, &original)| is_named(original));
            let (&replacement, &original) = named.unwrap_or(first);

            if blamed.insert(replacement) {
                let message =
                    format!("this override does not fit how the library uses `{}`", text(original));
                let fix = format!("the library's begins `{}`", line(original).trim());
                let error = Diagnostic::error(replacement, message).fix(fix);
                diagnostics.push(error.related(span, diagnostic.message));
            }
        }
    }
}

/// The keywords that begin a declaration, which an override of it must repeat.
fn keywords(declaration: &Declaration) -> &'static str {
    match &declaration.kind {
        DeclarationKind::Variable(variable) => match (variable.global, variable.input) {
            (false, false) => "state",
            (false, true) => "input",
            (true, false) => "global state",
            (true, true) => "global input",
        },
        DeclarationKind::Const { .. } => "const",
        DeclarationKind::Enum { .. } => "enum",
        DeclarationKind::Record { .. } => "record",
        DeclarationKind::Command { .. } => "command",
        DeclarationKind::Curve { .. } => "curve",
        DeclarationKind::Bucket { .. } => "bucket",
        DeclarationKind::Channel { .. } => "channel",
        DeclarationKind::Preset { .. } => "preset",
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

impl Checker<'_> {
    pub fn match_overrides(&mut self) -> Overrides {
        let project = self.project;
        let mut library = Vec::new();
        for declaration in project.declarations.iter().map(Arc::as_ref) {
            if let Some(name) = declaration.name()
                && project.module_of(name.span) != PROJECT_MODULE
                && !name.text.starts_with('_')
            {
                library.push((declaration, name));
            }
        }

        let mut overrides = Overrides::default();
        for declaration in project.declarations.iter().map(Arc::as_ref) {
            let Some(keyword) = declaration.override_keyword else { continue };
            let name = declaration.name().filter(|name| {
                project.module_of(name.span) == PROJECT_MODULE && !declaration.is_test()
            });
            let Some(name) = name else {
                let message = "only a project's declaration of a name can override the library's";
                self.diagnostics.error(keyword, message, "remove `override`");
                continue;
            };
            let Some(original) = self.find_original(declaration, name, &library) else { continue };
            if let Some(earlier) = overrides.replacements.insert(original, name.span) {
                self.diagnostics.declared_twice(name, earlier);
            } else {
                overrides.originals.insert(name.span, original);
            }
        }
        overrides
    }

    /// Warns of a declaration that can stand in the place of one of the library's buses, inputs
    /// or placeholders. The scripts still compile, but the library no longer follows them.
    pub fn warn_of_hidden_names(&mut self) {
        for hidden in self.names.items() {
            let name = hidden.short_name();
            if hidden.full_name == name || name.starts_with('_') || hidden.declaration.is_test() {
                continue;
            }
            let Some(own) = self.names.declared_in(PROJECT_MODULE, PROJECT_MODULE, name) else {
                continue;
            };
            let own = self.names.item(own);
            // An override that replaced nothing has its error already.
            if own.declaration.override_keyword.is_some() {
                continue;
            }
            let consequence = match (hidden.kind, own.kind) {
                // There is only one master, and each declaration adds to its settings.
                (ItemKind::Bus(bus, ..), ItemKind::Bus(..)) if bus != BusId::MASTER => {
                    "so its sounds do not go through the library's"
                }
                (ItemKind::Variable(id), own_kind)
                    if self.declarations.variable(id).input
                        && own_kind.is_constant_or_variable() =>
                {
                    "which the library goes on reading"
                }
                (kind, own_kind)
                    if PLACEHOLDERS.contains(&hidden.full_name.as_str())
                        && discriminant(&kind) == discriminant(&own_kind) =>
                {
                    "which the library goes on using"
                }
                _ => continue,
            };
            let keywords = keywords(hidden.declaration);
            let message = format!(
                "this hides the library's {keywords} `{}`, {consequence}",
                hidden.full_name
            );
            let fix = format!(
                "write `override {keywords}` to replace the library's, remove this to use it, or \
                 choose another name"
            );
            self.diagnostics.warning(own.name.span, message, fix);
        }
    }

    /// Finds the declaration in `library` that an override replaces, or reports why there is none.
    fn find_original(
        &mut self,
        declaration: &Declaration,
        name: &Word,
        library: &[(&Declaration, &Word)],
    ) -> Option<Span> {
        let project = self.project;
        let full_name =
            |original: &Word| format!("{}.{}", project.module_name(original.span), original.text);
        let candidates: Vec<_> = library
            .iter()
            .filter(|(_, original)| original.text == name.text || full_name(original) == name.text)
            .collect();

        let (message, fix) = match candidates[..] {
            [(original, original_name)] => {
                let wanted = keywords(original);
                if wanted == keywords(declaration) {
                    return Some(original_name.span);
                }
                let message = format!("the library's `{}` is declared with `{wanted}`", name.text);
                (message, format!("write `override {wanted}`"))
            }
            [] if project.is_partial => return None,
            [] => {
                let known = library.iter().map(|(_, original)| original.text.as_str());
                let fix = did_you_mean(&name.text, known)
                    .unwrap_or_else(|| "`use` the module that has it, or remove `override`".into());
                (format!("the library has no `{}` to override", name.text), fix)
            }
            _ => {
                let full_names: Vec<String> =
                    candidates.iter().map(|(_, original)| full_name(original)).collect();
                let fix = format!("write {}", listed(full_names.iter().map(String::as_str), "or"));
                (format!("several modules have a `{}`", name.text), fix)
            }
        };
        self.diagnostics.error(name.span, message, fix);
        None
    }
}
