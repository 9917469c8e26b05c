use std::ops::Range;
use std::sync::Arc;

use crate::decode::LOUDEST_SAMPLE;
use crate::stream::{SeekPoint, StreamedFile};

/// A recording of one or two channels. A streamed one holds only its head. Clones share the samples.
#[derive(Clone)]
pub struct Clip {
    rate: u32,
    frames: usize,
    /// One channel after another, each `held` frames long.
    samples: Arc<[f32]>,
    held: usize,
    loop_points: Range<usize>,
    pub(crate) stream: Option<Arc<StreamedFile>>,
}

impl Clip {
    /// `None` unless there is at least one frame, and all channels have the same length.
    pub fn new(rate: u32, mut channels: Vec<Vec<f32>>) -> Option<Self> {
        let frames = channels.first()?.len();
        if rate == 0 || frames == 0 || channels.iter().any(|channel| channel.len() != frames) {
            return None;
        }
        let samples = if channels.len() == 1 { channels.remove(0) } else { channels.concat() };
        Some(Self {
            rate,
            frames,
            samples: samples.into(),
            held: frames,
            loop_points: 0..frames,
            stream: None,
        })
    }

    /// From what [`Self::to_bytes`] gave. `None` if they are no sound.
    pub fn from_bytes(rate: u32, channels: usize, bytes: &[u8]) -> Option<Self> {
        let samples =
            Vec::from_iter(bytes.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)));
        let is_sound = samples.iter().all(|sample| sample.abs() <= LOUDEST_SAMPLE);
        let frames = samples
            .len()
            .checked_div(channels)
            .filter(|&frames| frames > 0 && channels <= 2 && is_sound)?;
        Self::new(rate, samples.chunks(frames).map(Vec::from).collect())
    }

    /// What it holds in memory, one channel after another, with the lowest byte first.
    pub fn to_bytes(&self) -> Vec<u8> {
        self.samples.iter().flat_map(|sample| sample.to_le_bytes()).collect()
    }

    /// Makes it the head of a longer file.
    pub(crate) fn streamed(self, frames: usize, file: StreamedFile) -> Self {
        Self { frames, loop_points: 0..frames, stream: Some(file.into()), ..self }
    }

    /// False if they do not lie inside it.
    pub fn set_loop_points(&mut self, points: Range<usize>) -> bool {
        let fits = points.start < points.end && points.end <= self.frames;
        if fits {
            self.loop_points = points;
        }
        fits
    }

    pub fn rate(&self) -> u32 {
        self.rate
    }

    pub fn frames(&self) -> usize {
        self.frames
    }

    /// The frames that repeat when it is looped.
    pub fn loop_points(&self) -> Range<usize> {
        self.loop_points.clone()
    }

    /// What it holds in memory.
    pub fn channels(&self) -> std::slice::ChunksExact<'_, f32> {
        self.samples.chunks_exact(self.held)
    }

    #[inline]
    pub(crate) fn channel(&self, index: usize) -> &[f32] {
        self.samples.get(index * self.held..(index + 1) * self.held).unwrap_or_default()
    }

    /// The bytes that it holds.
    pub fn memory(&self) -> usize {
        size_of_val(&*self.samples) + self.seek_points().map_or(0, size_of_val)
    }

    /// `None` unless it is streamed.
    pub fn seek_points(&self) -> Option<&[SeekPoint]> {
        self.stream.as_ref().map(|file| &*file.marks)
    }

    pub fn is_streamed(&self) -> bool {
        self.stream.is_some()
    }
}

impl std::fmt::Debug for Clip {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(
            f,
            "Clip({} frames of {} channels at {} Hz)",
            self.frames,
            self.channels().len(),
            self.rate
        )
    }
}
