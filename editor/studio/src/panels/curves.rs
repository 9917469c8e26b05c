//! The Curves tab, which draws each curve. Dragging a point rewrites the point in the script.

mod backdrop;
mod drag;
mod plot;

use backdrop::{Backdrops, takes_used_with};
use drag::Drag;
use eframe::egui::{CollapsingHeader, Rect, Response, RichText, Sense, Ui, Vec2, vec2};
use plot::Plot;
use spirant::tooling::{self, Text, Unit};
use spirant_compiler::{Definition, Span};
use spirant_vm::program::Curve;

use super::context::PanelContext;
use super::theme::{AMBER, BLUE, FAINT};
use super::values::{format_number, full_name};
use super::widgets::{list_item, with_label};
use crate::session::Session;

#[derive(Default)]
pub struct CurvesTab {
    drag: Option<Drag>,
    backdrops: Backdrops,
}

/// A curve, and its declaration in the latest analysis.
struct CurveEntry<'a> {
    curve: Curve,
    text: &'a Text,
    definition: &'a Definition,
    /// A curve of the standard library cannot be dragged.
    is_library: bool,
}

impl CurvesTab {
    pub fn show(&mut self, ui: &mut Ui, context: &mut PanelContext) {
        let Some(analysis) = context.project.analysis() else { return };
        let text = analysis.text.clone();
        if self.drag.as_ref().is_some_and(Drag::is_released)
            && context.project.is_analysis_current()
        {
            self.drag = None;
        }

        let (library, own): (Vec<_>, Vec<_>) =
            self.list_curves(&text).into_iter().partition(|entry| entry.is_library);
        if own.is_empty() {
            ui.weak("The project declares no `curve`.");
        } else {
            ui.weak("Drag a point: its text is rewritten, and it is heard at once.");
        }
        for entry in &own {
            self.show_curve(ui, context, entry);
        }

        if !library.is_empty() {
            CollapsingHeader::new("The library's curves").show_unindented(ui, |ui| {
                for entry in &library {
                    self.show_curve(ui, context, entry);
                }
            });
        }
    }

    /// A curve that is being dragged is listed with its point where the drag has put it.
    fn list_curves<'a>(&self, text: &'a Text) -> Vec<CurveEntry<'a>> {
        let mut entries = Vec::new();
        for (span, compiled) in &text.index.curves {
            if !compiled.points.is_empty()
                && let Some(definition) = text.index.definition(*span)
            {
                let curve = self.drag_of(compiled).map_or(compiled, Drag::curve).clone();
                let is_library = text.sources[definition.span.file as usize].is_embedded;
                entries.push(CurveEntry { curve, text, definition, is_library });
            }
        }
        entries
    }

    fn drag_of(&self, curve: &Curve) -> Option<&Drag> {
        self.drag.as_ref().filter(|drag| drag.curve().name == curve.name)
    }

    fn show_curve(&mut self, ui: &mut Ui, context: &mut PanelContext, entry: &CurveEntry) {
        let curve = &entry.curve;
        let live_input = live_input(context.session, &curve.name);

        ui.add_space(6.0);
        let take_name = ui.horizontal(|ui| self.show_heading(ui, context, entry, live_input)).inner;
        let bank = context.session.bank().cloned();
        let take = bank.as_ref().and_then(|bank| tooling::take(bank, take_name.as_ref()?));

        let (rect, _) = ui.allocate_exact_size(vec2(ui.available_width(), 150.0), Sense::hover());
        let plot = match self.drag_of(curve) {
            Some(drag) if !drag.is_released() => drag.plot().moved_to(rect),
            _ => Plot::fitting(rect, curve, take),
        };
        plot.paint(&ui.painter_at(rect), curve, take, live_input);

        for point in 0..curve.points.len() {
            let handle = show_handle(ui, entry, point, plot, rect);
            if let Err(message) = self.follow_handle(context, entry, point, plot, &handle) {
                context.session.show_error(message);
            }
        }
    }

    /// For a curve over time, returns the name of the take to draw behind it.
    fn show_heading(
        &mut self,
        ui: &mut Ui,
        context: &mut PanelContext,
        entry: &CurveEntry,
        live_input: Option<f64>,
    ) -> Option<String> {
        let curve = &entry.curve;
        if list_item(ui, false, RichText::new(&curve.name).strong()).clicked() {
            context.go_to(entry.definition.span);
        }
        if let Some(input) = live_input {
            let output = format_number(curve.at(input), curve.y);
            ui.colored_label(AMBER, format!("{} gives {output}", format_number(input, curve.x)));
        }
        if entry.is_library {
            let label = format!("Override {}", curve.name);
            let button = with_label(ui.small_button("override"), &label)
                .on_hover_text("Copies it into your script, where it can be dragged");
            if button.clicked() {
                add_override(context, entry);
            }
        }

        if curve.x != Unit::Time {
            return None;
        }
        let takes = takes_used_with(entry.text, entry.definition);
        self.backdrops.show_menu(ui, &curve.name, &takes, context.session.selected_track())
    }

    /// Begins, moves or releases the drag, according to what the pointer does with a point.
    fn follow_handle(
        &mut self,
        context: &mut PanelContext,
        entry: &CurveEntry,
        point: usize,
        plot: Plot,
        handle: &Response,
    ) -> Result<(), String> {
        let project = &mut *context.project;
        if handle.drag_started()
            && let Some(key) = project.key_of(entry.definition.span.file)
        {
            self.drag = Some(Drag::begin(project, key, &entry.curve, point, plot)?);
        }

        let Some(drag) = self.drag.as_mut().filter(|drag| !drag.is_released()) else {
            return Ok(());
        };
        if !handle.drag_started()
            && let Some(pointer) = handle.interact_pointer_pos()
            && let Some(origin) = handle.ctx.input(|input| input.pointer.press_origin())
        {
            drag.move_point(project, point, pointer - origin);
        }
        if handle.drag_stopped() {
            drag.release(project)?;
        }
        Ok(())
    }
}

/// Returns the value at which the selected emitter last looked a curve up, or else a bus did.
fn live_input(session: &Session, curve: &str) -> Option<f64> {
    let bus_track = session.timeline().track("");
    let tracks = session.selected_track().into_iter().chain(bus_track);
    let mut inputs = tracks.filter_map(|track| track.curve_inputs.get(curve).copied());
    inputs.find(|input| input.is_finite())
}

/// Adds the dot by which a point is dragged.
fn show_handle(ui: &Ui, entry: &CurveEntry, index: usize, plot: Plot, clip: Rect) -> Response {
    let curve = &entry.curve;
    let point = &curve.points[index];
    let centre = plot.position_of([point.x, point.y]);

    let area = Rect::from_center_size(centre, Vec2::splat(16.0));
    let sense = if entry.is_library { Sense::hover() } else { Sense::drag() };
    let handle = ui.interact(area, ui.id().with((&curve.name, index)), sense);
    let handle = with_label(handle, &format!("Point {} of {}", index + 1, curve.name));

    let radius = if handle.hovered() || handle.dragged() { 6.0 } else { 4.0 };
    let colour = if entry.is_library { FAINT } else { BLUE };
    ui.painter_at(clip).circle_filled(centre, radius, colour);

    handle.on_hover_text(format!("{}: {}", curve.x.show(point.x), curve.y.show(point.y)))
}

/// Copies a library curve to the end of one of the project's scripts, as an `override`. It uses the
/// script that the editor shows if that is one of them, and otherwise the first.
fn add_override(context: &mut PanelContext, entry: &CurveEntry) {
    let CurveEntry { text, definition, .. } = entry;
    let own_scripts = (0..)
        .zip(&text.sources)
        .filter(|(_, source)| source.is_script && !source.is_embedded)
        .filter_map(|(file, _)| context.project.key_of(file));
    let shown = context.navigation.document.as_ref();
    let Some(key) = own_scripts.min_by_key(|key| Some(key) != shown) else { return };

    let after_name = Span { start: definition.span.end, ..definition.extent };
    let points = text.sources[definition.span.file as usize].slice(after_name);
    let declaration = format!("override curve {}{points}", full_name(definition));

    let document = context.project.document(&key);
    let start = document.text.len() + 1;
    document.replace(format!("{}\n{declaration}\n", document.text));
    context.project.mark_edited();
    context.navigation.document = Some(key);
    context.navigation.reveal = Some(start..start);
}
