//! `--plot`: variables, takes, commands and the waveform on one time axis.

pub mod canvas;
mod timeline;
mod variables;

use std::collections::HashMap;

use spirant::{Bank, tooling};

use canvas::{Canvas, LEFT, LETTER, RIGHT};
pub use timeline::Timeline;

const ROW: f64 = 14.0;
const MOST_ROWS: usize = 80;
/// These stay apart for colour-blind readers too.
pub const COLOURS: [&str; 6] = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#b8860b", "#56b4e9"];

pub fn draw(timeline: &Timeline, bank: &Bank) -> String {
    let mut canvas = Canvas::new(timeline.frames);
    let moving: Vec<_> = timeline
        .series
        .iter()
        .filter(|series| series.points.iter().any(|(_, value)| *value != series.default))
        .collect();
    let owners = moving.iter().filter_map(|series| series.owner.as_ref());
    let mut emitters = owners
        .chain(timeline.takes.iter().map(|take| &take.emitter))
        .chain(timeline.marks.iter().map(|mark| &mark.0));
    let is_crowded = emitters.next().is_some_and(|first| emitters.any(|other| other != first));
    let name = |emitter: Option<&str>, name: &str| match emitter.filter(|_| is_crowded) {
        Some(emitter) => format!("{emitter}: {}", tooling::short_name(bank, name)),
        None => tooling::short_name(bank, name).into(),
    };
    // With nothing that moves, the variables are still worth naming.
    let is_main = |series: &&timeline::Series| {
        series.owner.as_deref().is_none_or(|owner| owner == tooling::MAIN_EMITTER)
    };
    let shown = if moving.is_empty() {
        timeline.series.iter().filter(is_main).take(12).collect()
    } else {
        moving
    };
    variables::draw(&mut canvas, &shown, &name);
    draw_takes(&mut canvas, timeline, bank, &name);
    draw_marks(&mut canvas, timeline, &name);
    draw_waveform(&mut canvas, timeline);
    canvas.finish(&timeline.title, timeline.rate)
}

/// Gives a row's label from its emitter and its own name.
type Namer<'a> = &'a dyn Fn(Option<&str>, &str) -> String;

/// In the order that their keys first appear.
fn grouped<K: Clone + Eq + std::hash::Hash, T>(
    items: impl Iterator<Item = (K, T)>,
) -> Vec<(K, Vec<T>)> {
    let (mut groups, mut places) = (Vec::<(K, Vec<T>)>::new(), HashMap::new());
    for (key, item) in items {
        let place = *places.entry(key.clone()).or_insert(groups.len());
        if place == groups.len() {
            groups.push((key, Vec::new()));
        }
        groups[place].1.push(item);
    }
    groups
}

/// Draws a section of rows, and says how many it has no room for.
fn draw_rows<R>(
    canvas: &mut Canvas,
    heading: &str,
    rows: Vec<R>,
    mut draw: impl FnMut(&mut Canvas, R, &str),
) {
    let hidden = rows.len().saturating_sub(MOST_ROWS);
    for (index, row) in rows.into_iter().take(MOST_ROWS).enumerate() {
        if index == 0 {
            canvas.heading(heading);
        }
        draw(canvas, row, COLOURS[index % COLOURS.len()]);
    }
    if hidden > 0 {
        canvas.label(canvas.y + ROW / 2.0, "#555", &format!("and {hidden} more rows"));
        canvas.y += ROW;
    }
}

/// A row for each bucket, or for each folder of takes that are in no declared bucket.
fn draw_takes(canvas: &mut Canvas, timeline: &Timeline, bank: &Bank, name: Namer) {
    let buckets = tooling::buckets_by_take(bank);
    let rows = grouped(timeline.takes.iter().map(|take| {
        let group = buckets
            .get(&*take.path)
            .copied()
            .or(take.path.rsplit_once('/').map(|(folder, _)| folder));
        ((&*take.emitter, group.unwrap_or(&take.path)), take)
    }));
    draw_rows(canvas, "takes", rows, |canvas, ((emitter, group), takes), colour| {
        canvas.label(canvas.y + ROW / 2.0 - 1.0, colour, &name(Some(emitter), group));
        let mut drawn_to = 0.0;
        for take in takes {
            let [from, to] = [take.start, take.end].map(|frame| canvas.x(frame));
            // A sliver of white keeps takes that join apart.
            if to > drawn_to + 0.5 {
                canvas.bar(
                    [from, to - 0.6],
                    ROW - 3.0,
                    colour,
                    &format!("{}{}", take.path, if take.is_cut { ", cut short" } else { "" }),
                );
                let file = take.path.rsplit('/').next().unwrap_or_default();
                if from >= drawn_to - 0.5 && to - from > LETTER * file.chars().count() as f64 + 4.0
                {
                    canvas.text(from + 2.0, canvas.y + 9.0, r#"fill="white" font-size="10""#, file);
                }
                drawn_to = to;
            }
        }
        canvas.y += ROW;
    });
}

fn draw_marks(canvas: &mut Canvas, timeline: &Timeline, name: Namer) {
    let rows = grouped(
        timeline.marks.iter().map(|(emitter, name, frame)| ((&**emitter, &**name), *frame)),
    );
    draw_rows(canvas, "commands", rows, |canvas, ((emitter, mark), frames), _| {
        let colour = if mark.starts_with('(') { "#c00" } else { "#222" };
        canvas.label(canvas.y + ROW / 2.0 - 1.0, colour, &name(Some(emitter), mark));
        let mut ticks: Vec<String> = frames
            .iter()
            .map(|&frame| format!("M{:.1} {:.1}v{}", canvas.x(frame), canvas.y, ROW - 3.0))
            .collect();
        ticks.dedup();
        canvas.add(&format!(
            r#"<path d="{}" stroke="{colour}" stroke-width="1.5"/>"#,
            ticks.concat()
        ));
        canvas.y += ROW;
    });
}

fn draw_waveform(canvas: &mut Canvas, timeline: &Timeline) {
    const HALF: f64 = 50.0;
    canvas.heading("waveform");
    let peak = f64::from(
        timeline.columns.as_flattened().iter().fold(0.0_f32, |peak, sample| peak.max(sample.abs())),
    );
    let (middle, per_pixel) =
        (canvas.y + HALF, timeline.columns.len().div_ceil((RIGHT - LEFT) as usize).max(1));
    let edge = |side: usize, pick: fn(f32, f32) -> f32| {
        let point = |(index, columns): (usize, &[[f32; 2]])| {
            let level = f64::from(columns.iter().map(|column| column[side]).fold(0.0, pick))
                / peak.max(1e-9);
            format!(
                "{:.1},{:.1} ",
                canvas.x((index * per_pixel) as u64 * timeline.stride),
                middle - level * HALF
            )
        };
        Vec::from_iter(timeline.columns.chunks(per_pixel).enumerate().map(point))
    };
    let outline: String =
        edge(1, f32::max).into_iter().chain(edge(0, f32::min).into_iter().rev()).collect();
    canvas.add(&format!(
        r##"<polygon points="{outline}" fill="#444" stroke="#444" stroke-width="0.4"/>"##
    ));
    canvas.label(
        middle,
        "#222",
        &if peak > 0.0 { format!("peak {:.1} dB", 20.0 * peak.log10()) } else { "silence".into() },
    );
    canvas.y += 2.0 * HALF;
}
