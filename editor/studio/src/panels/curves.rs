//! Each curve as a picture, whose points rewrite their text as they are dragged.

use std::collections::HashMap;
use std::path::PathBuf;

use eframe::egui::{CollapsingHeader, ComboBox, Pos2, Rect, Sense, Ui, Vec2, vec2};
use spirant::tooling::{self, Text};
use spirant_compiler::{Definition, Span};
use spirant_vm::program::{Curve, Unit};

use super::Desk;
use super::curve_plot::Plot;
use super::look::{self, AMBER, BLUE, FAINT};
use crate::curve_text::PointText;

/// A drag that is meant to be straight changes only one of the two values.
const SLACK: f32 = 5.0;

#[derive(Default)]
pub struct State {
    drag: Option<Drag>,
    /// For a curve over time, the take that the user has put behind it.
    takes: HashMap<String, String>,
}

struct Drag {
    /// With the point where it is by now. It is drawn until the text has been compiled.
    curve: Curve,
    document: PathBuf,
    text: PointText,
    /// As it was at the start, so that it does not move under the pointer.
    plot: Plot,
    from: [f64; 2],
    was_saved: bool,
    has_moved: bool,
    is_over: bool,
}

pub fn show(ui: &mut Ui, desk: &mut Desk) {
    let Some(text) = desk.project.analysis.as_ref().map(|analysis| analysis.text.clone()) else {
        return;
    };
    desk.view.curves.drag.take_if(|drag| drag.is_over && desk.project.is_settled());
    let curves = text
        .index
        .curves
        .iter()
        .filter(|(_, curve)| !curve.points.is_empty())
        .filter_map(|(span, curve)| Some((text.index.definition(*span)?, curve)));
    let (library, own): (Vec<_>, Vec<_>) =
        curves.partition(|(definition, _)| text.sources[definition.span.file as usize].is_embedded);
    ui.weak(if own.is_empty() {
        "The project declares no `curve`."
    } else {
        "Drag a point: its text is rewritten, and it is heard at once."
    });
    own.into_iter().for_each(|(definition, curve)| show_curve(ui, desk, &text, definition, curve));
    if !library.is_empty() {
        CollapsingHeader::new("The library's curves").show_unindented(ui, |ui| {
            library
                .into_iter()
                .for_each(|(definition, curve)| show_curve(ui, desk, &text, definition, curve))
        });
    }
}

fn show_curve(
    ui: &mut Ui,
    desk: &mut Desk,
    text: &Text,
    definition: &Definition,
    compiled: &Curve,
) {
    let dragged = desk.view.curves.drag.as_ref().filter(|drag| drag.curve.name == compiled.name);
    let (curve, held_plot) = (
        dragged.map_or(compiled, |drag| &drag.curve).clone(),
        dragged.filter(|drag| !drag.is_over).map(|drag| drag.plot),
    );
    let tracks = desk.session.track().into_iter().chain(desk.session.story.track(""));
    let live = tracks
        .filter_map(|track| track.curve_inputs.get(curve.name.as_str()).copied())
        .find(|x| x.is_finite());
    let is_library = text.sources[definition.span.file as usize].is_embedded;
    ui.add_space(6.0);
    let heading = ui.horizontal(|ui| {
        if look::row(ui, false, eframe::egui::RichText::new(&curve.name).strong()).clicked() {
            desk.go_to(definition.span);
        }
        live.into_iter().for_each(|x| {
            _ = ui.colored_label(
                AMBER,
                format!(
                    "{} gives {}",
                    look::rounded(x, curve.x),
                    look::rounded(curve.at(x), curve.y)
                ),
            )
        });
        if is_library
            && look::named(ui.small_button("override"), &format!("Override {}", curve.name))
                .on_hover_text("Copies it into your script, where it can be dragged")
                .clicked()
        {
            add_override(desk, text, definition);
        }
        (curve.x == Unit::Time)
            .then(|| choose_take(ui, desk, text, definition, &curve.name))
            .flatten()
    });
    let bank = desk.session.bank.clone();
    let take = bank.as_ref().and_then(|bank| tooling::take(bank, heading.inner.as_ref()?));
    let (rect, _) = ui.allocate_exact_size(vec2(ui.available_width(), 150.0), Sense::hover());
    let plot =
        held_plot.map_or_else(|| Plot::around(rect, &curve, take), |plot| Plot { rect, ..plot });
    plot.paint(&ui.painter_at(rect), &curve, take, live);
    for (index, point) in curve.points.iter().enumerate() {
        let (at, sense) = (
            plot.place([point.x, point.y]),
            if is_library { Sense::hover() } else { Sense::drag() },
        );
        let handle = look::named(
            ui.interact(
                Rect::from_center_size(at, Vec2::splat(16.0)),
                ui.id().with((&curve.name, index)),
                sense,
            ),
            &format!("Point {} of {}", index + 1, curve.name),
        );
        ui.painter_at(rect).circle_filled(
            at,
            if handle.hovered() || handle.dragged() { 6.0 } else { 4.0 },
            if is_library { FAINT } else { BLUE },
        );
        let handle =
            handle.on_hover_text(format!("{}: {}", curve.x.show(point.x), curve.y.show(point.y)));
        if handle.drag_started() {
            begin_drag(desk, definition.span, &curve, index, plot);
        } else if let Some((pointer, origin)) =
            handle.interact_pointer_pos().zip(ui.input(|input| input.pointer.press_origin()))
        {
            move_point(desk, index, pointer - origin);
        }
        if handle.drag_stopped() {
            end_drag(desk);
        }
    }
}

fn begin_drag(desk: &mut Desk, name: Span, curve: &Curve, index: usize, plot: Plot) {
    let Some(key) = desk.project.key(name.file) else { return };
    let (document, from) =
        (desk.project.document(&key), [curve.points[index].x, curve.points[index].y]);
    match PointText::find(&document.text, &curve.name, index, curve.points.len()) {
        Some(text) if text.is_movable(0) || text.is_movable(1) => {
            desk.view.curves.drag = Some(Drag {
                curve: curve.clone(),
                was_saved: !document.is_unsaved(),
                document: key,
                text,
                plot,
                from,
                has_moved: false,
                is_over: false,
            });
        }
        Some(_) => desk.session.complain(
            "This point is worked out from names, so only its text can change it.".into(),
        ),
        None => desk.session.complain(format!("`{}` has an error in its text.", curve.name)),
    }
}

fn move_point(desk: &mut Desk, index: usize, by: Vec2) {
    let Some(drag) = desk.view.curves.drag.as_mut().filter(|drag| !drag.is_over) else { return };
    let (target, points): (Pos2, _) = (drag.plot.place(drag.from) + by, &mut drag.curve.points);
    let mut to = [0, 1].map(|axis| {
        (by[axis].abs() > SLACK && drag.text.is_movable(axis))
            .then(|| drag.plot.value(axis, target))
    });
    // It stays between its neighbours.
    let (low, high) = (
        index.checked_sub(1).map_or(f64::MIN, |before| points[before].x),
        points.get(index + 1).map_or(f64::MAX, |after| after.x),
    );
    to[0] = to[0]
        .map(|(x, step)| {
            (
                x.min(((high / step).round() - 1.0) * step)
                    .max(((low / step).round() + 1.0) * step),
                step,
            )
        })
        .filter(|(x, _)| low < *x && *x < high);
    [points[index].x, points[index].y] =
        [0, 1].map(|axis| to[axis].map_or(drag.from[axis], |(value, _)| value));
    let (text, document) = (drag.text.moved(to), desk.project.document(&drag.document));
    if text != document.text {
        if std::mem::replace(&mut drag.has_moved, true) {
            document.text = text
        } else {
            document.replace(text)
        }
        desk.project.hear(&drag.document);
    }
}

/// It is saved, unless that would save other edits with it.
fn end_drag(desk: &mut Desk) {
    let Some(drag) = desk.view.curves.drag.as_mut().filter(|drag| !drag.is_over) else { return };
    drag.is_over = true;
    if drag.was_saved
        && let Err(cause) = desk.project.document(&drag.document).save()
    {
        desk.session.complain(cause);
    }
}

fn add_override(desk: &mut Desk, text: &Text, definition: &Definition) {
    let own = (0..text.sources.len() as u32)
        .filter(|&file| {
            text.sources[file as usize].is_script && !text.sources[file as usize].is_embedded
        })
        .filter_map(|file| desk.project.key(file));
    let Some(key) = own.min_by_key(|key| Some(key) != desk.view.shown.as_ref()) else { return };
    let points = text.sources[definition.span.file as usize]
        .slice(Span { start: definition.span.end, ..definition.extent });
    let document = desk.project.document(&key);
    let end = document.text.len();
    document.replace(format!(
        "{}\noverride curve {}{points}\n",
        document.text,
        super::browser::full_name(definition)
    ));
    (desk.view.shown, desk.view.reveal, desk.project.is_stale) =
        (Some(key), Some(end + 1..end + 1), true);
}

/// Among the takes of the sounds that use the curve: the user's choice, or else the one that was played last.
fn choose_take(
    ui: &mut Ui,
    desk: &mut Desk,
    text: &Text,
    curve: &Definition,
    name: &str,
) -> Option<String> {
    let index = &text.index;
    let users = index.definitions.iter().filter(|user| {
        user.owner.is_none() && index.uses(curve.span).any(|used| user.extent.holds(used))
    });
    let named_by = |user: &Definition| {
        Vec::from_iter(
            index
                .references
                .iter()
                .filter(|(span, _)| user.extent.holds(*span))
                .filter_map(|&(_, name)| index.definition(name))
                .map(|named| named.extent)
                .chain([user.extent]),
        )
    };
    let mut takes = Vec::from_iter(
        users
            .flat_map(named_by)
            .flat_map(|extent| index.takes_in(extent))
            .map(|(take, _)| take.as_str()),
    );
    takes.sort_unstable();
    takes.dedup();
    let played = desk.session.track().and_then(|track| {
        track.takes.iter().rev().take(64).map(|take| &*take.name).find(|take| takes.contains(take))
    });
    let shown = String::from(
        desk.view
            .curves
            .takes
            .get(name)
            .map(String::as_str)
            .or(played)
            .or(takes.first().copied())?,
    );
    ComboBox::from_id_salt(name)
        .selected_text(shown.rsplit('/').next().unwrap_or_default())
        .truncate()
        .show_ui(ui, |ui| {
            desk.view.curves.takes.extend(
                takes
                    .iter()
                    .filter(|take| ui.selectable_label(**take == shown, **take).clicked())
                    .map(|take| (name.into(), take.to_string())),
            );
        });
    Some(shown)
}
