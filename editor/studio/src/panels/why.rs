//! The reasons for what was clicked on the timeline.

use eframe::egui::text::{LayoutJob, TextFormat};
use eframe::egui::{FontId, Label, RichText, ScrollArea, Sense, Ui};
use spirant_timeline::Explanation;

use super::Desk;
use super::look::{BLUE, FAINT, GREEN, TEXT};

#[derive(Clone)]
pub struct Answer {
    pub title: String,
    pub emitter: String,
    pub frames: std::ops::Range<u64>,
    pub lines: Vec<Explanation>,
}

pub fn show(ui: &mut Ui, desk: &mut Desk) {
    let Some(Answer { title, lines, .. }) = desk.view.why.clone() else {
        ui.strong("Why");
        ui.weak("Click a take to see what led to it, or a silence to see what was waited for.");
        return ui.take_available_space();
    };
    ui.add(Label::new(RichText::new(format!("Why: {title}")).strong()).truncate());
    ui.weak("The latest comes first. Click one to see its line.");
    ScrollArea::vertical().id_salt(title).auto_shrink(false).show(ui, |ui| {
        for Explanation { span, text } in lines.iter().rev() {
            let mut job = LayoutJob::default();
            span.iter().for_each(|span| {
                job.append(
                    &format!(
                        "{}:{}  ",
                        span.file.rsplit('/').next().unwrap_or_default(),
                        span.line
                    ),
                    0.0,
                    TextFormat::simple(FontId::proportional(11.0), BLUE),
                )
            });
            let colour = [("`: no", FAINT), ("`: yes", GREEN)]
                .into_iter()
                .find(|(verdict, _)| text.contains(verdict))
                .map_or(TEXT, |(_, colour)| colour);
            super::look::add_with_code(&mut job, text, colour);
            if let (true, Some(span)) =
                (ui.add(Label::new(job).sense(Sense::click())).clicked(), span)
            {
                desk.go_to_line(&span.file, span.line);
            }
        }
    });
}
