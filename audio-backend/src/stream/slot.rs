//! A stream's end on the audio thread.

use std::ops::Range;
use std::sync::Arc;

use rtrb::{Consumer, Producer};

use super::{CHUNK_FRAMES, Chunk, Request};
use crate::Clip;
use crate::resample::{Samples, mirrored};

/// More than a quantum reads, at any pitch.
const WINDOW: usize = 16_384;
/// More than half the longest filter.
const REACH: u64 = 256;

pub(crate) struct Lane {
    requests: Producer<Request>,
    chunks: Consumer<Chunk>,
    request: Request,
    is_sent: bool,
    /// The latest frames, each at its number's remainder.
    window: [Vec<f32>; 2],
    filled: Range<u64>,
    /// The frames that the clip's head serves.
    head: u64,
}

impl Lane {
    pub(super) fn new(requests: Producer<Request>, chunks: Consumer<Chunk>) -> Self {
        Self {
            requests,
            chunks,
            request: Request::default(),
            is_sent: true,
            window: [vec![0.0; WINDOW], vec![0.0; WINDOW]],
            filled: 0..0,
            head: 0,
        }
    }

    pub fn begin(&mut self, clip: &Arc<Clip>, frame: u64, looped: bool) {
        let held = clip.channels().next().map_or(0, <[f32]>::len);
        self.head = held.min(if looped { clip.loop_points().end } else { held }) as u64;
        let first = self.head.max(frame.saturating_sub(REACH));
        self.request =
            Request { ticket: self.request.ticket + 1, clip: Some(clip.clone()), first, looped };
        (self.filled, self.is_sent) = (first..first, false);
    }

    pub fn end(&mut self) {
        self.request.clip = None;
        _ = self.requests.push(self.request.clone());
    }

    /// Takes in what playing up to the frame `last` needs. False if it has not all come.
    pub fn fetch(&mut self, last: u64) -> bool {
        self.is_sent = self.is_sent || self.requests.push(self.request.clone()).is_ok();
        for _ in 0..self.chunks.slots() {
            let Ok(chunk) = self.chunks.peek() else { break };
            if chunk.ticket == self.request.ticket {
                if self.filled.end > last + REACH {
                    break;
                }
                for (window, samples) in self.window.iter_mut().zip(&chunk.samples) {
                    samples
                        .iter()
                        .zip(self.filled.end as usize..)
                        .for_each(|(&sample, frame)| window[frame % WINDOW] = sample);
                }
                self.filled.end += CHUNK_FRAMES as u64;
                self.filled.start =
                    self.filled.start.max(self.filled.end.saturating_sub(WINDOW as u64));
            }
            _ = self.chunks.pop();
        }
        self.filled.end > last + REACH || last + REACH < self.head
    }

    /// `passed` is how many frames its loops have played before the present pass.
    pub fn channel<'a>(&'a self, clip: &'a Clip, channel: usize, passed: u64) -> impl Samples + 'a {
        Channel { lane: self, head: clip.channel(channel), channel, frames: clip.frames(), passed }
    }
}

struct Channel<'a> {
    lane: &'a Lane,
    head: &'a [f32],
    channel: usize,
    frames: usize,
    passed: u64,
}

impl Samples for Channel<'_> {
    fn stretch<'a>(&'a self, first: i64, copy: &'a mut [f32]) -> &'a [f32] {
        let lane = self.lane;
        for (sample, index) in copy.iter_mut().zip(first + self.passed as i64..) {
            let frame = if lane.request.looped {
                index.unsigned_abs()
            } else {
                mirrored(index, self.frames) as u64
            };
            *sample = match frame {
                _ if frame < lane.head => self.head[frame as usize],
                _ if lane.filled.contains(&frame) => {
                    lane.window[self.channel][frame as usize % WINDOW]
                }
                _ => 0.0,
            };
        }
        copy
    }
}
