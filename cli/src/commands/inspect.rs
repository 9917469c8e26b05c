//! `spirant inspect`

use std::path::Path;

use spirant::tooling::{self, AudioFile, Inventory, MemoryUse, TakeEntry};

use crate::load;
use crate::messages::{Failure, Outcome, bytes, counted, decibels, print, printable, warn};

const WIDTH: usize = 100;
const HEADING_WIDTH: usize = 11;

pub fn run(path: &Path) -> Outcome {
    let listing = if load::is_capture_file(path) {
        capture(path)?
    } else if tooling::is_audio(path) {
        audio(path)?
    } else {
        bank(path)?
    };
    for line in listing.lines {
        // A line end inside a name must not look like the start of a row.
        print(printable(line.replace('\n', " ").trim_end()))?;
    }
    Ok(())
}

#[derive(Default)]
struct Listing {
    lines: Vec<String>,
}

impl Listing {
    /// Adds the items after their heading, parted by commas and wrapped at `WIDTH`. Without items
    /// it adds nothing.
    fn field(&mut self, heading: &str, items: &[String]) {
        for (index, item) in items.iter().enumerate() {
            let comma = if index + 1 < items.len() { "," } else { "" };
            let item = format!("{item}{comma}");
            match self.lines.last_mut() {
                Some(line) if index > 0 && line.chars().count() + item.chars().count() < WIDTH => {
                    line.push(' ');
                    line.push_str(&item);
                }
                _ => {
                    let heading = if index == 0 { heading } else { "" };
                    self.lines.push(format!("{heading:HEADING_WIDTH$}{item}"));
                }
            }
        }
    }

    fn blank_line(&mut self) {
        self.lines.push(String::new());
    }

    /// Adds a row to the table of takes.
    fn row(&mut self, cells: [&str; 7]) {
        let [length, rate, channels, peak, stored, memory, name] = cells;
        self.lines.push(format!(
            "{length:>10}  {rate:>6}  {channels:8}  {peak:>8}  {stored:>8}  {memory:>8}  {name}"
        ));
    }
}

fn seconds(take: &TakeEntry, frames: impl TryInto<u32>) -> String {
    format!("{:.3} s", f64::from(frames.try_into().unwrap_or(u32::MAX)) / f64::from(take.rate))
}

fn channels(take: &TakeEntry) -> &'static str {
    match take.channels {
        0 => "",
        1 => "mono",
        _ => "stereo",
    }
}

fn name_with_remarks(take: &TakeEntry) -> String {
    let mut remarks = Vec::new();
    remarks.extend(take.codec.clone());
    if take.is_streamed {
        remarks.push("streamed".into());
    }
    if take.channels == 0 {
        remarks.push("in another bank".into());
    }
    if take.loop_points.is_some() {
        remarks.push("loop points".into());
    }
    if take.cues > 0 {
        remarks.push(counted(take.cues, "cue"));
    }

    if remarks.is_empty() {
        take.name.clone()
    } else {
        format!("{}  ({})", take.name, remarks.join(", "))
    }
}

fn bank(path: &Path) -> Outcome<Listing> {
    let Inventory { declarations, takes, instructions, memory, emitter_memory } =
        Inventory::of(&load::whole_bank(path)?);
    let mut listing = Listing::default();
    for (heading, items) in &declarations {
        listing.field(heading, items);
    }

    if !takes.is_empty() {
        listing.blank_line();
        listing.row(["length", "rate", "channels", "peak", "stored", "memory", "take"]);
    }
    for take in &takes {
        listing.row([
            &seconds(take, take.frames),
            &take.rate.to_string(),
            channels(take),
            &decibels(take.peak),
            &bytes(take.stored),
            &bytes(take.memory),
            &name_with_remarks(take),
        ]);
    }

    let stored: u64 = takes.iter().map(|take| take.stored).sum();
    add_memory_tables(&mut listing, &memory);
    let mut parts = vec![
        format!("{} in all", bytes(memory.total)),
        format!("{} of audio", bytes(memory.takes.iter().sum::<u64>())),
        format!("{} for {}", bytes(memory.program), counted(instructions, "instruction")),
        format!("{} of variables for each emitter", bytes(emitter_memory)),
    ];
    if memory.languages.len() > 1 {
        parts.insert(1, format!("{} with one language", bytes(memory.total_in_one_language)));
    }
    listing.blank_line();
    listing.field("takes", &[takes.len().to_string(), format!("{} as stored", bytes(stored))]);
    listing.field("memory", &parts);
    Ok(listing)
}

fn add_memory_tables(listing: &mut Listing, memory: &MemoryUse) {
    if !memory.buckets.is_empty() {
        listing.blank_line();
        listing.lines.push(format!("{:>10}  {:>6}  bucket", "memory", "takes"));
    }
    for bucket in &memory.buckets {
        let name = bucket.name.as_deref().unwrap_or("(in no bucket)");
        listing.lines.push(format!("{:>10}  {:>6}  {name}", bytes(bucket.bytes), bucket.takes));
    }

    if !memory.languages.is_empty() {
        listing.blank_line();
        listing.lines.push(format!("{:>10}  language", "memory"));
    }
    for (language, size) in &memory.languages {
        listing.lines.push(format!("{:>10}  {language}", bytes(*size)));
    }
}

fn audio(path: &Path) -> Outcome<Listing> {
    let AudioFile { take, markers, streamed_memory, warnings } =
        AudioFile::read(path).map_err(Failure::BadInput)?;
    for warning in warnings {
        warn(format!("`{}` {warning}", take.name));
    }

    let markers: Vec<String> = markers
        .iter()
        .map(|(label, frames)| format!("`{label}` at {}", seconds(&take, frames.start)))
        .collect();
    let if_streamed = format!("or {} if it is streamed", bytes(streamed_memory));

    let mut listing = Listing::default();
    listing.field("length", &[seconds(&take, take.frames), counted(take.frames, "frame")]);
    listing.field("form", &[format!("{} Hz", take.rate), format!("played as {}", channels(&take))]);
    listing.field("peak", &[decibels(take.peak)]);
    if let Some(points) = &take.loop_points {
        listing.field("loop", &[format!("frames {} to {}", points.start, points.end)]);
    }
    listing.field("markers", &markers);
    listing.field("stored", &[bytes(take.stored)]);
    listing.field("memory", &[bytes(take.memory), if_streamed]);
    Ok(listing)
}

fn capture(path: &Path) -> Outcome<Listing> {
    let capture = load::capture(path)?;
    let seconds = format!("{:.3} s", load::seconds_of(&capture));
    let banks: Vec<String> = capture.banks().map(String::from).collect();
    let settings = capture.settings();
    let settings = [
        format!("{} Hz", settings.rate),
        counted(settings.layout.channels(), "channel"),
        format!("seed {}", settings.seed),
    ];

    let mut listing = Listing::default();
    listing.field("length", &[seconds, counted(capture.frames, "frame")]);
    listing.field("settings", &settings);
    listing.field("banks", &banks);
    listing.field("holds", &[counted(capture.calls, "call"), counted(capture.reloads, "reload")]);
    Ok(listing)
}
