//! Dragging a curve's point, which rewrites the point's text and plays the result.

use std::path::PathBuf;

use eframe::egui::Vec2;
use spirant_vm::program::Curve;

use super::plot::Plot;
use crate::curve_text::{PointText, Rounded};
use crate::project::Project;

/// A value stays as it is until the pointer has moved this many pixels along its axis. So a drag
/// that is meant to be straight changes only one of the two values.
const DEAD_ZONE: f32 = 5.0;

pub struct Drag {
    /// The curve, with the point where it has been dragged to. It is drawn in place of the compiled
    /// curve until the compiler has caught up.
    curve: Curve,
    /// The key of the document that holds the curve.
    document: PathBuf,
    text: PointText,
    /// The plot as it was when the drag began, so that its axes do not move under the pointer.
    plot: Plot,
    start_values: [f64; 2],
    /// Whether the document had no other unsaved edits when the drag began.
    was_saved: bool,
    has_undo_step: bool,
    is_released: bool,
}

impl Drag {
    /// Fails with a message for the user if the point's text cannot be rewritten.
    pub fn begin(
        project: &mut Project,
        document_key: PathBuf,
        curve: &Curve,
        point: usize,
        plot: Plot,
    ) -> Result<Self, String> {
        let document = project.document(&document_key);
        let text = PointText::find(&document.text, &curve.name, point, curve.points.len())
            .ok_or_else(|| format!("`{}` has an error in its text.", curve.name))?;
        if !text.is_movable(0) && !text.is_movable(1) {
            let message = "This point is worked out from names, so only its text can change it.";
            return Err(message.into());
        }

        Ok(Self {
            curve: curve.clone(),
            was_saved: !document.is_unsaved(),
            document: document_key,
            text,
            plot,
            start_values: [curve.points[point].x, curve.points[point].y],
            has_undo_step: false,
            is_released: false,
        })
    }

    pub fn curve(&self) -> &Curve {
        &self.curve
    }

    pub fn plot(&self) -> Plot {
        self.plot
    }

    pub fn is_released(&self) -> bool {
        self.is_released
    }

    /// `offset` is how far the pointer is from where the drag began.
    pub fn move_point(&mut self, project: &mut Project, point: usize, offset: Vec2) {
        let target = self.plot.position_of(self.start_values) + offset;
        let [input, output] = [0, 1].map(|axis| {
            let is_moved = offset[axis].abs() > DEAD_ZONE && self.text.is_movable(axis);
            is_moved.then(|| self.plot.rounded_value_at(axis, target))
        });
        let input = input.and_then(|input| self.keep_between_neighbours(point, input));

        let [start_input, start_output] = self.start_values;
        self.curve.points[point].x = input.map_or(start_input, |rounded| rounded.value);
        self.curve.points[point].y = output.map_or(start_output, |rounded| rounded.value);

        let text = self.text.with_values([input, output]);
        let document = project.document(&self.document);
        if text == document.text {
            return;
        }
        // The whole drag is one undo step.
        if self.has_undo_step {
            document.text = text;
        } else {
            document.replace(text);
            self.has_undo_step = true;
        }
        project.play_unsaved(&self.document);
    }

    /// Keeps a point's input at least one step from those of the points on either side. Returns
    /// `None` if there is no room for that.
    fn keep_between_neighbours(&self, point: usize, input: Rounded) -> Option<Rounded> {
        let points = &self.curve.points;
        let previous = point.checked_sub(1).map_or(f64::MIN, |index| points[index].x);
        let next = points.get(point + 1).map_or(f64::MAX, |next| next.x);

        let step = input.step;
        let lowest = ((previous / step).round() + 1.0) * step;
        let highest = ((next / step).round() - 1.0) * step;
        let value = input.value.min(highest).max(lowest);
        (previous < value && value < next).then_some(Rounded { value, step })
    }

    /// Ends the drag, and saves the document unless that would save other edits too.
    pub fn release(&mut self, project: &mut Project) -> Result<(), String> {
        self.is_released = true;
        if self.was_saved { project.document(&self.document).save() } else { Ok(()) }
    }
}
