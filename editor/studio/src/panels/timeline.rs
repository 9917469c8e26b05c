//! What the chosen emitter has done, on one time axis.

use std::collections::HashMap;

use eframe::egui::{
    Align2, Color32, ComboBox, Painter, Rect, Response, ScrollArea, Sense, Slider, StrokeKind, Ui,
    pos2, vec2,
};
use spirant_timeline::{MarkerKind, Timeline, Track};

use super::Desk;
use super::inputs::{shown, unit_of};
use super::look::{self, AMBER, FAINT, GREEN, GRID, GROUND, RED, TEAL, TEXT, VIOLET};
use super::variables::{Scale, paint_lane};
use super::why::Answer;
use crate::session::Session;

const NAMES: f32 = 150.0;
const ROW: f32 = 20.0;
const TAKE_ROWS: usize = 2;

pub struct State {
    seconds: f64,
    /// The second at the right edge. Without one, it follows the sound.
    end: Option<f64>,
    run: u64,
    /// Takes of one folder share a colour. They are numbered as they first appear.
    folders: HashMap<String, usize>,
}

impl Default for State {
    fn default() -> Self {
        Self { seconds: 20.0, end: None, run: 0, folders: HashMap::new() }
    }
}

struct Lanes<'a> {
    story: &'a Timeline,
    track: &'a Track,
    emitter: &'a str,
    /// The seconds at the left edge, and across.
    start: f64,
    seconds: f64,
    across: eframe::egui::Rangef,
    /// The frames that are being explained.
    selected: Option<std::ops::Range<u64>>,
    answer: Option<Answer>,
    dragged: f32,
    folders: &'a mut HashMap<String, usize>,
}

pub fn show(ui: &mut Ui, desk: &mut Desk) {
    let state = &mut desk.view.timeline;
    if std::mem::replace(&mut state.run, desk.session.run) != desk.session.run {
        (state.end, desk.view.why) = (None, None);
    }
    show_controls(ui, desk.session, state);
    let (session, empty) = (&*desk.session, Track::default());
    let (now, story) = (session.story.seconds(session.story.latest().frame), &session.story);
    let (end, across) = (
        state.end.unwrap_or(now.max(state.seconds)),
        (ui.max_rect().left() + NAMES..=ui.max_rect().right() - 12.0).into(),
    );
    let selected = desk
        .view
        .why
        .as_ref()
        .filter(|answer| answer.emitter == *session.chosen)
        .map(|answer| answer.frames.clone());
    let mut lanes = Lanes {
        story,
        track: session.track().unwrap_or(&empty),
        emitter: &session.chosen,
        start: end - state.seconds,
        seconds: state.seconds,
        across,
        selected,
        answer: None,
        dragged: 0.0,
        folders: &mut state.folders,
    };
    lanes.show_ruler(ui);
    ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
        ui.spacing_mut().item_spacing.y = 2.0;
        lanes.show_takes(ui);
        lanes.show_marks(ui, "commands", &[(MarkerKind::Command, VIOLET)]);
        lanes.show_marks(ui, "cues", &[(MarkerKind::Cue, TEAL)]);
        lanes.show_marks(
            ui,
            "interruptions",
            &[(MarkerKind::Cut, RED), (MarkerKind::Resume, GREEN)],
        );
        lanes.show_variables(ui, session);
    });
    if lanes.dragged != 0.0 || lanes.answer.is_some() {
        state.end = Some(
            (end - f64::from(lanes.dragged / across.span()) * state.seconds)
                .clamp(state.seconds / 2.0, now + state.seconds),
        );
    }
    if ui.ui_contains_pointer() {
        state.seconds =
            (state.seconds / f64::from(ui.input(|input| input.zoom_delta()))).clamp(0.2, 3600.0);
    }
    desk.view.why = lanes.answer.or(desk.view.why.take());
}

fn show_controls(ui: &mut Ui, session: &mut Session, state: &mut State) {
    ui.horizontal(|ui| {
        let mut picked = None;
        let menu = ComboBox::from_id_salt("emitter")
            .selected_text(&*session.chosen)
            .width(NAMES - 10.0)
            .height(400.0)
            .show_ui(ui, |ui| {
                let all = std::collections::BTreeSet::from_iter(
                    session
                        .story
                        .emitters()
                        .iter()
                        .chain(session.story.tracks().map(|(name, _)| name))
                        .filter(|name| !name.is_empty()),
                );
                picked = all
                    .into_iter()
                    .filter(|name| {
                        ui.selectable_label(**name == session.chosen, &***name).clicked()
                    })
                    .last()
                    .cloned();
            });
        look::named(menu.response, "Emitter")
            .on_hover_text("The emitter that is shown, and that sounds start on");
        picked.into_iter().for_each(|emitter| session.choose(emitter));
        let (mut follows, now) =
            (state.end.is_none(), session.story.seconds(session.story.latest().frame));
        if ui
            .checkbox(&mut follows, "Follow")
            .on_hover_text("Drag the lanes to look back")
            .changed()
        {
            state.end = (!follows).then_some(now.max(state.seconds));
        }
        ui.add(
            Slider::new(&mut state.seconds, 0.2..=3600.0)
                .logarithmic(true)
                .max_decimals(1)
                .suffix(" s wide"),
        );
        if session.is_live()
            && ui.button("Stop all").on_hover_text("In a game, only what Studio started").clicked()
        {
            session.stop_all();
        }
        session.story.notices().back().into_iter().for_each(|(frame, news)| {
            _ = look::row(
                ui,
                false,
                eframe::egui::RichText::new(format!(
                    "{:.1} s: {news}",
                    session.story.seconds(*frame)
                ))
                .weak(),
            )
        });
    });
}

impl Lanes<'_> {
    fn x(&self, frame: u64) -> f32 {
        self.across.min
            + self.across.span()
                * ((self.story.seconds(frame) - self.start) / self.seconds).clamp(-1.0, 2.0) as f32
    }

    fn frame(&self, x: f32) -> u64 {
        ((self.start + f64::from((x - self.across.min) / self.across.span()) * self.seconds)
            * f64::from(self.story.latest().rate)) as u64
    }

    fn show_ruler(&self, ui: &mut Ui) {
        let (rect, _) = ui.allocate_exact_size(vec2(ui.available_width(), 14.0), Sense::hover());
        let step = [0.01, 0.05, 0.1, 0.5, 1.0, 2.0, 5.0, 10.0, 30.0, 60.0, 300.0]
            .into_iter()
            .find(|step| self.seconds / step < 14.0)
            .unwrap_or(600.0);
        for tick in ((self.start.max(0.0) / step).ceil() as u64..)
            .map(|count| count as f64 * step)
            .take_while(|tick| *tick <= self.start + self.seconds)
        {
            let x =
                self.across.min + self.across.span() * ((tick - self.start) / self.seconds) as f32;
            look::caption(
                ui.painter(),
                pos2(x, rect.top()),
                Align2::CENTER_TOP,
                spirant_vm::program::Unit::Time.show(tick),
                FAINT,
            );
        }
    }

    /// With its name, and the present and the reloads across it.
    fn lane(&mut self, ui: &mut Ui, name: &str, height: f32) -> (Rect, Painter, Response) {
        let (whole, _) = ui.allocate_exact_size(vec2(ui.available_width(), height), Sense::hover());
        let rect = Rect::from_x_y_ranges(self.across, whole.y_range());
        let (response, painter) = (
            look::named(
                ui.interact(rect, ui.id().with(name), Sense::click_and_drag()),
                &format!("Lane of {name}"),
            ),
            ui.painter_at(rect),
        );
        look::caption(
            &ui.painter_at(whole.with_max_x(rect.left() - 48.0)),
            whole.left_center(),
            Align2::LEFT_CENTER,
            name,
            TEXT,
        );
        painter.rect_filled(rect, 2, GROUND);
        self.story
            .notices()
            .iter()
            .for_each(|(frame, _)| _ = painter.vline(self.x(*frame), rect.y_range(), (1.0, GRID)));
        painter.vline(self.x(self.story.latest().frame), rect.y_range(), (1.0, FAINT));
        self.dragged += response.drag_delta().x;
        (rect, painter, response)
    }

    fn show_takes(&mut self, ui: &mut Ui) {
        let (rect, painter, lane) = self.lane(ui, "takes", TAKE_ROWS as f32 * ROW + 4.0);
        if let Some(frames) = &self.selected {
            painter.rect_filled(
                rect.with_min_x(self.x(frames.start)).with_max_x(self.x(frames.end)),
                0,
                TEXT.gamma_multiply(0.15),
            );
        }
        let (mut busy, left, right) =
            ([0; TAKE_ROWS], self.frame(rect.left()), self.frame(rect.right()));
        for (index, take) in self
            .track
            .takes
            .iter()
            .enumerate()
            .filter(|(_, take)| take.frames.end >= left && take.frames.start <= right)
            .take(2000)
        {
            let row = busy
                .iter()
                .position(|&until| until <= take.frames.start)
                .unwrap_or(index % TAKE_ROWS);
            busy[row] = take.frames.end;
            let (from, to) =
                (self.x(take.frames.start), self.x(take.frames.end.min(self.story.latest().frame)));
            let block = Rect::from_min_size(
                pos2(from, rect.top() + 3.0 + row as f32 * ROW),
                vec2((to - from - 1.0).max(2.0), ROW - 2.0),
            )
            .intersect(rect);
            let response = look::named(
                ui.interact(block, ui.id().with(("take", index)), Sense::click()),
                &format!("Take {}", take.name),
            );
            let (folder, file) = take.name.rsplit_once('/').unwrap_or((&take.name, &take.name));
            let count = self.folders.len();
            painter.rect_filled(
                block,
                3,
                look::nth_colour(*self.folders.entry(folder.into()).or_insert(count))
                    .gamma_multiply(0.8),
            );
            if response.hovered()
                || self.selected.as_ref().is_some_and(|frames| frames.start == take.frames.start)
            {
                painter.rect_stroke(block, 3, (1.5, Color32::WHITE), StrokeKind::Inside);
            }
            if block.width() > 30.0 {
                let short = if folder == file {
                    file.into()
                } else {
                    format!("{}/{file}", folder.rsplit('/').next().unwrap_or_default())
                };
                look::caption(
                    &painter.with_clip_rect(block.shrink(2.0)),
                    block.left_center() + vec2(4.0, 0.0),
                    Align2::LEFT_CENTER,
                    short,
                    Color32::BLACK,
                );
            }
            if response.on_hover_text(&*take.name).clicked() {
                self.explain(
                    format!("{} at {:.3} s", take.name, self.story.seconds(take.frames.start)),
                    take.frames.clone(),
                    take.why.clone(),
                );
            }
        }
        if let Some(frame) = lane
            .interact_pointer_pos()
            .filter(|_| lane.clicked())
            .map(|pointer| self.frame(pointer.x).min(self.story.latest().frame))
        {
            let frames = self.track.silent_since(frame)..frame + 1;
            let title = if frames.start == frame { "No other take" } else { "Silence" };
            self.explain(
                format!("{title} at {:.3} s", self.story.seconds(frame)),
                frames.clone(),
                self.story.why_silent(self.emitter, frames),
            );
        }
    }

    fn explain(
        &mut self,
        title: String,
        frames: std::ops::Range<u64>,
        lines: Vec<spirant_timeline::Explanation>,
    ) {
        self.answer = Some(Answer { title, emitter: self.emitter.into(), frames, lines });
    }

    fn show_marks(&mut self, ui: &mut Ui, name: &str, kinds: &[(MarkerKind, Color32)]) {
        let (rect, painter, _) = self.lane(ui, name, ROW);
        let (marks, right, mut free) =
            (&self.track.markers, self.frame(rect.right()), [f32::MIN; 2]);
        for (index, mark) in marks
            .iter()
            .enumerate()
            .skip(marks.partition_point(|mark| mark.frame < self.frame(rect.left())))
            .take_while(|(_, mark)| mark.frame <= right)
        {
            let (Some(&(_, colour)), x) =
                (kinds.iter().find(|(kind, _)| *kind == mark.kind), self.x(mark.frame))
            else {
                continue;
            };
            // Those of one moment stand side by side, as far as they fit.
            let x = if x + 12.0 > free[0] { x.max(free[0]) } else { continue };
            let pin = Rect::from_center_size(pos2(x, rect.center().y), vec2(3.0, ROW - 6.0));
            painter.rect_filled(pin, 1, colour);
            free[0] = x + 4.0;
            let room = marks
                .range(index + 1..)
                .take(16)
                .find(|next| {
                    next.frame > mark.frame && kinds.iter().any(|(kind, _)| *kind == next.kind)
                })
                .map_or(rect.right(), |next| self.x(next.frame))
                - x;
            if x > free[1] && room > 34.0 {
                let clipped = painter.with_clip_rect(rect.with_max_x(x + room - 4.0));
                free[1] = look::caption(
                    &clipped,
                    pos2(x + 10.0, rect.center().y),
                    Align2::LEFT_CENTER,
                    mark.name.rsplit('.').next().unwrap_or_default(),
                    colour,
                )
                .right()
                .min(x + room - 4.0);
            }
            let response = look::named(
                ui.interact(
                    pin.expand2(vec2(2.0, 0.0)),
                    ui.id().with(("mark", index)),
                    Sense::click(),
                ),
                &format!("Mark {}", mark.name),
            );
            if response.on_hover_text(mark.explanation.text.replace('`', "")).clicked() {
                self.explain(
                    format!("{} at {:.3} s", mark.name, self.story.seconds(mark.frame)),
                    mark.frame..mark.frame,
                    vec![mark.explanation.clone()],
                );
            }
        }
    }

    /// Those that have moved.
    fn show_variables(&mut self, ui: &mut Ui, session: &Session) {
        for (index, (name, values)) in
            self.track.variables.iter().enumerate().filter(|(_, (_, values))| values.len() > 1)
        {
            let (rect, painter, response) = self.lane(
                ui,
                session.bank.as_ref().map_or(name, |bank| spirant::tooling::short_name(bank, name)),
                28.0,
            );
            if ui.is_rect_visible(rect) {
                paint_lane(
                    &painter,
                    rect,
                    values,
                    look::nth_colour(index),
                    &Scale::of(session, name, values),
                    |frame| self.x(frame),
                    self.story.latest().frame,
                );
                let value = self.track.value_at(
                    name,
                    self.frame(response.hover_pos().map_or(rect.right(), |pointer| pointer.x)),
                );
                let text = value
                    .map(|value| shown(value, unit_of(session.bank.as_ref(), name)))
                    .unwrap_or_default();
                look::caption(
                    ui.painter(),
                    rect.left_center() - vec2(6.0, 0.0),
                    Align2::RIGHT_CENTER,
                    text,
                    if response.hovered() { AMBER } else { FAINT },
                );
            }
        }
    }
}
