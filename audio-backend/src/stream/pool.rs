//! The mixer's fixed set of stream slots.

use std::sync::Arc;

use rtrb::RingBuffer;

use super::slot::StreamSlot;
use super::streamer::{StreamSender, Streamer};
use crate::clip::Clip;
use crate::resample::SampleSource;

const QUEUED_REQUESTS: usize = 4;
/// How far the streamer reads ahead: two thirds of a second at 48 kHz.
const QUEUED_CHUNKS: usize = 64;

/// One slot for each stream that may play at once. The default has none.
#[derive(Default)]
pub(crate) struct StreamPool {
    slots: Vec<StreamSlot>,
    free: Vec<usize>,
    /// If the pool has the streamer, it waits for the disk. Only an offline render can afford that.
    streamer: Option<Streamer>,
}

impl StreamPool {
    /// Makes a pool that runs its own streamer whenever a slot lacks frames.
    pub fn new(capacity: usize) -> Self {
        let mut slots = Vec::with_capacity(capacity);
        let mut senders = Vec::with_capacity(capacity);
        for _ in 0..capacity {
            let (request_producer, request_consumer) = RingBuffer::new(QUEUED_REQUESTS);
            let (chunk_producer, chunk_consumer) = RingBuffer::new(QUEUED_CHUNKS);
            slots.push(StreamSlot::new(request_producer, chunk_consumer));
            senders.push(StreamSender::new(request_consumer, chunk_producer));
        }
        Self { slots, free: (0..capacity).collect(), streamer: Some(Streamer::new(senders)) }
    }

    /// Hands over the streamer, for another thread to run. The pool then never waits for the disk.
    pub fn take_streamer(&mut self) -> Option<Streamer> {
        self.streamer.take()
    }

    pub fn has_slots(&self) -> bool {
        !self.slots.is_empty()
    }

    /// Begins to stream a clip from `frame`. Returns its slot, or `None` if all are in use.
    pub fn acquire(&mut self, clip: &Arc<Clip>, frame: u64, looped: bool) -> Option<usize> {
        let slot = self.free.pop()?;
        self.slots[slot].start(clip, frame, looped);
        Some(slot)
    }

    pub fn release(&mut self, slot: usize) {
        self.slots[slot].stop();
        self.free.push(slot);
    }

    /// Receives the frames that playing up to `last_frame` needs. Returns whether all have arrived.
    pub fn fetch(&mut self, slot: usize, last_frame: u64) -> bool {
        let slot = &mut self.slots[slot];
        while !slot.fetch(last_frame) {
            let made_progress = match &mut self.streamer {
                Some(streamer) => streamer.step(),
                None => false,
            };
            if !made_progress {
                return slot.fetch(last_frame);
            }
        }
        true
    }

    /// One channel of the clip that a slot plays. `looped_frames` is how many frames the take has
    /// played in earlier passes of its loop.
    pub fn channel<'a>(
        &'a self,
        slot: usize,
        clip: &'a Clip,
        channel: usize,
        looped_frames: u64,
    ) -> impl SampleSource + 'a {
        self.slots[slot].channel(clip, channel, looped_frames)
    }
}

#[cfg(test)]
mod tests {
    use std::io::Cursor;

    use super::*;
    use crate::decode::decode;
    use crate::origin::Origin;

    /// A streamed clip of 60,000 frames, in which each sample is its own index.
    fn counting_clip() -> Arc<Clip> {
        let spec = hound::WavSpec {
            channels: 1,
            sample_rate: 8000,
            bits_per_sample: 32,
            sample_format: hound::SampleFormat::Float,
        };
        let mut file = Cursor::new(Vec::new());
        let mut writer = hound::WavWriter::new(&mut file, spec).unwrap();
        for index in 0..60_000 {
            writer.write_sample(index as f32).unwrap();
        }
        writer.finalize().unwrap();

        let clip = decode(&Origin::memory(file.into_inner()), true, 60_000).unwrap().clip;
        assert!(clip.is_streamed());
        Arc::new(clip)
    }

    fn three_frames(pool: &StreamPool, slot: usize, clip: &Clip, first: i64) -> Vec<f32> {
        pool.channel(slot, clip, 0, 0).slice(first, &mut [0.0; 3]).to_vec()
    }

    #[test]
    fn a_stream_starts_anywhere_and_wraps_round_its_loop() {
        let clip = counting_clip();
        let mut pool = StreamPool::new(1);
        let slot = pool.acquire(&clip, 59_000, true).unwrap();

        assert!(pool.fetch(slot, 60_002));
        assert_eq!(three_frames(&pool, slot, &clip, 59_999), [59_999.0, 0.0, 1.0]);
    }

    #[test]
    fn a_reused_slot_ignores_the_chunks_of_its_previous_take() {
        let clip = counting_clip();
        let mut pool = StreamPool::new(1);
        let slot = pool.acquire(&clip, 50_000, false).unwrap();
        assert!(pool.fetch(slot, 50_000));
        assert_eq!(pool.acquire(&clip, 0, false), None);

        pool.release(slot);
        let slot = pool.acquire(&clip, 20_000, false).unwrap();
        assert!(pool.fetch(slot, 20_003));
        assert_eq!(three_frames(&pool, slot, &clip, 20_000), [20_000.0, 20_001.0, 20_002.0]);
    }

    #[test]
    fn the_head_plays_at_once_and_the_rest_is_silent_until_the_streamer_has_run() {
        let clip = counting_clip();
        let mut pool = StreamPool::new(2);
        let mut streamer = pool.take_streamer().unwrap();

        let from_the_top = pool.acquire(&clip, 0, false).unwrap();
        assert!(pool.fetch(from_the_top, 128));
        assert_eq!(three_frames(&pool, from_the_top, &clip, 1), [1.0, 2.0, 3.0]);

        let later = pool.acquire(&clip, 30_000, false).unwrap();
        assert!(!pool.fetch(later, 30_003));
        assert_eq!(three_frames(&pool, later, &clip, 30_000), [0.0; 3]);

        assert!(streamer.step());
        assert!(pool.fetch(later, 30_003));
        assert_eq!(three_frames(&pool, later, &clip, 30_000), [30_000.0, 30_001.0, 30_002.0]);
    }
}
