//! Turns the projects' diagnostics into the lists that the editor is sent for each file.

use std::collections::BTreeMap;

use lsp_types::{
    Diagnostic, DiagnosticRelatedInformation, DiagnosticSeverity, PublishDiagnosticsParams, Range,
    Uri,
};
use spirant::tooling::Analysis;
use spirant_compiler::Severity;

use crate::workspace::Workspace;

#[derive(Default)]
pub struct Publisher {
    /// The files that had diagnostics last time, which must be told when they have none any more.
    with_diagnostics: Vec<Uri>,
}

/// The diagnostics of each file, by the text of its URI.
#[derive(Default)]
struct Lists(BTreeMap<String, PublishDiagnosticsParams>);

impl Lists {
    fn of(&mut self, uri: &Uri) -> &mut Vec<Diagnostic> {
        let empty = || PublishDiagnosticsParams::new(uri.clone(), Vec::new(), None);
        &mut self.0.entry(uri.as_str().into()).or_insert_with(empty).diagnostics
    }
}

impl Publisher {
    /// A list for each file that is open, that has diagnostics, or that had some last time.
    pub fn updates(&mut self, workspace: &Workspace) -> Vec<PublishDiagnosticsParams> {
        let mut lists = Lists::default();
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
                let list = lists.of(uri);
                if !list.contains(&diagnostic) {
                    list.push(diagnostic);
                }
            }
        }

        let current = lists.0.values().map(|list| list.uri.clone()).collect();
        let previous = std::mem::replace(&mut self.with_diagnostics, current);
        for uri in previous.iter().chain(workspace.open_files()) {
            lists.of(uri);
        }
        lists.0.into_values().collect()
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
