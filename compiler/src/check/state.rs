//! Everything that the checker remembers, split by job.
//!
//! Each part keeps its fields private and does not know [`Checker`], which only holds the parts
//! together for the rules that need several of them.

pub mod assets;
pub mod body;
pub mod curve_units;
pub mod declarations;
pub mod diagnostics;
pub mod effect_log;
pub mod header_progress;
pub mod index;
pub mod item;
pub mod names;
pub mod requests;

use spirant_vm::program::Route;

use crate::diagnostic::Diagnostic;
use crate::hir::{Expr, ExprKind};
use crate::project::Project;
use crate::source::Span;
use crate::types::Type;
use assets::Assets;
use body::{Body, Temporary};
use curve_units::CurveUnits;
use declarations::Declarations;
use diagnostics::Diagnostics;
use header_progress::HeaderProgress;
use index::IndexBuilder;
use names::Names;

/// A message quotes at most this many bytes of a script.
const MAX_SNIPPET_BYTES: usize = 200;

pub struct Checker<'a> {
    pub project: &'a Project,
    pub names: Names<'a>,
    pub index: IndexBuilder<'a>,
    pub declarations: Declarations,
    pub headers: HeaderProgress,
    pub curve_units: CurveUnits,
    pub body: Body,
    pub assets: Assets<'a>,
    /// The sends and keys between buses, each with its place.
    pub routes: Vec<(Route, Span)>,
    pub diagnostics: Diagnostics,
}

impl<'a> Checker<'a> {
    pub fn new(project: &'a Project, assets: Assets<'a>, curve_units: CurveUnits) -> Self {
        Self {
            project,
            names: Names::new(project),
            index: IndexBuilder::new(project),
            declarations: Declarations::new(project),
            headers: HeaderProgress::default(),
            curve_units,
            body: Body::default(),
            assets,
            routes: Vec::new(),
            diagnostics: Diagnostics::default(),
        }
    }

    /// Reports an error, and returns the value that stands in for the faulty one.
    #[must_use]
    pub fn fail(&mut self, span: Span, message: impl Into<String>, fix: impl Into<String>) -> Expr {
        self.diagnostics.error(span, message, fix);
        Expr::error(span)
    }

    /// Like [`Self::fail`], for an error that may have no fix.
    #[must_use]
    pub fn fail_with(&mut self, span: Span, message: String, fix: Option<String>) -> Expr {
        self.diagnostics.push(Diagnostic::error(span, message).maybe_fix(fix));
        Expr::error(span)
    }

    /// Reports that something is missing, unless recovery from a syntax error may have removed it.
    pub fn report_missing(&mut self, span: Span, message: impl Into<String>, fix: &str) {
        if !self.body.has_syntax_error() {
            self.diagnostics.error(span, message, fix);
        }
    }

    /// The script's text at `span`, on one line and cut short if it is long.
    pub fn snippet(&self, span: Span) -> String {
        let text = self.project.text(span);
        let head = &text[..text.floor_char_boundary(MAX_SNIPPET_BYTES)];
        let words: Vec<&str> = head.split_whitespace().collect();
        let ellipsis = if head.len() < text.len() { " …" } else { "" };
        words.join(" ") + ellipsis
    }

    /// Names a type in a message, as in "a time".
    pub fn describe(&self, ty: &Type) -> String {
        self.declarations.describe(ty)
    }

    /// Makes an expression that is as wide as its type.
    pub fn typed(&self, kind: ExprKind, ty: Type, span: Span) -> Expr {
        let width = self.declarations.width(&ty);
        Expr { kind, ty, width, span }
    }

    /// Adds a local without a name to the current body.
    pub fn temporary(&mut self, ty: &Type) -> Temporary {
        self.body.add_local(ty, self.declarations.width(ty))
    }
}
