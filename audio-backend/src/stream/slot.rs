//! The audio thread's end of one stream.

use std::ops::Range;
use std::sync::Arc;

use rtrb::{Consumer, Producer};

use super::messages::{CHUNK_FRAMES, Chunk, Failure, ReadError, Request};
use crate::clip::Clip;
use crate::resample::{SampleSource, copy_with_edges};

/// The buffer holds more frames than a quantum reads at any pitch.
const BUFFER_FRAMES: usize = 16_384;
/// The frames that are needed on each side of the playhead: more than half the longest filter.
pub(super) const FILTER_MARGIN: u64 = 256;

pub(super) struct StreamSlot {
    requests: Producer<Request>,
    chunks: Consumer<Chunk>,
    failures: Consumer<Failure>,
    request: Request,
    is_request_sent: bool,
    /// Why the streamer has given up on the request, if it has.
    error: Option<ReadError>,
    /// For each channel, a circular buffer of the latest frames that have arrived.
    buffers: [Vec<f32>; 2],
    /// The frames that are in `buffers`, counted along the take.
    buffered: Range<u64>,
}

/// How many of a take's first frames are read from its clip's head.
pub(super) fn head_frames(clip: &Clip, looped: bool) -> u64 {
    let frames = clip.frames_in_memory();
    (if looped { frames.min(clip.loop_points().end) } else { frames }) as u64
}

/// The first frame that the streamer must supply for a take to play from `frame`.
fn first_streamed_frame(clip: &Clip, frame: u64, looped: bool) -> u64 {
    head_frames(clip, looped).max(frame.saturating_sub(FILTER_MARGIN))
}

impl StreamSlot {
    pub fn new(
        requests: Producer<Request>,
        chunks: Consumer<Chunk>,
        failures: Consumer<Failure>,
    ) -> Self {
        Self {
            requests,
            chunks,
            failures,
            request: Request::default(),
            is_request_sent: true,
            error: None,
            buffers: [vec![0.0; BUFFER_FRAMES], vec![0.0; BUFFER_FRAMES]],
            buffered: 0..0,
        }
    }

    /// Prepares to play a clip from `frame`. The next [`Self::receive`] sends the request.
    pub fn start(&mut self, clip: &Arc<Clip>, frame: u64, looped: bool) {
        let first_frame = first_streamed_frame(clip, frame, looped);
        let generation = self.request.generation + 1;
        self.request = Request { generation, clip: Some(clip.clone()), first_frame, looped };
        self.is_request_sent = false;
        self.error = None;
        self.buffered = first_frame..first_frame;
    }

    /// Whether the slot is playing this clip, and still has or will get the frames from `frame` on.
    pub fn can_play(&self, clip: &Arc<Clip>, frame: u64, looped: bool) -> bool {
        self.request.clip.as_ref().is_some_and(|own| Arc::ptr_eq(own, clip))
            && self.buffered.start <= first_streamed_frame(clip, frame, looped)
    }

    /// Tells the streamer to close the file. If the ring is full, the next request does that.
    pub fn stop(&mut self) {
        self.request.clip = None;
        _ = self.requests.push(self.request.clone());
    }

    pub fn error(&self) -> Option<ReadError> {
        self.error
    }

    /// Moves the frames before `needed_end` into the buffers, as far as they have arrived. Returns
    /// the end of the frames that have arrived, counting those that are still in the ring.
    pub fn receive(&mut self, needed_end: u64) -> u64 {
        if !self.is_request_sent {
            self.is_request_sent = self.requests.push(self.request.clone()).is_ok();
        }
        for _ in 0..self.failures.slots() {
            if let Ok(failure) = self.failures.pop()
                && failure.generation == self.request.generation
            {
                self.error = Some(failure.error);
            }
        }

        for _ in 0..self.chunks.slots() {
            let Ok(chunk) = self.chunks.peek() else { break };
            if chunk.generation == self.request.generation {
                if self.buffered.end >= needed_end {
                    return self.end_of_queued_frames();
                }
                append(&mut self.buffers, &mut self.buffered, chunk);
            }
            _ = self.chunks.pop();
        }
        self.buffered.end
    }

    /// A ring that is full counts as endless, because no more could be asked of the streamer.
    fn end_of_queued_frames(&self) -> u64 {
        let queued = self.chunks.slots();
        if queued == self.chunks.buffer().capacity() {
            return u64::MAX;
        }
        self.buffered.end + (queued * CHUNK_FRAMES) as u64
    }

    fn sample(&self, channel: usize, frame: u64) -> f32 {
        if self.buffered.contains(&frame) {
            self.buffers[channel][frame as usize % BUFFER_FRAMES]
        } else {
            0.0
        }
    }
}

/// Copies a chunk into the circular buffers, over the oldest frames.
fn append(buffers: &mut [Vec<f32>; 2], buffered: &mut Range<u64>, chunk: &Chunk) {
    for (buffer, samples) in buffers.iter_mut().zip(&chunk.channels) {
        for (&sample, frame) in samples.iter().zip(buffered.end as usize..) {
            buffer[frame % BUFFER_FRAMES] = sample;
        }
    }
    buffered.end += CHUNK_FRAMES as u64;
    buffered.start = buffered.start.max(buffered.end.saturating_sub(BUFFER_FRAMES as u64));
}

/// One channel of a playing stream, as the resampler sees it.
pub(super) struct StreamChannel<'a> {
    /// Without a slot, only the clip's head can be read.
    pub slot: Option<&'a StreamSlot>,
    pub clip: &'a Clip,
    pub channel: usize,
    pub looped: bool,
    /// Adding this to an index in the clip gives the frame's number along the take.
    pub looped_frames: u64,
}

impl SampleSource for StreamChannel<'_> {
    fn slice<'a>(&'a self, first: i64, scratch: &'a mut [f32]) -> &'a [f32] {
        let head = self.clip.channel(self.channel);
        let head = head.get(..head_frames(self.clip, self.looped) as usize).unwrap_or_default();
        let read = |frame: i64| match head.get(frame as usize) {
            Some(&sample) => sample,
            None => self.slot.map_or(0.0, |slot| slot.sample(self.channel, frame as u64)),
        };
        let frames = if self.looped { i64::MAX } else { self.clip.frames() as i64 };
        copy_with_edges(first + self.looped_frames as i64, frames, read, scratch);
        scratch
    }
}
