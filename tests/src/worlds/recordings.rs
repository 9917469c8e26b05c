//! The audio, cue tracks and strings table that every generated project has.

use super::random::Random;

const STRINGS: &str = "key,en,da,de\nHELLO,Hi,Hej,Hallo\nBYE,Bye,Farvel,\nNOISE,[hum],[brum],\n";

/// An entry of a cue track: its start and end in milliseconds, and its text.
type Entry<'a> = (u32, u32, &'a str);

const SHORT_TRACK: &[Entry] =
    &[(0, 60, "HELLO"), (20, 25, "[Hit]"), (50, 110, "BYE"), (90, 91, "[Step]\n[Hit]")];
const LONG_TRACK: &[Entry] =
    &[(100, 110, "[Step]"), (150, 700, "HELLO"), (450, 460, "[Hit]"), (790, 800, "[Step]")];

struct Recording {
    path: &'static str,
    rate: u32,
    channels: u16,
    milliseconds: u32,
    has_loop: bool,
    track: &'static [Entry<'static>],
}

impl Recording {
    const fn new(path: &'static str, rate: u32, milliseconds: u32) -> Self {
        Self { path, rate, channels: 1, milliseconds, has_loop: false, track: &[] }
    }
}

/// The beds are longer than the half second of a stream that is kept in memory. German speech is
/// missing on purpose, so that it falls back to English.
const RECORDINGS: [Recording; 12] = [
    Recording::new("short/1", 48_000, 5),
    Recording::new("short/2", 44_100, 23),
    Recording { channels: 2, ..Recording::new("short/3", 22_050, 40) },
    Recording::new("short/4", 8000, 64),
    Recording { track: SHORT_TRACK, ..Recording::new("phrases/1", 16_000, 120) },
    Recording { track: SHORT_TRACK, channels: 2, ..Recording::new("phrases/2", 8000, 260) },
    Recording { track: SHORT_TRACK, has_loop: true, ..Recording::new("hum", 11_025, 150) },
    Recording { track: LONG_TRACK, has_loop: true, ..Recording::new("beds/1", 8000, 900) },
    Recording { track: LONG_TRACK, channels: 2, ..Recording::new("beds/2", 4000, 1300) },
    Recording { track: SHORT_TRACK, ..Recording::new("speech/en", 8000, 140) },
    Recording::new("speech/da", 8000, 210),
    Recording::new("chatter", 4000, 400),
];

/// Returns the files. The number of `edits` decides the length and the sound of two recordings.
pub fn files(edits: u64) -> Vec<(String, Vec<u8>)> {
    let mut files = vec![("lines.csv".into(), STRINGS.into())];
    for recording in &RECORDINGS {
        let is_edited = matches!(recording.path, "short/4" | "hum");
        let version = if is_edited { edits } else { 0 };
        files.push((format!("{}.wav", recording.path), wav(recording, version)));
        if !recording.track.is_empty() {
            files.push((format!("{}.srt", recording.path), srt(recording.track)));
        }
    }

    // This track has more subtitles open at once than a take has room for.
    let crowded: Vec<Entry> = (0..300).map(|start| (start / 2, 390, "BYE")).collect();
    files.push(("chatter.srt".into(), srt(&crowded)));
    files
}

fn srt(entries: &[Entry]) -> Vec<u8> {
    let mut track = String::new();
    for (start, end, text) in entries {
        track += &format!("00:00:00,{start:03} --> 00:00:00,{end:03}\n{text}\n\n");
    }
    track.into_bytes()
}

/// Returns a 16-bit file of a noisy sawtooth whose level swells and falls.
fn wav(recording: &Recording, version: u64) -> Vec<u8> {
    let Recording { rate, channels, .. } = *recording;
    let frames = rate * (recording.milliseconds + 7 * version as u32) / 1000;
    let mut random = Random::new(version).fork_by_name(recording.path);
    let period = 20 + random.below(60) as i32;
    let loudness = 1 + random.below(4) as i32;

    let mut data = Vec::new();
    for index in 0..frames as i32 * i32::from(channels) {
        let wave = 2000 * (index % period) / period - 1000 + random.below(200) as i32;
        let swell = 200 + (index % 1600 - 800).abs();
        data.extend(((wave * swell * loudness / 500) as i16).to_le_bytes());
    }

    let stack_bytes = 2 * u32::from(channels);
    let encoding = 1 | u32::from(channels) << 16;
    let sizes = stack_bytes | 16 << 16;
    let mut body = b"WAVE".to_vec();
    body.extend(chunk(b"fmt ", &words(&[encoding, rate, rate * stack_bytes, sizes])));
    body.extend(chunk(b"data", &data));
    if recording.has_loop {
        let mut sampler = [0; 15];
        sampler[7] = 1; // The number of loops.
        sampler[11] = frames / 4; // The loop's first frame.
        sampler[12] = frames * 9 / 10; // The loop's last frame.
        body.extend(chunk(b"smpl", &words(&sampler)));
    }
    chunk(b"RIFF", &body)
}

fn words(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

fn chunk(name: &[u8; 4], data: &[u8]) -> Vec<u8> {
    [name, &(data.len() as u32).to_le_bytes(), data].concat()
}
