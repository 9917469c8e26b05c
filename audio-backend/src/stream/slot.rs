//! The audio thread's end of one stream.

use std::sync::Arc;

use rtrb::{Consumer, Producer};

use super::messages::{CHUNK_FRAMES, Chunk, Failure, ReadError, Request};
use super::ring::FrameRing;
use crate::clip::{Clip, ClipChannel};
use crate::resample::{SampleSource, Samples, copy_with_edges};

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
    /// The latest frames that have arrived.
    ring: FrameRing,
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
            ring: FrameRing::default(),
        }
    }

    /// Prepares to play a clip from `frame`. The next [`Self::receive`] sends the request.
    pub fn start(&mut self, clip: &Arc<Clip>, frame: u64, looped: bool) {
        let first_frame = first_streamed_frame(clip, frame, looped);
        let generation = self.request.generation + 1;
        self.request = Request { generation, clip: Some(clip.clone()), first_frame, looped };
        self.is_request_sent = false;
        self.error = None;
        self.ring.restart(first_frame);
    }

    /// Whether the slot is playing this clip, and still has or will get the frames from `frame` on.
    pub fn can_play(&self, clip: &Arc<Clip>, frame: u64, looped: bool) -> bool {
        self.request.clip.as_ref().is_some_and(|own| Arc::ptr_eq(own, clip))
            && self.request.looped == looped
            && self.ring.start() <= first_streamed_frame(clip, frame, looped)
    }

    /// Tells the streamer to close the file. If the queue is full, the next request does that.
    pub fn stop(&mut self) {
        self.request.clip = None;
        _ = self.requests.push(self.request.clone());
    }

    /// Sends the request if that is still to be done. Returns false if the streamer has no room.
    pub fn send_request(&mut self) -> bool {
        if !self.is_request_sent {
            self.is_request_sent = self.requests.push(self.request.clone()).is_ok();
        }
        self.is_request_sent
    }

    pub fn error(&self) -> Option<ReadError> {
        self.error
    }

    /// Moves the frames before `needed_end` into the ring, as far as they have arrived. Returns
    /// the end of the frames that have arrived, counting those that are still queued.
    pub fn receive(&mut self, needed_end: u64) -> u64 {
        self.send_request();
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
                if self.ring.end() >= needed_end {
                    return self.end_of_queued_frames();
                }
                self.ring.extend(&[&chunk.channels[0], &chunk.channels[1]]);
            }
            _ = self.chunks.pop();
        }
        self.ring.end()
    }

    /// A queue that is full counts as endless, because no more could be asked of the streamer.
    fn end_of_queued_frames(&self) -> u64 {
        let queued = self.chunks.slots();
        if queued == self.chunks.buffer().capacity() {
            return u64::MAX;
        }
        self.ring.end() + (queued * CHUNK_FRAMES) as u64
    }
}

/// One channel of a playing stream, as the resampler sees it.
pub(super) struct StreamChannel<'a> {
    /// Without a slot, only the clip's head can be read.
    pub slot: Option<&'a StreamSlot>,
    pub clip: &'a Clip,
    pub head: ClipChannel<'a>,
    pub looped: bool,
    /// Adding this to an index in the clip gives the frame's number along the take.
    pub looped_frames: u64,
}

impl SampleSource for StreamChannel<'_> {
    fn slice<'a>(&'a mut self, first: i64, scratch: &'a mut [f32]) -> &'a [f32] {
        let head_end = head_frames(self.clip, self.looped);
        let copy = |first: i64, out: &mut [f32]| {
            let in_head = head_end.saturating_sub(first as u64).min(out.len() as u64);
            let (head, rest) = out.split_at_mut(in_head as usize);
            if !head.is_empty() {
                self.head.copy(first as usize, head);
            }
            match self.slot {
                Some(slot) => slot.ring.copy(self.head.channel(), first as u64 + in_head, rest),
                None => rest.fill(0.0),
            }
        };
        let frames = if self.looped { i64::MAX } else { self.clip.frames() as i64 };
        copy_with_edges(first + self.looped_frames as i64, frames, copy, scratch);
        scratch
    }
}
