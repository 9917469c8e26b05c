//! Draws a plot's takes as bars, and its other events as ticks.

use spirant::tooling;

use super::canvas::{BAR_HEIGHT, Canvas, LETTER_WIDTH, ROW_HEIGHT};
use super::rows::{Labels, draw_section, group_by};
use super::timeline::{Mark, Take};

/// Draws a row for each bucket, and for each folder of takes that are in no declared bucket.
pub fn draw_takes(canvas: &mut Canvas, takes: &[Take], labels: &Labels) {
    let buckets = tooling::buckets_by_take(labels.bank);
    let rows = group_by(takes, |&take| {
        let bucket = buckets.get(&*take.path).copied();
        let folder = take.path.rsplit_once('/').map(|(folder, _)| folder);
        (&*take.emitter, bucket.or(folder).unwrap_or(&take.path))
    });

    draw_section(canvas, "takes", rows, |canvas, ((emitter, group), takes), colour| {
        canvas.row_label(colour, &labels.of(Some(emitter), group));
        draw_bars(canvas, &takes, colour);
        canvas.y += ROW_HEIGHT;
    });
}

fn draw_bars(canvas: &mut Canvas, takes: &[&Take], colour: &str) {
    let mut drawn_to = 0.0;
    for take in takes {
        // A take that earlier bars already cover is left out, which keeps a busy plot small.
        let from = canvas.x(take.start);
        let to = canvas.x(take.end);
        if to <= drawn_to + 0.5 {
            continue;
        }
        let remark = if take.is_cut { ", cut short" } else { "" };
        canvas.bar(from, to, colour, &format!("{}{remark}", take.path));

        let file = take.path.rsplit('/').next().unwrap_or_default();
        let has_room = to - from > LETTER_WIDTH * file.chars().count() as f64 + 4.0;
        if has_room && from >= drawn_to - 0.5 {
            canvas.bar_text(from, file);
        }
        drawn_to = to;
    }
}

pub fn draw_marks(canvas: &mut Canvas, marks: &[Mark], labels: &Labels) {
    let rows = group_by(marks, |&mark| (&*mark.emitter, &*mark.name));
    draw_section(canvas, "commands", rows, |canvas, ((emitter, name), marks), _| {
        let is_trouble = name.starts_with('(');
        let colour = if is_trouble { "#c00" } else { "#222" };
        canvas.row_label(colour, &labels.of(Some(emitter), name));

        let tick =
            |mark: &&Mark| format!("M{:.1} {:.1}v{BAR_HEIGHT}", canvas.x(mark.frame), canvas.y);
        let mut ticks: Vec<String> = marks.iter().map(tick).collect();
        ticks.dedup();
        let path = ticks.concat();
        canvas.add(&format!(r#"<path d="{path}" stroke="{colour}" stroke-width="1.5"/>"#));
        canvas.y += ROW_HEIGHT;
    });
}
