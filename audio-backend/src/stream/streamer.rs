//! The end of every stream that reads the disk and decodes.

use rtrb::{Consumer, Producer};

use super::clip_cursor::ClipCursor;
use super::messages::{CHUNK_FRAMES, Chunk, Failure, ReadError, Request};
use crate::clip::Clip;
use crate::decode::catch_panic;

/// A step reads only this much for each stream, so that one's backlog cannot delay another's start.
const CHUNKS_PER_STEP: usize = 8;

/// Decodes for all the stream slots of one mixer. Some thread must call [`Self::step`] often.
pub struct Streamer {
    senders: Vec<StreamSender>,
}

impl Streamer {
    pub(super) fn new(senders: Vec<StreamSender>) -> Self {
        Self { senders }
    }

    /// Reads a little for each stream that has room. Returns false if there was nothing to do.
    pub fn step(&mut self) -> bool {
        let mut has_worked = false;
        for sender in &mut self.senders {
            if sender.step() {
                has_worked = true;
            }
        }
        has_worked
    }
}

/// Feeds one stream slot.
pub(super) struct StreamSender {
    requests: Consumer<Request>,
    chunks: Producer<Chunk>,
    failures: Producer<Failure>,
    /// The request being served. Its `first_frame` advances with each chunk.
    request: Option<Request>,
    cursor: ClipCursor,
}

impl StreamSender {
    pub fn new(
        requests: Consumer<Request>,
        chunks: Producer<Chunk>,
        failures: Producer<Failure>,
    ) -> Self {
        Self { requests, chunks, failures, request: None, cursor: ClipCursor::default() }
    }

    fn step(&mut self) -> bool {
        let mut has_worked = false;
        while let Ok(request) = self.requests.pop() {
            self.request = Some(request);
            self.cursor.close();
            has_worked = true;
        }

        for _ in 0..self.chunks.slots().min(CHUNKS_PER_STEP) {
            let Some(request) = &mut self.request else { break };
            let Some(clip) = &request.clip else { break };
            let mut outcome = try_chunk(&mut self.cursor, clip, request);
            if outcome.is_err()
                && let Some(successor) = clip.successor()
            {
                self.cursor.close();
                outcome = try_chunk(&mut self.cursor, &successor, request);
                request.clip = Some(successor);
            }
            let chunk = match outcome {
                Ok(chunk) => chunk,
                Err(error) => {
                    _ = self.failures.push(Failure { generation: request.generation, error });
                    self.request = None;
                    self.cursor.close();
                    break;
                }
            };
            request.first_frame += CHUNK_FRAMES as u64;
            if self.chunks.push(chunk).is_ok() {
                has_worked = true;
            }
        }
        has_worked
    }
}

/// A decoder that panics now did not when the file was loaded, so the file has changed.
fn try_chunk(cursor: &mut ClipCursor, clip: &Clip, request: &Request) -> Result<Chunk, ReadError> {
    catch_panic(|| read_chunk(cursor, clip, request)).unwrap_or(Err(ReadError::Changed))
}

/// Reads the chunk that begins at the request's first frame. Past the clip's end it is silence.
fn read_chunk(cursor: &mut ClipCursor, clip: &Clip, request: &Request) -> Result<Chunk, ReadError> {
    let loop_points = clip.loop_points();
    let end = if request.looped { loop_points.end } else { clip.frames() };

    let mut chunk = Chunk { generation: request.generation, channels: [[0.0; CHUNK_FRAMES]; 2] };
    let mut filled = 0;
    while filled < CHUNK_FRAMES {
        let along_take = request.first_frame + filled as u64;
        let frame = if along_take < end as u64 {
            along_take as usize
        } else if request.looped {
            let into_loop = (along_take - loop_points.start as u64) % loop_points.len() as u64;
            loop_points.start + into_loop as usize
        } else {
            break;
        };

        let channels = cursor.read_from(clip, frame)?;
        let frames_read = channels.first().ok_or(ReadError::Changed)?.len();
        let count = frames_read.min(CHUNK_FRAMES - filled).min(end - frame);
        // Mono fills both channels, because it may stand in for a stereo clip.
        for (out, samples) in chunk.channels.iter_mut().zip(channels.iter().cycle()) {
            out[filled..][..count].copy_from_slice(&samples[..count]);
        }
        filled += count;
    }
    Ok(chunk)
}
