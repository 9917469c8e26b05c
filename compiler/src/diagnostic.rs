//! The one type for every error and warning, and how it is shown in a terminal.

use std::collections::BTreeMap;
use std::sync::Arc;

use annotate_snippets::{AnnotationKind, Element, Group, Level, Origin, Renderer, Snippet};

use crate::source::{Source, Span};

/// More errors than this would only bury the first ones.
pub(crate) const MAX_SHOWN: usize = 200;
/// Further warnings of one kind are only counted, since editors list them all after each change.
const MAX_WARNINGS_OF_A_KIND: usize = 2000;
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
    /// How many problems this stands for. That is 1, unless it counts those that are not listed.
    pub count: usize,
    /// The name of its kind, if its wording does not tell that.
    kind: Option<String>,
}

impl Diagnostic {
    pub fn new(
        severity: Severity,
        span: impl Into<Option<Span>>,
        message: impl Into<String>,
    ) -> Self {
        Self {
            severity,
            message: message.into(),
            span: span.into(),
            fix: None,
            related: None,
            count: 1,
            kind: None,
        }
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

    /// Names the kind of a warning whose wording varies by more than names and numbers.
    pub fn of_kind(self, kind: &str) -> Self {
        Self { kind: Some(kind.into()), ..self }
    }

    /// A text that all diagnostics of one kind share. Unless the kind has a name, it is the message
    /// without its numbers and without what it quotes.
    pub fn kind(&self) -> String {
        if let Some(kind) = &self.kind {
            return kind.clone();
        }
        let unquoted = self.message.split('`').step_by(2).flat_map(str::chars);
        unquoted.filter(|character| character.is_alphabetic()).collect()
    }

    pub fn render(&self, sources: &[Arc<Source>], colour: bool) -> String {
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

fn is_quotable(sources: &[Arc<Source>], span: Span) -> bool {
    let source = &sources[span.file as usize];
    source.line_range(source.line_at(span.start)).len() <= MAX_QUOTED_LINE_BYTES
}

/// Shows the first line of a span, or only its place if that line is too long.
fn quote<'a>(sources: &'a [Arc<Source>], span: Span, label: Option<&'a str>) -> Element<'a> {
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

/// Puts diagnostics in reading order and removes repeats. The errors and each kind of warning have
/// a limit of their own, so that a flood of one hides none of the others.
pub(crate) fn sort_and_limit(diagnostics: &mut Vec<Diagnostic>) {
    diagnostics
        .sort_by(|a, b| (a.severity, a.span, &a.message).cmp(&(b.severity, b.span, &b.message)));
    diagnostics.dedup_by(|a, b| a.span == b.span && a.message == b.message);

    let error_count = diagnostics.partition_point(|it| it.severity == Severity::Error);
    let mut warnings = diagnostics.split_off(error_count);
    let unlisted = limit_warnings(&mut warnings);
    diagnostics.truncate(MAX_SHOWN);
    diagnostics.extend(warnings);

    diagnostics.sort_by_key(|diagnostic| diagnostic.span);
    diagnostics.extend(unlisted);
    if error_count > MAX_SHOWN {
        diagnostics.push(Diagnostic::error(None, "more problems follow, which are not shown"));
    }
}

/// Removes the warnings that are past the limit of their kind, and returns a count for each kind.
fn limit_warnings(warnings: &mut Vec<Diagnostic>) -> Vec<Diagnostic> {
    let mut counts: BTreeMap<String, usize> = BTreeMap::new();
    let mut first_unlisted = Vec::new();
    warnings.retain(|warning| {
        let count = counts.entry(warning.kind()).or_default();
        *count += 1;
        if *count == MAX_WARNINGS_OF_A_KIND + 1 {
            first_unlisted.push(warning.clone());
        }
        *count <= MAX_WARNINGS_OF_A_KIND
    });

    let mut unlisted = Vec::new();
    for first in first_unlisted {
        let kind = first.kind();
        let count = counts[&kind] - MAX_WARNINGS_OF_A_KIND;
        let message = format!("not listed: {count} more of the kind \"{}\"", first.message);
        let summary = Diagnostic::new(Severity::Warning, None, message).of_kind(&kind);
        unlisted.push(Diagnostic { count, ..summary });
    }
    unlisted
}
