//! Every error and warning, with its fix.

use eframe::egui::{Label, Panel, RichText, ScrollArea, Sense, Ui};
use spirant_compiler::Severity;

use super::Desk;
use super::look::{AMBER, RED};

pub fn show(ui: &mut Ui, desk: &mut Desk) {
    let Some(text) = desk
        .project
        .analysis
        .as_ref()
        .map(|analysis| analysis.text.clone())
        .filter(|text| !text.diagnostics.is_empty())
    else {
        return;
    };
    Panel::bottom("problems").resizable(true).default_size(72.0).show(ui, |ui| {
        ui.add_space(4.0);
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            for found in &text.diagnostics {
                let place = found.span.map(|span| (&text.sources[span.file as usize], span)).map(
                    |(source, span)| format!("{}:{}: ", source.path, source.line_at(span.start)),
                );
                let line = format!(
                    "{}{}{}",
                    place.unwrap_or_default(),
                    found.message,
                    found.fix.as_ref().map_or(String::new(), |fix| format!("; {fix}"))
                );
                let label =
                    Label::new(RichText::new(line).color(if found.severity == Severity::Error {
                        RED
                    } else {
                        AMBER
                    }))
                    .sense(Sense::click());
                if let (true, Some(span)) = (ui.add(label).clicked(), found.span) {
                    desk.go_to(span);
                }
            }
        });
    });
}
