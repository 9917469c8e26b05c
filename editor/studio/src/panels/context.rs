//! What the panels share.

use std::ops::Range;
use std::path::PathBuf;

use spirant_compiler::Span;

use crate::project::Project;
use crate::session::Session;

/// Where the editor is, or is about to go. Any panel can send it somewhere.
#[derive(Default)]
pub struct Navigation {
    /// The key of the document that the editor shows.
    pub document: Option<PathBuf>,
    /// Bytes of that document, which the editor selects and scrolls to when it is next drawn.
    pub reveal: Option<Range<usize>>,
}

pub struct PanelContext<'a> {
    pub project: &'a mut Project,
    pub session: &'a mut Session,
    pub navigation: &'a mut Navigation,
}

impl PanelContext<'_> {
    /// Shows a span of the latest analysis in the editor.
    pub fn go_to(&mut self, span: Span) {
        if let Some(key) = self.project.key_of(span.file) {
            self.navigation.document = Some(key);
            self.navigation.reveal = Some(span.range());
        }
    }

    /// Shows a line in the editor. `path` leads from the project's root.
    pub fn go_to_line(&mut self, path: &str, line: u32) {
        if let Some((file, source)) = self.project.file_named(path) {
            self.go_to(source.line_span(file, line));
        }
    }
}
