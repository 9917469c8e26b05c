//! Paints a take's waveform, with its cues.

use eframe::egui::{Align2, Color32, Painter, Rect, pos2};
use spirant::tooling::TakeView;

use super::theme::TEAL;
use super::widgets::paint_label;

const MAX_COLUMNS: f32 = 4096.0;
const MAX_CUES: usize = 1000;

/// Returns the take's highest peak, with `u16::MAX` for full scale. Even for silence it is at least
/// 1, so that it can be a divisor.
pub fn highest_peak(take: TakeView) -> u16 {
    take.peaks().into_iter().max().unwrap_or(0).max(1)
}

/// The waveform is scaled so that its highest peak fills the height of `rect`.
pub fn paint_waveform(painter: &Painter, rect: Rect, take: TakeView, colour: Color32) {
    let peaks = take.peaks();
    let highest = f32::from(highest_peak(take));
    let columns = rect.width().clamp(1.0, MAX_COLUMNS) as usize;
    let middle = rect.center().y;
    for column in 0..columns {
        let first = column * peaks.len() / columns;
        let end = ((column + 1) * peaks.len() / columns).max(first + 1);
        let peak = peaks.iter().take(end).skip(first).copied().max().unwrap_or(0);

        let half_height = (f32::from(peak) / highest * rect.height() / 2.0).max(0.5);
        let x = rect.left() + column as f32;
        painter.vline(x, middle - half_height..=middle + half_height, (1.0, colour));
    }

    paint_cues(painter, rect, take);
}

/// A cue's label is left out if it would overlap the label before it.
fn paint_cues(painter: &Painter, rect: Rect, take: TakeView) {
    let mut label_end = f32::MIN;
    for cue in take.cues().take(MAX_CUES) {
        let x = rect.left() + rect.width() * cue.frame as f32 / take.frames().max(1) as f32;
        painter.vline(x, rect.y_range(), (1.0, TEAL));
        if x > label_end {
            let position = pos2(x + 3.0, rect.bottom());
            label_end = paint_label(painter, position, Align2::LEFT_BOTTOM, cue.text, TEAL).right();
        }
    }
}
