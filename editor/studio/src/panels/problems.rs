//! The list of errors and warnings under the editor. It is hidden while there are none.

use eframe::egui::{Label, Panel, RichText, ScrollArea, Sense, Ui};
use spirant::tooling::Text;
use spirant_compiler::Diagnostic;

use super::context::PanelContext;
use super::theme::severity_colour;

pub fn show(ui: &mut Ui, context: &mut PanelContext) {
    let Some(analysis) = context.project.analysis() else { return };
    let text = analysis.text.clone();
    if text.diagnostics.is_empty() {
        return;
    }

    Panel::bottom("problems").resizable(true).default_size(72.0).show(ui, |ui| {
        ui.add_space(4.0);
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            for diagnostic in &text.diagnostics {
                let colour = severity_colour(diagnostic.severity);
                let line = RichText::new(describe(diagnostic, &text)).color(colour);
                let label = ui.add(Label::new(line).sense(Sense::click()));
                if label.clicked()
                    && let Some(span) = diagnostic.span
                {
                    context.go_to(span);
                }
            }
        });
    });
}

/// Writes a diagnostic on one line, with its place and its fix.
fn describe(diagnostic: &Diagnostic, text: &Text) -> String {
    let mut line = diagnostic.message.clone();
    if let Some(span) = diagnostic.span {
        let source = &text.sources[span.file as usize];
        line = format!("{}:{}: {line}", source.path, source.line_at(span.start));
    }
    if let Some(fix) = &diagnostic.fix {
        line = format!("{line}; {fix}");
    }
    line
}
