//! A bucket's takes, to look at and to hear.

use eframe::egui::{Align2, Color32, ComboBox, Painter, Rect, Sense, Ui, pos2, vec2};
use spirant::tooling::{self, BucketView, TakeView};

use super::Desk;
use super::look::{self, BLUE, FAINT, GREEN, GROUND, TEAL};

/// One that is written in place has its owner's name, and its number there.
fn title(bucket: BucketView) -> String {
    bucket.name().replace(['#', '='], ", bucket ")
}

pub fn show(ui: &mut Ui, desk: &mut Desk) {
    let Some(bank) = desk.session.bank.clone() else { return };

    let Some(bucket) =
        tooling::buckets(&bank).min_by_key(|bucket| bucket.name() != desk.view.bucket)
    else {
        ui.weak("The project declares no `bucket`.");
        return;
    };
    ui.horizontal(|ui| {
        ComboBox::new("bucket", "")
            .selected_text(title(bucket))
            .width(220.0)
            .height(400.0)
            .show_ui(ui, |ui| {
                tooling::buckets(&bank).for_each(|other| {
                    _ = ui.selectable_value(
                        &mut desk.view.bucket,
                        other.name().into(),
                        title(other),
                    )
                });
            });
        if ui.button("Stop the take").clicked() {
            desk.session.audition(None);
        }
    });

    let seconds = |take: TakeView| take.frames() as f32 / take.rate() as f32;
    let longest = bucket.entries().map(|entry| seconds(entry.take)).fold(1e-3, f32::max);
    let latest = desk
        .session
        .track()
        .and_then(|track| track.takes.back())
        .map(|take| take.name.clone())
        .unwrap_or_default();
    for entry in bucket.entries() {
        let (rect, response) =
            ui.allocate_exact_size(vec2(ui.available_width(), 58.0), Sense::click());
        let (take, painter) = (entry.take, ui.painter_at(rect));
        if !ui.is_rect_visible(rect) {
            continue;
        }
        painter.rect_filled(rect, 4, if response.hovered() { look::GRID } else { GROUND });
        let wave = Rect::from_min_size(
            rect.min + vec2(8.0, 20.0),
            vec2((rect.width() - 16.0) * seconds(take) / longest, 34.0),
        );
        paint_waveform(&painter, wave, take, if latest == take.name() { GREEN } else { BLUE });
        let peak =
            f64::from(take.peaks().iter().copied().max().unwrap_or(0).max(1)) / f64::from(u16::MAX);
        let weight =
            if entry.weight == 1.0 { String::new() } else { format!("weight {}, ", entry.weight) };
        let facts = look::caption(
            &painter,
            rect.right_top() + vec2(-8.0, 4.0),
            Align2::RIGHT_TOP,
            format!("{weight}{:.2} s, peak {:.0} dB", seconds(take), 20.0 * peak.log10()),
            FAINT,
        );
        look::caption(
            &ui.painter_at(rect.with_max_x(facts.left() - 8.0)),
            rect.min + vec2(8.0, 4.0),
            Align2::LEFT_TOP,
            format!("▶ {}", take.name()),
            look::TEXT,
        );
        if look::named(response, &format!("Hear {}", take.name())).clicked() {
            desk.session.audition(Some(entry.path));
        }
    }
}

/// Its peak fills the height. Its cues stand on it.
pub fn paint_waveform(painter: &Painter, rect: Rect, take: TakeView, colour: Color32) {
    let (peaks, columns) = (take.peaks(), rect.width().clamp(1.0, 4096.0) as usize);
    let highest = f32::from(peaks.iter().copied().max().unwrap_or(0).max(1));
    for column in 0..columns {
        let first = column * peaks.len() / columns;
        let peak = peaks
            .iter()
            .take(((column + 1) * peaks.len() / columns).max(first + 1))
            .skip(first)
            .copied()
            .max()
            .unwrap_or(0);
        let reach = (f32::from(peak) / highest * rect.height() / 2.0).max(0.5);
        painter.vline(
            rect.left() + column as f32,
            rect.center().y - reach..=rect.center().y + reach,
            (1.0, colour),
        );
    }
    let mut free = f32::MIN;
    for cue in take.cues().take(1000) {
        let x = rect.left() + rect.width() * cue.frame as f32 / take.frames().max(1) as f32;
        painter.vline(x, rect.y_range(), (1.0, TEAL));
        if x > free {
            free = look::caption(
                painter,
                pos2(x + 3.0, rect.bottom()),
                Align2::LEFT_BOTTOM,
                cue.text,
                TEAL,
            )
            .right();
        }
    }
}
