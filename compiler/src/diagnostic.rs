//! One type for every error and warning, and its form in a terminal.

use annotate_snippets::{AnnotationKind, Element, Group, Level, Origin, Renderer, Snippet};

use crate::source::{Source, Span};

/// Past this many, more would only bury the first.
pub(crate) const MOST_SHOWN: usize = 200;
/// In bytes. Setting a line takes time for all of it, and again for each error in it.
const LONGEST_QUOTED_LINE: usize = 4096;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    Error,
    Warning,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub severity: Severity,
    /// The cause.
    pub message: String,
    pub span: Option<Span>,
    /// What to write instead.
    pub fix: Option<String>,
    /// Another place that has a part in it.
    pub related: Option<(Span, String)>,
}

impl Diagnostic {
    pub fn error(span: impl Into<Option<Span>>, message: impl Into<String>) -> Self {
        Self {
            severity: Severity::Error,
            message: message.into(),
            span: span.into(),
            fix: None,
            related: None,
        }
    }

    pub fn warning(span: Span, message: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, ..Self::error(span, message) }
    }

    pub fn fix(self, fix: impl Into<String>) -> Self {
        self.maybe_fix(Some(fix.into()))
    }

    pub fn maybe_fix(self, fix: Option<String>) -> Self {
        Self { fix: fix.or(self.fix), ..self }
    }

    pub fn related(self, span: Span, note: impl Into<String>) -> Self {
        Self { related: Some((span, note.into())), ..self }
    }

    pub fn render(&self, sources: &[Source], colour: bool) -> String {
        let level = if self.severity == Severity::Error { Level::ERROR } else { Level::WARNING };
        let mut groups = vec![Group::with_title(level.primary_title(&self.message))];
        // A fix may quote a file's name, whose control characters must not reach the terminal.
        let fix = self.fix.as_ref().map(|fix| fix.replace(char::is_control, "\u{fffd}"));
        let mut fix = fix.as_deref();
        if let Some(span) = self.span {
            groups[0] = groups[0].clone().element(quote(sources, span, &mut fix));
        }
        if let Some(fix) = fix {
            groups[0] = groups[0].clone().element(Level::HELP.message(fix));
        }
        if let Some((span, note)) = &self.related {
            groups.push(Level::NOTE.primary_title(note).element(quote(sources, *span, &mut None)));
        }
        if colour { Renderer::styled() } else { Renderer::plain() }.render(&groups)
    }
}

/// Only the span's first line is shown. It takes the fix if that fits beside the source.
fn quote<'a>(sources: &'a [Source], span: Span, fix: &mut Option<&'a str>) -> Element<'a> {
    let source = &sources[span.file as usize];
    let line = source.line_at(span.start);
    let bytes = source.line_range(line);
    if bytes.len() > LONGEST_QUOTED_LINE {
        let column = source.place(span).column as usize;
        return Origin::path(&source.shown_path).line(line as usize).char_column(column).into();
    }
    let label = fix.take_if(|fix| fix.chars().count() <= 70);
    let inside = |offset: u32| (offset as usize).clamp(bytes.start, bytes.end) - bytes.start;
    let annotation =
        AnnotationKind::Primary.span(inside(span.start)..inside(span.end)).label(label);
    Snippet::source(source.line(line))
        .line_start(line as usize)
        .path(&source.shown_path)
        .annotation(annotation)
        .into()
}

/// Puts them in reading order, each once, and cuts a flood short.
pub(crate) fn tidy(diagnostics: &mut Vec<Diagnostic>) {
    diagnostics
        .sort_by(|a, b| (a.severity, a.span, &a.message).cmp(&(b.severity, b.span, &b.message)));
    diagnostics.dedup_by(|a, b| (a.span, &a.message) == (b.span, &b.message));
    let hidden = diagnostics.split_off(diagnostics.len().min(MOST_SHOWN));
    diagnostics.sort_by_key(|diagnostic| diagnostic.span);
    if let Some(first) = hidden.first() {
        let message = "more problems follow, which are not shown";
        diagnostics
            .push(Diagnostic { severity: first.severity, ..Diagnostic::error(None, message) });
    }
}
