//! Clips in each codec: what they cost, and how they play from memory and from streams.

mod codecs;
mod decoders;
mod loops;
mod player;
mod real_time;
mod storage;
mod streams;

use std::f64::consts::TAU;
use std::sync::Arc;

use spirant_audio::{Bytes, Clip, Codec, Format, Origin, pack};

const OPUS: Codec = Codec::Opus { bitrate: 64 };
const CODECS: [Codec; 4] = [Codec::Float, Codec::Pcm16, Codec::Adpcm, OPUS];

/// A tone whose wave is `period` frames long. It begins in mid-wave.
fn tone(period: f64, level: f64, frames: usize) -> Vec<f32> {
    (0..frames).map(|frame| (level * (TAU * frame as f64 / period + 1.0).sin()) as f32).collect()
}

/// Two gliding tones, which never repeat, so that a frame out of place is a large error.
fn glide(period: f64, frames: usize) -> Vec<f32> {
    let sample = |frame: usize| {
        let phase = TAU * frame as f64 / period * (1.0 + frame as f64 / 200_000.0);
        (0.4 * phase.sin() + 0.2 * (2.7 * phase).cos()) as f32
    };
    (0..frames).map(sample).collect()
}

fn glides(channels: usize, frames: usize) -> Vec<Vec<f32>> {
    [70.0, 110.0][..channels].iter().map(|&period| glide(period, frames)).collect()
}

fn clip(channels: Vec<Vec<f32>>) -> Clip {
    Clip::new(48_000, channels).unwrap()
}

fn packed_bytes(source: &Clip, codec: Codec) -> (Format, Vec<u8>) {
    let mut bytes = Vec::new();
    let format = pack(source, codec, None, &mut bytes).unwrap().format;
    (format, bytes)
}

fn packed(source: &Clip, codec: Codec) -> Arc<Clip> {
    let (format, bytes) = packed_bytes(source, codec);
    Arc::new(Clip::packed(format, Bytes::memory(bytes)).unwrap())
}

/// The same bytes as a streamed clip, with at least `head` frames in memory.
fn streamed(in_memory: &Clip, head: u32) -> Arc<Clip> {
    let (format, bytes) = in_memory.in_memory().unwrap();
    let head = (head > 0).then(|| bytes.part(0..format.head_size(head)));
    Arc::new(Clip::streamed(format, head, Origin::Open(bytes)).unwrap())
}

/// How far the error is under the signal, in decibels.
fn signal_to_noise(signal: &[f32], heard: &[f32]) -> f64 {
    assert_eq!(signal.len(), heard.len());
    let energy: f64 = signal.iter().map(|&sample| f64::from(sample).powi(2)).sum();
    let error: f64 =
        signal.iter().zip(heard).map(|(one, other)| f64::from(one - other).powi(2)).sum();
    10.0 * (energy / error).log10()
}

fn peak(samples: &[f32]) -> f32 {
    samples.iter().fold(0.0, |peak, sample| peak.max(sample.abs()))
}

/// Checks that two recordings are the same, without printing them.
#[track_caller]
fn assert_same(one: &[Vec<f32>], other: &[Vec<f32>], case: &str) {
    assert_eq!(one.len(), other.len(), "{case}");
    for (one, other) in one.iter().zip(other) {
        assert_eq!(one.len(), other.len(), "{case}");
        let first_difference = one.iter().zip(other).position(|(one, other)| one != other);
        assert_eq!(first_difference, None, "{case}");
    }
}

/// The same bytes in every run.
fn noise_bytes(seed: u32) -> impl Iterator<Item = u8> {
    let next = |state: &u32| Some(state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223));
    std::iter::successors(Some(seed), next).skip(2).map(|state| (state >> 24) as u8)
}
