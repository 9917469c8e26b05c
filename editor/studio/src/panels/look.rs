//! Colours, and the small widgets that several panels share.

use eframe::egui::{
    self, Align2, Color32, FontId, Painter, Pos2, Response, TextStyle, Ui, WidgetInfo, WidgetType,
};
use spirant_vm::program::Unit;

pub const TEXT: Color32 = Color32::from_rgb(0xD5, 0xDA, 0xE1);
pub const FAINT: Color32 = Color32::from_rgb(0x8B, 0x95, 0xA3);
pub const GROUND: Color32 = Color32::from_rgb(0x12, 0x15, 0x1A);
pub const GRID: Color32 = Color32::from_rgb(0x2B, 0x31, 0x3B);
pub const BLUE: Color32 = Color32::from_rgb(0x6C, 0xB6, 0xFF);
pub const GREEN: Color32 = Color32::from_rgb(0x7C, 0xD9, 0x92);
pub const AMBER: Color32 = Color32::from_rgb(0xF2, 0xB8, 0x5C);
pub const RED: Color32 = Color32::from_rgb(0xFF, 0x7B, 0x72);
pub const VIOLET: Color32 = Color32::from_rgb(0xC7, 0x9B, 0xF5);
pub const TEAL: Color32 = Color32::from_rgb(0x5F, 0xD0, 0xC8);

pub fn apply(context: &egui::Context) {
    context.set_theme(egui::Theme::Dark);
    context.global_style_mut(|style| {
        (style.visuals.panel_fill, style.visuals.extreme_bg_color) =
            (Color32::from_rgb(0x1B, 0x1F, 0x26), GROUND);
        (
            style.visuals.widgets.noninteractive.fg_stroke.color,
            style.visuals.widgets.inactive.fg_stroke.color,
        ) = (TEXT, TEXT);
        style.visuals.weak_text_color = Some(FAINT);
        style.interaction.selectable_labels = false;
        style.text_styles.extend([
            (TextStyle::Monospace, FontId::monospace(13.0)),
            (TextStyle::Small, FontId::proportional(11.0)),
        ]);
    });
}

pub fn nth_colour(index: usize) -> Color32 {
    [
        BLUE,
        GREEN,
        AMBER,
        VIOLET,
        TEAL,
        Color32::from_rgb(0xF5, 0x9B, 0xC0),
        Color32::from_rgb(0xC9, 0xD4, 0x6B),
    ][index % 7]
}

/// What stands in backticks is set as code.
pub fn add_with_code(job: &mut egui::text::LayoutJob, text: &str, colour: Color32) {
    for (part, font) in text
        .split('`')
        .zip([FontId::proportional(12.5), FontId::monospace(11.5)].into_iter().cycle())
    {
        let colour = if font.family == egui::FontFamily::Monospace {
            colour.lerp_to_gamma(VIOLET, 0.4)
        } else {
            colour
        };
        job.append(part, 0.0, egui::TextFormat::simple(font, colour));
    }
}

/// For screen readers and tests.
pub fn named(response: Response, name: &str) -> Response {
    response.widget_info(|| WidgetInfo::labeled(WidgetType::Button, response.enabled(), name));
    response
}

pub fn icon(ui: &mut Ui, icon: &str, meaning: &str) -> bool {
    named(ui.small_button(icon), meaning).on_hover_text(meaning).clicked()
}

/// A line that is cut short where it does not fit.
pub fn row(ui: &mut Ui, is_selected: bool, text: impl Into<egui::WidgetText>) -> Response {
    ui.add(egui::Button::selectable(is_selected, text.into()).truncate())
}

pub fn caption(
    painter: &Painter,
    at: Pos2,
    anchor: Align2,
    text: impl ToString,
    colour: Color32,
) -> egui::Rect {
    painter.text(at, anchor, text, FontId::proportional(11.0), colour)
}

/// To three digits.
pub fn rounded(value: f64, unit: Unit) -> String {
    unit.show(format!("{value:.2e}").parse().unwrap_or(value))
}
