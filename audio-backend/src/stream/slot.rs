//! The audio thread's end of one stream.

use std::ops::Range;
use std::sync::Arc;

use rtrb::{Consumer, Producer};

use super::messages::{CHUNK_FRAMES, Chunk, Request};
use crate::clip::Clip;
use crate::resample::{SampleSource, copy_with_edges};

/// The buffer holds more frames than a quantum reads at any pitch.
const BUFFER_FRAMES: usize = 16_384;
/// The frames that are needed on each side of the playhead: more than half the longest filter.
const FILTER_MARGIN: u64 = 256;

pub(super) struct StreamSlot {
    requests: Producer<Request>,
    chunks: Consumer<Chunk>,
    request: Request,
    is_request_sent: bool,
    /// For each channel, a circular buffer of the latest frames that have arrived.
    buffers: [Vec<f32>; 2],
    /// The frames that are in `buffers`, counted along the take.
    buffered: Range<u64>,
    /// Frames before this one are read from the clip's head.
    head_frames: u64,
}

impl StreamSlot {
    pub fn new(requests: Producer<Request>, chunks: Consumer<Chunk>) -> Self {
        Self {
            requests,
            chunks,
            request: Request::default(),
            is_request_sent: true,
            buffers: [vec![0.0; BUFFER_FRAMES], vec![0.0; BUFFER_FRAMES]],
            buffered: 0..0,
            head_frames: 0,
        }
    }

    /// Prepares to play a clip from `frame`. The next [`Self::fetch`] sends the request.
    pub fn start(&mut self, clip: &Arc<Clip>, frame: u64, looped: bool) {
        let mut head_frames = clip.frames_in_memory();
        if looped {
            head_frames = head_frames.min(clip.loop_points().end);
        }
        self.head_frames = head_frames as u64;

        let first_frame = self.head_frames.max(frame.saturating_sub(FILTER_MARGIN));
        let generation = self.request.generation + 1;
        self.request = Request { generation, clip: Some(clip.clone()), first_frame, looped };
        self.is_request_sent = false;
        self.buffered = first_frame..first_frame;
    }

    /// Tells the streamer to close the file. If the ring is full, the next request does that.
    pub fn stop(&mut self) {
        self.request.clip = None;
        _ = self.requests.push(self.request.clone());
    }

    /// Receives the frames that playing up to `last_frame` needs. Returns whether all have arrived.
    pub fn fetch(&mut self, last_frame: u64) -> bool {
        if !self.is_request_sent {
            self.is_request_sent = self.requests.push(self.request.clone()).is_ok();
        }

        let last_needed = last_frame + FILTER_MARGIN;
        for _ in 0..self.chunks.slots() {
            let Ok(chunk) = self.chunks.peek() else { break };
            if chunk.generation == self.request.generation {
                if self.buffered.end > last_needed {
                    break;
                }
                append(&mut self.buffers, &mut self.buffered, chunk);
            }
            _ = self.chunks.pop();
        }
        self.buffered.end > last_needed || last_needed < self.head_frames
    }

    pub fn channel<'a>(
        &'a self,
        clip: &'a Clip,
        channel: usize,
        looped_frames: u64,
    ) -> impl SampleSource + 'a {
        let head = clip.channel(channel);
        StreamChannel { slot: self, head, channel, clip_frames: clip.frames(), looped_frames }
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
struct StreamChannel<'a> {
    slot: &'a StreamSlot,
    head: &'a [f32],
    channel: usize,
    clip_frames: usize,
    /// Adding this to an index in the clip gives the frame's number along the take.
    looped_frames: u64,
}

impl SampleSource for StreamChannel<'_> {
    fn slice<'a>(&'a self, first: i64, scratch: &'a mut [f32]) -> &'a [f32] {
        let slot = self.slot;
        let read = |frame: i64| {
            let frame = frame as u64;
            if frame < slot.head_frames {
                self.head[frame as usize]
            } else if slot.buffered.contains(&frame) {
                slot.buffers[self.channel][frame as usize % BUFFER_FRAMES]
            } else {
                0.0
            }
        };
        let frames = if slot.request.looped { i64::MAX } else { self.clip_frames as i64 };
        copy_with_edges(first + self.looped_frames as i64, frames, read, scratch);
        scratch
    }
}
