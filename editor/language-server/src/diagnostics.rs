//! Turns the projects' diagnostics into the lists that the editor is sent for each file.

use std::collections::BTreeMap;

use lsp_types::{
    Diagnostic, DiagnosticRelatedInformation, DiagnosticSeverity, PublishDiagnosticsParams, Range,
    Uri,
};
use spirant::tooling::Analysis;
use spirant_compiler::Severity;

use crate::workspace::Workspace;

/// The diagnostics of each file that has any, by the text of its URI.
#[derive(Clone, Default)]
pub struct Lists(BTreeMap<String, PublishDiagnosticsParams>);

/// Remembers what the editor shows, to tell it only what is new.
#[derive(Default)]
pub struct Publisher {
    shown: Lists,
    should_repeat: bool,
}

impl Publisher {
    /// Has all lists sent next time, even if they are the same. An editor moves the diagnostics
    /// along with the text, so after an edit it is not known what it shows.
    pub fn repeat_next_time(&mut self) {
        self.should_repeat = true;
    }

    /// The lists that make the editor show `lists`. `open` has each open file with its version.
    pub fn updates<'a>(
        &mut self,
        mut lists: Lists,
        open: impl Iterator<Item = (&'a Uri, Option<i32>)>,
    ) -> Vec<PublishDiagnosticsParams> {
        let shown = std::mem::replace(&mut self.shown, lists.clone());
        for list in shown.0.values() {
            lists.for_file(&list.uri);
        }
        for (uri, version) in open {
            lists.for_file(uri).version = version;
        }

        if !std::mem::take(&mut self.should_repeat) {
            lists.0.retain(|uri, list| {
                list.diagnostics != shown.0.get(uri).map_or(&[][..], |shown| &shown.diagnostics)
            });
        }
        lists.0.into_values().collect()
    }
}

impl Lists {
    pub fn of(workspace: &Workspace) -> Self {
        let mut lists = Self::default();
        for (root, analysis) in workspace.analyses() {
            for found in &analysis.text.diagnostics {
                // A diagnostic without a place is shown at the top of one of the project's files.
                let location = found.span.and_then(|span| workspace.location(analysis, span));
                let (uri, range) = match (&location, workspace.first_open_file(root)) {
                    (Some(location), _) => (&location.uri, location.range),
                    (None, Some(uri)) => (uri, Range::default()),
                    (None, None) => continue,
                };
                // A file that two projects share would otherwise show its problems twice.
                let diagnostic = convert(found, range, workspace, analysis);
                let list = &mut lists.for_file(uri).diagnostics;
                if !list.contains(&diagnostic) {
                    list.push(diagnostic);
                }
            }
        }
        lists
    }

    fn for_file(&mut self, uri: &Uri) -> &mut PublishDiagnosticsParams {
        let empty = || PublishDiagnosticsParams::new(uri.clone(), Vec::new(), None);
        self.0.entry(uri.as_str().into()).or_insert_with(empty)
    }
}

fn convert(
    found: &spirant_compiler::Diagnostic,
    range: Range,
    workspace: &Workspace,
    analysis: &Analysis,
) -> Diagnostic {
    let severity = match found.severity {
        Severity::Error => DiagnosticSeverity::ERROR,
        Severity::Warning => DiagnosticSeverity::WARNING,
    };
    let message = match &found.fix {
        Some(fix) => format!("{}\n{fix}", found.message),
        None => found.message.clone(),
    };
    let mut related = Vec::new();
    if let Some((span, note)) = &found.related
        && let Some(location) = workspace.location(analysis, *span)
    {
        related.push(DiagnosticRelatedInformation { location, message: note.clone() });
    }
    Diagnostic {
        range,
        severity: Some(severity),
        source: Some("spirant".into()),
        message,
        related_information: Some(related),
        ..Diagnostic::default()
    }
}
