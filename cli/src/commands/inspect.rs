//! `spirant inspect`

use std::path::Path;

use spirant::tooling::{self, AudioFile, Inventory, TakeEntry};

use crate::messages::{Failure, Outcome, bytes, counted, decibels, plain, print, warn};

const WIDTH: usize = 100;
const HEADING_WIDTH: usize = 11;

pub fn run(path: &Path) -> Outcome {
    let lines = if super::is_file_of(path, "capture", b"SPIRCAPT") {
        capture(path)?
    } else if tooling::is_audio(path) {
        audio(path)?
    } else {
        bank(path)?
    };
    // A name's own line ends must not pass for rows.
    lines.iter().try_for_each(|line| print(plain(line.replace('\n', " ").trim_end())))
}

/// The items run on in lines of their own.
fn headed(heading: &str, items: &[String]) -> Vec<String> {
    let mut lines = Vec::<String>::new();
    for (index, item) in items.iter().enumerate() {
        let item = format!("{item}{}", if index + 1 < items.len() { "," } else { "" });
        match lines.last_mut().filter(|line| line.chars().count() + item.chars().count() < WIDTH) {
            Some(line) => line.extend([" ", &item]),
            None => lines
                .push(format!("{:HEADING_WIDTH$}{item}", if index == 0 { heading } else { "" })),
        }
    }
    lines
}

fn fields<const COUNT: usize>(fields: [(&str, Vec<String>); COUNT]) -> Vec<String> {
    fields.iter().flat_map(|(heading, items)| headed(heading, items)).collect()
}

fn seconds(take: &TakeEntry, frames: impl TryInto<u32>) -> String {
    format!("{:.3} s", f64::from(frames.try_into().unwrap_or(u32::MAX)) / f64::from(take.rate))
}

fn channels(take: &TakeEntry) -> &'static str {
    ["", "mono", "stereo"][take.channels.min(2)]
}

fn bank(path: &Path) -> Outcome<Vec<String>> {
    let Inventory { declarations, takes, instructions, code_memory, emitter_memory } =
        Inventory::of(&super::load(path)?);
    let mut lines =
        Vec::from_iter(declarations.iter().flat_map(|(heading, items)| headed(heading, items)));
    let row = |cells: [&str; 7]| {
        let [length, rate, channels, peak, stored, memory, name] = cells;
        format!(
            "{length:>10}  {rate:>6}  {channels:8}  {peak:>8}  {stored:>8}  {memory:>8}  {name}"
        )
    };
    if !takes.is_empty() {
        lines.extend([
            String::new(),
            row(["length", "rate", "channels", "peak", "stored", "memory", "take"]),
        ]);
    }
    for take in &takes {
        let notes = [
            take.is_streamed.then(|| "streamed".into()),
            (take.channels == 0).then(|| "in another bank".into()),
            take.loop_points.as_ref().map(|_| "loop points".into()),
            (take.cues > 0).then(|| counted(take.cues, "cue")),
        ];
        let notes = Vec::from_iter(notes.into_iter().flatten()).join(", ");
        let name =
            if notes.is_empty() { take.name.clone() } else { format!("{}  ({notes})", take.name) };
        lines.push(row([
            &seconds(take, take.frames),
            &take.rate.to_string(),
            channels(take),
            &decibels(take.peak),
            &bytes(take.stored),
            &bytes(take.memory),
            &name,
        ]));
    }
    let audio_memory: usize = takes.iter().map(|take| take.memory).sum();
    lines.push(String::new());
    lines.extend(fields([
        (
            "takes",
            vec![
                takes.len().to_string(),
                format!("{} as stored", bytes(takes.iter().map(|take| take.stored).sum::<u64>())),
            ],
        ),
        (
            "memory",
            vec![
                format!("{} of audio", bytes(audio_memory)),
                format!("{} for {}", bytes(code_memory), counted(instructions, "instruction")),
                format!("{} of variables for each emitter", bytes(emitter_memory)),
            ],
        ),
    ]));
    Ok(lines)
}

fn audio(path: &Path) -> Outcome<Vec<String>> {
    let AudioFile { take, markers, streamed_memory, warnings } =
        AudioFile::read(path).map_err(Failure::BadInput)?;
    warnings.iter().for_each(|warning| warn(format!("`{}` {warning}", take.name)));
    let marker = |(label, frames): &(String, std::ops::Range<usize>)| {
        format!("`{label}` at {}", seconds(&take, frames.start))
    };
    Ok(fields([
        ("length", vec![seconds(&take, take.frames), counted(take.frames, "frame")]),
        ("form", vec![format!("{} Hz", take.rate), format!("played as {}", channels(&take))]),
        ("peak", vec![decibels(take.peak)]),
        (
            "loop",
            Vec::from_iter(
                take.loop_points
                    .iter()
                    .map(|points| format!("frames {} to {}", points.start, points.end)),
            ),
        ),
        ("markers", markers.iter().map(marker).collect()),
        ("stored", vec![bytes(take.stored)]),
        (
            "memory",
            vec![bytes(take.memory), format!("or {} if it is streamed", bytes(streamed_memory))],
        ),
    ]))
}

fn capture(path: &Path) -> Outcome<Vec<String>> {
    let capture = super::replay::open(path)?;
    let settings = capture.settings();
    Ok(fields([
        (
            "length",
            vec![
                format!("{:.3} s", super::replay::seconds(&capture)),
                counted(capture.frames, "frame"),
            ],
        ),
        (
            "settings",
            vec![
                format!("{} Hz", settings.rate),
                counted(settings.layout.channels(), "channel"),
                format!("seed {}", settings.seed),
            ],
        ),
        ("banks", capture.banks().map(String::from).collect()),
        ("holds", vec![counted(capture.calls, "call"), counted(capture.reloads, "reload")]),
    ]))
}
