//! Small widgets that several panels use.

use eframe::egui::text::LayoutJob;
use eframe::egui::{
    Align2, Button, Color32, FontId, Painter, Pos2, Rect, Response, TextFormat, Ui, WidgetInfo,
    WidgetText, WidgetType,
};

use super::theme::VIOLET;

/// Gives a widget the name by which screen readers and tests know it.
pub fn with_label(response: Response, label: &str) -> Response {
    response.widget_info(|| WidgetInfo::labeled(WidgetType::Button, response.enabled(), label));
    response
}

/// Adds a small button with `label` as its tooltip, and returns whether it was clicked.
pub fn icon_button(ui: &mut Ui, icon: &str, label: &str) -> bool {
    with_label(ui.small_button(icon), label).on_hover_text(label).clicked()
}

/// Adds a clickable line of text, which is truncated if it does not fit.
pub fn list_item(ui: &mut Ui, is_selected: bool, text: impl Into<WidgetText>) -> Response {
    ui.add(Button::selectable(is_selected, text.into()).truncate())
}

/// Fills an open menu with choices, and returns the one that was clicked.
pub fn menu_choices<'a>(
    ui: &mut Ui,
    choices: impl IntoIterator<Item = &'a str>,
    current: &str,
) -> Option<&'a str> {
    let mut clicked = None;
    for choice in choices {
        if ui.selectable_label(choice == current, choice).clicked() {
            clicked = Some(choice);
        }
    }
    clicked
}

/// Paints a small label on a plot, and returns the space that it takes.
pub fn paint_label(
    painter: &Painter,
    position: Pos2,
    anchor: Align2,
    text: impl ToString,
    colour: Color32,
) -> Rect {
    painter.text(position, anchor, text, FontId::proportional(11.0), colour)
}

/// Appends text in which the parts between backticks are shown as code.
pub fn append_with_code(job: &mut LayoutJob, text: &str, colour: Color32) {
    for (index, part) in text.split('`').enumerate() {
        let is_code = index % 2 == 1;
        let format = if is_code {
            TextFormat::simple(FontId::monospace(11.5), colour.lerp_to_gamma(VIOLET, 0.4))
        } else {
            TextFormat::simple(FontId::proportional(12.5), colour)
        };
        job.append(part, 0.0, format);
    }
}
