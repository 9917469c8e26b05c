//! A stream's end that reads the disk. One [`Streamer`] serves them all.

use rtrb::{Consumer, Producer};

use super::{CHUNK_FRAMES, Chunk, Request};
use crate::clip::StreamedFile;
use crate::decode::{PacketReader, catch_panic};

/// So that one stream's backlog does not hold up another's start.
const CHUNKS_PER_STEP: usize = 8;

pub struct Streamer {
    supplies: Vec<Supply>,
}

pub(super) struct Supply {
    requests: Consumer<Request>,
    chunks: Producer<Chunk>,
    /// Its `first` moves on with each chunk.
    request: Option<Request>,
    cursor: Option<Cursor>,
}

/// A reader, and the frame at which its piece begins.
struct Cursor(PacketReader, usize);

impl Streamer {
    pub(super) fn new(supplies: Vec<Supply>) -> Self {
        Self { supplies }
    }

    /// Reads a little for each stream that has room. False if there was nothing to do.
    pub fn step(&mut self) -> bool {
        self.supplies.iter_mut().fold(false, |has_worked, supply| supply.step() | has_worked)
    }
}

impl Supply {
    pub fn new(requests: Consumer<Request>, chunks: Producer<Chunk>) -> Self {
        Self { requests, chunks, request: None, cursor: None }
    }

    fn step(&mut self) -> bool {
        let mut has_worked = false;
        while let Ok(request) = self.requests.pop() {
            (self.request, self.cursor, has_worked) = (Some(request), None, true);
        }
        for _ in 0..self.chunks.slots().min(CHUNKS_PER_STEP) {
            let Some(request) = &mut self.request else { break };
            let chunk = catch_panic(|| read_chunk(&mut self.cursor, request)).flatten();
            request.first += CHUNK_FRAMES as u64;
            // A file that has gone or changed gives no more, and the take goes on as counted silence.
            match chunk {
                Some(chunk) => has_worked |= self.chunks.push(chunk).is_ok(),
                None => (self.request, self.cursor) = (None, None),
            }
        }
        has_worked
    }
}

fn read_chunk(cursor: &mut Option<Cursor>, request: &Request) -> Option<Chunk> {
    let clip = request.clip.as_deref()?;
    let (mut chunk, mut filled) =
        (Chunk { ticket: request.ticket, samples: [[0.0; CHUNK_FRAMES]; 2] }, 0);
    let (looped, end) =
        (clip.loop_points(), if request.looped { clip.loop_points().end } else { clip.frames() });
    while filled < CHUNK_FRAMES {
        let frame = match request.first + filled as u64 {
            along if along < end as u64 => along as usize,
            along if request.looped => {
                looped.start + ((along - looped.start as u64) % looped.len() as u64) as usize
            }
            _ => break,
        };
        // A loop's start is often in the head, which saves a seek on the way round.
        let held: Vec<&[f32]> = match clip.channels().next().is_some_and(|head| frame < head.len())
        {
            true => clip.channels().map(|head| &head[frame..]).collect(),
            false => {
                let Cursor(reader, first) = reach(cursor, clip.streamed_file()?, frame)?;
                reader.packet().iter().map(|piece| &piece[frame - first..]).collect()
            }
        };
        let count = held.first()?.len().min(CHUNK_FRAMES - filled).min(end - frame);
        chunk
            .samples
            .iter_mut()
            .zip(held)
            .for_each(|(samples, held)| samples[filled..][..count].copy_from_slice(&held[..count]));
        filled += count;
    }
    Some(chunk)
}

/// Moves the cursor to the piece that holds a frame.
fn reach<'a>(
    cursor: &'a mut Option<Cursor>,
    file: &StreamedFile,
    frame: usize,
) -> Option<&'a Cursor> {
    let mark = file.seek_points.partition_point(|point| point.frame <= frame).saturating_sub(1);
    let earlier = file.seek_points[mark.saturating_sub(1)];
    if cursor.as_ref().is_none_or(|Cursor(_, first)| !(earlier.frame..=frame).contains(first)) {
        let reopen = || PacketReader::open(&file.origin).ok();
        let sought = cursor
            .take()
            .filter(|_| mark > 1)
            .map(|cursor| cursor.0)
            .or_else(|| reopen().filter(|_| mark > 1));
        let sought = sought.and_then(|mut reader| {
            reader
                .seek(earlier.timestamp, file.seek_points[mark].timestamp)
                .map(|()| Cursor(reader, file.seek_points[mark].frame))
        });
        // From the top is slow, but right wherever seeking is not.
        *cursor = sought.or_else(|| Some(Cursor(reopen()?, 0)));
    }
    let Cursor(reader, first) = cursor.as_mut()?;
    while frame >= *first + reader.packet_frames() {
        *first += reader.packet_frames();
        reader.next_packet().ok()??;
    }
    cursor.as_ref()
}
