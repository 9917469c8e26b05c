//! How long two variables have spent at each pair of values.

use eframe::egui::{Align2, ComboBox, Rect, Sense, Ui, pos2, vec2};
use spirant::Name;
use spirant::observation::PlainValue;

use super::look::{self, AMBER, FAINT, GROUND};
use super::variables::Scale;
use crate::session::Session;

const MOST_CELLS: usize = 20;
const SAMPLES: u64 = 4000;

pub fn show(ui: &mut Ui, session: &Session, chosen: &mut [Option<Name>; 2]) {
    let mut all = Vec::from_iter(session.track().into_iter().flat_map(|track| &track.variables));
    // Numbers that move are the likeliest wish.
    all.sort_by_key(|(_, values)| {
        (values.len() < 2, !matches!(values.back(), Some((_, PlainValue::Number(_)))))
    });
    let (Some(track), true) = (session.track(), all.len() >= 2) else {
        ui.weak("This needs two variables.");
        return;
    };
    let axes = [0, 1].map(|axis| {
        all.iter().find(|(name, _)| Some(*name) == chosen[axis].as_ref()).unwrap_or(&all[axis])
    });
    let short = |name: &Name| {
        session
            .bank
            .as_ref()
            .map_or(name.to_string(), |bank| spirant::tooling::short_name(bank, name).into())
    };
    ui.horizontal(|ui| {
        for (axis, title) in ["Across", "Up"].into_iter().enumerate() {
            ui.label(title);
            ComboBox::from_id_salt(title).selected_text(short(axes[axis].0)).show_ui(ui, |ui| {
                all.iter().for_each(|(name, _)| {
                    _ = ui.selectable_value(&mut chosen[axis], Some((*name).clone()), short(name))
                })
            });
        }
    });
    let scales = axes.map(|(name, values)| Scale::of(session, name, values));
    let cells = [0, 1].map(|axis| scales[axis].steps().unwrap_or(MOST_CELLS).clamp(1, MOST_CELLS));
    let (first, mut time) = (
        axes.iter()
            .filter_map(|(_, values)| values.front())
            .map(|&(frame, _)| frame)
            .max()
            .unwrap_or(0),
        [[0_u32; MOST_CELLS]; MOST_CELLS],
    );
    let length = session.story.latest().frame.saturating_sub(first);
    let cell_at = |frame| {
        [0, 1].map(|axis| {
            track.value_at(axes[axis].0, frame).map_or(0, |value| {
                ((scales[axis].share(value) * cells[axis] as f32) as usize).min(cells[axis] - 1)
            })
        })
    };
    (0..SAMPLES)
        .map(|sample| cell_at(first + length * sample / SAMPLES))
        .for_each(|[x, y]| time[x][y] += 1);

    let (whole, response) = ui.allocate_exact_size(
        vec2(ui.available_width(), ui.available_width().min(380.0)),
        Sense::hover(),
    );
    let (rect, painter) = (
        Rect::from_min_max(whole.min + vec2(60.0, 8.0), whole.max - vec2(8.0, 22.0)),
        ui.painter_at(whole),
    );
    let size = rect.size() / vec2(cells[0] as f32, cells[1] as f32);
    let cell = |[x, y]: [usize; 2]| {
        Rect::from_min_size(
            pos2(rect.left() + x as f32 * size.x, rect.bottom() - (y + 1) as f32 * size.y),
            size,
        )
    };
    let (most, seconds) = (time.as_flattened().iter().copied().max().unwrap_or(1), |count: u32| {
        session.story.seconds(length) * f64::from(count) / SAMPLES as f64
    });
    let mut told = format!("The brightest is {:.1} s. The outline is now.", seconds(most));
    painter.rect_filled(rect, 0, GROUND);
    for at @ [x, y] in (0..cells[0])
        .flat_map(|x| (0..cells[1]).map(move |y| [x, y]))
        .filter(|&[x, y]| time[x][y] > 0)
    {
        let heat = (time[x][y] as f32 / most as f32).sqrt();
        painter.rect_filled(cell(at).shrink(0.5), 0, GROUND.lerp_to_gamma(AMBER, 0.2 + 0.8 * heat));
        if response.hover_pos().is_some_and(|pointer| cell(at).contains(pointer)) {
            told = format!("{:.2} s here.", seconds(time[x][y]));
        }
    }
    painter.rect_stroke(
        cell(cell_at(u64::MAX)),
        0,
        (1.5, look::TEXT),
        eframe::egui::StrokeKind::Inside,
    );
    let [[left, right], [bottom, top]] = [0, 1].map(|axis| scales[axis].ends());
    look::caption(&painter, rect.left_bottom() + vec2(0.0, 4.0), Align2::LEFT_TOP, left, FAINT);
    look::caption(&painter, rect.right_bottom() + vec2(0.0, 4.0), Align2::RIGHT_TOP, right, FAINT);
    look::caption(
        &painter,
        rect.left_bottom() - vec2(6.0, 0.0),
        Align2::RIGHT_BOTTOM,
        bottom,
        FAINT,
    );
    look::caption(&painter, rect.left_top() - vec2(6.0, 0.0), Align2::RIGHT_TOP, top, FAINT);
    ui.weak(told);
}
