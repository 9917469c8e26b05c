//! The line numbers, and the notes after lines: which voices wait there, and what is wrong there.

use std::collections::BTreeMap;

use eframe::egui::text_edit::TextEditOutput;
use eframe::egui::{Align2, Color32, Id, Rect, Sense, Shape, Ui, pos2};
use spirant::tooling::{self, Text};

use super::highlight::Underline;
use crate::panels::theme::{FAINT, GREEN, severity_colour};
use crate::panels::widgets::{paint_label, with_label};
use crate::session::Session;

/// With more voices than this on one line, the note counts them instead of naming their emitters.
const MAX_EMITTERS_NAMED: usize = 3;

struct Note {
    colour: Color32,
    text: String,
}

/// A line has at most one note, and a later note replaces an earlier one.
#[derive(Default)]
pub struct Notes {
    /// Lines count from 1.
    by_line: BTreeMap<usize, Note>,
}

impl Notes {
    /// Marks the lines at which voices are waiting. `path` leads from the project's root, and
    /// `text` is what the editor holds, which may differ from the version that is playing.
    pub fn add_voices(&mut self, session: &Session, path: &str, text: &str) {
        let Some(played) = session.bank().and_then(tooling::text_of) else { return };
        let Some(played) = played.sources.iter().find(|source| source.path == path) else { return };

        for (played_line, emitters) in waiting_emitters_by_line(session, path) {
            let Some(line) = moved_line(&played.text, text, played_line as usize) else { continue };
            let who = if emitters.len() > MAX_EMITTERS_NAMED {
                format!("{} voices", emitters.len())
            } else {
                emitters.join(", ")
            };
            self.by_line.insert(line, Note { colour: GREEN, text: format!("◀ {who}") });
        }
    }

    /// Adds the errors and warnings of a file, and returns what to underline for them.
    pub fn add_problems(&mut self, text: &Text, file: u32) -> Vec<Underline> {
        let mut underlines = Vec::new();
        // Going backward leaves each line with the note of its first problem.
        for diagnostic in text.diagnostics.iter().rev() {
            let Some(span) = diagnostic.span.filter(|span| span.file == file) else { continue };
            let colour = severity_colour(diagnostic.severity);
            let line = text.sources[file as usize].line_at(span.start) as usize;
            self.by_line.insert(line, Note { colour, text: diagnostic.message.clone() });
            underlines.push(Underline { bytes: span.range(), colour });
        }
        underlines
    }

    /// Paints the line numbers and the notes. It returns the tints of the lines that have a note,
    /// which the caller must put behind the text.
    pub fn paint(&self, ui: &Ui, output: &TextEditOutput) -> Vec<Shape> {
        let painter = ui.painter();
        let mut tints = Vec::new();
        for (line, row) in (1..).zip(&output.galley.rows) {
            let row = row.rect().translate(output.galley_pos.to_vec2());
            let full_width = Rect::from_x_y_ranges(ui.clip_rect().x_range(), row.y_range());
            if !ui.is_rect_visible(full_width) {
                continue;
            }

            let note = self.by_line.get(&line);
            let in_gutter = pos2(output.galley_pos.x - 12.0, row.center().y);
            let number_colour = note.map_or(FAINT, |note| note.colour);
            paint_label(painter, in_gutter, Align2::RIGHT_CENTER, line, number_colour);

            if let Some(Note { colour, text }) = note {
                tints.push(Shape::rect_filled(full_width, 0, colour.gamma_multiply(0.16)));
                let after_text = pos2(row.right() + 16.0, row.center().y);
                let rect = paint_label(painter, after_text, Align2::LEFT_CENTER, text, *colour);
                let response = ui.interact(rect, Id::new(("note", line)), Sense::hover());
                with_label(response, &format!("Line {line}: {text}"));
            }
        }
        tints
    }
}

/// For each line of a file, lists the emitter of each traced voice that is waiting there.
fn waiting_emitters_by_line<'a>(session: &'a Session, path: &str) -> BTreeMap<u32, Vec<&'a str>> {
    let mut by_line: BTreeMap<u32, Vec<&str>> = BTreeMap::new();
    if !session.is_live() {
        return by_line;
    }

    let timeline = session.timeline();
    for (emitter, track) in timeline.tracks() {
        if !timeline.latest().is_all_traced && emitter != session.selected_emitter() {
            continue;
        }
        for wait in track.current_waits.values() {
            if let Some(span) = &wait.explanation.span
                && span.file == path
            {
                by_line.entry(span.line).or_default().push(emitter);
            }
        }
    }
    by_line
}

/// Finds a line of the text `old` in the text `new`. If lines were added or removed, that works
/// only above the first difference and below the last. Lines count from 1.
fn moved_line(old: &str, new: &str, line: usize) -> Option<usize> {
    let is_same = |(old, new): &(&str, &str)| old == new;
    let same_at_top = old.lines().zip(new.lines()).take_while(is_same).count();
    let same_at_bottom = old.lines().rev().zip(new.lines().rev()).take_while(is_same).count();
    let old_count = old.lines().count();
    let new_count = new.lines().count();

    if line <= same_at_top || old_count == new_count {
        Some(line)
    } else if line + same_at_bottom > old_count {
        (line + new_count).checked_sub(old_count)
    } else {
        None
    }
}
