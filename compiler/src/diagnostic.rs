//! The one type for every error and warning, and how it is shown in a terminal.

use annotate_snippets::{AnnotationKind, Element, Group, Level, Origin, Renderer, Snippet};

use crate::source::{Source, Span};

/// More diagnostics than this would only bury the first ones.
pub(crate) const MAX_SHOWN: usize = 200;
/// A longer line is not quoted. Laying a line out takes time for all of it, for each error in it.
const MAX_QUOTED_LINE_BYTES: usize = 4096;
/// A longer fix stands below the quoted line and not beside it.
const MAX_LABEL_CHARS: usize = 70;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    Error,
    Warning,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub severity: Severity,
    /// What is wrong.
    pub message: String,
    pub span: Option<Span>,
    /// What to write instead.
    pub fix: Option<String>,
    /// Another place that has a part in the problem, and a note about it.
    pub related: Option<(Span, String)>,
}

impl Diagnostic {
    pub fn new(
        severity: Severity,
        span: impl Into<Option<Span>>,
        message: impl Into<String>,
    ) -> Self {
        Self { severity, message: message.into(), span: span.into(), fix: None, related: None }
    }

    pub fn error(span: impl Into<Option<Span>>, message: impl Into<String>) -> Self {
        Self::new(Severity::Error, span, message)
    }

    pub fn warning(span: Span, message: impl Into<String>) -> Self {
        Self::new(Severity::Warning, span, message)
    }

    pub fn fix(self, fix: impl Into<String>) -> Self {
        self.maybe_fix(Some(fix.into()))
    }

    /// Replaces the fix if `fix` is one, and otherwise keeps the fix that is there.
    pub fn maybe_fix(self, fix: Option<String>) -> Self {
        Self { fix: fix.or(self.fix), ..self }
    }

    pub fn related(self, span: Span, note: impl Into<String>) -> Self {
        Self { related: Some((span, note.into())), ..self }
    }

    pub fn render(&self, sources: &[Source], colour: bool) -> String {
        let level = match self.severity {
            Severity::Error => Level::ERROR,
            Severity::Warning => Level::WARNING,
        };
        // A fix may quote a file's name, whose control characters must not reach the terminal.
        let fix = self.fix.as_ref().map(|fix| fix.replace(char::is_control, "\u{fffd}"));
        let has_room_for_fix = self.span.is_some_and(|span| is_quotable(sources, span));
        let label =
            fix.as_deref().filter(|fix| has_room_for_fix && fix.chars().count() <= MAX_LABEL_CHARS);

        let mut main = Group::with_title(level.primary_title(&self.message));
        if let Some(span) = self.span {
            main = main.element(quote(sources, span, label));
        }
        if let (Some(fix), None) = (&fix, label) {
            main = main.element(Level::HELP.message(fix));
        }
        let mut groups = vec![main];
        if let Some((span, note)) = &self.related {
            groups.push(Level::NOTE.primary_title(note).element(quote(sources, *span, None)));
        }

        let renderer = if colour { Renderer::styled() } else { Renderer::plain() };
        renderer.render(&groups)
    }
}

fn is_quotable(sources: &[Source], span: Span) -> bool {
    let source = &sources[span.file as usize];
    source.line_range(source.line_at(span.start)).len() <= MAX_QUOTED_LINE_BYTES
}

/// Shows the first line of a span, or only its place if that line is too long.
fn quote<'a>(sources: &'a [Source], span: Span, label: Option<&'a str>) -> Element<'a> {
    let source = &sources[span.file as usize];
    let line = source.line_at(span.start);
    if !is_quotable(sources, span) {
        let column = source.place(span).column as usize;
        return Origin::path(&source.shown_path).line(line as usize).char_column(column).into();
    }

    let bytes = source.line_range(line);
    let within_line = |offset: u32| (offset as usize).clamp(bytes.start, bytes.end) - bytes.start;
    let underlined = within_line(span.start)..within_line(span.end);
    Snippet::source(source.line(line))
        .line_start(line as usize)
        .path(&source.shown_path)
        .annotation(AnnotationKind::Primary.span(underlined).label(label))
        .into()
}

pub(crate) fn has_error(diagnostics: &[Diagnostic]) -> bool {
    diagnostics.iter().any(|diagnostic| diagnostic.severity == Severity::Error)
}

/// Puts diagnostics in reading order and removes repeats. If there are too many, errors are kept
/// before warnings.
pub(crate) fn sort_and_limit(diagnostics: &mut Vec<Diagnostic>) {
    diagnostics
        .sort_by(|a, b| (a.severity, a.span, &a.message).cmp(&(b.severity, b.span, &b.message)));
    diagnostics.dedup_by(|a, b| a.span == b.span && a.message == b.message);
    let hidden = diagnostics.split_off(diagnostics.len().min(MAX_SHOWN));

    diagnostics.sort_by_key(|diagnostic| diagnostic.span);
    if let Some(first) = hidden.first() {
        let message = "more problems follow, which are not shown";
        diagnostics.push(Diagnostic::new(first.severity, None, message));
    }
}
