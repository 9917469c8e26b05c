//! A stream slot's ends of the queues to the streamer and back.

use rtrb::{Consumer, Producer, RingBuffer};

use super::messages::{CHUNK_FRAMES, Chunk, Failure, ReadError, Request};
use super::ring::FrameRing;
use super::streamer::StreamSender;

const QUEUED_REQUESTS: usize = 4;
/// How far the streamer reads ahead: two thirds of a second at 48 kHz.
const QUEUED_CHUNKS: usize = 64;

pub(super) struct Link {
    requests: Producer<Request>,
    chunks: Consumer<Chunk>,
    failures: Consumer<Failure>,
    is_request_sent: bool,
    /// Why the streamer has given up on the request, if it has.
    error: Option<ReadError>,
}

impl Link {
    /// Also returns the streamer's end.
    pub fn new() -> (Self, StreamSender) {
        let (requests, receive_request) = RingBuffer::new(QUEUED_REQUESTS);
        let (send_chunk, chunks) = RingBuffer::new(QUEUED_CHUNKS);
        let (send_failure, failures) = RingBuffer::new(QUEUED_REQUESTS);
        let link = Self { requests, chunks, failures, is_request_sent: true, error: None };
        (link, StreamSender::new(receive_request, send_chunk, send_failure))
    }

    /// Notes that the slot has a new request, which is still to be sent.
    pub fn expect_request(&mut self) {
        self.is_request_sent = false;
        self.error = None;
    }

    /// Returns whether the request has been sent, now or earlier.
    pub fn send(&mut self, request: &Request) -> bool {
        if !self.is_request_sent {
            self.is_request_sent = self.requests.push(request.clone()).is_ok();
        }
        self.is_request_sent
    }

    /// Sends a request that has no clip. If the queue is full, the next request closes the file.
    pub fn stop(&mut self, request: &Request) {
        _ = self.requests.push(request.clone());
    }

    pub fn error(&self) -> Option<ReadError> {
        self.error
    }

    /// Moves the frames before `needed_end` into the ring, as far as they have arrived. Returns how
    /// many more are queued.
    pub fn receive(&mut self, request: &Request, ring: &mut FrameRing, needed_end: u64) -> u64 {
        self.send(request);
        for _ in 0..self.failures.slots() {
            if let Ok(failure) = self.failures.pop()
                && failure.generation == request.generation
            {
                self.error = Some(failure.error);
            }
        }

        for _ in 0..self.chunks.slots() {
            let Ok(chunk) = self.chunks.peek() else { break };
            if chunk.generation == request.generation {
                if ring.end() >= needed_end {
                    return self.queued_frames();
                }
                ring.extend([&chunk.channels[0], &chunk.channels[1]]);
            }
            _ = self.chunks.pop();
        }
        0
    }

    /// A queue that is full counts as endless, because no more could be asked of the streamer.
    fn queued_frames(&self) -> u64 {
        match self.chunks.slots() {
            QUEUED_CHUNKS => u64::MAX,
            queued => (queued * CHUNK_FRAMES) as u64,
        }
    }
}
