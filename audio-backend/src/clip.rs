//! Decoded audio, ready to mix.

use std::fmt;
use std::ops::Range;
use std::slice::ChunksExact;
use std::sync::{Arc, Mutex, PoisonError, Weak};

use crate::decode::OggMap;
use crate::origin::Origin;

/// The largest magnitude that counts as sound. Some tools write float files at the scale of 16-bit
/// ones, and nothing that is meant to be heard goes past that.
pub(crate) const LOUDEST_SAMPLE: f32 = 65_536.0;

/// A recording of one or two channels. Clones share the samples.
///
/// A streamed clip holds only its head, the first half second or so, and knows where the rest is.
#[derive(Clone)]
pub struct Clip {
    rate: u32,
    frames: usize,
    /// One channel after another, each `frames_in_memory` long.
    samples: Arc<[f32]>,
    frames_in_memory: usize,
    loop_points: Range<usize>,
    streamed_file: Option<Arc<StreamedFile>>,
}

/// The file from which the rest of a streamed clip is read.
pub(crate) struct StreamedFile {
    pub origin: Origin,
    /// The rate and the channels tell when another file has taken this one's place.
    pub rate: u32,
    pub channels: usize,
    /// The length of the file's audio. A clip from a bank may be longer, and ends in silence.
    pub frames: usize,
    /// The seek points in rising order. The first is the start of the file.
    pub seek_points: Box<[SeekPoint]>,
    /// An Ogg file is sought by this and not by the seek points, since its timestamps may be wrong.
    pub ogg_map: Option<Arc<OggMap>>,
    /// What the file has become since it was loaded. The audio thread never looks at this.
    pub successor: Mutex<Weak<Clip>>,
}

/// A packet at which decoding can begin. Seeking to one of these is exact in every codec.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SeekPoint {
    /// The packet's timestamp, in the container's own units.
    pub timestamp: i64,
    /// The first frame that the packet decodes to.
    pub frame: usize,
}

impl Clip {
    /// Returns `None` unless there is at least one frame and all channels have the same length.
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
            frames_in_memory: frames,
            loop_points: 0..frames,
            streamed_file: None,
        })
    }

    /// Reads what [`Self::to_bytes`] wrote. Returns `None` if the bytes are not valid audio.
    pub fn from_bytes(rate: u32, channels: usize, bytes: &[u8]) -> Option<Self> {
        if !(1..=2).contains(&channels) {
            return None;
        }
        let (words, _) = bytes.as_chunks();
        let samples: Vec<f32> = words.iter().map(|&word| f32::from_le_bytes(word)).collect();

        let frames = samples.len() / channels;
        let is_sound = samples.iter().all(|sample| sample.abs() <= LOUDEST_SAMPLE);
        if frames == 0 || !is_sound {
            return None;
        }
        Self::new(rate, samples.chunks(frames).map(Vec::from).collect())
    }

    /// The samples in memory as little-endian floats, one channel after another.
    pub fn to_bytes(&self) -> Vec<u8> {
        self.samples.iter().flat_map(|sample| sample.to_le_bytes()).collect()
    }

    /// Turns this clip into the head of a streamed one that is `frames` long.
    pub(crate) fn into_streamed(self, frames: usize, file: StreamedFile) -> Self {
        Self { frames, loop_points: 0..frames, streamed_file: Some(Arc::new(file)), ..self }
    }

    /// Returns false, and changes nothing, if the range is empty or does not lie inside the clip.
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

    /// The whole length, including any part that is streamed.
    pub fn frames(&self) -> usize {
        self.frames
    }

    /// The length of the part that is in memory. That is all of a clip that is not streamed.
    pub(crate) fn frames_in_memory(&self) -> usize {
        self.frames_in_memory
    }

    /// The frames that repeat when the clip is looped.
    pub fn loop_points(&self) -> Range<usize> {
        self.loop_points.clone()
    }

    /// Each channel's samples that are in memory.
    pub fn channels(&self) -> ChunksExact<'_, f32> {
        self.samples.chunks_exact(self.frames_in_memory)
    }

    /// One channel's samples that are in memory. It is empty for a channel that the clip lacks.
    #[inline]
    pub(crate) fn channel(&self, index: usize) -> &[f32] {
        let length = self.frames_in_memory;
        self.samples.get(index * length..(index + 1) * length).unwrap_or_default()
    }

    /// How many bytes the samples and the seek points take.
    pub fn memory(&self) -> usize {
        let ogg_map = self.streamed_file().and_then(|file| file.ogg_map.as_deref());
        size_of_val(&*self.samples)
            + self.seek_points().map_or(0, size_of_val)
            + ogg_map.map_or(0, OggMap::memory)
    }

    /// Returns `None` unless the clip is streamed.
    pub fn seek_points(&self) -> Option<&[SeekPoint]> {
        self.streamed_file().map(|file| &*file.seek_points)
    }

    /// Tells a streamed clip that its file now holds `successor`. A take that can no longer read
    /// the old audio goes on in that.
    pub fn set_successor(&self, successor: &Arc<Clip>) {
        if let Some(file) = self.streamed_file() {
            let mut slot = file.successor.lock().unwrap_or_else(PoisonError::into_inner);
            *slot = Arc::downgrade(successor);
        }
    }

    /// A successor of another rate is of no use, because the take's speed is set by this clip's.
    pub(crate) fn successor(&self) -> Option<Arc<Clip>> {
        let slot = self.streamed_file()?.successor.lock().unwrap_or_else(PoisonError::into_inner);
        slot.upgrade().filter(|successor| successor.rate == self.rate)
    }

    pub(crate) fn streamed_file(&self) -> Option<&StreamedFile> {
        self.streamed_file.as_deref()
    }

    pub fn is_streamed(&self) -> bool {
        self.streamed_file.is_some()
    }
}

impl fmt::Debug for Clip {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let channels = self.channels().len();
        write!(f, "Clip({} frames of {channels} channels at {} Hz)", self.frames, self.rate)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn stereo() -> Clip {
        Clip::new(8000, vec![vec![0.25, 0.5, 0.75], vec![-0.25, -0.5, -0.75]]).unwrap()
    }

    #[test]
    fn a_clip_survives_being_turned_into_bytes() {
        let copy = Clip::from_bytes(8000, 2, &stereo().to_bytes()).unwrap();
        assert!(copy.channels().eq(stereo().channels()));
    }

    #[test]
    fn bytes_that_are_not_audio_are_refused() {
        let bytes = stereo().to_bytes();
        assert!(Clip::from_bytes(8000, 0, &bytes).is_none());
        assert!(Clip::from_bytes(8000, 3, &bytes).is_none());
        assert!(Clip::from_bytes(0, 2, &bytes).is_none());
        assert!(Clip::from_bytes(8000, 1, &[]).is_none());
        assert!(Clip::from_bytes(8000, 1, &f32::NAN.to_le_bytes()).is_none());
    }

    #[test]
    fn loop_points_must_lie_inside_the_clip() {
        let mut clip = stereo();
        assert!(clip.set_loop_points(1..3));
        assert!(!clip.set_loop_points(1..4));
        assert!(!clip.set_loop_points(2..2));
        assert_eq!(clip.loop_points(), 1..3);
    }
}
