//! The timeline's row of takes.

use std::collections::HashMap;
use std::ops::Range;

use eframe::egui::{Align2, Color32, Rect, Sense, StrokeKind, Ui, pos2, vec2};
use spirant_timeline::{Take, Track};

use super::row::{LINE_HEIGHT, Row};
use crate::panels::theme::{TEXT, series_colour};
use crate::panels::values::last_segment;
use crate::panels::widgets::{paint_label, with_label};

/// Takes that overlap in time are spread over this many lines.
const LINES: usize = 2;
pub const HEIGHT: f32 = LINES as f32 * LINE_HEIGHT + 4.0;
const MAX_TAKES_DRAWN: usize = 2000;

/// Gives all takes of one folder the same colour.
#[derive(Default)]
pub struct FolderColours {
    /// Folders are numbered in the order in which they first appear.
    numbers: HashMap<String, usize>,
}

impl FolderColours {
    fn colour_of(&mut self, take: &str) -> Color32 {
        let folder = take.rsplit_once('/').map_or(take, |(folder, _)| folder);
        let next_number = self.numbers.len();
        let number = self.numbers.entry(folder.into()).or_insert(next_number);
        series_colour(*number)
    }
}

/// Returns the take that was clicked. `selected` is the frames that the Why panel is explaining.
pub fn show<'a>(
    ui: &Ui,
    row: &Row,
    track: &'a Track,
    selected: Option<&Range<u64>>,
    colours: &mut FolderColours,
) -> Option<&'a Take> {
    if let Some(frames) = selected {
        let left = row.axis.x_of(frames.start);
        let area = row.rect.with_min_x(left).with_max_x(row.axis.x_of(frames.end));
        row.painter.rect_filled(area, 0, TEXT.gamma_multiply(0.15));
    }

    let first = row.first_frame();
    let last = row.last_frame();
    let is_visible = |take: &Take| take.frames.end >= first && take.frames.start <= last;
    let visible = track.takes.iter().enumerate().filter(|(_, take)| is_visible(take));

    let mut clicked = None;
    let mut line_ends = [0; LINES];
    for (index, take) in visible.take(MAX_TAKES_DRAWN) {
        let free_line = line_ends.iter().position(|&end| end <= take.frames.start);
        let line = free_line.unwrap_or(index % LINES);
        line_ends[line] = take.frames.end;

        let block = block_of(row, take, line);
        let response = ui.interact(block, ui.id().with(("take", index)), Sense::click());
        let response = with_label(response, &format!("Take {}", take.name));

        let is_selected = selected.is_some_and(|frames| frames.start == take.frames.start);
        let colour = colours.colour_of(&take.name).gamma_multiply(0.8);
        paint_block(row, block, take, colour, is_selected || response.hovered());

        if response.on_hover_text(&*take.name).clicked() {
            clicked = Some(take);
        }
    }
    clicked
}

/// A take that is still playing is drawn only up to the present.
fn block_of(row: &Row, take: &Take, line: usize) -> Rect {
    let left = row.axis.x_of(take.frames.start);
    let right = row.axis.x_of(take.frames.end.min(row.axis.now()));
    let top = row.rect.top() + 3.0 + line as f32 * LINE_HEIGHT;
    let size = vec2((right - left - 1.0).max(2.0), LINE_HEIGHT - 2.0);
    Rect::from_min_size(pos2(left, top), size).intersect(row.rect)
}

fn paint_block(row: &Row, block: Rect, take: &Take, colour: Color32, is_outlined: bool) {
    row.painter.rect_filled(block, 3, colour);
    if is_outlined {
        row.painter.rect_stroke(block, 3, (1.5, Color32::WHITE), StrokeKind::Inside);
    }
    if block.width() > 30.0 {
        let painter = row.painter.with_clip_rect(block.shrink(2.0));
        let position = block.left_center() + vec2(4.0, 0.0);
        paint_label(&painter, position, Align2::LEFT_CENTER, label_of(&take.name), Color32::BLACK);
    }
}

/// Shortens a take's path to its file and the folder that holds the file.
fn label_of(path: &str) -> String {
    match path.rsplit_once('/') {
        Some((folder, file)) if folder != file => format!("{}/{file}", last_segment(folder)),
        _ => last_segment(path).into(),
    }
}
