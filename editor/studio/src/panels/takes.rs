//! The Takes tab, which shows the waveforms of a bucket's takes, and plays one when it is clicked.

use eframe::egui::{Align2, ComboBox, Rect, Sense, Ui, vec2};
use spirant::Bank;
use spirant::tooling::{self, BucketEntry, BucketView, TakeView};

use super::theme::{BACKGROUND, BLUE, FAINT, GREEN, GRID, TEXT};
use super::waveform::{highest_peak, paint_waveform};
use super::widgets::{paint_label, with_label};
use crate::session::Session;

#[derive(Default)]
pub struct TakesTab {
    /// The name of the bucket to show. If the bank has no such bucket, its first is shown.
    bucket: String,
}

impl TakesTab {
    pub fn show(&mut self, ui: &mut Ui, session: &mut Session) {
        let Some(bank) = session.bank().cloned() else { return };
        let chosen = tooling::buckets(&bank).find(|bucket| bucket.name() == self.bucket);
        let Some(bucket) = chosen.or_else(|| tooling::buckets(&bank).next()) else {
            ui.weak("The project declares no `bucket`.");
            return;
        };

        ui.horizontal(|ui| {
            self.show_bucket_menu(ui, &bank, bucket);
            if ui.button("Stop the take").clicked() {
                session.audition(None);
            }
        });

        let longest = bucket.entries().map(|entry| seconds(entry.take)).fold(1e-3, f32::max);
        let latest_take = session.selected_track().and_then(|track| track.takes.back());
        let latest_name = latest_take.map(|take| take.name.clone()).unwrap_or_default();
        for entry in bucket.entries() {
            let is_latest = latest_name == entry.take.name();
            if show_take(ui, &entry, longest, is_latest) {
                session.audition(Some(entry.path));
            }
        }
    }

    fn show_bucket_menu(&mut self, ui: &mut Ui, bank: &Bank, shown: BucketView) {
        let menu = ComboBox::new("bucket", "").selected_text(title(shown));
        menu.width(220.0).height(400.0).show_ui(ui, |ui| {
            for bucket in tooling::buckets(bank) {
                ui.selectable_value(&mut self.bucket, bucket.name().into(), title(bucket));
            }
        });
    }
}

/// A bucket that is written in place is named after the declaration that holds it, followed by `#`
/// or `=` and a number.
fn title(bucket: BucketView) -> String {
    bucket.name().replace(['#', '='], ", bucket ")
}

fn seconds(take: TakeView) -> f32 {
    take.frames() as f32 / take.rate() as f32
}

/// Returns whether the take was clicked. A take of `longest_seconds` fills the width.
fn show_take(ui: &mut Ui, entry: &BucketEntry, longest_seconds: f32, is_latest: bool) -> bool {
    let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), 58.0), Sense::click());
    if !ui.is_rect_visible(rect) {
        return false;
    }
    let take = entry.take;
    let painter = ui.painter_at(rect);
    painter.rect_filled(rect, 4, if response.hovered() { GRID } else { BACKGROUND });

    let width = (rect.width() - 16.0) * seconds(take) / longest_seconds;
    let waveform = Rect::from_min_size(rect.min + vec2(8.0, 20.0), vec2(width, 34.0));
    paint_waveform(&painter, waveform, take, if is_latest { GREEN } else { BLUE });

    let top_right = rect.right_top() + vec2(-8.0, 4.0);
    let details = paint_label(&painter, top_right, Align2::RIGHT_TOP, describe(entry), FAINT);
    let name_painter = ui.painter_at(rect.with_max_x(details.left() - 8.0));
    let name = format!("▶ {}", take.name());
    paint_label(&name_painter, rect.min + vec2(8.0, 4.0), Align2::LEFT_TOP, name, TEXT);

    with_label(response, &format!("Hear {}", take.name())).clicked()
}

fn describe(entry: &BucketEntry) -> String {
    let peak = f64::from(highest_peak(entry.take)) / f64::from(u16::MAX);
    let details = format!("{:.2} s, peak {:.0} dB", seconds(entry.take), 20.0 * peak.log10());
    if entry.weight == 1.0 { details } else { format!("weight {}, {details}", entry.weight) }
}
