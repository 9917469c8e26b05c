//! Draws a plot's variables: numbers as lines, and all other values as named bars.

use spirant::tooling::{Unit, unit_of};
use spirant::{Value, ValueKind};

use super::canvas::{Canvas, LETTER_WIDTH, RIGHT, ROW_HEIGHT};
use super::rows::{Labels, draw_section, group_by};
use super::timeline::Series;
use crate::markup::colour;

#[derive(Clone, Copy)]
struct Point {
    x: f64,
    y: f64,
}

/// Numbers of one emitter that declare the same range share a row, so that a value is drawn beside
/// its target.
pub fn draw(canvas: &mut Canvas, series: &[&Series], labels: &Labels) {
    let mut rows = group_by(series.iter().copied(), |&series| {
        let info = series.info();
        let range = info.range.as_ref().map(|range| format!("{range:?}{:?}", info.kind));
        (&series.owner, range.unwrap_or(info.name.clone()))
    });

    // Numbers with a range come first, and then the other numbers.
    rows.sort_by_key(|(_, row)| {
        let info = row[0].info();
        (info.range.is_none(), unit_of(&info.kind).is_none())
    });

    draw_section(canvas, "variables", rows, |canvas, (_, row), _| {
        let label = |series: &&Series| labels.of(series.owner.as_deref(), &series.info().name);
        let names: Vec<String> = row.iter().map(label).collect();
        match unit_of(&row[0].info().kind) {
            Some(unit) => draw_lines(canvas, &row, &names, unit),
            None => draw_bars(canvas, row[0], &names[0]),
        }
    });
}

/// Returns the declared range, or else the range of the values together with 0.
fn axis_of(row: &[&Series]) -> (f64, f64) {
    if let Some(range) = &row[0].info().range {
        return (*range.start(), *range.end());
    }
    let values = row.iter().flat_map(|series| &series.points);
    let numbers = values.filter_map(|(_, value)| value.as_number());
    let low = numbers.clone().fold(f64::INFINITY, f64::min).min(0.0);
    let high = numbers.fold(0.0, f64::max);
    (low, high)
}

fn draw_lines(canvas: &mut Canvas, row: &[&Series], names: &[String], unit: Unit) {
    let (low, high) = axis_of(row);
    let height = if row.len() > 1 { (ROW_HEIGHT * row.len() as f64).max(110.0) } else { 30.0 };
    let top = canvas.y + 3.0;

    // All numbers are halved first, so that their differences cannot overflow.
    let span = (high / 2.0 - low / 2.0).max(f64::MIN_POSITIVE);
    let y_of = |value: &Value| {
        let share = (value.as_number().unwrap_or(0.0) / 2.0 - low / 2.0) / span;
        top + height * (1.0 - share)
    };

    for (index, (series, name)) in row.iter().zip(names).enumerate() {
        let point = |(frame, value): &(u64, Value)| Point { x: canvas.x(*frame), y: y_of(value) };
        let mut points: Vec<Point> = series.points.iter().map(point).collect();
        if let Some(&last) = points.last() {
            points.push(Point { x: RIGHT, ..last });
        }
        let line: String =
            simplify(&points).iter().map(|Point { x, y }| format!("{x:.1},{y:.1} ")).collect();

        let colour = colour(index);
        let dashes = if index % 2 == 1 { r#" stroke-dasharray="5 3""# } else { "" };
        let style = format!(r#"fill="none" stroke="{colour}" stroke-width="1.6"{dashes}"#);
        canvas.add(&format!(r#"<polyline points="{line}" {style}/>"#));

        let rows_from_middle = index as f64 - (row.len() - 1) as f64 / 2.0;
        canvas.label(top + height / 2.0 + ROW_HEIGHT * rows_from_middle, colour, name);
    }

    let show = |value: f64| unit.show((value * 1e3).round() / 1e3);
    canvas.text(RIGHT + 5.0, top + 6.0, r##"fill="#555""##, &show(high));
    canvas.text(RIGHT + 5.0, top + height + 1.0, r##"fill="#555""##, &show(low));
    canvas.y = top + height + 8.0;
}

/// Leaves out the points that lie on a straight line between their neighbours, as a glide's do.
fn simplify(points: &[Point]) -> Vec<Point> {
    let mut kept: Vec<Point> = Vec::new();
    let mut slope = 0.0;
    for &point in points {
        if let [.., from, last] = &mut kept[..]
            && (from.y + slope * (point.x - from.x) - point.y).abs() < 0.1
        {
            *last = point;
        } else {
            slope = kept.last().map_or(0.0, |from| (point.y - from.y) / (point.x - from.x));
            kept.push(point);
        }
    }
    kept
}

/// Draws a bar for each stretch in which the value is neither `false` nor `none`.
fn draw_bars(canvas: &mut Canvas, series: &Series, name: &str) {
    canvas.row_label("#222", name);
    let mut changes: Vec<(f64, &Value)> =
        series.points.iter().map(|(frame, value)| (canvas.x(*frame), value)).collect();
    changes.dedup_by_key(|(_, value)| *value);

    let kind = &series.info().kind;
    for (index, &(from, value)) in changes.iter().enumerate() {
        if matches!(value, Value::Bool(false) | Value::None) {
            continue;
        }
        let to = changes.get(index + 1).map_or(RIGHT, |&(x, _)| x);
        let text = value.to_string();
        let member = match kind {
            ValueKind::Enum(members) => members.iter().position(|member| *member == text),
            _ => None,
        };

        canvas.bar(from, to, member.map_or("#777", colour), &text);
        if *kind != ValueKind::Bool && to - from > LETTER_WIDTH * text.chars().count() as f64 {
            canvas.bar_text(from, &text);
        }
    }
    canvas.y += ROW_HEIGHT;
}
