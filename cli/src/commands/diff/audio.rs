//! Where and by how much two mixes differ.

use std::ops::Range;

use spirant::tooling::suggest::listed;

use super::time;
use crate::messages::decibels;

/// Differences that are closer together than this are one stretch.
const GAP_SECONDS: f64 = 0.5;
const SHOWN_STRETCHES: usize = 8;

#[derive(Default)]
pub struct AudioDifference {
    rate: u32,
    channels: usize,
    frames: u64,
    pub first: Option<u64>,
    /// Each with the largest difference of a sample in it.
    stretches: Vec<(Range<u64>, f32)>,
    energy: [f64; 2],
}

impl AudioDifference {
    pub fn new(rate: u32, channels: usize) -> Self {
        Self { rate, channels, ..Self::default() }
    }

    pub fn compare(&mut self, [old, new]: [&[f32]; 2]) {
        let gap = (GAP_SECONDS * f64::from(self.rate)) as u64;
        for (old, new) in old.chunks(self.channels).zip(new.chunks(self.channels)) {
            let (frame, step) = (
                self.frames,
                old.iter().zip(new).fold(0.0_f32, |step, (old, new)| step.max((old - new).abs())),
            );
            match self.stretches.last_mut() {
                _ if step == 0.0 => {}
                Some((stretch, largest)) if frame < stretch.end + gap => {
                    (stretch.end, *largest) = (frame + 1, largest.max(step))
                }
                _ => self.stretches.push((frame..frame + 1, step)),
            }
            self.frames += 1;
        }
        self.first = self.stretches.first().map(|(stretch, _)| stretch.start);
        for (energy, samples) in self.energy.iter_mut().zip([old, new]) {
            *energy += samples.iter().map(|&sample| f64::from(sample * sample)).sum::<f64>();
        }
    }

    /// `sounding` has the takes that play where it first differs.
    pub fn report(&self, sounding: &[String]) -> String {
        let Some(first) = self.first else { return "The samples are the same.".into() };
        let during = if sounding.is_empty() {
            String::new()
        } else {
            format!(", during {}", listed(sounding.iter().map(String::as_str), "and"))
        };
        let mut lines = vec![format!(
            "The audio first differs at {} (frame {first}){during}:",
            time(first, self.rate)
        )];
        lines.extend(self.stretches.iter().take(SHOWN_STRETCHES).map(
            |(Range { start, end }, largest)| {
                format!(
                    "  {} to {}, by a peak of {}",
                    time(*start, self.rate),
                    time(*end, self.rate),
                    decibels((*largest).into())
                )
            },
        ));
        lines.extend(
            self.stretches
                .get(SHOWN_STRETCHES..)
                .filter(|rest| !rest.is_empty())
                .map(|rest| format!("  and {} more", rest.len())),
        );
        let [old, new] = self
            .energy
            .map(|energy| decibels((energy / (self.frames * self.channels as u64) as f64).sqrt()));
        lines.push(format!("  Its RMS level over the whole run goes from {old} to {new}."));
        lines.join("\n")
    }
}
