//! Lays out all rows of the timeline, and gathers what the pointer does with them.

use std::ops::Range;

use eframe::egui::Ui;
use spirant_timeline::{Explanation, Track};

use super::axis::TimeAxis;
use super::row::{LINE_HEIGHT, Row};
use super::takes::{self, FolderColours};
use super::{markers, variables};
use crate::panels::scale::Scale;
use crate::panels::theme::series_colour;
use crate::panels::values::short_name;
use crate::panels::why::Selection;
use crate::session::Session;

/// What the pointer has done with the rows since the last repaint.
#[derive(Default)]
pub struct Interaction {
    pub clicked: Option<Selection>,
    /// How many pixels to the right the rows were dragged.
    pub dragged: f32,
}

pub struct Rows<'a> {
    session: &'a Session,
    track: &'a Track,
    axis: TimeAxis<'a>,
    interaction: Interaction,
}

impl<'a> Rows<'a> {
    pub fn new(session: &'a Session, track: &'a Track, axis: TimeAxis<'a>) -> Self {
        Self { session, track, axis, interaction: Interaction::default() }
    }

    /// `selected` is the frames that the Why panel is explaining.
    pub fn show(
        mut self,
        ui: &mut Ui,
        selected: Option<&Range<u64>>,
        colours: &mut FolderColours,
    ) -> Interaction {
        ui.spacing_mut().item_spacing.y = 2.0;
        self.show_takes(ui, selected, colours);
        self.show_markers(ui);
        self.show_variables(ui);
        self.interaction
    }

    fn add_row(&mut self, ui: &mut Ui, name: &str, height: f32) -> Row<'a> {
        let row = Row::add(ui, self.axis, name, height);
        self.interaction.dragged += row.response.drag_delta().x;
        row
    }

    fn show_takes(
        &mut self,
        ui: &mut Ui,
        selected: Option<&Range<u64>>,
        colours: &mut FolderColours,
    ) {
        let row = self.add_row(ui, "takes", takes::HEIGHT);
        if let Some(take) = takes::show(ui, &row, self.track, selected, colours) {
            self.select(&take.name, take.frames.start, take.frames.clone(), take.why.clone());
        }
        if row.response.clicked()
            && let Some(pointer) = row.response.interact_pointer_pos()
        {
            self.select_silence(self.axis.frame_at(pointer.x).min(self.axis.now()));
        }
    }

    fn show_markers(&mut self, ui: &mut Ui) {
        for (name, kinds) in markers::ROWS {
            let row = self.add_row(ui, name, LINE_HEIGHT);
            if let Some(marker) = markers::show(ui, &row, self.track, kinds) {
                let frame = marker.frame;
                self.select(&marker.name, frame, frame..frame, vec![marker.explanation.clone()]);
            }
        }
    }

    /// Only variables that have changed get a row.
    fn show_variables(&mut self, ui: &mut Ui) {
        let bank = self.session.bank();
        for (index, (name, history)) in self.track.variables.iter().enumerate() {
            if history.len() < 2 {
                continue;
            }
            let row = self.add_row(ui, short_name(bank, name), variables::HEIGHT);
            if ui.is_rect_visible(row.rect) {
                let scale = Scale::of(bank, name, history);
                variables::paint_history(&row, history, &scale, series_colour(index));
                variables::paint_readout(ui, &row, self.track, bank, name);
            }
        }
    }

    fn select_silence(&mut self, frame: u64) {
        let frames = self.track.silent_since(frame)..frame + 1;
        // The click may have been beside a take that is playing, on the row's other line.
        let subject = if frames.start == frame { "No other take" } else { "Silence" };
        let emitter = self.session.selected_emitter();
        let explanations = self.session.timeline().why_silent(emitter, frames.clone());
        self.select(subject, frame, frames, explanations);
    }

    /// `title_frame` is the time that the selection's title gives.
    fn select(
        &mut self,
        subject: &str,
        title_frame: u64,
        frames: Range<u64>,
        explanations: Vec<Explanation>,
    ) {
        let title = format!("{subject} at {:.3} s", self.session.timeline().seconds(title_frame));
        let emitter = self.session.selected_emitter().clone();
        self.interaction.clicked = Some(Selection { title, emitter, frames, explanations });
    }
}
