//! The plot's variables: numbers as lines, and all else as named stretches.

use spirant::{Value, ValueKind};

use super::canvas::{Canvas, LETTER, RIGHT};
use super::timeline::Series;
use super::{COLOURS, Namer, ROW, draw_rows, grouped};
use crate::run::unit_of;

/// Numbers of one emitter that declare the same range share a lane, so that a value lies beside its target.
pub fn draw(canvas: &mut Canvas, series: &[&Series], name: Namer) {
    let mut lanes = grouped(series.iter().copied().map(|series| {
        let range =
            series.info.range.as_ref().map(|range| format!("{range:?}{:?}", series.info.kind));
        ((&series.owner, range.unwrap_or(series.info.name.clone())), series)
    }));
    lanes.sort_by_key(|(_, lane)| {
        (lane[0].info.range.is_none(), unit_of(&lane[0].info.kind).is_none())
    });
    draw_rows(canvas, "variables", lanes, |canvas, (_, lane), _| {
        let names: Vec<String> =
            lane.iter().map(|series| name(series.owner.as_deref(), &series.info.name)).collect();
        match unit_of(&lane[0].info.kind) {
            Some(unit) => {
                draw_lines(canvas, &lane, &names, |value| unit.show((value * 1e3).round() / 1e3))
            }
            None => draw_stretches(canvas, lane[0], &names[0]),
        }
    });
}

fn draw_lines(
    canvas: &mut Canvas,
    lane: &[&Series],
    names: &[String],
    show: impl Fn(f64) -> String,
) {
    let numbers =
        || lane.iter().flat_map(|series| &series.points).filter_map(|(_, value)| value.as_number());
    let seen = numbers().fold(f64::INFINITY, f64::min).min(0.0)..=numbers().fold(0.0, f64::max);
    let (low, high) = lane[0].info.range.clone().unwrap_or(seen).into_inner();
    let height = if lane.len() > 1 { (ROW * lane.len() as f64).max(110.0) } else { 30.0 };
    let top = canvas.y + 3.0;
    for (index, (series, name)) in lane.iter().zip(names).enumerate() {
        let level = |value: &Value| {
            top + height
                * (1.0
                    - (value.as_number().unwrap_or(0.0) / 2.0 - low / 2.0)
                        / (high / 2.0 - low / 2.0).max(f64::MIN_POSITIVE))
        };
        let last = series.points.last().map(|(_, value)| (RIGHT, level(value)));
        let points =
            series.points.iter().map(|(frame, value)| (canvas.x(*frame), level(value))).chain(last);
        let line: String =
            straightened(points).iter().map(|(x, y)| format!("{x:.1},{y:.1} ")).collect();
        let colour = COLOURS[index % COLOURS.len()];
        let dashes = if index % 2 == 1 { r#" stroke-dasharray="5 3""# } else { "" };
        canvas.add(&format!(
            r#"<polyline points="{line}" fill="none" stroke="{colour}" stroke-width="1.6"{dashes}/>"#
        ));
        canvas.label(
            top + height / 2.0 + ROW * (index as f64 - (lane.len() - 1) as f64 / 2.0),
            colour,
            name,
        );
    }
    canvas.text(RIGHT + 5.0, top + 6.0, r##"fill="#555""##, &show(high));
    canvas.text(RIGHT + 5.0, top + height + 1.0, r##"fill="#555""##, &show(low));
    canvas.y = top + height + 8.0;
}

/// Leaves out the points that lie on the way between their neighbours, as those of a glide do.
fn straightened(points: impl Iterator<Item = (f64, f64)>) -> Vec<(f64, f64)> {
    let (mut kept, mut heading): (Vec<(f64, f64)>, _) = (Vec::new(), 0.0);
    for (x, y) in points {
        match kept[..] {
            [.., (from_x, from_y), ref mut last]
                if (from_y + heading * (x - from_x) - y).abs() < 0.1 =>
            {
                *last = (x, y)
            }
            _ => {
                heading = kept.last().map_or(0.0, |(from_x, from_y)| (y - from_y) / (x - from_x));
                kept.push((x, y));
            }
        }
    }
    kept
}

fn draw_stretches(canvas: &mut Canvas, series: &Series, name: &str) {
    canvas.label(canvas.y + ROW / 2.0 - 1.0, "#222", name);
    let mut changes: Vec<(f64, &Value)> =
        series.points.iter().map(|(frame, value)| (canvas.x(*frame), value)).collect();
    changes.dedup_by_key(|(_, value)| *value);
    let ends = changes.iter().skip(1).map(|(x, _)| *x).chain([RIGHT]);
    for (&(from, value), to) in changes
        .iter()
        .zip(ends)
        .filter(|((_, value), _)| !matches!(value, Value::Bool(false) | Value::None))
    {
        let text = value.to_string();
        let member = if let ValueKind::Enum(members) = &series.info.kind {
            members.iter().position(|member| *member == text)
        } else {
            None
        };
        canvas.bar(
            [from, to - 0.6],
            ROW - 3.0,
            member.map_or("#777", |member| COLOURS[member % COLOURS.len()]),
            &text,
        );
        if series.info.kind != ValueKind::Bool && to - from > LETTER * text.chars().count() as f64 {
            canvas.text(from + 2.0, canvas.y + 9.0, r#"fill="white" font-size="10""#, &text);
        }
    }
    canvas.y += ROW;
}
