//! Finds where two mixes differ, and by how much.

use std::ops::Range;

use spirant::tooling::suggest::listed;

use super::wording::{stretch, time};
use crate::messages::{compared_decibels, decibels};

/// Differences that are closer together than this count as one stretch.
const GAP_SECONDS: f64 = 0.5;
const SHOWN_STRETCHES: usize = 8;

#[derive(Default)]
pub struct AudioDifference {
    rate: u32,
    channels: usize,
    compared_frames: u64,
    stretches: Vec<Stretch>,
    old_energy: f64,
    new_energy: f64,
}

struct Stretch {
    frames: Range<u64>,
    /// The largest difference between two samples.
    peak: f32,
}

fn energy(samples: &[f32]) -> f64 {
    samples.iter().map(|&sample| f64::from(sample * sample)).sum()
}

impl AudioDifference {
    pub fn new(rate: u32, channels: usize) -> Self {
        Self { rate, channels, ..Self::default() }
    }

    /// Compares the next block of both mixes.
    pub fn compare(&mut self, old: &[f32], new: &[f32]) {
        for (old, new) in old.chunks(self.channels).zip(new.chunks(self.channels)) {
            let differences = old.iter().zip(new).map(|(old, new)| (old - new).abs());
            let peak = differences.fold(0.0, f32::max);
            if peak != 0.0 {
                self.add_difference(self.compared_frames, peak);
            }
            self.compared_frames += 1;
        }
        self.old_energy += energy(old);
        self.new_energy += energy(new);
    }

    fn add_difference(&mut self, frame: u64, peak: f32) {
        let gap = (GAP_SECONDS * f64::from(self.rate)) as u64;
        match self.stretches.last_mut() {
            Some(stretch) if frame < stretch.frames.end + gap => {
                stretch.frames.end = frame + 1;
                stretch.peak = stretch.peak.max(peak);
            }
            _ => self.stretches.push(Stretch { frames: frame..frame + 1, peak }),
        }
    }

    pub fn first_frame(&self) -> Option<u64> {
        self.stretches.first().map(|stretch| stretch.frames.start)
    }

    /// `takes` are those that were playing at the first difference.
    pub fn report(&self, takes: &[String]) -> String {
        let Some(first) = self.first_frame() else { return "The samples are the same.".into() };
        let time = |frame| time(frame, self.rate);

        let mut heading = format!("The audio first differs at {} (frame {first})", time(first));
        if !takes.is_empty() {
            heading += &format!(", during {}", listed(takes.iter().map(String::as_str), "and"));
        }
        let mut lines = vec![heading + ":"];

        for Stretch { frames, peak } in self.stretches.iter().take(SHOWN_STRETCHES) {
            let peak = decibels(f64::from(*peak));
            let span = stretch(frames, self.rate);
            lines.push(format!("  {span}, by a peak of {peak}"));
        }
        if self.stretches.len() > SHOWN_STRETCHES {
            lines.push(format!("  and {} more", self.stretches.len() - SHOWN_STRETCHES));
        }

        let sample_count = (self.compared_frames * self.channels as u64) as f64;
        let levels = [self.old_energy, self.new_energy].map(|sum| (sum / sample_count).sqrt());
        let [old, new] = compared_decibels(levels);
        let change = if old == new {
            format!("stays at {old}")
        } else {
            format!("goes from {old} to {new}")
        };
        lines.push(format!("  Its RMS level over the whole run {change}."));
        lines.join("\n")
    }
}
