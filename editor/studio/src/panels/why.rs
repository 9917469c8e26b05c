//! The Why panel, which explains whatever was clicked on the timeline.

use std::ops::Range;

use eframe::egui::text::{LayoutJob, TextFormat};
use eframe::egui::{FontId, Label, RichText, ScrollArea, Sense, Ui};
use spirant::Name;
use spirant_timeline::Explanation;

use super::context::PanelContext;
use super::theme::{BLUE, FAINT, GREEN, TEXT};
use super::values::last_segment;
use super::widgets::append_with_code;

/// A take, marker or silence that was clicked on the timeline.
pub struct Selection {
    pub title: String,
    pub emitter: Name,
    pub frames: Range<u64>,
    /// The oldest comes first.
    pub explanations: Vec<Explanation>,
}

pub fn show(ui: &mut Ui, context: &mut PanelContext, selection: Option<&Selection>) {
    let Some(Selection { title, explanations, .. }) = selection else {
        ui.strong("Why");
        ui.weak("Click a take to see what led to it, or a silence to see what was waited for.");
        ui.take_available_space();
        return;
    };

    ui.add(Label::new(RichText::new(format!("Why: {title}")).strong()).truncate());
    ui.weak("The latest comes first. Click one to see its line.");
    ScrollArea::vertical().id_salt(title).auto_shrink(false).show(ui, |ui| {
        for explanation in explanations.iter().rev() {
            let label = ui.add(Label::new(lay_out(explanation)).sense(Sense::click()));
            if label.clicked()
                && let Some(span) = &explanation.span
            {
                context.go_to_line(&span.file, span.line);
            }
        }
    });
}

fn lay_out(Explanation { span, text }: &Explanation) -> LayoutJob {
    let mut job = LayoutJob::default();
    if let Some(span) = span {
        let place = format!("{}:{}  ", last_segment(&span.file), span.line);
        job.append(&place, 0.0, TextFormat::simple(FontId::proportional(11.0), BLUE));
    }

    // The explanation of a branch has its result right after the quoted test.
    let colour = if text.contains("`: no") {
        FAINT
    } else if text.contains("`: yes") {
        GREEN
    } else {
        TEXT
    };
    append_with_code(&mut job, text, colour);
    job
}
