//! Sorts warnings by their kind, so that a tool can show hundreds of them in a few lines.

use std::collections::HashMap;

use crate::{Diagnostic, Severity};

/// One error, or all the warnings of one kind.
pub struct DiagnosticGroup<'a> {
    /// The diagnostics, of which there is at least one.
    pub members: Vec<&'a Diagnostic>,
    /// The number of problems, with those that the compiler has only counted.
    pub count: usize,
}

/// Returns the groups in the order of their first members.
pub fn group_diagnostics(diagnostics: &[Diagnostic]) -> Vec<DiagnosticGroup<'_>> {
    let mut groups = Vec::new();
    let mut index_of_kind = HashMap::new();
    for diagnostic in diagnostics {
        let index = match diagnostic.severity {
            Severity::Error => groups.len(),
            Severity::Warning => *index_of_kind.entry(&diagnostic.kind).or_insert(groups.len()),
        };
        if index == groups.len() {
            groups.push(DiagnosticGroup { members: Vec::new(), count: 0 });
        }
        groups[index].members.push(diagnostic);
        groups[index].count += diagnostic.count;
    }
    groups
}
